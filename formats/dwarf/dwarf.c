#include "formats/dwarf/dwarf.h"

#include "formats/dwarf/parts.h"
#include "formats/elf/reloc.h"

#define STRINGS (1 << PASS_STRINGS)
#define OFFSETS (1 << PASS_OFFSETS)

static const struct {
    const char *names; /* The sections' names, without the leading ".debug_". */
    part_walker *walk;
    unsigned passes;
    bool has_text;
} kinds[PART_KINDS] = {
    [PART_INFO] = {"info", dwarf_walk_units, 1 << PASS_SPLIT_IDS | STRINGS | OFFSETS, true},
    [PART_TYPES] = {"types", dwarf_walk_units, STRINGS | OFFSETS, true},
    [PART_LINE] = {"line", dwarf_walk_lines, STRINGS, true},
    [PART_STR_OFFSETS] = {"str_offsets", dwarf_walk_string_offsets, STRINGS, false},
    [PART_MACRO] = {"macro", dwarf_walk_macros, STRINGS, true},
    [PART_MACINFO] = {"macinfo", dwarf_walk_macinfo, STRINGS, true},
    [PART_NAMES] = {"names", dwarf_walk_names, STRINGS | OFFSETS, false},
    [PART_PUBNAMES] = {"pubnames pubtypes", dwarf_walk_pubnames, STRINGS | OFFSETS, true},
    [PART_GNU_PUBNAMES] = {"gnu_pubnames gnu_pubtypes", dwarf_walk_pubnames, STRINGS | OFFSETS, true},
    [PART_ARANGES] = {"aranges", dwarf_walk_aranges, OFFSETS, false},
    [PART_GDB_INDEX] = {"", dwarf_walk_gdb_index, OFFSETS, false},
    [PART_CU_INDEX] = {"cu_index", dwarf_walk_package_index, STRINGS, false},
    [PART_TU_INDEX] = {"tu_index", dwarf_walk_package_index, STRINGS, false},
    [PART_STR] = {"str", NULL, 0, true},
    [PART_LINE_STR] = {"line_str", NULL, 0, true},
    [PART_ABBREV] = {"abbrev", NULL, 0, false},
    [PART_LOC] = {"loc", NULL, 0, false},
    [PART_LOCLISTS] = {"loclists", NULL, 0, false},
    [PART_INERT] = {"frame ranges rnglists addr sup gdb_scripts", NULL, 0, false},
    [PART_UNKNOWN] = {"", NULL, 0, false},
};

static bool classify(const struct section *section, enum part_kind *kind, enum family *family)
{
    const char *name = text_after(section->name, ".gnu.debuglto_"), *stem;
    if (name) {
        *family = FAMILY_LTO;
    } else {
        if (text_ends(section->name, ".dwo"))
            *family = FAMILY_SPLIT;
        else
            *family = FAMILY_PLAIN;
        name = section->name;
    }
    if (text_equal(name, ".gdb_index"))
        *kind = PART_GDB_INDEX;
    else
        *kind = PART_UNKNOWN;
    if (section->flags & SHF_ALLOC || !section->stored.size)
        return false;
    if (!(stem = text_after(name, ".debug_")) && !(stem = text_after(name, ".zdebug_")))
        return *kind == PART_GDB_INDEX || text_after(name, ".apple_");
    stem = text_copy(stem, strlen(stem) - (text_ends(stem, ".dwo") ? strlen(".dwo") : 0));
    for (enum part_kind each = 0; each < PART_KINDS; each++)
        if (text_among(stem, kinds[each].names))
            *kind = each;
    if (*kind == PART_CU_INDEX || *kind == PART_TU_INDEX)
        *family = FAMILY_SPLIT;
    return true;
}

bool dwarf_section_has_text(const struct section *section)
{
    enum part_kind kind;
    enum family family;
    return classify(section, &kind, &family) && kinds[kind].has_text;
}

static int by_kind(const void *a, const void *b)
{
    const struct part *first = *(struct part *const *)a, *second = *(struct part *const *)b;
    if (first->kind != second->kind)
        return ORDER(first->kind, second->kind);
    return ORDER(first->section, second->section);
}

static void index_relocations(struct dwarf *dwarf)
{
    const struct elf *elf = dwarf->elf;
    vec_each(table, &elf->sections) {
        struct part *part = NULL;
        if (reloc_is_table(table) && elf_section(elf, table->info))
            part = dwarf->by_section[table->info];
        if (!part || part->kind >= PART_INERT)
            continue;
        if (part->relocations)
            part_fail(part, 0, "it has two relocation tables");
        part->relocations = table;
        for (size_t i = reloc_count(elf, table); i-- > 0;)
            table_put(&part->relocated, reloc_get(elf, table, i).offset, i + 1);
    }
}

