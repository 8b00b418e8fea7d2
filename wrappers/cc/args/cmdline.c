#include "wrappers/cc/args/cmdline.h"

#include "common/os/path.h"
#include "wrappers/cc/args/option_names.h"
#include "wrappers/tool/response.h"

/* A word as one program will see it. */
struct token {
    const char *text;
    size_t first_word; /* The word of the -Xclang before the argument, if there is one. */
    struct place place;
};

typedef VEC(struct token) tokens;

static const struct {
    enum trait trait;
    enum stage stage;
} stages[] = {
    {TRAIT_QUERY, STAGE_QUERY},
    {TRAIT_ONLY_DEPENDENCIES, STAGE_DEPENDENCIES},
    {TRAIT_ONLY_PREPROCESS, STAGE_PREPROCESS},
    {TRAIT_ONLY_SYNTAX, STAGE_SYNTAX},
    {TRAIT_ONLY_COMPILE, STAGE_COMPILE},
    {TRAIT_ONLY_ASSEMBLE, STAGE_ASSEMBLE},
};

/* Reads the argument at `*next` and moves past it. False if its value is missing. */
static bool take_argument(const tokens *all, size_t *next, bool inner, struct argument *argument)
{
    struct token token = all->at[(*next)++];
    const struct option_row *row = options_find(token.text, inner);
    *argument = (struct argument){row,           row ? row->meaning : MEANS_NOTHING, token.text,
                                  .value = "",   .first_word = token.first_word,     .start = token.place,
                                  .inner = inner};
    size_t skip = 0;
    if (row)
        skip = strlen(row->name);
    if (row && !token.text[skip] && (row->shape == SHAPE_SEPARATE || row->shape == SHAPE_EITHER)) {
        unsigned count = option_names_value_count(token.text);
        *next += count > 1 ? count : 1;
        if (*next > all->count)
            return false;
        token = all->at[*next - 1];
        skip = 0;
    }
    argument->value = token.text + skip;
    argument->place = (struct place){token.place.word, token.place.offset + skip, token.place.length - skip};
    return true;
}

static void add_inner_tokens(tokens *inner, const struct argument *carrier)
{
    struct place place = carrier->place;
    const char *separators = "";
    if (carrier->meaning == MEANS_OPTION_LIST)
        separators = ",";
    for (const char *rest = carrier->value;; rest += place.length + 1, place.offset += place.length + 1) {
        place.length = strcspn(rest, separators);
        vec_push(inner, (struct token){text_copy(rest, place.length), carrier->first_word, place});
        if (!rest[place.length])
            return;
    }
}

static void parse_inner(struct cmdline *line, const tokens *inner)
{
    struct argument argument;
    for (size_t next = 0; next < inner->count && take_argument(inner, &next, true, &argument);) {
        static const unsigned understood = TRAIT_DEPENDENCIES | TRAIT_DEPENDENCY_TARGET | TRAIT_BY_PRODUCTS |
                                           TRAIT_REAL_NAMES | TRAIT_SANITIZER;
        bool changes_the_work = argument.meaning == MEANS_STAGE || argument.meaning == MEANS_OUTPUT;
        if (changes_the_work)
            argument.meaning = MEANS_NOTHING;
        if (changes_the_work || !argument.row || argument.row->sets & ~understood)
            line->traits |= TRAIT_UNKNOWN;
        if (argument.row)
            line->traits |= argument.row->sets & understood;
        vec_push(&line->arguments, argument);
    }
}

static void note_input(struct cmdline *line, struct argument *argument, const char *named)
{
    argument->meaning = MEANS_INPUT;
    argument->named_language = named;
    if (named)
        argument->language = language_named(named);
    else
        argument->language = language_of_file(argument->value);
    if (!argument->language && text_equal(argument->value, "-"))
        argument->language = LANGUAGE_C;
    line->languages |= argument->language;
    line->source_count += argument->language != LANGUAGE_NONE;
}

static bool parse_words(struct cmdline *line)
{
    tokens outer = {0}, inner = {0};
    for (size_t i = 0; i < line->words.count; i++)
        vec_push(&outer, (struct token){line->words.at[i], i, {i, 0, strlen(line->words.at[i])}});
    const char *named = NULL;
    for (size_t next = 0; next < outer.count;) {
        struct argument argument;
        /* clang takes all that follows for inputs, and so it would our flags. */
        if (text_equal(outer.at[next].text, "--") && line->options_end == SIZE_MAX) {
            line->options_end = next++;
            line->traits |= TRAIT_UNKNOWN;
            continue;
        }
        if (!take_argument(&outer, &next, false, &argument))
            return false;
        if (line->options_end != SIZE_MAX && argument.text[0] == '-' && argument.text[1])
            return false;
        if (argument.row)
            line->traits = (line->traits | argument.row->sets) & ~argument.row->clears;
        else if (argument.text[0] != '-' || !argument.text[1])
            note_input(line, &argument, named);
        else
            line->traits |= TRAIT_UNKNOWN;

        if (argument.meaning == MEANS_LANGUAGE) {
            if (language_named(argument.value))
                named = argument.value;
            else
                named = NULL;
        }
        if (argument.meaning == MEANS_OUTPUT)
            line->output = argument.value;
        if (argument.meaning == MEANS_ONE_MORE_OPTION || argument.meaning == MEANS_OPTION_LIST)
            add_inner_tokens(&inner, &argument);
        else
            vec_push(&line->arguments, argument);
    }
    parse_inner(line, &inner);
    return true;
}

