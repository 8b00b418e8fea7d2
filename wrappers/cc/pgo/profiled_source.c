#include "wrappers/cc/pgo/profiled_source.h"

#include "common/os/path.h"

/* gcc 11 began to put the program's name first, when it compiles and links in one call. */
static const char *stem_in_link(const struct call *call, const char *source)
{
    const char *base = path_with_extension(path_base(source), ""), *program = text_or(call->line.output, "a");
    size_t inputs = 0;
    vec_each(argument, &call->line.arguments)
        inputs += argument->meaning == MEANS_INPUT;
    if (call_can(call, IS_GCC) && call->abilities.version < 11)
        return base;
    if (text_ends(program, ".exe") || text_equal(path_base(program), "a.out"))
        program = path_with_extension(program, "");
    if (inputs == 1 && text_equal(path_base(program), base))
        return program;
    return text_format("%s-%s", program, base);
}

profiled_sources profiled_find(const struct call *call)
{
    const struct cmdline *line = &call->line;
    profiled_sources found = {0};
    vec_each(argument, &line->arguments) {
        const char *source = argument->value;
        if (!is_source(argument))
            continue;
        if (argument->language & (LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS | LANGUAGE_HEADER))
            continue;
        const char *stem = path_with_extension(path_base(source), "");
        if (line->stage == STAGE_LINK)
            stem = stem_in_link(call, source);
        else if (line->output && !text_equal(line->output, "-"))
            stem = path_with_extension(line->output, "");
        vec_push(&found, (struct profiled){source, stem});
    }
    return found;
}

const char *profiled_clang(const struct call *call)
{
    const char *version = call->abilities.detail + strcspn(call->abilities.detail, "0123456789");
    return text_format("clang %.*s", (int)strspn(version, "0123456789."), version);
}

/* Since version 9, gcc looks in a named directory under one name that is made of a relative object's whole
 * path. */
const char *profiled_counts(const struct call *call, const struct profiled *source)
{
    const char *directory = NULL, *prefix = "", *name = source->stem;
    vec_each(argument, &call->line.arguments) {
        if (text_after(argument->text, "-fprofile-prefix-path"))
            prefix = argument->value;
        else if (argument->meaning == MEANS_PROFILE)
            directory = argument->value;
    }
    if (directory && name[0] != '/' && call->abilities.version >= 9) {
        const char *whole = text_format("%s/%s", call->roots.working_directory, name),
                   *rest = *prefix ? text_after(whole, prefix) : NULL;
        struct buffer mangled = {0};
        for (const char *at = rest ? rest + (*rest == '/') : whole; *at; at++) {
            bool goes_up = text_after(at, "../") && (at == whole || at[-1] == '/');
            buffer_byte(&mangled, goes_up ? '^' : *at == '/' ? '#' : *at);
            at += goes_up;
        }
        name = buffer_string(&mangled);
    }
    return text_format("%s%s%s.gcda", text_or(directory, ""), directory ? "/" : "", name);
}
