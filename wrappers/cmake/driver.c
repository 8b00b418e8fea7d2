#include "wrappers/cmake/driver.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/cache.h"
#include "common/project/evidence.h"
#include "common/project/link_directory.h"
#include "wrappers/cmake/launch.h"
#include "wrappers/output/exec_plan.h"
#include "wrappers/tool/links.h"

#include <strings.h>
#include <unistd.h>

#define SCRIPT "rbcc.cmake"

enum { MOST_PLACES = 1000 };

/* project() includes it. A project may set the launch rules itself, so ours are added at its end: in front of
 * a cache, which must see the maps, and behind anything else. ExternalProject would call the real cmake. */
static const char script[] =
    "get_property(_rbcc_directory GLOBAL PROPERTY RBCC_DIRECTORY)\n"
    "if(_rbcc_directory)\n"
    "  return()\n"
    "endif()\n"
    "set_property(GLOBAL PROPERTY RBCC_DIRECTORY \"${CMAKE_CURRENT_LIST_DIR}\")\n"
    "set(_rbcc_map \"${RBCC_PREFIX_MAP}\") # CMake warns of a -D that nothing reads.\n"
    "function(_rbcc_join_rules)\n"
    "  get_property(directory GLOBAL PROPERTY RBCC_DIRECTORY)\n"
    "  set(ours \"\\\"${directory}/" LAUNCH_NAME "\\\"\")\n"
    "  foreach(rule RULE_LAUNCH_COMPILE RULE_LAUNCH_LINK)\n"
    "    get_property(theirs ${ARGV} PROPERTY ${rule})\n"
    "    if(theirs MATCHES " LAUNCH_NAME ") # Inherited from a scope that has it already.\n"
    "    elseif(theirs MATCHES \"^([^ =]*/)?(ccache|sccache|distcc|icecc|buildcache)\\\"?$\")\n"
    "      set_property(${ARGV} PROPERTY ${rule} \"${ours} ${theirs}\")\n"
    "    elseif(theirs OR ARGC EQUAL 1)\n"
    "      set_property(${ARGV} PROPERTY ${rule} \"${theirs} ${ours}\")\n"
    "    endif()\n"
    "  endforeach()\n"
    "endfunction()\n"
    "function(_rbcc_join_rules_below folder)\n"
    "  _rbcc_join_rules(DIRECTORY \"${folder}\")\n"
    "  get_property(targets DIRECTORY \"${folder}\" PROPERTY BUILDSYSTEM_TARGETS)\n"
    "  foreach(target IN LISTS targets)\n"
    "    _rbcc_join_rules(TARGET ${target})\n"
    "  endforeach()\n"
    "  get_property(folders DIRECTORY \"${folder}\" PROPERTY SUBDIRECTORIES)\n"
    "  foreach(inner IN LISTS folders)\n"
    "    _rbcc_join_rules_below(\"${inner}\")\n"
    "  endforeach()\n"
    "endfunction()\n"
    "function(_rbcc_add_launcher)\n"
    "  _rbcc_join_rules(GLOBAL)\n"
    "  _rbcc_join_rules_below(\"${CMAKE_SOURCE_DIR}\")\n"
    "endfunction()\n"
    "if(CMAKE_VERSION VERSION_LESS 3.19)\n"
    "  _rbcc_join_rules(GLOBAL)\n"
    "else()\n"
    "  cmake_language(DEFER DIRECTORY \"${CMAKE_SOURCE_DIR}\" CALL _rbcc_add_launcher)\n"
    "endif()\n"
    "macro(_rbcc_wrap_external_cmake)\n"
    "  if(\"x${CMAKE_CURRENT_FUNCTION}\" STREQUAL x_ep_extract_configure_command)\n"
    "    get_property(_rbcc_directory GLOBAL PROPERTY RBCC_DIRECTORY)\n"
    "    set(CMAKE_COMMAND \"${_rbcc_directory}/cmake\")\n"
    "  endif()\n"
    "endmacro()\n"
    "variable_watch(CMAKE_COMMAND _rbcc_wrap_external_cmake)\n";

/* The variables through which project() includes a file, and the versions that brought them. */
static const struct {
    const char *name;
    unsigned since;
} hooks[] = {{"CMAKE_PROJECT_INCLUDE_BEFORE", 315},
             {"CMAKE_PROJECT_INCLUDE", 315},
             {"CMAKE_PROJECT_TOP_LEVEL_INCLUDES", 324}};

static bool configures(const strings *words)
{
    vec_each(word, words) {
        bool is_other_mode =
            text_among(*word, "-E -N --build --install --open --workflow --find-package --version "
                              "-version --system-information --list-presets -h -help -usage");
        if (is_other_mode || text_after(*word, "-P") || text_after(*word, "--help"))
            return false;
        if (text_after(*word, "--list-presets="))
            return false;
    }
    return words->count > 0;
}

/* Gives 325 for version 3.25, and 0 if the version is not known. */
static unsigned version_of(const struct tool *tool)
{
    const char *key = text_format("cmake %s", tool_identity(tool)), *said = cache_get(key);
    if (!said) {
        struct command command = tool_command(tool, &(strings){(const char *[]){"--version"}, 1, 1});
        struct buffer output = {0};
        if (!process_gather(&command, &output, &(int){0}))
            return 0;
        cache_put(key, said = buffer_string(&output));
    }
    const char *number = strstr(said, " version ");
    char *rest;
    unsigned long major = strtoul(number ? number + strlen(" version ") : "", &rest, 10);
    if (*rest == '.')
        return (unsigned)(major * 100 + strtoul(rest + 1, NULL, 10));
    return 0;
}

