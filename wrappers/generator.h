/* Plans and runs a call of a parser or scanner generator. */
#ifndef RBCC_GENERATOR_H
#define RBCC_GENERATOR_H

#include "common/roots.h"
#include "wrappers/grammar.h"
#include "wrappers/probe.h"

struct generator_plan {
    struct grammar grammar;
    struct roots roots;
    struct abilities abilities;
    map rules; /* Ours, then the caller's. */
    struct command command;
    bool filters; /* Else the command is all there is to do. */
    const char *note;
};

bool generator_plan(struct generator_plan *plan, const struct tool *tool);
/* Does not return if the command is all there is to do. */
bool generator_run(struct generator_plan *plan, int *status);

#endif
