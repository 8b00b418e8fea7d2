#include "verify/variations.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"

#include <dirent.h>
#include <linux/magic.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <time.h>
#include <unistd.h>

/* 398 days, 6 hours, 23 minutes and 7 seconds, so that every field of a date changes. */
#define CLOCK_SHIFT "+34410187"
#define OTHER_HOST "rbpath-other-host"

struct isolation {
    variation_set set;
    const char *stored, *place;
};

static bool isolate(const void *context)
{
    enum { NOBODY = 65534, DAEMON = 1 };
    const struct isolation *isolation = context;
    unsigned number = NOBODY;
    if (namespace_real_identity().user == NOBODY)
        number = DAEMON;
    struct identity other = {number, number};
    int kinds = 0;
    if (variations_have(isolation->set, VARY_UMASK))
        umask(umask(0) ^ VARIED_PERMISSION);
    if (variations_have(isolation->set, VARY_HOST))
        kinds |= CLONE_NEWUTS;
    if (variations_have(isolation->set, VARY_ORDER))
        kinds |= CLONE_NEWNS;
    if (!namespace_enter(kinds, variations_have(isolation->set, VARY_USER) ? &other : NULL))
        return false;
    if (kinds & CLONE_NEWUTS && sethostname(OTHER_HOST, strlen(OTHER_HOST)) != 0)
        return fail_errno("cannot set a host name");
    if (kinds & CLONE_NEWNS)
        return namespace_bind(isolation->stored, isolation->place);
    return true;
}

/* Runs a small command in the other way, as a trial. */
static bool gather(const struct variations *machine, enum variation variation, const char *scratch,
                   const char *words, struct buffer *said)
{
    struct command command = {.words = strings_split(words, " ")};
    int status = 0;
    variations_apply(machine, 1U << variation, scratch, scratch, &command);
    if (process_gather(&command, said, &status))
        return true;
    if (said->size)
        error_set("%.*s", (int)strcspn(said->data, "\n"), said->data);
    return false;
}

static bool try_namespace(struct variations *machine, enum variation variation, const char *scratch)
{
    return gather(machine, variation, scratch, "true", &(struct buffer){0});
}

static bool find_faketime(struct variations *machine, enum variation variation, const char *scratch)
{
    enum { YEAR = 366 * 24 * 3600 };
    struct buffer said = {0};
    strings found = process_search("faketime");
    if (!found.count)
        return fail("faketime is not installed");
    machine->faketime = found.at[0];
    if (!gather(machine, variation, scratch, "date +%s", &said))
        return false;
    if (strtoll(buffer_string(&said), NULL, 10) <= time(NULL) + YEAR)
        return fail("faketime has no effect");
    return true;
}

/* The build still finds its tools and their settings there. */
static bool make_home(struct variations *machine, enum variation variation, const char *scratch)
{
    const char *real = getenv("HOME");
    strings names = {0};
    (void)variation;
    machine->home = path_join(scratch, "another-home");
    if (!file_make_directories(machine->home))
        return false;
    if (real && real[0] == '/')
        file_list(real, &names);
    vec_each(name, &names)
        if (symlink(path_join(real, *name), path_join(machine->home, *name)) != 0)
            return fail_errno("%s", machine->home);
    return true;
}

static const char *present_locale(void)
{
    static const char *const variables[] = {"LC_ALL", "LC_COLLATE", "LANG"};
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return value;
    }
    return "C";
}

/* C against a language's, since those sort differently. Without one installed, one is compiled. */
static bool find_locale(struct variations *machine, enum variation variation, const char *scratch)
{
    struct buffer said = {0};
    int status = 0;
    (void)variation;
    machine->locale = "C";
    if (strchr(present_locale(), '_'))
        return true;
    process_gather(&(struct command){.words = strings_split("locale -a", " ")}, &said, &status);
    strings names = strings_split(buffer_string(&said), "\n");
    vec_each(name, &names)
        if (strchr(*name, '_') && !strchr(*name, ' ')) {
            machine->locale = *name;
            return true;
        }
    machine->locale = "et_EE.UTF-8";
    machine->locale_directory = scratch;
    struct command compile = {.words = strings_split("localedef -i et_EE -f UTF-8", " ")};
    vec_push(&compile.words, path_join(scratch, machine->locale));
    if (!process_gather(&compile, &said, &status))
        return fail("only the C locale is installed, and localedef cannot make another");
    return true;
}

static bool find_listing_order(struct variations *machine)
{
    const char *probe = path_join(machine->memory_directory, "probe");
    if (!file_make_directories(path_join(probe, "old")))
        return false;
    if (!file_make_directories(path_join(probe, "new")))
        return false;
    DIR *directory = opendir(probe);
    if (!directory)
        return fail_errno("%s", probe);
    const struct dirent *entry = readdir(directory);
    while (entry && entry->d_name[0] == '.')
        entry = readdir(directory);
    machine->lists_newest_first = entry && text_equal(entry->d_name, "new");
    closedir(directory);
    return true;
}

/* A disk's file system lists the same names in the same order, but one in memory goes by their age. */
static bool find_memory(struct variations *machine, enum variation variation, const char *scratch)
{
    char *directory = text_format("/dev/shm/rbcc.XXXXXX");
    if (!try_namespace(machine, variation, scratch))
        return false;
    if (!mkdtemp(directory))
        return fail_errno("/dev/shm");
    machine->memory_directory = directory;
    return find_listing_order(machine);
}

