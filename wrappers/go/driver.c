#include "wrappers/go/driver.h"

#include "common/base/hash.h"
#include "common/base/version.h"
#include "wrappers/output/exec_plan.h"

/* One go command that builds something to keep. */
struct go_call {
    const struct tool *tool;
    strings before, after; /* The command's words before and after the place for our flags. */
    strings flags;         /* The flags of GOFLAGS. */
    const char *preprocessor_flags, *other_cgo_flags;
};

/* `go run` and plain `go test` keep nothing, and tests find their data by their own paths. */
static bool split_call(const strings *words, struct go_call *call)
{
    size_t at = 0;
    bool has_command = false, builds = false;
    for (; at < words->count; at++) {
        const char *word = words->at[at];
        /* -C must stay the first flag, before the command or after it. */
        if (text_among(word, "-C --C")) {
            at++;
        } else if (!has_command && word[0] != '-') {
            has_command = true;
            builds = text_among(word, "build install") ||
                     (text_equal(word, "test") && strings_contain(words, "-c"));
        } else if (!text_after(word, "-C=") && !text_after(word, "--C=")) {
            break;
        }
    }
    if (at > words->count)
        return false;
    call->before = (strings){words->at, at, 0};
    call->after = (strings){words->at + at, words->count - at, 0};
    return builds;
}

/* Runs go with another command in place of the caller's. */
static bool ask(const struct go_call *call, const char *name, const strings *more, struct buffer *said)
{
    strings words = {0};
    int status;
    vec_each(word, &call->before) {
        bool is_directory = word > call->before.at && text_among(word[-1], "-C --C");
        vec_push(&words, **word == '-' || is_directory ? *word : name);
    }
    strings_append(&words, more);
    struct command command = tool_command(call->tool, &words);
    return process_gather(&command, said, &status);
}

static const char *take_value(struct span *rest)
{
    struct span line = span_take_line(rest);
    return text_copy(line.data, line.size - (line.size && line.data[line.size - 1] == '\n'));
}

/* As go splits GOFLAGS: a word may stand in quotes of either kind, and nothing is escaped. */
static strings split_flags(const char *text)
{
    static const char blanks[] = " \t\r\n";
    strings words = {0};
    while (*(text += strspn(text, blanks))) {
        const char *close = NULL;
        if (*text == '"' || *text == '\'')
            close = strchr(text + 1, *text);
        if (close) {
            vec_push(&words, text_copy(text + 1, (size_t)(close - text) - 1));
            text = close + 1;
        } else {
            vec_push(&words, text_copy(text, strcspn(text, blanks)));
            text += strcspn(text, blanks);
        }
    }
    return words;
}

/* Variables can also be set with `go env -w`, and ours must extend those. */
static bool read_environment(struct go_call *call)
{
    strings names = strings_split("GOFLAGS CGO_CPPFLAGS CGO_CFLAGS CGO_CXXFLAGS CGO_FFLAGS CGO_LDFLAGS", " ");
    struct buffer said = {0};
    if (!ask(call, "env", &names, &said))
        return false;
    struct span rest = buffer_span(&said);
    while (span_starts(rest, "go: ") || span_starts(rest, "warning: "))
        span_take_line(&rest);
    call->flags = split_flags(take_value(&rest));
    call->preprocessor_flags = take_value(&rest);
    call->other_cgo_flags = text_copy(rest.data, rest.size);
    return true;
}

static const char *flag_value(const char *word, const char *name)
{
    const char *rest = NULL;
    if (word[0] == '-')
        rest = text_after(word + 1 + (word[1] == '-'), name);
    if (rest && (!*rest || *rest == '='))
        return rest;
    return NULL;
}

static bool has_flag(const strings *words, const char *name)
{
    vec_each(word, words)
        if (flag_value(*word, name))
            return true;
    return false;
}

