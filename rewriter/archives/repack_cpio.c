#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "formats/archive/cpio.h"
#include "rewriter/archives/repackers.h"
#include "rewriter/archives/roster.h"

#include <sys/stat.h>

enum { ODC_BITS = 18 };

/* What the names of one file share. */
struct file {
    uint32_t holder; /* The member that has its data. */
    uint32_t names, written, inode;
};

struct repacking {
    struct span archive;
    struct roster roster;
    VEC(struct file) files; /* Each file is kept under the number of its first member. */
    struct table by_inode;
    bool root_owns_member;
};

static struct cpio_member member_at(const struct repacking *cpio, uint32_t number)
{
    struct span rest = span_from(cpio->archive, cpio->roster.members.at[number].offset);
    struct cpio_member member;
    cpio_take(&rest, &member);
    return member;
}

static bool join_file(struct repacking *cpio, const struct cpio_member *member, struct listed *listed)
{
    const uint64_t *fields = member->fields;
    uint64_t identity[] = {fields[CPIO_DISK_MAJOR], fields[CPIO_DISK_MINOR], fields[CPIO_INODE],
                           fields[CPIO_MODE]};
    uint64_t key = hash_bytes((struct span){(const char *)identity, sizeof identity});
    uint64_t first = table_get(&cpio->by_inode, key);
    if (!first) {
        table_put(&cpio->by_inode, key, listed->file + 1);
        return true;
    }
    struct file *file = &cpio->files.at[first - 1];
    struct span held = member_at(cpio, file->holder).data;
    if (held.size && member->data.size && !span_equal(held, member->data))
        return fail("%s has the inode of another member, but other contents; pack it as newc", member->name);
    if (member->data.size)
        file->holder = listed->file;
    listed->file = (uint32_t)(first - 1);
    return true;
}

static bool list_member(struct repacking *cpio, const struct cpio_member *member, size_t offset)
{
    uint32_t number = (uint32_t)cpio->roster.members.count;
    struct listed listed = {text_format("%s", member->name), offset, number,
                            .is_directory = S_ISDIR(member->fields[CPIO_MODE]),
                            .time = member->fields[CPIO_TIME]};
    vec_push(&cpio->files, (struct file){.holder = number});
    cpio->root_owns_member |= member->fields[CPIO_USER] == 0;
    if (!listed.is_directory && member->fields[CPIO_LINKS] > 1) {
        if (!join_file(cpio, member, &listed))
            return false;
    }
    cpio->files.at[listed.file].names++;
    roster_visit(cpio->archive, offset, 0);
    return roster_add(&cpio->roster, listed);
}

/* odc has only 18 bits for an inode, so the rest of the number goes where the disk's was. */
static void renumber(struct cpio_member *member, const struct file *file)
{
    enum { DIRECTORY_LINKS = 2 };
    uint64_t *fields = member->fields;
    fields[CPIO_INODE] = file->inode;
    fields[CPIO_DISK_MAJOR] = fields[CPIO_DISK_MINOR] = 0;
    if (!cpio_shares_data(member)) {
        fields[CPIO_INODE] = file->inode % (1 << ODC_BITS);
        fields[CPIO_DISK_MAJOR] = file->inode >> ODC_BITS;
    }
    fields[CPIO_LINKS] = file->names;
    if (S_ISDIR(fields[CPIO_MODE]))
        fields[CPIO_LINKS] = DIRECTORY_LINKS;
    if (!S_ISCHR(fields[CPIO_MODE]) && !S_ISBLK(fields[CPIO_MODE]))
        fields[CPIO_DEVICE_MAJOR] = fields[CPIO_DEVICE_MINOR] = 0;
}

static bool write_member(struct repacking *cpio, uint32_t number, uint32_t *inodes, const struct norm *norm,
                         struct spool *out)
{
    struct file *file = &cpio->files.at[cpio->roster.members.at[number].file];
    struct cpio_member member = member_at(cpio, number), holder = member_at(cpio, file->holder);
    uint64_t *fields = member.fields;
    if (!file->written++)
        file->inode = ++*inodes;
    member.data = holder.data;
    fields[CPIO_CHECKSUM] = holder.fields[CPIO_CHECKSUM];
    if (cpio_shares_data(&member) && S_ISREG(fields[CPIO_MODE]) && file->written < file->names) {
        member.data = span_of("");
        fields[CPIO_CHECKSUM] = 0;
    }
    renumber(&member, file);
    if (S_ISREG(fields[CPIO_MODE]))
        norm_note_member(norm, member.name, holder.data.size, fields[CPIO_TIME], 0);
    fields[CPIO_TIME] = norm_time(norm, fields[CPIO_TIME], cpio->roster.members.at[number].shift);
    fields[CPIO_USER] = norm_user(norm, fields[CPIO_USER]);
    fields[CPIO_GROUP] = norm_group(norm, fields[CPIO_GROUP]);
    fields[CPIO_MODE] = norm_member_mode(norm, fields[CPIO_MODE], fields[CPIO_USER], fields[CPIO_GROUP]);
    roster_visit(cpio->archive, cpio->roster.members.at[number].offset, member.data.size);
    return cpio_put(&member, out);
}

bool repack_cpio(struct span *rest, const struct norm *norm, struct spool *out)
{
    enum { BLOCK = 512 };
    struct repacking cpio = {.archive = *rest};
    struct cpio_member member;
    uint64_t start = out->size;
    uint32_t inodes = 0;
    for (;;) {
        size_t offset = (size_t)(rest->data - cpio.archive.data);
        if (!cpio_take(rest, &member))
            return false;
        if (text_equal(member.name, CPIO_TRAILER))
            break;
        if (!list_member(&cpio, &member, offset))
            return false;
    }
    if (!roster_complete(&cpio.roster))
        return false;
    struct norm fitted = norm_for_archive(norm, cpio.root_owns_member);
    for (size_t i = 0; i < COUNT(fitted.users) && !cpio_shares_data(&member); i++) {
        fitted.users[i] %= 1 << ODC_BITS; /* odc cuts a large number short. */
        fitted.groups[i] %= 1 << ODC_BITS;
    }
    const uint32_t *order = roster_order(&cpio.roster, norm);
    for (size_t i = 0; i < cpio.roster.members.count; i++)
        if (!write_member(&cpio, order[i], &inodes, &fitted, out))
            return false;
    if (member.data.size)
        return fail("its cpio trailer holds data, which is a dialect that is not known");
    cpio_put(&(struct cpio_member){member.dialect, {[CPIO_LINKS] = 1}, CPIO_TRAILER, span_of("")}, out);
    spool_pad(out, start, BLOCK);
    return true;
}
