#include "wrappers/cc/launchers.h"

#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "wrappers/cc/ccache_namespace.h"

#include <limits.h>
#include <time.h>
#include <unistd.h>

static bool has_launcher(const struct tool *tool, const char *names)
{
    vec_each(launcher, &tool->launchers)
        if (text_among(path_base(*launcher), names))
            return true;
    return false;
}

bool launchers_cache(const struct tool *tool)
{
    return has_launcher(tool, "ccache");
}

bool launchers_rebase(const struct call *call)
{
    const char *base = getenv("CCACHE_BASEDIR"), *here = call->roots.working_directory;
    const struct rule *root = map_find(&call->roots.rules, span_of(here));
    if (!base || base[0] != '/' || !call->debug.own.count || !path_inside(here, base))
        return false;
    /* ccache makes these relative, and the way from one root to another would name them. */
    vec_each(argument, &call->line.arguments) {
        const struct rule *rule = NULL;
        if (names_an_input(argument))
            rule = map_find(&call->roots.rules, span_of(argument->value));
        if (rule && (rule != root || !path_inside(argument->value, base)))
            return false;
    }
    return true;
}

/* A ccache in front of us has hashed the build directory, and missed. Behind us it sees the maps, and can
 * hit. */
void launchers_notice_ccache(struct call *call)
{
    struct tool *tool = &call->tool;
    char parent[PATH_MAX] = "";
    /* When it asks us to preprocess, it must not take an untouched compile for a mapped one. */
    if (tool->is_nested)
        return;
    if (call->untouched && !strings_contain(&tool->arguments, "-E"))
        return;
    if (readlink(text_format("/proc/%d/exe", getppid()), parent, sizeof parent - 1) < 0)
        return;
    if (!text_equal(path_base(parent), "ccache"))
        return;
    tool->under_ccache = true;
    if (call->untouched)
        return;
    if (!launchers_cache(tool))
        vec_push(&tool->launchers, text_format("%s", parent));
    vec_push(&tool->environment, "CCACHE_DISABLE");
}

/* What the maps make of this call's paths. ccache hashes only that maps are there. */
static const char *fingerprint(const struct call *call)
{
    struct buffer text = {0};
    bool rebased = launchers_rebase(call);
    for (unsigned kind = MAP_DEBUG; kind <= MAP_MACRO; kind++) {
        const map *prefixes;
        if (kind == MAP_DEBUG)
            prefixes = &call->debug.all;
        else
            prefixes = &call->macro.all;
        strings targets = {0};
        vec_each(prefix, prefixes)
            strings_add_once(&targets, prefix->to);
        strings_sort(&targets);
        buffer_format(&text, "%s\n", strings_join(&targets, "\n"));
        if (kind == MAP_DEBUG && call->line.traits & TRAIT_DEBUG)
            buffer_format(&text, "%s\n", call->directory_name);
        vec_each(argument, &call->line.arguments) {
            const char *path = "";
            if (names_an_input(argument) && !rebased)
                path = text_format("%s/", argument->value);
            if (map_find(prefixes, span_of(path)))
                buffer_format(&text, "%s\n", map_path(prefixes, path));
        }
    }
    return hash_name(buffer_span(&text));
}

/* A ccache in front cannot see our settings. A line marker for a file that does not exist makes it ask us to
 * preprocess every time, and puts the fingerprint into what it hashes. */
static void mark_preprocessed_text(const struct call *call, strings *words)
{
    const struct settings *settings = &call->roots.settings;
    const char *others = text_format("%s\n%s\n%s", strings_join(&settings->defines, ","),
                                     strings_join(&settings->sort, ","), settings->postlink ? "" : "0");
    /* It must never answer for a compile that reads a recording, or leaves a description for one. */
    bool is_unique = call->line.traits & TRAIT_PROFILE_GENERATE ||
                     (settings->profile && call->line.traits & TRAIT_PROFILE_USE);
    const char *salt = "";
    if (is_unique)
        salt = text_format("%d %jd", getpid(), (intmax_t)time(NULL));
    int marker = file_in_memory(span_of(text_format("#line 1 \"/proc/rbcc/%s%s%s\"\n#pragma rbcc\n",
                                                    call->untouched ? "untouched" : fingerprint(call),
                                                    hash_name(span_of(others)), hash_name(span_of(salt)))));
    if (marker >= 0)
        vec_push(words, text_format("-include/proc/self/fd/%d", marker));
}

