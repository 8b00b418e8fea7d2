#include "rewriter/archives/zip_members.h"

#include "common/base/error.h"
#include "formats/archive/decoder.h"
#include "formats/archive/spool.h"
#include "formats/cursor.h"

#include <ctype.h>
#include <fnmatch.h>
#include <libdeflate.h>

enum {
    ENCRYPTED = 1,
    HAS_DESCRIPTOR = 8,
    STORED = 0,
    DEFLATED = 8,
    LOCAL_NAME_SIZE_AT = 26,
    LONGEST_DESCRIPTOR = 24
};
enum { SCRATCH = 4 << 20, USUAL_RANK = 3 };

static const char *const signatures[] = {
    "META-INF/*.SF",    "META-INF/*signatures.xml", ".signature.p7s",         "AppxSignature.p7x",
    "_xmlsignatures/*", "*.dist-info/RECORD.jws",   "*.dist-info/RECORD.p7s", "META-INF/cose.sig"};

/* What a format wants first or last. The first row that fits counts. */
static const struct {
    const char *glob;
    uint8_t rank;
} ranks[] = {{"mimetype", 0},
             {"META-INF/", 1},
             {"\\[Content_Types\\].xml", 1},
             {"META-INF/MANIFEST.MF", 2},
             {"*.dist-info/RECORD", 5},
             {"*.dist-info/*", 4}};

struct checker {
    struct libdeflate_decompressor *inflater;
    char *scratch;
    uint64_t expanded;
};

static bool find_data(const struct zip_members *zip, struct zip_member *member)
{
    struct cursor cursor = cursor_at(cursor_on(zip->file, false), zip->end.base + member->record.offset);
    if (!span_starts(cursor_rest(cursor), "PK\3\4"))
        return false;
    cursor_skip(&cursor, LOCAL_NAME_SIZE_AT);
    struct cursor sizes = cursor_take(&cursor, 4);
    struct span name = cursor_rest(cursor_take(&cursor, cursor_number(&sizes, 2)));
    member->local_extra = cursor_rest(cursor_take(&cursor, cursor_number(&sizes, 2)));
    member->data = cursor_rest(cursor_take(&cursor, member->record.stored_size));
    return !cursor.overrun && span_equal(name, member->record.name);
}

struct zip_member zip_members_at(const struct zip_members *zip, size_t number)
{
    struct span rest = span_from(zip->end.list, zip->roster.members.at[number].offset);
    struct zip_member member;
    zip_take_record(&rest, &member.record);
    find_data(zip, &member);
    return member;
}

static uint32_t stored_checksum(const struct zip_members *zip, struct span data)
{
    uint32_t checksum = 0;
    for (size_t step; data.size; data = span_from(data, step)) {
        step = smaller(data.size, SCRATCH);
        checksum = libdeflate_crc32(checksum, data.data, step);
        roster_tick(zip->file, step);
    }
    return checksum;
}

/* libdeflate is quicker, but needs room for all of a member. */
static bool inflates_in_steps(const struct zip_members *zip, const struct zip_member *member, char *scratch)
{
    struct span rest = member->data;
    struct decoder *decoder = decoder_new(DECODER_DEFLATE, 0);
    enum decoded result = DECODED_MORE;
    uint32_t checksum = 0;
    uint64_t size = 0;
    for (size_t step = SCRATCH; result == DECODED_MORE && (step || rest.size) && size <= member->record.size;
         size += step) {
        size_t unread = rest.size;
        step = SCRATCH;
        result = decoder_step(decoder, &rest, scratch, &step);
        checksum = libdeflate_crc32(checksum, scratch, step);
        roster_tick(zip->file, unread - rest.size);
    }
    decoder_free(decoder);
    return result == DECODED_ALL && size == member->record.size && checksum == member->record.checksum;
}

static bool is_whole(const struct zip_members *zip, const struct zip_member *member, struct checker *checker)
{
    const struct zip_record *record = &member->record;
    if (record->method == STORED)
        return record->size == record->stored_size && stored_checksum(zip, member->data) == record->checksum;
    if (record->size > SCRATCH)
        return inflates_in_steps(zip, member, checker->scratch);
    if (libdeflate_deflate_decompress(checker->inflater, member->data.data, member->data.size,
                                      checker->scratch, (size_t)record->size, NULL) != LIBDEFLATE_SUCCESS)
        return false;
    roster_tick(zip->file, member->data.size);
    return libdeflate_crc32(0, checker->scratch, (size_t)record->size) == record->checksum;
}

