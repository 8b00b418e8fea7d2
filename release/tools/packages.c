#include "release/tools/packages.h"

#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"

#include <ctype.h>
#include <unistd.h>

/* Each manager fails if any one file has no owner, so only what it prints counts. */
static strings ask(const char *words, const char *format, const strings *more)
{
    enum { AT_ONCE = 2000 };
    struct buffer said = {0};
    for (size_t at = 0; at < more->count; at += AT_ONCE) {
        struct command command = {.words = strings_split(words, " "),
                                  .environment = strings_split("LC_ALL=C", " "),
                                  .errors = file_in_memory(span_of("")),
                                  .captured = &said};
        if (format)
            vec_push(&command.words, format);
        strings_append(&command.words, &(strings){more->at + at, smaller(AT_ONCE, more->count - at), 0});
        process_run(&command, &(int){0});
        close(command.errors);
    }
    return strings_split(buffer_string(&said), "\n");
}

static void add_owner(struct owners *owners, const char *path, struct owner owner)
{
    vec_push(&owners->all, owner);
    table_put(&owners->by_path, hash_bytes(span_of(path)), owners->all.count);
}

static struct owner *owner_of(const struct owners *owners, const char *path)
{
    uint64_t number = table_get(&owners->by_path, hash_bytes(span_of(path)));
    return number ? &owners->all.at[number - 1] : NULL;
}

/* After each package's line come its configuration files, each with its MD5. */
static void add_dpkg_versions(struct owners *owners, strings *packages)
{
    strings_sort_unique(packages);
    strings lines = ask("dpkg-query -W -f", "${binary:Package} ${Version}\\n${Conffiles}\\n", packages);
    vec_each(line, &lines) {
        strings words = strings_split(*line, " ");
        if (words.count < 2)
            continue;
        if (**line == ' ' && owner_of(owners, words.at[0]))
            owner_of(owners, words.at[0])->digest = words.at[1];
        vec_each(owner, &owners->all)
            if (!owner->version && text_equal(owner->package, words.at[0]))
                owner->version = words.at[1];
    }
}

static void ask_dpkg(struct owners *owners, const strings *paths)
{
    strings plain = {0}, packages = {0};
    vec_each(path, paths)
        vec_push(&plain, span_replace(span_replace(span_of(*path), "\\", "\\\\"), "[", "\\[").data);
    strings lines = ask("dpkg-query -S", NULL, &plain);
    vec_each(line, &lines) {
        const char *path = strstr(*line, ": /");
        size_t length = path ? smaller(strcspn(*line, ","), (size_t)(path - *line)) : 0;
        if (!path || memchr(*line, ' ', length))
            continue;
        vec_push(&packages, text_copy(*line, length));
        add_owner(owners, path + 2, (struct owner){.package = text_copy(*line, length)});
    }
    add_dpkg_versions(owners, &packages);
}

static void ask_rpm(struct owners *owners, const strings *paths)
{
    strings lines = ask("rpm -qf --qf", "[%{FILENAMES}\\t%{=NAME}\\t%{=EVR}\\t%{FILEDIGESTS}\\n]", paths);
    vec_each(line, &lines) {
        strings fields = strings_split(*line, "\t");
        if (fields.count == 4 && !table_get(&owners->by_path, hash_bytes(span_of(fields.at[0]))))
            add_owner(owners, fields.at[0], (struct owner){fields.at[1], fields.at[2], fields.at[3]});
    }
}

/* pacman says "PATH is owned by NAME VERSION", and apk "PATH is owned by NAME-VERSION-rN". */
static void add_sentences(struct owners *owners, const strings *lines)
{
    static const char verb[] = " is owned by ";
    vec_each(line, lines) {
        const char *middle = strstr(*line, verb), *name = middle ? middle + strlen(verb) : "";
        const char *end = strchr(name, ' '), *last = strrchr(name, '-');
        if (!end && last)
            end = memrchr(name, '-', (size_t)(last - name));
        if (end)
            add_owner(owners, text_copy(*line, (size_t)(middle - *line)),
                      (struct owner){text_copy(name, (size_t)(end - name)), end + 1, NULL});
    }
}

static void ask_apk(struct owners *owners, const strings *paths)
{
    strings lines = ask("apk info -W", NULL, paths);
    add_sentences(owners, &lines);
}

static void ask_pacman(struct owners *owners, const strings *paths)
{
    strings lines = ask("pacman -Qo", NULL, paths);
    add_sentences(owners, &lines);
}

/* Any of them can be installed on another's system, so it is the database that tells. rpm makes an empty one.
 */
static const struct {
    const char *name, *database;
    void (*ask)(struct owners *owners, const strings *paths);
    const char *fetch, *before_version;
} managers[] = {
    {"dpkg", "/var/lib/dpkg/info/dpkg.list", ask_dpkg, "apt-get download", "="},
    {"apk", "/lib/apk/db/installed", ask_apk, "apk fetch", "="},
    {"pacman", "/var/lib/pacman/local", ask_pacman, "pacman -Sw", "="},
    {"rpm", "/var/lib/rpm", ask_rpm, "dnf download", "-"},
};

/* Where /bin leads to /usr/bin, a package may list its files under either. */
static const char *other_name(const char *path)
{
    const char *rest = text_after(path, "/usr");
    return rest && (text_after(rest, "/bin/") || text_after(rest, "/sbin/") || text_after(rest, "/lib")) &&
                   path_same_file(path, rest)
               ? rest
               : NULL;
}

struct owners packages_ask(const strings *paths)
{
    struct owners owners = {0};
    strings names = {0};
    vec_each(path, paths) {
        if (strchr(*path, '\n'))
            continue;
        vec_push(&names, *path);
        if (other_name(*path))
            vec_push(&names, other_name(*path));
    }
    for (size_t i = 0; i < COUNT(managers) && !owners.manager; i++) {
        if (!path_exists(managers[i].database))
            continue;
        owners.manager = managers[i].name;
        managers[i].ask(&owners, &names);
    }
    return owners;
}

const struct owner *packages_owner(const struct owners *owners, const char *path)
{
    const struct owner *owner = owner_of(owners, path);
    return owner || !other_name(path) ? owner : owner_of(owners, other_name(path));
}

const char *packages_fetch_command(const char *manager, const release_files *tools)
{
    for (size_t i = 0; manager && i < COUNT(managers); i++) {
        strings wanted = {0};
        if (!text_equal(manager, managers[i].name))
            continue;
        vec_each(tool, tools)
            if (tool->package && tool->version && isalnum((uint8_t)*tool->package) &&
                !text_equal(tool->package, "rbcc"))
                vec_push(&wanted,
                         text_format("%s%s%s", tool->package, managers[i].before_version, tool->version));
        strings_sort_unique(&wanted);
        if (wanted.count)
            return text_format("%s %s", managers[i].fetch, strings_command(&wanted));
    }
    return NULL;
}
