#include "wrappers/output/journal.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define VARIABLE "RBCC_JOURNAL"

/* An entry is its kind, its text and a NUL, in one write, so that those of parallel jobs do not mix. The file
 * is gone if the run is over, as it is for a server that the build left behind. */
bool journal_add(enum journal_entry kind, const char *text)
{
    const char *path = getenv(VARIABLE);
    if (!path)
        return false;
    int descriptor = open(path, O_WRONLY | O_APPEND | O_NOFOLLOW | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    const char *entry = text_format("%c%s", kind, text);
    bool done = file_write_descriptor(descriptor, (struct span){entry, strlen(entry) + 1});
    close(descriptor);
    return done;
}

void journal_add_roots(const struct roots *roots)
{
    vec_each(rule, &roots->rules) {
        if (rule->from[0] != '/' || text_equal(rule->why, MAP_VARIABLE))
            continue;
        if (path_inside(rule->to, "./build"))
            journal_add(JOURNAL_BUILD_DIRECTORY, rule->from);
        else
            journal_add(JOURNAL_ROOT, rule->from);
    }
}

void journal_add_product(const char *path)
{
    const char *directory = NULL;
    if (getenv(VARIABLE))
        directory = path_physical(path_directory(path));
    if (directory)
        journal_add(JOURNAL_PRODUCT, path_join(directory, path_base(path)));
}

static void add_program(enum journal_entry kind, const char *path, const char *name)
{
    if (getenv(JOURNAL_WANTS_TOOLS))
        journal_add(kind, text_format("%s/%s", name, path_join(path_working_directory(), path)));
}

void journal_add_tool(const char *path, const char *name)
{
    add_program(JOURNAL_TOOL, path, name);
}

void journal_add_helper(const char *compiler, const char *name)
{
    add_program(JOURNAL_HELPER, compiler, name);
}

const char *journal_scratch(void)
{
    const char *path = getenv(VARIABLE);
    if (!path || !path_exists(path))
        return NULL;
    return text_format("%s.d", path);
}

bool journal_start(struct journal *journal, const char *root)
{
    const char *directory = file_temporary_root();
    if (root && path_inside(directory, root))
        directory = "/tmp";
    char *path = text_format("%s/rbcc-journal.XXXXXX", directory);
    struct stat status;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno("cannot make a file in %s", directory);
    if (fstat(descriptor, &status) != 0)
        return fail_errno("cannot make a file in %s", directory);
    close(descriptor);
    *journal = (struct journal){.path = path, .start = status.st_ctim};
    if (mkdir(text_format("%s.d", path), 0700) != 0) {
        unlink(path);
        return fail_errno("cannot make a directory in %s", directory);
    }
    setenv(VARIABLE, path, 1);
    return true;
}

void journal_end(struct journal *journal)
{
    file_read(journal->path, &journal->text);
    unlink(journal->path);
    file_remove_tree(text_format("%s.d", journal->path));
}

strings journal_entries(const struct journal *journal, enum journal_entry kind)
{
    strings entries = {0};
    for (size_t at = 0; at < journal->text.size; at += strlen(journal->text.data + at) + 1)
        if (journal->text.data[at] == (char)kind)
            vec_push(&entries, journal->text.data + at + 1);
    strings_sort_unique(&entries);
    return entries;
}
