#include "common/project/moved.h"

#include <unistd.h>

strings moved_words(const map *moved, const strings *words)
{
    strings renamed = {0};
    vec_each(word, words)
        vec_push(&renamed, map_text(moved, *word));
    return renamed;
}

strings moved_variables(const map *moved)
{
    strings changes = {0};
    for (char **variable = environ; *variable; variable++) {
        const char *renamed = map_text(moved, *variable);
        if (renamed != *variable)
            vec_push(&changes, renamed);
    }
    return changes;
}
