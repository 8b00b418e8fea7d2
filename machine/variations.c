#include "machine/variations.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/checkout.h"
#include "machine/surroundings.h"

#include <dirent.h>
#include <linux/magic.h>
#include <strings.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

/* 398 days, 6 hours, 23 minutes and 7 seconds, so that every field of a date changes. */
#define CLOCK_SHIFT "+34410187"

struct isolation {
    aspect_set set;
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
    if (aspects_have(isolation->set, ASPECT_UMASK))
        umask(umask(0) ^ VARIED_PERMISSION);
    if (aspects_have(isolation->set, ASPECT_HOST))
        kinds |= CLONE_NEWUTS;
    if (aspects_have(isolation->set, ASPECT_KERNEL))
        personality(UNAME26 ^ (unsigned long)personality(0xffffffff));
    if (aspects_have(isolation->set, ASPECT_CPUS) && !surroundings_pin_cpus(NULL))
        return false;
    if (isolation->stored != isolation->place || aspects_have(isolation->set, ASPECT_ORDER))
        kinds |= CLONE_NEWNS;
    if (!namespace_enter(kinds, aspects_have(isolation->set, ASPECT_USER) ? &other : NULL))
        return false;
    if (kinds & CLONE_NEWUTS && sethostname(VARIED_HOST, strlen(VARIED_HOST)) != 0)
        return fail_errno("cannot set a host name");
    if (kinds & CLONE_NEWNS)
        return namespace_bind(isolation->stored, isolation->place);
    return true;
}

/* Runs a small command in the other way, as a trial. */
static bool gather(const struct variations *machine, enum aspect aspect, const char *words,
                   struct buffer *said)
{
    struct command command = {.words = strings_split(words, " ")};
    int status = 0;
    variations_apply(machine, 1U << aspect, machine->scratch, machine->scratch, &command);
    if (process_gather(&command, said, &status))
        return true;
    if (said->size)
        error_set("%.*s", (int)strcspn(said->data, "\n"), said->data);
    return false;
}

static bool can_vary_in_namespace(struct variations *machine, enum aspect aspect)
{
    return gather(machine, aspect, "true", &(struct buffer){0});
}

static bool can_vary_clock(struct variations *machine, enum aspect aspect)
{
    enum { YEAR = 366 * 24 * 3600 };
    struct buffer said = {0};
    strings found = process_search("faketime");
    if (!found.count)
        return fail("faketime is not installed");
    machine->faketime = found.at[0];
    if (!gather(machine, aspect, "date +%s", &said))
        return false;
    if (strtoll(buffer_string(&said), NULL, 10) <= time(NULL) + YEAR)
        return fail("faketime has no effect");
    return true;
}

