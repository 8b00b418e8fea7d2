#include "wrappers/output/explain.h"
#include "cli/cli.h"
#include "wrappers/drivers.h"
#include "wrappers/tool/tool.h"

static int explain(int argc, char **argv)
{
    if (cli_option(argc, argv, "+:", (const struct option[]){{0}}) == OPTIONS_WRONG)
        return cli_usage_error("explain");
    if (optind == argc) {
        error_set("no command to explain");
        return cli_usage_error("explain");
    }
    strings words = strings_of(argv + optind);
    struct tool tool;
    if (!tool_find(&tool, drivers, &words))
        return cli_error();
    explain_row("tool:", tool.path);
    const void *plan = tool.role->driver->plan(&tool);
    if (!plan)
        return cli_error();
    if (!tool.role->driver->explain(plan))
        return cli_error();
    return OUTCOME_CLEAN;
}

const struct subcommand explain_subcommand = {
    "explain",
    "show the roots, the method and the commands for one call",
    "Usage: rbpath explain -- WRAPPER ARGUMENT...\n"
    "Show the roots that a wrapper would find here, why it chose them, and what it\n"
    "would run. Maps are listed strongest first. Nothing is built.\n\n"
    "Examples:\n"
    "  rbpath explain -- rbcc -g -c \"$PWD/main.c\"\n"
    "  rbpath explain -- rbbison -d parser.y\n",
    explain,
};
