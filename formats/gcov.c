#include "formats/gcov.h"

#include "common/base/error.h"
#include "formats/cursor.h"

#define TAG_FUNCTION 0x01000000U
#define TAG_LINES 0x01450000U
#define TAG_COUNTERS 0x01a10000U
#define TAG_OBJECT_SUMMARY 0xa1000000U
#define TAG_PROGRAM_SUMMARY 0xa3000000U

enum { KIND_SHIFT = 17, MOST_KINDS = 10, MOST_ZERO_COUNTERS = 1 << 24 };

/* What one unit of a length is. */
static size_t unit_of(const struct gcov *file)
{
    if (file->major >= 12)
        return 1;
    return 4;
}

static uint32_t word(struct cursor *cursor)
{
    return (uint32_t)cursor_number(cursor, 4);
}

static const char *string(const struct gcov *file, struct cursor *cursor)
{
    struct cursor text = cursor_take(cursor, (uint64_t)word(cursor) * unit_of(file));
    const char *found = "";
    if (cursor_more(&text))
        found = cursor_string(&text);
    cursor->overrun |= text.overrun;
    return found;
}

bool gcov_is_counts(struct span bytes)
{
    return span_starts(bytes, "gcda") || span_starts(bytes, "adcg");
}

static bool read_header(struct span bytes, const char *magic, struct gcov *file, struct cursor *cursor)
{
    *file = (struct gcov){0};
    *cursor = cursor_on(bytes, span_starts(bytes, magic));
    if (word(cursor) != number_load((const uint8_t *)magic, 4, true))
        return fail("not a .%s file", magic);
    file->version = word(cursor);
    unsigned tens = (file->version >> 24) - 'A', ones = (file->version >> 16 & 0xff) - '0';
    file->major = tens * 10 + ones;
    file->minor = (file->version >> 8 & 0xff) - '0';
    file->stamp = word(cursor);
    if (!cursor->overrun && (tens > 25 || ones > 9 || file->minor > 9))
        return fail("its version is unknown; gcc %d to %d are supported", GCOV_OLDEST, GCOV_NEWEST);
    if (!cursor->overrun && (file->major < GCOV_OLDEST || file->major > GCOV_NEWEST))
        return fail("its version is that of gcc %u; gcc %d to %d are supported", file->major, GCOV_OLDEST,
                    GCOV_NEWEST);
    if (file->major >= 12)
        file->checksum = word(cursor);
    else
        file->checksum = 0;
    if (cursor->overrun)
        return fail("it is cut short in its header");
    return true;
}

static bool damaged(size_t offset, const struct cursor *whole)
{
    return fail(whole->overrun ? "offset %zu: it is cut short" : "offset %zu: a damaged record", offset);
}

static struct gcov_function read_identity(struct cursor *record)
{
    struct gcov_function function = {.ident = word(record)};
    function.line_checksum = word(record);
    function.graph_checksum = word(record);
    return function;
}

static void read_lines(struct gcov *notes, struct cursor *record)
{
    for (word(record); cursor_more(record);) {
        const char *file = "";
        if (!word(record))
            file = string(notes, record);
        if (!*file)
            continue;
        if (!notes->files.count || !text_equal(file, notes->files.at[notes->files.count - 1]))
            vec_push(&notes->files, file);
    }
}

static bool read_notes_header(struct span bytes, struct gcov *notes, struct cursor *cursor)
{
    if (!read_header(bytes, "gcno", notes, cursor))
        return false;
    if (notes->major >= 9)
        notes->directory = string(notes, cursor);
    if (notes->major >= 8)
        cursor_skip(cursor, 4);
    return true;
}

