#include "wrappers/cc/args/date_macros.h"

#include "common/project/channel.h"

static const struct {
    const char *name, *format;
    enum term pin;
    unsigned first_gcc, first_clang; /* The versions from which the variable is enough. */
} macros[] = {
    {"__DATE__", "%b %e %Y", TERM_CLOCK, 7, 16},
    {"__TIME__", "%H:%M:%S", TERM_CLOCK, 7, 16},
    {"__TIMESTAMP__", "%a %b %e %H:%M:%S %Y", TERM_DATES, UINT16_MAX, UINT16_MAX},
};

/* The caller sets the macro with -D__DATE__=x, -U __DATE__ or -Wp,-D__DATE__, but not with -DBUILT=__DATE__.
 */
static bool is_set_by_caller(const struct cmdline *line, const char *name)
{
    vec_each(word, &line->words) {
        const char *found = strstr(*word, name);
        if (found && (found == *word || (found - *word >= 2 && found[-2] == '-' && strchr("DU", found[-1]))))
            return true;
    }
    return false;
}

strings date_macros_for(const struct cmdline *line, const struct abilities *compiler)
{
    bool is_gcc = compiler->can & IS_GCC, has_fortran = line->languages & LANGUAGE_FORTRAN;
    time_t epoch = (time_t)channel_epoch();
    strings options = {0};
    struct tm parts;
    if (!(compiler->can & (IS_GCC | IS_CLANG)) || !(line->languages & LANGUAGES_WITH_MACROS || has_fortran))
        return options;
    gmtime_r(&epoch, &parts);
    for (size_t i = 0; i < COUNT(macros); i++) {
        char text[64];
        bool obeys_variable = compiler->version >= (is_gcc ? macros[i].first_gcc : macros[i].first_clang);
        if (!channel_has(macros[i].pin) || (obeys_variable && !has_fortran) ||
            is_set_by_caller(line, macros[i].name))
            continue;
        strftime(text, sizeof text, macros[i].format, &parts);
        vec_push(&options, text_format("-D%s=\"%s\"", macros[i].name, text));
    }
    if (options.count && !has_fortran)
        vec_push(&options, "-Wno-builtin-macro-redefined");
    return options;
}
