#include "machine/pins.h"

#include "common/base/error.h"
#include "common/os/namespace.h"

#include <strings.h>

bool pins_plan(struct pins *pins, const strings *words, const char *place, const struct roots *roots,
               const strings *command)
{
    strings each = strings_split(strings_join(words, ","), ", \t");
    vec_each(word, &each) {
        if (strcasecmp(*word + (**word == '-'), "path") != 0)
            return fail("'%s' is not a pin; expected path", *word);
        pins->has_path = **word != '-';
    }
    if (pins->has_path && !fixed_path_plan(&pins->path, roots, place ? place : ROOTS_PINNED_PLACE, command))
        return fail_in("cannot pin path");
    return true;
}

bool pins_prepare(struct pins *pins)
{
    if (!fixed_path_prepare(&pins->path, &pins->held))
        return fail_in("cannot pin path");
    return true;
}

void pins_release(const struct pins *pins)
{
    mount_points_release(&pins->held);
}

bool pins_apply(const struct pins *pins, strings *command)
{
    if (fixed_path_moves(&pins->path) && !namespace_enter(CLONE_NEWNS, NULL))
        return fail("cannot pin path: %s; or put the source at %s itself", error_text(), pins->path.place);
    if (!fixed_path_mount(&pins->path))
        return fail_in("cannot pin path");
    if (!fixed_path_enter(&pins->path, command))
        return fail_in("cannot pin path");
    return true;
}
