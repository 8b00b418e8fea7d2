/* iconv has UTF-8 and UCS-4 built in, but loads a module for UTF-16, and a static program has none. So the
 * surrogates are paired here, and all text passes through UCS-4. */
#include "common/base/encoding.h"

#include <endian.h>
#include <iconv.h>

enum { HIGH = 0xd800, LOW = 0xdc00, SURROGATE_BITS = 0x3ff, SECOND_PLANE = 0x10000, LAST_CODE = 0x10ffff };

static bool by_iconv(struct span text, const char *from, const char *to, struct buffer *out)
{
    enum { MOST_GROWTH = 4 };
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    size_t room = text.size * MOST_GROWTH;
    char *input = (char *)text.data, *output = buffer_extend(out, room);
    bool done = iconv(converter, &input, &text.size, &output, &room) == 0;
    iconv_close(converter);
    buffer_truncate(out, out->size - room);
    return done;
}

static uint32_t unit_at(struct span text, size_t at, enum encoding encoding)
{
    uint16_t unit;
    memcpy(&unit, text.data + at, sizeof unit);
    if (encoding == ENCODING_UTF16BE)
        return be16toh(unit);
    return le16toh(unit);
}

static bool from_utf16(struct span text, enum encoding encoding, struct buffer *codes)
{
    if (text.size % 2)
        return false;
    for (size_t at = 0; at < text.size; at += 2) {
        uint32_t code = unit_at(text, at, encoding);
        if (code - HIGH <= SURROGATE_BITS && at + 2 < text.size) {
            uint32_t low = unit_at(text, at += 2, encoding) - LOW;
            if (low > SURROGATE_BITS)
                return false;
            code = SECOND_PLANE + ((code - HIGH) << 10) + low;
        }
        if (code >= HIGH && code <= LOW + SURROGATE_BITS)
            return false;
        buffer_add(codes, &(uint32_t){htole32(code)}, 4);
    }
    return true;
}

static void add_unit(struct buffer *out, uint32_t unit, enum encoding encoding)
{
    uint16_t stored;
    if (encoding == ENCODING_UTF16BE)
        stored = htobe16((uint16_t)unit);
    else
        stored = htole16((uint16_t)unit);
    buffer_add(out, &stored, sizeof stored);
}

static bool to_utf16(struct span codes, enum encoding encoding, struct buffer *out)
{
    for (size_t at = 0; at < codes.size; at += 4) {
        uint32_t code;
        memcpy(&code, codes.data + at, sizeof code);
        code = le32toh(code);
        if (code > LAST_CODE)
            return false;
        if (code >= SECOND_PLANE) {
            add_unit(out, HIGH + ((code - SECOND_PLANE) >> 10), encoding);
            code = LOW + (code & SURROGATE_BITS);
        }
        add_unit(out, code, encoding);
    }
    return true;
}

bool encoding_convert(struct span text, enum encoding from, enum encoding to, struct buffer *out)
{
    struct buffer codes = {0};
    size_t start = out->size;
    bool done;
    if (from == ENCODING_UTF8)
        done = by_iconv(text, "UTF-8", "UCS-4LE", &codes);
    else
        done = from_utf16(text, from, &codes);
    if (done && to == ENCODING_UTF32LE)
        buffer_add(out, codes.data, codes.size);
    else if (done && to == ENCODING_UTF8)
        done = by_iconv(buffer_span(&codes), "UCS-4LE", "UTF-8", out);
    else if (done)
        done = to_utf16(buffer_span(&codes), to, out);
    if (!done)
        buffer_truncate(out, start);
    return done;
}
