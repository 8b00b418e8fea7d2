#include "formats/elf/write.h"

#include "common/base/error.h"
#include "formats/compress.h"
#include "formats/elf/crel.h"

#include <inttypes.h>

enum { LARGEST_ALIGNMENT = 1 << 16 };

/* Something after the loaded part of the file: a section, or the section headers. */
struct block {
    uint64_t offset, size;
    struct section *section;
};

typedef VEC(struct block) blocks;

static uint64_t add_name(struct buffer *table, const char *name)
{
    if (!table->size)
        buffer_byte(table, 0);
    size_t offset = 0;
    if (*name)
        offset = table->size;
    buffer_add(table, name, *name ? strlen(name) + 1 : 0);
    return offset;
}

static void rebuild_names(struct elf *elf, struct section *table, const struct section *renamed,
                          const char *const *names)
{
    struct buffer text = {0};
    uint64_t index = elf_index(elf, table);
    bool has_section_names = table == elf_section_names(elf);
    vec_each(section, &elf->sections) {
        if (has_section_names)
            section->name_offset = add_name(&text, section->name);
        for (size_t i = 0;
             section->type == SHT_SYMTAB && section->link == index && i < elf_symbol_count(elf, section);
             i++) {
            struct symbol symbol = elf_symbol(elf, section, i);
            symbol.name =
                add_name(&text, section == renamed && names[i] ? names[i] : elf_string(table, symbol.name));
            elf_put_symbol(elf, section, i, symbol);
        }
    }
    table->data = buffer_span(&text);
    table->edited = true;
}

void elf_rename_symbols(struct elf *elf, struct section *symbols, const char *const *names)
{
    rebuild_names(elf, elf_section(elf, symbols->link), symbols, names);
}

void elf_rename_sections(struct elf *elf)
{
    struct section *names = elf_section_names(elf);
    if (names)
        rebuild_names(elf, names, NULL, NULL);
}

static bool is_debug_section(const struct section *section)
{
    if (section->flags & SHF_ALLOC)
        return false;
    if (text_after(section->name, ".debug_"))
        return true;
    return text_after(section->name, ".zdebug_");
}

static bool compress_section(const struct elf *elf, const struct section *section, enum compression style,
                             struct buffer *out)
{
    size_t size = 12;
    if (style != COMPRESSION_ZDEBUG)
        size = 3 * elf_word(elf);
    struct cursor header = cursor_on((struct span){buffer_extend(out, size), size},
                                     elf->big_endian || style == COMPRESSION_ZDEBUG);
    if (style == COMPRESSION_ZDEBUG) {
        memcpy(header.data, "ZLIB", header.at = 4);
        cursor_put(&header, 8, section->data.size);
    } else {
        cursor_put(&header, 4, style);
        cursor_put(&header, elf_word(elf) - 4, 0);
        cursor_put(&header, elf_word(elf), section->data.size);
        cursor_put(&header, elf_word(elf), section->data_alignment);
    }
    return compress_shrink(style == COMPRESSION_ZSTD ? CODEC_ZSTD : CODEC_ZLIB, section->data, out);
}

/* In the old style the name says whether a section is compressed, and its relocations' name follows. */
static void rename_for_zdebug(struct elf *elf)
{
    vec_each(section, &elf->sections)
        if (is_debug_section(section) && section->edited)
            section->name =
                text_format(".%s%s", section->compression ? "z" : "", strstr(section->name, "debug_"));
    vec_each(section, &elf->sections) {
        const struct section *target = elf_section(elf, section->info);
        if (!reloc_is_table(section) || !target || !is_debug_section(target))
            continue;
        const char *prefix = ".rel";
        if (section->type == SHT_RELA)
            prefix = ".rela";
        section->name = text_format("%s%s", section->is_compact ? ".crel" : prefix, target->name);
    }
    elf_rename_sections(elf);
}

/* Tools compress a section only if that makes it smaller, so the choice is made again for the new contents.
 */
static bool store_sections(struct elf *elf)
{
    enum compression usual = COMPRESSION_NONE;
    vec_each(section, &elf->sections) {
        if (!usual)
            usual = section->compression;
    }
    vec_each(section, &elf->sections) {
        enum compression style = section->compression;
        if (!style && is_debug_section(section))
            style = usual;
        struct buffer packed = {0};
        if (!section->edited || !style)
            continue;
        if (!compress_section(elf, section, style, &packed))
            return false;
        if (packed.size < section->data.size)
            section->compression = style;
        else
            section->compression = COMPRESSION_NONE;
        bool has_header = section->compression && style != COMPRESSION_ZDEBUG;
        section->flags = (section->flags & ~(uint64_t)SHF_COMPRESSED) | (has_header ? SHF_COMPRESSED : 0);
        if (has_header)
            section->alignment = elf_word(elf);
        else
            section->alignment = section->data_alignment;
        section->stored = buffer_span(&packed);
    }
    if (usual == COMPRESSION_ZDEBUG)
        rename_for_zdebug(elf);
    vec_each(section, &elf->sections) {
        if (section->is_compact) {
            section->stored = crel_encode(elf, section);
            section->edited = true;
        } else if (section->edited && !section->compression) {
            section->stored = section->data;
        }
    }
    return true;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    if (a > b)
        return a;
    return b;
}

static uint64_t end_of_loaded_part(const struct elf *elf)
{
    uint64_t end;
    if (elf->wide)
        end = sizeof(Elf64_Ehdr);
    else
        end = sizeof(Elf32_Ehdr);
    if (!elf->segments.count)
        return end;
    end = larger(end, elf->segments_at + elf->segments.count * elf->segment_size);
    vec_each(section, &elf->sections)
        if (section->flags & SHF_ALLOC && section->stored.size)
            end = larger(end, section->offset + section->size);
    bool shell = elf_is_debug_only(elf);
    vec_each(segment, &elf->segments)
        if (segment->type == PT_LOAD && segment->size && !shell)
            end = larger(end, segment->offset + segment->size);
    return end;
}

