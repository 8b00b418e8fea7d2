/* What makes rbpath. It runs after links, so it leaves out all that opens a package: loading those libraries
 * takes longer than a small rewrite. */
#include "cli/cli.h"
#include "common/os/path.h"

#include <unistd.h>

const struct subcommand *const cli_subcommands[] = {&explain_subcommand, &rewrite_subcommand,
                                                    &sort_subcommand, &profile_subcommand, NULL};

static const char *full_program(void)
{
    return path_join(path_directory(path_self()), "rbpath-full");
}

bool cli_become_full(char **arguments)
{
    const char *full = full_program();
    if (path_same_file(full, path_self()))
        return fail("%s is a copy of rbpath; install rbcc again", full);
    strings words = {0};
    vec_push(&words, full);
    for (; *arguments; arguments++)
        vec_push(&words, *arguments);
    vec_push(&words, NULL);
    execv(full, (char **)words.at);
    return fail_errno("cannot run %s, which is a part of rbpath", full);
}

const struct full_parts cli_full = {0};
