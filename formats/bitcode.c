#include "formats/bitcode.h"

#include "common/base/error.h"
#include "formats/cursor.h"

enum { END_BLOCK, ENTER_BLOCK, DEFINE_ABBREVIATION, PLAIN_RECORD, FIRST_ABBREVIATION };
enum encoding { LITERAL, FIXED, VARIABLE, ARRAY, CHAR6, BLOB };
enum {
    BLOCK_INFO = 0,
    BLOCK_METADATA = 15,
    KNOWN_BLOCKS = 64,
    CODE_SET_BLOCK = 1,
    CODE_STRINGS = 35,
    DEEPEST_BLOCK = 32
};

struct operand {
    enum encoding encoding;
    uint64_t value;
};

typedef VEC(struct operand) abbreviation;
typedef VEC(abbreviation) abbreviations;

struct bits {
    struct span bytes;
    uint64_t at;
    bool damaged;
};

struct reader {
    struct bits bits;
    abbreviations inherited[KNOWN_BLOCKS];
    VEC(uint64_t) values; /* The values of the current record, starting with its code. */
    struct span blob;
    uint64_t
        budget; /* How many more values may be read. Abbreviations can yield values from no bits at all. */
    struct buffer *out;
};

static const char magic[] = "BC\xc0\xde", wrapper_magic[] = "\xde\xc0\x17\x0b";

static uint64_t fixed(struct bits *bits, uint64_t width)
{
    uint64_t value = 0;
    bits->damaged |= width > 64 || bits->at + width > (uint64_t)bits->bytes.size * 8;
    for (uint64_t done = 0, step; !bits->damaged && done < width; done += step, bits->at += step) {
        if (8 - bits->at % 8 < width - done)
            step = 8 - bits->at % 8;
        else
            step = width - done;
        value |= (uint64_t)((uint8_t)bits->bytes.data[bits->at / 8] >> bits->at % 8 & ((1 << step) - 1))
                 << done;
    }
    return value;
}

static uint64_t variable(struct bits *bits, uint64_t width)
{
    uint64_t value = 0;
    bits->damaged |= width == 1 || width > 32;
    for (uint64_t shift = 0, more = width; more && !bits->damaged; shift += width - 1) {
        uint64_t chunk = fixed(bits, width);
        more = chunk >> (width - 1);
        value |= shift < 64 ? (chunk ^ more << (width - 1)) << shift : 0;
    }
    return value;
}

static void align(struct bits *bits)
{
    fixed(bits, -bits->at % 32);
}

