#include "profile/gather.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/tree.h"
#include "profile/gcc.h"
#include "profile/llvm.h"

#include <sys/stat.h>

#define RETRAIN "build with rbcc and -fprofile-generate, and train again"

/* An object of gcc's. */
struct unit {
    const char *stem;   /* The path of its notes, without the extension. */
    const char *counts; /* NULL if training never ran it. */
    const char *name;   /* A function has a number for its name if there are no notes. */
};

struct gathering {
    struct recording *recording;
    bool for_replay;
    VEC(struct unit) units;
    struct table by_stem;
    strings raw, indexed, descriptions;
    idents known;
    unsigned major;
};

/* With a directory for profiles, gcc names each after its object's whole path: below it, or with # for / and
 * ^ for .. in one name. */
static const char *stem_of(const char *counts)
{
    const char *stem = path_with_extension(counts, "");
    struct buffer plain = {0};
    for (const char *at = path_base(stem); *at; at++)
        buffer_text(&plain, *at == '#' ? "/" : *at == '^' ? ".." : (char[]){*at, 0});
    strings candidates = {0};
    vec_push(&candidates, stem);
    if (strchr(path_base(stem), '#'))
        vec_push(&candidates, buffer_string(&plain));
    for (const char *tail = stem; (tail = strchr(tail + 1, '/'));)
        vec_push(&candidates, tail);
    for (const char *tail = stem; (tail = strchr(tail, '/'));)
        vec_push(&candidates, ++tail);
    vec_each(candidate, &candidates)
        if (path_exists(text_format("%s.gcno", *candidate)))
            return *candidate;
    return stem;
}

static bool add_unit(struct gathering *gathering, struct unit unit)
{
    const char *directory = path_physical(path_directory(unit.stem));
    uint64_t key = hash_bytes(span_of(path_join(text_or(directory, ""), path_base(unit.stem)))),
             number = table_get(&gathering->by_stem, key);
    if (number) {
        struct unit *known = &gathering->units.at[number - 1];
        if (known->counts && unit.counts && !path_same_file(known->counts, unit.counts))
            return fail("%s and %s are profiles of one object; remove one", known->counts, unit.counts);
        if (unit.counts)
            *known = unit;
        return true;
    }
    vec_push(&gathering->units, unit);
    table_put(&gathering->by_stem, key, gathering->units.count);
    return true;
}

static bool take_file(struct gathering *gathering, const char *top, const struct tree_entry *entry)
{
    const char *path = entry->path, *extension = path_extension(path);
    strings *profiles;
    if (text_equal(extension, ".profraw"))
        profiles = &gathering->raw;
    else
        profiles = &gathering->indexed;
    struct span head;
    if (entry->named)
        head = file_head(path, 8);
    else
        head = span_of("");
    if (text_equal(extension, ".gcda") || gcov_is_counts(head))
        return add_unit(gathering,
                        (struct unit){stem_of(path), path,
                                      path_with_extension(entry->named ? path_base(path)
                                                                       : path + strlen(top) +
                                                                             strspn(path + strlen(top), "/"),
                                                          "")});
    if (text_among(extension, ".profraw .profdata") || llvm_is_profile(head))
        vec_push(profiles, path);
    else if (text_equal(extension, SOURCES_EXTENSION))
        vec_push(&gathering->descriptions, path);
    else if (entry->named)
        return fail("%s: not a profile, a recording or a directory", path);
    return true;
}

static bool survey(struct gathering *gathering, const char *top, const char *only)
{
    tree entries = {0};
    tree_add(&entries, top);
    vec_each(entry, &entries) {
        if (entry->error && !only)
            return fail("%s", entry->error);
        if (!entry->error && S_ISREG(entry->mode) && (!only || text_ends(entry->path, only)) &&
            !take_file(gathering, top, entry))
            return false;
    }
    return true;
}

static bool note_compiler(struct gathering *gathering, const char *compiler, const char *path)
{
    const char **known = &gathering->recording->compiler;
    if (*known && !text_equal(*known, compiler))
        return fail("%s is from %s, but other files are from %s; record each build by itself", path, compiler,
                    *known);
    *known = compiler;
    return true;
}

/* For a build with -ftest-coverage but without rbcc, the sources are hashed now. */
static bool describe_late(const struct unit *unit, const struct gcov *notes, struct object *object)
{
    struct roots roots;
    const char *directory;
    if (notes->directory && path_is_directory(notes->directory))
        directory = notes->directory;
    else
        directory = path_directory(unit->stem);
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    if (sources_name(&roots, unit->stem)[0] == '/')
        object->name = unit->name;
    else
        object->name = sources_name(&roots, unit->stem);
    vec_each(file, &notes->files) {
        const char *path = sources_resolve(&roots, directory, *file);
        if (path && text_ends(unit->stem, path_with_extension(path_base(path), "")) &&
            !text_after(path_extension(path), ".h") && !sources_add(&roots, path, object))
            return false;
    }
    return gcc_describe(notes, &roots, directory, object);
}

