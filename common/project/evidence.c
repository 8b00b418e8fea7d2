#include "common/project/evidence.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/settings.h"

#include <ctype.h>
#include <limits.h>
#include <sys/stat.h>

static const char *const build_files[] = {
    "Makefile",    "makefile",    "GNUmakefile",  "CMakeLists.txt", "meson.build",
    "Makefile.am", "Makefile.in", "configure",    "configure.ac",   "build.ninja",
    "Kbuild",      "SConstruct",  "debian/rules",
};

bool evidence_may_be_root(const char *directory)
{
    static char home[PATH_MAX];
    if (!home[0] && (!getenv("HOME") || !realpath(getenv("HOME"), home)))
        home[0] = '/', home[1] = '\0';
    return !text_among(directory, "/ /tmp /var/tmp") && !text_equal(directory, home);
}

/* The search ends below the first directory that may not be a root. */
static const char *above(const char *directory)
{
    const char *parent = path_directory(directory);
    if (evidence_may_be_root(parent))
        return parent;
    return NULL;
}

#define each_upwards(directory, start)                                                                       \
    for (const char *directory = evidence_may_be_root(start) ? (start) : NULL; directory;                    \
         directory = above(directory))

static bool has_build_file(const char *directory)
{
    for (size_t i = 0; i < COUNT(build_files); i++)
        if (path_exists(path_join(directory, build_files[i])))
            return true;
    return false;
}

const char *evidence_settings_directory(const char *start)
{
    each_upwards(directory, start)
        if (path_exists(path_join(directory, SETTINGS_FILE)))
            return directory;
    /* A settings file is no guess, so it makes even the home directory a root, unless a project lies between.
     */
    const char *home = getenv("HOME");
    if (!home || !path_inside(start, home) || !path_exists(path_join(home, SETTINGS_FILE)))
        return NULL;
    if (evidence_project(start).directory)
        return NULL;
    return home;
}

static const char *rest_of_line(const char *text)
{
    return text_copy(text, strcspn(text, "\r\n"));
}

static const char *shell_string(const char *text)
{
    return text_copy(text, strcspn(text, "'"));
}

/* Meson's file is JSON, but rbcc must start too quickly to load a library for one string. */
static const char *json_string(const char *text)
{
    struct buffer out = {0};
    for (; *text && *text != '"'; text++) {
        if (*text != '\\' || !*++text) {
            buffer_byte(&out, *text);
        } else if (*text != 'u' || strnlen(text, 5) < 5) {
            buffer_byte(&out, *text == 'n' ? '\n' : *text == 't' ? '\t' : *text);
        } else {
            int code = (int)strtol(text_copy(text + 1, 4), NULL, 16);
            text += 4;
            if (code >= 0x800)
                buffer_format(&out, "%c%c", 0xe0 | code >> 12, 0x80 | (code >> 6 & 0x3f));
            else if (code >= 0x80)
                buffer_byte(&out, 0xc0 | code >> 6);
            buffer_byte(&out, code < 0x80 ? code : 0x80 | (code & 0x3f));
        }
        if (!*text)
            break;
    }
    return buffer_string(&out);
}

static const struct {
    const char *file, *lead;
    const char *(*value)(const char *text);
} record_files[] = {
    {"CMakeCache.txt", "\nCMAKE_HOME_DIRECTORY:INTERNAL=", rest_of_line},
    {"meson-info/meson-info.json", "\"source\": \"", json_string},
    {"config.status", "\nsrcdir='", shell_string},
};

/* The value that follows `lead`, or NULL. */
static const char *value_after(struct span contents, const char *lead, const char *(*value)(const char *text))
{
    enum { LONGEST = 16384 };
    const char *found = span_find(contents, lead);
    if (!found)
        return NULL;
    struct span rest = span_from(contents, (size_t)(found - contents.data) + strlen(lead));
    return value(text_copy(rest.data, smaller(rest.size, LONGEST)));
}

static struct record record_in(const char *directory)
{
    for (size_t i = 0; i < COUNT(record_files); i++) {
        const char *file = path_join(directory, record_files[i].file);
        struct span contents;
        if (!path_exists(file) || !file_map(file, &contents))
            continue;
        struct record record = {.build = directory, .why = record_files[i].file};
        const char *source = value_after(contents, record_files[i].lead, record_files[i].value);
        if (source)
            record.source = path_physical(path_join(directory, source));
        if (text_equal(record.why, "CMakeCache.txt"))
            record.prefix_map = value_after(contents, "\n" EVIDENCE_CMAKE_MAP "=", rest_of_line);
        file_unmap(contents);
        if (record.source && evidence_may_be_root(record.source))
            return record;
    }
    return (struct record){0};
}

