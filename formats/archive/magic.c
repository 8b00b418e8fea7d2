#include "formats/archive/magic.h"

#include "formats/archive/firmware.h"
#include "formats/compress.h"
#include "formats/foreign.h"

#include <archive.h>
#include <lz4.h>

/* The oldest tar has no magic, only a checksum of its header, taken with blanks in the checksum's place. */
static bool is_old_tar(struct span head)
{
    enum { SUM_AT = 148, SUM_SIZE = 8, BLOCK = 512 };
    unsigned long sum = 0;
    char digits[SUM_SIZE + 1] = "";
    if (head.size < BLOCK || strspn(memcpy(digits, head.data + SUM_AT, SUM_SIZE), " 01234567") < 6)
        return false;
    for (size_t i = 0; i < BLOCK; i++)
        sum += i - SUM_AT < SUM_SIZE ? ' ' : (uint8_t)head.data[i];
    return sum == strtoul(digits, NULL, 8);
}

static bool is_text_cpio(struct span head)
{
    return strspn(text_copy(head.data, smaller(head.size, 128)), "0123456789abcdefABCDEF") >= 70;
}

static bool is_binary_cpio(struct span head)
{
    struct cursor cursor = cursor_at(cursor_on(head, head.data[0] == 0x71), 20);
    uint64_t name_size = cursor_number(&cursor, 2);
    if (!cursor_skip(&cursor, 4) || name_size <= 1)
        return false;
    return strlen(cursor_string(&cursor)) + 1 == name_size;
}

/* The dictionary's size is a power of two or one and a half times one, and the size is unknown or modest. */
static bool is_lzma(struct span head)
{
    struct cursor cursor = cursor_at(cursor_on(head, false), 1);
    uint64_t dictionary = cursor_number(&cursor, 4), size = cursor_number(&cursor, 8);
    if (dictionary < 4096)
        return false;
    if (size != UINT64_MAX && dictionary / (dictionary & -dictionary) > 3)
        return false;
    if (size != UINT64_MAX && (!size || size >> 38 != 0))
        return false;
    return !cursor_number(&cursor, 1);
}

static bool is_compress(struct span head)
{
    enum { WIDTH = 0x1f, RESERVED = 0x60 };
    uint8_t flags = 0;
    if (head.size > 3)
        flags = (uint8_t)head.data[2];
    if (flags & RESERVED || (flags & WIDTH) < 9)
        return false;
    return (flags & WIDTH) <= 16;
}

/* A PNG's chunk has its type and a keyword, and then a byte for the method. */
static size_t png_text_lead(struct span head)
{
    struct cursor cursor = cursor_on(head, true);
    cursor_string(&cursor);
    cursor_skip(&cursor, 1);
    if (head.data[0] == 'i') { /* It also has a flag, a language and a translated keyword. */
        cursor_skip(&cursor, 1);
        cursor_string(&cursor);
        cursor_string(&cursor);
    }
    return cursor.at;
}

static uint64_t number_at(struct span head, size_t offset, size_t size)
{
    struct cursor cursor = cursor_at(cursor_on(head, false), offset);
    return cursor_number(&cursor, size);
}

static bool is_squashfs(struct span head)
{
    if (number_at(head, 28, 4) != 4 || number_at(head, 22, 2) > 20)
        return false;
    return number_at(head, 12, 4) == (uint64_t)1 << number_at(head, 22, 2);
}

static bool is_old_squashfs(struct span head)
{
    uint64_t version = number_at(head, head.data[0] == 'h' ? 28 : 29, 1);
    if (version < 1 || version > 3 || number_at(head, head.data[0] == 'h' ? 29 : 28, 1))
        return false;
    if (number_at(head, head.data[0] == 'h' ? 31 : 30, 1))
        return false;
    return number_at(head, 4, 4);
}

static bool is_cramfs(struct span head)
{
    return head.size > 32 && span_starts(span_from(head, 16), "Compressed ROMFS");
}

