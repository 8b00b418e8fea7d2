/* What makes rbpath-full: every subcommand, and with them a dozen more libraries. */
#include "audit/audit.h"
#include "cli/cli.h"

const struct subcommand *const cli_subcommands[] = {
    &run_subcommand,  &explain_subcommand, &rewrite_subcommand,
    &sort_subcommand, &audit_subcommand,   &verify_subcommand,
    &diff_subcommand, &profile_subcommand, NULL};

bool cli_become_full(char **arguments)
{
    (void)arguments;
    return true;
}

/* What the audit cannot read is no error here, but it is not known to be clean either. */
static bool results_are_clean(const struct rewrite_options *options, const strings *paths)
{
    struct audit_options audit = {.roots = options->roots, .traits = TRAIT_REWRITTEN};
    tree results = rewrite_results(options, paths);
    if (options->text)
        audit.traits |= TRAIT_TEXT_REWRITTEN;
    return audit_entries(&audit, &results, options->jobs) == OUTCOME_CLEAN;
}

bool (*const cli_results_are_clean)(const struct rewrite_options *, const strings *) = results_are_clean;
