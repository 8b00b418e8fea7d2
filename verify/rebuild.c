#include "verify/rebuild.h"

#include "common/error.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/map.h"
#include "common/path.h"
#include "common/process.h"
#include "common/table.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOG_TAIL_LINES = 20 };

static bool is_configured(const char *directory)
{
    return path_exists(path_join(directory, "CMakeCache.txt")) ||
           path_exists(path_join(directory, "meson-info"));
}

static uint64_t state_of(const char *path)
{
    struct stat status = {0};
    lstat(path, &status);
    uint64_t fields[] = {hash_bytes(span_of(path)), status.st_ino, (uint64_t)status.st_size,
                         (uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec};
    return hash_bytes((struct span){(const char *)fields, sizeof fields});
}

bool rebuild_list_original(struct original *original, strings *left_out)
{
    tree all = {0};
    tree_add(&all, original->root);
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
    vec_each(entry, &original->entries)
        vec_push(&original->states, state_of(entry->path));
    return true;
}

const char *rebuild_original_change(const struct original *original)
{
    for (size_t i = 0; i < original->entries.count; i++)
        if (!S_ISDIR(original->entries.at[i].mode) &&
            state_of(original->entries.at[i].path) != original->states.at[i])
            return original->entries.at[i].path;
    return NULL;
}

/* A link into the original leads into the copy, by whatever way it went; one that leaves it still arrives. */
static const char *moved_target(const char *link, const char *target, const map *moved)
{
    const char *physical = path_physical(link), *plain = path_normal(path_join(path_directory(link), target));
    if (!physical || (target[0] != '/' && map_find(moved, span_of(plain)) && path_same_file(plain, physical)))
        return map_path(moved, target);
    return target[0] != '/' || map_find(moved, span_of(physical)) ? map_path(moved, physical) : target;
}

/* Dates are kept, because make would otherwise regenerate files that the source ships. */
static bool copy_entry(const struct tree_entry *entry, const char *copy, const map *moved)
{
    struct stat status;
    struct span contents;
    char target[PATH_MAX] = "";
    if (S_ISDIR(entry->mode))
        return file_make_directories(copy) &&
               (chmod(copy, entry->mode | S_IRWXU) == 0 || fail_errno("%s", copy));
    if (S_ISLNK(entry->mode)) {
        if (readlink(entry->path, target, sizeof target - 1) < 0 ||
            symlink(moved_target(entry->path, target, moved), copy) != 0)
            return fail_errno("%s", entry->path);
    } else if (S_ISREG(entry->mode)) {
        bool done = file_map(entry->path, &contents) && file_write(copy, contents);
        file_unmap(done ? contents : span_of(""));
        if (!done || (chmod(copy, entry->mode & 0777) != 0 && !fail_errno("%s", copy)))
            return false;
    }
    if (lstat(entry->path, &status) == 0)
        utimensat(AT_FDCWD, copy, (struct timespec[]){status.st_atim, status.st_mtim}, AT_SYMLINK_NOFOLLOW);
    return true;
}

/* In a worktree or a submodule, .git is a file that names a directory elsewhere, with the index in it. */
static bool copy_git_directory(const char *root, const char *place)
{
    const char *line = text_after(file_head(path_join(root, ".git"), PATH_MAX).data, "gitdir: "),
               *copy = path_join(place, ".git");
    const char *directory =
        line ? path_physical(path_join(root, text_copy(line, strcspn(line, "\r\n")))) : NULL;
    if (!directory || unlink(copy) != 0)
        return true;
    tree entries = {0};
    tree_add(&entries, directory);
    vec_each(entry, &entries)
        if (!copy_entry(entry, path_join(copy, path_inside(entry->path, directory)), &(map){0}))
            return false;
    struct buffer text = {0};
    if (file_read(path_join(copy, "commondir"), &text))
        return file_write(path_join(copy, "commondir"), span_of(path_join(directory, buffer_string(&text))));
    file_read(path_join(copy, "config"), &text);
    buffer_text(&text, "\n[core]\n\tworktree = ..\n");
    return file_write(path_join(copy, "config"), buffer_span(&text));
}

/* Whatever names the original, in the command or the environment, names the copy instead. */
static struct command command_in(const struct rebuild *build, const struct original *original,
                                 const strings *words, const map *moved)
{
    struct command command = {.directory = path_join(build->root, original->inside)};
    vec_each(word, words)
        vec_push(&command.words, map_text(moved, *word));
    /* A relative program is meant from the copy too. */
    if (command.words.count && strchr(command.words.at[0], '/'))
        command.program = path_join(command.directory, command.words.at[0]);
    for (char **variable = environ; *variable; variable++)
        if (map_text(moved, *variable) != *variable && !text_after(*variable, "HOME="))
            vec_push(&command.environment, map_text(moved, *variable));
    vec_push(&command.environment, text_format("PWD=%s", command.directory));
    vec_push(&command.environment, text_format("RBCC_LOG=%s", build->wrapper_log));
    return command;
}

static void take_tail(const char *log, struct buffer *tail)
{
    struct span text;
    if (!file_map(log, &text))
        return;
    size_t start = text.size;
    for (int lines = 0;
         start && text.size - start < 8192 && (text.data[start - 1] != '\n' || ++lines <= LOG_TAIL_LINES);)
        start--;
    strings lines = strings_split(text_copy(text.data + start, text.size - start), "\r\n");
    vec_each(line, &lines)
        buffer_format(tail, "  | %s\n", text_printable(*line));
    file_unmap(text);
}

static bool run_logged(struct command *command, const char *log, struct buffer *log_tail)
{
    int status = 0;
    command->input = file_in_memory(span_of(""));
    command->output = command->errors = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    bool ran = (command->output >= 0 || fail_errno("%s", log)) && process_run(command, &status);
    close(command->input);
    close(command->output);
    if (!ran || status == 0)
        return ran;
    take_tail(log, log_tail);
    return WIFEXITED(status) ? fail("the build failed with status %d", WEXITSTATUS(status))
                             : fail("the build was killed by signal %d", WTERMSIG(status));
}

const char *rebuild_path(const struct rebuild *build, const char *name)
{
    return text_after(name, "../*") ? text_format("%s%s", build->root, name + strlen("../*"))
                                    : path_join(build->root, name);
}

static void note_file(struct rebuild *build, const struct tree_entry *entry, bool is_new)
{
    const char *name = path_relative(entry->path, build->root),
               *sibling = text_after(entry->path, build->root);
    if (is_new) {
        vec_push(&build->made, sibling && *sibling != '/' ? text_format("../*%s", sibling) : name);
    } else if (S_ISREG(entry->mode) &&
               (entry->mode & S_IXUSR || text_among(path_extension(name), ".o .a .so"))) {
        struct span head = file_head(entry->path, 8);
        if (span_starts(head, "\177ELF") || span_starts(head, "!<arch>"))
            vec_push(&build->prebuilt, name);
    }
}

bool rebuild_run(struct rebuild *build, const struct original *original, const char *place,
                 const strings *command, struct buffer *log_tail)
{
    const char *parent = path_directory(place);
    *build = (struct rebuild){place, text_format("%s.log", parent), text_format("%s.rbcc.log", parent),
                              .made = {0}};
    map moved = {0};
    struct table copied = {0};
    vec_each(name, &original->names)
        map_add(&moved, *name, place, NULL);
    vec_each(entry, &original->entries) {
        const char *copy = path_join(place, path_inside(entry->path, original->root));
        if (process_interrupted() || !copy_entry(entry, copy, &moved))
            return false;
        table_put(&copied, state_of(copy), 1);
    }
    struct command run = command_in(build, original, command, &moved);
    build->command = run.words;
    if (!copy_git_directory(original->root, place) || !run_logged(&run, build->log, log_tail))
        return false;
    tree after = {0};
    tree_add(&after, parent);
    vec_each(entry, &after)
        if (S_ISREG(entry->mode) || S_ISLNK(entry->mode))
            note_file(build, entry, !table_get(&copied, state_of(entry->path)));
    strings_sort(&build->made);
    return true;
}
