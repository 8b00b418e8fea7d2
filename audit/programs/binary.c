#include "audit/programs/binary.h"

#include "audit/programs/attribution.h"
#include "audit/programs/headers.h"
#include "audit/programs/huge.h"
#include "audit/shapes.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/roots.h"
#include "formats/archive/magic.h"
#include "formats/bitcode.h"
#include "formats/compress.h"
#include "formats/dwarf/query/query.h"
#include "formats/foreign.h"

enum { SHORTEST_BLANK = 12, MOST_GUESSED_ROOTS = 8, LARGEST_EXPANSION = 96 << 20, LARGE_SECTION = 1 << 20 };

void binary_scan_bitcode(struct scan *scan, struct span bytes, const char *section)
{
    struct buffer text = {0};
    if (!bitcode_strings(bytes, &text))
        scan_error(scan);
    scan_bytes(scan, buffer_span(&text), &(struct finding){.section = section, .holder = HELD_IN_BITCODE});
    pool_free(text.data);
}

struct guess {
    const strings *targets;
    strings roots;
};

/* A Windows path loses its drive, since the search knows a root with either kind of slash. */
static const char *with_slashes(const char *path)
{
    if (path[0] && path[1] == ':')
        return span_replace(span_of(path + 2), "\\", "/").data;
    return path;
}

/* Directories that share two components are taken for one tree, which keeps the list short. */
static void guess_root(struct guess *guess, const char *directory)
{
    strings *roots = &guess->roots;
    vec_each(target, guess->targets)
        if (path_inside(directory, *target))
            return;
    if (!shapes_is_build_directory(directory))
        return;
    directory = path_normal(directory);
    vec_each(root, roots) {
        const char *common = *root;
        while (!path_inside(directory, common))
            common = path_directory(common);
        if (common == *root || (strchr(common + 1, '/') && shapes_is_build_directory(common))) {
            *root = common;
            return;
        }
    }
    if (roots->count < MOST_GUESSED_ROOTS && directory[1])
        vec_push(roots, directory);
}

static bool note_directory(void *guess, const struct dwarf_string *string)
{
    if (text_equal(string->attribute, "DW_AT_comp_dir"))
        guess_root(guess, with_slashes(string->text));
    return true;
}

/* Windows and macOS leave the debug data in other files, and record where those were. */
static void note_debug_files(struct guess *guess, const struct elf *elf, const char *section_name)
{
    const struct section *section = elf_find(elf, section_name);
    if (!section)
        return;
    for (struct cursor cursor = elf_cursor(elf, section); cursor_more(&cursor);) {
        const char *name = with_slashes(cursor_string(&cursor));
        if (name[0] == '/' && cause_matches("*.[pP][dD][bB] *.o *.o)", name))
            guess_root(guess, path_directory(name));
    }
}

static const struct search *search_for(const struct scan *scan, struct elf *elf)
{
    struct guess guess = {&scan->options->targets, {0}};
    if (!scan->options->guess)
        return scan->options->search;
    dwarf_query_strings(elf, false, note_directory, &guess);
    note_debug_files(&guess, elf, FOREIGN_PDB);
    note_debug_files(&guess, elf, FOREIGN_NAMES);
    if (guess.roots.count)
        return scan_search(scan->options, &guess.roots);
    return scan->options->search;
}

static struct finding model_for(const struct section *section)
{
    return (struct finding){.section = section->name,
                            .holder =
                                section->flags & SHF_ALLOC ? HELD_IN_LOADED_DATA : HELD_IN_UNLOADED_DATA};
}

static bool is_bitcode(const struct section *section)
{
    return text_after(section->name, ".llvm") && bitcode_is(section->stored);
}

static bool is_packed(const struct section *section)
{
    if (section->flags & SHF_COMPRESSED || text_after(section->name, ".zdebug"))
        return true;
    return is_bitcode(section);
}

static bool holds(const struct section *section, uint64_t place)
{
    return section && place - section->offset < section->stored.size;
}

/* `likely` is tried first, after the one section that lies inside another. */
static const struct section *section_at(const struct elf *elf, uint64_t place, const struct section *likely)
{
    const struct section *first = elf_section(elf, 1);
    if (holds(first, place))
        return first;
    if (holds(likely, place))
        return likely;
    vec_each(section, &elf->sections)
        if (holds(section, place))
            return section;
    return NULL;
}

