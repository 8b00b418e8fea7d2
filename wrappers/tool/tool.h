/* Finds the real tool behind a wrapper, and never the wrapper itself. */
#ifndef RBCC_TOOL_H
#define RBCC_TOOL_H

#include "common/os/process.h"
#include "wrappers/tool/role.h"

struct tool {
    const struct role *roles, *role;
    const char *path;        /* The real tool. */
    const char *name;        /* What to call it: as the user did, where PATH leads to the same file. */
    strings launchers;       /* The launchers before the tool, such as ccache. */
    strings ccache_settings; /* KEY=VALUE words. */
    strings arguments;       /* The caller's, after any that RBCC_CC and the like hold. */
    size_t own_count;        /* How many came from RBCC_CC. */
    bool is_launcher;        /* A link to ccache or the like, called for something other than a compile. */
    bool is_nested;          /* Another wrapper is waiting for this one. */
    bool under_ccache;       /* ccache started this wrapper. */
    strings environment;     /* Guards against loops. */
};

/* `words` starts with the name that the wrapper was called by. */
bool tool_find(struct tool *tool, const struct role *roles, const strings *words);
/* True for the rbcc program under any name. */
bool tool_is_wrapper(const char *path);
/* PATH, without the directories of links. */
const char *tool_path_without_links(void);
struct command tool_command(const struct tool *tool, const strings *arguments);
/* The tool alone, without launchers, and with only the arguments that are part of its name. */
struct command tool_bare_command(const struct tool *tool);
/* Text that changes when the tool is replaced. */
const char *tool_identity(const struct tool *tool);

#endif
