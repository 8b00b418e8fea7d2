#include "formats/dwarf/query/query.h"
#include "formats/dwarf/query/walk.h"

enum { LONGEST_TYPE_CHAIN = 32, MOST_ENTRIES = 1 << 15, LARGEST_ROW = 1 << 28 };

struct listener {
    bool (*is_wanted)(void *context, const char *name);
    void (*visit)(void *context, const struct dwarf_array *array);
    void *context;
    bool unit_has_code; /* True if the unit that is being walked has code. */
    const char *producer;
};

/* The entries that one question opens, which are freed together. */
struct reader {
    const struct dwarf_walk *walk;
    Dwarf_Error error;
    VEC(Dwarf_Die) opened;
};

#define ASK(reader, function, ...)                                                                           \
    dwarf_walk_succeeded((reader)->walk, function(__VA_ARGS__, &(reader)->error), &(reader)->error)

static Dwarf_Half tag_of(struct reader *reader, Dwarf_Die entry)
{
    Dwarf_Half tag;
    if (entry && ASK(reader, dwarf_tag, entry, &tag))
        return tag;
    return 0;
}

static const char *name_of(struct reader *reader, Dwarf_Die entry)
{
    char *name;
    if (entry && ASK(reader, dwarf_diename, entry, &name))
        return name;
    return "";
}

static bool number_of(struct reader *reader, Dwarf_Die entry, Dwarf_Half which, size_t *value)
{
    Dwarf_Attribute attribute;
    Dwarf_Unsigned number = 0;
    Dwarf_Block *block;
    if (!entry || !ASK(reader, dwarf_attr, entry, which, &attribute))
        return false;
    bool found = ASK(reader, dwarf_formudata, attribute, &number);
    /* DWARF 2 gives a member's offset as an expression. */
    if (!found && ASK(reader, dwarf_formblock, attribute, &block)) {
        struct cursor cursor = cursor_on((struct span){block->bl_data, (size_t)block->bl_len}, false);
        found = cursor_number(&cursor, 1) == DW_OP_plus_uconst;
        number = cursor_leb(&cursor);
        dwarf_dealloc(reader->walk->debug, block, DW_DLA_BLOCK);
    }
    dwarf_dealloc_attribute(attribute);
    *value = (size_t)number;
    return found && number < LARGEST_ROW;
}

static Dwarf_Die kept(struct reader *reader, bool found, const Dwarf_Die *entry)
{
    if (found)
        vec_push(&reader->opened, *entry);
    if (found)
        return *entry;
    return NULL;
}

static bool has(struct reader *reader, Dwarf_Die entry, Dwarf_Half which)
{
    Dwarf_Bool present = false;
    return ASK(reader, dwarf_hasattr, entry, which, &present) && present;
}

/* The entry that an attribute refers to, or NULL. */
static Dwarf_Die follow(struct reader *reader, Dwarf_Die entry, Dwarf_Half which)
{
    Dwarf_Attribute attribute;
    Dwarf_Off offset;
    if (!ASK(reader, dwarf_attr, entry, which, &attribute))
        return NULL;
    bool found = ASK(reader, dwarf_global_formref, attribute, &offset);
    dwarf_dealloc_attribute(attribute);
    if (!found)
        return NULL;
    return kept(reader, ASK(reader, dwarf_offdie_b, reader->walk->debug, offset, true, &entry), &entry);
}

/* Past typedefs and qualifiers. */
static Dwarf_Die type_of(struct reader *reader, Dwarf_Die entry)
{
    for (int step = 0; entry && step < LONGEST_TYPE_CHAIN; step++) {
        entry = follow(reader, entry, DW_AT_type);
        Dwarf_Half tag = tag_of(reader, entry);
        if (tag != DW_TAG_typedef && tag != DW_TAG_const_type && tag != DW_TAG_volatile_type &&
            tag != DW_TAG_restrict_type)
            return entry;
    }
    return NULL;
}

static Dwarf_Die first_child(struct reader *reader, Dwarf_Die parent)
{
    Dwarf_Die child;
    return kept(reader, parent && ASK(reader, dwarf_child, parent, &child), &child);
}

static Dwarf_Die next_sibling(struct reader *reader, Dwarf_Die entry)
{
    Dwarf_Die next;
    return kept(reader, entry && ASK(reader, dwarf_siblingof_b, reader->walk->debug, entry, true, &next),
                &next);
}

static bool is_character(struct reader *reader, Dwarf_Die type)
{
    size_t size;
    if (tag_of(reader, type) != DW_TAG_base_type || !number_of(reader, type, DW_AT_byte_size, &size))
        return false;
    return size == 1;
}

static size_t length_of(struct reader *reader, Dwarf_Die range)
{
    size_t length;
    if (number_of(reader, range, DW_AT_count, &length))
        return length;
    if (number_of(reader, range, DW_AT_upper_bound, &length))
        return length + 1;
    return 0;
}

