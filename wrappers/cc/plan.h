/* Decides how a call of a compiler is made reproducible. A plan is plain data, and the whole policy. */
#ifndef RBCC_PLAN_H
#define RBCC_PLAN_H

#include "wrappers/cc/facts.h"

enum method {
    METHOD_FLAGS,
    METHOD_STEPS,
    METHOD_MOVE,
    METHOD_STAY,
    METHOD_ALIAS,
    METHOD_COPY,
    METHOD_SORT,
    METHOD_SHORTEN,
    METHOD_PAD,
    METHOD_FILTER,
    METHOD_FIND_LAMBDAS,
    METHOD_RETRY,
    METHOD_SEED,
    METHOD_FIX_ADDRESSES,
    METHOD_HIDE_DIRECTORY,
    METHOD_RECORD_ROOT,
    METHOD_CLIMB,
    METHOD_OMIT_ROOTS,
    METHOD_OMIT_DEBUG_MAPS,
    METHOD_RELATIVE_OUTPUT,
    METHOD_RESTORE,
    METHOD_DESCRIBE,
    METHOD_REPLAY,
    METHOD_LINK_PROFILE,
    METHOD_PAD_LTO,
    METHOD_REWRITE,
    METHOD_CHECK,
    METHOD_COUNT
};

/* What a method implies. */
enum effect {
    EFFECT_RESPELLS = 1 << 0, /* Messages and by-products need the caller's names back. */
    EFFECT_USES_ALIASES = 1 << 1,
    EFFECT_NEEDS_PARENT = 1 << 2, /* rbcc has work to do after the compiler. */
    EFFECT_MAY_REPEAT = 1 << 3,   /* It may show that a second plan is needed. */
    EFFECT_STAYS_LOCAL = 1 << 4,  /* ccache can serve it, but another machine cannot. */
    EFFECT_NO_LAUNCHER = 1 << 5,  /* It reads what no cache can see. */
};

struct plan {
    struct facts facts;
    const char *reasons[METHOD_COUNT]; /* NULL for a method that is not used. */
    bool names_reach_program;          /* The compiler copies names into the program, past every map. */
    const char *obstacle;              /* Why names that need another spelling cannot have it, or NULL. */
};

struct plan plan_make(const struct facts *facts);
/* The plan for when a method with EFFECT_MAY_REPEAT finds that it does not fit. */
struct plan plan_second(const struct plan *first);
/* The last plan, for METHOD_RETRY: the program sees the real names. */
struct plan plan_after_failure(const struct plan *failed);
bool plan_implies(const struct plan *plan, enum effect effect);
/* A line for each method, with its reason. */
strings plan_describe(const struct plan *plan);

static inline bool plan_has(const struct plan *plan, enum method method)
{
    return plan->reasons[method];
}

#endif
