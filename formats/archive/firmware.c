#include "formats/archive/firmware.h"

#include "common/base/error.h"
#include "formats/cursor.h"

#include <ctype.h>

enum { LONGEST_RECORD = 260, UF2_BLOCK = 512, UF2_ROOM = 476 };
enum { INTEL_DATA = 0, INTEL_SEGMENT = 2, INTEL_UPPER_HALF = 4, MICROBIT_DATA = 13 };
#define HEADER_ADDRESS ((uint64_t)1 << 40)

struct record {
    bool is_intel;
    int type;
    uint8_t bytes[LONGEST_RECORD], sum;
    size_t size;
};

struct chunk {
    uint64_t address;
    size_t start, size; /* The place of the part in the image's bytes. */
};

struct image {
    VEC(struct chunk) chunks;
    struct buffer bytes;
    uint64_t base;
};

static void add_chunk(struct image *image, uint64_t address, struct span bytes)
{
    vec_push(&image->chunks, (struct chunk){address, image->bytes.size, bytes.size});
    buffer_add(&image->bytes, bytes.data, bytes.size);
}

static struct span trimmed(struct span line)
{
    while (line.size && isspace((unsigned char)line.data[0]))
        line = span_from(line, 1);
    while (line.size &&
           (isspace((unsigned char)line.data[line.size - 1]) || line.data[line.size - 1] == '\032'))
        line.size--;
    return line;
}

/* Some programmers' tools end a line with a carriage return alone, and some write no line ends at all. */
static struct span take_line(struct span *rest)
{
    struct span line = {rest->data, 0};
    bool is_intel = rest->size && rest->data[0] == ':';
    while (line.size < rest->size && rest->data[line.size] != '\n' && rest->data[line.size] != '\r') {
        if (is_intel && line.size && rest->data[line.size] == ':') {
            *rest = span_from(*rest, line.size);
            return trimmed(line);
        }
        line.size++;
    }
    *rest = span_from(*rest, line.size + (line.size < rest->size));
    return trimmed(line);
}

static bool starts_record(struct span line)
{
    if (line.size <= 1)
        return false;
    if (line.data[0] == ':')
        return true;
    if (toupper((unsigned char)line.data[0]) != 'S')
        return false;
    return isdigit((unsigned char)line.data[1]);
}

static int digit_value(char digit)
{
    if (isdigit((unsigned char)digit))
        return digit - '0';
    return toupper((unsigned char)digit) - 'A' + 10;
}

/* The checksum is left to the caller. */
static bool parse_record(struct span line, struct record *record)
{
    record->is_intel = line.data[0] == ':';
    record->type = line.data[1] - '0';
    record->size = record->sum = 0;
    line = span_from(line, record->is_intel ? 1 : 2);
    if (line.size % 2 || line.size / 2 > LONGEST_RECORD || line.size < 8)
        return false;
    for (size_t i = 0; i < line.size; i += 2) {
        if (!isxdigit((unsigned char)line.data[i]) || !isxdigit((unsigned char)line.data[i + 1]))
            return false;
        record->bytes[record->size] =
            (uint8_t)(digit_value(line.data[i]) << 4 | digit_value(line.data[i + 1]));
        record->sum = (uint8_t)(record->sum + record->bytes[record->size++]);
    }
    return record->size == record->bytes[0] + (record->is_intel ? 5U : 1U);
}

static bool starts_with_record(struct span head)
{
    enum { TRIES = 2 }; /* The first record may be the damaged one. */
    struct record record;
    head = span_without_bom(head);
    const char *after_symbols = NULL;
    if (span_starts(head, "$$ "))
        after_symbols = span_find(head, "\n$$");
    if (after_symbols) {
        head = span_from(head, (size_t)(after_symbols + 1 - head.data));
        take_line(&head);
    }
    for (int tries = 0; head.size && tries < TRIES;) {
        if (!head.data[0] || !strchr(":Ss;#/ \t\r\n", head.data[0]))
            return false;
        struct span line = take_line(&head);
        if (!line.size || strchr(";#/", line.data[0]))
            continue;
        if (!starts_record(line))
            return false;
        if (parse_record(line, &record))
            return true;
        tries++;
    }
    return false;
}

static bool is_sound_record(struct span line)
{
    struct record record;
    if (!starts_record(line) || !parse_record(line, &record))
        return false;
    return record.sum == (record.is_intel ? 0 : UINT8_MAX);
}

/* Where two sound records in a row follow a title of a few lines; or else the end. */
static struct span past_title(struct span text)
{
    enum { LONGEST_TITLE = 40 };
    for (int number = 0; number < LONGEST_TITLE && text.size; number++) {
        struct span rest = text;
        if (is_sound_record(take_line(&rest))) {
            struct span after = trimmed(rest);
            if (is_sound_record(take_line(&after)))
                return text;
        }
        text = rest;
    }
    return span_from(text, text.size);
}