bool gcov_read_notes(struct span bytes, struct gcov *notes)
{
    struct cursor cursor;
    if (!read_notes_header(bytes, notes, &cursor))
        return false;
    while (cursor_more(&cursor)) {
        size_t offset = cursor.at;
        uint32_t tag = word(&cursor);
        struct cursor record = cursor_take(&cursor, (uint64_t)word(&cursor) * unit_of(notes));
        if (tag == TAG_FUNCTION) {
            struct gcov_function function = read_identity(&record);
            function.name = string(notes, &record);
            cursor_skip(&record, notes->major >= 8 ? 4 : 0);
            function.file = string(notes, &record);
            function.line = word(&record);
            record.overrun |= !*function.name;
            vec_push(&notes->functions, function);
        } else if (tag == TAG_LINES) {
            read_lines(notes, &record);
        }
        if (record.overrun)
            return damaged(offset, &cursor);
    }
    strings_sort_unique(&notes->files);
    if (!cursor.overrun)
        return true;
    return damaged(0, &cursor);
}

struct renaming {
    struct gcov notes;
    struct span bytes;
    gcov_renamer *rename;
    const void *context;
    struct buffer *out;
};

static void store_word(const struct renaming *renaming, char *place, size_t value)
{
    number_store((uint8_t *)place, 4, span_starts(renaming->bytes, "gcno"), value);
}

static void copy_bytes(const struct renaming *renaming, struct cursor *record, size_t size)
{
    size_t start = record->at;
    cursor_skip(record, size);
    if (!record->overrun)
        buffer_add(renaming->out, record->data + start, size);
}

static void copy_string(const struct renaming *renaming, struct cursor *record, bool names_source)
{
    struct cursor ahead = *record;
    const char *old = string(&renaming->notes, &ahead), *new = old;
    if (names_source && *old)
        new = renaming->rename(renaming->context, old);
    if (new == old) {
        copy_bytes(renaming, record, ahead.at - record->at);
        record->overrun |= ahead.overrun;
        return;
    }
    size_t unit = unit_of(&renaming->notes), units = strlen(new) / unit + 1;
    store_word(renaming, buffer_extend(renaming->out, 4), units);
    strncpy(buffer_extend(renaming->out, units * unit), new, units * unit);
    *record = ahead;
}

static void copy_record(const struct renaming *renaming, uint32_t tag, struct cursor *record)
{
    if (tag == TAG_FUNCTION) {
        copy_bytes(renaming, record, 12);
        copy_string(renaming, record, false);
        copy_bytes(renaming, record, renaming->notes.major >= 8 ? 4 : 0);
        copy_string(renaming, record, true);
    }
    if (tag == TAG_LINES)
        copy_bytes(renaming, record, 4);
    while (tag == TAG_LINES && cursor_more(record)) {
        struct cursor ahead = *record;
        copy_bytes(renaming, record, 4);
        if (!word(&ahead)) /* In place of a line, a 0 says that a source's name follows. */
            copy_string(renaming, record, true);
    }
    copy_bytes(renaming, record, record->end - record->at);
}

bool gcov_rename_sources(struct span bytes, gcov_renamer *rename, const void *context, struct buffer *out)
{
    struct renaming renaming = {.bytes = bytes, .rename = rename, .context = context, .out = out};
    struct cursor cursor;
    if (!read_notes_header(bytes, &renaming.notes, &cursor))
        return false;
    buffer_add(out, bytes.data, cursor.at);
    while (cursor_more(&cursor)) {
        size_t offset = cursor.at, start = out->size + 8;
        uint32_t tag = word(&cursor);
        struct cursor record = cursor_take(&cursor, (uint64_t)word(&cursor) * unit_of(&renaming.notes));
        store_word(&renaming, buffer_extend(out, 8), tag);
        copy_record(&renaming, tag, &record);
        if (record.overrun || cursor.overrun)
            return damaged(offset, &cursor);
        store_word(&renaming, out->data + start - 4, (out->size - start) / unit_of(&renaming.notes));
    }
    return true;
}

static bool read_counters(struct gcov *counts, uint32_t tag, struct cursor *record, size_t zeros)
{
    struct gcov_counters counters = {(tag - TAG_COUNTERS) >> KIND_SHIFT, {0}};
    if (!counts->functions.count || tag < TAG_COUNTERS || counters.kind >= MOST_KINDS)
        return false;
    if ((tag - TAG_COUNTERS) % (1 << KIND_SHIFT))
        return false;
    while (cursor_more(record) || counters.values.count < zeros) {
        uint64_t low = zeros ? 0 : word(record), high = zeros ? 0 : word(record);
        vec_push(&counters.values, high << 32 | low);
    }
    struct gcov_function *function = &counts->functions.at[counts->functions.count - 1];
    if (function->counters.count && function->counters.at[function->counters.count - 1].kind >= counters.kind)
        return false;
    vec_push(&function->counters, counters);
    return true;
}

