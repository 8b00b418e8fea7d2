#include "wrappers/cc/pgo/foreign.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "profile/sources.h"
#include "wrappers/cc/pgo/profiled_source.h"

static bool reads_own_profile(const struct call *call, unsigned family)
{
    return call_can(call, family) && (call->line.traits & TRAIT_PROFILE_USE) && !call->roots.settings.profile;
}

static const char *clang_profile(const struct cmdline *line)
{
    const struct argument *given = cmdline_last(line, MEANS_PROFILE);
    if (!given)
        return "default.profdata";
    if (path_is_directory(given->value))
        return path_join(given->value, "default.profdata");
    return given->value;
}

/* A static function's name is its source's, then a colon or, from clang 18, a semicolon. */
static bool has_source(struct span profile, const char *source)
{
    if (!strchr(source, '/')) /* rbcc spells it the same. */
        return false;
    if (span_find(profile, text_format("%s:", source)))
        return true;
    return span_find(profile, text_format("%s;", source));
}

bool foreign_profile_names_source(const struct call *call)
{
    struct span profile;
    bool names = false;
    if (!reads_own_profile(call, IS_CLANG))
        return false;
    vec_each(word, &call->line.words)
        if (strstr(*word, "-static-func-strip-dirname-prefix"))
            return true;
    if (!file_map(clang_profile(&call->line), &profile))
        return false;
    vec_each(argument, &call->line.arguments)
        if (is_source(argument) && has_source(profile, argument->value))
            names = true;
    file_unmap(profile);
    return names;
}

bool foreign_counts_exist(const struct call *call)
{
    if (!reads_own_profile(call, IS_GCC) || call->line.traits & TRAIT_PROFILE_GENERATE)
        return false;
    profiled_sources sources = profiled_find(call);
    vec_each(source, &sources) {
        if (path_exists(text_format("%s" SOURCES_EXTENSION, source->stem)))
            continue;
        if (path_exists(profiled_counts(call, source)))
            return true;
    }
    return false;
}
