/* A launcher is a program that stands before the compiler, such as ccache or distcc. This decides how far a
 * call may travel through one. */
#ifndef RBCC_LAUNCHERS_H
#define RBCC_LAUNCHERS_H

#include "wrappers/cc/args/call.h"

enum reach {
    REACH_ANY,
    REACH_PREPROCESSED, /* ccache, and what it hands over to if that preprocesses as its child. */
    REACH_LOCAL,        /* ccache alone. */
    REACH_NONE
};

struct launch {
    enum reach reach;
    const char *directory_name; /* What the debug information should give as the working directory. */
};

/* Notices a ccache that started this wrapper, and puts it behind us too. */
void launchers_notice_ccache(struct call *call);
bool launchers_cache(const struct tool *tool);
/* True if the project shares ccache in its own way: by its own map, and a base directory. */
bool launchers_rebase(const struct call *call);
/* The command for these arguments, with what the launchers need to give the same bytes. */
struct command launchers_command(const struct call *call, const strings *arguments,
                                 const struct launch *launch);

#endif
