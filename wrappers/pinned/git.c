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
    channel_serve(PROGRAM_GIT, 0);
    /* The answer to this question is the path itself. */
    if (strings_contain(&command->words, "--show-toplevel"))
        return process_exec(command);
    map_add(&real, terms->moves[0].inside, terms->moves[0].outside, NULL);
    command->words = moved_words(&real, &command->words);
    command->environment = moved_variables(&real);
    command->directory = map_path(&real, here);
    return process_exec(command);
}
