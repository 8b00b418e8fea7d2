#include "rewriter/archives/norm.h"

#include <sys/stat.h>

static uint64_t without_builder(const uint64_t builders[2], uint64_t id)
{
    if (id == builders[0] || id == builders[1])
        return 0;
    return id;
}

uint64_t norm_user(const struct norm *norm, uint64_t user)
{
    return without_builder(norm->users, user);
}

uint64_t norm_group(const struct norm *norm, uint64_t group)
{
    return without_builder(norm->groups, group);
}

bool norm_drops_name(const struct norm *norm, const char *name, uint64_t old_number, uint64_t new_number)
{
    if (new_number)
        return false;
    if (text_among(name, "root wheel") || strings_contain(&norm->names, name))
        return true;
    return old_number && !norm->names.count;
}

uint64_t norm_mode(uint64_t mode)
{
    bool is_link_or_device = S_ISLNK(mode) || S_ISCHR(mode) || S_ISBLK(mode);
    if (is_link_or_device || mode & (S_ISUID | S_ISGID | S_ISVTX))
        return mode;
    return mode & ~(uint64_t)(S_IWGRP | S_IWOTH);
}

/* An owner that an option gives to every member says nothing of their modes. */
uint64_t norm_member_mode(const struct norm *norm, uint64_t mode, uint64_t user, uint64_t group)
{
    bool has_own_owner = (user && !(norm->wishes & WISH_USER)) || (group && !(norm->wishes & WISH_GROUP));
    return has_own_owner || norm->wishes & WISH_MODES ? mode : norm_mode(mode);
}

uint64_t norm_time(const struct norm *norm, uint64_t old, int shift)
{
    if (norm->wishes & WISH_TIMES)
        return old;
    return shift < 0 && norm->epoch < (uint64_t)-shift ? 0 : norm->epoch + (uint64_t)(int64_t)shift;
}

void norm_note_member(const struct norm *norm, const char *name, uint64_t size, uint64_t old,
                      uint32_t nanoseconds)
{
    if (norm->pinning && norm->pinning->note_member && old != norm_time(norm, old, 0))
        norm->pinning->note_member(name, size, old * CHANNEL_SECOND + nanoseconds);
}

struct norm norm_for_archive(const struct norm *norm, bool root_owns_member)
{
    struct norm fitted = *norm;
    if (norm->trusts_owners_beside_root && root_owns_member) {
        memset(fitted.users, 0, sizeof fitted.users);
        memset(fitted.groups, 0, sizeof fitted.groups);
    }
    return fitted;
}