static bool is_jffs2(struct span head)
{
    uint64_t type = number_at(head, 2, 2);
    if (type != 0x2003 && type != 0xe001 && type != 0xe002)
        return false;
    return number_at(head, 4, 4) < 1 << 16;
}

static bool is_skippable(struct span head)
{
    return (head.data[0] & 0xf0) == 0x50;
}

static bool has_checksum(struct span bytes, size_t checksum_at, size_t start, size_t size)
{
    if (bytes.size <= start + size)
        return false;
    return compress_crc32(&(struct span){bytes.data + start, size}, 1) == number_at(bytes, checksum_at, 4);
}

static size_t sure_extent(const struct format *format, struct span bytes)
{
    (void)format;
    return bytes.size;
}

static size_t xz_extent(const struct format *format, struct span bytes)
{
    enum { HEADER = 12 };
    (void)format;
    /* A program that writes xz has the header as a constant, but no block after it. */
    size_t block = (size_t)number_at(bytes, HEADER, 1) * 4;
    if (has_checksum(bytes, 8, 6, 2) && block && has_checksum(bytes, HEADER + block, HEADER, block))
        return bytes.size;
    return 0;
}

static size_t seven_zip_extent(const struct format *format, struct span bytes)
{
    enum { HEADER = 32 };
    (void)format;
    if (!has_checksum(bytes, 8, 12, 20))
        return 0;
    uint64_t size = HEADER + number_at(bytes, 12, 8) + number_at(bytes, 20, 8);
    if (size < bytes.size)
        return (size_t)size;
    return bytes.size;
}

static size_t zip_extent(const struct format *format, struct span bytes)
{
    enum { HEADER = 30, NEWEST_VERSION = 63, LAST_METHOD = 99 };
    size_t name_size = (size_t)number_at(bytes, 26, 2);
    (void)format;
    if (number_at(bytes, 4, 1) > NEWEST_VERSION || number_at(bytes, 8, 2) > LAST_METHOD || !name_size)
        return 0;
    if (bytes.size < HEADER + name_size)
        return 0;
    for (size_t i = 0; i < name_size; i++)
        if ((uint8_t)bytes.data[HEADER + i] < ' ')
            return 0;
    return bytes.size;
}

static size_t lzop_extent(const struct format *format, struct span bytes)
{
    uint64_t version = number_at(bytes, 9, 1), method = number_at(bytes, 15, 1);
    (void)format;
    if ((version == 0x09 || version == 0x10) && method >= 1 && method <= 3)
        return bytes.size;
    return 0;
}

/* The kernel's form of lz4 has no end mark, so it lasts for as long as its blocks decode. */
static size_t legacy_lz4_extent(const struct format *format, struct span bytes)
{
    enum { BLOCK = 8 << 20, SHORTEST = 64 };
    char *room = malloc(BLOCK);
    size_t size = 0;
    struct cursor cursor = cursor_at(cursor_on(bytes, false), format->magic.size);
    for (int got = BLOCK; room && got == BLOCK;) {
        struct span block = cursor_rest(cursor_take(&cursor, cursor_number(&cursor, 4)));
        if (block.size > LZ4_COMPRESSBOUND(BLOCK))
            got = -1;
        else
            got = LZ4_decompress_safe(block.data, room, (int)block.size, BLOCK);
        if (got >= SHORTEST || (got > 0 && size))
            size = cursor.at;
    }
    free(room);
    return size;
}