static const char *directory_in(const char *variable)
{
    const char *value = getenv(variable);
    const char *physical = NULL;
    if (value && *value)
        physical = path_physical(value);
    if (physical && evidence_may_be_root(physical))
        return physical;
    return NULL;
}

/* The kernel's makefiles export these. The kernel compiles in its object tree, its tools in the source. */
static struct record kbuild_record(void)
{
    struct record record = {directory_in("abs_srctree"), directory_in("abs_objtree"), "kbuild's srctree",
                            NULL};
    const char *given = getenv("srctree"); /* A relative one holds only in the directory where it was set. */
    if (!record.source && given && (given[0] == '/' || path_exists(path_join(given, "Kconfig"))))
        record.source = directory_in("srctree");
    if (!record.build)
        record.build = directory_in("objtree");
    const char *output = getenv("O");
    if (!record.build && output && output[0] == '/')
        record.build = directory_in("O");
    if (record.source)
        return record;
    return (struct record){0};
}

struct record evidence_record(const char *start)
{
    struct record outermost = kbuild_record();
    if (outermost.source)
        return outermost;
    each_upwards(directory, start) {
        struct record record = record_in(directory);
        if (record.source)
            outermost = record;
    }
    return outermost;
}

static bool is_submodule(const char *directory)
{
    struct span link = file_head(path_join(directory, ".git"), 256);
    if (!span_starts(link, "gitdir: ../") || !span_find(link, "/modules/"))
        return false;
    return path_exists(path_join(directory, rest_of_line(link.data + strlen("gitdir: "))));
}

struct evidence evidence_checkout(const char *start)
{
    each_upwards(directory, start) {
        if (path_exists(path_join(directory, SETTINGS_FILE)) && !is_submodule(directory))
            return (struct evidence){directory, "the enclosing checkout"};
        if (checkout_is(directory) && !is_submodule(directory))
            return (struct evidence){directory, "the enclosing checkout"};
    }
    return (struct evidence){0};
}

/* The top of the unbroken chain of directories with build files. It ends below one that `checkout`, which may
 * be NULL, tracks. */
static struct evidence outermost_with_build_files(const char *start, const char *checkout)
{
    struct evidence top = {NULL, "the outermost directory with build files"};
    each_upwards(directory, start) {
        if (checkout && text_equal(directory, checkout))
            break;
        if (checkout && checkout_tracking(checkout, directory) == TRACKS_IT)
            break;
        if (has_build_file(directory))
            top.directory = directory;
        else if (top.directory)
            break;
    }
    return top;
}

struct evidence evidence_project(const char *start)
{
    struct evidence checkout = evidence_checkout(start);
    if (!checkout.directory)
        return outermost_with_build_files(start, NULL);
    if (path_exists(path_join(checkout.directory, SETTINGS_FILE)))
        return checkout;
    /* A project that merely lies in a checkout, as an unpacked tarball does, is a root of its own. */
    struct evidence inner = outermost_with_build_files(start, checkout.directory);
    if (!inner.directory)
        return checkout;
    if (checkout_tracking(checkout.directory, inner.directory) != TRACKS_NOTHING)
        return inner;
    /* A new checkout says nothing either way, so its own build files count. */
    inner = outermost_with_build_files(start, NULL);
    if (path_inside(checkout.directory, inner.directory))
        return checkout;
    return inner;
}

const char *evidence_outermost_checkout(const char *root)
{
    const char *top = root;
    each_upwards(directory, path_directory(root))
        if (checkout_is(directory) && checkout_tracking(directory, top) == TRACKS_IT)
            top = directory;
    return top;
}

/* Six random characters can spell a word, so the name is not enough. The mode is: no one else may enter. */
bool evidence_is_temporary(const char *directory)
{
    enum { SHORTEST = 6 };
    const char *name = path_base(directory), *random = name + strlen(name);
    while (random > name && (isalnum((unsigned char)random[-1]) || random[-1] == '_'))
        random--;
    bool has_known_start = name[0] == '.' || text_after(name, "tmp") || text_after(name, "pip-");
    if (!has_known_start && (random == name || strlen(random) < SHORTEST))
        return false;
    struct stat status;
    if (strlen(name) <= SHORTEST || stat(directory, &status) != 0 || (status.st_mode & 0777) != S_IRWXU)
        return false;
    /* With such a mask, every new directory has that mode. */
    mode_t mask = umask(0);
    umask(mask);
    return has_known_start || (mask & 077) != 077;
}

const char *evidence_cargo_target(const char *start)
{
    each_upwards(directory, start) {
        if (path_exists(path_join(directory, ".cargo-lock")))
            return path_directory(directory);
    }
    return NULL;
}
