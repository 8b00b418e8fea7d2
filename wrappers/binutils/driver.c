#include "wrappers/binutils/driver.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/log.h"
#include "formats/elf/elf.h"
#include "wrappers/output/exec_plan.h"
#include "wrappers/output/postlink.h"
#include "wrappers/output/watch.h"
#include "wrappers/tool/response.h"

struct binutils_plan {
    struct exec_plan exec;
    strings sources, outputs; /* No outputs if there is nothing to clean. */
    struct postlink pass;
    bool links;
};

/* A name too many does no harm, because only a file that the call wrote is cleaned. */
static void read_words(const strings *words, struct binutils_plan *plan, struct mentions *mentions)
{
    const char *previous = "";
    vec_each(word, words) {
        const char *joined = text_after(*word, "--output=");
        if (!joined && (*word)[0] == '-' && (*word)[1] == 'o' && (*word)[2])
            joined = *word + 2;
        if (joined || text_among(previous, "-o --output"))
            vec_push(&mentions->outputs, joined ? joined : *word);
        else if (!plan->links && **word != '-' && watch_can_see(*word))
            vec_push(&mentions->sources, *word);
        if (text_after(*word, "--build-id=0x"))
            plan->pass.keeps_build_id = true;
        previous = *word;
    }
}

/* nasm writes beside the source, and yasm into the working directory. */
static strings default_outputs(const strings *sources)
{
    strings names = strings_split("a.out", " ");
    vec_each(source, sources) {
        vec_push(&names, path_with_extension(*source, ".o"));
        vec_push(&names, path_with_extension(path_base(*source), ".o"));
    }
    return names;
}

static const void *plan_call(const struct tool *tool)
{
    struct binutils_plan *plan = pool_alloc(1, sizeof *plan);
    struct mentions mentions = {0};
    strings words = {0};
    bool applies;
    plan->exec = *exec_plan_new(tool);
    plan->links = tool->role->kind == KIND_LINKER;
    vec_each(word, &tool->arguments)
        response_expand(*word, false, &words);
    read_words(&words, plan, &mentions);
    if (tool->is_nested || words.count < 1 || strings_contain(&words, "--version"))
        return plan;
    if (!exec_plan_find_roots(&plan->exec, &mentions, &applies))
        return NULL;
    const struct settings *settings = &plan->exec.roots.settings;
    if (!applies || !(settings->kinds & MAP_DEBUG))
        return plan;
    if (plan->links && !settings->postlink)
        return plan;
    plan->exec.note = "rewrite: clean the debug data and the symbols of the output";
    plan->pass.rules = plan->exec.roots.rules;
    plan->sources = mentions.sources;
    if (mentions.outputs.count)
        plan->outputs = mentions.outputs;
    else
        plan->outputs = default_outputs(&mentions.sources);
    return plan;
}

/* The rewriter reads only ELF, and leaves loaded strings such as nasm's __FILE__. */
static void check_output(const struct binutils_plan *plan, const char *path, struct shortfalls *shortfalls)
{
    struct span bytes;
    if (!file_map(path, &bytes))
        return;
    vec_each(source, &plan->sources)
        if (map_find(&plan->pass.rules, span_of(*source)) && span_find(bytes, *source))
            shortfalls_add(shortfalls, "%s keeps the path %s: %s", path, *source,
                           elf_is(bytes) ? "it is in loaded data" : "it is not an ELF file");
    file_unmap(bytes);
}

static bool run(const void *data, int *status)
{
    const struct binutils_plan *plan = data;
    const struct settings *settings = &plan->exec.roots.settings;
    if (!plan->outputs.count)
        return exec_plan_run(&plan->exec, status);
    log_line(settings->log, "%s: %s", plan->exec.note, strings_command(&plan->exec.command.words));
    struct watch *watch = watch_start(&plan->outputs);
    if (!process_run(&plan->exec.command, status))
        return false;
    if (*status != 0)
        return true;
    strings written = watch_written(watch);
    struct shortfalls shortfalls = {.settings = settings};
    postlink_clean(&plan->pass, &written, &shortfalls);
    vec_each(path, &written) {
        shortfalls.is_probe |= text_after(path_base(*path), "conftest") != NULL;
        check_output(plan, *path, &shortfalls);
    }
    return shortfalls_settle(&shortfalls, &written);
}

const struct driver binutils_driver = {plan_call, run, exec_plan_explain};
