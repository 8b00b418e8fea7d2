#include "wrappers/tool/tool.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "wrappers/tool/languages.h"

#include <elf.h>
#include <sys/stat.h>

/* The tools that enclosing wrappers have started. One that leads back to us is passed over the next time. */
#define ENTERED "RBCC_ENTERED"

enum { DEEPEST_NESTING = 8 };

static const char *true_name(const char *path)
{
    const char *physical = path_physical(path);
    return path_base(physical ? physical : path);
}

bool tool_is_wrapper(const char *path)
{
    if (text_equal(true_name(path), "rbcc"))
        return true;
    return path_same_file(path, "/proc/self/exe");
}

static strings entered_tools(void)
{
    const char *value = getenv(ENTERED);
    return strings_split(text_or(value, ""), " ");
}

static const char *file_key(const char *path)
{
    struct stat status = {0};
    stat(path, &status);
    return text_format("%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

static void add_launcher(struct tool *tool, const char *launcher)
{
    vec_each(present, &tool->launchers)
        if (text_equal(path_base(*present), path_base(launcher)))
            return;
    /* `rbpath run` puts links to us under the launchers' names too. */
    strings found = (strings){0};
    if (!strchr(launcher, '/'))
        found = process_search(launcher);
    for (size_t i = 0; i + 1 < found.count && tool_is_wrapper(found.at[i]); i++)
        launcher = found.at[i + 1];
    vec_push(&tool->launchers, launcher);
}

/* A launcher that poses as the compiler would search PATH and find us again, so it is called by its own name.
 */
static bool accept_candidate(struct tool *tool, const char *candidate, const strings *entered)
{
    const char *name = true_name(candidate);
    if (role_is_launcher(name)) {
        add_launcher(tool, path_physical(candidate));
        return false;
    }
    if (text_equal(name, "rbcc") || path_same_file(candidate, "/proc/self/exe"))
        return false;
    tool->path = candidate;
    if (!entered->count)
        return true;
    return !strings_contain(entered, file_key(candidate));
}

/* A link wraps the next tool after itself. What comes before it on PATH has already had its turn. */
static bool search_path(struct tool *tool, const char *name, bool after_link)
{
    strings found = process_search(name), entered = entered_tools();
    size_t start = 0;
    while (after_link && start < found.count && !tool_is_wrapper(found.at[start]))
        start++;
    for (size_t i = 0; i < found.count; i++)
        if (accept_candidate(tool, found.at[(start + i) % found.count], &entered))
            break;
    if (!tool->path)
        return fail("no real '%s' on PATH", name);
    /* A tool may look for itself on PATH, by the name that it is given. */
    size_t first = 0;
    while (first + 1 < found.count && tool->role->kind != KIND_BUILDER &&
           link_directory_is(path_directory(found.at[first])))
        first++;
    if (tool->path == found.at[first])
        tool->name = name;
    else
        tool->name = tool->path;
    return true;
}

/* `called` is a link to us. `rbpath run` may have pinned it to a tool that is not on PATH. */
static bool follow_link(struct tool *tool, const char *called)
{
    const char *name = path_base(called);
    const char *real = NULL;
    if (called != name)
        real = path_physical(path_join(path_directory(called), TOOL_REAL_DIRECTORY));
    if (real && process_is_executable(path_join(real, name)) &&
        accept_candidate(tool, path_join(real, name), &(strings){0})) {
        tool->name = tool->path;
        return true;
    }
    if (!search_path(tool, name, true))
        return false;
    if (called != name && link_directory_is(path_directory(called)))
        tool->name = tool->path;
    return true;
}

static bool locate(struct tool *tool, const char *name)
{
    if (!strchr(name, '/'))
        return search_path(tool, name, false);
    if (!process_is_executable(name))
        return fail("the real tool %s is missing or not executable", name);
    if (!accept_candidate(tool, name, &(strings){0}))
        return follow_link(tool, name);
    tool->name = name;
    return true;
}

/* Tells `rbcc gcc x.c` from `rbcc x.c`. */
static bool names_a_compiler(const struct tool *tool, const char *word)
{
    const char *name = path_base(word);
    if (!*name || strchr("-@", word[0]) || language_of_file(name) || strstr(name, ".so"))
        return false;
    if (text_among(path_extension(name), ".o .a .lo .obj .dll .dylib"))
        return false;
    const struct role *role = role_of_tool(tool->roles, name);
    if (role_of_wrapper(tool->roles, name))
        return true;
    if (role && role_compiles(role))
        return true;
    if (role_is_launcher(name))
        return true;
    if (name == word) {
        if (path_exists(word))
            return false;
        return process_search(word).count;
    }
    /* Some file systems mark every file executable, objects included. */
    struct span head = file_head(word, 18);
    bool is_object = head.size == 18 && (head.data[16] | head.data[17]) == ET_REL;
    if (!process_is_executable(word))
        return false;
    if (span_starts(head, "#!"))
        return true;
    return span_starts(head, ELFMAG) && !is_object;
}

static const char *shift(strings *words)
{
    words->count--;
    words->room = 0;
    return *words->at++;
}

/* ccache takes words such as compiler_check=content before the compiler. */
static bool is_ccache_setting(const char *word)
{
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    return length && word[length] == '=';
}

static void take_ccache_settings(struct tool *tool, const char *launcher, strings *words)
{
    while (text_equal(path_base(launcher), "ccache") && words->count && is_ccache_setting(words->at[0]))
        vec_push(&tool->ccache_settings, shift(words));
}

/* Takes launchers, and our own names, off the front. Returns the tool's name, or NULL if none follows. */
static const char *take_tool_name(struct tool *tool, strings *words, bool first_is_a_program)
{
    for (; words->count && (first_is_a_program || names_a_compiler(tool, words->at[0]));
         first_is_a_program = false) {
        const char *word = shift(words);
        const struct role *wrapper = role_of_wrapper(tool->roles, path_base(word));
        if (wrapper) {
            tool->role = wrapper;
        } else if (role_is_launcher(path_base(word))) {
            add_launcher(tool, word);
            take_ccache_settings(tool, word, words);
        } else {
            return word;
        }
    }
    return NULL;
}

static bool find_for_wrapper(struct tool *tool, strings *rest)
{
    const char *name = NULL;
    if (role_compiles(tool->role))
        name = take_tool_name(tool, rest, false);
    if (name)
        return locate(tool, name);
    const char *variable = tool->role->variable, *value = getenv(variable);
    strings own = {0};
    if (value && process_is_executable(value) && strchr(value, '/'))
        vec_push(&own, value);
    else if (value)
        own = strings_split(value, " \t");
    name = take_tool_name(tool, &own, true);
    strings_append(&tool->arguments, &own);
    tool->own_count = own.count;
    if (name) {
        if (!locate(tool, name))
            return fail_in("%s", variable);
        return true;
    }
    if (!locate(tool, strings_split(tool->role->names, " ").at[0]))
        return fail("%s; install it or set %s", error_text(), variable);
    return true;
}

/* A cache must see the real compiler and the maps, so a link under its name steps in front of it. */
static bool find_behind_launcher(struct tool *tool, const char *name, strings *rest)
{
    strings compile = *rest;
    tool->role = tool->roles;
    add_launcher(tool, name);
    if (!strchr(tool->launchers.at[0], '/') && !process_search(name).count)
        return fail("no real '%s' on PATH", name);
    take_ccache_settings(tool, name, &compile);
    /* Cargo starts rustc behind sccache. */
    const struct role *next = NULL;
    if (compile.count)
        next = role_of_tool(tool->roles, path_base(compile.at[0]));
    if (next && text_equal(next->names, "rustc")) {
        tool->role = next;
        *rest = compile;
        return locate(tool, shift(rest));
    }
    if (compile.count && names_a_compiler(tool, compile.at[0])) {
        *rest = compile;
        return find_for_wrapper(tool, rest);
    }
    tool->is_launcher = true;
    tool->name = tool->path = shift(&tool->launchers);
    return true;
}

static bool find_as_called(struct tool *tool, const char *called, strings *rest)
{
    const char *name = path_base(called);
    if (role_is_launcher(name))
        return find_behind_launcher(tool, name, rest);
    if ((tool->role = role_of_wrapper(tool->roles, name)))
        return find_for_wrapper(tool, rest);
    tool->role = role_of_tool(tool->roles, name);
    if (tool->role)
        return follow_link(tool, called);
    return fail("'%s' is no tool that rbcc knows; if it is a compiler, call 'rbcc %s'", name, name);
}

static const char *without_links(const char *list)
{
    strings kept = {0};
    do {
        const char *item = text_copy(list, strcspn(list, ":"));
        if (!link_directory_is(item))
            vec_push(&kept, item);
        list += strlen(item);
    } while (*list++);
    return strings_join(&kept, ":");
}

const char *tool_path_without_links(void)
{
    const char *path = getenv("PATH");
    return without_links(text_or(path, ""));
}

/* The programs that a wrapped tool starts, such as a compiler's assembler, need no wrapper of their own. */
static void hide_links(struct tool *tool)
{
    const char *path = getenv("PATH");
    if (path && strstr(path, LINK_DIRECTORY_MARK))
        vec_push(&tool->environment, text_format("PATH=%s", without_links(path)));
}

bool tool_find(struct tool *tool, const struct role *roles, const strings *words)
{
    strings rest = *words, entered = entered_tools();
    const char *called = shift(&rest);
    *tool = (struct tool){.roles = roles, .is_nested = entered.count > 0};
    if (!find_as_called(tool, called, &rest))
        return false;
    const struct role *real = role_of_tool(roles, path_base(tool->path));
    if (real && role_compiles(real) && role_compiles(tool->role))
        tool->role = real;
    if (tool->role->kind == KIND_GPERF) /* It copies its command line into its output. */
        tool->name = path_base(tool->name);
    strings_append(&tool->arguments, &rest);

    if (tool->role->kind != KIND_BUILDER)
        hide_links(tool);
    /* A builder may start itself again, and only a script can be a stand-in that leads back to us. */
    if (tool->role->kind == KIND_BUILDER && !span_starts(file_head(tool->path, 2), "#!"))
        return true;
    if (entered.count >= DEEPEST_NESTING)
        return fail("%s keeps calling this wrapper; name the real tool instead", tool->path);
    vec_push(&entered, file_key(tool->path));
    vec_push(&tool->environment, text_format(ENTERED "=%s", strings_join(&entered, " ")));
    return true;
}

struct command tool_command(const struct tool *tool, const strings *arguments)
{
    struct command command = {.program = tool->launchers.count ? NULL : tool->path};
    vec_each(launcher, &tool->launchers) {
        vec_push(&command.words, *launcher);
        if (text_equal(path_base(*launcher), "ccache"))
            strings_append(&command.words, &tool->ccache_settings);
    }
    vec_push(&command.words, tool->name);
    strings_append(&command.words, arguments);
    strings_append(&command.environment, &tool->environment);
    return command;
}

struct command tool_bare_command(const struct tool *tool)
{
    struct tool bare = *tool;
    bare.launchers = (strings){0};
    if (bare.path[0] != '/')
        bare.name = bare.path = path_join(path_working_directory(), tool->path);
    return tool_command(&bare, &(strings){tool->arguments.at, tool->own_count, 0});
}

const char *tool_identity(const struct tool *tool)
{
    struct stat status = {0};
    stat(tool->path, &status);
    struct buffer identity = {0};
    buffer_format(&identity, "%s %jx:%jx %jd %jd.%ld %jd.%ld %s", tool->path, (uintmax_t)status.st_dev,
                  (uintmax_t)status.st_ino, (intmax_t)status.st_size, (intmax_t)status.st_mtim.tv_sec,
                  status.st_mtim.tv_nsec, (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec,
                  strings_join(&(strings){tool->arguments.at, tool->own_count, 0}, " "));
    /* A script stays the same while PATH changes what it runs. */
    if (status.st_size < 65536 && getenv("PATH") && span_starts(file_head(tool->path, 2), "#!"))
        buffer_format(&identity, " %s", getenv("PATH"));
    return identity.data;
}
