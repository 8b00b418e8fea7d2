#include "machine/pins.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "machine/identity.h"
#include "machine/surroundings.h"
#include "machine/values.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

static const struct identity builder = {PINNED_ID, PINNED_ID};

bool pins_choose(const struct settings *settings, const strings *words, aspect_set *set)
{
    *set = 0;
    return aspects_parse_pins(strings_join(&settings->pins, ","), set) &&
           aspects_parse_pins(strings_join(words, ","), set);
}

const char *pins_option_without(const struct pins *pins, aspect_set left_out)
{
    aspect_set all = 0;
    aspects_parse_pins("all", &all);
    return text_format("--pin %s-%s", (pins->set & all) == all ? "all," : "", aspects_text(left_out, ",-"));
}

bool pins_refuse(const struct pins *pins, aspect_set refused)
{
    if (!refused)
        return false;
    return fail("cannot pin %s: %s; or go without, by %s", aspects_text(refused, ", "), error_text(),
                pins_option_without(pins, refused));
}

static bool path_holds(const struct pins *pins)
{
    return !fixed_path_moves(&pins->path);
}

static bool pin_path(struct pins *pins)
{
    bool mounts_copy = pins->copy && fixed_path_moves(&pins->path);
    if (mounts_copy && !clean_copy_mount_history(pins->copy))
        return false;
    if (!fixed_path_mount(&pins->path) || !fixed_path_enter(&pins->path))
        return false;
    surroundings_keep_servers_apart();
    return true;
}

/* A cache that is warm would hide the tools that filled it. */
static bool pin_source(struct pins *pins)
{
    if (*pins->terms.cache)
        setenv("GOCACHE", path_join(pins->terms.cache, "go"), 1);
    if (!pins->copy || !pins->copy->covers_original)
        return true;
    return namespace_bind(pins->place, pins->copy->original);
}

/* What the variables in the table of aspects do not do. Either function may be NULL. */
static const struct {
    bool (*holds)(const struct pins *pins);
    bool (*pin)(struct pins *pins); /* Runs in the process that becomes the build, inside its namespaces. */
} ways[ASPECT_COUNT] = {
    [ASPECT_PATH] = {path_holds, pin_path},
    [ASPECT_HOME] = {identity_home_holds, identity_pin_home},
    [ASPECT_USER] = {identity_user_holds, identity_pin_user},
    [ASPECT_HOST] = {identity_host_holds, identity_pin_host},
    [ASPECT_UMASK] = {NULL, surroundings_pin_umask},
    [ASPECT_LOCALE] = {NULL, surroundings_pin_locale},
    [ASPECT_GIT] = {NULL, surroundings_pin_git},
    [ASPECT_CPUS] = {NULL, surroundings_pin_cpus},
    [ASPECT_SOURCE] = {NULL, pin_source},
    [ASPECT_FROZEN_CLOCK] = {NULL, surroundings_freeze_clock},
};

static bool is_builder(void)
{
    struct identity real = namespace_real_identity();
    return real.user == PINNED_ID && real.group == PINNED_ID;
}

bool pins_need_copy_in_place(const struct pins *pins)
{
    bool is_root = namespace_real_identity().user == 0;
    if (!pins_have(pins, ASPECT_PATH) ||
        !(is_root || (is_builder() && access(path_directory(pins->place), W_OK) == 0)))
        return false;
    return !namespace_is_available(pins_have(pins, ASPECT_USER) ? &builder : NULL);
}

/* The supervisor can stand in for a namespace where only names are left to change. */
static bool goes_without_mounts(const struct pins *pins)
{
    aspect_set by_names = 1U << ASPECT_HOST | (is_builder() ? 1U << ASPECT_USER : 0);
    if (pins->copy && pins->copy->is_in_place)
        return true;
    return pins->unmet && !(pins->unmet & ~by_names) && !namespace_is_available(NULL);
}

