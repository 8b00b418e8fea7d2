#include "formats/dwarf/query/query.h"
#include "formats/dwarf/query/walk.h"

struct listener {
    dwarf_string_visitor *visit;
    void *context;
};

static bool is_string(Dwarf_Half form)
{
    if (form == DW_FORM_string || form == DW_FORM_strp || form == DW_FORM_line_strp || form == DW_FORM_strx)
        return true;
    if (form >= DW_FORM_strx1 && form <= DW_FORM_strx4)
        return true;
    return form == DW_FORM_GNU_str_index;
}

static bool visit_attributes(const struct dwarf_walk *walk, Dwarf_Die entry)
{
    const struct listener *listener = walk->context;
    Dwarf_Error error = NULL;
    Dwarf_Attribute *list;
    Dwarf_Signed count;
    bool more = true;
    if (!dwarf_walk_succeeded(walk, dwarf_attrlist(entry, &list, &count, &error), &error))
        return true;
    for (Dwarf_Signed i = 0; i < count; i++) {
        struct dwarf_string string = {walk->unit, "an attribute", NULL};
        Dwarf_Half form, number;
        char *text;
        if (more && dwarf_walk_succeeded(walk, dwarf_whatform(list[i], &form, &error), &error) &&
            is_string(form) && dwarf_walk_succeeded(walk, dwarf_whatattr(list[i], &number, &error), &error) &&
            dwarf_walk_succeeded(walk, dwarf_formstring(list[i], &text, &error), &error)) {
            dwarf_get_AT_name(number, &string.attribute);
            string.text = text;
            more = listener->visit(listener->context, &string);
        }
        dwarf_dealloc_attribute(list[i]);
    }
    dwarf_dealloc(walk->debug, list, DW_DLA_LIST);
    return more;
}

void dwarf_query_strings(struct elf *elf, bool deep, dwarf_string_visitor *visit, void *context)
{
    dwarf_walk(elf, deep ? REACH_ALL_ENTRIES : REACH_UNITS, visit_attributes,
               &(struct listener){visit, context});
}
