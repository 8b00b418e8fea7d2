#include "wrappers/cc/steps.h"

#include "common/os/file.h"
#include "common/os/path.h"

/* The dependency file is named after the program, not after our object. */
static void add_dependency_options(const struct cmdline *line, strings *words)
{
    if (!(line->traits & TRAIT_DEPENDENCIES) || !line->output)
        return;
    if (!cmdline_last(line, MEANS_DEPENDENCY_FILE))
        vec_push(words, text_format("-MF%s", path_with_extension(line->output, ".d")));
    if (!(line->traits & TRAIT_DEPENDENCY_TARGET))
        vec_push(words, text_format("-MQ%s", line->output));
}

static bool add_step(const struct call *call, const struct cmdline *line, strings more, struct step step,
                     steps *made)
{
    /* Each step leaves some of the options unused. */
    if (call_can(call, IS_CLANG) && call->line.stage == STAGE_LINK)
        vec_push(&more, "-Qunused-arguments");
    if (!cmdline_write(line, &more, &step.arguments))
        return false;
    vec_push(made, step);
    return true;
}

/* `link` gets the object in the source's place. */
static bool add_compile(const struct call *call, size_t index, const char *scratch, struct cmdline *link,
                        steps *made)
{
    struct cmdline line = cmdline_copy(&call->line);
    const struct argument *source = &line.arguments.at[index];
    bool only_compiles = line.stage == STAGE_COMPILE;
    struct step step = {.product =
                            path_with_extension(path_base(source->value), only_compiles ? ".s" : ".o")};
    strings more = strings_split(only_compiles ? "-S" : "-c", " ");
    cmdline_keep_source(&line, source);
    if (line.stage == STAGE_LINK) {
        const char *place = text_format("%s/%zu", scratch, index), *object = path_join(place, step.product);
        if (!file_make_directories(place))
            return false;
        link->arguments.at[index].replacement = object;
        cmdline_forget_language(link, index);
        vec_push(&more, "-o");
        vec_push(&more, object);
        add_dependency_options(&line, &more);
    }
    return add_step(call, &line, more, step, made);
}

bool steps_make(const struct call *call, const struct facts *facts, const char *scratch, steps *made)
{
    const struct cmdline *line = &call->line;
    struct cmdline link = cmdline_copy(line);
    /* For the sake of assembly, only assembly goes first. The link then has a plan for the other sources. */
    unsigned first;
    if (facts->links && facts->in_assembly)
        first = LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS;
    else
        first = ~0U;
    for (size_t i = 0; i < line->arguments.count; i++) {
        const struct argument *argument = &line->arguments.at[i];
        if (is_source(argument) && argument->language & first && !add_compile(call, i, scratch, &link, made))
            return false;
    }
    if (!facts->links)
        return true;
    /* clang would warn once more about one that is missing. */
    vec_each(argument, &link.arguments)
        argument->dropped |= names_a_directory(argument) && !(line->languages & ~first);
    return add_step(call, &link, (strings){0},
                    (struct step){.product = cmdline_product(line), .is_link = true}, made);
}
