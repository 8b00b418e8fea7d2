#include "machine/source/git.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/process.h"
#include "common/project/checkout.h"

#include <unistd.h>

static const char other_repository[] =
    "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_OBJECT_DIRECTORY GIT_COMMON_DIR "
    "GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_NAMESPACE GIT_NO_LAZY_FETCH=1 LC_ALL=C";
static const char no_settings[] =
    "GIT_CONFIG_NOSYSTEM=1 GIT_ATTR_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_COUNT "
    "GIT_CONFIG_PARAMETERS GIT_INDEX_VERSION HOME=/nonexistent XDG_CONFIG_HOME "
    "GIT_COMMITTER_NAME=builder GIT_COMMITTER_EMAIL=builder@build";

/* With its directory named, git does not ask who owns the checkout. */
bool git_run_in(struct repository repository, const char *words, const strings *more, struct buffer *said)
{
    struct buffer complaint = {0};
    struct command command = {.words = strings_split("git", " "),
                              .environment = strings_split(other_repository, " "),
                              .directory = repository.top,
                              .errors = file_in_memory(span_of("")),
                              .captured = said ? said : &(struct buffer){0}};
    int status = 0;
    if (repository.is_copy)
        strings_add_words(&command.environment, no_settings);
    vec_push(&command.words, text_format("--git-dir=%s", checkout_git_directory(repository.top)));
    strings_add_words(&command.words,
                      "--work-tree=. --no-optional-locks --literal-pathspecs -c core.fsmonitor=false");
    strings_add_words(&command.words, words);
    if (more)
        strings_append(&command.words, more);
    bool has_run = process_run(&command, &status);
    file_read_back(command.errors, &complaint);
    close(command.errors);
    if (has_run && status != 0)
        return fail("git failed in %s: %.*s", repository.top, (int)strcspn(buffer_string(&complaint), "\n"),
                    buffer_string(&complaint));
    return has_run;
}

static strings lines_of(struct repository repository, const char *words, const char *last)
{
    struct buffer said = {0};
    if (!git_run_in(repository, words, &(strings){&last, last != NULL, 1}, &said))
        return (strings){0};
    return strings_split(buffer_string(&said), "\n");
}

const char *git_ask(struct repository repository, const char *words, const char *last)
{
    strings lines = lines_of(repository, words, last);
    return lines.count ? lines.at[0] : NULL;
}

const char *git_address(struct repository repository)
{
    strings remotes = lines_of(repository, "config --local --get-regexp ^remote\\..*\\.url$", NULL);
    const char *address = NULL;
    vec_each(line, &remotes)
        if (strchr(*line, ' ') && (!address || text_after(*line, "remote.origin.url ")))
            address = strchr(*line, ' ') + 1;
    if (!address || text_after(address, "file:") || address[strcspn(address, ":/")] != ':')
        return NULL;
    const char *scheme_end = strstr(address, "://"), *host = scheme_end ? scheme_end + 3 : address;
    const char *at = strrchr(host, '@'), *rest = at && !text_after(host, "git@") ? at + 1 : host;
    return text_format("%.*s%.*s", (int)(host - address), address, (int)strcspn(rest, "?#"), rest);
}

static const char *const descriptions[] = {"describe --abbrev=0", "describe --abbrev=0 --tags"};

static bool has_tag(const tags *all, const char *name)
{
    vec_each(tag, all)
        if (text_equal(tag->name, name))
            return true;
    return false;
}

static const char *commit_of(struct repository repository, const char *name)
{
    return git_ask(repository, "rev-parse --verify -q", text_format("%s^{commit}", name));
}

tags git_nearest_tags(struct repository repository)
{
    tags found = {0};
    for (size_t i = 0; i < COUNT(descriptions); i++) {
        const char *name = git_ask(repository, descriptions[i], NULL);
        const char *commit =
            name && !has_tag(&found, name) ? commit_of(repository, text_format("refs/tags/%s", name)) : NULL;
        if (!commit)
            continue;
        strings lines = lines_of(
            repository, "for-each-ref --format=%(objecttype):%(refname) refs/tags --points-at", commit);
        vec_each(line, &lines)
            vec_push(&found, (struct tag){strchr(*line, ':') + strlen(":refs/tags/"), commit,
                                          text_after(*line, "tag:")});
    }
    return found;
}

static bool make_tag(struct repository copy, const struct tag *tag)
{
    const char *words[] = {tag->name, tag->commit};
    return git_run_in(copy, tag->is_annotated ? "tag -f -a -m release --" : "tag -f --",
                      &(strings){words, 2, 2}, NULL);
}

bool git_adopt_tags(struct repository copy, const tags *wanted, strings *lacking)
{
    vec_each(tag, wanted) {
        if (text_equal(text_or(commit_of(copy, text_format("refs/tags/%s", tag->name)), ""), tag->commit))
            continue;
        if (!commit_of(copy, tag->commit) || !make_tag(copy, tag))
            vec_push(lacking, tag->name);
    }
    /* A tag that came later, or is this clone's own, may be nearer than those. */
    for (size_t i = 0; i < COUNT(descriptions) && !lacking->count; i++)
        for (const char *name; (name = git_ask(copy, descriptions[i], NULL)) && !has_tag(wanted, name);)
            if (!git_run_in(copy, "tag -d --", &(strings){&name, 1, 1}, NULL))
                return false;
    return true;
}
