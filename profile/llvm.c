#include "profile/llvm.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "profile/kinds.h"

#include <inttypes.h>
#include <unistd.h>

bool llvm_is_profile(struct span head)
{
    if (span_starts(head, "\xfflprof") || span_starts(head, "\x81rforpl\xff"))
        return true;
    return span_starts(head, "\x81Rforpl\xff");
}

struct lines {
    struct span rest;
    bool damaged;
};

/* Past comments and blank lines; "" at the end. */
static const char *next_line(struct lines *lines)
{
    while (lines->rest.size) {
        struct span line = span_take_line(&lines->rest);
        if (line.data[0] != '#' && line.data[0] != '\n')
            return text_copy(line.data, line.size - (line.data[line.size - 1] == '\n'));
    }
    return "";
}

static uint64_t number_in(struct lines *lines, const char *text)
{
    lines->damaged |= !*text || text[strspn(text, "0123456789")];
    return strtoull(text, NULL, 10);
}

static struct value next_number(struct lines *lines)
{
    return (struct value){.number = number_in(lines, next_line(lines))};
}

/* Each site becomes its number of pairs, and then the pairs. */
static void parse_values(struct lines *lines, struct function *function)
{
    const struct kind *kind = kinds_of_llvm((unsigned)next_number(lines).number);
    if ((lines->damaged |= !kind))
        return;
    struct counters counters = {kind->name, {0}};
    for (uint64_t sites = next_number(lines).number; sites && !lines->damaged; sites--) {
        struct value pairs = next_number(lines);
        vec_push(&counters.values, pairs);
        for (; pairs.number && !lines->damaged; pairs.number--) {
            const char *line = next_line(lines), *colon = strrchr(line, ':');
            if (!colon || colon == line) {
                lines->damaged = true;
                return;
            }
            const char *name = text_copy(line, (size_t)(colon - line));
            vec_push(&counters.values, text_equal(kind->name, "sizes")
                                           ? (struct value){.number = number_in(lines, name)}
                                           : (struct value){.function = name});
            vec_push(&counters.values, (struct value){.number = number_in(lines, colon + 1)});
        }
    }
    vec_push(&function->counters, counters);
}

/* MC/DC coverage has a bit for each combination of conditions that was seen. */
static void parse_bitmap(struct lines *lines, uint64_t count, struct function *function)
{
    struct counters bitmap = {"bitmap", {0}};
    for (; count && !lines->damaged; count--) {
        const char *digits = text_after(next_line(lines), "0x");
        lines->damaged |= !digits || !*digits || digits[strspn(digits, "0123456789abcdefABCDEF")];
        vec_push(&bitmap.values, (struct value){.number = digits ? strtoull(digits, NULL, 16) : 0});
    }
    vec_push(&function->counters, bitmap);
}

/* The order in which functions first ran serves only `llvm-profdata order`. No compile reads it. */
static void skip_traces(struct lines *lines)
{
    uint64_t traces = next_number(lines).number;
    next_number(lines); /* How many were seen before sampling. */
    for (; traces && !lines->damaged; traces--) {
        next_number(lines); /* The weight. */
        next_line(lines);
    }
}

bool llvm_parse_text(struct span text, struct recording *recording)
{
    struct lines lines = {text, false};
    struct object program = {.name = RECORDING_PROGRAM};
    const char *line = next_line(&lines);
    for (; line[0] == ':'; line = next_line(&lines)) {
        if (text_equal(line, ":temporal_prof_traces"))
            skip_traces(&lines);
        else
            vec_push(&recording->flags, line + 1);
    }
    const char *name = "";
    while (*line && !lines.damaged) {
        struct function function = {name = line, "", .checksum = next_number(&lines).number};
        struct counters arcs = {"arcs", {0}};
        for (uint64_t count = next_number(&lines).number; count && !lines.damaged; count--)
            vec_push(&arcs.values, next_number(&lines));
        vec_push(&function.counters, arcs);
        line = next_line(&lines);
        if (line[0] == '$') {
            parse_bitmap(&lines, number_in(&lines, line + 1), &function);
            line = next_line(&lines);
        }
        if (*line && !line[strspn(line, "0123456789")]) {
            for (uint64_t kinds = number_in(&lines, line); kinds && !lines.damaged; kinds--)
                parse_values(&lines, &function);
            line = next_line(&lines);
        }
        vec_push(&program.functions, function);
    }
    vec_push(&recording->objects, program);
    if (lines.damaged)
        return fail("llvm-profdata wrote a text that this rbcc does not know, near the function %s", name);
    return true;
}