struct dwarf *dwarf_open(struct elf *elf)
{
    struct dwarf *dwarf = pool_alloc(1, sizeof *dwarf);
    dwarf->elf = elf;
    dwarf->by_section = pool_alloc(elf->sections.count, sizeof(struct part *));
    vec_each(section, &elf->sections) {
        struct part found = {.dwarf = dwarf, .section = section};
        if (!classify(section, &found.kind, &found.family))
            continue;
        if (!elf_load(elf, section))
            return NULL;
        struct part *part = pool_alloc(1, sizeof *part), **first = &dwarf->first[found.family][found.kind];
        *part = found;
        dwarf->by_section[elf_index(elf, section)] = part;
        vec_push(&dwarf->parts, part);
        /* Of several, the one outside any COMDAT group is what a bare offset means. */
        if (!*first || ((*first)->section->flags & SHF_GROUP && !(section->flags & SHF_GROUP)))
            *first = part;
    }
    vec_sort(&dwarf->parts, by_kind);
    if (elf->type == ET_REL)
        index_relocations(dwarf);
    vec_each(part, &dwarf->parts)
        if ((*part)->kind == PART_CU_INDEX || (*part)->kind == PART_TU_INDEX)
            dwarf_note_contributions(*part);
    if (dwarf->failed)
        return NULL;
    return dwarf;
}

static bool walk(struct dwarf *dwarf, enum pass pass)
{
    dwarf->pass = pass;
    vec_each(part, &dwarf->parts)
        if (kinds[(*part)->kind].passes & 1U << pass && !dwarf->failed)
            kinds[(*part)->kind].walk(*part);
    return !dwarf->failed;
}

bool dwarf_split_ids(struct dwarf *dwarf, split_ids *ids)
{
    dwarf->ids = ids;
    return walk(dwarf, PASS_SPLIT_IDS);
}

bool dwarf_edit_strings(struct dwarf *dwarf, struct dwarf_editor editor, struct dwarf *shared)
{
    dwarf->editor = editor;
    dwarf->shared = shared;
    vec_each(part, &dwarf->parts)
        if ((*part)->kind == PART_UNKNOWN)
            part_fail(*part, 0, "unknown debug section, which may point into the others");
    return walk(dwarf, PASS_STRINGS);
}

static bool entries_move(const struct dwarf *dwarf)
{
    vec_each(each, &dwarf->parts) {
        const struct part *part = *each;
        if (part->kind > PART_TYPES || !part->splices.count)
            continue;
        if (part->family == FAMILY_LTO)
            part_fail(part, part->splices.at[0].offset,
                      "an inline string cannot move: LTO bytecode points past it");
        if (part->family == FAMILY_SPLIT &&
            (part_sibling(part, PART_LOC) || part_sibling(part, PART_LOCLISTS)))
            part_fail(part, part->splices.at[0].offset,
                      "an inline string cannot move in a split unit with location lists");
        return true;
    }
    return false;
}

bool dwarf_move_offsets(struct dwarf *dwarf)
{
    if (entries_move(dwarf) || (dwarf->shared && entries_move(dwarf->shared)))
        walk(dwarf, PASS_OFFSETS);
    /* Last, because the walk above still needs the old lengths. */
    vec_each(reference, &dwarf->waiting)
        part_move_reference(reference);
    if (!dwarf->failed)
        dwarf_move_relocations(dwarf);
    return !dwarf->failed && !(dwarf->shared && dwarf->shared->failed);
}

static struct span spliced(const struct part *part)
{
    struct span old = part->section->data;
    struct buffer out = {0};
    size_t copied = 0;
    buffer_extend(&out, (size_t)(old.size + part->splices.at[part->splices.count - 1].shift));
    out.size = 0;
    vec_each(splice, &part->splices) {
        buffer_add(&out, old.data + copied, splice->offset - copied);
        buffer_text(&out, splice->text);
        copied = splice->offset + splice->old_size;
    }
    buffer_add(&out, old.data + copied, old.size - copied);
    return buffer_span(&out);
}

/* Strings that nothing points at are dropped. That is a change if one holds a path. */
static void check_dropped_strings(struct part *table)
{
    struct dwarf *dwarf = table->dwarf;
    for (struct cursor cursor = part_cursor(table); !dwarf->changed && cursor_more(&cursor);) {
        const char *text = cursor_string(&cursor);
        dwarf->changed = dwarf->editor.edit(dwarf->editor.context, text) != text;
    }
}

bool dwarf_finish(struct dwarf *dwarf)
{
    vec_each(each, &dwarf->parts) {
        struct part *part = *each;
        if (part->kind == PART_STR || part->kind == PART_LINE_STR)
            check_dropped_strings(part);
        if (part->kind == PART_STR || part->kind == PART_LINE_STR) {
            if (part->rebuilt.size)
                part->section->data = buffer_span(&part->rebuilt);
            else
                part->section->data = (struct span){"", 1};
        } else if (part->splices.count)
            part->section->data = spliced(part);
        /* Even what came out the same here may differ in another build, and both must be compressed alike. */
        part->section->edited |=
            (kinds[part->kind].passes & STRINGS) || kinds[part->kind].has_text ||
            (dwarf->pass == PASS_OFFSETS && part->kind != PART_ABBREV && part->kind != PART_INERT);
    }
    return !dwarf->failed;
}

bool dwarf_changed(const struct dwarf *dwarf)
{
    return dwarf->changed;
}

bool dwarf_has_unused_strings(const struct dwarf *dwarf)
{
    const struct part *table = dwarf->first[FAMILY_PLAIN][PART_STR];
    for (struct cursor cursor = table ? part_cursor(table) : (struct cursor){0}; cursor_more(&cursor);) {
        size_t offset = cursor.at;
        if (*cursor_string(&cursor) && !table_get(&table->by_old_offset, offset))
            return true;
    }
    return false;
}
