#include "common/os/accounts.h"

#include "common/os/file.h"

/* A line starts with a name, a password and a number. */
accounts accounts_read(const char *path)
{
    struct buffer text = {0};
    accounts all = {0};
    file_read(path, &text);
    strings lines = strings_split(buffer_string(&text), "\n");
    vec_each(line, &lines) {
        const char *rest = strchr(text_or(strchr(*line, ':'), ":") + 1, ':');
        vec_push(&all, (struct account){*line, text_copy(*line, strcspn(*line, ":")),
                                        rest ? strtoull(rest + 1, NULL, 10) : UINT64_MAX});
    }
    return all;
}
