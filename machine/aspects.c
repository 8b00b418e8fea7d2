#include "machine/aspects.h"

#include "common/base/error.h"
#include "common/project/channel.h"
#include "common/project/roots.h"
#include "machine/values.h"

/* Pins are applied in this order. */
const struct aspect_row aspects[ASPECT_COUNT] = {
    [ASPECT_PATH] = {"path", ROOTS_PINNED_PLACE, .needs = NEEDS_MOUNTS},
    [ASPECT_CLOCK] = {"clock", "the epoch, in " EPOCH_VARIABLE ", date, __DATE__ and __TIME__",
                      .needs = NEEDS_EPOCH | NEEDS_SUPERVISOR, .term = TERM_CLOCK},
    [ASPECT_DATES] = {"dates", "the epoch, in __TIMESTAMP__ and date -r",
                      .needs = NEEDS_EPOCH | NEEDS_SUPERVISOR, .term = TERM_DATES},
    [ASPECT_HOME] = {"home", PINNED_HOME, .needs = NEEDS_MOUNTS, .variables = "HOME=" PINNED_HOME},
    [ASPECT_USER] = {"user", PINNED_USER ", 1000:1000", .needs = NEEDS_MOUNTS | NEEDS_IDENTITY,
                     .variables = "USER=" PINNED_USER " LOGNAME=" PINNED_USER " USERNAME SUDO_USER MAIL"},
    [ASPECT_HOST] = {"host", PINNED_HOST, .needs = NEEDS_MOUNTS | NEEDS_HOST_NAME,
                     .variables = "HOSTNAME=" PINNED_HOST, .term = TERM_HOST},
    [ASPECT_UMASK] = {"umask", "022"},
    [ASPECT_LOCALE] = {"locale", "C.UTF-8",
                       .variables = "LANG=C.UTF-8 LC_ALL=C.UTF-8 LANGUAGE COLUMNS LINES"},
    [ASPECT_TIMEZONE] = {"timezone", "UTC", .variables = "TZ=UTC", .term = TERM_TIMEZONE},
    [ASPECT_ORDER] = {"order", "directories that list in byte order", .needs = NEEDS_SUPERVISOR,
                      .term = TERM_ORDER},
    [ASPECT_KERNEL] = {"kernel", PINNED_RELEASE " " PINNED_VERSION, .needs = NEEDS_SUPERVISOR,
                       .term = TERM_KERNEL},
    [ASPECT_SEEDS] = {"seeds", "Python's and Perl's hash seeds at 0",
                      .variables = "PYTHONHASHSEED=0 PERL_HASH_SEED=0 PERL_PERTURB_KEYS"},
    [ASPECT_GIT] = {"git", "short hashes of 7 digits, and git's own defaults for what it prints",
                    .variables = "GIT_DIFF_OPTS GIT_EXTERNAL_DIFF GIT_NOTES_REF"},
    [ASPECT_CPUS] = {"cpus", "one processor", .is_extra = true, .variables = "OMP_NUM_THREADS"},
    [ASPECT_ARCHIVES] = {"archives", "the epoch, no builder and no umask, in what is packed",
                         .needs = NEEDS_EPOCH | NEEDS_SUPERVISOR, .term = TERM_ARCHIVES,
                         .varied_by = 1U << ASPECT_DATES | 1U << ASPECT_USER | 1U << ASPECT_UMASK},
    [ASPECT_SOURCE] = {"source", "a clean copy of the commit", .is_extra = true,
                       .needs = NEEDS_EPOCH | NEEDS_SUPERVISOR,
                       .variables = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE CCACHE_DISABLE=1 SCCACHE_RECACHE=1",
                       .term = TERM_CLEAN_COPY, .varied_by = 1U << ASPECT_DATES | 1U << ASPECT_UMASK},
    [ASPECT_FROZEN_CLOCK] = {"frozen-clock", "the epoch, in every call of the C library", .is_extra = true,
                             .needs = NEEDS_EPOCH,
                             .variables = "NO_FAKE_STAT=1 FAKE_UTIME=0 DONT_FAKE_MONOTONIC=1",
                             .varied_by = 1U << ASPECT_CLOCK},
};

strings aspects_names(aspect_set set)
{
    strings names = {0};
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (aspects_have(set, each))
            vec_push(&names, aspects[each].name);
    return names;
}

const char *aspects_text(aspect_set set, const char *separator)
{
    strings names = aspects_names(set);
    return strings_join(&names, separator);
}

aspect_set aspects_that_need(unsigned needs)
{
    aspect_set set = 0;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (aspects[each].needs & needs)
            set |= 1U << each;
    return set;
}

aspect_set aspects_that_vary(void)
{
    aspect_set set = 0;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (!aspects[each].varied_by)
            set |= 1U << each;
    return set;
}

/* 0 for a word that is not known. */
static aspect_set pins_named(const char *word)
{
    aspect_set set = 0;
    for (enum aspect each = 0; each < ASPECT_COUNT; each++) {
        bool is_in_all = strcasecmp(word, "all") == 0 && !aspects[each].is_extra;
        if (is_in_all || strcasecmp(word, aspects[each].name) == 0)
            set |= 1U << each;
    }
    return set;
}

bool aspects_parse_pins(const char *list, aspect_set *set)
{
    strings words = strings_split(list, ", \t");
    vec_each(word, &words) {
        const char *removed = text_after(*word, "-");
        aspect_set named = pins_named(text_or(removed, *word));
        if (!named)
            return fail("'%s' is not a pin; expected all, or some of %s", *word, aspects_text(~0U, ","));
        if (!removed) /* A clean copy would otherwise lie somewhere new each time. */
            *set |= named | (aspects_have(named, ASPECT_SOURCE) ? 1U << ASPECT_PATH : 0);
        else if (strcasecmp(removed, "all") == 0)
            *set = 0;
        else
            *set &= ~named;
    }
    return true;
}

bool aspects_parse_variations(const char *list, aspect_set *set)
{
    const char *known = aspects_text(aspects_that_vary(), ",");
    strings words = strings_split(list, ", ");
    if (!words.count)
        return fail("--vary: expected all, or some of %s", known);
    vec_each(word, &words) {
        aspect_set named = pins_named(*word);
        if (!named)
            return fail("--vary %s: expected all, or some of %s", *word, known);
        if (strcasecmp(*word, "all") == 0)
            named = aspects_that_vary();
        else if (aspects[__builtin_ctz(named)].varied_by)
            named = aspects[__builtin_ctz(named)].varied_by;
        *set |= named;
    }
    return true;
}
