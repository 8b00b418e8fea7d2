#include "run/environment.h"

#include "common/os/path.h"
#include "common/project/link_directory.h"
#include "wrappers/cmake/launch.h"
#include "wrappers/tool/links.h"
#include "wrappers/tool/tool.h"

#include <unistd.h>

static const char tool_variables[] = "CC CXX FC F77 HOSTCC HOSTCXX CC_FOR_BUILD CXX_FOR_BUILD BISON YACC "
                                     "FLEX LEX RE2C GPERF AS LD NASM YASM RUSTC GO "
                                     "CMAKE RAGEL LEMON RPCGEN CYTHON VALAC SWIG MOC RCC -DCMAKE_C_COMPILER "
                                     "-DCMAKE_CXX_COMPILER -DCMAKE_Fortran_COMPILER";

/* Where in the map a run put the rules that it guessed: the number of the first, and how many. */
#define GUESSED_RULES "RBCC_GUESSED_RULES"

void environment_forget_guesses(void)
{
    const char *place = getenv(GUESSED_RULES), *value = getenv(MAP_VARIABLE);
    char *rest;
    if (!place || !value)
        return;
    size_t first = strtoul(place, &rest, 10), count = strtoul(rest, NULL, 10);
    strings items = strings_split(value, ":"), kept = {0};
    for (size_t i = 0; i < items.count; i++)
        if (i < first || i - first >= count || !text_after(items.at[i], "."))
            vec_push(&kept, items.at[i]);
    setenv(MAP_VARIABLE, strings_join(&kept, ":"), 1);
    unsetenv(GUESSED_RULES);
}

/* Producers append, and the rightmost rule wins, so the new rules go last, in their own order. */
static void export_map(const struct roots *roots)
{
    const char *old = getenv(MAP_VARIABLE);
    map given = {0};
    strings items = strings_split(text_or(old, ""), ":"), added = {0};
    map_decode(text_or(old, ""), &given);
    vec_each(rule, &roots->rules) {
        const char *from = text_format("%s%s", rule->from, rule->eats_slash ? "/" : "");
        if (!map_find(&given, span_of(rule->from)))
            vec_push(&added, map_encode_rule(from, rule->to));
    }
    const struct rule *outer = NULL;
    if (roots->settings.root)
        outer = map_find(&given, span_of(roots->source));
    if (outer && !roots->maps_to_itself && !path_same_file(outer->from, roots->source))
        vec_push(&added, map_encode_rule(roots->source, "."));
    /* An older rule for a directory inside a new root is repeated, so that it still wins. */
    for (size_t i = 0; i < given.count; i++) {
        const struct rule *rule = &given.at[i];
        if (!added.count || !roots->source)
            continue;
        if (path_inside(rule->from, roots->source))
            vec_push(&added, items.at[i]);
    }
    if (added.count && !getenv(GUESSED_RULES))
        setenv(GUESSED_RULES, text_format("%zu %zu", items.count, added.count), 1);
    strings_append(&items, &added);
    setenv(MAP_VARIABLE, strings_join(&items, ":"), 1);
}

static bool put_links_on_path(const struct role *roles, const struct roots *roots)
{
    const char *links = links_for_path(roles, roots->source, links_needed(roots)), *path = getenv("PATH");
    if (!links)
        return false;
    strings directories = process_path_directories();
    if (!text_equal(directories.at[0], links))
        setenv("PATH", text_format("%s:%s", links, path ? path : strings_join(&directories, ":")), 1);
    return true;
}

/* A build may record the command, and a bare name is no leak where a link's path is. */
static const char *rerouted(const struct role *roles, const char *root, const char *command)
{
    const char *path = text_copy(command, strcspn(command, " \t")), *name = path_base(path);
    strings found = {0};
    if (path[0] == '/')
        found = process_search(name);
    bool is_next = found.count > 1 && link_directory_is(path_directory(found.at[0])) &&
                   path_same_file(found.at[1], path);
    return links_for_command(roles, root, is_next ? command + (name - path) : command);
}

/* CC=/opt/x/gcc would bypass PATH. */
static bool reroute_assignment(const struct role *roles, const char *root, const char **word)
{
    size_t length = strcspn(*word, "=");
    const char *name = text_copy(*word, strcspn(*word, "=:")), *value = *word + length + 1;
    if (!(*word)[length] || !strchr(value, '/') || !text_among(name, tool_variables))
        return true;
    /* CMake wants a full path, and its driver gives it the real one back. */
    const char *command;
    if (name[0] == '-')
        command = links_for_command(roles, root, value);
    else
        command = rerouted(roles, root, value);
    if (command)
        *word = text_format("%.*s=%s", (int)length, *word, command);
    return command;
}

static bool reroute(const struct role *roles, const char *root, strings *words)
{
    strings variables = strings_of(environ);
    vec_each(variable, &variables) {
        if (!reroute_assignment(roles, root, variable))
            return false;
        putenv((char *)*variable);
    }
    vec_each(word, words)
        if (!reroute_assignment(roles, root, word))
            return false;
    if (words->count && process_is_executable(words->at[0]))
        return (words->at[0] = links_for_command(roles, root, words->at[0])) != NULL;
    return true;
}

bool environment_prepare(const struct role *roles, const struct roots *roots, bool keeps_words,
                         strings *words)
{
    const char *root = roots->source;
    if (!put_links_on_path(roles, roots) || !launch_export(root))
        return false;
    export_map(roots);
    return keeps_words || reroute(roles, root, words);
}
