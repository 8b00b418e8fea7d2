#include "formats/archive/tar.h"

#include "common/base/error.h"
#include "formats/cursor.h"

#include <ctype.h>
#include <inttypes.h>
#include <stddef.h>

#define NUMBER(block, field, value) read_number((block)->field, sizeof(block)->field, value)
#define TEXT(block, field) text_copy((block)->field, strnlen((block)->field, sizeof(block)->field))
#define PUT_NUMBER(block, field, value) put_number((block)->field, sizeof(block)->field, value)
#define PUT_TEXT(block, field, text) put_text((block)->field, sizeof(block)->field, text)
#define GNU_MAGIC "ustar  "
#define SPARSE_NAME "GNU.sparse.name"

enum { PAX = 'x', LONG_NAME = 'L', LONG_LINK = 'K', SPARSE = 'S', LONGEST_EXTENSION = 1 << 20 };
/* GNU keeps two more dates and a sparse map where ustar has its prefix. */
enum { GNU_DATES = 24, HEADER_CONTINUES_AT = 482, MAP_CONTINUES_AT = 504 };

/* Octal, or GNU's base 256 for what octal cannot hold. */
static bool read_number(const char *field, size_t size, uint64_t *value)
{
    size_t at = 0;
    *value = 0;
    if (*field & 0x80) {
        while (++at < size)
            *value = *value << 8 | (uint8_t)field[at];
        return true;
    }
    while (at < size && field[at] == ' ')
        at++;
    while (at < size && field[at] >= '0' && field[at] <= '7')
        *value = *value << 3 | (uint64_t)(field[at++] - '0');
    return at == size || !field[at] || field[at] == ' ';
}

static void put_number(char *field, size_t size, uint64_t value)
{
    bool fits_octal = value >> 3 * (size - 1) == 0;
    for (size_t at = size; at-- > 0;) {
        if (!fits_octal) {
            field[at] = (char)value;
            value >>= 8;
        } else if (at == size - 1) {
            field[at] = '\0';
        } else {
            field[at] = (char)('0' + value % 8);
            value /= 8;
        }
    }
    if (!fits_octal)
        field[0] = '\x80';
}

static void put_text(char *field, size_t size, const char *text)
{
    memset(field, 0, size);
    memcpy(field, text, strnlen(text, size));
}

static uint64_t checksum_of(const struct tar_block *block)
{
    const uint8_t *bytes = (const uint8_t *)block;
    uint64_t sum = sizeof block->checksum * ' ';
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += bytes[i];
    for (size_t i = 0; i < sizeof block->checksum; i++)
        sum -= (uint8_t)block->checksum[i];
    return sum;
}

bool tar_is(struct span bytes)
{
    const struct tar_block *block = (const struct tar_block *)bytes.data;
    uint64_t stated;
    if (bytes.size < TAR_BLOCK || !NUMBER(block, checksum, &stated))
        return false;
    return stated == checksum_of(block);
}

bool tar_is_end(struct span rest)
{
    static const char zeros[TAR_BLOCK];
    return memcmp(rest.data, zeros, smaller(rest.size, TAR_BLOCK)) == 0;
}

static bool is_gnu(const struct tar_block *block)
{
    return memcmp(block->magic, GNU_MAGIC, sizeof block->magic) == 0;
}

static bool is_ustar(const struct tar_block *block)
{
    return memcmp(block->magic, TMAGIC, TMAGLEN) == 0;
}

static bool take_padded(struct span *rest, uint64_t size, struct span *bytes)
{
    struct cursor cursor = cursor_on(*rest, false);
    *bytes = cursor_rest(cursor_take(&cursor, size));
    cursor_skip(&cursor, -size % TAR_BLOCK);
    if (cursor.overrun)
        return fail("damaged tar data: it is cut short");
    *rest = cursor_rest(cursor);
    return true;
}

static void note_record(struct tar_member *member, struct tar_record record, uint64_t *size)
{
    const char *text = text_copy(record.value.data, record.value.size);
    if (text_equal(record.key, "mtime") && strchr(text, '.'))
        member->nanoseconds = (uint32_t)strtoul(
            text_format("%.9s", text_format("%s000000000", strchr(text, '.') + 1)), NULL, 10);
    member->has_name_records |= text_among(record.key, "path linkpath");
    if (member->block.type == TAR_GLOBAL || !text_among(record.key, "path linkpath uid gid size"))
        vec_push(&member->records, record);
    else if (text_equal(record.key, "path"))
        member->name = text;
    else if (text_equal(record.key, "linkpath"))
        member->link = text;
    else if (text_equal(record.key, "uid"))
        member->user = strtoull(text, NULL, 10);
    else if (text_equal(record.key, "gid"))
        member->group = strtoull(text, NULL, 10);
    else
        *size = strtoull(text, NULL, 10);
}