static enum stage stage_of(const struct cmdline *line)
{
    const struct argument *input = cmdline_last(line, MEANS_INPUT);
    if (line->output && line->source_count > 1 && line->traits & (TRAIT_ONLY_COMPILE | TRAIT_ONLY_ASSEMBLE))
        return STAGE_QUERY;
    if (!input && !cmdline_last(line, MEANS_LINKER_INPUT))
        return STAGE_QUERY;
    /* The usual way to ask for the include path. */
    if (input && line->traits & TRAIT_VERBOSE && line->traits & TRAIT_ONLY_PREPROCESS &&
        text_among(input->value, "- /dev/null"))
        return STAGE_QUERY;
    for (size_t i = 0; i < COUNT(stages); i++)
        if (line->traits & stages[i].trait)
            return stages[i].stage;
    if (line->languages == LANGUAGE_HEADER)
        return STAGE_ASSEMBLE;
    return STAGE_LINK;
}

void cmdline_parse(struct cmdline *line, const strings *given, bool quotes_as_shell)
{
    *line = (struct cmdline){.given = *given, .options_end = SIZE_MAX};
    vec_each(word, given) {
        if (!response_expand(*word, quotes_as_shell, &line->words))
            return;
        vec_push(&line->ends, line->words.count);
    }
    if (parse_words(line))
        line->stage = stage_of(line);
}

struct cmdline cmdline_copy(const struct cmdline *line)
{
    struct cmdline copy = *line;
    memset(&copy.arguments, 0, sizeof copy.arguments);
    vec_each(argument, &line->arguments)
        vec_push(&copy.arguments, *argument);
    return copy;
}

struct argument *cmdline_last(const struct cmdline *line, enum meaning meaning)
{
    for (size_t i = line->arguments.count; i-- > 0;)
        if (line->arguments.at[i].meaning == meaning)
            return &line->arguments.at[i];
    return NULL;
}

struct argument *cmdline_source(const struct cmdline *line)
{
    vec_each(argument, &line->arguments)
        if (is_source(argument))
            return argument;
    return NULL;
}

static const char *default_product(const struct cmdline *line, const struct argument *source)
{
    static const char *const extensions[2][2] = {{".o", ".s"}, {".bc", ".ll"}};
    return path_with_extension(
        path_base(source->value),
        extensions[strings_contain(&line->words, "-emit-llvm")][line->stage == STAGE_COMPILE]);
}

const char *cmdline_product(const struct cmdline *line)
{
    if (line->output)
        return line->output;
    if (line->stage == STAGE_LINK)
        return "a.out";
    if (line->stage < STAGE_COMPILE || !line->source_count)
        return "-";
    return default_product(line, cmdline_source(line));
}

/* The names that compilers give a by-product. In a link, they differ between versions. */
static strings by_products(const struct cmdline *line, const char *extension)
{
    strings names = {0};
    const char *product = cmdline_product(line);
    const struct argument *prefix = cmdline_last(line, MEANS_BY_PRODUCT_PREFIX),
                          *base = cmdline_last(line, MEANS_BY_PRODUCT_BASE);
    const char *start = "";
    if (prefix)
        start = prefix->value;
    vec_push(&names, path_with_extension(product, extension));
    if (prefix)
        strings_add_once(&names,
                         text_format("%s%s", start, path_with_extension(path_base(product), extension)));
    if (base) {
        strings_add_once(&names, text_format("%s%s%s", start, base->value, extension));
        strings_add_once(&names, text_format("%s%s", start, path_with_extension(base->value, extension)));
    }
    vec_each(argument, &line->arguments) {
        if (!is_source(argument) || (line->output && line->stage != STAGE_LINK))
            continue;
        const char *name = path_with_extension(path_base(argument->value), extension);
        strings_add_once(&names, name);
        strings_add_once(&names, text_format("%s%s", start, name));
        if (base)
            strings_add_once(&names, text_format("%s%s-%s", start, base->value, name));
        strings_add_once(&names, text_format("%s-%s", line->output ? product : "a", name));
    }
    return names;
}

