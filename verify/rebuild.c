#include "verify/rebuild.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/log.h"
#include "common/project/map.h"
#include "common/project/moved.h"
#include "verify/copy.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* They differ in length, depth and last name. */
static const char *const places[] = {"1/first", "2/second-build/of-the-source"};

static bool is_configured(const char *directory)
{
    if (path_exists(path_join(directory, "CMakeCache.txt")))
        return true;
    return path_exists(path_join(directory, "meson-info"));
}

static uint64_t state_of(const char *path, const char *name)
{
    struct stat status = {0};
    lstat(path, &status);
    if (S_ISDIR(status.st_mode))
        return hash_bytes(span_of(name));
    /* No write can keep this time as it was, and a change of mode moves it too. */
    uint64_t fields[] = {hash_bytes(span_of(name)),       status.st_ino,
                         (uint64_t)status.st_size,        status.st_mode,
                         (uint64_t)status.st_ctim.tv_sec, (uint64_t)status.st_ctim.tv_nsec,
                         (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return hash_bytes((struct span){(const char *)fields, sizeof fields});
}

bool rebuild_list_original(struct original *original, strings *left_out)
{
    tree all = {0};
    tree_add(&all, original->root);
    vec_each(sibling, &original->siblings)
        tree_add(&all, *sibling);
    vec_each(entry, &all) {
        if (left_out->count && path_inside(entry->path, left_out->at[left_out->count - 1]))
            continue;
        if (entry->error)
            return fail("%s", entry->error);
        if (!S_ISDIR(entry->mode) || !is_configured(entry->path))
            vec_push(&original->entries, *entry);
        else if (path_inside(path_join(original->root, original->inside), entry->path))
            return fail("%s is a configured build directory, and its copy would build in the original; start "
                        "from clean source",
                        entry->path);
        else
            vec_push(left_out, entry->path);
    }
    vec_each(entry, &original->entries) {
        struct stat status;
        vec_push(&original->states, state_of(entry->path, ""));
        if (lstat(entry->path, &status) == 0)
            original->size += (uint64_t)status.st_size;
    }
    return true;
}

const char *rebuild_original_change(const struct original *original)
{
    for (size_t i = 0; i < original->entries.count; i++)
        if (!S_ISDIR(original->entries.at[i].mode) &&
            state_of(original->entries.at[i].path, "") != original->states.at[i])
            return original->entries.at[i].path;
    return NULL;
}

/* Whatever names the original, in the command or the environment, names the copy instead. */
static struct command command_in(const struct rebuild *build, const struct original *original,
                                 const strings *words, const map *moved)
{
    struct command command = {.directory = path_join(build->root, original->inside)};
    command.words = moved_words(moved, words);
    /* A relative program is meant from the copy too. */
    if (command.words.count && strchr(command.words.at[0], '/'))
        command.program = path_join(command.directory, command.words.at[0]);
    strings changes = moved_variables(moved);
    vec_each(change, &changes)
        if (!text_after(*change, "HOME="))
            vec_push(&command.environment, *change);
    vec_push(&command.environment, text_format("PWD=%s", command.directory));
    vec_push(&command.environment, text_format("RBCC_LOG=%s", build->wrapper_log));
    return command;
}

static bool run_logged(struct command *command, const char *log, struct buffer *tail)
{
    int status = 0;
    command->input = file_in_memory(span_of(""));
    command->output = command->errors = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ran = (command->output >= 0 || fail_errno("%s", log));
    if (ran)
        ran = process_run(command, &status);
    close(command->input);
    close(command->output);
    if (!ran || status == 0)
        return ran;
    buffer_text(tail, log_tail(log));
    if (WIFEXITED(status))
        return fail("the build failed with status %d", WEXITSTATUS(status));
    return fail("the build was killed by signal %d", WTERMSIG(status));
}

const char *rebuild_path(const struct rebuild *build, const char *name)
{
    return text_after(name, "../*") ? text_format("%s%s", build->stored, name + strlen("../*"))
                                    : path_join(build->stored, name);
}

static void note_file(struct rebuild *build, const struct tree_entry *entry, bool is_new)
{
    const char *name = path_relative(entry->path, build->stored),
               *sibling = text_after(entry->path, build->stored);
    if (is_new && sibling && *sibling != '/')
        vec_push(&build->made, text_format("../*%s", sibling));
    else if (is_new)
        vec_push(&build->made, name);
    else if (S_ISREG(entry->mode))
        vec_push(&build->untouched, name);
}

static bool is_empty_directory(const tree *all, const struct tree_entry *entry)
{
    if (!S_ISDIR(entry->mode))
        return false;
    if (entry + 1 == all->at + all->count)
        return true;
    return !path_inside(entry[1].path, entry->path);
}

/* What was removed counts too. A directory counts only if no file stands for it. */
static bool list_made(const struct original *original, struct rebuild *build, const struct table *copied)
{
    tree after = {0};
    tree_add(&after, path_directory(build->stored));
    vec_each(entry, &after) {
        if (entry->error)
            return fail("cannot read what the build made: %s", entry->error);
        if (S_ISREG(entry->mode) || S_ISLNK(entry->mode) || is_empty_directory(&after, entry))
            note_file(build, entry,
                      !table_get(copied, state_of(entry->path, path_relative(entry->path, build->stored))));
    }
    vec_each(entry, &original->entries) {
        const char *name = path_relative(entry->path, original->root);
        if (S_ISREG(entry->mode) && !path_exists(path_join(build->stored, name)))
            vec_push(&build->made, name);
    }
    strings_sort(&build->made);
    return true;
}

static struct table states_in(const char *stored)
{
    struct table states = {0};
    tree entries = {0};
    tree_add(&entries, path_directory(stored));
    vec_each(entry, &entries)
        table_put(&states, state_of(entry->path, path_relative(entry->path, stored)), 1);
    return states;
}

static void put_prefix(const struct rebuilder *rebuilder, const map *moved, struct command *command)
{
    if (!rebuilder->prefix.count)
        return;
    strings words = moved_words(moved, &rebuilder->prefix);
    words.at[0] = rebuilder->prefix.at[0];
    strings_append(&words, &command->words);
    command->words = words;
    command->program = NULL;
}

/* The next build may need the same path. */
static bool move_aside(struct rebuild *build, const char *parent)
{
    if (rename(path_directory(build->stored), parent) != 0)
        return fail_errno("cannot move %s", build->stored);
    build->stored = path_join(parent, path_base(build->root));
    return true;
}

static const char *description_of(const struct rebuilder *rebuilder, const struct rebuild *first,
                                  aspect_set varied)
{
    const char *what = "as it is";
    if (varied)
        what = text_format("varying %s", aspects_text(varied, ", "));
    else if (first)
        what = "varying nothing";
    if (rebuilder->purpose)
        return text_format("%s, %s", rebuilder->purpose, what);
    return what;
}

bool rebuild_run(struct rebuilder *rebuilder, const struct rebuild *first, aspect_set varied,
                 struct rebuild *build)
{
    const struct original *original = &rebuilder->original;
    const char *place = path_join(rebuilder->scratch, places[aspects_have(varied, ASPECT_PATH)]);
    const char *parent = path_directory(place), *own = text_format("build-%u", ++rebuilder->count);
    const char *logs = path_join(rebuilder->scratch, own);
    map moved = {0};
    *build = (struct rebuild){
        place, place, varied, text_format("%s.log", logs), text_format("%s.rbcc.log", logs), .made = {0}};
    if (aspects_have(varied, ASPECT_ORDER))
        build->stored = path_join(path_join(rebuilder->machine.memory_directory, own), path_base(place));
    vec_each(name, &original->names)
        map_add(&moved, *name, place, NULL);
    vec_each(sibling, &original->siblings)
        map_add(&moved, *sibling, path_normal(path_join(place, path_relative(*sibling, original->root))),
                NULL);
    if (!file_make_directories(parent) || !copy_source(rebuilder, first, build, &moved))
        return false;
    struct table copied = states_in(build->stored);
    struct command run = command_in(build, original, &rebuilder->command, &moved);
    build->command = run.words;
    put_prefix(rebuilder, &moved, &run);
    strings_append(&run.environment, &rebuilder->environment);
    buffer_truncate(&rebuilder->log_tail, 0);
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "build %u: %s\n", rebuilder->count, description_of(rebuilder, first, varied));
    variations_apply(&rebuilder->machine, varied, path_directory(build->stored), parent, &run);
    /* In the same second as the first build, a recorded time would pass unnoticed. */
    while (first && time(NULL) == first->ended)
        usleep(20000);
    bool built = run_logged(&run, build->log, &rebuilder->log_tail);
    build->ended = time(NULL);
    if (build->stored == place && !move_aside(build, logs))
        return false;
    if (!built)
        return false;
    return list_made(original, build, &copied);
}

void rebuild_remove(const struct rebuild *build)
{
    file_remove_tree(path_directory(build->stored));
}
