#include "common/project/globs.h"

#include "common/os/path.h"

#include <fnmatch.h>

const char *globs_without_anchor(const char *glob)
{
    if (text_after(glob, "./"))
        return glob + 2;
    return glob + (*glob == '/');
}

static bool matches_plainly(const char *glob, const char *name)
{
    if (text_after(glob, "**/") && matches_plainly(glob + strlen("**/"), name))
        return true;
    if (text_ends(glob, "/"))
        glob = text_format("%s*", glob);
    return fnmatch(glob, name, FNM_LEADING_DIR) == 0;
}

static bool matches(const char *glob, const char *name, unsigned *budget)
{
    if (matches_plainly(glob, name))
        return true;
    /* A ** between slashes stands for no directory too. */
    const char *gap = strstr(glob, "/**/");
    if (gap && matches_plainly(text_format("%.*s%s", (int)(gap - glob), glob, gap + strlen("/**")), name))
        return true;
    const char *close = strchr(glob, '}');
    const char *open = NULL;
    if (close)
        open = memrchr(glob, '{', (size_t)(close - glob));
    for (const char *at = open; at && at < close && *budget;) {
        size_t length = strcspn(++at, ",}");
        --*budget;
        if (matches(text_format("%.*s%.*s%s", (int)(open - glob), glob, (int)length, at, close + 1), name,
                    budget))
            return true;
        at += length;
    }
    return false;
}

bool globs_match(const strings *globs, const char *name)
{
    enum { MOST_ALTERNATIVES = 4096 };
    vec_each(glob, globs)
        if (matches(globs_without_anchor(*glob), name, &(unsigned){MOST_ALTERNATIVES}))
            return true;
    return false;
}

const char *globs_literal(const char *name)
{
    struct buffer pattern = {0};
    for (; *name; name++) {
        if (strchr("*?[{}\\", *name))
            buffer_byte(&pattern, '\\');
        buffer_byte(&pattern, *name);
    }
    return buffer_string(&pattern);
}

strings globs_from_root(const char *glob, const char *root)
{
    strings globs = {0};
    vec_push(&globs, glob);
    if (!root || glob[0] != '/')
        return globs;
    for (const char *end = glob; (end = strchr(end + 1, '/'));)
        if (path_same_file(text_copy(glob, (size_t)(end - glob)), root))
            vec_push(&globs, end + 1);
    return globs;
}
