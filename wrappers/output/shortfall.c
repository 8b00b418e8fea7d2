#include "wrappers/output/shortfall.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/project/log.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* Names a file in memory of `rbpath run`, through /proc, because build tools close descriptors. A wrapper
 * appends a line for each shortfall, and an empty one if it is the first compile. */
#define REPORT "RBCC_REPORT"

enum { MOST_LISTED = 20 };

void shortfalls_add(struct shortfalls *shortfalls, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const char *text = text_vformat(format, values);
    va_end(values);
    log_line(shortfalls->settings->log, "%s", text);
    if (!shortfalls->first)
        shortfalls->first = text;
}

/* The run may be over, as for a build server, and its process number may be another's. */
static int open_report(void)
{
    const char *path = getenv(REPORT);
    char target[PATH_MAX] = "";
    if (!path || readlink(path, target, sizeof target - 1) < 0 || !strstr(target, FILE_IN_MEMORY_MARK))
        return -1;
    return open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool shortfalls_settle(const struct shortfalls *shortfalls, const strings *outputs)
{
    if (!shortfalls->first || shortfalls->is_probe)
        return true;
    if (shortfalls->settings->strict) {
        vec_each(path, outputs)
            unlink(*path);
        return fail("%s, and RBCC_STRICT is set", shortfalls->first);
    }
    const char *line = text_format("%s\n", text_printable(shortfalls->first));
    int report = open_report();
    if (report < 0 || !file_write_descriptor(report, span_of(line)))
        fprintf(stderr, "rbcc: warning: %s", line);
    if (report >= 0)
        close(report);
    return true;
}

void shortfalls_count_compile(void)
{
    int report = open_report();
    if (report < 0)
        return;
    if (lseek(report, 0, SEEK_END) == 0)
        file_write_descriptor(report, span_of("\n"));
    close(report);
}

int shortfalls_collect(void)
{
    int outer = open_report();
    if (outer >= 0) {
        close(outer);
        return -1;
    }
    int report = file_in_memory(span_of(""));
    if (report < 0 || fcntl(report, F_SETFD, FD_CLOEXEC) != 0)
        return -1;
    setenv(REPORT, text_format("/proc/%d/fd/%d", getpid(), report), 1);
    return report;
}

void shortfalls_summarise(int report, bool expects_compile)
{
    struct buffer text = {0};
    if (report < 0 || !file_read_back(report, &text))
        return;
    if (!text.size && expects_compile)
        fputs("rbpath: no compiler call was wrapped: the build compiled nothing, or names its compiler by a "
              "full path; "
              "'rbpath run --at' works with any compiler\n",
              stderr);
    strings lines = strings_split(text.data, "\n");
    strings_sort(&lines);
    if (lines.count)
        fprintf(stderr, "rbpath: %zu call%s could not be mapped in full:\n", lines.count,
                lines.count == 1 ? "" : "s");
    for (size_t i = 0; i < lines.count && i < MOST_LISTED; i++)
        fprintf(stderr, "  %s\n", lines.at[i]);
    if (lines.count > MOST_LISTED)
        fprintf(stderr, "  and %zu more; RBCC_LOG lists all\n", lines.count - MOST_LISTED);
}
