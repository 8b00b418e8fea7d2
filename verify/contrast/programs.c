#include "verify/contrast/programs.h"

#include "audit/cause.h"
#include "formats/dwarf/query/query.h"
#include "formats/foreign.h"
#include "verify/contrast/words.h"

/* These only follow from a difference elsewhere. */
static const char consequences[] =
    ".note.gnu.build-id .gnu_debuglink .symtab .rel* .eh_frame* .gnu.hash .hash .dynsym .dynamic";

static bool open_program(struct elf *elf, struct span bytes)
{
    if (!foreign_is(bytes)) {
        return elf_is(bytes) && elf_open(elf, bytes);
    }
    foreign_open(elf, bytes);
    return elf->sections.count > 1;
}

static bool note_producer(void *tools, const struct dwarf_string *string)
{
    if (!text_equal(string->attribute, "DW_AT_producer"))
        return true;
    const char *options = strstr(string->text, " -");
    strings_add_once(
        tools, text_copy(string->text, options ? (size_t)(options - string->text) : strlen(string->text)));
    return true;
}

/* The compilers and linkers that say they made it. */
static strings tools_of(struct elf *elf)
{
    struct section *comment = elf_find(elf, ".comment");
    strings tools = {0};
    struct elf copy;
    if (comment && elf_load(elf, comment)) {
        for (size_t at = 0, length; at < comment->data.size; at += length + 1)
            if ((length = strnlen(comment->data.data + at, comment->data.size - at)))
                vec_push(&tools, text_copy(comment->data.data + at, length));
    } else if (elf_is(elf->file) && elf_find(elf, ".debug_info")) {
        /* The query relocates an object where it lies. */
        if (elf_open(&copy, (struct span){text_copy(elf->file.data, elf->file.size), elf->file.size}))
            dwarf_query_strings(&copy, false, note_producer, &tools);
    }
    strings_sort_unique(&tools);
    return tools;
}

static bool compare_tools(const struct inquiry *inquiry, struct elf elf[2])
{
    strings tools[2] = {tools_of(&elf[0]), tools_of(&elf[1])};
    const char *one = strings_join(&tools[0], "; "), *two = strings_join(&tools[1], "; ");
    if (!*one || !*two || text_equal(one, two))
        return false;
    inquiry_add(inquiry, contrast_of(&reason_compiler, one, two));
    return true;
}

/* Code and debug information mostly differ because the data does. */
static bool is_secondary(const struct section *section)
{
    if (section->flags & SHF_EXECINSTR)
        return true;
    return strstr(section->name, "debug_") && !strstr(section->name, "str");
}

/* Sets `unexplained` for the first section that differs for no known reason. */
static void compare_sections(const struct inquiry *inquiry, struct elf elf[2], bool secondary,
                             struct contrast *unexplained)
{
    for (size_t i = 1; i < elf[0].sections.count && i < elf[1].sections.count; i++) {
        struct section *one = &elf[0].sections.at[i], *two = &elf[1].sections.at[i];
        if (is_secondary(one) != secondary || cause_matches(consequences, one->name))
            continue;
        if (text_after(one->name, ".gnu.lto_") || !elf_load(&elf[0], one) || !elf_load(&elf[1], two))
            continue;
        struct span contents[2] = {one->data, two->data};
        if (span_equal(one->data, two->data))
            continue;
        if (!secondary && words_compare(inquiry, one->name, contents))
            continue;
        if (!unexplained->reason)
            *unexplained = inquiry_first_difference(one->name, contents);
    }
}

bool programs_compare(const struct inquiry *inquiry, const struct span bytes[2])
{
    struct elf elf[2];
    if (!open_program(&elf[0], bytes[0]) || !open_program(&elf[1], bytes[1]))
        return false;
    if (compare_tools(inquiry,
                      elf)) /* Another compiler or linker changes everything, so no other reason is sought. */
        return true;
    struct contrast unexplained = {0};
    size_t before = *inquiry->reasons;
    inquiry_compare_numbers(inquiry, &reason_link_time, foreign_link_time(bytes[0]),
                            foreign_link_time(bytes[1]));
    compare_sections(inquiry, elf, false, &unexplained);
    if (*inquiry->reasons > before || inquiry->leaks)
        return true;
    compare_sections(inquiry, elf, true, &unexplained);
    if (!unexplained.reason)
        unexplained = inquiry_first_difference(NULL, bytes);
    inquiry_add(inquiry, unexplained);
    return true;
}
