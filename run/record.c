#include "run/record.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/version.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/evidence.h"
#include "common/project/link_directory.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#define WITHHELD "(withheld)"

/* The only variables that are recorded. */
static const char recorded_variables[] =
    "AR ARCH AS " MAP_VARIABLE
    " CC CFLAGS CGO_ENABLED CPP CPPFLAGS CROSS_COMPILE CXX CXXFLAGS FC FFLAGS GOARCH GOFLAGS GOOS LD LDFLAGS "
    "LDLIBS LIBS RBCC_CC RBCC_CXX RBCC_DEFINES RBCC_DISABLE RBCC_EXCLUDE RBCC_MAP RBCC_POSTLINK RBCC_PROFILE "
    "RBCC_SORT RUSTFLAGS";
static const char *const secret_names[] = {"*token*", "*secret*", "*passw*",      "*passphrase*",
                                           "*key",    "*key_*",   "*credential*", "*auth",
                                           "*auth_*", "*pass",    "*_pin"};

static bool names_secret(const char *name)
{
    for (size_t i = 0; i < COUNT(secret_names); i++)
        if (fnmatch(secret_names[i], name, FNM_CASEFOLD) == 0)
            return !text_equal(name, "RBCC_PIN");
    return false;
}

/* As in TOKEN=abc, --password abc, or a URL with a password in it. `text` may be a whole script. */
static const char *without_secrets(const char *text, bool follows_secret_option)
{
    enum { SHORTEST_SECRET = 6 };
    strings variables = strings_of(environ), words = strings_split(text, " \t\n;'\""), secrets = {0};
    if (follows_secret_option)
        return WITHHELD;
    vec_each(variable, &variables) {
        const char *value = text_or(strchr(*variable, '='), "=") + 1;
        if (names_secret(text_copy(*variable, strcspn(*variable, "="))) && strlen(value) >= SHORTEST_SECRET)
            vec_push(&secrets, value);
    }
    vec_each(word, &words) {
        const char *value = text_or(strchr(*word, '='), "=") + 1, *host = strstr(*word, "://");
        if (*value && names_secret(text_copy(*word, strcspn(*word, "="))))
            text =
                span_replace(span_of(text), *word, text_format("%.*s" WITHHELD, (int)(value - *word), *word))
                    .data;
        else if (host && host[3 + strcspn(host + 3, "@/")] == '@' && host[3] != '@')
            vec_push(&secrets, text_copy(host + 3, strcspn(host + 3, "@")));
        else if (word > words.at && word[-1][0] == '-' && names_secret(word[-1]))
            vec_push(&secrets, *word);
    }
    vec_each(secret, &secrets)
        text = span_replace(span_of(text), *secret, WITHHELD).data;
    return text;
}

static map builders_directories(const struct roots *roots)
{
    const char *const others[][2] = {
        {getenv("TMPDIR"), "$TMPDIR"}, {getenv("HOME"), "$HOME"}, {path_directory(roots->source), ".."}};
    map rules = {0};
    for (size_t i = 0; i < COUNT(others); i++) {
        const char *directory = text_or(others[i][0], "");
        bool is_shared = text_among(directory, "/ /tmp /var/tmp /usr /usr/src /opt /home");
        if (directory[0] == '/' && !is_shared)
            map_add(&rules, directory, others[i][1], NULL);
    }
    vec_each(rule, &roots->rules)
        if (rule->from[0] == '/' && path_same_file(rule->from, roots->source))
            map_add(&rules, rule->from, ".", NULL);
    map_add(&rules, roots->source, ".", NULL);
    map_sort_stably(&rules);
    return rules;
}

static const char *first_line_of(const struct command *command)
{
    struct buffer said = {0};
    int status = 0;
    if (!process_gather(command, &said, &status))
        return NULL;
    return text_copy(buffer_string(&said), strcspn(buffer_string(&said), "\n"));
}

static const char *ask_git(const char *top, const char *question)
{
    struct command command = {.directory = top};
    vec_push(&command.words, "git");
    vec_push(&command.words, text_format("--git-dir=%s", checkout_git_directory(top)));
    strings_add_words(&command.words, "--work-tree=. --no-optional-locks -c core.fsmonitor=false");
    strings_add_words(&command.words, question);
    return first_line_of(&command);
}

bool record_prepare(const char *path, const struct roots *roots, const strings *command,
                    struct release *release)
{
    const char *here = path_physical(".");
    if (!roots->source || !here)
        return fail("--record needs a source root; name it with --root");
    if (access(path_directory(path), W_OK) != 0 && errno != ENOENT)
        return fail_errno("--record %s", path);
    if (path_is_directory(path))
        return fail("--record %s: it is a directory", path);
    map rules = builders_directories(roots);
    strings names = strings_split(recorded_variables, " ");
    *release = (struct release){
        .directory = path_relative(here, roots->source), .epoch = -1, .rbcc_version = RBCC_VERSION};
    vec_each(word, command) {
        bool follows_secret =
            word > command->at && word[-1][0] == '-' && !strchr(word[-1], '=') && names_secret(word[-1]);
        vec_push(&release->command,
                 without_secrets(map_text(&rules, link_directory_undo(*word)), follows_secret));
    }
    vec_each(name, &names)
        if (getenv(*name))
            vec_push(
                &release->variables,
                text_format("%s=%s", *name,
                            without_secrets(map_text(&rules, link_directory_undo(getenv(*name))), false)));
    const char *top = epoch_checkout(roots->source);
    if (top)
        release->commit = ask_git(top, "rev-parse --verify -q HEAD");
    if (release->commit)
        release->is_clean =
            text_equal(text_or(ask_git(top, "status --porcelain --untracked-files=no"), "?"), "");
    setenv(JOURNAL_WANTS_TOOLS, "1", 1);
    return true;
}