static void read_scalar(struct reader *reader, struct operand operand)
{
    static const char char6[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";
    struct bits *bits = &reader->bits;
    bits->damaged |= operand.encoding == ARRAY || operand.encoding == BLOB || !reader->budget--;
    vec_push(&reader->values, operand.encoding == FIXED      ? fixed(bits, operand.value)
                              : operand.encoding == VARIABLE ? variable(bits, operand.value)
                              : operand.encoding == CHAR6    ? (uint64_t)char6[fixed(bits, 6)]
                                                             : operand.value);
}

static void read_array(struct reader *reader, struct operand element)
{
    for (uint64_t count = variable(&reader->bits, 6); count && !reader->bits.damaged; count--)
        read_scalar(reader, element);
}

static void read_abbreviated(struct reader *reader, const abbreviation *operands)
{
    struct bits *bits = &reader->bits;
    for (size_t i = 0; i < operands->count && !bits->damaged; i++) {
        if (operands->at[i].encoding == ARRAY && i + 1 < operands->count) {
            read_array(reader, operands->at[++i]);
        } else if (operands->at[i].encoding == BLOB) {
            uint64_t size = variable(bits, 6);
            align(bits);
            struct cursor start = cursor_at(cursor_on(bits->bytes, false), bits->at / 8);
            reader->blob = cursor_rest(cursor_take(&start, size));
            bits->damaged |= start.overrun;
            bits->at = (uint64_t)start.at * 8;
            align(bits);
        } else {
            read_scalar(reader, operands->at[i]);
        }
    }
}

static abbreviation read_definition(struct bits *bits)
{
    abbreviation operands = {0};
    for (uint64_t count = variable(bits, 5); count && !bits->damaged; count--) {
        bool literal = fixed(bits, 1);
        uint64_t encoding = LITERAL;
        if (!literal)
            encoding = fixed(bits, 3);
        bits->damaged |= !literal && (encoding < FIXED || encoding > BLOB);
        vec_push(&operands,
                 (struct operand){(enum encoding)encoding, literal                ? variable(bits, 8)
                                                           : encoding <= VARIABLE ? variable(bits, 5)
                                                                                  : 0});
    }
    return operands;
}

/* Metadata keeps its strings end to end in one blob, after their lengths. */
static void add_text(struct reader *reader, uint64_t block)
{
    const uint64_t *values = reader->values.at;
    struct cursor text = cursor_on(reader->blob, false);
    if (block == BLOCK_METADATA && reader->values.count == 3 && values[0] == CODE_STRINGS) {
        struct bits lengths = {cursor_rest(cursor_take(&text, values[2])), 0, false};
        for (uint64_t count = values[1]; count && !lengths.damaged; count--) {
            struct span string = cursor_rest(cursor_take(&text, variable(&lengths, 6)));
            buffer_add(reader->out, string.data, string.size);
            buffer_byte(reader->out, 0);
        }
    }
    buffer_add(reader->out, cursor_rest(text).data, cursor_rest(text).size);
    size_t start = reader->out->size;
    for (size_t i = 1; i < reader->values.count; i++)
        buffer_byte(reader->out, values[i] <= UINT8_MAX ? (int)values[i] : 0);
    if (!memchr(reader->out->data + start, '/', reader->out->size - start))
        buffer_truncate(reader->out, start);
    if (reader->out->size && reader->out->data[reader->out->size - 1])
        buffer_byte(reader->out, 0);
}

static void read_block(struct reader *reader, int depth)
{
    struct bits *bits = &reader->bits;
    uint64_t block = variable(bits, 8), width = variable(bits, 4), described = KNOWN_BLOCKS;
    align(bits);
    fixed(bits, 32);
    abbreviations own = {0};
    size_t inherited = 0;
    if (block < KNOWN_BLOCKS)
        inherited = reader->inherited[block].count;
    bits->damaged |= depth > DEEPEST_BLOCK;
    for (uint64_t id; !bits->damaged && (id = fixed(bits, width)) != END_BLOCK;) {
        reader->values.count = 0;
        reader->blob = span_of("");
        if (id == ENTER_BLOCK) {
            read_block(reader, depth + 1);
            continue;
        }
        if (id == DEFINE_ABBREVIATION) {
            vec_push(described < KNOWN_BLOCKS ? &reader->inherited[described] : &own, read_definition(bits));
        } else if (id == PLAIN_RECORD) {
            read_scalar(reader, (struct operand){VARIABLE, 6});
            read_array(reader, (struct operand){VARIABLE, 6});
        } else if ((id -= FIRST_ABBREVIATION) < inherited + own.count) {
            read_abbreviated(reader,
                             id < inherited ? &reader->inherited[block].at[id] : &own.at[id - inherited]);
        } else {
            bits->damaged = true;
        }
        if (block == BLOCK_INFO && reader->values.count > 1 && reader->values.at[0] == CODE_SET_BLOCK)
            described = reader->values.at[1];
        add_text(reader, block);
    }
    align(bits);
}

bool bitcode_is(struct span bytes)
{
    return span_starts(bytes, magic) || span_starts(bytes, wrapper_magic);
}

bool bitcode_strings(struct span bytes, struct buffer *out)
{
    if (span_starts(bytes, wrapper_magic)) {
        struct cursor header = cursor_at(cursor_on(bytes, false), 8);
        uint64_t offset = cursor_number(&header, 4);
        struct cursor start = cursor_at(header, offset);
        bytes = cursor_rest(cursor_take(&start, cursor_number(&header, 4)));
    }
    struct reader reader = {
        {bytes, 0, !span_starts(bytes, magic)}, .budget = (uint64_t)bytes.size * 16, .out = out};
    struct bits *bits = &reader.bits;
    /* A linker may join several modules, with padding between them. */
    while (!bits->damaged && bits->at / 8 + 4 <= bytes.size) {
        struct span rest = span_from(bytes, (size_t)(bits->at / 8));
        if (span_starts(rest, magic))
            bits->at += 32;
        else if (!rest.data[0] || rest.data[0] == '\n')
            bits->at += 8;
        else if (!(bits->damaged = fixed(bits, 2) != ENTER_BLOCK))
            read_block(&reader, 0);
    }
    if (bits->damaged)
        return fail("offset 0x%jx: damaged LLVM bitcode", (uintmax_t)(bits->at / 8));
    return true;
}