/* What these sections hold is read with them. */
static void drop_marks_in_packed_sections(const struct elf *elf, offsets *marks)
{
    const struct section *section = NULL;
    size_t kept = 0;
    vec_each(mark, marks) {
        section = section_at(elf, *mark, section);
        if (!section ||
            !(is_packed(section) || cause_matches(".gnu.lto_* .gnu_debugdata __llvm_covmap", section->name)))
            marks->at[kept++] = *mark;
    }
    marks->count = kept;
}

/* One pass over the whole file, which also sees what lies between sections, and strings in pieces. */
static void find_in_stored_bytes(struct scan *scan, const struct search *search, const struct elf *elf,
                                 bool is_huge, located *found, offsets *marks)
{
    findings all = {0};
    const struct section *section = NULL;
    struct finding model = {.holder = HELD_IN_LOADED_DATA};
    if (is_huge)
        huge_find(scan, elf->file, &model, &all, marks);
    else
        scan_find(scan, search, elf->file, &model, &all, marks);
    drop_marks_in_packed_sections(elf, marks);
    vec_each(finding, &all) {
        section = section_at(elf, finding->offset + (uint64_t)(finding->path - finding->text), section);
        if (section && is_packed(section))
            continue;
        if (section) {
            /* The string cannot start before its section. */
            uint64_t before = 0;
            if (section->offset > finding->offset)
                before = section->offset - finding->offset;
            finding->text += before;
            finding->offset += before - section->offset;
            finding->section = section->name;
            finding->holder = model_for(section).holder;
        }
        vec_push(found, (struct located){*finding, section});
    }
}

/* Each unit's record has a header, then its file names, which may be compressed. */
static void expand_coverage_names(const struct elf *elf, const struct section *section, struct buffer *out)
{
    for (struct cursor cursor = elf_cursor(elf, section); cursor_skip(&cursor, 4);
         cursor_skip(&cursor, -cursor.at & 7)) {
        uint64_t size = cursor_number(&cursor, 4);
        cursor_skip(&cursor, 8);
        struct cursor names = cursor_take(&cursor, size);
        struct buffer plain = {0};
        cursor_leb(&names);
        uint64_t stated = cursor_leb(&names);
        if (cursor_leb(&names) && stated < 64 * size &&
            compress_expand(CODEC_ZLIB, cursor_rest(names), stated, &plain))
            for (struct cursor list = cursor_on(buffer_span(&plain), false); cursor_more(&list);
                 buffer_byte(out, 0)) {
                struct span name = cursor_rest(cursor_take(&list, cursor_leb(&list)));
                buffer_add(out, name.data, name.size);
            }
    }
}

static void find_in_packed_section(struct scan *scan, const struct search *search, const struct elf *elf,
                                   struct section *section, bool is_huge, located *found)
{
    struct buffer expanded = {0};
    struct finding model = model_for(section);
    findings all = {0};
    if (is_bitcode(section)) {
        binary_scan_bitcode(scan, section->stored, section->name);
    } else if (is_packed(section) && is_huge) {
        huge_find_in_packed(scan, elf, section, &model, &all);
    } else if (is_packed(section)) {
        bool needed = section->loaded;
        if (elf_load(elf, section))
            scan_find(scan, search, section->data, &model, &all, NULL);
        else
            scan_error(scan);
        if (!needed && !all.count)
            elf_unload(section);
    } else if (text_equal(section->name, "__llvm_covmap")) {
        expand_coverage_names(elf, section, &expanded);
        model.holder = HELD_IN_UNLOADED_DATA;
        scan_find(scan, search, buffer_span(&expanded), &model, &all, NULL);
    } else if (scan->walker.budget && text_after(section->name, ".gnu.lto_") &&
               compress_is_stream(section->stored)) {
        if (compress_expand_lto(section->stored, &expanded) || fail_in("%s", section->name))
            scan_find(scan, search, buffer_span(&expanded), &model, &all, NULL);
        else
            scan_error(scan);
        walker_spend(&scan->walker, expanded.size);
        pool_free(expanded.data);
    }
    vec_each(finding, &all)
        vec_push(found, (struct located){*finding, section});
}

