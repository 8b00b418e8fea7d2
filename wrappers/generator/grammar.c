#include "wrappers/generator/grammar.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <getopt.h>

enum use {
    USE_NONE = 256,
    USE_QUERY,
    USE_OUTPUT,
    USE_OTHER_OUTPUT,
    USE_PREFIX,
    USE_STDOUT,
    USE_REPORT,
    USE_LANGUAGE,
    USE_MAP
};

/* The tools' own getopt_long accepts abbreviations, so the same function reads their options here. */
#define OPTION(name, argument, use)                                                                          \
    {                                                                                                        \
        name, argument##_argument, NULL, USE_##use                                                           \
    }
#define QUERIES OPTION("help", no, QUERY), OPTION("version", no, QUERY)

static const struct option yacc_options[] = {
    QUERIES,
    OPTION("print-localedir", no, QUERY),
    OPTION("print-datadir", no, QUERY),
    OPTION("output-file", required, OUTPUT),
    OPTION("defines", optional, OTHER_OUTPUT),
    OPTION("header", optional, OTHER_OUTPUT),
    OPTION("file-prefix", required, PREFIX),
    OPTION("file-prefix-map", required, MAP),
    OPTION("graph", optional, REPORT),
    OPTION("xml", optional, REPORT),
    OPTION("html", optional, REPORT),
    OPTION("language", required, LANGUAGE),
    OPTION("skeleton", required, LANGUAGE),
    OPTION("define", required, NONE),
    OPTION("force-define", required, NONE),
    OPTION("name-prefix", required, NONE),
    OPTION("report", required, NONE),
    OPTION("report-file", required, NONE),
    {0},
};
static const struct option flex_options[] = {
    QUERIES,
    OPTION("outfile", required, OUTPUT),
    OPTION("header-file", required, OTHER_OUTPUT),
    OPTION("prefix", required, PREFIX),
    OPTION("stdout", no, STDOUT),
    OPTION("skel", required, NONE),
    OPTION("yyclass", required, NONE),
    {0},
};
static const struct option re2c_options[] = {
    QUERIES,
    OPTION("vernum", no, QUERY),
    OPTION("output", required, OUTPUT),
    OPTION("header", required, OTHER_OUTPUT),
    OPTION("type-header", required, OTHER_OUTPUT),
    OPTION("depfile", required, NONE),
    {0},
};
static const struct option gperf_options[] = {QUERIES, OPTION("output-file", required, OUTPUT), {0}};

static const struct dialect {
    const struct option *long_options;
    const char *short_options;
    const char *letters[USE_MAP - USE_NONE]; /* The options' letters for each use after USE_NONE. */
} dialects[] = {
    [KIND_YACC] = {yacc_options,
                   "-:b:D:f::F:g::hH::I:L:M:o:p:r:S:T::VW::x::",
                   {"hV", "o", "H", "b", "", "gx", "LS", "M"}},
    [KIND_FLEX] = {flex_options, "-:C::D:ho:P:S:tV", {"hV", "o", "", "P", "t"}},
    [KIND_RE2C] = {re2c_options, "-:hI:o:t:vVW::", {"hvV", "o", "t"}},
    [KIND_GPERF] = {gperf_options, "-:e:F:hH:i:j:k:K:L:m:N:Q:s:S:vW:Z:", {"hv"}},
};

static int use_of(const struct dialect *dialect, int found)
{
    for (size_t i = 0; found < USE_NONE && i < COUNT(dialect->letters); i++)
        if (dialect->letters[i] && strchr(dialect->letters[i], found))
            return USE_QUERY + (int)i;
    return found;
}

/* bison prefers the first of its maps. perf passes `=`, which maps nothing to nothing. */
static bool add_own_map(struct grammar *grammar, const char *value)
{
    const char *equals = strchr(value, '=');
    if (!equals)
        return fail("invalid argument '%s' for --file-prefix-map; expected OLD=NEW", value);
    if (text_equal(value, "="))
        return true;
    map_add_weakest(&grammar->own_maps, "", "", NULL);
    grammar->own_maps.at[0] = (struct rule){
        text_copy(value, (size_t)(equals - value)), equals + 1, true, false, "the command line", false};
    return true;
}

/* Removes the map that getopt has just read, which may end a cluster such as -dMa=b. */
static void remove_map(const char **kept, char *const *words)
{
    size_t last = (size_t)optind - 1, first = optarg == words[last] ? last - 1 : last;
    size_t before = 0;
    if (words[first][1] != '-')
        before = strcspn(words[first], "M");
    kept[last] = NULL;
    if (before > 1)
        kept[first] = text_copy(words[first], before);
    else
        kept[first] = NULL;
}

static void note_option(struct grammar *grammar, int use, const char *value)
{
    grammar->is_query |= use == USE_QUERY;
    grammar->to_stdout |= use == USE_STDOUT;
    grammar->wants_reports |= use == USE_REPORT;
    if (!value)
        return;
    if (use == USE_OUTPUT || use == USE_OTHER_OUTPUT || use == USE_REPORT)
        vec_push(&grammar->named_outputs, value);
    if (use == USE_OUTPUT)
        grammar->output = value;
    if (use == USE_PREFIX)
        grammar->prefix = value;
    if (use == USE_LANGUAGE)
        grammar->language = value;
}

static void note_input(struct grammar *grammar, const char *name)
{
    struct span text;
    grammar->names_input |= !text_equal(name, "-");
    if (!path_exists(name))
        return;
    vec_push(&grammar->inputs, name);
    if (!file_map(name, &text))
        return;
    buffer_add(&grammar->text, text.data, text.size);
    buffer_byte(&grammar->text, '\n');
    file_unmap(text);
}

