#include "wrappers/pinned/git.h"

#include "common/os/path.h"
#include "common/project/channel.h"
#include "common/project/moved.h"

bool git_run(struct command *command, int *status)
{
    const struct terms *terms = &channel_greeting()->terms;
    const char *here = text_or(path_physical("."), "/");
    map real = {0};
    (void)status;
    /* These write their directory's name into git's own files, which outlive the run. */
    bool makes_repository = strings_contain(&command->words, "clone") ||
                            strings_contain(&command->words, "init") ||
                            strings_contain(&command->words, "worktree");
    channel_serve(PROGRAM_GIT, 0);
    /* The answer to --show-toplevel is the path itself. */
    if (!*terms->moves[0].inside || strings_contain(&command->words, "--show-toplevel") ||
        !(makes_repository || channel_has(TERM_GIT_AT_HOME)))
        return process_exec(command);
    map_add(&real, terms->moves[1].inside, terms->moves[1].outside, NULL);
    map_add(&real, terms->moves[0].inside, terms->moves[0].outside, NULL);
    command->words = moved_words(&real, &command->words);
    command->environment = moved_variables(&real);
    command->directory = map_path(&real, here);
    return process_exec(command);
}