static bool makes_mounts(const struct pins *pins)
{
    return pins->unmet && !pins->has_no_mounts;
}

static const char *real_home(void)
{
    const char *home = path_physical(text_or(getenv("HOME"), ""));
    return home && !text_equal(home, "/") && path_is_directory(home) ? home : NULL;
}

static bool plan_identity(struct pins *pins)
{
    const char *home = pins_have(pins, ASPECT_HOME) ? PINNED_HOME : text_or(getenv("HOME"), "/");
    struct stat tree;
    if (aspects_have(pins->unmet, ASPECT_HOST))
        pinned_files_add_host(&pins->files);
    if (!pins_have(pins, ASPECT_USER) || !(pins->unmet & (1U << ASPECT_USER | 1U << ASPECT_HOME)))
        return true;
    if (strpbrk(home, ":\n"))
        return fail("a passwd file cannot name your home; pin home too");
    pinned_files_add_user(&pins->files, home);
    if (namespace_real_identity().user == 0 && makes_mounts(pins) && pins->root &&
        stat(pins->root, &tree) == 0 && tree.st_uid)
        pins->tree_owner = (struct identity){tree.st_uid, tree.st_gid};
    return true;
}

static void add_move(struct terms *terms, size_t index, const char *inside, const char *outside)
{
    SET_TEXT(terms->moves[index].inside, inside);
    SET_TEXT(terms->moves[index].outside, outside);
    terms->asked |= text_equal(inside, outside) ? 0 : TERM_MOVED;
}

/* The terms start from those of an outer run, which still hold. */
static void plan_terms(struct pins *pins, const struct roots *roots)
{
    const struct fixed_path *fixed = &pins->path;
    struct terms *terms = &pins->terms;
    struct utsname names;
    *terms = channel_greeting()->terms;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        terms->asked |= pins_have(pins, each) ? aspects[each].term : 0;
    terms->asked &= ~(uint32_t)TERM_UNMAPPED;
    terms->asked |=
        (pins->notes_files ? TERM_NOTES_FILES : 0) | (roots->settings.disable ? TERM_UNMAPPED : 0);
    if (aspects_have(pins->unmet, ASPECT_USER) && namespace_real_identity().user == 0)
        terms->asked |= TERM_WAS_ROOT;
    if (pins->tree_owner.user)
        terms->tree_owner = PINNED_ID + 1;
    if (pins->set & aspects_that_need(NEEDS_EPOCH))
        terms->epoch = pins->epoch.seconds;
    uname(&names);
    SET_TEXT(terms->real_host, names.nodename);
    SET_TEXT(terms->faketime, text_or(getenv("FAKETIME"), ""));
    SET_TEXT(terms->rbcc, path_join(path_directory(path_self()), "rbcc"));
    SET_TEXT(terms->root, text_or(roots->source, ""));
    if (aspects_have(pins->unmet, ASPECT_HOME) && makes_mounts(pins) && pins->real_home)
        add_move(terms, 2, PINNED_HOME, pins->real_home);
    if (!pins_have(pins, ASPECT_PATH))
        return;
    SET_TEXT(terms->root, fixed_path_inside(fixed, roots->source));
    if (fixed_path_moves(fixed) || !*terms->moves[0].inside) {
        add_move(terms, 0, fixed->place, fixed->tree);
        add_move(terms, 1, path_directory(fixed->place), path_directory(fixed->tree));
    }
    if (fixed_path_confuses_git(fixed))
        terms->asked |= TERM_GIT_AT_HOME;
    if (pins_have(pins, ASPECT_SOURCE))
        SET_TEXT(terms->cache, path_join(path_directory(fixed->place), CLEAN_COPY_CACHE));
}

