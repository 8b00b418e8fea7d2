#include "rewriter/image.h"

#include "formats/elf/crel.h"

/* DWARF 5's .debug_sup serves both ends: a flag says whether this is the shared file. */
static struct shared_link read_supplement(const struct elf *elf, bool shared_end)
{
    struct section *section = elf_find(elf, ".debug_sup");
    if (!section || !elf_load(elf, section))
        return (struct shared_link){0};
    struct cursor cursor = cursor_at(elf_cursor(elf, section), 2);
    bool is_shared = cursor_number(&cursor, 1);
    struct shared_link link = {section, cursor_string(&cursor), {0}};
    link.id = cursor_rest(cursor_take(&cursor, cursor_leb(&cursor)));
    if (is_shared == shared_end && !cursor.overrun)
        return link;
    return (struct shared_link){0};
}

bool image_open(struct image *image, struct span bytes)
{
    if (!elf_open(&image->elf, bytes) || !crel_expand(&image->elf))
        return false;
    const struct elf *elf = &image->elf;
    uint64_t end = elf->sections_at + elf->sections.count * elf->section_size;
    vec_each(section, &elf->sections)
        if (section->stored.size && section->offset + section->stored.size > end)
            end = section->offset + section->stored.size;
    image->appended = span_from(bytes, end < bytes.size ? (size_t)end : bytes.size);
    image->id = elf_build_id(&image->elf);
    if (!image->id.size)
        image->id = read_supplement(&image->elf, true).id;
    image->old_id =
        (struct span){image->id.size ? text_copy(image->id.data, image->id.size) : "", image->id.size};
    return true;
}

bool image_is_shared(const struct image *image)
{
    if (!image->id.size || image->elf.type != ET_REL || elf_find_type(&image->elf, SHT_SYMTAB))
        return false;
    return !elf_find(&image->elf, ".text");
}

struct shared_link image_shared_link(const struct image *image)
{
    struct section *section = elf_find(&image->elf, ".gnu_debugaltlink");
    if (!section)
        return read_supplement(&image->elf, false);
    struct cursor cursor = elf_cursor(&image->elf, section);
    const char *name = cursor_string(&cursor);
    if (cursor.overrun)
        return (struct shared_link){0};
    return (struct shared_link){section, name, cursor_rest(cursor)};
}

uint8_t *image_debug_link(const struct image *image, const char **name)
{
    const struct section *section = elf_find(&image->elf, ".gnu_debuglink");
    struct cursor cursor = {0};
    if (section)
        cursor = elf_cursor(&image->elf, section);
    *name = cursor_string(&cursor);
    if (cursor_skip(&cursor, (-cursor.at & 3) + 4))
        return cursor.data + cursor.at - 4;
    return NULL;
}
