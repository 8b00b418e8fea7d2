#include "wrappers/tool/links.h"

#include "common/cache.h"
#include "common/error.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/path.h"
#include "common/replace.h"
#include "wrappers/tool/tool.h"

static const char *make_directory(const char *root, const char *contents)
{
    const char *cache = cache_directory(root);
    const char *directory = cache ? text_format("%s/links-%s", cache, hash_name(span_of(contents))) : NULL;
    return directory && file_make_directories(directory) ? directory : NULL;
}

static bool link_to_wrapper(const char *directory, const char *name)
{
    const char *wrapper = path_join(path_directory(path_self()), "rbcc");
    if (!process_is_executable(wrapper))
        return fail("%s is missing", wrapper);
    return replace_symlink(path_join(directory, name), wrapper);
}

const char *links_for_path(const struct role *roles, const char *root)
{
    strings names = {0}, directories = process_path_directories();
    vec_each(directory, &directories) {
        strings entries = {0};
        file_list(*directory, &entries);
        vec_each(entry, &entries) {
            const char *path = role_of_tool(roles, *entry) || role_is_launcher(*entry)
                                   ? path_join(*directory, *entry)
                                   : NULL;
            if (path && process_is_executable(path) && !tool_is_wrapper(path))
                strings_add_once(&names, *entry);
        }
    }
    strings_sort(&names);
    const char *directory = make_directory(root, strings_join(&names, "/"));
    if (directory && strchr(directory, ':')) {
        error_set("%s cannot go on PATH because of its ':'; set XDG_CACHE_HOME", directory);
        return NULL;
    }
    vec_each(name, &names)
        if (!directory || !link_to_wrapper(directory, *name))
            return NULL;
    return directory;
}

/* Build systems look beside a cross compiler for its ar, nm and strip. */
static bool link_companions(const struct role *roles, const char *directory, const char *real,
                            const char *tool)
{
    const char *dash = strrchr(tool, '-');
    const char *prefix = text_copy(tool, dash ? (size_t)(dash - tool) + 1 : 0);
    strings entries = {0};
    file_list(real, &entries);
    vec_each(entry, &entries) {
        bool belongs = *prefix ? text_after(*entry, prefix) != NULL
                               : text_after(*entry, "llvm-") || text_after(*entry, "gcc-");
        bool done = role_of_tool(roles, *entry)
                        ? link_to_wrapper(directory, *entry)
                        : !belongs || replace_symlink(path_join(directory, *entry), path_join(real, *entry));
        if (!done)
            return false;
    }
    return true;
}

static const char *link_for_tool(const struct role *roles, const char *root, const char *path)
{
    const char *name = path_base(path), *real = path_physical(path_directory(path));
    if (name == path || !real || !role_of_tool(roles, name) || !process_is_executable(path) ||
        tool_is_wrapper(path))
        return path;
    const char *directory = make_directory(root, real);
    bool done = directory && replace_symlink(path_join(directory, TOOL_REAL_DIRECTORY), real) &&
                link_companions(roles, directory, real, name);
    return done ? path_join(directory, name) : NULL;
}

const char *links_for_command(const struct role *roles, const char *root, const char *command)
{
    if (process_is_executable(command))
        return link_for_tool(roles, root, command);
    struct buffer out = {0};
    while (*command) {
        size_t blanks = strspn(command, " \t"), length = strcspn(command + blanks, " \t");
        const char *word = link_for_tool(roles, root, text_copy(command + blanks, length));
        if (!word)
            return NULL;
        buffer_format(&out, "%.*s%s", (int)blanks, command, word);
        command += blanks + length;
    }
    return buffer_string(&out);
}