/* Every word that may name a script or a file of presets, as seen from the file and from the top. */
static void add_included(const char *file, const char *top, struct span text, strings *places)
{
    strings words = strings_split(text_copy(text.data, text.size), " \t\r\n\"(),[]");
    vec_each(word, &words) {
        const char *variable_end = strrchr(*word, '}'), *name = *word;
        if (word > words.at && strcasecmp(word[-1], "include") == 0 && !*path_extension(name))
            name = text_format("cmake/%s.cmake", name);
        else if (variable_end)
            name = variable_end + 1 + (variable_end[1] == '/');
        if (!text_among(path_extension(name), ".cmake .json") || places->count > MOST_PLACES)
            continue;
        strings_add_once(places, path_normal(path_join(path_directory(file), name)));
        strings_add_once(places, path_normal(path_join(top, name)));
    }
}

/* The words, and each file that they lead to in which a variable can be set before project(). */
static strings callers_settings(const strings *words)
{
    static const char *const names[] = {"", "CMakeCache.txt", "CMakeLists.txt", "CMakePresets.json",
                                        "CMakeUserPresets.json"};
    strings places = strings_split(".", " "), texts = {0};
    vec_each(word, words) {
        const char *equals = strchr(*word, '=');
        vec_push(&texts, *word);
        vec_push(&places, *word);
        vec_push(&places, equals ? equals + 1 : *word + strnlen(*word, 2));
    }
    if (getenv("CMAKE_TOOLCHAIN_FILE"))
        vec_push(&places, getenv("CMAKE_TOOLCHAIN_FILE"));
    const char *top = ".";
    for (size_t place = 0; place < places.count; place++) {
        for (size_t i = 0; i < COUNT(names) && *places.at[place]; i++) {
            struct span text;
            const char *file = path_join(places.at[place], names[i]);
            if (!file_map(file, &text))
                continue;
            if (text_equal(names[i], "CMakeLists.txt"))
                top = places.at[place];
            if (!text_equal(names[i], "CMakeCache.txt"))
                add_included(file, top, text, &places);
            for (struct span rest = span_find(text, "CMAKE_PROJECT_") ? text : span_of(""); rest.size;) {
                struct span line = span_take_line(&rest);
                if (span_find(line, "CMAKE_PROJECT_") && !span_find(line, "/" SCRIPT))
                    vec_push(&texts, text_copy(line.data, line.size));
            }
            file_unmap(text);
        }
    }
    return texts;
}

static bool mentions(const strings *texts, const char *variable)
{
    vec_each(text, texts)
        for (const char *at = *text; (at = strstr(at, variable)); at++)
            if (at[strlen(variable)] != '_')
                return true;
    return false;
}

/* Gives a hook that the caller does not use, or NULL. */
static const char *free_hook(const struct tool *tool)
{
    strings texts = callers_settings(&tool->arguments);
    unsigned version = version_of(tool);
    for (size_t i = 0; i < COUNT(hooks); i++)
        if (version >= hooks[i].since && !mentions(&texts, hooks[i].name))
            return hooks[i].name;
    return NULL;
}

/* Its directory also has the launcher, and a link that is pinned to this cmake. */
static const char *write_script(const struct tool *tool, const char *root)
{
    const char *directory = links_pinned(root, tool->path, "cmake " LAUNCH_NAME);
    if (!directory)
        return NULL;
    /* A new date would make every build directory configure itself again. */
    const char *path = path_join(directory, SCRIPT);
    if (span_equal(file_head(path, sizeof script), span_of(script)) || replace_file(path, span_of(script)))
        return path;
    return NULL;
}

static void show_real_compilers(const struct tool *tool, const struct roots *roots, struct command *command)
{
    unsigned kinds = links_needed(roots) & ~(unsigned)LINKS_TO_TOOLCHAIN;
    const char *generators = links_for_path(tool->roles, roots->source, kinds);
    strings changes = launch_unexport();
    strings_append(&command->environment, &changes);
    if (generators)
        vec_push(&command->environment, text_format("PATH=%s:%s", generators, tool_path_without_links()));
    for (char **variable = environ; *variable; variable++) {
        const char *real = link_directory_undo(*variable);
        if (real != *variable && !text_after(*variable, "PATH="))
            vec_push(&command->environment, real);
    }
}

static const void *plan_call(const struct tool *tool)
{
    struct exec_plan *plan = exec_plan_new(tool);
    bool applies;
    if (!configures(&tool->arguments))
        return plan;
    if (!exec_plan_find_roots(plan, &(struct mentions){0}, &applies))
        return NULL;
    if (plan->roots.settings.disable)
        return plan;
    const char *hook = free_hook(tool), *path = hook ? write_script(tool, plan->roots.source) : NULL;
    plan->note =
        "untouched: project() has no free variable for a script, so the compilers are found through PATH";
    if (!path)
        return plan;
    strings words = {0};
    vec_push(&words, text_format("-D%s:STRING=%s", hook, path));
    /* CMake's cache cannot hold a newline. */
    const char *prefix_map = getenv(MAP_VARIABLE);
    if (prefix_map && !strchr(prefix_map, '\n'))
        vec_push(&words, text_format("-D" EVIDENCE_CMAKE_MAP "=%s", prefix_map));
    vec_each(word, &tool->arguments)
        vec_push(&words, link_directory_undo(*word));
    plan->command = tool_command(tool, &words);
    plan->note = "launcher: CMake finds the real compilers, and rbcc goes before each";
    show_real_compilers(tool, &plan->roots, &plan->command);
    return plan;
}

const struct driver cmake_driver = {plan_call, exec_plan_run, exec_plan_explain};
