#include "wrappers/cc/names/by_products.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "wrappers/cc/names/messages.h"
#include "wrappers/output/watch.h"

#include <glob.h>
#include <unistd.h>

/* Of the text files that compilers name after a source or the output. Dumps have a number too. */
static const char extensions[] =
    ".su .ci .i .ii .mi .mii .s .f90 .cui .json .gcc.json .sarif .html .opt.yaml "
    ".stats .ddi .gkd .plist";

struct by_products {
    const struct spelling *spelling;
    const char *output;
    strings added, stems;
    const char *link_stem; /* Starts the names of the by-products of a link; else NULL. */
    aliases aliases;       /* The aliases, with that of the hidden working directory. */
    struct watch *rules, *others;
    /* gcc appends to the file that a variable names, as parallel jobs may, so it gets a private one. */
    const char *shared_rules;
    int private_rules;
};

static const char *program_stem(const struct cmdline *line)
{
    const char *product = cmdline_product(line);
    if (text_equal(path_base(product), "a.out"))
        return path_with_extension(product, "");
    return product;
}

static const char *link_stem(const struct cmdline *line)
{
    const struct argument *prefix = cmdline_last(line, MEANS_BY_PRODUCT_PREFIX);
    if (prefix)
        return prefix->value;
    return text_format("%s.", program_stem(line));
}

static void add_stems(const struct cmdline *line, const char *source, strings *stems)
{
    const struct argument *prefix = cmdline_last(line, MEANS_BY_PRODUCT_PREFIX),
                          *base = cmdline_last(line, MEANS_BY_PRODUCT_BASE);
    const char *product = cmdline_product(line), *name = path_with_extension(path_base(source), "");
    strings starts = {0}, names = {0};
    vec_push(&starts, "");
    vec_push(&starts, path_leading(product));
    if (line->stage == STAGE_LINK)
        vec_push(&starts, text_format("%s-", program_stem(line)));
    if (prefix)
        vec_push(&starts, prefix->value);
    vec_each(argument, &line->arguments) {
        const char *equals = NULL;
        if (argument->meaning == MEANS_NOTHING)
            equals = strchr(argument->text, '=');
        if (equals && path_is_directory(equals + 1))
            vec_push(&starts, text_format("%s/", equals + 1));
    }
    vec_push(&names, name);
    vec_push(&names, path_with_extension(path_base(product), ""));
    if (base) {
        vec_push(&names, base->value);
        vec_push(&names, path_with_extension(base->value, ""));
        vec_push(&names, text_format("%s-%s", base->value, name));
    }
    vec_each(start, &starts) {
        vec_each(each, &names) {
            strings_add_once(stems, text_format("%s%s", *start, *each));
            strings_add_once(stems, text_format("%s%s%s", *start, *each, path_extension(source)));
        }
    }
}

/* Any part of an option that we know little about may be the name of a file that it writes. */
static void add_named_files(const struct argument *argument, strings *files)
{
    if (argument->meaning == MEANS_INPUT)
        return;
    if (argument->row && !(argument->row->sets & (TRAIT_UNKNOWN | TRAIT_BY_PRODUCTS)))
        return;
    for (const char *at = argument->value; *at; at += *at != '\0') {
        strings_add_once(files, at);
        strings_add_once(files, text_copy(at, strcspn(at, ",")));
        at += strcspn(at, "=,");
    }
}

static void divert_shared_rules(struct by_products *expected, strings *environment)
{
    const char *name = "SUNPRO_DEPENDENCIES";
    if (getenv("DEPENDENCIES_OUTPUT"))
        name = "DEPENDENCIES_OUTPUT";
    const char *value = getenv(name);
    if (!value || !call_can(expected->spelling->call, IS_GCC))
        return;
    size_t length = strcspn(value, " ");
    expected->private_rules = file_in_memory(span_of(""));
    expected->shared_rules = text_copy(value, length);
    vec_push(environment,
             text_format("%s=%s%s", name, file_descriptor_name(expected->private_rules), value + length));
}