static struct dwarf_member describe(struct reader *reader, Dwarf_Die type)
{
    struct dwarf_member member = {.name = ""};
    Dwarf_Half tag = tag_of(reader, type), address_size = 0;
    size_t encoding = DW_ATE_signed;
    number_of(reader, type, DW_AT_byte_size, &member.size);
    number_of(reader, type, DW_AT_encoding, &encoding);
    if (tag == DW_TAG_pointer_type && ASK(reader, dwarf_get_die_address_size, type, &address_size)) {
        member.size = address_size;
        if (is_character(reader, type_of(reader, type)))
            member.kind = MEMBER_STRING;
        else
            member.kind = MEMBER_OTHER;
    } else if (tag == DW_TAG_array_type && is_character(reader, type_of(reader, type))) {
        member.size = length_of(reader, first_child(reader, type));
        member.kind = MEMBER_CHARACTERS;
    } else if ((tag == DW_TAG_base_type || tag == DW_TAG_enumeration_type) && member.size &&
               member.size <= 8 && encoding != DW_ATE_float && encoding != DW_ATE_complex_float) {
        if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
            member.kind = MEMBER_SIGNED;
        else
            member.kind = MEMBER_UNSIGNED;
    }
    return member;
}

static void read_members(struct reader *reader, Dwarf_Die row, dwarf_members *members)
{
    size_t bits;
    for (Dwarf_Die child = first_child(reader, row); child && reader->opened.count < MOST_ENTRIES;
         child = next_sibling(reader, child)) {
        if (tag_of(reader, child) != DW_TAG_member)
            continue;
        struct dwarf_member member = describe(reader, type_of(reader, child));
        member.name = text_format("%s", name_of(reader, child));
        if (!number_of(reader, child, DW_AT_data_member_location, &member.offset) ||
            number_of(reader, child, DW_AT_bit_size, &bits))
            member.kind = MEMBER_OTHER;
        vec_push(members, member);
    }
}

static bool read_array(struct reader *reader, Dwarf_Die type, struct dwarf_array *array)
{
    Dwarf_Die row = type_of(reader, type), inner = next_sibling(reader, first_child(reader, type));
    Dwarf_Half tag = tag_of(reader, row);
    struct dwarf_member whole = describe(reader, row);
    if (inner && (!is_character(reader, row) || next_sibling(reader, inner)))
        return false;
    if (inner)
        whole = (struct dwarf_member){"", 0, length_of(reader, inner), MEMBER_CHARACTERS};
    array->type = text_format("%s", name_of(reader, row));
    array->row_size = whole.size;
    if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)
        read_members(reader, row, &array->members);
    else
        vec_push(&array->members, whole);
    return array->row_size && array->row_size < LARGEST_ROW;
}

static void note_unit(struct reader *reader, Dwarf_Die unit, struct listener *listener)
{
    char *producer;
    listener->unit_has_code = has(reader, unit, DW_AT_high_pc) || has(reader, unit, DW_AT_ranges);
    listener->producer = "";
    if (ASK(reader, dwarf_die_text, unit, DW_AT_producer, &producer))
        listener->producer = text_format("%s", producer);
}

static void visit_variable(struct reader *reader, Dwarf_Die entry, const struct listener *listener)
{
    Dwarf_Die declaration = follow(reader, entry, DW_AT_specification);
    if (!declaration)
        declaration = entry;
    const char *name = name_of(reader, declaration);
    if (!*name || !listener->is_wanted(listener->context, name))
        return;
    struct dwarf_array array = {.name = text_format("%s", name),
                                .is_defined = has(reader, entry, DW_AT_location),
                                .is_external = has(reader, declaration, DW_AT_external),
                                .unit_has_code = listener->unit_has_code,
                                .producer = listener->producer};
    Dwarf_Die type = type_of(reader, declaration);
    if (!type)
        return;
    if (tag_of(reader, type) != DW_TAG_array_type || read_array(reader, type, &array))
        listener->visit(listener->context, &array);
}

static bool visit_entry(const struct dwarf_walk *walk, Dwarf_Die entry)
{
    struct reader reader = {.walk = walk};
    Dwarf_Half tag = tag_of(&reader, entry);
    if (tag == DW_TAG_compile_unit || tag == DW_TAG_partial_unit)
        note_unit(&reader, entry, walk->context);
    else if (tag == DW_TAG_variable)
        visit_variable(&reader, entry, walk->context);
    vec_each(opened, &reader.opened)
        dwarf_dealloc_die(*opened);
    return true;
}

void dwarf_query_arrays(const struct elf *elf, bool (*is_wanted)(void *context, const char *name),
                        void (*visit)(void *context, const struct dwarf_array *array), void *context)
{
    struct elf copy;
    struct span bytes = {elf->type == ET_REL ? text_copy(elf->file.data, elf->file.size) : elf->file.data,
                         elf->file.size};
    if (elf_open(&copy, bytes))
        dwarf_walk(&copy, REACH_ALL_ENTRIES, visit_entry,
                   &(struct listener){is_wanted, visit, context, true, ""});
}
