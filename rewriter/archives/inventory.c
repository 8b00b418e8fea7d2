#include "rewriter/archives/inventory.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "formats/ar.h"
#include "formats/archive/opening.h"
#include "formats/archive/walker.h"
#include "formats/archive/zip.h"
#include "formats/cursor.h"
#include "rewriter/archives/roster.h"

#include <sys/stat.h>

/* Most members are small, and a window costs as much as its size. */
enum { FIRST_STEP = 1 << 11, STEP = 1 << 17 };

struct counted {
    uint64_t name; /* A hash of the name and of the number of earlier members with that name. */
    uint32_t file; /* The member whose hard link it is, or itself. */
    uint64_t contents, description;
};

struct counter {
    struct walker walker;
    struct span archive;
    VEC(struct counted) members;
    struct table latest; /* From the hash of a name to the number of its latest member, plus one. */
};

static uint64_t mixed(uint64_t one, uint64_t two)
{
    const uint64_t both[] = {one, two};
    return hash_bytes((struct span){(const char *)both, sizeof both});
}

static uint64_t hash_of_name(const char *name)
{
    return hash_bytes(span_of(roster_plain_name(name)));
}

static uint64_t hash_of_stream(struct counter *counter, struct stream *contents)
{
    uint64_t hash = 0;
    for (size_t step = FIRST_STEP; stream_fill(contents, step).size; step = STEP) {
        struct span window = buffer_span(&contents->window);
        hash = mixed(hash, hash_bytes(window));
        stream_consume(contents, window.size);
        roster_tick(counter->archive, window.size);
    }
    if (contents->failure) {
        error_set("damaged data: %s", contents->failure);
        counter->walker.failures++;
    }
    return hash;
}

static uint64_t hash_of_description(const struct member_header *header)
{
    uint64_t hash = mixed(norm_mode(header->mode), hash_bytes(span_of(text_or(header->symbolic_link, ""))));
    if (S_ISCHR(header->mode) || S_ISBLK(header->mode))
        hash = mixed(hash, header->device);
    vec_each(attribute, &header->attributes)
        hash += mixed(hash_bytes(span_of(attribute->name)), hash_bytes(attribute->value));
    return hash;
}

static void count_member(struct walker *walker, const struct format *format,
                         const struct member_header *header, struct stream *contents)
{
    struct counter *counter = (struct counter *)walker;
    uint64_t name = hash_of_name(header->name), namesake = table_get(&counter->latest, name), target = 0,
             hash = 0;
    struct counted member = {name, (uint32_t)counter->members.count, 0, hash_of_description(header)};
    (void)format;
    if (contents)
        hash = hash_of_stream(counter, contents);
    if (namesake)
        member.name = mixed(counter->members.at[namesake - 1].name, 1);
    if (header->hard_link)
        target = table_get(&counter->latest, hash_of_name(header->hard_link));
    if (target)
        member.file = counter->members.at[target - 1].file;
    vec_push(&counter->members, member);
    if (hash)
        counter->members.at[member.file].contents = hash;
    table_put(&counter->latest, name, counter->members.count);
    roster_tick(counter->archive, FIRST_STEP);
}

static void pass_metadata(struct walker *walker, struct span bytes)
{
    (void)walker, (void)bytes;
}

static void pass_unlisted(struct walker *walker, uint64_t position, struct span bytes)
{
    (void)walker, (void)position, (void)bytes;
}

static void note_damage(struct walker *walker)
{
    walker->failures++;
    walker->stopped = true;
}

/* Each file counts once, with the sum of its names, so that the inventory also says which names are one file.
 */
static uint64_t total_of(const struct counter *counter)
{
    uint64_t *names = pool_alloc(counter->members.count, sizeof *names), total = 0;
    vec_each(member, &counter->members)
        names[member->file] += member->name;
    for (size_t i = 0; i < counter->members.count; i++) {
        const struct counted *member = &counter->members.at[i];
        if (member->file == i)
            total += mixed(names[i], mixed(member->contents, member->description));
    }
    return total;
}

static bool walk(const char *format, struct span archive, uint64_t *inventory)
{
    static const struct visitor visitor = {count_member, pass_metadata, pass_unlisted, note_damage};
    struct pool_scope *scope = pool_open();
    struct counter counter = {{&visitor, NORM_LARGEST_EXPANSION, NORM_LARGEST_EXPANSION, 0, false},
                              .archive = archive};
    struct stream stream = {.memory = archive};
    /* These start here, so that they outlive the members' scopes. */
    stream_fill(&stream, MAGIC_HEAD);
    vec_push(&counter.members, (struct counted){0});
    table_put(&counter.latest, 0, 1);
    walker_open(&counter.walker, &stream, magic_named(format));
    *inventory = total_of(&counter);
    pool_close(scope);
    if (!counter.walker.budget)
        return fail("it expands past the limit of %d GiB", (int)(NORM_LARGEST_EXPANSION >> 30));
    return !counter.walker.failures;
}

bool inventory_of_tar(struct span archive, uint64_t *inventory)
{
    return walk("tar", archive, inventory);
}

bool inventory_of_cpio(struct span archive, uint64_t *inventory)
{
    return walk("cpio", archive, inventory);
}

static uint64_t hash_of_mapped(struct span archive, struct span part)
{
    uint64_t hash = 0;
    for (size_t step; part.size; part = span_from(part, step)) {
        step = smaller(part.size, STEP);
        hash = mixed(hash, hash_bytes((struct span){part.data, step}));
        roster_tick(archive, step);
    }
    return hash;
}

bool inventory_of_zip(struct span archive, uint64_t *inventory)
{
    enum { LOCAL_NAME_SIZE_AT = 26 };
    struct zip_end end;
    struct zip_record record;
    if (!archive.data || !zip_find_end(archive, &end))
        return fail("damaged zip data: it has no list of members at its end");
    *inventory = 0;
    for (struct span rest = end.list; zip_take_record(&rest, &record);) {
        struct cursor cursor =
            cursor_at(cursor_on(archive, false), end.base + record.offset + LOCAL_NAME_SIZE_AT);
        roster_visit(archive, (size_t)record.offset, 0);
        uint64_t name_size = cursor_number(&cursor, 2);
        cursor_skip(&cursor, name_size + cursor_number(&cursor, 2));
        uint64_t contents = hash_of_mapped(archive, cursor_rest(cursor_take(&cursor, record.stored_size)));
        *inventory += mixed(mixed(hash_bytes(record.name), contents),
                            mixed(record.size, (uint64_t)record.method << 32 | record.checksum));
    }
    return true;
}

/* The order counts here. The tars in a package have had their own inventories compared. */
bool inventory_of_ar(struct span archive, uint64_t *inventory)
{
    struct ar opened;
    if (!ar_open(&opened, archive))
        return false;
    *inventory = 0;
    vec_each(member, &opened.members) {
        *inventory = mixed(*inventory, hash_bytes(span_of(member->name)));
        if (!text_after(member->name, "control.tar") && !text_after(member->name, "data.tar"))
            *inventory = mixed(*inventory, hash_of_mapped(archive, member->data));
    }
    return true;
}
