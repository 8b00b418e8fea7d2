#include "common/project/link_directory.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/map.h"

#include <limits.h>

/* A missing home is not created: packagers point HOME at /nonexistent on purpose. */
static const char *state_directory(void)
{
    const char *base = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/')
        return path_join(base, "rbcc");
    if (home && home[0] == '/' && path_is_directory(home))
        return path_join(home, ".local/state/rbcc");
    return NULL;
}

static bool can_hold_links(const char *directory, const char *root)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-+";
    if (!directory || directory[strspn(directory, plain)])
        return false;
    if (root && path_inside(directory, root))
        return false;
    return file_make_writable_directory(directory);
}

const char *link_directory_home(const char *root)
{
    const char *directory = state_directory();
    if (can_hold_links(directory, root))
        return directory;
    const char *const shared[] = {"/var/tmp", file_temporary_root(), "/tmp"};
    for (size_t i = 0; i < COUNT(shared); i++) {
        directory = file_private_directory(shared[i], "rbcc", true);
        if (can_hold_links(directory, root))
            return directory;
    }
    error_set("no writable directory for the wrappers' links; set XDG_STATE_HOME");
    return NULL;
}

size_t link_directory_at(struct span text, const char *mark)
{
    enum { DIGITS = 16 };
    size_t offset = (size_t)(mark - text.data), length = strlen(LINK_DIRECTORY_MARK) + DIGITS;
    const char *slash = memrchr(text.data, '/', offset);
    if (!slash || text.size - offset < length)
        return 0;
    if (!span_starts(span_from(text, (size_t)(slash - text.data)), "/rbcc"))
        return 0;
    if (strspn(text_copy(mark + strlen(LINK_DIRECTORY_MARK), DIGITS), "0123456789abcdef") != DIGITS)
        return 0;
    return length;
}

bool link_directory_is(const char *directory)
{
    const char *mark = strrchr(directory, '/');
    if (!mark || !text_after(mark, LINK_DIRECTORY_MARK))
        return false;
    return link_directory_at(span_of(directory), mark) == strlen(mark);
}

/* NULL if there is none. */
static const char *real_tool(const char *directory, const char *name)
{
    const char *pinned = path_physical(path_join(directory, TOOL_REAL_DIRECTORY));
    if (pinned) {
        if (path_exists(path_join(pinned, name)))
            return path_join(pinned, name);
        return NULL;
    }
    strings found = process_search(name);
    vec_each(path, &found)
        if (!link_directory_is(path_directory(*path)))
            return *path;
    return NULL;
}

/* The directory may have spaces in its name, so it is the longest end of the text that exists. */
static const char *directory_before(const char *text, const char *end)
{
    for (const char *start = text; start < end; start++)
        if (*start == '/' && end - start < PATH_MAX &&
            path_is_directory(text_copy(start, (size_t)(end - start))))
            return start;
    return NULL;
}

const char *link_directory_undo(const char *text)
{
    for (const char *mark = text; (mark = strstr(mark, LINK_DIRECTORY_MARK)); mark++) {
        const char *end = mark + link_directory_at(span_of(text), mark);
        const char *start = NULL;
        if (end > mark && *end == '/')
            start = directory_before(text, end);
        if (!start)
            continue;
        size_t length = 0;
        while (map_is_name_byte(end[1 + length]))
            length++;
        const char *real = NULL;
        if (length)
            real = real_tool(text_copy(start, (size_t)(end - start)), text_copy(end + 1, length));
        if (real)
            return text_format("%.*s%s%s", (int)(start - text), text, real,
                               link_directory_undo(end + 1 + length));
    }
    return text;
}
