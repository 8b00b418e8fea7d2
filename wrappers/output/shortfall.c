#include "wrappers/output/shortfall.h"

#include "common/error.h"
#include "common/log.h"

#include <stdio.h>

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

bool shortfalls_report(const struct shortfalls *shortfalls)
{
    if (!shortfalls->first || shortfalls->is_probe)
        return true;
    if (shortfalls->settings->strict)
        return fail("%s, and RBCC_STRICT is set", shortfalls->first);
    fprintf(stderr, "rbcc: warning: %s\n", text_printable(shortfalls->first));
    return true;
}
