#include "wrappers/cc/names/source_copy.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/sort_rule.h"
#include "formats/c_tokens.h"
#include "wrappers/output/rbpath.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/stat.h>

/* A file's name in a directive. */
struct mention {
    size_t offset;
    const char *name;
    bool is_searched; /* It is looked for beside the source first. */
};

struct directives {
    VEC(struct mention) mentions;
    bool searches_unseen;   /* Something else may be looked for beside the source. */
    bool expands_condition; /* An #if expands a macro, which may hide a __has_include. */
};

static const char *past_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* False if every name in it only follows `defined`. */
static bool expands_macros(const char *condition)
{
    strings words = strings_split(condition, " \t\r\n\\()!&|<>=+-*");
    const char *previous = "";
    vec_each(word, &words) {
        if (!isdigit((unsigned char)**word) && !text_equal(*word, "defined") &&
            !text_equal(previous, "defined"))
            return true;
        previous = *word;
    }
    return false;
}

static void read_directive(const char *line, size_t offset, struct directives *found)
{
    const char *word = past_blanks(line + 1);
    size_t length = strspn(word, "abcdefghijklmnopqrstuvwxyz_");
    const char *kind = text_copy(word, length), *rest = past_blanks(word + length);
    bool includes = text_equal(kind, "include"),
         numbers = text_equal(kind, "line") || isdigit((unsigned char)*word);
    if (strstr(line, "__has_") && (strstr(line, "__has_include") || strstr(line, "__has_embed")))
        found->searches_unseen = true;
    if (text_among(kind, "if elif"))
        found->expands_condition |= expands_macros(rest);
    else if (text_equal(kind, "pragma"))
        found->searches_unseen |= strstr(rest, "dependency") != NULL;
    else if (!includes && !numbers && !text_among(kind, "define undef ifdef ifndef else endif error warning"))
        found->searches_unseen = true;
    if (numbers)
        rest = past_blanks(rest + strspn(rest, "0123456789"));
    else if (!includes)
        return;
    const char *end = NULL;
    if (*rest == '"' || *rest == '<')
        end = strchr(rest + 1, *rest == '"' ? '"' : '>');
    const char *name = NULL;
    if (end)
        name = text_copy(rest + 1, (size_t)(end - rest - 1));
    if (!name || strchr(name, '\\'))
        found->searches_unseen |= includes;
    else
        vec_push(&found->mentions, (struct mention){offset + (size_t)(rest + 1 - line), name,
                                                    includes && *rest == '"' && *name != '/'});
}

static bool read_directives(struct span text, struct directives *found)
{
    struct c_source source;
    *found = (struct directives){0};
    if (!c_tokens_read(&source, text))
        return false;
    vec_each(token, &source.tokens)
        if (token->kind == TOKEN_DIRECTIVE)
            read_directive(text_copy(text.data + token->start, token->end - token->start), token->start,
                           found);
    return true;
}

static bool names_a_root(const struct call *call, const struct mention *mention)
{
    if (mention->name[0] != '/')
        return false;
    return call_maps(call, mention->name);
}

bool source_copy_is_useful(const struct call *call, const struct argument *source)
{
    struct span text;
    struct directives found;
    bool useful = false;
    if (!(source->language & (LANGUAGE_C | LANGUAGE_CXX)) || strings_contain(&call->excluded, source->value))
        return false;
    if (!file_map(source->value, &text))
        return false;
    if (map_may_occur(&call->macro.all, text) && read_directives(text, &found) && !found.searches_unseen &&
        !found.expands_condition)
        vec_each(mention, &found.mentions)
            useful |= names_a_root(call, mention);
    file_unmap(text);
    return useful;
}

bool source_copy_sort(struct spelling *spelling, const struct argument *source, struct buffer *text)
{
    const struct roots *roots = &spelling->call->roots;
    const char *place = spelling_place(spelling);
    sort_rules all = {0};
    if (!place || !sort_rules_from(&roots->settings, &all))
        return false;
    const char *copy = path_join(place, "sorted");
    strings words = strings_split("sort --for-wrapper -o", " ");
    vec_push(&words, copy);
    sort_rules rules = sort_rules_for_source(&all, roots, source->value);
    vec_each(rule, &rules)
        vec_push(&words, text_format("--rule=%s", rule->text));
    vec_push(&words, "--");
    vec_push(&words, source->value);
    if (rbpath_ask(&words, &(struct buffer){0}) != OUTCOME_CLEAN)
        return false;
    if (!path_exists(copy))
        return true;
    return file_read(copy, text);
}

/* The copy is elsewhere, so it names the headers beside the source through `beside`. */
static bool redirect(struct spelling *spelling, const struct directives *found, const char *beside,
                     struct span text, struct buffer *out)
{
    size_t copied = 0;
    vec_each(mention, &found->mentions) {
        const char *name = mention->name, *neighbour = text_format("%s%s", beside, name);
        if (mention->is_searched && path_exists(neighbour) && !path_is_directory(neighbour))
            name = neighbour;
        else if (names_a_root(spelling->call, mention) && !(name = spelling_alias(spelling, name, false)))
            return false;
        buffer_add(out, text.data + copied, mention->offset - copied);
        buffer_text(out, name);
        copied = mention->offset + strlen(mention->name);
    }
    buffer_add(out, text.data + copied, text.size - copied);
    return true;
}

bool source_copy_substitute(struct spelling *spelling, struct argument *source, struct span text,
                            strings *words)
{
    const char *original = path_leading(source->value), *name = path_base(source->value);
    const char *place = spelling_place(spelling),
               *beside = spelling_open(spelling, *original ? original : ".", original);
    struct directives found;
    struct buffer copy = {0};
    if (!place || !beside || !read_directives(text, &found))
        return false;
    if (!redirect(spelling, &found, beside, text, &copy))
        return false;
    /* -iquote also changes what other headers find, so it is only for names that we cannot see. */
    if (found.searches_unseen)
        vec_push(words, text_format("%s%s", call_can(spelling->call, IS_TCC) ? "-I" : "-iquote", beside));
    /* Deep enough that an #include of ../x.h finds nothing that others could have put there. */
    const char *directory = path_join(place, "1/2/3/4/5/6/7/8"), *path = path_join(directory, name);
    if (!file_make_directories(directory) || !file_write(path, buffer_span(&copy)))
        return false;
    struct stat status;
    if (stat(source->value, &status) == 0) /* The copy gets the source's date, for __TIMESTAMP__. */
        utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    const char *alias = spelling_open(spelling, directory, original);
    if (alias)
        source->replacement = text_format("%s%s", alias, name);
    return alias;
}

static bool is_preprocessed_fortran(const struct call *call, const struct argument *source)
{
    const char *extension = path_extension(source->value);
    if (source->named_language || call->line.traits & TRAIT_UNKNOWN)
        return true;
    if (strings_contain(&call->line.words, "-cpp"))
        return true;
    return extension[1] == 'F' || text_equal(extension, ".fpp");
}

bool source_may_expand_file(const struct call *call, const struct argument *source)
{
    if (!is_preprocessed_fortran(call, source))
        return false;
    vec_each(argument, &call->line.arguments) {
        if (argument->meaning == MEANS_INCLUDE_FILE || strstr(argument->value, "FILE__"))
            return true;
    }
    struct span text;
    if (!file_map(source->value, &text))
        return true;
    bool may = span_find(text, "FILE__");
    for (struct span rest = text; rest.size && !may;) {
        struct span line = span_take_line(&rest);
        may = line.data[0] == '#' && span_find(line, "include");
    }
    file_unmap(text);
    return may;
}