static const char *ask_tool(const char *path, const char *question)
{
    struct command command = {
        .program = path, .environment = strings_split("LC_ALL=C", " "), .directory = "/"};
    vec_push(&command.words, path_base(path));
    vec_push(&command.words, question);
    return first_line_of(&command);
}

/* Without the words that name a directory, which may be the builder's. */
static const char *version_of(const char *path, const char *name)
{
    static const char *const odd[][2] = {
        {"go", "version"}, {"tcc", "-v"}, {"lemon", "-x"}, {"swig", "-version"}, {"byacc", "-V"}};
    const char *question = "--version";
    for (size_t i = 0; i < COUNT(odd); i++)
        if (text_equal(name, odd[i][0]))
            question = odd[i][1];
    if (text_equal(name, "zip")) { /* Its first line is a copyright. */
        struct buffer said = {0};
        process_gather(&(struct command){.program = path, .words = strings_split("zip -v", " ")}, &said,
                       &(int){0});
        const char *line = text_or(strstr(buffer_string(&said), "Zip 3"), "unknown");
        return text_copy(line, strcspn(line, ",\n"));
    }
    strings words = strings_split(text_or(ask_tool(path, question), "unknown"), " \t\r"), kept = {0};
    vec_each(word, &words)
        if ((*word)[strspn(*word, "(")] != '/')
            vec_push(&kept, *word);
    return strings_join(&kept, " ");
}

static int by_name_and_hash(const void *a, const void *b)
{
    const struct release_file *one = a, *two = b;
    if (!text_equal(one->name, two->name))
        return strcmp(one->name, two->name);
    return strcmp(one->sha256, two->sha256);
}

/* A tool in the tree is a part of the source, or a product of the build. */
static bool add_tool(struct release *release, const struct closing_check *check, const char *name,
                     const char *path)
{
    const char *physical = path_physical(path);
    if (!physical || path_inside(physical, evidence_outermost_checkout(check->roots->source)))
        return true;
    struct release_file tool = {name, checksum_of_file(CHECKSUM_SHA256, physical), NULL};
    if (!tool.sha256)
        return false;
    vec_each(known, &release->tools)
        if (by_name_and_hash(known, &tool) == 0)
            return true;
    tool.version = version_of(path, name);
    vec_push(&release->tools, tool);
    return true;
}

/* gcc is only a driver, so the programs that it starts count too. */
static bool add_helper(struct release *release, const struct closing_check *check, const char *compiler,
                       const char *name)
{
    const char *path = text_or(ask_tool(compiler, text_format("-print-prog-name=%s", name)), name);
    strings found = process_search(path);
    if (*path == '/')
        return add_tool(release, check, name, path);
    vec_each(candidate, &found)
        if (!link_directory_is(path_directory(*candidate)))
            return add_tool(release, check, name, *candidate);
    return true;
}

static bool add_tools(struct release *release, const struct closing_check *check, enum journal_entry kind)
{
    strings entries = journal_entries(check->journal, kind);
    vec_each(entry, &entries) {
        const char *name = text_copy(*entry, strcspn(*entry, "/")),
                   *path = pins_outside(check->pins, *entry + strlen(name) + 1);
        if (kind == JOURNAL_TOOL && !add_tool(release, check, name, path))
            return false;
        if (kind == JOURNAL_HELPER && !add_helper(release, check, path, name))
            return false;
    }
    return true;
}

static bool add_artifact(struct release *release, const char *root, const char *path)
{
    const char *name = path_inside(path, root), *physical = path_physical(path);
    if (physical &&
        path_is_directory(physical)) /* It is a link, and the files that it leads to count by themselves. */
        return true;
    if (!name || !physical || !path_inside(physical, root))
        return fail("the artifact %s lies outside the root, where no one could check it; have the build put "
                    "it inside",
                    path);
    struct release_file file = {name, checksum_of_file(CHECKSUM_SHA256, path), NULL};
    vec_push(&release->artifacts, file);
    return file.sha256;
}

bool record_write(const char *path, struct release *release, const struct closing_check *check)
{
    const char *own_epoch = text_or(getenv(EPOCH_VARIABLE), "");
    release->pins = check->pins->set;
    if (release->pins & aspects_that_need(NEEDS_EPOCH))
        release->epoch = check->pins->epoch.seconds;
    if (*own_epoch && !pins_have(check->pins, ASPECT_CLOCK))
        vec_push(&release->variables, text_format(EPOCH_VARIABLE "=%s", own_epoch));
    vec_each(artifact, check->artifacts)
        if (!path_same_file(*artifact, path) && !add_artifact(release, check->roots->source, *artifact))
            return false;
    if (!add_tools(release, check, JOURNAL_TOOL) || !add_tools(release, check, JOURNAL_HELPER))
        return false;
    vec_sort(&release->tools, by_name_and_hash);
    if (!file_make_directories(path_directory(path)))
        return false;
    return release_write(path, release);
}
