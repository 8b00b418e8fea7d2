/* What makes rbpath-full: every subcommand, and with them a dozen more libraries. */
#include "audit/audit.h"
#include "cli/cli.h"
#include "common/project/roots.h"
#include "rewriter/archives/archives.h"
#include "rewriter/archives/for_packers.h"
#include "rewriter/file_groups.h"
#include "rewriter/references/references.h"
#include "rewriter/rewrite.h"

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

static bool find_epoch(struct epoch *epoch)
{
    struct roots roots = {0};
    if (!*text_or(getenv(EPOCH_VARIABLE), "") && !roots_find(&roots, &(struct mentions){0}))
        return false;
    return epoch_find(roots.source, epoch);
}

static enum outcome rewrite_archives(const struct rewrite_options *options, const strings *paths,
                                     bool follows_paths)
{
    struct archives_options archives = {.output = options->output,
                                        options->jobs,
                                        options->check,
                                        options->quiet,
                                        options->keep_times,
                                        .is_lenient = follows_paths};
    if (!find_epoch(&archives.epoch))
        return (enum outcome)cli_error();
    tree files = file_groups_list(paths, options);
    return archives_rewrite(&archives, &files);
}

static struct guard *new_guard(const tree *files, bool only_looks)
{
    return references_guard(files, &(strings){0}, only_looks ? REFERENCES_ONLY_LOOK : REFERENCES_EDIT_NAMED);
}

const struct full_parts cli_full = {results_are_clean, rewrite_archives, for_packers_pin, new_guard};
