/* A cursor is a position in untrusted bytes, and every read of those goes through one. A read past the end
 * gives zeros and marks the cursor. */
#ifndef RBCC_CURSOR_H
#define RBCC_CURSOR_H

#include "common/base/text.h"

#include <endian.h>

struct cursor {
    uint8_t *data;
    size_t at, end;
    bool big_endian, overrun;
};

static inline struct cursor cursor_on(struct span bytes, bool big_endian)
{
    return (struct cursor){(uint8_t *)bytes.data, 0, bytes.size, big_endian, false};
}

static inline bool cursor_more(const struct cursor *cursor)
{
    return cursor->at < cursor->end;
}

static inline bool cursor_skip(struct cursor *cursor, uint64_t size)
{
    if (__builtin_expect(size <= cursor->end - cursor->at, 1)) {
        cursor->at += (size_t)size;
        return true;
    }
    cursor->at = cursor->end;
    cursor->overrun = true;
    return false;
}

/* A copy that stands at an offset from the start of the data. */
static inline struct cursor cursor_at(struct cursor cursor, uint64_t offset)
{
    cursor.at = 0;
    cursor_skip(&cursor, offset);
    return cursor;
}

/* Moves past `size` bytes, and returns a cursor that is confined to them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t size)
{
    struct cursor part = *cursor;
    part.overrun |= !cursor_skip(cursor, size);
    if (part.overrun)
        part.end = part.at;
    else
        part.end = cursor->at;
    return part;
}

static inline struct span cursor_rest(struct cursor cursor)
{
    return (struct span){cursor.data ? (const char *)cursor.data + cursor.at : "", cursor.end - cursor.at};
}

static inline uint64_t number_load(const uint8_t *bytes, size_t size, bool big_endian)
{
    if (size == 4) {
        uint32_t word;
        memcpy(&word, bytes, 4);
        if (big_endian)
            return be32toh(word);
        return le32toh(word);
    }
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[big_endian ? i : size - 1 - i];
    return value;
}

static inline void number_store(uint8_t *bytes, size_t size, bool big_endian, uint64_t value)
{
    if (size == 4) {
        uint32_t word;
        if (big_endian)
            word = htobe32((uint32_t)value);
        else
            word = htole32((uint32_t)value);
        memcpy(bytes, &word, 4);
        return;
    }
    for (size_t i = 0; i < size; i++, value >>= 8)
        bytes[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
    if (cursor_skip(cursor, size))
        return number_load(cursor->data + cursor->at - size, size, cursor->big_endian);
    return 0;
}

static inline void cursor_put(struct cursor *cursor, size_t size, uint64_t value)
{
    if (cursor_skip(cursor, size))
        number_store(cursor->data + cursor->at - size, size, cursor->big_endian, value);
}

/* Reads an unsigned LEB128. It also serves to skip a signed one. */
static inline uint64_t cursor_leb(struct cursor *cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0; cursor_skip(cursor, 1); shift += shift < 64 ? 7 : 0) {
        uint8_t byte = cursor->data[cursor->at - 1];
        value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            break;
    }
    return value;
}

static inline uint64_t cursor_signed_leb(struct cursor *cursor)
{
    size_t start = cursor->at;
    uint64_t value = cursor_leb(cursor), bits = (cursor->at - start) * 7;
    if (bits && bits < 64 && value >> (bits - 1))
        value |= UINT64_MAX << bits;
    return value;
}

static inline void leb_append(struct buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_byte(out, (int)(value & 0x7f) | 0x80);
    buffer_byte(out, (int)value);
}

static inline void signed_leb_append(struct buffer *out, int64_t value)
{
    for (; value >= 0x40 || value < -0x40; value >>= 7)
        buffer_byte(out, (int)(value & 0x7f) | 0x80);
    buffer_byte(out, (int)(value & 0x7f));
}

static inline const char *cursor_string(struct cursor *cursor)
{
    struct span rest = cursor_rest(*cursor);
    if (cursor_skip(cursor, strnlen(rest.data, rest.size) + 1))
        return rest.data;
    return "";
}

#endif