bool firmware_is_text(struct span head)
{
    enum { TITLE_AND_RECORDS = 4096 };
    if (starts_with_record(head))
        return true;
    head.size = strnlen(head.data, smaller(head.size, TITLE_AND_RECORDS));
    return past_title(head).size;
}

bool firmware_is_uf2(struct span head)
{
    return span_starts(head, "UF2\nWQ]\x9e");
}

static void add_record(struct image *image, const struct record *record)
{
    struct cursor fields =
        cursor_at(cursor_on((struct span){(const char *)record->bytes, record->size - 1}, true), 1);
    if (!record->is_intel) {
        uint64_t address =
            cursor_number(&fields, record->type == 2 || record->type == 3 ? (size_t)record->type + 1 : 2);
        if (record->type <= 3)
            add_chunk(image, record->type ? address : HEADER_ADDRESS, cursor_rest(fields));
        return;
    }
    uint64_t address = cursor_number(&fields, 2), type = cursor_number(&fields, 1);
    if (type == INTEL_DATA || type == MICROBIT_DATA)
        add_chunk(image, image->base + address, cursor_rest(fields));
    else if (type == INTEL_SEGMENT || type == INTEL_UPPER_HALF)
        image->base = cursor_number(&fields, 2) << (type == INTEL_SEGMENT ? 4 : 16);
}

static bool read_text(struct span rest, struct image *image)
{
    if (!starts_with_record(rest))
        rest = past_title(rest);
    for (size_t number = 1; rest.size;) {
        struct record record;
        struct span line = take_line(&rest);
        if (!starts_record(line))
            continue;
        if (!parse_record(line, &record))
            return fail("record %zu is damaged", number);
        if (record.sum != (record.is_intel ? 0 : UINT8_MAX))
            return fail("record %zu has a bad checksum", number);
        add_record(image, &record);
        number++;
    }
    return true;
}

/* A file may hold images for several families of chips, at the same addresses. */
static bool read_uf2(struct span file, struct image *image)
{
    enum { HAS_FAMILY = 0x2000 };
    for (struct cursor cursor = cursor_on(file, false); cursor_more(&cursor);) {
        size_t offset = cursor.at;
        struct cursor block = cursor_take(&cursor, UF2_BLOCK);
        bool has_magic = firmware_is_uf2(cursor_rest(block));
        cursor_skip(&block, 8);
        uint64_t flags = cursor_number(&block, 4), address = cursor_number(&block, 4),
                 size = cursor_number(&block, 4);
        cursor_skip(&block, 8);
        uint64_t family = cursor_number(&block, 4);
        if (!has_magic || size > UF2_ROOM)
            return fail("offset 0x%zx: a damaged UF2 block", offset);
        add_chunk(image, (flags & HAS_FAMILY ? family << 32 : 0) | address,
                  cursor_rest(cursor_take(&block, size)));
    }
    return true;
}

static int by_address(const void *a, const void *b)
{
    const struct chunk *first = a, *second = b;
    if (first->address != second->address)
        return ORDER(first->address, second->address);
    return ORDER(first->start, second->start);
}

/* Where chunks overlap, as in two images one after the other, only the file's order keeps each whole. */
static void sort_unless_overlapping(struct image *image)
{
    __typeof__(image->chunks) sorted = {0};
    vec_each(chunk, &image->chunks)
        vec_push(&sorted, *chunk);
    vec_sort(&sorted, by_address);
    for (size_t i = 1; i < sorted.count; i++)
        if (sorted.at[i].address < sorted.at[i - 1].address + sorted.at[i - 1].size)
            return;
    image->chunks = sorted;
}

bool firmware_decode(struct span file, firmware_runs *runs)
{
    struct image image = {0};
    bool done;
    if (firmware_is_uf2(file))
        done = read_uf2(file, &image);
    else
        done = read_text(span_without_bom(file), &image);
    char *joined = pool_alloc(image.bytes.size + 1, 1);
    uint64_t next = 0;
    sort_unless_overlapping(&image);
    vec_each(chunk, &image.chunks) {
        if (!chunk->size)
            continue;
        if (!runs->count || chunk->address != next)
            vec_push(runs, (struct firmware_run){chunk->address & UINT32_MAX, {joined, 0}});
        joined = mempcpy(joined, image.bytes.data + chunk->start, chunk->size);
        runs->at[runs->count - 1].bytes.size += chunk->size;
        next = chunk->address + chunk->size;
    }
    return done;
}
