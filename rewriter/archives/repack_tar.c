#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "formats/archive/tar.h"
#include "rewriter/archives/repackers.h"
#include "rewriter/archives/roster.h"

#include <sys/stat.h>

/* Records that tell of the machine or the moment. */
static const char dropped_records[] =
    "atime ctime mtime LIBARCHIVE.creationtime SCHILY.dev SCHILY.ino SCHILY.nlink";

struct repacking {
    struct span archive;
    struct roster roster;
    struct table by_name; /* From the hash of a name to the number of its latest member, plus one. */
    bool root_owns_member, has_name_records;
};

static uint64_t hash_of(const char *name)
{
    return hash_bytes(span_of(roster_plain_name(name)));
}

static struct tar_member member_at(const struct repacking *tar, const struct listed *listed)
{
    struct span rest = span_from(tar->archive, listed->offset);
    struct tar_member member;
    tar_take(&rest, &member);
    return member;
}

/* The names of one file take turns at holding its data, so they must all be described alike. */
static bool find_holder(const struct repacking *tar, const struct tar_member *link, uint32_t *holder)
{
    uint64_t number = table_get(&tar->by_name, hash_of(link->link));
    if (!number)
        return false;
    const struct listed *target = &tar->roster.members.at[number - 1];
    struct tar_member file = member_at(tar, &tar->roster.members.at[target->file]);
    if (!text_equal(roster_plain_name(target->name), roster_plain_name(link->link)))
        return false;
    if (file.block.type == LNKTYPE || target->is_directory)
        return false;
    if (file.mode != link->mode || file.user != link->user || file.group != link->group)
        return false;
    *holder = target->file;
    return true;
}

static bool check_member(const struct repacking *tar, const struct tar_member *member)
{
    const char *name = roster_plain_name(member->name);
    if (text_after(name, ".SIGN."))
        return fail("it is signed, by its member %s", name);
    if (text_among(name, ".PKGINFO .MTREE"))
        return fail("it is a package whose member %s describes the others; use its packager's options", name);
    if (member->block.type != TAR_GLOBAL)
        return true;
    vec_each(record, &member->records)
        if (!text_equal(record->key, "comment") && !text_among(record->key, dropped_records))
            return fail("its global pax header sets '%s', which is a dialect that is not known", record->key);
    if (tar->roster.members.count)
        return fail("it has a global pax header after a member, which is a dialect that is not known");
    return true;
}

static bool list_member(struct repacking *tar, struct span *rest, const struct norm *norm)
{
    struct listed listed = {.offset = (size_t)(rest->data - tar->archive.data),
                            .file = (uint32_t)tar->roster.members.count};
    struct tar_member member;
    struct pool_scope *scope = pool_open();
    bool is_sound = tar_take(rest, &member) && check_member(tar, &member);
    if (is_sound) {
        char type = member.block.type;
        listed.is_directory = type == DIRTYPE || type == TAR_GLOBAL || text_ends(member.name, "/");
        listed.rank = (uint8_t)((type != TAR_GLOBAL) + (type == SYMTYPE && norm->puts_links_last));
        tar->root_owns_member |= type != TAR_GLOBAL && member.user == 0;
        if (type == LNKTYPE && !find_holder(tar, &member, &listed.file))
            tar->roster.order_matters = true;
        if (listed.file < tar->roster.members.count)
            listed.rank = tar->roster.members.at[listed.file].rank;
        tar->has_name_records |= member.has_name_records;
        struct pool_scope *kept = pool_open();
        listed.name = text_copy(member.name, strlen(member.name));
        pool_hand_over(kept, scope);
        roster_visit(tar->archive, listed.offset, 0);
    }
    pool_close(scope);
    if (!is_sound)
        return false;
    table_put(&tar->by_name, hash_of(listed.name), tar->roster.members.count + 1);
    return roster_add(&tar->roster, listed);
}

static mode_t type_bits(char type)
{
    if (type == SYMTYPE)
        return S_IFLNK;
    if (type == CHRTYPE || type == BLKTYPE)
        return S_IFCHR;
    return S_IFREG;
}

