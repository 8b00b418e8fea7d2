#include "wrappers/output/shortfall.h"

#include "common/base/error.h"
#include "common/project/channel.h"
#include "common/project/log.h"

#include <stdio.h>
#include <unistd.h>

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

bool shortfalls_settle(const struct shortfalls *shortfalls, const strings *outputs)
{
    if (!shortfalls->first || shortfalls->is_probe)
        return true;
    if (shortfalls->settings->strict) {
        vec_each(path, outputs)
            unlink(*path);
        return fail("%s, and RBCC_STRICT is set", shortfalls->first);
    }
    if (!channel_tell(EVENT_SHORTFALL, shortfalls->first))
        fprintf(stderr, "rbcc: warning: %s\n", text_printable(shortfalls->first));
    return true;
}
