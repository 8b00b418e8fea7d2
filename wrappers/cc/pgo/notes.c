#include "wrappers/cc/pgo/notes.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "formats/gcov.h"
#include "wrappers/cc/pgo/profiled_source.h"

static const char *real_name(const void *context, const char *name)
{
    const struct call *call = context;
    const map *rules = &call->roots.rules;
    if (path_exists(name))
        return name;
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->at[i];
        /* clang drops a leading ./ from a name. */
        const char *rest = path_inside(name, rule->to);
        if (!rest && name[0] != '/')
            rest = path_inside(text_format("./%s", name), rule->to);
        if (rest && path_exists(path_join(rule->from, rest)))
            return path_join(rule->from, rest);
    }
    return name;
}

bool notes_restore(const struct call *call)
{
    profiled_sources sources = profiled_find(call);
    vec_each(source, &sources) {
        const char *path = text_format("%s.gcno", source->stem);
        struct buffer old = {0}, new = {0};
        /* Notes of a kind that is not known stay as the compiler wrote them. */
        if (!file_read(path, &old) || !gcov_rename_sources(buffer_span(&old), real_name, call, &new))
            continue;
        if (!span_equal(buffer_span(&old), buffer_span(&new)) && !replace_file(path, buffer_span(&new)))
            return false;
    }
    return true;
}
