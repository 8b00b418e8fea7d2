#include "wrappers/rustc/driver.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "wrappers/output/exec_plan.h"

#include <unistd.h>

struct rustc_plan {
    struct exec_plan exec;
    bool restores_messages;
};

static struct mentions mentions_in(const strings *words)
{
    struct mentions mentions = {0};
    const char *previous = "";
    vec_each(word, words) {
        if (text_equal(previous, "--out-dir"))
            vec_push(&mentions.outputs, path_join(*word, "any"));
        else if (text_equal(previous, "-o"))
            vec_push(&mentions.outputs, *word);
        else if (**word != '-' && text_ends(*word, ".rs"))
            vec_push(&mentions.sources, *word);
        previous = *word;
    }
    return mentions;
}

static bool has_option(const strings *words, const char *start)
{
    vec_each(word, words)
        if (text_after(*word, start))
            return true;
    return false;
}

static const void *plan_call(const struct tool *tool)
{
    struct rustc_plan *plan = pool_alloc(1, sizeof *plan);
    struct mentions mentions = mentions_in(&tool->arguments);
    bool applies;
    plan->exec = *exec_plan_new(tool);
    if (!mentions.sources.count && !has_option(&tool->arguments, "@"))
        return plan;
    if (!exec_plan_find_roots(&plan->exec, &mentions, &applies))
        return NULL;
    if (applies && plan->exec.roots.settings.kinds != MAP_BOTH)
        plan->exec.note =
            "untouched: rustc's one flag maps file!() and debug names alike, and RBCC_MAP wants only one";
    if (!applies || plan->exec.roots.settings.kinds != MAP_BOTH)
        return plan;

    /* The last map wins, so the caller's own still do. rustup takes a +toolchain only as the first word. */
    strings words = {0}, rest = tool->arguments;
    if (rest.at[0][0] == '+') {
        vec_push(&words, rest.at[0]);
        rest = (strings){rest.at + 1, rest.count - 1, 0};
    }
    vec_each(rule, &plan->exec.roots.rules)
        if (*rule->from && !strchr(rule->to, '='))
            vec_push(&words, text_format("--remap-path-prefix=%s=%s", rule->from, rule->to));
    strings_append(&words, &rest);
    plan->exec.command = tool_command(tool, &words);
    plan->exec.note = "flags: pass each map to the compiler";
    /* cargo reads its messages while it runs, and names the workspace's sources relatively. */
    plan->restores_messages =
        mentions.sources.count && map_find(&plan->exec.roots.rules, span_of(mentions.sources.at[0])) &&
        !has_option(&rest, "--error-format") && !has_option(&rest, "--remap-path-prefix");
    return plan;
}

/* The flag maps the places in diagnostics too. */
static void restore_place(const map *rules, struct span line, struct buffer *out)
{
    const char *arrow = span_find(line, "--> ");
    if (!arrow)
        arrow = span_find(line, "::: ");
    size_t start = line.size;
    if (arrow)
        start = (size_t)(arrow - line.data) + strlen("--> ");
    if (span_starts(span_from(line, start), "\033[0m"))
        start += strlen("\033[0m");
    buffer_add(out, line.data, start);
    const char *place = text_copy(line.data + start, line.size - start);
    for (size_t i = rules->count; arrow && i-- > 0;) {
        const char *rest = path_inside(place, rules->at[i].to);
        if (!rest)
            continue;
        if (path_exists(path_join(rules->at[i].from, text_copy(rest, strcspn(rest, ":"))))) {
            place = path_join(rules->at[i].from, rest);
            break;
        }
    }
    buffer_text(out, place);
}

static bool run(const void *data, int *status)
{
    const struct rustc_plan *plan = data;
    if (!plan->restores_messages)
        return exec_plan_run(&plan->exec, status);
    struct buffer said = {0}, restored = {0};
    struct command command = plan->exec.command;
    command.captured = &said;
    command.captures_errors = true;
    if (!process_run(&command, status))
        return false;
    for (struct span rest = buffer_span(&said); rest.size;)
        restore_place(&plan->exec.roots.rules, span_take_line(&rest), &restored);
    file_write_descriptor(STDERR_FILENO, buffer_span(&restored));
    return true;
}

const struct driver rustc_driver = {plan_call, run, exec_plan_explain};
