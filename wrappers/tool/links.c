#include "wrappers/tool/links.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/link_directory.h"
#include "common/project/map.h"
#include "wrappers/tool/tool.h"

#include <errno.h>
#include <unistd.h>

static const char *wrapper_path(void)
{
    return path_join(path_directory(path_self()), "rbcc");
}

/* Each installed rbcc has directories of its own. One that stands for a real directory gets a parent of its
 * own too, which can stand for the real one's. */
static const char *make_directory(const char *root, const char *contents, bool has_own_parent)
{
    const char *parent = link_directory_home(root);
    if (!parent)
        return NULL;
    const char *name = hash_name(span_of(text_format("%s\n%s", wrapper_path(), contents)));
    if (has_own_parent)
        parent = text_format("%s/rbcc-%s", parent, name);
    const char *directory = text_format("%s" LINK_DIRECTORY_MARK "%s", parent, name);
    if (!file_make_directories(directory))
        return NULL;
    return directory;
}

static bool link_to_wrapper(const char *directory, const char *name)
{
    const char *link = path_join(directory, name);
    if (path_same_file(link, wrapper_path()))
        return true;
    if (!process_is_executable(wrapper_path()))
        return fail("%s is missing", wrapper_path());
    return replace_symlink(link, wrapper_path());
}

static const char *with_links(const char *directory, const char *names)
{
    strings each = strings_split(names, " ");
    vec_each(name, &each) {
        if (!directory || !link_to_wrapper(directory, *name))
            return NULL;
    }
    return directory;
}

const char *links_for_names(const char *root, const char *names)
{
    return with_links(make_directory(root, names, false), names);
}

const char *links_pinned(const char *root, const char *real, const char *names)
{
    const char *home = path_physical(path_directory(real)),
               *directory = home ? make_directory(root, home, true) : NULL;
    if (!directory || !replace_symlink(path_join(directory, TOOL_REAL_DIRECTORY), home))
        return NULL;
    return with_links(directory, names);
}

static bool is_wanted(const struct role *roles, const char *name, unsigned kinds)
{
    const struct role *role = role_of_tool(roles, name);
    if (!role)
        return kinds & LINKS_TO_COMPILERS && role_is_launcher(name);
    return kinds >> role->kind & 1 && !strchr(name, ' ');
}

unsigned links_needed(const struct roots *roots)
{
    /* With nothing to map, only the tools that have other work stay wrapped. */
    if (roots->maps_to_itself && !roots->rules.count)
        return LINKS_TO_COMPILERS | 1U << KIND_RE2C | 1U << KIND_BUILDER;
    return ~0U;
}

const char *links_for_path(const struct role *roles, const char *root, unsigned kinds)
{
    strings names = {0}, directories = process_path_directories();
    vec_each(directory, &directories) {
        strings entries = {0};
        if (!link_directory_is(*directory))
            file_list(*directory, &entries);
        vec_each(entry, &entries) {
            if (!is_wanted(roles, *entry, kinds) || strings_contain(&names, *entry))
                continue;
            const char *path = path_join(*directory, *entry);
            if (process_is_executable(path) && !tool_is_wrapper(path))
                vec_push(&names, *entry);
        }
    }
    strings_sort(&names);
    return links_for_names(root, strings_join(&names, " "));
}

/* Builds look beside a compiler for its ar and strip, and above it for its libraries. So each entry of the
 * real directory is shown in the new one; with `roles`, the tools among them are wrapped. */
static bool mirror(const struct role *roles, const char *directory, const char *real)
{
    strings entries = {0}, present = {0};
    file_list(real, &entries);
    file_list(directory, &present);
    size_t next = 0;
    vec_each(entry, &entries) {
        while (next < present.count && strcmp(present.at[next], *entry) < 0)
            next++;
        if (next < present.count && text_equal(present.at[next], *entry))
            continue;
        const struct role *role = NULL;
        if (roles)
            role = role_of_tool(roles, *entry);
        const char *target;
        if (role)
            target = wrapper_path();
        else
            target = path_join(real, *entry);
        if (symlink(target, path_join(directory, *entry)) != 0 && errno != EEXIST)
            return fail_errno("%s", directory);
    }
    return true;
}

static const char *link_for_tool(const struct role *roles, const char *root, const char *path)
{
    const char *name = path_base(path), *real = path_physical(path_directory(path));
    if (name == path || !real || !role_of_tool(roles, name) || !process_is_executable(path))
        return path;
    if (tool_is_wrapper(path))
        return path;
    const char *directory = links_pinned(root, path, name);
    if (!directory || !mirror(roles, directory, real))
        return NULL;
    if (!mirror(NULL, path_directory(directory), path_directory(real)))
        return NULL;
    return path_join(directory, name);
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
