#include "wrappers/pinned/date.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/pinned.h"
#include "wrappers/output/journal.h"

#include <getopt.h>
#include <sys/stat.h>
#include <unistd.h>

static struct span command_line_of(pid_t process)
{
    struct buffer line = {0};
    file_read(text_format("/proc/%d/cmdline", process), &line);
    return buffer_span(&line);
}

/* Our parent may be a subshell that lives for this call alone. It has the command line of the shell that it
 * came from. */
static pid_t asking_shell(void)
{
    for (pid_t shell = getppid(), parent;; shell = parent) {
        struct buffer status = {0};
        file_read(text_format("/proc/%d/status", shell), &status);
        parent = (pid_t)strtol(
            text_or(strstr(buffer_string(&status), "\nPPid:"), "\nPPid:0") + strlen("\nPPid:"), NULL, 10);
        if (!parent || !span_equal(command_line_of(shell), command_line_of(parent)))
            return shell;
    }
}

/* A script that waits until `date +%s` has advanced would never end. It shows as one shell that keeps asking.
 */
static bool is_waiting(const char *format)
{
    enum { MANY_CALLS = 20, LONG_SECONDS = 10 };
    const char *scratch = NULL;
    struct stat first, latest;
    if (text_after(format, "+%s"))
        scratch = journal_scratch();
    if (!scratch)
        return false;
    const char *start = text_format("%s/date-%d", scratch, asking_shell()),
               *calls = text_format("%s.calls", start);
    if (!path_exists(start))
        file_write(start, span_of(""));
    file_append(calls, span_of("."));
    if (stat(start, &first) != 0 || stat(calls, &latest) != 0)
        return false;
    if (latest.st_size < MANY_CALLS || latest.st_mtime - first.st_mtime < LONG_SECONDS)
        return false;
    journal_add(JOURNAL_SHORTFALL,
                "a script seemed to wait for 'date +%s' to advance, so it was given the real time");
    return true;
}

void date_pin(strings *words)
{
    static const struct option options[] = {
        {"date", required_argument, NULL, 'd'},     {"reference", required_argument, NULL, 'r'},
        {"iso-8601", optional_argument, NULL, 'I'}, {"rfc-3339", required_argument, NULL, '3'},
        {"rfc-email", no_argument, NULL, 'R'},      {"rfc-2822", no_argument, NULL, 'R'},
        {"rfc-822", no_argument, NULL, 'R'},        {"utc", no_argument, NULL, 'u'},
        {"universal", no_argument, NULL, 'u'},      {0}};
    strings read = {0}, pinned = {0};
    const char *pin = "clock", *format = "";
    strings_append(&read, words);
    vec_push(&pinned, words->at[0]);
    vec_push(&pinned, "-d");
    vec_push(&pinned, text_format("@%s", pinned_epoch()));
    opterr = 0;
    for (int found;
         (found = getopt_long((int)read.count, (char **)read.at, "d:r:I::Ru", options, NULL)) != -1;) {
        if (found == 'r' && path_exists(optarg))
            pin = "dates";
        else if (found == '3')
            vec_push(&pinned, text_format("--rfc-3339=%s", optarg));
        else if (strchr("IRu", found))
            vec_push(&pinned, text_format("-%c%s", found, text_or(optarg, "")));
        else if (found != 'd' || !text_among(optarg, "now today"))
            return;
    }
    for (size_t i = (size_t)optind; i < read.count; i++) {
        format = read.at[i];
        if (*format != '+') /* It sets the clock. */
            return;
        vec_push(&pinned, format);
    }
    if (pinned_has(pin) && (text_equal(pin, "dates") || !is_waiting(format)))
        *words = pinned;
}
