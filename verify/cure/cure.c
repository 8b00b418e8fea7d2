#include "verify/cure/cure.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/globs.h"
#include "formats/archive/magic.h"
#include "verify/cure/blame.h"

#include <unistd.h>

/* Two builds under `rbpath run`, one of them varied. */
struct trial {
    aspect_set pins;
    bool is_complete; /* Both builds ended well. Otherwise it proves nothing. */
    strings differing;
};

struct search_state {
    struct rebuilder *rebuilder;
    const struct rebuild *builds;
    const strings *globs;
    struct comparison *comparison;
    struct cure *cure;
    bool *is_blamed;
    VEC(struct trial) trials;
    struct trial best;
    int refusals; /* A file in which a run says why it could not start. */
};

static strings prefix_for(const struct search_state *state, aspect_set pins)
{
    strings words = {0};
    vec_push(&words, path_self());
    strings_add_words(&words, text_format("run --for-verify=%d", state->refusals));
    if (pins)
        vec_push(&words, text_format("--pin=%s", aspects_text(pins, ",")));
    vec_each(name, &state->cure->artifacts)
        if (aspects_have(pins, ASPECT_ARCHIVES))
            vec_push(&words, text_format("--artifact=%s", *name));
    vec_push(&words, "--");
    return words;
}

static bool build_pair(const struct search_state *state, struct comparison *comparison)
{
    struct rebuilder *rebuilder = state->rebuilder;
    struct rebuild pair[2] = {{0}};
    struct buffer refusal = {0};
    bool done = rebuild_run(rebuilder, NULL, 0, &pair[0]) &&
                rebuild_run(rebuilder, &pair[0], state->builds[1].varied, &pair[1]) &&
                compare_builds(pair, rebuilder->original.root, state->globs, comparison);
    if (!done)
        state->cure->obstacle = text_format("%s", error_text());
    if (!done && file_read_back(state->refusals, &refusal) && refusal.size)
        state->cure->obstacle = buffer_string(&refusal);
    for (int side = 0; side < 2 && pair[side].root; side++)
        rebuild_remove(&pair[side]);
    return done;
}

static struct trial try_pins(struct search_state *state, aspect_set pins)
{
    struct rebuilder *rebuilder = state->rebuilder;
    struct comparison comparison = {0};
    struct trial trial = {.pins = pins};
    vec_each(earlier, &state->trials)
        if (earlier->pins == pins)
            return *earlier;
    state->refusals = file_in_memory(span_of(""));
    rebuilder->prefix = prefix_for(state, pins);
    rebuilder->purpose = "under the wrappers";
    if (pins)
        rebuilder->purpose = text_format("pinning %s", aspects_text(pins, ", "));
    trial.is_complete = !process_interrupted() && build_pair(state, &comparison);
    close(state->refusals);
    rebuilder->prefix = (strings){0};
    rebuilder->purpose = NULL;
    vec_each(difference, &comparison.differences)
        vec_push(&trial.differing, difference->name);
    vec_each(difference, &state->comparison->differences)
        if (difference->is_chance)
            vec_push(&trial.differing, difference->name);
    strings_sort_unique(&trial.differing);
    vec_push(&state->trials, trial);
    state->cure->is_tried |= trial.is_complete;
    return trial;
}

static bool is_cured(const struct search_state *state)
{
    return !state->best.differing.count;
}

/* The first trial that cures more than the best becomes the best. True if this one has. */
static bool attempt(struct search_state *state, aspect_set pins)
{
    if (is_cured(state))
        return false;
    struct trial trial = try_pins(state, pins);
    if (!trial.is_complete || trial.differing.count >= state->best.differing.count)
        return false;
    state->best = trial;
    return true;
}

/* Drops those of the `doubtful` pins that the best trial does as well without, half of them at a time. */
static void drop_needless(struct search_state *state, aspect_set doubtful)
{
    aspect_set rest = doubtful &= state->best.pins;
    if (!doubtful)
        return;
    struct trial trial = try_pins(state, state->best.pins & ~doubtful);
    if (trial.is_complete && trial.differing.count <= state->best.differing.count) {
        state->best = trial;
        return;
    }
    for (int left = __builtin_popcount(doubtful) / 2; left; left--)
        rest &= rest - 1;
    if (rest == doubtful)
        return;
    drop_needless(state, doubtful & ~rest);
    drop_needless(state, rest);
}

static bool still_differs(const struct search_state *state, const struct difference *difference)
{
    return strings_have_sorted(&state->best.differing, difference->name);
}

/* With `only_unexplained`, those that suggest no pin; else all that the best trial has not cured. */
static void blame(struct search_state *state, bool only_unexplained)
{
    struct comparison *comparison = state->comparison;
    bool *suspects = pool_alloc(comparison->differences.count, sizeof *suspects);
    for (size_t i = 0; i < comparison->differences.count; i++) {
        const struct difference *difference = &comparison->differences.at[i];
        suspects[i] = !state->is_blamed[i] && still_differs(state, difference);
        if (only_unexplained && difference->suggested && !difference->is_vague)
            suspects[i] = false;
        state->is_blamed[i] |= suspects[i];
    }
    blame_variations(state->rebuilder, state->builds, comparison, suspects);
}

