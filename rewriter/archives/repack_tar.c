#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "formats/archive/tar.h"
#include "rewriter/archives/repackers.h"
#include "rewriter/archives/roster.h"

#include <ctype.h>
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

/* tar -u finds every file newer than its pinned member, and adds it again. */
static bool repeats_earlier(const struct repacking *tar, const struct tar_member *member)
{
    uint64_t number = table_get(&tar->by_name, hash_of(member->name));
    if (!number)
        return false;
    struct tar_member earlier = member_at(tar, &tar->roster.members.at[number - 1]);
    return text_equal(earlier.name, member->name) && earlier.block.type == member->block.type &&
           text_equal(earlier.link, member->link) && norm_mode(earlier.mode) == norm_mode(member->mode) &&
           span_equal(earlier.data, member->data);
}

static bool looks_like_digest(struct span data)
{
    enum { SHORTEST = 16, LARGEST = 256 };
    size_t run = 0;
    if (data.size < SHORTEST || data.size > LARGEST)
        return false;
    for (size_t i = 0; i < data.size && run < 2 * (size_t)SHORTEST; i++) {
        if (!isprint((uint8_t)data.data[i]) && !isspace((uint8_t)data.data[i]))
            return true;
        run = isxdigit((uint8_t)data.data[i]) ? run + 1 : 0;
    }
    return run == 2 * (size_t)SHORTEST;
}

/* A small last member may hold a digest of all that comes before it, as bytes or as text. */
static bool check_last_member(const struct repacking *tar)
{
    static const enum checksum_kind kinds[] = {CHECKSUM_MD5, CHECKSUM_SHA1, CHECKSUM_SHA256, CHECKSUM_SHA512};
    enum { LARGEST_SEALED = 64 << 20 };
    const struct listed *last = &tar->roster.members.at[tar->roster.members.count - 1];
    struct span data = member_at(tar, last).data;
    struct buffer text = {0};
    if (last->offset > LARGEST_SEALED || !looks_like_digest(data))
        return true;
    for (size_t i = 0; i < data.size; i++)
        buffer_format(&text, "%02x", (uint8_t)data.data[i]);
    buffer_add(&text, data.data, data.size);
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (strcasestr(text.data,
                       checksum_of_bytes(kinds[i], (struct span){tar->archive.data, last->offset})))
            return fail("its member %s holds its digest; pin it before that is added", last->name);
    return true;
}

static bool list_member(struct repacking *tar, struct span *rest, const struct norm *norm)
{
    struct listed listed = {.offset = (size_t)(rest->data - tar->archive.data),
                            .file = (uint32_t)tar->roster.members.count};
    struct tar_member member;
    struct pool_scope *scope = pool_open();
    bool is_sound = tar_take(rest, &member) && check_member(tar, &member);
    bool is_dropped = is_sound && norm->wishes & WISH_NO_REPEATS && repeats_earlier(tar, &member);
    if (is_sound && !is_dropped) {
        char type = member.block.type;
        listed.is_directory = type == DIRTYPE || type == TAR_GLOBAL || text_ends(member.name, "/");
        listed.time = member.time;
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
    if (!is_sound || is_dropped)
        return is_sound;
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

static void normalise(struct tar_member *member, const struct norm *norm, int shift)
{
    struct tar_block *block = &member->block;
    const struct tar_member old = *member;
    size_t kept = 0;
    member->time = norm_time(norm, member->time, shift);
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

/* `holder` is the member that comes first of all the names of this file, and so gets its data. */
static void write_member(const struct repacking *tar, const struct listed *listed,
                         const struct listed *holder, const struct norm *norm, struct spool *out)
{
    const struct listed *file = &tar->roster.members.at[listed->file];
    struct pool_scope *scope = pool_open();
    struct tar_member member = member_at(tar, file);
    if (!listed->is_directory)
        norm_note_member(norm, listed->name, member.data.size, member.time, member.nanoseconds);
    normalise(&member, norm, file->shift);
    member.name = listed->name;
    member.has_name_records = tar->has_name_records;
    if (holder != listed)
        become_link(&member, holder->name);
    if (member.block.type != TAR_GLOBAL || member.records.count)
        tar_put(&member, out);
    roster_visit(tar->archive, file->offset, member.data.size);
    pool_close(scope);
}

/* To seek members out all over a large mapping costs a page fault for each. So they are first written in
 * their old order, and then fetched from that copy, which is not mapped. */
static bool write_members(const struct repacking *tar, const uint32_t *order, const struct norm *norm,
                          struct spool *out)
{
    enum { LARGEST_MAPPED = 32 << 20, SMALL_MEMBER = 64 << 10 };
    const struct listed *all = tar->roster.members.at;
    size_t count = tar->roster.members.count, jumps = 0;
    const struct listed **holders = pool_alloc(count, sizeof(struct listed *));
    for (size_t i = count; i-- > 0;) {
        holders[all[order[i]].file] = &all[order[i]];
        jumps += i && order[i] != order[i - 1] + 1;
    }
    if (tar->archive.size <= LARGEST_MAPPED || jumps < tar->archive.size / SMALL_MEMBER) {
        for (size_t i = 0; i < count; i++)
            write_member(tar, &all[order[i]], holders[all[order[i]].file], norm, out);
        return true;
    }
    struct spool copy = spool_new();
    uint64_t *starts = pool_alloc(count + 1, sizeof *starts);
    for (size_t i = 0; i < count; i++) {
        write_member(tar, &all[i], holders[all[i].file], norm, &copy);
        starts[i + 1] = copy.size;
    }
    bool done = true;
    for (size_t i = 0; done && i < count; i++)
        done = spool_add_part(out, &copy, starts[order[i]], starts[order[i] + 1]);
    spool_close(&copy);
    return done;
}

bool repack_tar(struct span *rest, const struct norm *norm, struct spool *out)
{
    static const char end[2 * TAR_BLOCK];
    struct repacking tar = {.archive = *rest};
    uint64_t start = out->size;
    while (!tar_is_end(*rest))
        if (!list_member(&tar, rest, norm))
            return false;
    if (rest->size < TAR_BLOCK)
        return fail("damaged tar data: it is cut short, or lacks its closing zeros");
    pool_free(tar.by_name.slots);
    if (!roster_complete(&tar.roster) || (tar.roster.members.count && !check_last_member(&tar)))
        return false;
    struct norm fitted = norm_for_archive(norm, tar.root_owns_member);
    if (!write_members(&tar, roster_order(&tar.roster, norm), &fitted, out))
        return false;
    spool_add(out, end, sizeof end);
    spool_pad(out, start, TAR_RECORD);
    return true;
}