/* The build still finds its tools and their settings there. */
static bool can_vary_home(struct variations *machine, enum aspect aspect)
{
    const char *real = getenv("HOME");
    strings names = {0};
    (void)aspect;
    machine->home = path_join(machine->scratch, VARIED_HOME);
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
static bool can_vary_locale(struct variations *machine, enum aspect aspect)
{
    struct buffer said = {0};
    int status = 0;
    (void)aspect;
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
    machine->locale_directory = machine->scratch;
    struct command compile = {.words = strings_split("localedef -i et_EE -f UTF-8", " ")};
    vec_push(&compile.words, path_join(machine->scratch, machine->locale));
    if (!process_gather(&compile, &said, &status))
        return fail("only the C locale is installed, and localedef cannot make another");
    return true;
}

static bool find_listing_order(struct variations *machine)
{
    const char *probe = path_join(machine->memory_directory, "probe");
    if (!file_make_directories(path_join(probe, "old")) || !file_make_directories(path_join(probe, "new")))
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

/* A disk's file system lists the same names in the same order, but one in memory goes by their age. */
static bool can_vary_order(struct variations *machine, enum aspect aspect)
{
    char *directory = text_format("/dev/shm/rbcc.XXXXXX");
    if (channel_has(TERM_ORDER))
        return fail("an outer run has pinned it");
    if (!has_memory_for(machine->source_size) || !can_vary_in_namespace(machine, aspect))
        return false;
    if (!mkdtemp(directory))
        return fail_errno("/dev/shm");
    machine->memory_directory = directory;
    return find_listing_order(machine);
}

/* The kernel then gives a release of 2.6, as it does for old programs. */
static bool can_vary_kernel(struct variations *machine, enum aspect aspect)
{
    struct buffer said = {0};
    struct utsname names;
    uname(&names);
    if (!gather(machine, aspect, "uname -r", &said))
        return false;
    if (text_equal(buffer_string(&said), text_format("%s\n", names.release)))
        return fail("the system gives no other release");
    return true;
}

static bool can_vary_cpus(struct variations *machine, enum aspect aspect)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return fail("there is only one processor");
    return can_vary_in_namespace(machine, aspect);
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
static void vary_clock(const struct variations *machine, struct command *command)
{
    strings words = {0};
    vec_push(&words, machine->faketime);
    strings_add_words(&words, "-m -f " CLOCK_SHIFT);
    strings_append(&words, &command->words);
    command->words = words;
    command->program = NULL;
    strings_add_words(&command->environment, "NO_FAKE_STAT=1 FAKE_UTIME=0 DONT_FAKE_MONOTONIC=1");
}

static void vary_home(const struct variations *machine, struct command *command)
{
    set_variable(command, "HOME", machine->home);
}

static void vary_user(const struct variations *machine, struct command *command)
{
    (void)machine;
    strings_add_words(&command->environment, "USER=" VARIED_USER " LOGNAME=" VARIED_USER);
}

static void vary_host(const struct variations *machine, struct command *command)
{
    (void)machine;
    set_variable(command, "HOSTNAME", VARIED_HOST);
}

static void vary_locale(const struct variations *machine, struct command *command)
{
    set_variable(command, "LANG", machine->locale);
    set_variable(command, "LC_ALL", machine->locale);
    if (machine->locale_directory)
        set_variable(command, "LOCPATH", machine->locale_directory);
}

static void vary_timezone(const struct variations *machine, struct command *command)
{
    const char *zone = "EAST-13:45";
    (void)machine;
    if (text_equal(text_or(getenv("TZ"), ""), zone))
        zone = "UTC0";
    set_variable(command, "TZ", zone);
}

static void vary_seeds(const struct variations *machine, struct command *command)
{
    (void)machine;
    strings_add_words(&command->environment, "PYTHONHASHSEED=2 PERL_HASH_SEED=2");
}

static void vary_git(const struct variations *machine, struct command *command)
{
    strings changes = checkout_git_setting("core.abbrev", "13");
    (void)machine;
    strings_append(&command->environment, &changes);
}

/* Either function may be NULL. */
static const struct {
    bool (*can_vary)(struct variations *machine, enum aspect aspect);
    void (*vary)(const struct variations *machine, struct command *command);
} ways[ASPECT_COUNT] = {
    [ASPECT_CLOCK] = {can_vary_clock, vary_clock},
    [ASPECT_HOME] = {can_vary_home, vary_home},
    [ASPECT_USER] = {can_vary_in_namespace, vary_user},
    [ASPECT_HOST] = {can_vary_in_namespace, vary_host},
    [ASPECT_LOCALE] = {can_vary_locale, vary_locale},
    [ASPECT_TIMEZONE] = {NULL, vary_timezone},
    [ASPECT_ORDER] = {can_vary_order, NULL},
    [ASPECT_KERNEL] = {can_vary_kernel, NULL},
    [ASPECT_SEEDS] = {NULL, vary_seeds},
    [ASPECT_GIT] = {NULL, vary_git},
    [ASPECT_CPUS] = {can_vary_cpus, NULL},
};

void variations_prepare(struct variations *machine, aspect_set wanted)
{
    for (enum aspect each = 0; each < ASPECT_COUNT; each++) {
        if (!aspects_have(wanted, each))
            continue;
        if (!ways[each].can_vary || ways[each].can_vary(machine, each))
            machine->possible |= 1U << each;
        else
            machine->obstacles[each] = text_format("%s", error_text());
    }
}

void variations_apply(const struct variations *machine, aspect_set set, const char *stored, const char *place,
                      struct command *command)
{
    struct isolation *isolation = pool_alloc(1, sizeof *isolation);
    *isolation = (struct isolation){set, stored, place};
    if (text_equal(stored, place))
        isolation->place = stored;
    command->prepare = isolate;
    command->context = isolation;
    /* Left to themselves the seeds are random, and would look like chance. */
    if (aspects_have(machine->possible, ASPECT_SEEDS))
        strings_add_words(&command->environment, "PYTHONHASHSEED=1 PERL_HASH_SEED=1 PERL_PERTURB_KEYS=0");
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (aspects_have(set, each) && ways[each].vary)
            ways[each].vary(machine, command);
}