static bool is_dropped(const struct tar_member *old, const struct tar_member *new,
                       const struct tar_record *record, const struct norm *norm)
{
    const char *value = text_copy(record->value.data, record->value.size);
    if (text_equal(record->key, "uname"))
        return norm_drops_name(norm, value, old->user, new->user);
    if (text_equal(record->key, "gname"))
        return norm_drops_name(norm, value, old->group, new->group);
    return text_among(record->key, dropped_records);
}

/* A file system lists attributes in an order of its own. The records of a sparse map must keep theirs. */
static int by_attribute(const void *a, const void *b)
{
    const struct tar_record *one = a, *two = b;
    bool are_attributes[] = {strstr(one->key, ".xattr."), strstr(two->key, ".xattr.")};
    if (are_attributes[0] != are_attributes[1])
        return are_attributes[0] - are_attributes[1];
    if (are_attributes[0] && !text_equal(one->key, two->key))
        return strcmp(one->key, two->key);
    return ORDER(one->value.data, two->value.data);
}

static void normalise(struct tar_member *member, const struct norm *norm)
{
    struct tar_block *block = &member->block;
    const struct tar_member old = *member;
    size_t kept = 0;
    member->time = norm->epoch;
    member->user = norm_user(norm, member->user);
    member->group = norm_group(norm, member->group);
    member->mode &= norm_member_mode(norm, (member->mode & ALLPERMS) | type_bits(block->type), member->user,
                                     member->group) |
                    S_IFMT;
    if (norm_drops_name(norm, text_copy(block->user_name, sizeof block->user_name), old.user, member->user))
        memset(block->user_name, 0, sizeof block->user_name);
    if (norm_drops_name(norm, text_copy(block->group_name, sizeof block->group_name), old.group,
                        member->group))
        memset(block->group_name, 0, sizeof block->group_name);
    vec_each(record, &member->records)
        if (!is_dropped(&old, member, record, norm))
            member->records.at[kept++] = *record;
    member->records.count = kept;
    vec_sort(&member->records, by_attribute);
}

static void become_link(struct tar_member *member, const char *target)
{
    size_t kept = 0;
    if (member->block.type == 'S')
        memset(member->block.prefix, 0, sizeof member->block.prefix);
    member->block.type = LNKTYPE;
    member->link = target;
    member->data = member->sparse_map = span_of("");
    vec_each(record, &member->records)
        if (text_among(record->key, "uname gname hdrcharset"))
            member->records.at[kept++] = *record;
    member->records.count = kept;
}

/* The first name of a file in the new order gets its data, and the others link to that one. */
static void write_members(const struct repacking *tar, const uint32_t *order, const struct norm *norm,
                          struct spool *out)
{
    const struct listed *all = tar->roster.members.at;
    const char **first_names = pool_alloc(tar->roster.members.count, sizeof *first_names);
    for (size_t i = 0; i < tar->roster.members.count; i++) {
        const struct listed *listed = &all[order[i]];
        struct pool_scope *scope = pool_open();
        struct tar_member member = member_at(tar, &all[listed->file]);
        normalise(&member, norm);
        member.name = listed->name;
        member.has_name_records = tar->has_name_records;
        if (first_names[listed->file])
            become_link(&member, first_names[listed->file]);
        else
            first_names[listed->file] = listed->name;
        if (member.block.type != TAR_GLOBAL || member.records.count)
            tar_put(&member, out);
        roster_visit(tar->archive, all[listed->file].offset, member.data.size);
        pool_close(scope);
    }
}

bool repack_tar(struct span *rest, const struct norm *norm, struct spool *out)
{
    enum { RECORD = 20 * TAR_BLOCK };
    static const char end[2 * TAR_BLOCK];
    struct repacking tar = {.archive = *rest};
    uint64_t start = out->size;
    while (!tar_is_end(*rest))
        if (!list_member(&tar, rest, norm))
            return false;
    if (rest->size < TAR_BLOCK)
        return fail("damaged tar data: it is cut short, or lacks its closing zeros");
    pool_free(tar.by_name.slots);
    struct norm fitted = norm_for_archive(norm, tar.root_owns_member);
    write_members(&tar, roster_order(&tar.roster, norm), &fitted, out);
    spool_add(out, end, sizeof end);
    spool_pad(out, start, RECORD);
    return true;
}
