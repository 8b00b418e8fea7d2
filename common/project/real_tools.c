#include "common/project/real_tools.h"

#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/cache.h"
#include "common/project/map.h"

#include <limits.h>

/* NULL if there is none. */
static const char *real_tool(const char *directory, const char *name)
{
    const char *pinned = path_physical(path_join(directory, TOOL_REAL_DIRECTORY));
    if (pinned)
        return path_exists(path_join(pinned, name)) ? path_join(pinned, name) : NULL;
    strings found = process_search(name);
    vec_each(path, &found)
        if (!cache_is_links(path_directory(*path)))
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

const char *real_tools_for_links(const char *text)
{
    for (const char *mark = text; (mark = strstr(mark, CACHE_LINKS)); mark++) {
        const char *end = mark + cache_links_at(span_of(text), mark);
        const char *start = end > mark && *end == '/' ? directory_before(text, end) : NULL;
        if (!start)
            continue;
        size_t length = 0;
        while (map_is_name_byte(end[1 + length]))
            length++;
        const char *real =
            length ? real_tool(text_copy(start, (size_t)(end - start)), text_copy(end + 1, length)) : NULL;
        if (real)
            return text_format("%.*s%s%s", (int)(start - text), text, real,
                               real_tools_for_links(end + 1 + length));
    }
    return text;
}
