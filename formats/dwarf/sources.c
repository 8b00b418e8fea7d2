#include "common/os/path.h"
#include "formats/dwarf/query/query.h"
#include "formats/dwarf/query/walk.h"

static const char *unit_directory(const struct dwarf_walk *walk, Dwarf_Die unit)
{
    Dwarf_Error error = NULL;
    char *directory;
    if (!dwarf_walk_succeeded(walk, dwarf_die_text(unit, DW_AT_comp_dir, &directory, &error), &error))
        return ".";
    return directory;
}

static bool note_sources(const struct dwarf_walk *walk, Dwarf_Die unit)
{
    strings *names = walk->context;
    Dwarf_Error error = NULL;
    const char *directory = unit_directory(walk, unit),
               *doubled = text_format("%s/%s/", directory, directory);
    char **files;
    Dwarf_Signed count;
    if (walk->unit)
        vec_push(names, path_normal(path_join(directory, walk->unit)));
    if (!dwarf_walk_succeeded(walk, dwarf_srcfiles(unit, &files, &count, &error), &error))
        return true;
    for (Dwarf_Signed i = 0; i < count; i++) {
        /* DWARF 5 lists the unit's own directory, and libdwarf joins a relative one to itself. */
        size_t skipped = 0;
        if (text_after(files[i], doubled))
            skipped = strlen(directory) + 1;
        vec_push(names, path_normal(files[i] + skipped));
        dwarf_dealloc(walk->debug, files[i], DW_DLA_STRING);
    }
    dwarf_dealloc(walk->debug, files, DW_DLA_LIST);
    return true;
}

void dwarf_query_sources(struct elf *elf, strings *names)
{
    dwarf_walk(elf, REACH_LINE_TABLES, note_sources, names);
}