static bool has_memory_for(uint64_t source_size)
{
    enum { GROWTH = 8, SMALLEST = 32 << 20 };
    struct statfs system;
    if (statfs("/dev/shm", &system) != 0 || system.f_type != TMPFS_MAGIC || system.f_flags & ST_NOEXEC)
        return fail("/dev/shm is not a tmpfs from which programs may run");
    if (system.f_bavail * (uint64_t)system.f_bsize < GROWTH * source_size + SMALLEST)
        return fail("/dev/shm has too little room for the build");
    return true;
}

static const struct {
    const char *name, *cure;
    bool (*prepare)(struct variations *machine, enum variation variation, const char *scratch);
} table[VARIATION_COUNT] = {
    [VARY_PATH] = {"path", "build under rbpath run --pin path", NULL},
    [VARY_CLOCK] = {"clock", "set SOURCE_DATE_EPOCH, and take the date from it", find_faketime},
    [VARY_DATES] = {"dates", "before the build, give the sources the date of SOURCE_DATE_EPOCH with touch",
                    NULL},
    [VARY_HOME] = {"home", "keep $HOME out of what the build writes, or set it to a fixed directory",
                   make_home},
    [VARY_USER] = {"user", "have the build record a fixed name, and pack with --owner=0 --group=0",
                   try_namespace},
    [VARY_HOST] = {"host", "have the build record a fixed host name, or none", try_namespace},
    [VARY_UMASK] =
        {"umask", "set umask 022 in the build, and give what it packs fixed modes, as tar --mode=go=rX does",
         NULL},
    [VARY_LOCALE] = {"locale", "set LC_ALL=C.UTF-8 in the build", find_locale},
    [VARY_TIMEZONE] = {"timezone", "set TZ=UTC in the build", NULL},
    [VARY_ORDER] = {"order", "sort every listing of a directory, under LC_ALL=C", find_memory},
};

const char *variation_name(enum variation variation)
{
    return table[variation].name;
}

const char *variation_cure(enum variation variation)
{
    return table[variation].cure;
}

strings variations_names(variation_set set)
{
    strings names = {0};
    for (enum variation each = 0; each < VARIATION_COUNT; each++)
        if (variations_have(set, each))
            vec_push(&names, table[each].name);
    return names;
}

bool variations_parse(const char *list, variation_set *set)
{
    const variation_set all = (1U << VARIATION_COUNT) - 1;
    strings names = strings_split(list, ", "), known = variations_names(all);
    if (!names.count)
        return fail("--vary: expected all, or some of %s", strings_join(&known, ","));
    vec_each(name, &names) {
        variation_set named = 0;
        if (strcasecmp(*name, "all") == 0)
            named = all;
        for (size_t i = 0; i < known.count; i++)
            if (strcasecmp(*name, known.at[i]) == 0)
                named = 1U << i;
        if (!named)
            return fail("--vary %s: expected all, or some of %s", *name, strings_join(&known, ","));
        *set |= named;
    }
    return true;
}

void variations_prepare(struct variations *machine, variation_set wanted, const char *scratch,
                        uint64_t source_size)
{
    for (enum variation each = 0; each < VARIATION_COUNT; each++) {
        if (!variations_have(wanted, each))
            continue;
        bool fits = each != VARY_ORDER || has_memory_for(source_size);
        if (fits && (!table[each].prepare || table[each].prepare(machine, each, scratch)))
            machine->possible |= 1U << each;
        else
            machine->obstacles[each] = text_format("%s", error_text());
    }
}

void variations_release(const struct variations *machine)
{
    if (machine->memory_directory)
        file_remove_tree(machine->memory_directory);
}

static void set_variable(struct command *command, const char *name, const char *value)
{
    vec_push(&command->environment, text_format("%s=%s", name, value));
}

/* Files keep their real dates, or make would find every one as old as the next. */
static void shift_clock(const struct variations *machine, struct command *command)
{
    strings words = {0};
    vec_push(&words, machine->faketime);
    strings_add_words(&words, "-m -f " CLOCK_SHIFT);
    strings_append(&words, &command->words);
    command->words = words;
    command->program = NULL;
    strings_add_words(&command->environment, "NO_FAKE_STAT=1 FAKE_UTIME=0 DONT_FAKE_MONOTONIC=1");
}

void variations_apply(const struct variations *machine, variation_set set, const char *stored,
                      const char *place, struct command *command)
{
    const char *zone = getenv("TZ");
    struct isolation *isolation = pool_alloc(1, sizeof *isolation);
    *isolation = (struct isolation){set, stored, place};
    command->prepare = isolate;
    command->context = isolation;
    if (variations_have(set, VARY_CLOCK))
        shift_clock(machine, command);
    if (variations_have(set, VARY_HOME))
        set_variable(command, "HOME", machine->home);
    if (variations_have(set, VARY_USER))
        strings_add_words(&command->environment, "USER=another-builder LOGNAME=another-builder");
    if (variations_have(set, VARY_HOST))
        set_variable(command, "HOSTNAME", OTHER_HOST);
    if (variations_have(set, VARY_TIMEZONE))
        set_variable(command, "TZ", zone && text_equal(zone, "EAST-13:45") ? "UTC0" : "EAST-13:45");
    if (!variations_have(set, VARY_LOCALE))
        return;
    set_variable(command, "LANG", machine->locale);
    set_variable(command, "LC_ALL", machine->locale);
    if (machine->locale_directory)
        set_variable(command, "LOCPATH", machine->locale_directory);
}
