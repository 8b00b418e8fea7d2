/* What makes rbpath. It runs after links, so it leaves out all that opens a package: loading those libraries
 * takes longer than a small rewrite. */
#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/process.h"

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

bool cli_are_clean(const strings *files, const strings *roots, unsigned jobs)
{
    (void)jobs;
    struct command audit = {0};
    int status = 0;
    if (!files->count)
        return true;
    vec_push(&audit.words, full_program());
    vec_push(&audit.words, "audit");
    vec_each(root, roots)
        vec_push(&audit.words, text_format("--root=%s", *root));
    vec_push(&audit.words, "--");
    strings_append(&audit.words, files);
    if (process_run(&audit, &status))
        return status == 0;
    error_print("rbpath");
    return false;
}
