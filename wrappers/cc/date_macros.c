#include "wrappers/cc/date_macros.h"

#include "common/project/pinned.h"

#include <time.h>

static const struct {
    const char *name, *format, *pin;
    unsigned first_gcc, first_clang; /* The versions from which the variable is enough. */
} macros[] = {
    {"__DATE__", "%b %e %Y", "clock", 7, 16},
    {"__TIME__", "%H:%M:%S", "clock", 7, 16},
    {"__TIMESTAMP__", "%a %b %e %H:%M:%S %Y", "dates", UINT16_MAX, UINT16_MAX},
};

static bool is_set_by_caller(const struct call *call, const char *name)
{
    vec_each(word, &call->line.words)
        if (strstr(*word, name))
            return true;
    return false;
}

void date_macros_add(const struct call *call, strings *options)
{
    bool is_gcc = call_can(call, IS_GCC);
    size_t before = options->count;
    if (!getenv(PINNED_VARIABLE) || (!is_gcc && !call_can(call, IS_CLANG)))
        return;
    if (!(call->line.languages & LANGUAGES_WITH_MACROS) || call->line.languages & LANGUAGE_FORTRAN)
        return;
    time_t epoch = (time_t)strtoll(pinned_epoch(), NULL, 10);
    struct tm parts;
    gmtime_r(&epoch, &parts);
    for (size_t i = 0; i < COUNT(macros); i++) {
        char text[64];
        unsigned first = macros[i].first_clang;
        if (is_gcc)
            first = macros[i].first_gcc;
        if (!pinned_has(macros[i].pin) || call->abilities.version >= first ||
            is_set_by_caller(call, macros[i].name))
            continue;
        strftime(text, sizeof text, macros[i].format, &parts);
        vec_push(options, text_format("-D%s=\"%s\"", macros[i].name, text));
    }
    if (options->count > before)
        vec_push(options, "-Wno-builtin-macro-redefined");
}
