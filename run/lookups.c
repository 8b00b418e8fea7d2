#include "run/lookups.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "run/artifacts.h"

#include <ar.h>
#include <elf.h>

struct judge {
    const struct run *run;
    const char *seen;  /* The copy, as the build saw it. */
    strings untracked; /* The untracked files that git does not ignore, named from the top and sorted. */
};

static const char *shown(const struct run *run, const char *original)
{
    return path_relative(original, run->original.source);
}

/* An earlier release, and its record, lie in the tree by right. */
static bool is_expected(const struct run *run, const char *original)
{
    return strings_contain(&run->request->outputs, original) ||
           strings_contain(&run->order.left_out, original) ||
           globs_match(&run->globs, shown(run, original)) || strstr(text_format("%s/", original), "/.git/");
}

static void judge_missing(const struct run *run, const char *original)
{
    bool is_in_tree = path_inside(original, run->copy.original);
    if (path_exists(original) && !is_expected(run, original) && !path_inside(run->copy.original, original))
        events_add(&run->events, is_in_tree ? EVENT_LEFT_OUT : EVENT_ABOVE_TREE, shown(run, original));
}

static void judge_listing(const struct judge *judge, const char *original)
{
    const char *directory = path_inside(original, judge->run->copy.original);
    strings names = {0};
    if (!directory || !judge->untracked.count || !file_list(original, &names))
        return;
    vec_each(name, &names) {
        const char *entry = *directory ? path_join(directory, *name) : *name;
        if (strings_have_sorted(&judge->untracked, entry) &&
            !path_exists(path_join(judge->run->copy.tree, entry)))
            judge_missing(judge->run, path_join(original, *name));
    }
}

static bool looks_built(const char *path)
{
    struct span head = file_head(path, SARMAG);
    return span_starts(head, ELFMAG) || span_starts(head, ARMAG);
}

/* The path is as the build spelled it, so its dots lead as far up as they would have from the real tree. */
static void judge_path(const struct judge *judge, enum event_kind kind, const char *path)
{
    const struct run *run = judge->run;
    const struct clean_copy *copy = &run->copy;
    const char *rest = path_inside(path, judge->seen),
               *in_original = path_inside(path_normal(path), copy->original);
    if (!rest && in_original && !path_inside(path_normal(path), path_directory(path_self())) &&
        !copy->covers_original && !strstr(path, "/.git/") && kind != EVENT_TESTED && path_exists(path))
        events_add(&run->events, EVENT_REACHED_CHECKOUT, shown(run, path_normal(path)));
    if (!rest && copy->covers_original)
        rest = in_original;
    if (!rest && path_inside(path, path_directory(judge->seen)))
        rest = text_format("../%s", path_inside(path, path_directory(judge->seen)));
    if (!rest)
        return;
    const char *original = path_normal(path_join(copy->original, rest));
    const char *copied = pins_outside(&run->pins, path_normal(path_join(judge->seen, rest)));
    if (kind == EVENT_LISTED)
        judge_listing(judge, original);
    else if (!path_exists(path_directory(copied)) && (!path_exists(original) || is_expected(run, original)))
        judge_missing(run, path_directory(original));
    else if (!path_exists(copied))
        judge_missing(run, original);
    else if (kind == EVENT_OPENED && strings_contain(&copy->written.absent, path_normal(rest)) &&
             !path_is_directory(copied))
        events_add(&run->events, EVENT_UNFETCHED, shown(run, original));
    else if (kind != EVENT_TESTED && !copy->commit && path_inside(copied, copy->tree) &&
             !artifacts_is_new(run, copied) && looks_built(copied))
        events_add(&run->events, EVENT_OLD_PRODUCT, shown(run, original));
}

static strings untracked_files(const struct run *run)
{
    struct buffer said = {0};
    if (run->copy.commit && run->events.of[EVENT_LISTED].count)
        git_run_in((struct repository){run->copy.original, false},
                   "ls-files -z --others --exclude-standard --directory --no-empty-directory", NULL, &said);
    strings names = strings_in_buffer(&said);
    vec_each(name, &names)
        *name = path_normal(*name);
    strings_sort(&names);
    return names;
}

void lookups_judge(const struct run *run)
{
    struct judge judge = {run, pins_have(&run->pins, ASPECT_PATH) ? run->pins.place : run->copy.tree,
                          untracked_files(run)};
    for (enum event_kind kind = EVENT_STARTED; kind <= EVENT_LISTED; kind++) {
        vec_each(path, &run->events.of[kind]) {
            struct pool_scope *scope = pool_open();
            judge_path(&judge, kind, *path);
            pool_close(scope);
        }
    }
}