bool pins_plan(struct pins *pins, const struct roots *roots)
{
    pins->root = roots->source;
    pins->real_home = real_home();
    if (pins_have(pins, ASPECT_PATH) &&
        !fixed_path_plan(&pins->path, roots, pins->place, pins->copy ? pins->copy->original : NULL))
        return pins_refuse(pins, 1U << ASPECT_PATH);
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (pins_have(pins, each) && ways[each].holds && !ways[each].holds(pins))
            pins->unmet |= 1U << each;
    pins->has_no_mounts = goes_without_mounts(pins);
    if (!plan_identity(pins))
        return pins_refuse(pins, 1U << ASPECT_USER);
    plan_terms(pins, roots);
    return true;
}

bool pins_need_supervisor(const struct pins *pins)
{
    return pins->set & aspects_that_need(NEEDS_SUPERVISOR) || pins->notes_files ||
           (pins->has_no_mounts && pins->files.count) || pins->terms.asked & TERM_GIT_AT_HOME;
}

bool pins_prepare(struct pins *pins)
{
    if (aspects_have(pins->unmet, ASPECT_PATH) && !fixed_path_prepare(&pins->path, &pins->held))
        return pins_refuse(pins, 1U << ASPECT_PATH);
    if (aspects_have(pins->unmet, ASPECT_HOME) && !identity_prepare_home(pins))
        return pins_refuse(pins, 1U << ASPECT_HOME);
    return true;
}

void pins_release(const struct pins *pins)
{
    if (aspects_have(pins->unmet, ASPECT_PATH))
        fixed_path_mend_git(&pins->path);
    identity_release_home(pins);
    mount_points_release(&pins->held);
}

bool pins_ready_parent(struct pins *pins)
{
    if (!pins->has_no_mounts)
        return true;
    if (aspects_have(pins->unmet, ASPECT_USER) && !is_builder() && !identity_become_builder())
        return pins_refuse(pins, 1U << ASPECT_USER);
    return pinned_files_offer(&pins->files, &pins->terms);
}

static bool enter_namespaces(const struct pins *pins)
{
    int kinds = CLONE_NEWNS | (pins->unmet & aspects_that_need(NEEDS_HOST_NAME) ? CLONE_NEWUTS : 0);
    bool changes_user = pins->unmet & aspects_that_need(NEEDS_IDENTITY);
    /* In the namespace, each of root's other groups would show as nogroup. */
    if (changes_user)
        syscall(SYS_setgroups, 0, NULL);
    if (pins->tree_owner.user ? namespace_enter_over(kinds, builder, pins->tree_owner)
                              : namespace_enter(kinds, changes_user ? &builder : NULL))
        return pinned_files_mount(&pins->files) ||
               pins_refuse(pins, pins->unmet & (1U << ASPECT_USER | 1U << ASPECT_HOST));
    return pins_refuse(pins, pins->unmet | (pins->set & 1U << ASPECT_SOURCE));
}

static void change_variables(const char *changes)
{
    strings words = strings_split(changes, " ");
    vec_each(word, &words) {
        if (strchr(*word, '='))
            putenv((char *)*word);
        else
            unsetenv(*word);
    }
}

bool pins_apply(struct pins *pins)
{
    if (makes_mounts(pins) && !enter_namespaces(pins))
        return false;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++) {
        if (!pins_have(pins, each))
            continue;
        if (ways[each].pin && !ways[each].pin(pins))
            return pins_refuse(pins, 1U << each);
        change_variables(text_or(aspects[each].variables, ""));
    }
    if (pins_have(pins, ASPECT_CLOCK))
        setenv(EPOCH_VARIABLE, text_format("%" PRId64, pins->epoch.seconds), 1);
    return true;
}

const char *pins_outside(const struct pins *pins, const char *path)
{
    const char *in_home = path_inside(path, PINNED_HOME);
    if (in_home && aspects_have(pins->unmet, ASPECT_HOME) && makes_mounts(pins) && pins->real_home)
        return path_join(pins->real_home, in_home);
    return pins_have(pins, ASPECT_PATH) ? fixed_path_outside(&pins->path, path) : path;
}