bool grammar_parse(struct grammar *grammar, enum tool_kind kind, const strings *arguments)
{
    *grammar = (struct grammar){.kind = kind};
    const struct dialect *dialect = &dialects[kind];
    strings words = {0}, kept = {0};
    vec_push(&words, "");
    strings_append(&words, arguments);
    strings_append(&kept, &words);
    char *const *argv = (char *const *)words.at;

    optind = 0;
    for (int found; (found = getopt_long((int)words.count, argv, dialect->short_options,
                                         dialect->long_options, NULL)) >= 0;) {
        int use = use_of(dialect, found);
        const char *value = text_or(optarg, "");
        /* byacc's -H takes the next word, where bison's takes none. */
        if (found == 'H' && kind == KIND_YACC && !optarg && (size_t)optind + 1 < words.count)
            note_option(grammar, use, argv[optind]);
        if (found == 1)
            note_input(grammar, value);
        else if (use == USE_MAP && !add_own_map(grammar, value))
            return false;
        else if (use == USE_MAP)
            remove_map(kept.at, argv);
        else
            note_option(grammar, use, optarg);
    }
    for (size_t i = (size_t)optind; i < words.count; i++)
        note_input(grammar, words.at[i]);
    for (size_t i = 1; i < kept.count; i++)
        if (kept.at[i])
            vec_push(&grammar->arguments, kept.at[i]);
    return true;
}

/* The values of `key = "value"` on the lines that hold `mark`. */
static strings directives(const struct grammar *grammar, const char *mark, const char *key)
{
    strings values = {0};
    for (struct span rest = buffer_span(&grammar->text); rest.size;) {
        struct span whole = span_take_line(&rest);
        if (!memchr(whole.data, mark[0], whole.size) || !memchr(whole.data, '"', whole.size))
            continue;
        const char *at = strcasestr(text_copy(whole.data, whole.size), mark);
        while (at && (at = strcasestr(at, key))) {
            at += strlen(key);
            at += strspn(at, " \t=");
            if (*at == '"')
                vec_push(&values, text_copy(at + 1, strcspn(at + 1, "\"\r\n")));
        }
    }
    return values;
}

static void add_names(strings *names, const char *stem, const char *endings)
{
    strings each = strings_split(endings, " ");
    vec_each(ending, &each)
        vec_push(names, text_format("%s%s", stem, *ending));
}

static void add_flex_outputs(const struct grammar *grammar, strings *names)
{
    strings outputs = directives(grammar, "%option", "outfile"),
            prefixes = directives(grammar, "%option", "prefix");
    strings headers = directives(grammar, "%option", "header"),
            more = directives(grammar, "%option", "header-file");
    strings_append(names, &outputs);
    strings_append(names, &headers);
    strings_append(names, &more);
    /* The directives above may stand in a comment, so the default names stay possible. */
    vec_push(&prefixes, text_or(grammar->prefix, "yy"));
    vec_each(prefix, &prefixes)
        if (!grammar->output && !grammar->to_stdout)
            add_names(names, text_format("lex.%s", *prefix), ".c .cc");
}

static void add_byacc_outputs(const struct grammar *grammar, strings *names)
{
    const char *stem = text_or(grammar->prefix, "y");
    if (grammar->output) {
        stem = path_with_extension(grammar->output, "");
        add_names(names, stem, ".h .i");
        if (text_ends(stem, ".tab"))
            stem = path_with_extension(stem, "");
    }
    add_names(names, stem, ".tab.c .tab.h .tab.i .code.c .dot");
}

static void add_re2c_outputs(const struct grammar *grammar, strings *names)
{
    strings headers = directives(grammar, "re2c:", "header");
    vec_each(header, &headers)
        vec_push(names, path_join(path_directory(text_or(grammar->output, "")), *header));
}

strings grammar_possible_outputs(const struct grammar *grammar)
{
    static void (*const finders[KIND_GPERF + 1])(const struct grammar *, strings *) = {
        [KIND_YACC] = add_byacc_outputs, [KIND_FLEX] = add_flex_outputs, [KIND_RE2C] = add_re2c_outputs};
    strings names = {0};
    strings_append(&names, &grammar->named_outputs);
    if (finders[grammar->kind])
        finders[grammar->kind](grammar, &names);
    return names;
}

strings grammar_possible_reports(const struct grammar *grammar)
{
    strings names = {0};
    if (!grammar->wants_reports)
        return names;
    strings parsers = directives(grammar, "%output", "%output"),
            stems = directives(grammar, "%file", "prefix");
    if (grammar->output)
        vec_push(&parsers, grammar->output);
    if (grammar->prefix)
        vec_push(&stems, grammar->prefix);
    if (!parsers.count && !stems.count) {
        vec_push(&stems, "y");
        vec_each(input, &grammar->inputs)
            vec_push(&parsers, path_base(*input));
    }
    vec_each(parser, &parsers) {
        const char *stem = path_with_extension(*parser, "");
        vec_push(&stems, text_copy(stem, strlen(stem) -
                                             (text_ends(stem, ".tab") || text_ends(stem, "_tab") ? 4 : 0)));
    }
    vec_each(stem, &stems)
        add_names(&names, *stem, ".dot .gv .xml .html");
    strings_append(&names, &grammar->named_outputs);
    return names;
}

bool grammar_may_be_foreign(const struct grammar *grammar)
{
    strings choices = directives(grammar, "%language", "%language"),
            skeletons = directives(grammar, "%skeleton", "%skeleton");
    strings_append(&choices, &skeletons);
    if (grammar->language)
        vec_push(&choices, grammar->language);
    vec_each(choice, &choices)
        if (!text_among(*choice, "c C c++ C++ yacc.c glr.c lalr1.cc glr.cc glr2.cc"))
            return true;
    return !grammar->text.size;
}