/* Other bytes fail to decode long before they have given this much. */
static size_t tried_extent(const struct format *format, struct span bytes)
{
    enum { CONVINCING = 4096, CONVINCING_IF_CUT = 256, MOST_READ = 8 << 20, LZMA_HEADER = 13 };
    char out[CONVINCING];
    struct decoder *decoder = decoder_new(format->decoder, (uint64_t)1 << 30);
    struct span input = {bytes.data, bytes.size < MOST_READ ? bytes.size : MOST_READ};
    if (format->lead)
        input = span_from(input, format->lead(input));
    size_t size = sizeof out;
    enum decoded result = decoder_step(decoder, &input, out, &size);
    decoder_free(decoder);
    /* A run of zeros is valid lzma, for more zeros. */
    struct cursor coded = cursor_at(cursor_on(bytes, false), LZMA_HEADER);
    if (!size)
        return 0;
    if (format->decoder == DECODER_LZMA && !cursor_number(&coded, 8))
        return 0;
    if (result == DECODED_MORE && !input.size && size >= CONVINCING_IF_CUT)
        return bytes.size;
    if (size == sizeof out || result == DECODED_ALL || result == DECODED_BAD_CHECKSUM)
        return bytes.size;
    return 0;
}

/* With other properties than the usual, nothing but the decoder can tell it from other bytes. */
static bool is_any_lzma(struct span head)
{
    enum { PROPERTIES = 9 * 5 * 5 };
    if (!head.size || (uint8_t)head.data[0] >= PROPERTIES || !is_lzma(head))
        return false;
    return tried_extent(&(struct format){.decoder = DECODER_LZMA}, head);
}

static bool is_any_zlib(struct span head)
{
    enum { DEFLATE = 8, METHOD = 0x8f };
    if (head.size < 2 || (head.data[0] & METHOD) != DEFLATE)
        return false;
    if (number_load((const uint8_t *)head.data, 2, true) % 31)
        return false;
    return tried_extent(&(struct format){.decoder = DECODER_ZLIB}, head);
}

/* An lzip file holds an lzma stream behind a header of its own. */
static size_t lzip_extent(const struct format *format, struct span bytes)
{
    enum { HEADER = 6, SAMPLE = 8192, SMALLEST_DICTIONARY = 12, LARGEST_DICTIONARY = 29 };
    static const char alone[] = "\x5d\0\0\1\0\xff\xff\xff\xff\xff\xff\xff\xff";
    uint64_t dictionary = number_at(bytes, HEADER - 1, 1) & 31;
    struct buffer sample = {0};
    (void)format;
    if (bytes.size <= HEADER || dictionary < SMALLEST_DICTIONARY || dictionary > LARGEST_DICTIONARY)
        return 0;
    buffer_add(&sample, alone, sizeof alone - 1);
    buffer_add(&sample, bytes.data + HEADER, smaller(bytes.size - HEADER, SAMPLE));
    if (tried_extent(&(struct format){.decoder = DECODER_LZMA}, buffer_span(&sample)))
        return bytes.size;
    return 0;
}

/* Only an ELF file with compressed sections need be opened. Any other is searched where it lies. */
static size_t elf_extent(const struct format *format, struct span bytes)
{
    struct elf elf;
    bool is_packed = false;
    (void)format;
    if (!elf_open(&elf, bytes))
        return 0;
    uint64_t end = elf.sections_at + elf.sections.count * elf.section_size;
    vec_each(section, &elf.sections) {
        is_packed |= section->flags & SHF_COMPRESSED || text_after(section->name, ".zdebug") ||
                     text_after(section->name, ".llvm");
        if (section->stored.size && section->offset + section->stored.size > end)
            end = section->offset + section->stored.size;
    }
    if (is_packed && end <= bytes.size)
        return (size_t)end;
    return 0;
}

static bool is_uimage(struct span head)
{
    char header[64];
    if (head.size < sizeof header)
        return false;
    struct cursor checksum = cursor_at(cursor_on(head, true), 4);
    memset((char *)memcpy(header, head.data, sizeof header) + 4, 0, 4);
    return compress_crc32(&(struct span){header, sizeof header}, 1) == cursor_number(&checksum, 4);
}