/* Go hashes cgo's flags into the build ID, with ${SRCDIR} expanded, even under -trimpath. */
static bool hashes_a_root(const struct go_call *call, const map *rules)
{
    if (map_may_occur(rules, span_of(call->preprocessor_flags)))
        return true;
    if (map_may_occur(rules, span_of(call->other_cgo_flags)))
        return true;
    strings words = strings_split(
        "-e -deps -f={{.CgoCPPFLAGS}}{{.CgoCFLAGS}}{{.CgoCXXFLAGS}}{{.CgoFFLAGS}}{{.CgoLDFLAGS}}"
        "{{range.CgoPkgConfig}}pkg-config{{end}}",
        " ");
    for (size_t i = 0; i < call->after.count; i++) {
        const char *word = call->after.at[i], *output = flag_value(word, "o");
        if (output)
            i += !*output;
        else if (word[0] == '-' && map_may_occur(rules, span_of(word)))
            return true;
        else if (!text_equal(word, "-c"))
            vec_push(&words, word);
    }
    struct buffer said = {0};
    if (!ask(call, "list", &words, &said))
        return true;
    /* pkg-config's answer is not listed, and may come from the build tree. */
    const char *search = getenv("PKG_CONFIG_PATH");
    if (search && map_may_occur(rules, span_of(search)) && span_find(buffer_span(&said), "pkg-config"))
        return true;
    return map_may_occur(rules, buffer_span(&said));
}

static const char *without_build_id(const char *flags)
{
    if (strstr(flags, "-buildid"))
        return flags;
    return text_format("%s -buildid=", flags);
}

/* The last -ldflags replaces all before it, those of GOFLAGS too, so each of the caller's is extended. */
static void drop_build_id(const struct go_call *call, strings *ours, strings *after)
{
    const char *inherited = "-ldflags=-buildid=";
    vec_each(flag, &call->flags)
        if (flag_value(*flag, "ldflags"))
            inherited = without_build_id(*flag);
    vec_push(ours, inherited);
    for (size_t i = 0; i < after->count; i++) {
        const char *value = flag_value(after->at[i], "ldflags");
        if (!value || (!*value && ++i == after->count))
            continue;
        const char *flags;
        if (*value)
            flags = value + 1;
        else
            flags = after->at[i];
        if (*flags)
            after->at[i] = without_build_id(after->at[i]);
        else
            after->at[i] = text_format("%s-buildid=", after->at[i]);
    }
}

/* Go's cache cannot see that the C compiler is wrapped, but it does hash cgo's flags. */
static const char *cache_mark(const struct roots *roots)
{
    strings parts = strings_split(RBCC_VERSION, " ");
    vec_each(rule, &roots->rules)
        strings_add_once(&parts, rule->to);
    strings_sort(&parts);
    strings_append(&parts, &roots->settings.defines);
    strings_append(&parts, &roots->settings.exclude);
    vec_push(&parts, text_format("%u", roots->settings.kinds));
    return text_format("-Urbcc_%s", hash_name(span_of(strings_join(&parts, "\n"))));
}

static const void *plan_call(const struct tool *tool)
{
    struct exec_plan *plan = exec_plan_new(tool);
    struct go_call call = {.tool = tool};
    bool applies;
    if (!split_call(&tool->arguments, &call))
        return plan;
    if (!exec_plan_find_roots(plan, &(struct mentions){0}, &applies))
        return NULL;
    /* If go cannot even say its settings, the build fails too, and says why. */
    if (!applies || !read_environment(&call))
        return plan;
    strings words = {0}, after = {0};
    strings_append(&words, &call.before);
    strings_append(&after, &call.after);
    plan->note = "flags: trim the paths, and keep cgo's objects apart in the cache";
    if (plan->roots.settings.kinds == MAP_BOTH && !has_flag(&call.flags, "trimpath"))
        vec_push(&words, "-trimpath");
    if (hashes_a_root(&call, &plan->roots.rules)) {
        plan->note = "flags: trim the paths, and leave out the build ID, which would hash a root";
        drop_build_id(&call, &words, &after);
    }
    strings_append(&words, &after);
    plan->command = tool_command(tool, &words);
    vec_push(&plan->command.environment,
             text_format("CGO_CPPFLAGS=%s %s", call.preprocessor_flags, cache_mark(&plan->roots)));
    return plan;
}

const struct driver go_driver = {plan_call, exec_plan_run, exec_plan_explain};