/* The linker takes the last of its own -o and the driver's. */
static void add_linker_outputs(const struct cmdline *line, strings *names)
{
    const char *previous = "";
    vec_each(argument, &line->arguments) {
        strings words = strings_split(argument->meaning == MEANS_LINKER_INPUT ? argument->value : "",
                                      text_after(argument->text, "-Wl,") ? "," : "");
        vec_each(word, &words) {
            if (text_among(previous, "-o --output") || text_after(*word, "--output="))
                vec_push(names, *word + (text_after(*word, "--output=") ? strlen("--output=") : 0));
            previous = *word;
        }
    }
}

strings cmdline_outputs(const struct cmdline *line)
{
    strings names = {0};
    if (line->traits & TRAIT_SPLIT_DWARF)
        names = by_products(line, ".dwo");
    if (!text_equal(cmdline_product(line), "-"))
        vec_push(&names, cmdline_product(line));
    vec_each(argument, &line->arguments)
        if (is_source(argument) && !line->output &&
            (line->stage == STAGE_COMPILE || line->stage == STAGE_ASSEMBLE))
            strings_add_once(&names, default_product(line, argument));
    add_linker_outputs(line, &names);
    return names;
}

bool cmdline_is_stdout(const char *path)
{
    return text_among(path, "- /dev/stdout /dev/fd/1 /proc/self/fd/1");
}

strings cmdline_dependency_files(const struct cmdline *line)
{
    strings names = {0};
    vec_each(argument, &line->arguments)
        if (argument->meaning == MEANS_DEPENDENCY_FILE)
            strings_add_once(&names, argument->value);
    if (names.count || !(line->traits & TRAIT_DEPENDENCIES))
        return names;
    return by_products(line, ".d");
}

static struct argument *language_option_of(const struct cmdline *line, const struct argument *input)
{
    for (struct argument *argument = line->arguments.at + (input - line->arguments.at);
         input->named_language && argument-- > line->arguments.at;)
        if (argument->meaning == MEANS_LANGUAGE)
            return argument;
    return NULL;
}

void cmdline_keep_source(struct cmdline *line, const struct argument *source)
{
    static const unsigned unwanted = 1U << MEANS_INPUT | 1U << MEANS_LANGUAGE | 1U << MEANS_STAGE |
                                     1U << MEANS_OUTPUT | 1U << MEANS_LINKER_INPUT |
                                     1U << MEANS_LINKER_OPTION;
    const struct argument *language = language_option_of(line, source);
    vec_each(argument, &line->arguments)
        argument->dropped |= unwanted & 1U << argument->meaning && argument != source && argument != language;
}

void cmdline_forget_language(struct cmdline *line, size_t input)
{
    struct argument *language = language_option_of(line, &line->arguments.at[input]);
    if (language)
        language->replacement = "none";
}

static void splice(const char **words, struct place place, const char *text)
{
    const char *word = words[place.word];
    words[place.word] =
        text_format("%.*s%s%s", (int)place.offset, word, text, word + place.offset + place.length);
}

static void drop(const char **words, const struct argument *argument)
{
    struct place start = argument->start, end = argument->place;
    if (start.offset &&
        start.word == end.word) { /* An option inside -Wp goes together with the comma before it. */
        splice(words,
               (struct place){start.word, start.offset - 1, end.offset + end.length - start.offset + 1}, "");
        if (strchr(words[start.word], ','))
            return;
    }
    for (size_t i = argument->first_word; i <= end.word; i++)
        words[i] = NULL;
}

/* `edited` is NULL for a word that stays as it is. */
static bool add_given(const char *word, const strings *edited, strings *out)
{
    if (edited && (word[0] != '@' || !edited->count)) {
        strings_append(out, edited);
        return true;
    }
    if (edited && !(word = response_make(edited)))
        return false;
    vec_push(out, word);
    return true;
}

bool cmdline_write(const struct cmdline *line, const strings *more, strings *out)
{
    const char **words = pool_alloc(line->words.count + 1, sizeof *words);
    for (size_t i = 0; i < line->words.count; i++)
        words[i] = line->words.at[i];
    /* Backwards, so that an edit does not move the places of those still to come. */
    for (size_t i = line->arguments.count; i-- > 0;) {
        const struct argument *argument = &line->arguments.at[i];
        if (argument->dropped && words[argument->place.word])
            drop(words, argument);
        else if (argument->replacement && words[argument->place.word])
            splice(words, argument->place, argument->replacement);
    }
    for (size_t given = 0, i = 0; given < line->given.count; given++) {
        strings kept = {0};
        bool edited = line->copies_responses && line->given.at[given][0] == '@';
        for (; given < line->ends.count && i < line->ends.at[given]; i++) {
            edited |= words[i] != line->words.at[i] || i == line->options_end;
            if (i == line->options_end)
                strings_append(&kept, more);
            if (words[i])
                vec_push(&kept, words[i]);
        }
        if (!add_given(line->given.at[given], edited ? &kept : NULL, out))
            return false;
    }
    if (line->options_end == SIZE_MAX)
        strings_append(out, more);
    return true;
}