static bool write_values(const struct counters *counters, struct buffer *out)
{
    const struct value *values = counters->values.at;
    struct buffer sites = {0};
    size_t count = 0;
    for (size_t at = 0; at < counters->values.count; count++) {
        uint64_t pairs = values[at++].number;
        if (pairs > (counters->values.count - at) / 2)
            return false;
        for (buffer_format(&sites, "%" PRIu64 "\n", pairs); pairs; pairs--, at += 2)
            buffer_format(&sites, "%s:%" PRIu64 "\n",
                          values[at].function ? values[at].function
                                              : text_format("%" PRIu64, values[at].number),
                          values[at + 1].number);
    }
    buffer_format(out, "%d\n%zu\n%s", kinds_find(counters->kind)->llvm_number, count, buffer_string(&sites));
    return kinds_find(counters->kind)->llvm_number >= 0;
}

static bool write_function(const struct function *function, struct buffer *out)
{
    const struct counters *arcs = function->counters.at;
    if (!arcs || !text_equal(arcs->kind, "arcs"))
        return false;
    buffer_format(out, "\n%s\n%" PRIu64 "\n%zu\n", function->name, function->checksum, arcs->values.count);
    vec_each(value, &arcs->values)
        buffer_format(out, "%" PRIu64 "\n", value->number);
    size_t first = 1;
    if (function->counters.count > 1 && text_equal(arcs[1].kind, "bitmap")) {
        buffer_format(out, "$%zu\n", arcs[first].values.count);
        vec_each(value, &arcs[first].values)
            buffer_format(out, "0x%" PRIx64 "\n", value->number);
        first++;
    }
    if (function->counters.count > first)
        buffer_format(out, "%zu\n", function->counters.count - first);
    for (size_t i = first; i < function->counters.count; i++)
        if (!write_values(&function->counters.at[i], out))
            return false;
    return true;
}

/* Only the llvm-profdata of clang's own release reads its raw profiles. */
static const char *find_profdata(const struct recording *recording, const char *compiler)
{
    const char *version = text_after(text_or(recording->compiler, ""), "clang "),
               *physical = compiler ? path_physical(compiler) : NULL;
    const char *named = getenv("LLVM_PROFDATA"),
               *beside = physical ? path_join(path_directory(physical), "llvm-profdata") : NULL;
    const char *versioned = NULL;
    if (version)
        versioned = text_format("llvm-profdata-%.*s", (int)strspn(version, "0123456789"), version);
    if (named && *named)
        return named;
    if (beside && process_is_executable(beside))
        return beside;
    if (versioned && process_search(versioned).count)
        return versioned;
    return "llvm-profdata";
}

static bool merge(const char *profdata, const strings *arguments)
{
    struct command command = {0};
    struct buffer said = {0};
    int status;
    vec_push(&command.words, profdata);
    vec_push(&command.words, "merge");
    strings_append(&command.words, arguments);
    /* It only warns about a damaged file among sound ones. */
    bool ran = process_gather(&command, &said, &status);
    if (said.size)
        return fail("%s: %.*s", path_base(profdata), (int)strcspn(said.data, "\n"), said.data);
    return ran;
}

bool llvm_read(const strings *paths, struct recording *recording)
{
    strings arguments = strings_split("--text -o", " ");
    struct buffer text = {0};
    int output = file_in_memory(span_of(""));
    if (output < 0)
        return false;
    const char *name = text_format("/proc/self/fd/%d", output);
    vec_push(&arguments, name);
    vec_each(path, paths)
        vec_push(&arguments, text_format("--weighted-input=1,%s", *path));
    bool done = merge(find_profdata(recording, NULL), &arguments) && file_read(name, &text);
    close(output);
    return done && llvm_parse_text(buffer_span(&text), recording);
}

bool llvm_write(const struct recording *recording, const char *compiler, const char *path)
{
    struct buffer text = {0};
    vec_each(flag, &recording->flags)
        buffer_format(&text, ":%s\n", *flag);
    vec_each(object, &recording->objects)
        vec_each(function, &object->functions)
            if (!write_function(function, &text))
                return fail("the counters of %s are damaged", function->name);
    int input = file_in_memory(buffer_span(&text));
    if (input < 0)
        return false;
    strings arguments = strings_split(text_format("/proc/self/fd/%d -o", input), " ");
    vec_push(&arguments, path);
    bool done = merge(find_profdata(recording, compiler), &arguments);
    close(input);
    return done;
}
