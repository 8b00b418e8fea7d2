#include "formats/archive/cpio.h"

#include "common/base/error.h"
#include "formats/cursor.h"

enum { MAGIC_SIZE = 6, LONGEST_NAME = 1 << 16 };

static const char digits[] = "0123456789ABCDEF";

/* A layout ends with a width of 0. */
static const struct place {
    enum cpio_field field;
    size_t width;
} newc_layout[] = {{CPIO_INODE, 8},        {CPIO_MODE, 8},
                   {CPIO_USER, 8},         {CPIO_GROUP, 8},
                   {CPIO_LINKS, 8},        {CPIO_TIME, 8},
                   {CPIO_SIZE, 8},         {CPIO_DISK_MAJOR, 8},
                   {CPIO_DISK_MINOR, 8},   {CPIO_DEVICE_MAJOR, 8},
                   {CPIO_DEVICE_MINOR, 8}, {CPIO_NAME_SIZE, 8},
                   {CPIO_CHECKSUM, 8},     {0}},
  odc_layout[] = {{CPIO_DISK_MAJOR, 6},
                  {CPIO_INODE, 6},
                  {CPIO_MODE, 6},
                  {CPIO_USER, 6},
                  {CPIO_GROUP, 6},
                  {CPIO_LINKS, 6},
                  {CPIO_DEVICE_MAJOR, 6},
                  {CPIO_TIME, 11},
                  {CPIO_NAME_SIZE, 6},
                  {CPIO_SIZE, 11},
                  {0}};

static const struct cpio_dialect {
    const char *magic;
    const struct place *layout;
    unsigned base;
    size_t alignment;
} dialects[] = {{"070701", newc_layout, 16, 4}, {"070702", newc_layout, 16, 4}, {"070707", odc_layout, 8, 1}};

static bool read_number(struct span text, unsigned base, uint64_t *value)
{
    for (size_t i = 0; i < text.size; i++) {
        char byte = text.data[i];
        if (byte >= 'a')
            byte = (char)(byte - 'a' + 'A');
        const char *digit = memchr(digits, byte, base);
        if (!digit)
            return false;
        *value = *value * base + (uint64_t)(digit - digits);
    }
    return true;
}

static bool read_header(struct cursor *cursor, struct cpio_member *member)
{
    *member = (struct cpio_member){0};
    for (size_t i = 0; i < COUNT(dialects); i++)
        if (span_starts(cursor_rest(*cursor), dialects[i].magic))
            member->dialect = &dialects[i];
    if (!member->dialect)
        return false;
    cursor_skip(cursor, MAGIC_SIZE);
    for (const struct place *place = member->dialect->layout; place->width; place++)
        if (!read_number(cursor_rest(cursor_take(cursor, place->width)), member->dialect->base,
                         &member->fields[place->field]))
            return false;
    return !cursor->overrun;
}

bool cpio_is(struct span bytes)
{
    struct cursor cursor = cursor_on(bytes, false);
    return read_header(&cursor, &(struct cpio_member){0});
}

bool cpio_take(struct span *rest, struct cpio_member *member)
{
    struct cursor cursor = cursor_on(*rest, false);
    if (!read_header(&cursor, member))
        return fail("damaged cpio data: a header is missing or malformed");
    size_t alignment = member->dialect->alignment;
    struct span name = cursor_rest(cursor_take(&cursor, member->fields[CPIO_NAME_SIZE]));
    cursor_skip(&cursor, -cursor.at % alignment);
    member->data = cursor_rest(cursor_take(&cursor, member->fields[CPIO_SIZE]));
    cursor_skip(&cursor, -cursor.at % alignment);
    if (cursor.overrun)
        return fail("damaged cpio data: it is cut short");
    if (!name.size || name.size > LONGEST_NAME || name.data[name.size - 1])
        return fail("damaged cpio data: a name is malformed");
    member->name = name.data;
    *rest = cursor_rest(cursor);
    return true;
}

bool cpio_shares_data(const struct cpio_member *member)
{
    return member->dialect->layout == newc_layout;
}

bool cpio_put(struct cpio_member *member, struct spool *out)
{
    const struct cpio_dialect *dialect = member->dialect;
    uint64_t start = out->size;
    member->fields[CPIO_NAME_SIZE] = strlen(member->name) + 1;
    member->fields[CPIO_SIZE] = member->data.size;
    spool_add(out, dialect->magic, MAGIC_SIZE);
    for (const struct place *place = dialect->layout; place->width; place++) {
        char text[16];
        uint64_t value = member->fields[place->field];
        for (size_t at = place->width; at-- > 0; value /= dialect->base)
            text[at] = digits[value % dialect->base];
        if (value)
            return fail("%s: its date or number does not fit a cpio header", member->name);
        spool_add(out, text, place->width);
    }
    spool_add(out, member->name, strlen(member->name) + 1);
    spool_pad(out, start, dialect->alignment);
    spool_add_mapped(out, member->data);
    spool_pad(out, start, dialect->alignment);
    return true;
}
