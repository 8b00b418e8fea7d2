/* Apart from elf.c, so that rbcc can read headers without linking the compression libraries. */
#include "common/base/error.h"
#include "formats/compress.h"
#include "formats/elf/elf.h"

#include <inttypes.h>

uint64_t elf_stated_size(const struct elf *elf, const struct section *section)
{
    bool old_style = text_after(section->name, ".zdebug") && span_starts(section->stored, "ZLIB");
    struct cursor size =
        cursor_at(cursor_on(section->stored, old_style || elf->big_endian), old_style ? 4 : elf_word(elf));
    if (old_style || section->flags & SHF_COMPRESSED)
        return cursor_number(&size, old_style ? 8 : elf_word(elf));
    return section->stored.size;
}

bool elf_load(const struct elf *elf, struct section *section)
{
    if (section->loaded)
        return true;
    struct cursor header = cursor_on(section->stored, elf->big_endian);
    uint64_t size = elf_stated_size(elf, section);
    if (section->flags & SHF_COMPRESSED && section->stored.size) {
        uint64_t type = cursor_number(&header, 4);
        cursor_skip(&header, elf->wide ? 12 : 4);
        section->data_alignment = cursor_number(&header, elf_word(elf));
        if (type != COMPRESSION_ZLIB && type != COMPRESSION_ZSTD)
            return fail("%s at offset 0x%" PRIx64 ": unknown compression %" PRIu64, section->name,
                        section->offset, type);
        section->compression = (enum compression)type;
    } else if (text_after(section->name, ".zdebug") && span_starts(section->stored, "ZLIB")) {
        cursor_skip(&header, 12);
        section->compression = COMPRESSION_ZDEBUG;
    }
    struct buffer data = {0};
    if (section->compression) {
        bool is_whole = compress_expand(section->compression == COMPRESSION_ZSTD ? CODEC_ZSTD : CODEC_ZLIB,
                                        cursor_rest(header), size, &data);
        if (is_whole && data.size != size)
            is_whole = fail("it does not expand to its stated size");
        if (!is_whole)
            return fail_in("%s at offset 0x%" PRIx64, section->name, section->offset);
        section->data = buffer_span(&data);
    }
    return section->loaded = true;
}

void elf_unload(struct section *section)
{
    if (section->is_compact)
        return;
    if (section->loaded && section->compression)
        pool_free((void *)section->data.data);
    section->data = section->stored;
    section->loaded = false;
}
