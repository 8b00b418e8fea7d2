#include "rewriter/debug.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "formats/dwarf/stabs.h"
#include "rewriter/symbols.h"

static const char recorded_sections[] = ".GCC.command.line .LLVM.command.line .comment";

struct editing {
    const struct rewrite_options *options;
    map escaped; /* clang puts a backslash before each space when it records a command line. */
    map symbols; /* Only for a linked file: elsewhere, other objects still refer to the old names. */
};

static const char *without_maps(const char *text)
{
    struct buffer out = {0};
    while (*text) {
        size_t length = 1;
        while (text[length] && text[length] != ' ')
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        const char *word = text + (*text == ' ');
        if (!text_after(word, "-ffile-prefix-map=") && !text_after(word, "-fdebug-prefix-map=") &&
            !text_after(word, "-fmacro-prefix-map="))
            buffer_add(&out, text, length);
        text += length;
    }
    return buffer_string(&out);
}

static const char *edit_string(const void *context, const char *text)
{
    const struct editing *editing = context;
    const map *rules = &editing->options->rules;
    vec_each(prefix, &editing->symbols)
        if (strstr(text, prefix->from) &&
            map_find(&editing->symbols, span_of(strstr(text, prefix->from))) == prefix)
            text = span_replace(span_of(text), prefix->from, prefix->to).data;
    if (!strchr(text, '/'))
        return text;
    if (editing->options->drop_maps && strstr(text, "-prefix-map=") && !text_equal(without_maps(text), text))
        text = without_maps(text);
    /* A string that is one path must match by whole components, even where a space follows the root. */
    const struct rule *start = map_find_in_text(rules, span_of(text), 0);
    if (start && !map_find(rules, span_of(text)) && text[strlen(start->from)] != ':')
        return text;
    return map_text(&editing->escaped, map_text(rules, text));
}

static bool may_hold_path(const struct editing *editing, const struct section *section)
{
    if (!section)
        return false;
    if (map_may_occur(&editing->options->rules, section->data))
        return true;
    if (map_may_occur(&editing->escaped, section->data))
        return true;
    return map_may_occur(&editing->symbols, section->data);
}

/* Backwards, because the string tables come last and usually settle it. */
static bool open_dwarf_if_needed(struct image *image, const struct editing *editing)
{
    bool needed = image->shared && image->shared->dwarf;
    for (size_t i = image->elf.sections.count; !needed && i-- > 0;) {
        struct section *section = &image->elf.sections.at[i];
        if (!dwarf_section_has_text(section))
            continue;
        if (!elf_load(&image->elf, section))
            return false;
        needed = may_hold_path(editing, section);
    }
    if (!needed)
        return true;
    return (image->dwarf = dwarf_open(&image->elf));
}

static bool edit_dwarf(struct image *image, const struct editing *editing)
{
    if (!image->dwarf)
        return true;
    return dwarf_edit_strings(image->dwarf, (struct dwarf_editor){edit_string, editing},
                              image->shared ? image->shared->dwarf : NULL);
}

static bool move_offsets(struct image *image, const struct editing *editing)
{
    (void)editing;
    if (!image->dwarf)
        return true;
    return dwarf_move_offsets(image->dwarf);
}

static bool finish_dwarf(struct image *image, const struct editing *editing)
{
    (void)editing;
    if (!image->dwarf)
        return true;
    if (image_is_shared(image) && dwarf_has_unused_strings(image->dwarf))
        return fail(".debug_str at offset 0: other files use this dwz file; rewrite all of them in one run");
    image->changed |= dwarf_changed(image->dwarf);
    image->spoilt = true;
    return dwarf_finish(image->dwarf);
}

static bool edit_stabs(struct image *image, const struct editing *editing)
{
    if (!may_hold_path(editing, elf_find(&image->elf, ".stabstr")))
        return true;
    image->spoilt = true;
    return stabs_edit(&image->elf, (struct dwarf_editor){edit_string, editing}, &image->changed);
}

static bool edit_recorded_commands(struct image *image, const struct editing *editing)
{
    vec_each(section, &image->elf.sections) {
        if (section->flags & (SHF_ALLOC | SHF_COMPRESSED) || !text_among(section->name, recorded_sections))
            continue;
        if (!may_hold_path(editing, section) || section->data.data[section->data.size - 1])
            continue;
        struct buffer out = {0};
        for (struct cursor cursor = elf_cursor(&image->elf, section); cursor_more(&cursor);) {
            const char *old = cursor_string(&cursor), *text = edit_string(editing, old);
            buffer_add(&out, text, *text || !*old ? strlen(text) + 1 : 0);
        }
        section->edited = !span_equal(section->data, buffer_span(&out));
        section->data = buffer_span(&out);
        image->changed |= section->edited;
    }
    return true;
}

static bool edit_symbols(struct image *image, const struct editing *editing)
{
    return symbols_rewrite(image, &editing->options->rules, &editing->symbols,
                           (struct dwarf_editor){edit_string, editing});
}

/* A debugger looks for a dwz file from the directory of the file that names it. */
static bool edit_shared_link(struct image *image, const struct editing *editing)
{
    const map *rules = &editing->options->rules;
    struct shared_link link = image_shared_link(image);
    const char *directory = path_physical(path_directory(image->path));
    if (!link.section || !map_find(rules, span_of(link.name)))
        return true;
    const char *name = map_path(rules, link.name);
    if (name[0] != '/' && directory &&
        map_find(rules, span_of(directory)) == map_find(rules, span_of(link.name)))
        name = path_relative(path_normal(link.name), directory);
    size_t start = (size_t)(link.name - link.section->data.data);
    struct span tail = span_from(link.section->data, start + strlen(link.name));
    struct buffer out = {0};
    buffer_add(&out, link.section->data.data, start);
    buffer_text(&out, name);
    buffer_add(&out, tail.data, tail.size);
    link.section->data = buffer_span(&out);
    return image->changed = link.section->edited = true;
}

static bool (*const steps[])(struct image *, const struct editing *) = {
    open_dwarf_if_needed,   edit_dwarf,   move_offsets,    finish_dwarf, edit_stabs,
    edit_recorded_commands, edit_symbols, edit_shared_link};

/* A name that is exported is part of the program. */
static bool may_rename_symbols(const images *group)
{
    vec_each(image, group) {
        const struct section *exported = elf_find(&image->elf, ".dynstr");
        if (image->elf.type == ET_REL)
            return false;
        if (exported && span_find(exported->stored, "_binary__"))
            return false;
    }
    return true;
}

bool debug_rewrite(images *group, const struct rewrite_options *options, struct image **culprit)
{
    struct editing *editing = pool_alloc(1, sizeof *editing);
    *editing = (struct editing){options, map_escaped(&options->rules), {0}};
    if (may_rename_symbols(group))
        editing->symbols = map_for_symbols(&options->rules);
    for (size_t step = 0; step < COUNT(steps); step++)
        for (int shared = 1; shared >= 0; shared--)
            vec_each(image, group)
                if (image_is_shared(*culprit = image) == shared && !steps[step](image, editing))
                    return false;
    return true;
}
