#include "tests/unit/unit.h"

#include "wrappers/cc/plan.h"

enum { PLANS = 50 * ROUNDS };

/* Most facts are rare, or nearly every plan would meet an obstacle. */
static struct facts random_facts(void)
{
    struct facts facts;
    for (size_t i = 0; i < sizeof facts; i++)
        ((bool *)&facts)[i] = random_below(7) == 0;
    facts.is_gcc = random_below(2);
    facts.is_clang = !facts.is_gcc && random_below(4);
    facts.lacks_macro_flag = random_below(2);
    bool *const usual[] = {&facts.sees_aliases, &facts.makes_code,   &facts.makes_elf,     &facts.has_macros,
                           &facts.maps_macros,  &facts.mapped_input, &facts.mapped_source, &facts.can_move};
    for (size_t i = 0; i < COUNT(usual); i++)
        *usual[i] = !*usual[i];
    facts.only_preprocesses &= !facts.makes_code;
    return facts;
}

/* Fails too if the premise is never met. */
#define INVARIANT(name, premise, conclusion)                                                                 \
    TEST(name)                                                                                               \
    {                                                                                                        \
        int met = 0;                                                                                         \
        for (int round = 0; round < PLANS; round++) {                                                        \
            struct facts facts = random_facts();                                                             \
            struct plan made = plan_make(&facts), *plan = &made;                                             \
            if (premise) {                                                                                   \
                met++;                                                                                       \
                assert_true(conclusion);                                                                     \
            }                                                                                                \
        }                                                                                                    \
        assert_true(met > 10);                                                                               \
    }

#define HAS(method) plan_has(plan, METHOD_##method)

static bool second_may_only_retry(const struct plan *plan)
{
    return !(plan_second(plan).doubts & ~(unsigned)DOUBT_FAILURE);
}

INVARIANT(plan_never_reads_a_stream_twice, facts.reads_stream, !HAS(RETRY))
INVARIANT(plan_tries_a_third_time_only_after_a_failure, HAS(RETRY), second_may_only_retry(plan))
INVARIANT(plan_after_a_failure_is_the_last, HAS(RETRY), !plan_after_failure(plan).doubts)
INVARIANT(plan_moves_only_for_an_old_compiler, HAS(MOVE), facts.lacks_macro_flag &&facts.can_move)
INVARIANT(plan_moves_only_with_known_options, HAS(MOVE),
          !facts.has_unknown_option && !facts.has_by_products && !facts.trains && !facts.uses_profile)
INVARIANT(plan_moves_no_link, plan->leaves_directory,
          !facts.links && !facts.many_sources && !facts.splits_dwarf)
INVARIANT(plan_keeps_real_names_where_they_are_needed,
          facts.needs_real_names || facts.covers || facts.writes_stream || !facts.sees_aliases,
          !plan_implies(plan, EFFECT_USES_ALIASES))
INVARIANT(plan_edits_each_alias_in_one_way, plan_implies(plan, EFFECT_USES_ALIASES),
          HAS(SHORTEN) + HAS(PAD) == 1 || facts.only_preprocesses)
INVARIANT(plan_shortens_nothing_that_can_be_measured, HAS(SHORTEN) && !facts.only_preprocesses,
          !facts.links && !facts.fortran_uses_file && !(facts.has_macros && facts.lacks_macro_flag))
INVARIANT(plan_has_a_parent_to_restore_names, plan_implies(plan, EFFECT_RESPELLS),
          plan_implies(plan, EFFECT_NEEDS_PARENT))
INVARIANT(plan_never_gives_up_in_silence, plan->obstacle &&facts.makes_code && !facts.covers, HAS(CHECK))
INVARIANT(plan_shows_the_directory_to_counters, facts.trains || facts.covers, !HAS(HIDE_DIRECTORY))
INVARIANT(plan_splits_no_call_with_by_products, HAS(STEPS), !facts.has_by_products && !HAS(ALIAS))

TEST(plan_for_a_compile_with_relative_names_is_one_exec)
{
    struct facts facts = {.is_gcc = true,
                          .sees_aliases = true,
                          .makes_code = true,
                          .makes_elf = true,
                          .has_macros = true,
                          .maps_macros = true,
                          .maps_debug = true,
                          .relative_input = true,
                          .has_debug_info = true,
                          .in_a_root = true,
                          .postlink_on = true};
    struct plan plan = plan_make(&facts);
    assert_string_equal(plan_describe(&plan).at[0], "flags: pass each map to the compiler");
    assert_false(plan_implies(&plan, EFFECT_NEEDS_PARENT));
}