/* The description is sorted, and the notes are not. */
static bool describe(const struct unit *unit, const struct gcov *notes, struct object *object)
{
    const char *path = text_format("%s" SOURCES_EXTENSION, unit->stem);
    struct recording description;
    if (!path_exists(path))
        return describe_late(unit, notes, object);
    if (!recording_read(path, NULL, &description))
        return false;
    if (description.objects.count != 1)
        return fail("%s: not one object", path);
    *object = description.objects.at[0];
    memset(&object->functions, 0, sizeof object->functions);
    vec_each(noted, &notes->functions) {
        const struct function *function = recording_function(&description.objects.at[0], noted->name);
        if (!function || function->checksum != noted->graph_checksum)
            return fail("%s does not match the notes beside it; " RETRAIN, path);
        vec_push(&object->functions, *function);
    }
    return true;
}

static bool take_unit(struct gathering *gathering, const struct unit *unit)
{
    struct gcov counts = {0}, notes = {0};
    struct object object = {.name = unit->name};
    numbers known = {0};
    const char *notes_path = text_format("%s.gcno", unit->stem),
               *path = unit->counts ? unit->counts : notes_path;
    if (unit->counts && !gcc_read(unit->counts, gcov_read_counts, &counts))
        return false;
    if (path_exists(notes_path) && !gcc_read(notes_path, gcov_read_notes, &notes))
        return false;
    bool stale =
        unit->counts && notes.version && (notes.stamp != counts.stamp || notes.version != counts.version);
    if (gathering->for_replay && (!notes.version || stale))
        return fail("%s: %s; " RETRAIN, path,
                    stale ? "its object was compiled again after training"
                          : "no notes file (.gcno) names its functions");
    if (notes.version && !describe(unit, &notes, &object))
        return false;
    if (gathering->for_replay && !object.sources.count)
        return fail("%s: its source cannot be found from here; " RETRAIN, path);
    if (unit->counts)
        gathering->major = counts.major;
    else
        gathering->major = notes.major;
    if (!gcc_take_counts(&counts, &notes, &object, &known))
        return fail_in("%s", path);
    vec_push(&gathering->recording->objects, object);
    vec_push(&gathering->known, known);
    return note_compiler(gathering, gcc_compiler(unit->counts ? &counts : &notes), path);
}

static bool gather_gcc(struct gathering *gathering)
{
    vec_each(path, &gathering->descriptions) {
        const char *stem = path_with_extension(*path, "");
        if (path_exists(text_format("%s.gcno", stem)) &&
            !add_unit(gathering, (struct unit){stem, NULL, stem}))
            return false;
    }
    vec_each(unit, &gathering->units)
        if (!take_unit(gathering, unit))
            return false;
    return gcc_name_targets(gathering->recording, &gathering->known, gathering->major);
}

static double newest(const strings *paths)
{
    double latest = 0;
    vec_each(path, paths) {
        struct stat status;
        double date = 0;
        if (stat(*path, &status) == 0)
            date = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec / 1e9;
        if (date > latest)
            latest = date;
    }
    return latest;
}

static bool gather_clang(struct gathering *gathering)
{
    struct recording *recording = gathering->recording;
    /* A merged profile already holds the raw ones, unless training went on after the merge. */
    bool merged = gathering->indexed.count && newest(&gathering->indexed) >= newest(&gathering->raw);
    const strings *profiles;
    if (merged)
        profiles = &gathering->indexed;
    else
        profiles = &gathering->raw;
    for (size_t i = 0; gathering->for_replay && i < gathering->descriptions.count; i++) {
        struct recording description;
        const char *path = gathering->descriptions.at[i];
        if (!recording_read(path, NULL, &description))
            return false;
        if (!text_after(description.compiler, "clang"))
            continue;
        if (!note_compiler(gathering, description.compiler, path))
            return false;
        if (strings_contain(&description.flags, SOURCES_CHANGED) &&
            newest(&(strings){&path, 1, 1}) > newest(profiles))
            return fail(
                "%s: its object was compiled again after training; delete the old profiles, and train again",
                path);
        vec_each(object, &description.objects)
            vec_push(&recording->objects, *object);
    }
    if (gathering->for_replay && !recording->compiler)
        return fail("no %s file says which sources were trained; " RETRAIN, SOURCES_EXTENSION);
    if (!llvm_read(profiles, recording))
        return false;
    recording->compiler = text_or(recording->compiler, "clang");
    return true;
}

bool gather_profiles(const strings *paths, bool for_replay, struct recording *recording)
{
    struct gathering gathering = {.recording = recording, .for_replay = for_replay};
    struct roots roots;
    *recording = (struct recording){0};
    vec_each(path, paths)
        if (!survey(&gathering, *path, NULL))
            return false;
    bool by_clang = gathering.raw.count || gathering.indexed.count;
    if (by_clang == (gathering.units.count > 0))
        return fail(by_clang ? "%s: it has profiles of both gcc and clang; record each build by itself"
                             : "%s: no .gcda, .profraw or .profdata file; run the training first",
                    strings_join(paths, ", "));
    /* The profiles have a directory of their own, so the objects are around the working directory. */
    if (for_replay && !gathering.descriptions.count &&
        (!roots_find(&roots, &(struct mentions){0}) ||
         !survey(&gathering,
                 roots.source && path_inside(roots.working_directory, roots.source) ? roots.source : ".",
                 SOURCES_EXTENSION)))
        return false;
    if (!(by_clang ? gather_clang(&gathering) : gather_gcc(&gathering)))
        return false;
    recording_sort(recording);
    return true;
}
