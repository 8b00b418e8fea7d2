/* A pin holds one aspect of the machine still. These are the pins of one run. */
#ifndef RBCC_MACHINE_PINS_H
#define RBCC_MACHINE_PINS_H

#include "common/os/namespace.h"
#include "common/project/epoch.h"
#include "machine/aspects.h"
#include "machine/mounts/fixed_path.h"
#include "machine/pinned_files.h"
#include "machine/source/clean_copy.h"

struct pins {
    /* The caller sets these. */
    aspect_set set;
    struct epoch epoch;
    const char *place;
    const struct clean_copy *copy; /* That the build runs in; or NULL. */
    bool notes_files;

    aspect_set unmet;   /* Those that do not hold yet, and need a namespace or the supervisor in its stead. */
    bool has_no_mounts; /* The system gives no namespace, and these pins can do without one. */
    const char *root;
    const char *real_home;      /* Physical; NULL if there is none. */
    struct identity tree_owner; /* If root builds another user's tree; else zeros. */
    struct fixed_path path;
    pinned_files files;
    mount_points held;
    struct terms terms;
    strings last_variables; /* To be set at the build's exec, since they would disturb our own process. */
};

static inline bool pins_have(const struct pins *pins, enum aspect aspect)
{
    return aspects_have(pins->set, aspect);
}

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

/* The table's functions. */
bool pins_path_holds(const struct pins *pins);
bool pins_pin_path(struct pins *pins);
bool pins_pin_source(struct pins *pins);

#endif
