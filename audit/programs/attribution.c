#include "audit/programs/attribution.h"

#include "audit/cause.h"
#include "common/base/table.h"
#include "common/project/map.h"
#include "formats/dwarf/query/query.h"

#include <ctype.h>

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

enum { MOST_DEFINES = 1000 };

static void add_define(defines *out, const char *name, const char *path)
{
    struct define define = {name, text_copy(path, strcspn(path, "\"'\\) \n")), NULL};
    vec_each(present, out)
        if (text_equal(present->name, name) && text_equal(present->path, define.path))
            return;
    if (out->count < MOST_DEFINES)
        vec_push(out, define);
}

void attribution_defines_in(const char *command, const char *root, defines *out)
{
    for (const char *at = command; (at = strstr(at, "-D")); at++) {
        const char *name = at + 2 + strspn(at + 2, " '\""), *value = name + strspn(name, NAME_BYTES);
        const char *path =
            memmem(value, strcspn(value, " \n") + strnlen(value + strcspn(value, " \n"), strlen(root)), root,
                   strlen(root));
        if (value <= name || *value != '=' || !path || (size_t)(path - value) >= strcspn(value, " \n"))
            continue;
        if (at == command || !isalnum((unsigned char)at[-1]))
            add_define(out, text_copy(name, (size_t)(value - name)), path);
    }
}

static bool is_debug_string(const struct located *each)
{
    return each->section && strstr(each->section->name, "debug_");
}

/* Debug information holds a macro as "NAME value" or "NAME(parameters) value". */
static const char *macro_in(const struct located *each)
{
    const char *text = each->finding.text;
    size_t length = strspn(text, NAME_BYTES);
    bool may = cause_matches("*debug_str* *debug_mac*", each->finding.section) &&
               !cause_matches("GNU?[CFG]* *clang?version*", text);
    if (may && length && (text[length] == ' ' || text[length] == '('))
        return text_copy(text, length);
    return NULL;
}

struct attribution {
    located *found;
    struct table by_address; /* Maps a path's address in memory to its finding's number plus 1. */
    size_t wanted;           /* How many only a look at every entry could still explain. */
};

static const char *address_of(const struct located *each)
{
    return each->section->data.data + each->finding.offset + (each->finding.path - each->finding.text);
}

static bool needs_deep_look(const struct located *each)
{
    if (each->finding.macro)
        return false;
    if (!cause_matches("*debug_str *debug_str.dwo *debug_info*", each->finding.section))
        return false;
    return each->finding.path != each->finding.text;
}

static bool note_attribute(void *context, const struct dwarf_string *string)
{
    struct attribution *state = context;
    for (const char *slash = string->text; (slash = strchr(slash, '/')); slash++) {
        uint64_t number = table_get(&state->by_address, (uintptr_t)slash);
        struct located *each = NULL;
        if (number)
            each = &state->found->at[number - 1];
        if (!each || each->finding.attribute)
            continue;
        state->wanted -= needs_deep_look(each);
        each->finding.attribute = string->attribute;
        each->finding.unit = string->unit;
        each->finding.macro = NULL;
        /* An inline string follows bytes that may have looked like text. */
        size_t before = (size_t)(each->finding.path - each->finding.text),
               real = (size_t)(slash - string->text);
        each->finding.text += before > real ? before - real : 0;
        each->finding.offset += before > real ? before - real : 0;
    }
    return true;
}

static bool note_attribute_until_done(void *context, const struct dwarf_string *string)
{
    return note_attribute(context, string) && ((struct attribution *)context)->wanted;
}

static void explain_debug_strings(struct elf *elf, located *found)
{
    struct attribution state = {.found = found};
    vec_each(each, found) {
        if (!is_debug_string(each))
            continue;
        each->finding.macro = macro_in(each);
        table_put(&state.by_address, (uintptr_t)address_of(each), (size_t)(each - found->at) + 1);
        state.wanted += needs_deep_look(each);
    }
    if (state.by_address.count)
        dwarf_query_strings(elf, false, note_attribute, &state);
    if (state.wanted)
        dwarf_query_strings(elf, true, note_attribute_until_done, &state);
    vec_each(each, found)
        if (!each->finding.attribute && cause_matches("*debug_line*", each->finding.section))
            each->finding.attribute = "line table";
}