#define MAGIC(text)                                                                                          \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }
#define ARCHIVE(name) PACKED_ARCHIVE, .enable = archive_read_support_format_##name
#define FILTER(name) PACKED_FILTER, .enable = archive_read_support_filter_##name
#define STREAM(name) PACKED_STREAM, .decoder = DECODER_##name
#define EMBEDDED_ZLIB(magic, lead_of)                                                                        \
    {                                                                                                        \
        "zlib", 0, MAGIC(magic), STREAM(ZLIB), .extent = tried_extent, .lead = (lead_of), .is_guess = true   \
    }

static const struct format formats[] = {
    {"ELF", 0, MAGIC(ELFMAG), PACKED_BINARY, .extent = elf_extent},
    {"bitcode", 0, MAGIC("BC\xc0\xde"), .packing = PACKED_BINARY},
    {"bitcode", 0, MAGIC("\xde\xc0\x17\x0b"), .packing = PACKED_BINARY},
    {"program", 0, MAGIC(""), PACKED_BINARY, .confirm = foreign_is},
    {"ar", 0, MAGIC("!<arch>\n"), ARCHIVE(ar)},
    {"tar", 257, MAGIC("ustar\0"), ARCHIVE(tar)},
    {"tar", 257, MAGIC("ustar  \0"), ARCHIVE(tar)},
    {"tar", 0, MAGIC(""), ARCHIVE(tar), .confirm = is_old_tar},
    {"zip", 0, MAGIC("PK\3\4"), ARCHIVE(zip_streamable), .extent = zip_extent},
    {"zip", 0, MAGIC("JM\1\0"), .packing = PACKED_AFTER_PREFIX},
    {"zip", 0, MAGIC("#!"), .packing = PACKED_AFTER_PREFIX},
    {"cpio", 0, MAGIC("07070"), ARCHIVE(cpio), .confirm = is_text_cpio},
    {"cpio", 0, MAGIC("\xc7\x71"), ARCHIVE(cpio), .confirm = is_binary_cpio},
    {"cpio", 0, MAGIC("\x71\xc7"), ARCHIVE(cpio), .confirm = is_binary_cpio},
    {"rpm", 0, MAGIC("\xed\xab\xee\xdb"), .packing = PACKED_RPM},
    {"gzip", 0, MAGIC("\x1f\x8b\x08"), STREAM(GZIP), .extent = tried_extent},
    {"xz", 0, MAGIC("\3757zXZ\0"), STREAM(XZ), .extent = xz_extent},
    {"zstd", 0, MAGIC("\x28\xb5\x2f\xfd"), STREAM(ZSTD), .extent = tried_extent},
    {"zstd", 1, MAGIC("\x2a\x4d\x18"), PACKED_SKIPPABLE, .confirm = is_skippable},
    {"bzip2", 4, MAGIC("1AY&SY"), STREAM(BZIP2), .extent = tried_extent},
    {"lz4", 0, MAGIC("\x04\x22\x4d\x18"), STREAM(LZ4), .extent = tried_extent},
    {"lz4", 0, MAGIC("\x02\x21\x4c\x18"), FILTER(lz4), .extent = legacy_lz4_extent},
    {"lzip", 0, MAGIC("LZIP\1"), FILTER(lzip), .extent = lzip_extent},
    {"lzma", 0, MAGIC("\x5d\0\0"), STREAM(LZMA), .confirm = is_lzma, .extent = tried_extent},
    {"lzma", 0, MAGIC("\x6d\0\0"), STREAM(LZMA), .confirm = is_lzma, .extent = tried_extent},
    {"compress", 0, MAGIC("\x1f\x9d"), FILTER(compress), .confirm = is_compress},
    {"7-Zip", 0, MAGIC("7z\xbc\xaf\x27\x1c"), PACKED_INDEXED_ARCHIVE, archive_read_support_format_7zip,
     .extent = seven_zip_extent},
    {"SquashFS", 0, MAGIC("hsqs"), PACKED_SQUASHFS, .confirm = is_squashfs, .extent = sure_extent},
    {"ISO", 32768, MAGIC("\1CD001\1"), PACKED_INDEXED_ARCHIVE, .enable = archive_read_support_format_iso9660},
    {"uImage", 0, MAGIC("\x27\x05\x19\x56"), PACKED_UIMAGE, .confirm = is_uimage, .extent = sure_extent},
    {"firmware", 0, MAGIC(""), PACKED_FIRMWARE, .confirm = firmware_is_text},
    {"firmware", 0, MAGIC(""), PACKED_FIRMWARE, .confirm = firmware_is_uf2},
    {"RAR", 0, MAGIC("Rar!\x1a\x07"), .packing = PACKED_OPAQUELY},
    {"lzop", 0, MAGIC("\x89LZO\0\r\n\032\n"), PACKED_OPAQUELY, .extent = lzop_extent},
    {"version 3 SquashFS", 0, MAGIC("hsqs"), PACKED_OPAQUELY, .confirm = is_old_squashfs},
    {"version 3 SquashFS", 0, MAGIC("sqsh"), PACKED_OPAQUELY, .confirm = is_old_squashfs},
    {"cramfs", 0, MAGIC("\x45\x3d\xcd\x28"), PACKED_OPAQUELY, .confirm = is_cramfs, .extent = sure_extent},
    {"JFFS2", 0, MAGIC("\x85\x19"), PACKED_OPAQUELY, .confirm = is_jffs2},
    {"UBI", 0, MAGIC("UBI#\1\0\0\0"), .packing = PACKED_OPAQUELY},
    {"UBIFS", 0, MAGIC("\x31\x18\x10\x06"), .packing = PACKED_OPAQUELY},
    {"EROFS", 1024, MAGIC("\xe2\xe1\xf5\xe0"), .packing = PACKED_OPAQUELY},
    {"cabinet", 0, MAGIC("MSCF\0\0\0\0"), .packing = PACKED_OPAQUELY},
    {"xar", 0, MAGIC("xar!\0"), .packing = PACKED_OPAQUELY},
    {"lzma", 0, MAGIC(""), STREAM(LZMA), .confirm = is_any_lzma},
    {"zlib", 0, MAGIC(""), STREAM(ZLIB), .confirm = is_any_zlib, .is_guess = true},
    EMBEDDED_ZLIB("\x78\x01", NULL),
    EMBEDDED_ZLIB("\x78\x5e", NULL),
    EMBEDDED_ZLIB("\x78\x9c", NULL),
    EMBEDDED_ZLIB("\x78\xda", NULL),
    EMBEDDED_ZLIB("zTXt", png_text_lead),
    EMBEDDED_ZLIB("iTXt", png_text_lead),
};

static bool fits(const struct format *format, struct span head)
{
    if (head.size < format->offset + format->magic.size)
        return false;
    /* Every mark in a program meets every row, and the first byte settles nearly all of them. */
    if (format->magic.size && head.data[format->offset] != format->magic.data[0])
        return false;
    if (!span_equal((struct span){head.data + format->offset, format->magic.size}, format->magic))
        return false;
    if (!format->confirm)
        return true;
    return format->confirm(head);
}

const struct format *magic_format(struct span head)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++)
        if (!(format->is_guess && format->extent) && fits(format, head))
            return format;
    return NULL;
}

const struct format *magic_named(const char *name)
{
    const struct format *format = formats;
    while (!text_equal(format->name, name))
        format++;
    return format;
}

void magic_add_marks(struct search *search)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++)
        if (format->extent) /* The magic of bzip2 is in two parts, and the stream starts at the weaker. */
            search_add_mark(search, format->decoder == DECODER_BZIP2 ? span_of("BZh") : format->magic);
}

const struct format *magic_embedded_format(struct span head)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++)
        if (format->extent && fits(format, head))
            return format;
    return NULL;
}
