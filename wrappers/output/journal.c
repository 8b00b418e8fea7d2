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
    setenv(VARIABLE, path, 1);
    return true;
}

void journal_end(struct journal *journal)
{
    file_read(journal->path, &journal->text);
    unlink(journal->path);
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
