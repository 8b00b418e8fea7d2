#include "wrappers/sorted.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "common/sort_rule.h"
#include "formats/c_tokens.h"

#include <fcntl.h>
#include <sys/stat.h>

static size_t first_source(const struct cmdline *line)
{
    size_t index = 0;
    while (!is_source(&line->arguments.at[index]))
        index++;
    return index;
}

bool sorted_make(struct job *job)
{
    const struct call *call = job->call;
    const char *source = call->with_tables.at[0], *place = job_place(job),
               *copy = place ? path_join(place, "sorted") : NULL;
    strings words = strings_split("sort --for-wrapper -o", " ");
    struct buffer said = {0}, text = {0};
    sort_rules all = {0};
    if (!copy || !sort_rules_from(&call->roots.settings, &all))
        return false;
    vec_push(&words, copy);
    sort_rules rules = sort_rules_for_source(&all, &call->roots, source);
    vec_each(rule, &rules)
        vec_push(&words, text_format("--rule=%s", rule->text));
    vec_push(&words, "--");
    vec_push(&words, source);
    /* The compiler says best what is wrong with a source. */
    if (!job_ask_rbpath(&words, &said))
        job->unsorted = text_format("%s", error_text());
    else if (path_exists(copy) && !file_read(copy, &text))
        return false;
    job->sorted = buffer_span(&text);
    job->set &= text.size ? job->set : ~DO_SORT;
    return true;
}

/* What follows #include, or NULL for another directive. */
static const char *included_by(const char *directive)
{
    const char *rest = text_after(directive + 1 + strspn(directive + 1, " \t"), "include");
    return rest ? rest + strspn(rest, " \t") : NULL;
}

/* The copy is elsewhere, so it names the headers beside the source through an alias. An -iquote would also
 * change what other headers find, so that is only for names that a macro gives. */
static bool redirect_includes(struct span text, const char *alias, struct buffer *out, bool *by_macro)
{
    struct c_source source;
    size_t copied = 0;
    if (!c_tokens_read(&source, text))
        return false;
    vec_each(token, &source.tokens) {
        const char *line = token->kind == TOKEN_DIRECTIVE
                               ? text_copy(text.data + token->start, token->end - token->start)
                               : NULL,
                   *name = line ? included_by(line) : NULL;
        *by_macro |= line && (strstr(line, "__has_include") || (name && !strchr("\"<", *name)));
        if (!name || *name++ != '"' || *name == '/' ||
            !path_exists(text_format("%s%.*s", alias, (int)strcspn(name, "\""), name)))
            continue;
        size_t at = token->start + (size_t)(name - line);
        buffer_add(out, text.data + copied, at - copied);
        buffer_text(out, alias);
        copied = at;
    }
    buffer_add(out, text.data + copied, text.size - copied);
    return true;
}

bool sorted_substitute(struct job *job, struct attempt *attempt)
{
    size_t index = first_source(&attempt->line);
    const char *source = attempt->line.arguments.at[index].value, *place = job_place(job),
               *alias =
                   spelling_open(&attempt->spelling, path_directory(source), spelling_directory_of(source));
    struct buffer text = {0};
    bool by_macro = false;
    if (!place || !alias || !redirect_includes(job->sorted, alias, &text, &by_macro))
        return false;
    if (by_macro)
        vec_push(&attempt->before,
                 text_format("%s%s", job->set & (BY_GCC | BY_CLANG) ? "-iquote" : "-I", alias));
    struct stat status;
    if (!attempt_substitute(attempt, index, place, path_base(source), buffer_span(&text)))
        return false;
    /* For __TIMESTAMP__. */
    if (stat(source, &status) == 0)
        utimensat(AT_FDCWD, attempt_value(attempt, index),
                  (struct timespec[]){status.st_atim, status.st_mtim}, 0);
    return true;
}
