/* The norm is what the description of an archive's members is brought to: one date, no trace of the builder,
 * and no trace of the umask. Every format is held to the same one. */
#ifndef RBCC_REWRITER_ARCHIVES_NORM_H
#define RBCC_REWRITER_ARCHIVES_NORM_H

#include "common/base/text.h"
#include "common/project/channel.h"

#include <stdint.h>

enum { NORM_MOST_MEMBERS = 2000000 };
#define NORM_LARGEST_EXPANSION ((uint64_t)16 << 30)

/* What a pinned run remembers. The last two may be NULL. */
struct pinning {
    bool (*has_archive)(uint64_t key);
    void (*note_archive)(uint64_t key);
    void (*note_member)(const char *name, uint64_t size, uint64_t true_date);
};

struct norm {
    uint64_t epoch;
    uint64_t users[2], groups[2]; /* The builder's: of whoever runs this, and of whoever owns the archive. */
    strings names;                /* The names of those users and groups, as far as they are known. */
    bool keeps_order;
    /* An archive in which root owns a member was packed under fakeroot, so all its owners were set on
     * purpose. */
    bool trusts_owners_beside_root;
    uint32_t wishes;               /* What the packer was asked for, as bits of enum wish. */
    bool is_named_as_tree;         /* Its name is that of a kind which only holds a tree of files. */
    bool puts_links_last;          /* dpkg wants a symbolic link after the file that it leads to. */
    const struct pinning *pinning; /* NULL outside a pinned run. */
};

uint64_t norm_user(const struct norm *norm, uint64_t user);
uint64_t norm_group(const struct norm *norm, uint64_t group);
/* tar and dpkg prefer an owner's name to the number. True if the name is only that of the builder or of root,
 * and so goes. */
bool norm_drops_name(const struct norm *norm, const char *name, uint64_t old_number, uint64_t new_number);
/* `mode` has the bits for the type of file too. */
uint64_t norm_mode(uint64_t mode);
/* The same for a member whose user and group are in the norm already. */
uint64_t norm_member_mode(const struct norm *norm, uint64_t mode, uint64_t user, uint64_t group);
/* A member's new date. `shift` is that of its line in the roster. */
uint64_t norm_time(const struct norm *norm, uint64_t old, int shift);
/* Tells a pinned run of a regular file whose date is about to be lost. */
void norm_note_member(const struct norm *norm, const char *name, uint64_t size, uint64_t old,
                      uint32_t nanoseconds);
/* The norm for an archive, once it is known whether root owns one of its members. */
struct norm norm_for_archive(const struct norm *norm, bool root_owns_member);

#endif
