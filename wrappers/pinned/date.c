#include "wrappers/pinned/date.h"

#include "common/os/path.h"
#include "common/project/channel.h"

#include <getopt.h>
#include <inttypes.h>

static bool asks_for_seconds(const char *format)
{
    for (const char *mark = format; (mark = strchr(mark, '%')); mark++)
        if (mark[1 + strspn(mark + 1, "-_^#+0123456789")] == 's')
            return true;
    return false;
}

/* The same call for the epoch, if it asks for the date of a file that exists. */
static void pin_reference(strings *words)
{
    static const struct option options[] = {{"reference", required_argument, NULL, 'r'},
                                            {"iso-8601", optional_argument, NULL, 'I'},
                                            {"rfc-3339", required_argument, NULL, '3'},
                                            {"rfc-email", no_argument, NULL, 'R'},
                                            {"rfc-2822", no_argument, NULL, 'R'},
                                            {"rfc-822", no_argument, NULL, 'R'},
                                            {"debug", no_argument, NULL, 0},
                                            {"utc", no_argument, NULL, 'u'},
                                            {"universal", no_argument, NULL, 'u'},
                                            {0}};
    strings read = {0}, pinned = {0};
    const char *file = NULL;
    strings_append(&read, words);
    vec_push(&pinned, words->at[0]);
    vec_push(&pinned, text_format("-d@%" PRId64, channel_epoch()));
    opterr = 0;
    for (int found;
         (found = getopt_long((int)read.count, (char **)read.at, "r:I::Ru", options, NULL)) != -1;) {
        if (found == 'r')
            file = optarg;
        else if (found == '3')
            vec_push(&pinned, text_format("--rfc-3339=%s", optarg));
        else if (!found)
            continue;
        else if (found != '?')
            vec_push(&pinned, text_format("-%c%s", found, text_or(optarg, "")));
        else
            return;
    }
    if (!file || !path_exists(file))
        return;
    strings_append(&pinned, &(strings){read.at + optind, read.count - (size_t)optind, 0});
    /* A script that compares two such numbers must not miss an edit. */
    if (!channel_has(TERM_CLEAN_COPY) && asks_for_seconds(pinned.at[pinned.count - 1]))
        channel_tell(EVENT_FILE_DATE, file);
    else
        *words = pinned;
}

bool date_run(struct command *command, int *status)
{
    (void)status;
    if (channel_has(TERM_DATES))
        pin_reference(&command->words);
    channel_restore_clock();
    channel_serve(PROGRAM_DATE, 0);
    return process_exec(command);
}
