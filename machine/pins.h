/* A pin holds still one thing that a build can learn about its machine. */
#ifndef RBCC_MACHINE_PINS_H
#define RBCC_MACHINE_PINS_H

#include "machine/fixed_path.h"

struct pins {
    bool has_path;
    struct fixed_path path;
    mount_points held;
};

/* `words` are those of the settings, then those of the command line. `place` is that of --at, or NULL. */
bool pins_plan(struct pins *pins, const strings *words, const char *place, const struct roots *roots,
               const strings *command);
/* In a process that stays outside the build's namespaces, before the build and after its last process. */
bool pins_prepare(struct pins *pins);
void pins_release(const struct pins *pins);
/* In the process that becomes the build. `command` is edited to fit. */
bool pins_apply(const struct pins *pins, strings *command);

#endif
