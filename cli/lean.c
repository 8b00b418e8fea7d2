/* What makes rbpath. It runs after links, so it leaves out all that opens a package: loading those libraries
 * takes longer than a small rewrite. */
#include "cli/cli.h"
#include "common/path.h"

#include <unistd.h>

const struct subcommand *const cli_subcommands[] = {
    &run_subcommand, &explain_subcommand, &rewrite_subcommand, &sort_subcommand, &profile_subcommand, NULL};

bool cli_become_full(char **arguments)
{
    const char *full = path_join(path_directory(path_self()), "rbpath-full");
    strings words = {0};
    vec_push(&words, full);
    for (; *arguments; arguments++)
        vec_push(&words, *arguments);
    vec_push(&words, NULL);
    execv(full, (char **)words.at);
    return fail_errno("cannot run %s, which is a part of rbpath", full);
}

bool cli_are_clean(const strings *files, const strings *roots, unsigned jobs)
{
    (void)roots;
    (void)jobs;
    return files->count == 0;
}
