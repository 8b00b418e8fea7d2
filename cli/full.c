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
bool cli_are_clean(const strings *files, const strings *roots, unsigned jobs)
{
    struct audit_options audit = {.roots = *roots};
    if (!files->count)
        return true;
    return audit_paths(&audit, files, jobs, &(struct audit_output){.is_quiet = true}) == OUTCOME_CLEAN;
}
