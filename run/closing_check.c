#include "run/closing_check.h"

#include "audit/contents.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/project/cache.h"
#include "common/project/evidence.h"
#include "machine/values.h"
#include "run/products.h"

struct search_job {
    struct audit_options options;
    strings files;
    const struct run *run;
    bool *leaks; /* For each file, whether it leaks. */
};

static bool is_builders_own(const struct run *run, const struct rule *rule)
{
    if (rule->from[0] != '/' || path_inside(rule->to, rule->from))
        return false;
    if (!pins_have(&run->pins, ASPECT_PATH)) {
        if (text_equal(rule->from, run->roots.source))
            return true;
        return evidence_may_be_root(rule->from);
    }
    if (path_inside(rule->from, run->pins.path.place))
        return false;
    return evidence_may_be_root(rule->from);
}

static strings sought_directories(const struct run *run)
{
    const struct fixed_path *fixed = &run->pins.path;
    strings sought = {0};
    strings_append(&sought, &run->events.of[EVENT_ROOT]);
    strings_append(&sought, &run->events.of[EVENT_BUILD_DIRECTORY]);
    if (run->pins.copy)
        vec_push(&sought, run->copy.original);
    vec_each(rule, &run->roots.rules)
        if (is_builders_own(run, rule))
            vec_push(&sought, rule->from);
    if (pins_have(&run->pins, ASPECT_PATH) && fixed_path_moves(fixed)) {
        vec_push(&sought, fixed->tree);
        if (fixed_path_other_name(fixed))
            vec_push(&sought, fixed_path_other_name(fixed));
    }
    strings kept = {0};
    vec_each(directory, &sought) {
        if (pins_have(&run->pins, ASPECT_HOME) && path_inside(*directory, PINNED_HOME) &&
            !path_inside(*directory, run->roots.source))
            continue;
        if (!pins_have(&run->pins, ASPECT_PATH) || !path_inside(fixed->place, *directory))
            vec_push(&kept, *directory);
    }
    strings_sort_unique(&kept);
    return kept;
}

static void add_directory(strings *directories, const char *path)
{
    const char *physical = path_physical(path);
    if (!physical || !path_is_directory(physical))
        return;
    if (evidence_may_be_root(physical))
        strings_add_once(directories, physical);
}

/* A tool that is not wrapped tells no one where it builds, but the command often says it. */
static void add_named_directories(const strings *command, strings *directories)
{
    static const char *const leads[] = {"DESTDIR=", "O=", "-B", "-C", "--target-dir="};
    const char *previous = "";
    vec_each(word, command) {
        if (text_among(previous, "-B -C --build --target-dir --destdir setup"))
            add_directory(directories, *word);
        for (size_t i = 0; i < COUNT(leads); i++)
            if (text_after(*word, leads[i]))
                add_directory(directories, text_after(*word, leads[i]));
        previous = *word;
    }
    strings variables = strings_split("DESTDIR CARGO_TARGET_DIR KBUILD_OUTPUT", " ");
    vec_each(name, &variables)
        if (getenv(*name))
            add_directory(directories, getenv(*name));
}

/* A build that is run again after a failed check makes nothing new, and must not pass for that. */
static const char *key_of_leaks(const struct run *run)
{
    return text_format("files that leaked in %s", run->roots.source);
}

static void add_known_files(const struct run *run, strings *files)
{
    const char *earlier = cache_get(key_of_leaks(run));
    strings known = strings_split(text_or(earlier, ""), "\n"), linked = run->events.of[EVENT_PRODUCT];
    vec_each(path, &linked)
        vec_push(&known, pins_outside(&run->pins, *path));
    vec_each(path, &known)
        if (file_head(*path, 1).size)
            vec_push(files, *path);
    strings_sort_unique(files);
}

static void remember_leaks(const struct run *run, const struct search_job *job)
{
    enum { ROOM = 4096 };
    struct buffer list = {0};
    for (size_t i = 0; i < job->files.count && list.size < ROOM; i++)
        if (job->leaks[i])
            buffer_format(&list, "%s\n", job->files.at[i]);
    if (!run->roots.settings.strict)
        return;
    if (!run->globs.count && list.size)
        cache_put(key_of_leaks(run), list.data);
}

static strings files_to_search(const struct run *run)
{
    strings directories = {0}, builds = run->events.of[EVENT_BUILD_DIRECTORY];
    if (run->globs.count)
        return run->artifacts;
    vec_push(&directories, run->roots.source);
    add_directory(&directories, ".");
    vec_each(rule, &run->roots.rules)
        if (path_inside(rule->to, "./build"))
            add_directory(&directories, rule->from);
    vec_each(build, &builds)
        add_directory(&directories, pins_outside(&run->pins, *build));
    add_named_directories(&run->request->command, &directories);
    strings files = products_find(&directories, run->start);
    add_known_files(run, &files);
    return files;
}

static void tell(struct search_job *job, size_t index, enum event_kind kind)
{
    const char *path = job->files.at[index];
    events_add(&job->run->events, kind,
               text_or(path_inside(path, text_or(path_physical("."), "/nonexistent")), path));
    job->leaks[index] = true;
}

static void search_file(void *context, size_t index, struct report *report)
{
    struct search_job *job = context;
    struct scan scan;
    tree entries = {0};
    (void)report;
    tree_add(&entries, job->files.at[index]);
    scan_start(&scan, &job->options, job->files.at[index]);
    contents_scan_entry(&scan, &entries.at[0]);
    /* The file lies in the root, so its own name is no leak. */
    vec_each(entry, &scan.entries)
        if (!entry->cause->is_note && entry->listed.at[0].holder != HELD_IN_FILE_NAME)
            tell(job, index, entry->cause->needs_links ? EVENT_HOLDS_LINK : EVENT_HOLDS_ROOT);
    if (scan.errors.count)
        tell(job, index, EVENT_UNREADABLE);
}

void closing_check_run(const struct run *run)
{
    if (!run->roots.source) {
        events_add(&run->events, EVENT_NO_ROOT, "");
        return;
    }
    struct search_job job = {
        .options.roots = sought_directories(run), .files = files_to_search(run), .run = run};
    if (!job.files.count)
        return;
    job.leaks = pool_alloc(job.files.count, sizeof *job.leaks);
    scan_prepare(&job.options);
    parallel_run(&(struct parallel){search_file, &job, job.files.count, .label = "checking"});
    remember_leaks(run, &job);
}