/* A worker's clang gets preprocessed text. It would record its own directory, warn about the macro maps, and
 * not apply them to __builtin_FILE. */
static void prepare_clang_for_travel(const struct call *call, bool cached, const char *directory,
                                     strings *words)
{
    strings more = strings_split("-Qunused-arguments", " ");
    vec_each(word, words) {
        /* ccache would hash the root in this form. */
        if (cached || !text_after(*word, "-fmacro-prefix-map="))
            continue;
        vec_push(&more, "-Xclang");
        vec_push(&more, *word);
    }
    strings_append(words, &more);
    if (!(call->line.traits & TRAIT_DEBUG))
        return;
    more = strings_split("-Xclang -fdebug-compilation-dir -Xclang", " ");
    vec_push(&more, directory);
    strings_append(words, &more);
}

static bool reaches(const struct call *call, const char *launcher, enum reach reach)
{
    const char *name = path_base(launcher);
    if (reach == REACH_ANY || reach == REACH_NONE)
        return reach == REACH_ANY;
    if (text_equal(name, "ccache"))
        return true;
    if (reach != REACH_PREPROCESSED || !launchers_cache(&call->tool))
        return false;
    return text_among(name, "distcc icecc");
}

/* Extends the namespace where ccache takes it from: its own command line beats the environment. */
static void add_fingerprint(const struct call *call, const char *directory, struct tool *tool)
{
    const char *ours = text_format("rbcc-%s-%s", fingerprint(call), hash_name(span_of(directory)));
    const char *given = NULL;
    strings settings = {0};
    vec_each(setting, &tool->ccache_settings)
        if (text_after(*setting, "namespace="))
            given = text_after(*setting, "namespace=");
    const char *space = given;
    if (!given)
        space = ccache_namespace(tool);
    const char *both = text_format("%s%s%s", space, *space ? "." : "", ours);
    strings_append(&settings, given ? &tool->ccache_settings : &tool->environment);
    vec_push(&settings, text_format(given ? "namespace=%s" : "CCACHE_NAMESPACE=%s", both));
    *(given ? &tool->ccache_settings : &tool->environment) = settings;
}

struct command launchers_command(const struct call *call, const strings *arguments,
                                 const struct launch *launch)
{
    struct tool tool = call->tool;
    strings words = *arguments;
    enum reach reach = launch->reach;
    const char *prefix = getenv("CCACHE_PREFIX");
    /* In pump mode the worker preprocesses, and it has none of our descriptors. */
    bool preprocesses_here =
        !getenv("INCLUDE_SERVER_PORT") && (!prefix || text_among(path_base(prefix), "distcc icecc"));
    if (reach == REACH_PREPROCESSED && !preprocesses_here)
        reach = REACH_LOCAL;
    tool.launchers = (strings){0};
    vec_each(launcher, &call->tool.launchers)
        if (reaches(call, *launcher, reach))
            vec_push(&tool.launchers, *launcher);
    if (tool.under_ccache && strings_contain(&call->line.given, "-E"))
        mark_preprocessed_text(call, &words);
    if (call->untouched)
        return tool_command(&tool, &words);

    bool cached = launchers_cache(&tool);
    bool travels =
        has_launcher(&tool, "distcc icecc") || (cached && prefix && *prefix && reach != REACH_LOCAL);
    bool compiles_c =
        call->line.stage == STAGE_ASSEMBLE && call->line.languages & (LANGUAGE_C | LANGUAGE_CXX);
    if (travels && compiles_c && call_can(call, IS_CLANG))
        prepare_clang_for_travel(call, cached, launch->directory_name, &words);
    if (cached)
        add_fingerprint(call, call->line.traits & TRAIT_DEBUG ? launch->directory_name : "", &tool);
    struct command command = tool_command(&tool, &words);
    if (cached && reach == REACH_LOCAL)
        vec_push(&command.environment, "CCACHE_PREFIX=");
    return command;
}
