#include "run/record.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/base/version.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/evidence.h"
#include "common/project/link_directory.h"
#include "run/products.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#define WITHHELD "(withheld)"

/* The only variables that are recorded. */
static const char recorded_variables[] =
    "AR ARCH AS " MAP_VARIABLE
    " CC CFLAGS CGO_ENABLED CPP CPPFLAGS CROSS_COMPILE CXX CXXFLAGS FC FFLAGS GOARCH GOFLAGS GOOS LD LDFLAGS "
    "LDLIBS LIBS RBCC_CC RBCC_CXX RBCC_DEFINES RBCC_DISABLE RBCC_EXCLUDE RBCC_MAP RBCC_POSTLINK RBCC_PROFILE "
    "RBCC_SORT RUSTFLAGS";
static const char *const secret_names[] = {"*token", "*secret",      "*password", "*passwd", "*passphrase",
                                           "*key",   "*credentials", "*_auth",    "*_pass"};

static bool names_secret(const char *name)
{
    if (text_after(name, "--enable-") || text_after(name, "--disable-") || text_after(name, "--without-"))
        return false;
    for (size_t i = 0; i < COUNT(secret_names); i++)
        if (fnmatch(secret_names[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

/* The word may be a whole script, whose quotes are not parsed, so all that follows a secret's name is
 * withheld. */
static const char *cut_at_secret(const char *text)
{
    for (const char *name = text, *end; *name; name = end + (*end != '\0')) {
        for (end = name; isalnum((unsigned char)*end) || *end == '_' || *end == '-';)
            end++;
        bool has_value = *end == '=' || (*end == ' ' && text_after(name, "--"));
        if (has_value && names_secret(text_copy(name, (size_t)(end - name))))
            return text_format("%.*s" WITHHELD, (int)(end + 1 - text), text);
    }
    return text;
}

static const char *without_passwords_in_urls(const char *text)
{
    for (const char *user = text; (user = strstr(user, "://"));) {
        user += strlen("://");
        const char *colon = user + strcspn(user, ":@/ "), *host = user + strcspn(user, "@/ ");
        if (*colon == ':' && *host == '@')
            return text_format("%.*s" WITHHELD "%s", (int)(user - text), text,
                               without_passwords_in_urls(host));
    }
    return text;
}

static const char *without_secrets(const char *text, bool follows_secret_option)
{
    enum { SHORTEST_SECRET = 12 }; /* A shorter value may be an ordinary word of the command too. */
    strings variables = strings_of(environ);
    if (follows_secret_option)
        return WITHHELD;
    vec_each(variable, &variables) {
        const char *value = text_or(strchr(*variable, '='), "=") + 1;
        if (names_secret(text_copy(*variable, strcspn(*variable, "="))) && strlen(value) >= SHORTEST_SECRET)
            text = span_replace(span_of(text), value, WITHHELD).data;
    }
    return without_passwords_in_urls(cut_at_secret(text));
}

static map builders_directories(const struct roots *roots)
{
    const char *const others[][2] = {
        {path_directory(roots->source), ".."}, {getenv("TMPDIR"), "$TMPDIR"}, {getenv("HOME"), "$HOME"}};
    map rules = {0};
    for (size_t i = 0; i < COUNT(others); i++) {
        const char *directory = path_normal(text_or(others[i][0], "."));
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
    if (!kept.count)
        return "unknown";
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

static bool add_artifact(struct release *release, const struct closing_check *check, const char *path)
{
    const char *root = check->roots->source, *top = epoch_checkout(root);
    struct stat status;
    const char *name = path_inside(path, root), *physical = path_physical(path);
    if (physical &&
        path_is_directory(physical)) /* It is a link, and the files that it leads to count by themselves. */
        return true;
    if (!name || !physical || !path_inside(physical, root))
        return fail("the artifact %s lies outside the root, where no one could check it; have the build put "
                    "it inside",
                    path);
    if (stat(path, &status) == 0 && !products_is_new(check->journal->start, status.st_ctim)) {
        if (top &&
            checkout_tracking(top, physical) == TRACKS_IT) /* It is source, which the commit vouches for. */
            return true;
        return fail("the command did not make %s, so no record can say how it was made; build from clean",
                    name);
    }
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
        if (!path_same_file(*artifact, path) && !add_artifact(release, check, *artifact))
            return false;
    if (check->artifacts->count && !release->artifacts.count)
        return fail("the command made none of the artifacts, so there is nothing to record");
    if (!add_tools(release, check, JOURNAL_TOOL) || !add_tools(release, check, JOURNAL_HELPER))
        return false;
    vec_sort(&release->tools, by_name_and_hash);
    if (!file_make_directories(path_directory(path)))
        return false;
    return release_write(path, release);
}
