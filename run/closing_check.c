#include "run/closing_check.h"

#include "audit/contents.h"
#include "common/os/file.h"
#include "common/os/parallel.h"
#include "common/os/path.h"
#include "common/project/cache.h"
#include "common/project/evidence.h"
#include "machine/identity.h"
#include "run/products.h"

#include <stdio.h>

/* What the search of a file can show. Each has a cure of its own. */
enum verdict { HOLDS_ROOT, HOLDS_LINK, UNREADABLE, VERDICT_COUNT };

struct search_job {
    struct audit_options options;
    strings files;
    unsigned *verdicts; /* For each file, a bit for each. */
};

static bool is_builders_own(const struct closing_check *check, const struct rule *rule)
{
    if (rule->from[0] != '/' || path_inside(rule->to, rule->from))
        return false;
    if (!pins_have(check->pins, ASPECT_PATH)) {
        if (text_equal(rule->from, check->roots->source))
            return true;
        return evidence_may_be_root(rule->from);
    }
    if (path_inside(rule->from, check->pins->path.place))
        return false;
    return evidence_may_be_root(rule->from);
}

static strings sought_directories(const struct closing_check *check)
{
    const struct fixed_path *fixed = &check->pins->path;
    strings sought = journal_entries(check->journal, JOURNAL_ROOT);
    strings builds = journal_entries(check->journal, JOURNAL_BUILD_DIRECTORY);
    strings_append(&sought, &builds);
    vec_each(rule, &check->roots->rules)
        if (is_builders_own(check, rule))
            vec_push(&sought, rule->from);
    if (pins_have(check->pins, ASPECT_PATH) && fixed_path_moves(fixed)) {
        vec_push(&sought, fixed->tree);
        if (fixed_path_other_name(fixed))
            vec_push(&sought, fixed_path_other_name(fixed));
    }
    strings kept = {0};
    vec_each(directory, &sought) {
        if (pins_have(check->pins, ASPECT_HOME) && path_inside(*directory, IDENTITY_HOME) &&
            !path_inside(*directory, check->roots->source))
            continue;
        if (!pins_have(check->pins, ASPECT_PATH) || !path_inside(fixed->place, *directory))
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
static const char *key_of_leaks(const struct closing_check *check)
{
    return text_format("files that leaked in %s", check->roots->source);
}

static void add_known_files(const struct closing_check *check, strings *files)
{
    const char *earlier = cache_get(key_of_leaks(check));
    strings known = strings_split(text_or(earlier, ""), "\n"),
            linked = journal_entries(check->journal, JOURNAL_PRODUCT);
    vec_each(path, &linked)
        vec_push(&known, pins_outside(check->pins, *path));
    vec_each(path, &known)
        if (file_head(*path, 1).size)
            vec_push(files, *path);
    strings_sort_unique(files);
}

static void remember_leaks(const struct closing_check *check, const struct search_job *job)
{
    enum { ROOM = 4096 };
    struct buffer list = {0};
    for (size_t i = 0; i < job->files.count && list.size < ROOM; i++)
        if (job->verdicts[i])
            buffer_format(&list, "%s\n", job->files.at[i]);
    if (!check->roots->settings.strict)
        return;
    if (!check->artifacts && list.size)
        cache_put(key_of_leaks(check), list.data);
}

static strings files_to_search(const struct closing_check *check)
{
    strings directories = {0}, builds = journal_entries(check->journal, JOURNAL_BUILD_DIRECTORY);
    if (check->artifacts)
        return *check->artifacts;
    vec_push(&directories, check->roots->source);
    add_directory(&directories, ".");
    vec_each(rule, &check->roots->rules)
        if (path_inside(rule->to, "./build"))
            add_directory(&directories, rule->from);
    vec_each(build, &builds)
        add_directory(&directories, pins_outside(check->pins, *build));
    add_named_directories(check->command, &directories);
    strings files = products_find(&directories, check->journal->start);
    add_known_files(check, &files);
    return files;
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
    vec_each(entry, &scan.entries) {
        /* The file lies in the root, so its own name is no leak. */
        if (entry->cause->is_note || entry->listed.at[0].holder == HELD_IN_FILE_NAME)
            continue;
        job->verdicts[index] |= entry->cause->needs_links ? 1 << HOLDS_LINK : 1 << HOLDS_ROOT;
    }
    if (scan.errors.count)
        job->verdicts[index] |= 1 << UNREADABLE;
}

void closing_check_list(const strings *lines)
{
    enum { MOST_SHOWN = 5 };
    for (size_t i = 0; i < lines->count && i < MOST_SHOWN; i++)
        fprintf(stderr, "  %s\n", text_printable(lines->at[i]));
    if (lines->count > MOST_SHOWN)
        fprintf(stderr, "  and %zu more\n", lines->count - MOST_SHOWN);
}

static const char *cure_for(const struct closing_check *check, enum verdict verdict)
{
    if (verdict == UNREADABLE)
        return "'rbpath audit FILE' says why";
    if (verdict == HOLDS_LINK && pins_have(check->pins, ASPECT_PATH))
        return "cure: build from clean with RBCC_DISABLE=1, which keeps the pins and drops the wrappers";
    if (verdict == HOLDS_LINK)
        return "cure: build from clean under 'RBCC_DISABLE=1 rbpath run --pin path'";
    if (pins_have(check->pins, ASPECT_PATH))
        return "cure: remove what an earlier build left, and keep the build directory inside the tree; "
               "'rbpath audit FILE' shows the place";
    if (check->artifacts)
        return "cure: build from clean under 'rbpath run --pin path'";
    return "cure: build from clean under 'rbpath run --pin path', or name only what you ship with --artifact";
}

static void report_files(const struct closing_check *check, enum verdict verdict, const strings *files)
{
    static const char *const complaints[VERDICT_COUNT] = {
        [HOLDS_ROOT] = "the build directory is in",
        [HOLDS_LINK] = "the path of a wrapper's link is in",
        [UNREADABLE] = "the search for the build directory could not read",
    };
    fprintf(stderr, "rbpath: %s %zu file%s:\n", complaints[verdict], files->count, text_plural(files->count));
    closing_check_list(files);
    fprintf(stderr, "rbpath: %s\n", cure_for(check, verdict));
}

static const char *as_shown(const char *path)
{
    const char *here = path_physical(".");
    if (here && path_inside(path, here))
        return path_inside(path, here);
    return path;
}

bool closing_check_run(const struct closing_check *check)
{
    if (!check->roots->source) {
        fputs("rbpath: nothing was mapped or checked, because /, $HOME and /tmp are never guessed as a root; "
              "build in a directory of its own, or name the root with --root\n",
              stderr);
        return false;
    }
    struct search_job job = {.options.roots = sought_directories(check), .files = files_to_search(check)};
    if (!job.files.count)
        return true;
    job.verdicts = pool_alloc(job.files.count, sizeof *job.verdicts);
    scan_prepare(&job.options);
    parallel_run(&(struct parallel){search_file, &job, job.files.count, .label = "checking"});
    remember_leaks(check, &job);
    bool is_clean = true;
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        strings files = {0};
        for (size_t i = 0; i < job.files.count; i++)
            if (job.verdicts[i] >> verdict & 1)
                vec_push(&files, as_shown(job.files.at[i]));
        if (!files.count)
            continue;
        report_files(check, verdict, &files);
        is_clean = false;
    }
    return is_clean;
}
