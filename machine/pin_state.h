/* The pins of one run: what is asked for, and what is known of them so far. */
#ifndef RBCC_MACHINE_PIN_STATE_H
#define RBCC_MACHINE_PIN_STATE_H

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
    const struct clean_copy *copy; /* The clean copy that the build runs in, or NULL. */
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

#endif
