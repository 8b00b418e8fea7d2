#include "formats/dwarf/query/walk.h"

#include "formats/elf/crel.h"

enum { DEEPEST_ENTRY = 512 };

/* libdwarf sees only these, already decompressed and relocated, so it needs no file and no zstd of its own.
 * Range and location lists are left out: version 20210528 frees memory twice on a damaged one. */
static const char wanted[] = "info abbrev str line_str str_offsets addr";

struct object {
    const struct elf *elf;
    VEC(const struct section *) sections; /* The first is a placeholder, as in ELF. */
    strings names;
};

static int load_section(void *object, size_t index, Dwarf_Small **data)
{
    /* For a split unit, libdwarf asks for a package's index even where there is none. */
    if (index)
        *data = (Dwarf_Small *)((struct object *)object)->sections.at[index]->data.data;
    else
        *data = NULL;
    if (index)
        return DW_DLV_OK;
    return DW_DLV_NO_ENTRY;
}

static Dwarf_Small word_size(void *object)
{
    return (Dwarf_Small)elf_word(((struct object *)object)->elf);
}

static Dwarf_Unsigned section_count(void *object)
{
    return ((struct object *)object)->sections.count;
}

#ifdef DW_LIBDWARF_VERSION_MAJOR

static int describe(void *context, Dwarf_Unsigned index, Dwarf_Obj_Access_Section_a *out, int *error)
{
    const struct object *object = context;
    (void)error;
    *out = (Dwarf_Obj_Access_Section_a){.as_name = object->names.at[index],
                                        .as_type = SHT_PROGBITS,
                                        .as_size = index ? object->sections.at[index]->data.size : 0};
    return DW_DLV_OK;
}

static int load(void *object, Dwarf_Unsigned index, Dwarf_Small **data, int *error)
{
    (void)error;
    return load_section(object, (size_t)index, data);
}

static Dwarf_Small byte_order(void *object)
{
    if (((struct object *)object)->elf->big_endian)
        return DW_END_big;
    return DW_END_little;
}

static Dwarf_Unsigned file_size(void *object)
{
    (void)object;
    return INT64_MAX; /* Only a bound for the sections, which may have been compressed. */
}

static const Dwarf_Obj_Access_Methods_a methods = {.om_get_section_info = describe,
                                                   .om_get_byte_order = byte_order,
                                                   .om_get_length_size = word_size,
                                                   .om_get_pointer_size = word_size,
                                                   .om_get_filesize = file_size,
                                                   .om_get_section_count = section_count,
                                                   .om_load_section = load};
typedef Dwarf_Obj_Access_Interface_a interface;
#define finish(debug, error) dwarf_object_finish(debug)

#else

static int describe(void *context, Dwarf_Half index, Dwarf_Obj_Access_Section *out, int *error)
{
    const struct object *object = context;
    (void)error;
    *out = (Dwarf_Obj_Access_Section){.name = object->names.at[index],
                                      .type = SHT_PROGBITS,
                                      .size = index ? object->sections.at[index]->data.size : 0};
    return DW_DLV_OK;
}

static int load(void *object, Dwarf_Half index, Dwarf_Small **data, int *error)
{
    (void)error;
    return load_section(object, index, data);
}

static Dwarf_Endianness byte_order(void *object)
{
    if (((struct object *)object)->elf->big_endian)
        return DW_OBJECT_MSB;
    return DW_OBJECT_LSB;
}

static const Dwarf_Obj_Access_Methods methods = {describe,      byte_order, word_size, word_size,
                                                 section_count, load,       NULL};
typedef Dwarf_Obj_Access_Interface interface;
#define finish(debug, error) dwarf_object_finish(debug, error)

#endif

static void relocate(const struct elf *elf, const struct section *section)
{
    vec_each(table, &elf->sections) {
        if (elf->type != ET_REL || table->type != SHT_RELA || elf_section(elf, table->info) != section)
            continue;
        for (size_t i = 0; i < reloc_count(elf, table); i++) {
            struct relocation relocation = reloc_get(elf, table, i);
            struct reloc_kind kind = reloc_kind(elf, relocation.type);
            struct cursor field = cursor_at(elf_cursor(elf, section), relocation.offset);
            if (kind.action == RELOC_SET)
                cursor_put(&field, kind.size,
                           elf_symbol(elf, elf_section(elf, table->link), relocation.symbol).value +
                               relocation.addend);
        }
    }
}

