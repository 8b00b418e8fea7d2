/* The settings are what the user asked for, in the environment and in .rbcc.conf. */
#ifndef RBCC_SETTINGS_H
#define RBCC_SETTINGS_H

#include "common/base/text.h"

#define SETTINGS_FILE ".rbcc.conf"

enum { MAP_DEBUG = 1, MAP_MACRO = 2, MAP_BOTH = 3 };

struct settings {
    const char *file; /* The .rbcc.conf that was read, or NULL. */
    const char *prefix_map, *root, *log, *profile;
    unsigned kinds;
    strings exclude, defines, sort, pins, artifacts, inputs;
    bool postlink, strict, disable;
};

/* `file` may be NULL. The environment wins over it. */
bool settings_load(struct settings *settings, const char *file);
/* True if RBCC_DISABLE is on in the environment, which must work even when other settings are broken. */
bool settings_disabled(void);

#endif