static aspect_set guessed_pins(const struct search_state *state)
{
    aspect_set pins = 0;
    for (size_t i = 0; i < state->comparison->differences.count; i++) {
        const struct difference *difference = &state->comparison->differences.at[i];
        pins |= difference->guilty | difference->guilty_together;
        if (!state->is_blamed[i] || difference->is_unsteady || difference->is_packing)
            pins |= difference->suggested;
    }
    return pins;
}

/* A pin is needed beyond doubt if it is the only cure for something in some file. The wrappers may do for the
 * path. */
static aspect_set sure_pins(const struct search_state *state)
{
    const aspect_set main_guesses = 1U << ASPECT_CLOCK | 1U << ASPECT_ARCHIVES;
    aspect_set sure = 0;
    for (size_t i = 0; i < state->comparison->differences.count; i++) {
        const struct difference *difference = &state->comparison->differences.at[i];
        if (still_differs(state, difference))
            continue;
        if (!state->is_blamed[i])
            sure |= difference->suggested & main_guesses;
        /* An archive's headers show the user and the umask too, and its own pin cures those. */
        if (difference->is_packing || aspects_have(difference->suggested, ASPECT_ARCHIVES))
            continue;
        sure |= difference->evident;
        if (__builtin_popcount(difference->guilty) == 1)
            sure |= difference->guilty;
    }
    if (aspects_have(state->best.pins, ASPECT_FROZEN_CLOCK))
        sure &= ~(1U << ASPECT_CLOCK);
    return sure & ~(1U << ASPECT_PATH);
}

static bool may_be_a_clock(const struct search_state *state)
{
    vec_each(difference, &state->comparison->differences) {
        bool shows_date = aspects_have(difference->suggested | difference->guilty, ASPECT_CLOCK);
        if (still_differs(state, difference) && !difference->is_chance &&
            (shows_date || difference->is_unsteady))
            return true;
    }
    return false;
}

static bool has_hope(const struct search_state *state)
{
    vec_each(name, &state->best.differing) {
        const struct difference *difference = compare_find(state->comparison, *name);
        if (!difference || !difference->is_chance)
            return true;
    }
    return false;
}

/* Each step is taken only if the one before has left something. */
static void escalate(struct search_state *state)
{
    aspect_set all = 0, guess = guessed_pins(state), path = 1U << ASPECT_PATH;
    aspects_parse_pins("all", &all);
    if (guess & path) /* The wrappers may do without a namespace. */
        attempt(state, guess & ~path);
    attempt(state, guess);
    if (!has_hope(state))
        return;
    blame(state, false);
    attempt(state, guessed_pins(state));
    attempt(state, state->best.pins | guessed_pins(state));
    if (may_be_a_clock(state))
        attempt(state, state->best.pins | guessed_pins(state) | 1U << ASPECT_FROZEN_CLOCK);
    all |= guessed_pins(state);
    if (!is_cured(state) && !try_pins(state, all).is_complete)
        all &= ~aspects_that_need(NEEDS_MOUNTS | NEEDS_SUPERVISOR);
    attempt(state, all);
    if (may_be_a_clock(state))
        attempt(state, all | 1U << ASPECT_FROZEN_CLOCK);
}

/* Some packers are libraries, which no wrapper sees, so the archives are named to be rewritten at the end. */
static strings archives_among(const struct search_state *state)
{
    strings names = {0};
    vec_each(difference, &state->comparison->differences) {
        const struct format *format =
            magic_format(file_head(rebuild_path(&state->builds[0], difference->name), MAGIC_HEAD));
        if (format && text_among(format->name, "tar zip cpio gzip xz zstd bzip2"))
            vec_push(&names, globs_literal(difference->name));
        else if (aspects_have(difference->suggested, ASPECT_ARCHIVES))
            vec_push(&names, globs_literal(difference->name));
    }
    if (names.count && state->globs->count)
        return *state->globs;
    return names;
}

/* What a trial has cured as its look suggested needs no builds to be blamed. */
static void settle_blame(struct search_state *state)
{
    aspect_set varied = state->builds[1].varied, order = 1U << ASPECT_ORDER;
    bool order_was_pinned = false;
    vec_each(trial, &state->trials)
        order_was_pinned |= trial->is_complete && trial->pins & order;
    for (size_t i = 0; i < state->comparison->differences.count; i++) {
        struct difference *difference = &state->comparison->differences.at[i];
        if (!state->is_blamed[i] && !still_differs(state, difference))
            difference->guilty = difference->evident | (difference->suggested & varied & state->best.pins);
        if (difference->guilty & order && order_was_pinned && still_differs(state, difference)) {
            difference->guilty &= ~order;
            difference->is_file_systems = true;
        }
    }
}

void cure_find(struct rebuilder *rebuilder, const struct rebuild builds[2], const strings *globs,
               struct comparison *comparison, struct cure *cure)
{
    struct search_state state = {
        rebuilder,  builds, globs,
        comparison, cure,   .is_blamed = pool_alloc(comparison->differences.count, sizeof(bool))};
    vec_each(difference, &comparison->differences)
        vec_push(&state.best.differing, difference->name);
    strings_sort(&state.best.differing);
    cure->artifacts = archives_among(&state);
    blame(&state, true);
    if (has_hope(&state))
        escalate(&state);
    drop_needless(&state, state.best.pins & ~sure_pins(&state));
    settle_blame(&state);
    cure->helps = state.best.is_complete;
    cure->pins = state.best.pins;
    cure->remaining = state.best.differing;
    if (!aspects_have(cure->pins, ASPECT_ARCHIVES))
        cure->artifacts = (strings){0};
}
