#include "common/project/log.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <sys/stat.h>
#include <unistd.h>

/* A log is known by its first line, so it must never be seen without one. */
static bool create_with(const char *path, struct span line)
{
    const char *draft = text_format("%s.rbcc-%d", path, getpid());
    struct stat status;
    if (lstat(path, &status) == 0 || lstat(draft, &status) == 0)
        return false;
    bool created = file_write(draft, line) && link(draft, path) == 0;
    unlink(draft);
    return created;
}

void log_line(const char *path, const char *format, ...)
{
    if (!path)
        return;
    const char *cause = text_format("%s", error_text());
    va_list values;
    va_start(values, format);
    struct span line =
        span_of(text_format("[%d] %s\n", getpid(), text_printable(text_vformat(format, values))));
    va_end(values);
    /* One write, so that the lines of parallel jobs do not mix. */
    if (!create_with(path, line))
        file_append(path, line);
    error_set("%s", cause);
}

static bool is_log(const char *path, const struct stat *status)
{
    if (!S_ISREG(status->st_mode))
        return false;
    if (!status->st_size)
        return text_ends(path, ".log");
    const char *head = file_head(path, 16).data;
    size_t digits = 0;
    if (head[0] == '[')
        digits = strspn(head + 1, "0123456789");
    return digits && text_after(head + 1 + digits, "] ");
}

bool log_may_be(const char *path, const char *directory)
{
    const char *parent = path_physical(path_directory(path)), *top = path_physical(directory);
    const char *inside = NULL;
    if (top)
        inside = path_inside(parent ? parent : path_normal(path), top);
    if (!inside)
        return fail("this file can name a log only inside its own directory");
    /* Version control gives a meaning to many names that do not exist yet. */
    strings parts = strings_split(path_join(*inside ? inside : ".", path_base(path)), "/");
    vec_each(part, &parts)
        if (text_among(*part, ".git .hg .svn .jj .bzr"))
            return fail("this file cannot name a log in %s", *part);
    struct stat status;
    if (lstat(path, &status) == 0 && !is_log(path, &status))
        return fail("%s exists, and is not a log of rbcc's", path);
    return true;
}

const char *log_tail(const char *path)
{
    enum { MOST_LINES = 20, MOST_BYTES = 8192 };
    struct buffer tail = {0};
    struct span text;
    if (!file_map(path, &text))
        return "";
    size_t start = text.size;
    for (int lines = 0;
         start && text.size - start < MOST_BYTES && (text.data[start - 1] != '\n' || ++lines <= MOST_LINES);)
        start--;
    strings lines = strings_split(text_copy(text.data + start, text.size - start), "\r\n");
    vec_each(line, &lines)
        buffer_format(&tail, "  | %s\n", text_printable(*line));
    file_unmap(text);
    return buffer_string(&tail);
}