bool gcov_read_counts(struct span bytes, struct gcov *counts)
{
    struct cursor cursor;
    if (!read_header(bytes, "gcda", counts, &cursor))
        return false;
    for (size_t all_zeros = 0;;) {
        size_t offset = cursor.at;
        uint32_t tag = word(&cursor), length = tag ? word(&cursor) : 0;
        if (!tag) {
            if (!cursor.overrun && counts->summaries.count)
                return true;
            return damaged(offset, &cursor);
        }
        /* A negative length stands for counters that are all zero. */
        size_t zeros = 0;
        if (length >> 31 && counts->major >= 11)
            zeros = (size_t)-length * unit_of(counts) / 8;
        struct cursor record = cursor_take(&cursor, zeros ? 0 : (uint64_t)length * unit_of(counts));
        bool sound = true;
        if ((all_zeros += zeros) > MOST_ZERO_COUNTERS)
            return fail("offset %zu: more than %d counters", offset, MOST_ZERO_COUNTERS);
        if (tag == TAG_OBJECT_SUMMARY || tag == TAG_PROGRAM_SUMMARY) {
            numbers summary = {0};
            while (cursor_more(&record))
                vec_push(&summary, word(&record));
            vec_push(&counts->summaries, summary);
            sound = summary.count >= (counts->major >= 9 ? 2 : 3);
        } else if (tag != TAG_FUNCTION) {
            sound = read_counters(counts, tag, &record, zeros);
        } else if (length) { /* An empty one is an inline function that the linker took from elsewhere. */
            vec_push(&counts->functions, read_identity(&record));
        }
        if (!sound || record.overrun || cursor_more(&record))
            return damaged(offset, &cursor);
    }
}

static void put_word(struct buffer *out, uint64_t value)
{
    uint32_t low = (uint32_t)value;
    buffer_add(out, &low, sizeof low);
}

static void put_record(const struct gcov *counts, struct buffer *out, uint32_t tag, size_t words)
{
    put_word(out, tag);
    put_word(out, words * 4 / unit_of(counts));
}

struct span gcov_write_counts(const struct gcov *counts)
{
    struct buffer out = {0};
    const uint32_t header[] = {0x67636461, counts->version, counts->stamp, counts->checksum};
    buffer_add(&out, header, counts->major >= 12 ? 16 : 12);
    vec_each(summary, &counts->summaries) {
        put_record(counts, &out, counts->major >= 9 ? TAG_OBJECT_SUMMARY : TAG_PROGRAM_SUMMARY,
                   summary->count);
        vec_each(value, summary)
            put_word(&out, *value);
    }
    vec_each(function, &counts->functions) {
        put_record(counts, &out, TAG_FUNCTION, 3);
        put_word(&out, function->ident);
        put_word(&out, function->line_checksum);
        put_word(&out, function->graph_checksum);
        vec_each(counters, &function->counters) {
            put_record(counts, &out, TAG_COUNTERS + (counters->kind << KIND_SHIFT),
                       counters->values.count * 2);
            vec_each(value, &counters->values) {
                put_word(&out, *value);
                put_word(&out, *value >> 32);
            }
        }
    }
    put_word(&out, 0);
    return buffer_span(&out);
}

/* A CRC-32 with the high bit first, over the name and its NUL. */
uint32_t gcov_public_ident(const char *name)
{
    uint32_t sum = 0;
    for (size_t i = 0, size = strlen(name) + 1; i < size; i++) {
        sum ^= (uint32_t)(unsigned char)name[i] << 24;
        for (int bit = 0; bit < 8; bit++)
            sum = sum << 1 ^ (sum >> 31 ? 0x04c11db7 : 0);
    }
    sum &= 0x7fffffff;
    if (sum)
        return sum;
    return 1;
}