static void explain_dynamic_string(const struct elf *elf, struct finding *finding)
{
    static const char *const tags[] = {[DT_NEEDED] = "DT_NEEDED",
                                       [DT_SONAME] = "DT_SONAME",
                                       [DT_RPATH] = "DT_RPATH",
                                       [DT_RUNPATH] = "DT_RUNPATH"};
    const struct section *dynamic = elf_find_type(elf, SHT_DYNAMIC);
    for (struct cursor cursor = dynamic ? elf_cursor(elf, dynamic) : (struct cursor){0};
         cursor_more(&cursor);) {
        uint64_t tag = cursor_number(&cursor, elf_word(elf)), value = cursor_number(&cursor, elf_word(elf));
        const char *text = "";
        if (tag < COUNT(tags) && tags[tag])
            text = elf_string(elf_section(elf, dynamic->link), value);
        if (finding->offset + (size_t)(finding->path - finding->text) - value < strlen(text))
            finding->attribute = tags[tag];
    }
    /* chrpath and patchelf leave the old bytes behind. A symbol's name has no slash. */
    if (!finding->attribute && finding->spelling == SPELLED_PLAINLY)
        finding->traits |= TRAIT_UNUSED;
}

struct extent {
    uint64_t section, start, size;
    const char *name;
};

static int by_start(const void *a, const void *b)
{
    const struct extent *first = a, *second = b;
    if (first->section != second->section)
        return ORDER(first->section, second->section);
    return ORDER(first->start, second->start);
}

static int by_containing(const void *key, const void *element)
{
    const struct extent *place = key, *extent = element;
    if (place->section == extent->section && place->start - extent->start < extent->size)
        return 0;
    return by_start(key, element);
}

static void explain_symbols(const struct elf *elf, located *found)
{
    const struct section *table;
    if (elf_find_type(elf, SHT_SYMTAB))
        table = elf_find_type(elf, SHT_SYMTAB);
    else
        table = elf_find_type(elf, SHT_DYNSYM);
    const struct section *names = NULL;
    if (table)
        names = elf_section(elf, table->link);
    bool sanitized = names && (span_find(names->data, "__ubsan_handle") || span_find(names->data, "__asan_"));
    VEC(struct extent) extents = {0};
    for (size_t i = 0; i < elf_symbol_count(elf, table); i++) {
        struct symbol symbol = elf_symbol(elf, table, i);
        if (symbol.size)
            vec_push(&extents, (struct extent){symbol.section, symbol.value, symbol.size,
                                               elf_string(names, symbol.name)});
    }
    vec_sort(&extents, by_start);
    vec_each(each, found) {
        each->finding.traits |= sanitized ? TRAIT_SANITIZED : 0;
        if (!each->section || !extents.count)
            continue;
        uint64_t place = each->section->address + each->finding.offset +
                         (uint64_t)(each->finding.path - each->finding.text);
        const struct extent *extent = bsearch(&(struct extent){elf_index(elf, each->section), place, 0, NULL},
                                              extents.at, extents.count, sizeof *extents.at, by_containing);
        if (extent)
            each->finding.symbol = extent->name;
        else
            each->finding.symbol = NULL;
    }
}

/* The macro whose path is the longest start of the string. Below a macro's directory, a source's name is
 * __FILE__. */
