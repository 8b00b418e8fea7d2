#include "wrappers/tool/alias.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

const char *alias_open(aliases *list, const char *directory, const char *original, size_t length)
{
    vec_each(alias, list)
        if (text_equal(alias->original, original) && text_equal(alias->directory, directory))
            return alias->name;
    int opened = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    /* Nothing is found under /proc/self/fdinfo either, and the tool fails in the same way. */
    if (opened < 0 && (errno == ENOENT || errno == ENOTDIR))
        opened = open("/proc/self/fdinfo", O_PATH | O_CLOEXEC);
    if (opened < 0) {
        error_set_errno("%s", directory);
        return NULL;
    }
    int descriptor = file_inheritable(opened);
    if (descriptor < 0)
        return NULL;
    struct buffer name = {0};
    const char *number = text_format("%d/", descriptor);
    bool fits_short =
        length >= strlen(ALIAS_SHORT_START) + strlen(number) && length < strlen(ALIAS_START) + strlen(number);
    buffer_text(&name, fits_short && path_exists(text_format(ALIAS_SHORT_START "%s", number))
                           ? ALIAS_SHORT_START
                           : ALIAS_START);
    while (name.size + strlen(number) < length)
        buffer_byte(&name, '/');
    buffer_text(&name, number);
    vec_push(list, (struct alias){name.data, original, directory, descriptor});
    return name.data;
}

const struct alias *alias_at(const aliases *list, struct span text)
{
    vec_each(alias, list)
        if (span_starts(text, alias->name))
            return alias;
    return NULL;
}

map alias_prefixes(const aliases *list, const map *prefixes)
{
    map aliased = {0};
    vec_each(alias, list) {
        map_add_prefix(&aliased, alias->name, map_path(prefixes, alias->original));
        vec_each(prefix, prefixes) {
            const char *rest = text_after(prefix->from, alias->original);
            if (!rest || !*rest)
                continue;
            if (*rest != '/')
                map_add_prefix(&aliased, text_format("%s%s", alias->name, rest),
                               map_path(prefixes, prefix->from));
        }
    }
    map_sort(&aliased);
    return aliased;
}

const char *alias_escape(const char *name, enum escape escape)
{
    struct buffer out = {0};
    for (; *name; name++) {
        if (escape == ESCAPE_MAKE && strchr(" \t#$", *name))
            buffer_byte(&out, *name == '$' ? '$' : '\\');
        if (escape == ESCAPE_STRING && strchr("\"\\\n", *name))
            buffer_byte(&out, '\\');
        buffer_byte(&out, escape == ESCAPE_STRING && *name == '\n' ? 'n' : *name);
    }
    return buffer_string(&out);
}

/* An alias that stands alone, as in -I, has no final slash, and neither had the caller's name. */
static const char *original_at(const aliases *list, struct span text, size_t *length)
{
    vec_each(alias, list) {
        size_t bare = strlen(alias->name) - 1, original = strlen(alias->original);
        if (bare > text.size || memcmp(text.data, alias->name, bare) != 0)
            continue;
        *length = bare;
        if (span_starts(text, alias->name)) {
            ++*length;
            return alias->original;
        }
        if (bare == text.size || !isalnum((unsigned char)text.data[bare])) {
            if (original)
                return text_copy(alias->original, original - 1);
            return ".";
        }
    }
    return NULL;
}

struct span alias_restore(const aliases *list, struct span text, enum escape escape)
{
    struct buffer out = {0};
    for (const char *found; (found = span_find(text, "/"));) {
        size_t length;
        buffer_add(&out, text.data, (size_t)(found - text.data));
        text = span_from(text, (size_t)(found - text.data));
        const char *original = original_at(list, text, &length);
        buffer_text(&out, original ? alias_escape(original, escape) : "/");
        text = span_from(text, original ? length : 1);
    }
    buffer_add(&out, text.data, text.size);
    return buffer_span(&out);
}

void alias_close_all(const aliases *list)
{
    vec_each(alias, list)
        close(alias->descriptor);
}
