/* A pin holds one aspect of the machine still. These are the pins of one run. */
#ifndef RBCC_MACHINE_PINS_H
#define RBCC_MACHINE_PINS_H

#include "common/project/epoch.h"
#include "machine/aspects.h"
#include "machine/mounts/fixed_path.h"

struct pins {
    aspect_set set;
    aspect_set unmet; /* Those that do not hold yet, and need a namespace or the supervisor. */
    struct epoch epoch;
    const char *root;
    const char *real_home; /* Physical; NULL if there is none. */
    struct fixed_path path;
    mount_points held;

    /* In the process that becomes the build. */
    strings *command;
    strings last_variables; /* To be set at the exec, since they would disturb this process. */
    const char *room;       /* See room.h. */
};

static inline bool pins_have(const struct pins *pins, enum aspect aspect)
{
    return aspects_have(pins->set, aspect);
}

/* The settings' pins, edited by `words`. */
bool pins_choose(const struct settings *settings, const strings *words, aspect_set *set);
/* `place` is that of --at, or NULL. */
bool pins_plan(struct pins *pins, aspect_set set, const char *place, const struct roots *roots,
               const strings *command);
/* In a process that stays outside the build's namespaces, before the build and after its last process. */
bool pins_prepare(struct pins *pins);
void pins_release(const struct pins *pins);
/* In the process that becomes the build: all but the supervisor's part. `command` is edited to fit. */
bool pins_apply(struct pins *pins, strings *command);
bool pins_make_mounts(const struct pins *pins);
/* Puts the pins' names before the error that is set, and the way on after it. Returns false. */
bool pins_refuse(const struct pins *pins, aspect_set refused);
/* The name outside the namespaces of a path that the build saw. */
const char *pins_outside(const struct pins *pins, const char *path);

/* The table's functions for the path. */
bool pins_path_holds(const struct pins *pins);
bool pins_pin_path(struct pins *pins);

#endif
