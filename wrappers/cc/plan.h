/* A plan says how one call of a compiler is made reproducible: by which methods, and why. It is plain data,
 * and the whole policy. Every call gets the compiler's own prefix-map flags; a method is what comes on top.
 */
#ifndef RBCC_PLAN_H
#define RBCC_PLAN_H

#include "wrappers/cc/facts.h"

/* The manual describes each, in docs/emulation.md. */
enum method {
    METHOD_STEPS,
    METHOD_MOVE,
    METHOD_ALIAS,
    METHOD_COPY,
    METHOD_SORT,
    METHOD_SHORTEN,
    METHOD_PAD,
    METHOD_RETRY,
    METHOD_SEED,
    METHOD_HIDE_DIRECTORY,
    METHOD_JOIN_NAMES,
    METHOD_OMIT_MAPS,
    METHOD_RELATIVE_OUTPUT,
    METHOD_RESTORE,
    METHOD_PROFILE,
    METHOD_REWRITE,
    METHOD_CHECK,
    METHOD_COUNT
};

/* What a method implies. */
enum effect {
    EFFECT_RESPELLS = 1 << 0, /* Messages and by-products need the caller's names back. */
    EFFECT_USES_ALIASES = 1 << 1,
    EFFECT_NEEDS_PARENT = 1 << 2, /* rbcc has work to do after the compiler. */
    EFFECT_STAYS_LOCAL = 1 << 3,  /* ccache can serve it, but another machine cannot. */
    EFFECT_NO_LAUNCHER = 1 << 4,  /* It reads what no cache can see. */
};

/* What the first run of the compiler may show, so that METHOD_RETRY must run it again under another plan. */
enum doubt {
    DOUBT_FAILURE = 1 << 0,   /* The source compiles only under its real name. */
    DOUBT_LAMBDAS = 1 << 1,   /* The output names a lambda by its real place. */
    DOUBT_DIRECTORY = 1 << 2, /* Inline assembly looks for a file in the directory that the call has left. */
    DOUBT_SORTING = 1 << 3,   /* The source does not compile with its tables sorted. */
};

struct plan {
    struct facts facts;
    const char *reasons[METHOD_COUNT]; /* NULL for a method that is not used. */
    unsigned doubts;
    bool names_reach_program; /* The compiler copies names into the program, past every map. */
    const char *obstacle;     /* Why names that need another spelling cannot have it, or NULL. */

    bool leaves_directory; /* METHOD_MOVE runs the compiler elsewhere; otherwise it is in the root already. */
    bool pads_bytecode;    /* METHOD_PAD also maps the aliases that LTO objects bring into a link. */
    bool adds_seed, fixes_addresses; /* How METHOD_SEED steadies gcc. */
    bool records_root; /* METHOD_JOIN_NAMES starts debug names at the root; otherwise at the working
                          directory. */
    bool omits_roots, omits_debug_maps; /* Which flags METHOD_OMIT_MAPS keeps from the compiler. */
    bool links_profile; /* METHOD_PROFILE puts gcc's counts beside the object, and drops their path. */
};

struct plan plan_make(const struct facts *facts);
/* The plan for when one of the first plan's doubts has come true. */
struct plan plan_second(const struct plan *first);
/* The last plan, after DOUBT_FAILURE: the program sees the real names. */
struct plan plan_after_failure(const struct plan *failed);
bool plan_implies(const struct plan *plan, enum effect effect);
/* A line for each method, with its reason. */
strings plan_describe(const struct plan *plan);

static inline bool plan_has(const struct plan *plan, enum method method)
{
    return plan->reasons[method];
}

/* The names are mapped in the preprocessor's output, not in an object. */
static inline bool plan_maps_text(const struct plan *plan)
{
    return plan_has(plan, METHOD_SHORTEN) && plan->facts.only_preprocesses;
}

#endif