/* A split file's sections keep their suffix. Type units in COMDAT groups are left out. */
static void choose_sections(struct elf *elf, struct object *object, const char *suffix,
                            enum dwarf_reach reach)
{
    vec_push(&object->sections, NULL);
    vec_push(&object->names, "");
    vec_each(section, &elf->sections) {
        const char *stem = strstr(section->name, "debug_");
        if (!stem || section->flags & SHF_GROUP || !section->stored.size || !text_ends(stem, suffix))
            continue;
        const char *name = text_format(".%s", stem);
        stem += strlen("debug_");
        stem = text_copy(stem, strlen(stem) - strlen(suffix));
        bool is_wanted = text_among(stem, wanted) || (reach == REACH_LINE_TABLES && text_equal(stem, "line"));
        if (!is_wanted || strings_contain(&object->names, name) || !elf_load(elf, section))
            continue;
        relocate(elf, section);
        vec_push(&object->sections, section);
        vec_push(&object->names, name);
    }
}

bool dwarf_walk_succeeded(const struct dwarf_walk *walk, int result, Dwarf_Error *error)
{
    if (result == DW_DLV_ERROR)
        dwarf_dealloc_error(walk->debug, *error);
    *error = NULL;
    return result == DW_DLV_OK;
}

/* A damaged DW_AT_sibling can lead back to what was already visited. */
static bool leads_on(struct dwarf_walk *walk, Dwarf_Die entry)
{
    Dwarf_Error error = NULL;
    Dwarf_Off before = walk->reached;
    if (!dwarf_walk_succeeded(walk, dwarf_dieoffset(entry, &walk->reached, &error), &error))
        return false;
    return walk->reached > before;
}

static bool visit_children(struct dwarf_walk *walk, Dwarf_Die parent, int depth)
{
    Dwarf_Error error = NULL;
    Dwarf_Die entry, next = NULL;
    bool more = true, present = depth < DEEPEST_ENTRY &&
                                dwarf_walk_succeeded(walk, dwarf_child(parent, &entry, &error), &error);
    for (; present; entry = next) {
        more = leads_on(walk, entry) && walk->visit(walk, entry) && visit_children(walk, entry, depth + 1);
        present = more && dwarf_walk_succeeded(
                              walk, dwarf_siblingof_b(walk->debug, entry, true, &next, &error), &error);
        dwarf_dealloc_die(entry);
    }
    return more;
}

static bool visit_units(struct dwarf_walk *walk, bool deep)
{
    Dwarf_Error error = NULL;
    Dwarf_Die entry;
    Dwarf_Unsigned next;
    Dwarf_Half type;
    bool more = true;
    while (more && dwarf_walk_succeeded(walk,
                                        dwarf_next_cu_header_d(walk->debug, true, NULL, NULL, NULL, NULL,
                                                               NULL, NULL, NULL, NULL, &next, &type, &error),
                                        &error)) {
        char *name = NULL;
        if (!dwarf_walk_succeeded(walk, dwarf_siblingof_b(walk->debug, NULL, true, &entry, &error), &error))
            continue;
        if (dwarf_walk_succeeded(walk, dwarf_diename(entry, &name, &error), &error))
            walk->unit = name;
        else
            walk->unit = NULL;
        more = walk->visit(walk, entry) && (!deep || visit_children(walk, entry, 0));
        dwarf_dealloc_die(entry);
    }
    return more;
}

void dwarf_walk(struct elf *elf, enum dwarf_reach reach, dwarf_entry_visitor *visit, void *context)
{
    if (!crel_expand(elf))
        return;
    for (int split = 0, more = true; more && split < 2; split++) {
        struct object object = {.elf = elf};
        struct dwarf_walk walk = {.visit = visit, .context = context};
        Dwarf_Error error = NULL;
        choose_sections(elf, &object, split ? ".dwo" : "", reach);
        interface access = {&object, &methods};
        int opened = DW_DLV_NO_ENTRY;
        if (object.sections.count > 2)
            opened = dwarf_object_init_b(&access, NULL, NULL, DW_GROUPNUMBER_ANY, &walk.debug, &error);
        if (opened == DW_DLV_ERROR)
            dwarf_dealloc_error(NULL, error);
        if (opened != DW_DLV_OK)
            continue;
        more = visit_units(&walk, reach == REACH_ALL_ENTRIES);
        finish(walk.debug, &error);
    }
}