/* A record is its own length in decimal, a space, KEY=VALUE and a newline. */
static bool read_records(struct span text, struct tar_member *member, uint64_t *size)
{
    while (text.size && *text.data) {
        size_t length = 0, digits = 0;
        while (digits < text.size && isdigit((uint8_t)text.data[digits]) && length <= text.size)
            length = 10 * length + (size_t)(text.data[digits++] - '0');
        if (length > text.size || length < digits + strlen(" k=\n"))
            return fail("damaged tar data: a pax record has a wrong length");
        const char *key = text.data + digits + 1, *end = text.data + length - 1;
        const char *equals = memchr(key, '=', (size_t)(end - key));
        if (!equals || *end != '\n' || key[-1] != ' ')
            return fail("damaged tar data: a pax record is malformed");
        note_record(member,
                    (struct tar_record){text_copy(key, (size_t)(equals - key)),
                                        {equals + 1, (size_t)(end - equals - 1)}},
                    size);
        text = span_from(text, length);
    }
    return true;
}

static bool take_block(struct span *rest, struct tar_member *member, uint64_t *size)
{
    struct tar_block *block = &member->block;
    if (rest->size < TAR_BLOCK)
        return fail("damaged tar data: it is cut short");
    if (!tar_is(*rest))
        return fail("damaged tar data: a header has a wrong checksum");
    memcpy(block, rest->data, TAR_BLOCK);
    *rest = span_from(*rest, TAR_BLOCK);
    bool is_sound = NUMBER(block, size, size);
    is_sound &= NUMBER(block, mode, &member->mode);
    is_sound &= NUMBER(block, user, &member->user);
    is_sound &= NUMBER(block, group, &member->group);
    /* A date before 1970 counts as the first there is. */
    if (!NUMBER(block, time, &member->time) || member->time > INT64_MAX)
        member->time = 0;
    if (!is_sound)
        return fail("damaged tar data: a header has a malformed number");
    return true;
}

static bool take_sparse_map(struct span *rest, struct tar_member *member)
{
    struct span block;
    member->sparse_map.data = rest->data;
    for (bool continues = ((const char *)&member->block)[HEADER_CONTINUES_AT]; continues;) {
        if (!take_padded(rest, TAR_BLOCK, &block))
            return false;
        member->sparse_map.size += TAR_BLOCK;
        continues = block.data[MAP_CONTINUES_AT];
    }
    return true;
}

static void name_from_block(struct tar_member *member)
{
    const struct tar_block *block = &member->block;
    if (!member->link)
        member->link = TEXT(block, link);
    if (member->name)
        return;
    member->name = TEXT(block, name);
    if (is_ustar(block) && block->prefix[0])
        member->name = text_format("%s/%s", TEXT(block, prefix), member->name);
}

/* Takes headers up to the member's own, and leaves what the pax header holds in `records`. */
static bool take_headers(struct span *rest, struct tar_member *member, struct span *records, uint64_t *size)
{
    for (struct span text;;) {
        if (!take_block(rest, member, size))
            return false;
        char type = member->block.type;
        if (!type || !strchr("xgLK", type))
            return true;
        if (*size > LONGEST_EXTENSION)
            return fail("a tar header is larger than the limit of 1 MiB");
        if (!take_padded(rest, *size, &text))
            return false;
        if (type == LONG_NAME)
            member->name = text_copy(text.data, text.size);
        else if (type == LONG_LINK)
            member->link = text_copy(text.data, text.size);
        else if (records->data)
            return fail("a tar member has two pax headers, which is a dialect that is not known");
        else
            *records = text;
        *size = 0;
        if (type == TAR_GLOBAL)
            return true;
    }
}

bool tar_take(struct span *rest, struct tar_member *member)
{
    struct span records = {0};
    uint64_t size;
    *member = (struct tar_member){0};
    if (!take_headers(rest, member, &records, &size) || !read_records(records, member, &size))
        return false;
    name_from_block(member);
    vec_each(record, &member->records)
        if (text_equal(record->key, SPARSE_NAME))
            member->name = text_copy(record->value.data, record->value.size);
    char type = member->block.type;
    if (type && !strchr("01234567Sg", type))
        return fail("%s: a tar member of type '%c', which is a dialect that is not known", member->name,
                    type);
    if (size && type && strchr("123456g", type))
        return fail(
            "%s: a tar member that has data though it is no file, which is a dialect that is not known",
            member->name);
    if (type == SPARSE && !take_sparse_map(rest, member))
        return false;
    return take_padded(rest, size, &member->data);
}

static void put_block(struct tar_block *block, struct spool *out)
{
    put_number(block->checksum, sizeof block->checksum - 1, checksum_of(block));
    block->checksum[sizeof block->checksum - 1] = ' ';
    spool_add(out, block, TAR_BLOCK);
}

