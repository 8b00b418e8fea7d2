#include "wrappers/cc/names/preprocessed.h"

#include <ctype.h>

/* With -dI, the output repeats each #include. */
static bool names_a_file(struct span line)
{
    if (span_starts(line, "#line ") || span_starts(line, "#include") || span_starts(line, "#pragma GCC pch"))
        return true;
    if (!span_starts(line, "# ") || line.size <= 2)
        return false;
    return isdigit((unsigned char)line.data[2]);
}

static void map_line(const map *prefixes, struct span line, struct buffer *out)
{
    for (const char *found; (found = span_find(line, "/"));) {
        buffer_add(out, line.data, (size_t)(found - line.data));
        line = span_from(line, (size_t)(found - line.data));
        const struct rule *prefix = map_find(prefixes, line);
        buffer_text(out, prefix ? alias_escape(prefix->to, ESCAPE_STRING) : "/");
        line = span_from(line, strlen(prefix ? prefix->from : "/"));
    }
    buffer_add(out, line.data, line.size);
}

struct span preprocessed_map(const struct spelling *spelling, struct span text)
{
    map prefixes = alias_prefixes(&spelling->aliases, &spelling->call->macro.all);
    struct buffer out = {0};
    while (text.size) {
        struct span line = span_take_line(&text);
        if (names_a_file(line)) {
            line = alias_restore(&spelling->aliases, line, ESCAPE_STRING);
            buffer_add(&out, line.data, line.size);
        } else {
            map_line(&prefixes, line, &out);
        }
    }
    return buffer_span(&out);
}
