#include "formats/pyc.h"

#include "common/base/error.h"
#include "formats/cursor.h"

enum { REMEMBERED = 0x80, DEEPEST_OBJECT = 2000 };

/* A code object is some numbers, then fields: o for an object, n for the source's name, i for a number. */
static const struct layout {
    unsigned first_magic, last_magic;
    size_t header_size, numbers;
    const char *fields;
} layouts[] = {
    {3310, 3379, 12, 5, "oooooonoio"},  /* 3.4 to 3.6 */
    {3392, 3399, 16, 5, "oooooonoio"},  /* 3.7 */
    {3410, 3449, 16, 6, "oooooonoio"},  /* 3.8 to 3.10 */
    {3495, 3649, 16, 5, "ooooonooioo"}, /* 3.11 to 3.14 */
};

/* A count of `count_size` bytes, or else of `fixed`, and then as many units or objects. */
static const struct shape {
    const char *types;
    size_t count_size, fixed, unit;
} shapes[] = {
    {"NFTS.", 0, 0, 1}, {"i", 0, 4, 1},    {"gI", 0, 8, 1}, {"y", 0, 16, 1}, {"stuaA", 4, 0, 1},
    {"zZ", 1, 0, 1},    {"([<>", 4, 0, 0}, {")", 1, 0, 0},  {":", 0, 3, 0},
};

struct object {
    size_t start, end;
    struct span text;
    bool names_source, has_other_use;
};

struct reader {
    struct cursor cursor;
    const struct layout *layout;
    VEC(struct object) objects; /* Those that are remembered or name a source, in the file's order. */
    VEC(size_t) remembered;
};

static const struct layout *layout_of(struct span bytes)
{
    struct cursor cursor = cursor_on(bytes, false);
    uint64_t magic = cursor_number(&cursor, 2);
    if (!span_starts(cursor_rest(cursor), "\r\n"))
        return NULL;
    for (const struct layout *layout = layouts; layout < layouts + COUNT(layouts); layout++)
        if (magic >= layout->first_magic && magic <= layout->last_magic && bytes.size > layout->header_size) {
            if ((bytes.data[layout->header_size] & 0x7f) == 'c')
                return layout;
            return NULL;
        }
    return NULL;
}

bool pyc_is(struct span bytes)
{
    return layout_of(bytes);
}

static bool read_object(struct reader *reader, bool names_source, int depth);

static bool read_code(struct reader *reader, int depth)
{
    cursor_skip(&reader->cursor, 4 * reader->layout->numbers);
    for (const char *field = reader->layout->fields; *field; field++)
        if (*field == 'i')
            cursor_skip(&reader->cursor, 4);
        else if (!read_object(reader, *field == 'n', depth + 1))
            return false;
    return true;
}

static bool read_contents(struct reader *reader, int type, int depth, struct span *text)
{
    struct cursor *cursor = &reader->cursor;
    if (type == 'c')
        return read_code(reader, depth);
    if (type == 'l') /* The count of digits carries the sign. */
        return cursor_skip(cursor, 2 * (uint64_t)llabs((int32_t)cursor_number(cursor, 4)));
    for (const struct shape *shape = shapes; type && shape < shapes + COUNT(shapes); shape++) {
        if (!strchr(shape->types, type))
            continue;
        uint64_t count = shape->fixed + cursor_number(cursor, shape->count_size);
        *text = cursor_rest(cursor_take(cursor, count * shape->unit));
        for (; !shape->unit && count; count--)
            if (!read_object(reader, false, depth + 1))
                return false;
        return true;
    }
    return false;
}

static void note_use(struct object *object, bool names_source)
{
    object->names_source |= names_source;
    object->has_other_use |= !names_source;
}

static bool read_object(struct reader *reader, bool names_source, int depth)
{
    struct cursor *cursor = &reader->cursor;
    struct object object = {.start = cursor->at};
    size_t index = reader->objects.count;
    int code = (int)cursor_number(cursor, 1), type = code & ~REMEMBERED;
    if (cursor->overrun || depth > DEEPEST_OBJECT)
        return false;
    if (type == 'r') {
        uint64_t number = cursor_number(cursor, 4);
        if (code != type || number >= reader->remembered.count)
            return false;
        note_use(&reader->objects.at[reader->remembered.at[number]], names_source);
        return true;
    }
    bool is_kept = code & REMEMBERED || names_source;
    note_use(&object, names_source);
    object.has_other_use |= !strchr("tuaAzZ", type);
    if (code & REMEMBERED)
        vec_push(&reader->remembered, index);
    if (is_kept)
        vec_push(&reader->objects, object);
    if (!read_contents(reader, type, depth, &object.text))
        return false;
    if (is_kept) {
        reader->objects.at[index].end = cursor->at;
        reader->objects.at[index].text = object.text;
    }
    return true;
}

/* In the form that Python would choose, so that the old name's length and letters leave no trace. */
static void append_string(struct buffer *out, int old_code, const char *text)
{
    size_t length = strlen(text), count_size = 4;
    bool is_interned = strchr("tAZ", old_code & ~REMEMBERED), is_ascii = true;
    const char *types = "ut";
    for (size_t i = 0; i < length; i++)
        is_ascii &= (uint8_t)text[i] < 0x80;
    if (is_ascii && length < 256) {
        types = "zZ";
        count_size = 1;
    } else if (is_ascii) {
        types = "aA";
    }
    buffer_byte(out, types[is_interned] | (old_code & REMEMBERED));
    number_store((uint8_t *)buffer_extend(out, count_size), count_size, false, length);
    buffer_text(out, text);
}

bool pyc_rename_sources(struct span bytes, const char *(*rename)(const void *context, const char *name),
                        const void *context, struct buffer *out)
{
    struct reader reader = {.cursor = cursor_on(bytes, false), .layout = layout_of(bytes)};
    size_t copied = 0;
    if (!reader.layout)
        return fail("not Python bytecode of a known version");
    cursor_skip(&reader.cursor, reader.layout->header_size);
    if (!read_object(&reader, false, 0) || reader.cursor.overrun || cursor_more(&reader.cursor))
        return fail("offset 0x%zx: damaged Python bytecode", reader.cursor.at);
    vec_each(object, &reader.objects) {
        if (!object->names_source || object->has_other_use || !object->text.data)
            continue;
        if (memchr(object->text.data, 0, object->text.size))
            continue;
        const char *old = text_copy(object->text.data, object->text.size), *new = rename(context, old);
        if (text_equal(old, new))
            continue;
        buffer_add(out, bytes.data + copied, object->start - copied);
        append_string(out, (uint8_t)bytes.data[object->start], new);
        copied = object->end;
    }
    buffer_add(out, bytes.data + copied, bytes.size - copied);
    return true;
}
