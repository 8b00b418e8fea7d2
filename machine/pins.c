#include "machine/pins.h"

#include "common/base/error.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/pinned.h"
#include "machine/identity.h"

#include <inttypes.h>

bool pins_choose(const struct settings *settings, const strings *words, aspect_set *set)
{
    *set = 0;
    if (!aspects_parse_pins(strings_join(&settings->pins, ","), set))
        return false;
    return aspects_parse_pins(strings_join(words, ","), set);
}

bool pins_refuse(const struct pins *pins, aspect_set refused)
{
    aspect_set all = 0;
    aspects_parse_pins("all", &all);
    const char *start = "";
    if ((pins->set & all) == all)
        start = "all,";
    return fail("cannot pin %s: %s; or go without, by --pin %s-%s", aspects_text(refused, ", "), error_text(),
                start, aspects_text(refused, ",-"));
}

bool pins_path_holds(const struct pins *pins)
{
    return !fixed_path_moves(&pins->path);
}

bool pins_pin_path(struct pins *pins)
{
    if (!fixed_path_mount(&pins->path))
        return false;
    return fixed_path_enter(&pins->path, pins->command);
}

static const char *real_home(void)
{
    const char *home = path_physical(text_or(getenv("HOME"), ""));
    if (!home || text_equal(home, "/") || !path_is_directory(home))
        return NULL;
    return home;
}

bool pins_plan(struct pins *pins, aspect_set set, const char *place, const struct roots *roots,
               const strings *command)
{
    *pins = (struct pins){set, .root = roots->source, .real_home = real_home()};
    if (pins_have(pins, ASPECT_PATH) &&
        !fixed_path_plan(&pins->path, roots, text_or(place, ROOTS_PINNED_PLACE), command))
        return pins_refuse(pins, 1U << ASPECT_PATH);
    aspect_set dated = set & aspects_that_need(NEEDS_EPOCH);
    if (dated && !epoch_find(roots->source, &pins->epoch))
        return pins_refuse(pins, dated);
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (pins_have(pins, each) && aspects[each].holds && !aspects[each].holds(pins))
            pins->unmet |= 1U << each;
    return true;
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
    mount_points_release(&pins->held);
}

bool pins_make_mounts(const struct pins *pins)
{
    return pins->unmet & aspects_that_need(NEEDS_MOUNTS);
}

static bool enter_namespaces(const struct pins *pins)
{
    const struct identity builder = {IDENTITY_NUMBER, IDENTITY_NUMBER}, *seen_as = NULL;
    int kinds = CLONE_NEWNS;
    if (!pins_make_mounts(pins))
        return true;
    if (pins->unmet & aspects_that_need(NEEDS_HOST_NAME))
        kinds |= CLONE_NEWUTS;
    if (pins->unmet & aspects_that_need(NEEDS_IDENTITY)) {
        if (!identity_check_rights(pins))
            return pins_refuse(pins, 1U << ASPECT_USER);
        seen_as = &builder;
    }
    if (namespace_enter(kinds, seen_as))
        return true;
    if (aspects_have(pins->unmet, ASPECT_PATH))
        error_set("%s; or put the source at %s itself", error_text(), pins->path.place);
    return pins_refuse(pins, pins->unmet & aspects_that_need(NEEDS_MOUNTS));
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

/* The pins of an outer run still hold. */
static void announce(const struct pins *pins)
{
    aspect_set set = pins->set;
    aspects_parse_pins(text_or(getenv(PINNED_VARIABLE), ""), &set);
    setenv(PINNED_VARIABLE, aspects_text(set, " "), 1);
    if (!(pins->set & aspects_that_need(NEEDS_EPOCH)))
        return;
    const char *seconds = text_format("%" PRId64, pins->epoch.seconds);
    setenv(PINNED_EPOCH_VARIABLE, seconds, 1);
    if (pins_have(pins, ASPECT_CLOCK))
        setenv(EPOCH_VARIABLE, seconds, 1);
}

bool pins_apply(struct pins *pins, strings *command)
{
    pins->command = command;
    if (!enter_namespaces(pins))
        return false;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++) {
        const struct aspect_row *row = &aspects[each];
        if (!pins_have(pins, each))
            continue;
        if (row->pin && !row->pin(pins))
            return pins_refuse(pins, 1U << each);
        change_variables(text_or(row->variables, ""));
    }
    announce(pins);
    return true;
}

const char *pins_outside(const struct pins *pins, const char *path)
{
    const char *in_home = path_inside(path, IDENTITY_HOME);
    if (in_home && aspects_have(pins->unmet, ASPECT_HOME) && pins->real_home)
        return path_join(pins->real_home, in_home);
    if (pins_have(pins, ASPECT_PATH))
        return fixed_path_outside(&pins->path, path);
    return path;
}
