#include "wrappers/output/explain.h"
#include "cli/cli.h"
#include "machine/pins.h"
#include "wrappers/drivers.h"
#include "wrappers/tool/tool.h"

#include <inttypes.h>
#include <time.h>

static bool explain_pins(const strings *words, bool is_alone)
{
    struct roots roots;
    struct epoch epoch;
    aspect_set set;
    if (!roots_find(&roots, &(struct mentions){0}))
        return !is_alone; /* RBCC_DISABLE has let the call go on. */
    if (!pins_choose(&roots.settings, words, &set))
        return false;
    if (is_alone)
        explain_roots(&roots, &roots.rules);
    if (is_alone && !set)
        explain_row("pin:", "none");
    for (enum aspect each = 0; each < ASPECT_COUNT; each++)
        if (aspects_have(set, each))
            explain_row("pin:", text_format("%s: %s", aspects[each].name, aspects[each].value));
    if (!(set & aspects_that_need(NEEDS_EPOCH)))
        return true;
    if (!epoch_find(roots.source, &epoch))
        return false;
    char date[64];
    struct tm parts;
    strftime(date, sizeof date, "%F %T UTC", gmtime_r(&(time_t){(time_t)epoch.seconds}, &parts));
    explain_row("epoch:", text_format("%" PRId64 ", %s  (%s)", epoch.seconds, date, epoch.origin));
    return true;
}

static int explain(int argc, char **argv)
{
    static const struct option options[] = {{"pin", required_argument, NULL, 'p'}, {0}};
    strings pins = {0};
    for (int found; (found = cli_option(argc, argv, "+:", options)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return cli_usage_error("explain");
        vec_push(&pins, optarg);
    }
    if (optind == argc) {
        if (!explain_pins(&pins, true))
            return cli_error();
        return OUTCOME_CLEAN;
    }
    strings words = strings_of(argv + optind);
    struct tool tool;
    if (!tool_find(&tool, drivers, &words))
        return cli_error();
    explain_row("tool:", tool.path);
    const void *plan = tool.role->driver->plan(&tool);
    if (!plan || !tool.role->driver->explain(plan) || !explain_pins(&pins, false))
        return cli_error();
    return OUTCOME_CLEAN;
}

const struct subcommand explain_subcommand = {
    "explain",
    "show the roots, the method and the commands for one call",
    "Usage: rbpath explain [--pin LIST] [-- WRAPPER ARGUMENT...]\n"
    "Show the roots that a wrapper would find here, why it chose them, and what it\n"
    "would run. Maps are listed strongest first. Nothing is built. Then come the\n"
    "pins that rbpath run would hold here, their values, and the epoch's origin.\n\n"
    "  --pin LIST  add these to the pins of the settings\n\n"
    "Examples:\n"
    "  rbpath explain -- rbcc -g -c \"$PWD/main.c\"\n"
    "  rbpath explain --pin all\n"
    "  rbpath explain -- rbbison -d parser.y\n",
    explain,
};