struct by_products *by_products_expect(const struct spelling *spelling, const char *output,
                                       const strings *added, strings *environment)
{
    const struct call *call = spelling->call;
    struct by_products *expected = pool_alloc(1, sizeof *expected);
    *expected = (struct by_products){.spelling = spelling, .output = output, .added = *added};
    vec_each(alias, &spelling->aliases)
        vec_push(&expected->aliases, *alias);
    vec_push(&expected->aliases,
             (struct alias){ALIAS_HERE "/", text_format("%s/", call->roots.working_directory), ".", -1});

    strings rules = cmdline_dependency_files(&call->line), others = {0};
    vec_each(argument, &call->line.arguments) {
        if (is_source(argument) && call->line.traits & (TRAIT_BY_PRODUCTS | TRAIT_UNKNOWN))
            add_stems(&call->line, argument->value, &expected->stems);
        add_named_files(argument, &others);
    }
    if (call->line.stage == STAGE_LINK && call->line.traits & TRAIT_BY_PRODUCTS)
        expected->link_stem = link_stem(&call->line);
    strings endings = strings_split(extensions, " "), outputs = cmdline_outputs(&call->line), files = {0};
    vec_each(stem, &expected->stems)
        vec_each(ending, &endings)
            vec_push(&others, text_format("%s%s", *stem, *ending));
    vec_each(file, &others)
        if (!strings_contain(&outputs, *file) && !strings_contain(&rules, *file))
            vec_push(&files, *file);
    expected->rules = watch_start(&rules);
    expected->others = watch_start(&files);
    divert_shared_rules(expected, environment);
    if (expected->private_rules < 0)
        return NULL;
    return expected;
}

static const char *quoted(const char *word)
{
    return text_format("\"%s\"", alias_escape(word, ESCAPE_STRING));
}

static struct span restore_command_record(const struct by_products *expected, struct span text)
{
    vec_each(word, &expected->added)
        text = span_replace(text, text_format(", %s", quoted(*word)), "");
    return span_replace(text, quoted(expected->output),
                        quoted(cmdline_product(&expected->spelling->call->line)));
}

static struct span restore_other(const struct by_products *expected, const char *path, struct span text)
{
    const struct argument *record = cmdline_last(&expected->spelling->call->line, MEANS_COMMAND_RECORD);
    if (memchr(text.data, '\0', text.size))
        return text;
    if (record && text_equal(path, record->value))
        text = restore_command_record(expected, text);
    if (text_ends(path, ".su") && call_can(expected->spelling->call, IS_GCC))
        text = messages_restore_debug_names(expected->spelling->call, text);
    bool has_strings =
        span_starts(text, "{") || span_starts(text, "[") || text_among(path_extension(path), ".i .ii .s");
    return alias_restore(&expected->aliases, text, has_strings ? ESCAPE_STRING : ESCAPE_NONE);
}

static bool restore_file(const struct by_products *expected, const char *path, bool holds_rules)
{
    struct buffer old = {0};
    if (!file_read(path, &old))
        return false;
    struct span text;
    if (holds_rules)
        text = messages_restore_rules(expected->spelling, expected->output, buffer_span(&old));
    else
        text = restore_other(expected, path, buffer_span(&old));
    if (span_equal(text, buffer_span(&old)))
        return true;
    return file_write(path, text);
}

static void add_matches(const char *pattern, strings *files)
{
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found) != 0)
        return;
    for (size_t i = 0; i < found.gl_pathc; i++)
        strings_add_once(files, text_format("%s", found.gl_pathv[i]));
    globfree(&found);
}

static bool append_shared_rules(const struct by_products *expected)
{
    struct buffer text = {0};
    if (!file_read_back(expected->private_rules, &text))
        return false;
    if (!text.size)
        return true;
    return file_append(expected->shared_rules,
                       messages_restore_rules(expected->spelling, expected->output, buffer_span(&text)));
}

bool by_products_restore(const struct by_products *expected)
{
    strings rules = watch_written(expected->rules), others = watch_written(expected->others);
    bool may_dump = false;
    vec_each(word, &expected->spelling->call->line.words)
        may_dump |= text_after(*word, "-d") || strstr(*word, "dump");
    vec_each(stem, &expected->stems)
        if (may_dump)
            add_matches(text_format("%s.[0-9][0-9][0-9][a-z].*", globs_literal(*stem)), &others);
    if (expected->link_stem)
        add_matches(text_format("%sltrans*.su", globs_literal(expected->link_stem)), &others);
    vec_each(path, &rules)
        if (!restore_file(expected, *path, true))
            return false;
    vec_each(path, &others)
        if (!restore_file(expected, *path, false))
            return false;
    if (!expected->shared_rules)
        return true;
    return append_shared_rules(expected);
}

void by_products_close(const struct by_products *expected)
{
    if (expected->private_rules > 0)
        close(expected->private_rules);
}

struct span by_products_restore_stdout(const struct by_products *expected, struct span text)
{
    const struct cmdline *line = &expected->spelling->call->line;
    const struct argument *rules = cmdline_last(line, MEANS_DEPENDENCY_FILE),
                          *record = cmdline_last(line, MEANS_COMMAND_RECORD);
    if (rules && cmdline_is_stdout(rules->value))
        return messages_restore_rules(expected->spelling, expected->output, text);
    return restore_other(expected, record && cmdline_is_stdout(record->value) ? record->value : "", text);
}