/* `rbpath run` gives a run path the same room in every build. The zeros fill all of it, with the ends of two
 * strings; or what an installed run path has left of it, with the end of one. */
static bool has_fixed_room(struct span names, size_t offset, size_t zeros)
{
    size_t start = offset;
    while (start && names.data[start - 1])
        start--;
    if ((zeros - 2) % ROOTS_RUN_PATH_ROOM == 0)
        return true;
    return (offset - start + zeros - 1) % ROOTS_RUN_PATH_ROOM == 0;
}

/* CMake overwrites the build tree's run path with zeros when it installs. */
static void find_blanked_run_path(struct scan *scan, const struct elf *elf)
{
    static const char blank[SHORTEST_BLANK];
    const struct section *names = elf_find(elf, ".dynstr");
    const char *start = NULL;
    if (names)
        start = memmem(names->data.data, names->data.size, blank, sizeof blank);
    if (!start || start == names->data.data)
        return;
    size_t offset = (size_t)(start - names->data.data), length = 0;
    while (offset + length < names->data.size && !start[length])
        length++;
    /* CMake also blanks its own $ORIGIN, which is shorter than a build path. */
    size_t shortest = SIZE_MAX;
    if (scan->options->guess)
        shortest = SHORTEST_BLANK;
    vec_each(root, &scan->options->roots) {
        if (strlen(*root) < shortest)
            shortest = strlen(*root);
    }
    if (length < shortest || has_fixed_room(names->data, offset, length))
        return;
    const char *text = text_format("(%zu zero bytes)", length);
    scan_record(scan, &(struct finding){.section = names->name,
                                        .offset = offset,
                                        .text = text,
                                        .path = text,
                                        .own_text = text,
                                        .root = "",
                                        .holder = HELD_IN_BLANK});
}

static void explain(const struct scan *scan, struct elf *elf, located *found)
{
    defines known = {0};
    bool needs_macros = false;
    vec_each(each, found) {
        if (!elf_is(elf->file))
            each->finding.traits |= TRAIT_FOREIGN;
        needs_macros |= each->finding.root && each->finding.holder == HELD_IN_LOADED_DATA &&
                        !cause_names_source(each->finding.path);
    }
    if (needs_macros && !scan->options->knows_all_defines)
        headers_add_defines(&scan->options->roots, &known);
    vec_each(define, &scan->options->known_defines)
        vec_push(&known, *define);
    attribution_explain(elf, found, &known);
}

void binary_scan(struct scan *scan, struct span bytes, bool is_huge, struct span *nested, offsets *marks)
{
    struct elf elf;
    if (!elf_is(bytes)) {
        foreign_open(&elf, bytes);
    } else if (!elf_open(&elf, bytes)) {
        scan_error(scan);
        scan_bytes(scan, bytes, &(struct finding){0});
        return;
    }
    uint64_t expanded = 0;
    vec_each(section, &elf.sections)
        if (is_packed(section))
            expanded += elf_stated_size(&elf, section);
    if (!walker_spend(&scan->walker, expanded))
        return;
    /* To read the debug data takes as much memory as it has, so a huge member does without its details. */
    bool is_read_in_steps = is_huge || (scan->depth && expanded > LARGEST_EXPANSION);
    const struct search *search;
    if (is_read_in_steps)
        search = scan->options->search;
    else
        search = search_for(scan, &elf);
    located found = {0};
    find_in_stored_bytes(scan, search, &elf, is_huge, &found, marks);
    vec_each(section, &elf.sections) {
        find_in_packed_section(scan, search, &elf, section, is_read_in_steps, &found);
        if (is_huge && section->stored.size > LARGE_SECTION)
            file_forget_pages(bytes);
    }
    if (found.count && !is_read_in_steps)
        explain(scan, &elf, &found);
    vec_each(each, &found)
        scan_record(scan, &each->finding);
    find_blanked_run_path(scan, &elf);
    const struct section *inner = elf_find(&elf, ".gnu_debugdata");
    if (inner)
        *nested = inner->stored;
    else
        *nested = span_of("");
}
