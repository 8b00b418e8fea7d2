#include "common/base/error.h"

#include <errno.h>
#include <stdio.h>

static _Thread_local char cause[8192];

static void set(const char *format, va_list values, const char *detail) __attribute__((format(printf, 1, 0)));
static void set(const char *format, va_list values, const char *detail)
{
    const char *text = text_vformat(format, values);
    snprintf(cause, sizeof cause, "%s", detail ? text_format("%s: %s", text, detail) : text);
}

void error_set(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set(format, values, NULL);
    va_end(values);
}

void error_set_errno(const char *format, ...)
{
    int number = errno;
    va_list values;
    va_start(values, format);
    set(format, values, strerror(number));
    va_end(values);
    errno = number;
}

void error_set_place(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    set(format, values, cause);
    va_end(values);
}

const char *error_text(void)
{
    return cause;
}

void error_print(const char *program)
{
    fprintf(stderr, "%s: %s\n", text_printable(program), text_printable(cause));
}