static bool check_member(const struct zip_members *zip, struct zip_member *member, const char *name,
                         struct checker *checker)
{
    const struct zip_record *record = &member->record;
    if (record->flags & ENCRYPTED)
        return fail("it is encrypted");
    for (size_t i = 0; i < COUNT(signatures); i++)
        if ((*signatures[i] == '*' ? strcasestr(name, "RECORD.") != NULL
                                   : tolower((uint8_t)*name) == tolower(*signatures[i])) &&
            fnmatch(signatures[i], name, FNM_CASEFOLD | FNM_PATHNAME) == 0)
            return fail("it is signed, by its member %s", name);
    if (record->size > NORM_LARGEST_EXPANSION - checker->expanded)
        return fail("it expands past the limit of %d GiB", (int)(NORM_LARGEST_EXPANSION >> 30));
    checker->expanded += record->size;
    if (!find_data(zip, member))
        return fail("damaged zip data: %s is not where the list says", name);
    if (record->method != STORED && record->method != DEFLATED)
        return fail("%s is compressed by method %u, which is a dialect that is not known", name,
                    record->method);
    if (!is_whole(zip, member, checker))
        return fail("damaged zip data: %s does not match its checksum", name);
    return true;
}

static uint8_t rank_of(const char *name)
{
    if (*name != 'm' && *name != 'M' && *name != '[' && !strstr(name, ".dist-info/"))
        return USUAL_RANK;
    for (size_t i = 0; i < COUNT(ranks); i++)
        if (fnmatch(ranks[i].glob, name, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
            return ranks[i].rank;
    return USUAL_RANK;
}

/* Where a member lies in the file. A descriptor with its sizes may follow it. */
struct extent {
    size_t start, end, slack;
};

typedef VEC(struct extent) extents;

static bool list_member(struct zip_members *zip, struct span *rest, struct checker *checker, extents *places)
{
    struct listed listed = {.offset = zip->end.list.size - rest->size,
                            .file = (uint32_t)zip->roster.members.count};
    struct zip_member member;
    if (!zip_take_record(rest, &member.record))
        return fail("damaged zip data: its list of members is malformed");
    listed.name = text_copy(member.record.name.data, member.record.name.size);
    listed.is_directory = text_ends(listed.name, "/");
    listed.rank = rank_of(listed.name);
    listed.time = (uint64_t)member.record.date << 16 | member.record.time;
    /* Java searches the jars in these folders in the order in which they stand. */
    zip->roster.order_matters |=
        text_after(listed.name, "BOOT-INF/lib/") || text_after(listed.name, "WEB-INF/lib/");
    if (!check_member(zip, &member, listed.name, checker))
        return false;
    struct extent place = {(size_t)(zip->end.base + member.record.offset),
                           (size_t)(member.data.data - zip->file.data) + member.data.size, 0};
    roster_visit(zip->file, place.start, 0);
    if (member.record.flags & HAS_DESCRIPTOR)
        place.slack = LONGEST_DESCRIPTOR;
    vec_push(places, place);
    return roster_add(&zip->roster, listed);
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const struct extent *)a)->start, ((const struct extent *)b)->start);
}

/* Bytes between the members would be lost. */
static bool check_places(struct zip_members *zip, extents *places)
{
    size_t list_start = (size_t)(zip->end.list.data - zip->file.data);
    vec_sort(places, by_start);
    vec_push(places, (struct extent){.start = list_start});
    zip->prefix = (struct span){zip->file.data, places->at[0].start};
    for (const struct extent *place = places->at; place + 1 < places->at + places->count; place++) {
        if (place->end > place[1].start)
            return fail("damaged zip data: its members overlap");
        struct span gap = {zip->file.data + place->end, place[1].start - place->end};
        if (span_find(gap, "APK Sig Block"))
            return fail("it is signed, by an APK signing block");
        if (gap.size > place->slack)
            return fail("it has bytes that belong to no member, which is a dialect that is not known");
    }
    return true;
}

bool zip_members_list(struct span file, struct zip_members *zip)
{
    *zip = (struct zip_members){.file = file, .roster.is_indexed = true};
    if (!zip_find_end(file, &zip->end))
        return fail("damaged zip data: it has no list of members at its end");
    if (zip->end.has_several_disks)
        return fail("it is one part of a split zip file, which is a dialect that is not known");
    if (zip->end.comment.size && memchr(zip->end.comment.data, '\0', zip->end.comment.size))
        return fail("its comment is not text, and may be a signature");
    struct checker checker = {libdeflate_alloc_decompressor(), pool_alloc(SCRATCH, 1), 0};
    extents places = {0};
    bool is_sound = checker.inflater;
    for (struct span rest = zip->end.list; is_sound && rest.size;)
        is_sound = list_member(zip, &rest, &checker, &places);
    libdeflate_free_decompressor(checker.inflater);
    pool_free(checker.scratch);
    is_sound = is_sound && check_places(zip, &places) && roster_complete(&zip->roster);
    pool_free(places.at);
    return is_sound;
}