static void put_padded(struct span data, struct spool *out)
{
    uint64_t start = out->size;
    spool_add_mapped(out, data);
    spool_pad(out, start, TAR_BLOCK);
}

static void put_extension(char type, const char *name, struct span text, const struct tar_member *member,
                          struct spool *out)
{
    struct tar_block block = {.type = type};
    PUT_TEXT(&block, name, name);
    PUT_NUMBER(&block, mode, 0644);
    PUT_NUMBER(&block, user, 0);
    PUT_NUMBER(&block, group, 0);
    PUT_NUMBER(&block, size, text.size);
    PUT_NUMBER(&block, time, member->time);
    if (type == LONG_NAME || type == LONG_LINK)
        memcpy(block.magic, GNU_MAGIC, sizeof block.magic);
    else
        memcpy(block.magic, TMAGIC "\0" TVERSION, sizeof block.magic);
    put_block(&block, out);
    put_padded(text, out);
}

static void add_record(struct buffer *records, const char *key, struct span value)
{
    size_t rest = strlen(key) + value.size + strlen(" =\n"), length = rest;
    while (length != rest + strlen(text_format("%zu", length)))
        length++;
    buffer_format(records, "%zu %s=", length, key);
    buffer_add(records, value.data, value.size);
    buffer_byte(records, '\n');
}

/* ustar splits a long name at a slash. */
static bool put_name(struct tar_block *block, const char *name)
{
    size_t length = strlen(name);
    PUT_TEXT(block, name, name);
    if (is_ustar(block))
        PUT_TEXT(block, prefix, "");
    if (length <= sizeof block->name)
        return true;
    const char *slash = strchr(name + length - sizeof block->name - 1, '/');
    if (!is_ustar(block) || !slash || slash == name)
        return false;
    if (!slash[1] || (size_t)(slash - name) > sizeof block->prefix)
        return false;
    PUT_TEXT(block, prefix, text_copy(name, (size_t)(slash - name)));
    PUT_TEXT(block, name, slash + 1);
    return true;
}

static void put_long_text(char type, const char *text, const struct tar_member *member,
                          struct buffer *records, struct spool *out)
{
    if (!is_ustar(&member->block))
        put_extension(type, "././@LongLink", (struct span){text, strlen(text) + 1}, member, out);
    else if (type == LONG_NAME)
        add_record(records, "path", span_of(text));
    else
        add_record(records, "linkpath", span_of(text));
}

/* ustar has no base 256, so a large number goes into a record. */
static void put_large_number(char *field, size_t size, const char *key, uint64_t value,
                             const struct tar_block *block, struct buffer *records)
{
    if (is_ustar(block) && value >> 3 * (size - 1)) {
        add_record(records, key, span_of(text_format("%" PRIu64, value)));
        value = 0;
    }
    put_number(field, size, value);
}

static bool needs_record(const struct tar_member *member, const char *name)
{
    while (*name && isascii(*name))
        name++;
    return *name && member->has_name_records && is_ustar(&member->block);
}

void tar_put(const struct tar_member *member, struct spool *out)
{
    struct tar_block block = member->block;
    struct buffer records = {0};
    const char *name = member->name;
    vec_each(record, &member->records) {
        if (!text_equal(record->key, SPARSE_NAME)) {
            add_record(&records, record->key, record->value);
            continue;
        }
        /* A tar that knows no sparse files unpacks the stored form under this other name. */
        add_record(&records, SPARSE_NAME, span_of(member->name));
        name = text_format("GNUSparseFile.0/%.80s", text_or(strrchr(member->name, '/'), "/file") + 1);
    }
    if (block.type == TAR_GLOBAL) {
        put_extension(TAR_GLOBAL, "pax_global_header", buffer_span(&records), member, out);
        return;
    }
    if (strlen(member->link) > sizeof block.link || needs_record(member, member->link))
        put_long_text(LONG_LINK, member->link, member, &records, out);
    if (!put_name(&block, name) || (name == member->name && needs_record(member, name)))
        put_long_text(LONG_NAME, name, member, &records, out);
    PUT_TEXT(&block, link, member->link);
    PUT_NUMBER(&block, mode, member->mode);
    PUT_NUMBER(&block, time, member->time);
    put_large_number(block.user, sizeof block.user, "uid", member->user, &block, &records);
    put_large_number(block.group, sizeof block.group, "gid", member->group, &block, &records);
    put_large_number(block.size, sizeof block.size, "size", member->data.size, &block, &records);
    if (is_gnu(&block))
        memset(block.prefix, 0, GNU_DATES);
    if (records.size)
        put_extension(PAX, "././@PaxHeader", buffer_span(&records), member, out);
    put_block(&block, out);
    spool_add_mapped(out, member->sparse_map);
    put_padded(member->data, out);
}