static const char *macro_for(struct finding *finding, const defines *all)
{
    const struct define *best = NULL;
    vec_each(define, all) {
        const char *rest = text_after(finding->path, define->path);
        /* The system's own macro for /tmp/ explains nothing. */
        bool is_shallow = strings_split(define->path, "/").count < 2;
        if (!rest)
            continue;
        if (*rest && (is_shallow || cause_names_source(finding->path)))
            continue;
        if (!best || strlen(define->path) > strlen(best->path))
            best = define;
    }
    if (!best)
        return NULL;
    strings names = {0};
    finding->header = best->header;
    vec_each(define, all)
        if (text_equal(define->path, best->path) && !define->header == !best->header)
            strings_add_once(&names, define->name);
    return strings_join(&names, ",");
}

/* Under -g3, rbcc has mapped the paths in the macros' own text, so only their ends match a loaded string. */
static defines mapped_macros(const struct elf *elf)
{
    defines found = {0};
    struct section *table = NULL;
    if (elf_find(elf, ".debug_macro"))
        table = elf_find(elf, ".debug_str");
    for (struct cursor cursor = table && elf_load(elf, table) ? elf_cursor(elf, table) : (struct cursor){0};
         cursor_more(&cursor);) {
        const char *text = cursor_string(&cursor), *path = strstr(text, "./");
        size_t name = strspn(text, NAME_BYTES), length = 2;
        if (!name || text[name] != ' ' || !path || map_is_name_byte(path[-1]))
            continue;
        if (path[-1] == '/')
            continue;
        while (map_is_name_byte(path[length]) || path[length] == '/')
            length++;
        if (length > 2)
            vec_push(&found,
                     (struct define){.name = text_copy(text, name), .path = text_copy(path + 1, length - 1)});
    }
    return found;
}

static const char *mapped_macro_for(const struct finding *finding, const defines *mapped)
{
    strings names = {0};
    vec_each(define, mapped) {
        const char *at = strstr(finding->path, define->path), *rest = at ? at + strlen(define->path) : NULL;
        if (!rest || map_is_name_byte(*rest))
            continue;
        if (!cause_names_source(finding->path))
            strings_add_once(&names, define->name);
    }
    if (names.count)
        return strings_join(&names, ",");
    return NULL;
}

struct directories {
    size_t relative, absolute;
};

static bool count_directory(void *context, const struct dwarf_string *string)
{
    struct directories *seen = context;
    if (text_equal(string->attribute, "DW_AT_comp_dir"))
        ++*(string->text[0] == '.' ? &seen->relative : &seen->absolute);
    return !seen->absolute;
}

static unsigned traits_of(struct elf *elf)
{
    struct directories seen = {0};
    if (elf_find(elf, ".go.buildinfo") || elf_find(elf, ".gopclntab") || elf_find(elf, "__gopclntab"))
        return TRAIT_GO;
    dwarf_query_strings(elf, false, count_directory, &seen);
    if (seen.relative && !seen.absolute)
        return TRAIT_MAPPED;
    return 0;
}

void attribution_explain(struct elf *elf, located *found, const defines *known)
{
    explain_debug_strings(elf, found);
    explain_symbols(elf, found);
    unsigned traits = traits_of(elf);
    vec_each(each, found)
        each->finding.traits |= traits;
    defines all = {0}, mapped = {0};
    size_t looked = 0;
    vec_each(define, known)
        vec_push(&all, *define);
    vec_each(each, found) {
        const struct finding *finding = &each->finding;
        if (finding->macro && finding->spelling == SPELLED_PLAINLY)
            add_define(&all, finding->macro, finding->path);
        else if (finding->root && finding->holder == HELD_IN_UNLOADED_DATA)
            attribution_defines_in(finding->text, finding->root, &all);
    }
    vec_each(each, found) {
        if (each->finding.section && text_equal(each->finding.section, ".dynstr"))
            explain_dynamic_string(elf, &each->finding);
        else if (each->finding.holder == HELD_IN_LOADED_DATA)
            each->finding.macro = macro_for(&each->finding, &all);
        if (each->finding.holder != HELD_IN_LOADED_DATA || each->finding.macro || each->finding.attribute)
            continue;
        if (!looked++)
            mapped = mapped_macros(elf);
        each->finding.macro = mapped_macro_for(&each->finding, &mapped);
    }
}
