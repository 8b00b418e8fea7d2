#include "wrappers/profiled.h"

#include "common/path.h"

/* gcc 11 began to put the program's name first, when it compiles and links in one call. */
static const char *stem_in_link(const struct call *call, const char *source)
{
    const char *base = path_with_extension(path_base(source), ""),
               *program = call->line.output ? call->line.output : "a";
    size_t inputs = 0;
    vec_each(argument, &call->line.arguments)
        inputs += argument->meaning == MEANS_INPUT;
    if (call_can(call, IS_GCC) && call->abilities.version < 11)
        return base;
    if (text_ends(program, ".exe") || text_equal(path_base(program), "a.out"))
        program = path_with_extension(program, "");
    return inputs == 1 && text_equal(path_base(program), base) ? program
                                                               : text_format("%s-%s", program, base);
}

profiled_sources profiled_find(const struct call *call)
{
    const struct cmdline *line = &call->line;
    profiled_sources found = {0};
    vec_each(argument, &line->arguments) {
        const char *source = argument->value;
        if (!is_source(argument) ||
            argument->language & (LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS | LANGUAGE_HEADER))
            continue;
        bool named = line->output && !text_equal(line->output, "-");
        vec_push(&found, (struct profiled){source, line->stage == STAGE_LINK
                                                       ? stem_in_link(call, source)
                                                       : path_with_extension(
                                                             named ? line->output : path_base(source), "")});
    }
    return found;
}

bool profiled_is_probe(const struct call *call)
{
    static const char *const places[] = {"/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/", "/CompilerId",
                                         "/meson-private/"};
    const char *output = path_join(call->roots.working_directory, cmdline_product(&call->line));
    for (size_t i = 0; i < COUNT(places); i++)
        if (strstr(output, places[i]))
            return true;
    vec_each(argument, &call->line.arguments)
        if (argument->meaning == MEANS_INPUT &&
            (text_among(path_with_extension(path_base(argument->value), ""),
                        "conftest conftest1 conftest2 conftest3") ||
             text_among(argument->value, "- /dev/null /dev/stdin")))
            return true;
    return false;
}

const char *profiled_clang(const struct call *call)
{
    const char *version = call->abilities.detail + strcspn(call->abilities.detail, "0123456789");
    return text_format("clang %.*s", (int)strspn(version, "0123456789."), version);
}
