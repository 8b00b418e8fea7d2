#include "wrappers/output/rbpath.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "common/os/process.h"

#include <sys/wait.h>

struct command rbpath_command(const char *words)
{
    struct command command = {.program = path_join(path_directory(path_self()), "rbpath")};
    vec_push(&command.words, "rbpath");
    strings_add_words(&command.words, words);
    return command;
}

enum outcome rbpath_ask(const strings *arguments, struct buffer *said)
{
    struct command command = rbpath_command("");
    strings_append(&command.words, arguments);
    vec_push(&command.environment, "SOURCE_DATE_EPOCH");
    int status = 0;
    if (process_gather(&command, said, &status))
        return OUTCOME_CLEAN;
    if (WIFEXITED(status) && WEXITSTATUS(status) == OUTCOME_FINDINGS)
        return OUTCOME_FINDINGS;
    if (said->size)
        error_set("%.*s", (int)strcspn(said->data, "\n"), said->data);
    return OUTCOME_ERROR;
}
