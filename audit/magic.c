#include "audit/magic.h"

#include "formats/cursor.h"

#include <archive.h>
#include <elf.h>

/* The oldest tar has no magic, only a checksum of its header, taken with blanks in the checksum's place. */
static bool is_old_tar(struct span head)
{
    enum { SUM_AT = 148, SUM_SIZE = 8 };
    unsigned long sum = 0;
    if (head.size < MAGIC_HEAD || strspn(head.data + SUM_AT, " 01234567") < 6)
        return false;
    for (size_t i = 0; i < MAGIC_HEAD; i++)
        sum += i - SUM_AT < SUM_SIZE ? ' ' : (uint8_t)head.data[i];
    return sum == strtoul(head.data + SUM_AT, NULL, 8);
}

static bool is_text_cpio(struct span head)
{
    return strspn(head.data, "0123456789abcdefABCDEF") >= 70;
}

static bool is_binary_cpio(struct span head)
{
    struct cursor cursor = cursor_at(cursor_on(head, head.data[0] == 0x71), 20);
    uint64_t name_size = cursor_number(&cursor, 2);
    return cursor_skip(&cursor, 4) && name_size > 1 && strlen(cursor_string(&cursor)) + 1 == name_size;
}

/* The dictionary's size is a power of two or one and a half times one, and the size is unknown or modest. */
static bool is_lzma(struct span head)
{
    struct cursor cursor = cursor_at(cursor_on(head, false), 1);
    uint64_t dictionary = cursor_number(&cursor, 4), size = cursor_number(&cursor, 8);
    return dictionary >= 4096 && dictionary / (dictionary & -dictionary) <= 3 &&
           (size == UINT64_MAX || (size && size >> 38 == 0)) && !cursor_number(&cursor, 1);
}

static bool is_squashfs(struct span head)
{
    return head.size > 30 && head.data[28] > 0 && head.data[28] <= 4 && !head.data[29];
}

#define MAGIC(text)                                                                                          \
    {                                                                                                        \
        text, sizeof(text) - 1                                                                               \
    }
#define ARCHIVE(name) PACKED_ARCHIVE, .enable = archive_read_support_format_##name
#define STREAM(name) PACKED_STREAM, .enable = archive_read_support_filter_##name

static const struct format formats[] = {
    {"ELF", 0, MAGIC(ELFMAG), .packing = PACKED_BINARY},
    {"bitcode", 0, MAGIC("BC\xc0\xde"), .packing = PACKED_BINARY},
    {"bitcode", 0, MAGIC("\xde\xc0\x17\x0b"), .packing = PACKED_BINARY},
    {"ar", 0, MAGIC("!<arch>\n"), ARCHIVE(ar)},
    {"tar", 257, MAGIC("ustar\0"), ARCHIVE(tar)},
    {"tar", 257, MAGIC("ustar  \0"), ARCHIVE(tar)},
    {"tar", 0, MAGIC(""), ARCHIVE(tar), is_old_tar},
    {"zip", 0, MAGIC("PK\3\4"), ARCHIVE(zip_streamable)},
    {"zip", 0, MAGIC("JM\1\0"), .packing = PACKED_AFTER_PREFIX},
    {"zip", 0, MAGIC("#!"), .packing = PACKED_AFTER_PREFIX},
    {"cpio", 0, MAGIC("07070"), ARCHIVE(cpio), is_text_cpio},
    {"cpio", 0, MAGIC("\xc7\x71"), ARCHIVE(cpio), is_binary_cpio},
    {"cpio", 0, MAGIC("\x71\xc7"), ARCHIVE(cpio), is_binary_cpio},
    {"rpm", 0, MAGIC("\xed\xab\xee\xdb"), .packing = PACKED_RPM},
    {"gzip", 0, MAGIC("\x1f\x8b\x08"), STREAM(gzip)},
    {"xz", 0, MAGIC("\3757zXZ\0"), STREAM(xz)},
    {"zstd", 0, MAGIC("\x28\xb5\x2f\xfd"), STREAM(zstd)},
    {"zstd", 0, MAGIC("\x50\x2a\x4d\x18"), STREAM(zstd)},
    {"bzip2", 4, MAGIC("1AY&SY"), STREAM(bzip2)},
    {"lz4", 0, MAGIC("\x04\x22\x4d\x18"), STREAM(lz4)},
    {"lz4", 0, MAGIC("\x02\x21\x4c\x18"), STREAM(lz4)},
    {"lzip", 0, MAGIC("LZIP\1"), STREAM(lzip)},
    {"lzma", 0, MAGIC("\x5d\0\0"), STREAM(lzma), is_lzma},
    {"compress", 0, MAGIC("\x1f\x9d\x90"), STREAM(compress)},
    {"7-Zip", 0, MAGIC("7z\xbc\xaf\x27\x1c"), .packing = PACKED_OPAQUELY},
    {"RAR", 0, MAGIC("Rar!\x1a\x07"), .packing = PACKED_OPAQUELY},
    {"lzop", 0, MAGIC("\x89LZO\0"), .packing = PACKED_OPAQUELY},
    {"SquashFS", 0, MAGIC("hsqs"), PACKED_OPAQUELY, .confirm = is_squashfs},
    {"cramfs", 0, MAGIC("\x45\x3d\xcd\x28"), .packing = PACKED_OPAQUELY},
    {"cabinet", 0, MAGIC("MSCF\0\0\0\0"), .packing = PACKED_OPAQUELY},
    {"xar", 0, MAGIC("xar!\0"), .packing = PACKED_OPAQUELY},
};

const struct format *magic_format(struct span head)
{
    for (const struct format *format = formats; format < formats + COUNT(formats); format++)
        if (head.size >= format->offset + format->magic.size &&
            span_equal((struct span){head.data + format->offset, format->magic.size}, format->magic) &&
            (!format->confirm || format->confirm(head)))
            return format;
    return NULL;
}
