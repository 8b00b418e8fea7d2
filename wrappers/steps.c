#include "wrappers/steps.h"

#include "common/path.h"
#include "wrappers/compile.h"

#include <sys/wait.h>

static bool goes_first(const struct job *job, const struct argument *source)
{
    return !(job->set & LINKS) || strings_contain(&job->call->with_tables, source->value) ||
           source->language & (LANGUAGE_ASSEMBLY | LANGUAGE_ASSEMBLY_WITH_MACROS);
}

static bool run_step(const struct call *call, const struct cmdline *line, const strings *more,
                     const char *product, int *status)
{
    struct tool tool = call->tool;
    tool.arguments = (strings){0};
    if (!cmdline_write(line, &tool.arguments))
        return false;
    strings_append(&tool.arguments, more);
    if (call_can(call, IS_CLANG) && call->line.stage == STAGE_LINK)
        vec_push(&tool.arguments, "-Qunused-arguments");
    return compile_run(&tool, product, status);
}

/* The dependency file is named after the program, not after our object. */
static void add_dependency_options(const struct cmdline *line, const char *object, strings *words)
{
    const char *target = line->output ? line->output : object;
    if (!(line->traits & TRAIT_DEPENDENCIES))
        return;
    if (!cmdline_last(line, MEANS_DEPENDENCY_FILE))
        vec_push(words, text_format("-MF%s", path_with_extension(target, ".d")));
    if (!(line->traits & TRAIT_DEPENDENCY_TARGET))
        vec_push(words, text_format("-MQ%s", target));
}

static bool compile_source(struct job *job, size_t index, struct cmdline *link, int *status)
{
    const struct call *call = job->call;
    struct cmdline line = cmdline_copy(&call->line);
    const struct argument *source = &line.arguments.at[index];
    const char *stage = call->line.stage == STAGE_COMPILE ? "-S" : "-c";
    const char *name =
        path_with_extension(path_base(source->value), call->line.stage == STAGE_COMPILE ? ".s" : ".o");
    strings more = strings_split(stage, " ");
    cmdline_keep_source(&line, source);
    if (!(job->set & LINKS))
        return run_step(call, &line, &more, name, status);
    const char *place = job_place(job);
    if (!place)
        return false;
    link->arguments.at[index].replacement = text_format("%s/%s", place, name);
    cmdline_forget_language(link, index);
    vec_push(&more, "-o");
    vec_push(&more, link->arguments.at[index].replacement);
    if (job->set & (BY_GCC | BY_CLANG))
        add_dependency_options(&call->line, name, &more);
    return run_step(call, &line, &more, name, status);
}

bool steps_run(struct job *job, int *status)
{
    const struct cmdline *line = &job->call->line;
    struct cmdline link = cmdline_copy(line);
    *status = 0;
    for (size_t i = 0; i < line->arguments.count && !process_interrupted() && !WIFSIGNALED(*status); i++) {
        int step_status = 0;
        if (is_source(&line->arguments.at[i]) && goes_first(job, &line->arguments.at[i]) &&
            !compile_source(job, i, &link, &step_status))
            return false;
        /* As the compiler does, go on to report the errors in the other sources. */
        *status = step_status ? step_status : *status;
    }
    return *status != 0 || !(job->set & LINKS) ||
           run_step(job->call, &link, &(strings){0}, cmdline_product(line), status);
}