static int by_offset(const void *a, const void *b)
{
    const struct block *first = a, *second = b;
    int order;
    if (first->offset != second->offset)
        order = ORDER(first->offset, second->offset);
    else
        order = ORDER(first->size, second->size);
    if (order)
        return order;
    return ORDER((uintptr_t)first->section, (uintptr_t)second->section);
}

/* An edited section among the loaded ones is wiped there and goes to the end. */
static blocks movable_blocks(struct elf *elf, uint64_t fixed)
{
    blocks all = {0};
    vec_each(section, &elf->sections) {
        uint64_t size = 0;
        if (section->type != SHT_NOBITS)
            size = section->size;
        if (section->type == SHT_NULL)
            continue;
        if (elf->segments.count && section->flags & SHF_ALLOC)
            continue;
        if (section->offset >= fixed) {
            vec_push(&all, (struct block){section->offset, size, section});
        } else if (section->edited && size) {
            section->stored.data = text_copy(section->stored.data, section->stored.size);
            memset((char *)elf->file.data + section->offset, 0, size);
            vec_push(&all, (struct block){UINT64_MAX, 0, section});
        }
    }
    if (elf->sections.count && elf->sections_at >= fixed)
        vec_push(&all, (struct block){elf->sections_at, elf->sections.count * elf->section_size, NULL});
    vec_sort(&all, by_offset);
    return all;
}

struct writer {
    pieces *out;
    uint64_t position;
};

static void emit(struct writer *writer, struct span bytes)
{
    if (bytes.size)
        vec_push(writer->out, bytes);
    writer->position += bytes.size;
}

static void emit_zeros_until(struct writer *writer, uint64_t position)
{
    static const char zeros[LARGEST_ALIGNMENT];
    while (writer->position < position)
        emit(writer, (struct span){zeros, smaller((size_t)(position - writer->position), sizeof zeros)});
}

static uint64_t emit_aligned(struct writer *writer, struct span bytes, uint64_t alignment)
{
    alignment = larger(alignment, 1);
    if (alignment > LARGEST_ALIGNMENT)
        alignment = LARGEST_ALIGNMENT;
    emit_zeros_until(writer, (writer->position + alignment - 1) / alignment * alignment);
    emit(writer, bytes);
    return writer->position - bytes.size;
}

static bool is_padding(struct span gap)
{
    if (!gap.size)
        return true;
    return !gap.data[0] && memcmp(gap.data, gap.data + 1, gap.size - 1) == 0;
}

static void move_section(struct elf *elf, struct writer *writer, struct section *section)
{
    uint64_t old = section->offset;
    section->offset = emit_aligned(writer, section->stored, section->alignment);
    /* RISC-V's attributes are a segment that is not loaded. */
    vec_each(segment, &elf->segments)
        if (segment->type >= PT_LOPROC && segment->offset == old && segment->size == section->size &&
            segment->size)
            segment->offset = section->offset;
    if (section->type != SHT_NOBITS)
        section->size = section->stored.size;
}

static void put_headers(struct elf *elf, struct cursor sections)
{
    struct cursor file = cursor_on(elf->file, elf->big_endian), segments = cursor_at(file, elf->segments_at);
    elf_put_header(elf, &file);
    vec_each(segment, &elf->segments)
        elf_put_segment(elf, &segments, segment);
    vec_each(section, &elf->sections)
        elf_put_section(elf, &sections, section);
}

bool elf_write(struct elf *elf, bool keeps_length, pieces *out)
{
    uint64_t fixed = end_of_loaded_part(elf), consumed = fixed;
    if (fixed > elf->file.size)
        return fail("offset 0x%zx: a loaded segment runs past the end of the file", elf->file.size);
    if (!store_sections(elf))
        return false;
    struct writer writer = {out, 0};
    struct cursor headers = cursor_at(cursor_on(elf->file, elf->big_endian), elf->sections_at);
    blocks all = movable_blocks(elf, fixed);
    emit(&writer, (struct span){elf->file.data, (size_t)fixed});
    vec_each(block, &all) {
        if (block->size && block->offset < consumed)
            return fail("offset 0x%" PRIx64 ": sections overlap", block->offset);
        /* Bytes that no header claims are someone's data, and are kept. */
        struct span gap = {elf->file.data + consumed, block->size ? (size_t)(block->offset - consumed) : 0};
        if (!is_padding(gap))
            emit(&writer, gap);
        if (block->size)
            consumed = block->offset + block->size;
        /* A program may take the end of its section headers for the start of its data. */
        if (keeps_length && !block->section && block + 1 == all.at + all.count)
            emit_zeros_until(&writer, block->offset);
        if (block->section)
            move_section(elf, &writer, block->section);
        else
            elf->sections_at = emit_aligned(
                &writer, (struct span){elf->file.data + block->offset, (size_t)block->size}, elf_word(elf));
    }
    if (keeps_length && writer.position > consumed)
        return fail("offset 0x%" PRIx64
                    ": the data that follows the program would have to move; rewrite it before that is added",
                    consumed);
    if (keeps_length)
        emit_zeros_until(&writer, consumed);
    /* nasm pads the file to a multiple of 16 bytes, which would tell the old length. */
    struct span tail = span_from(elf->file, (size_t)consumed);
    if (tail.size >= 16 || elf->type != ET_REL || !is_padding(tail))
        emit(&writer, tail);
    put_headers(elf, headers);
    if (!elf->wide && writer.position > UINT32_MAX)
        return fail("it would outgrow a 32-bit file");
    return true;
}
