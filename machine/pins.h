/* A pin holds one aspect of the machine still. These are the pins of one run. */
#ifndef RBCC_MACHINE_PINS_H
#define RBCC_MACHINE_PINS_H

#include "machine/pin_state.h"

/* The settings' pins, edited by `words`. */
bool pins_choose(const struct settings *settings, const strings *words, aspect_set *set);
/* True if a clean copy must really lie at its place, and can. */
bool pins_need_copy_in_place(const struct pins *pins);
bool pins_plan(struct pins *pins, const struct roots *roots);
bool pins_need_supervisor(const struct pins *pins);

/* Outside the build's namespaces, before the build and after its last process. */
bool pins_prepare(struct pins *pins);
void pins_release(const struct pins *pins);
/* In the build's parent, which stays as long as the build does. */
bool pins_ready_parent(struct pins *pins);
/* In the process that becomes the build: all but the supervisor's part. */
bool pins_apply(struct pins *pins);

/* Puts the pins' names before the error that is set, and the way on after it. Returns false. */
bool pins_refuse(const struct pins *pins, aspect_set refused);
/* The option that leaves these pins out, such as "--pin all,-order". */
const char *pins_option_without(const struct pins *pins, aspect_set left_out);
/* The name outside the namespaces of a path that the build saw. */
const char *pins_outside(const struct pins *pins, const char *path);

#endif
