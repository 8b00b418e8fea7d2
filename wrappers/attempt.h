/* One run of the compiler: the caller's command line, edited for some methods. */
#ifndef RBCC_ATTEMPT_H
#define RBCC_ATTEMPT_H

#include "wrappers/facts.h"
#include "wrappers/spelling.h"

struct attempt {
    const struct call *call;
    facts set;
    struct cmdline line;
    strings before, after; /* Words around the caller's. */
    strings environment;
    struct spelling spelling;
    bool reads_scratch; /* So no launcher could cache it or send it away. */
};

/* The attempt holds descriptors until spelling_close. */
void attempt_start(struct attempt *attempt, const struct call *call, facts set);
/* A copy that can be edited separately. It shares the descriptors. */
struct attempt attempt_copy(const struct attempt *attempt);
/* An argument's value, as the compiler will get it. */
static inline const char *attempt_value(const struct attempt *attempt, size_t index)
{
    const struct argument *argument = &attempt->line.arguments.at[index];
    return argument->replacement ? argument->replacement : argument->value;
}

/* Drops every argument with this meaning. */
void attempt_drop(struct attempt *attempt, enum meaning meaning);
/* For a second run: no warnings, and no dependency file. */
void attempt_silence(struct attempt *attempt);
void attempt_set_output(struct attempt *attempt, const char *path);
/* Compiles `text` in place of a source, under its name and with its directory. `place` is a new directory. */
bool attempt_substitute(struct attempt *attempt, size_t source, const char *place, const char *name,
                        struct span text);
bool attempt_command(const struct attempt *attempt, struct command *command);

#endif
