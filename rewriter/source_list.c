#include "rewriter/source_list.h"

#include "common/os/file.h"
#include "common/os/path.h"
#include "formats/dwarf/query/query.h"
#include "rewriter/batch.h"

/* A file may have been rewritten before, or compiled with the map. NULL for a source outside the roots. */
static const char *name_in_root(const char *source, const map *rules)
{
    if (source[0] != '/') {
        if (path_inside(source, ".."))
            return NULL;
        return source;
    }
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->at[i];
        if (rule->is_staging)
            continue;
        if (path_inside(source, rule->from))
            return path_inside(source, rule->from);
        if (rule->to[0] == '/' && path_inside(source, rule->to))
            return path_inside(source, rule->to);
    }
    return NULL;
}

/* A file that cannot be read is reported by the rewrite. */
static void add_sources(const char *path, const map *rules, struct buffer *names)
{
    struct pool_scope *scope = pool_open();
    struct span bytes = {0};
    images inside = {0};
    strings sources = {0};
    if (file_map(path, &bytes) && batch_open(path, bytes, &(struct ar){0}, &inside))
        vec_each(image, &inside)
            dwarf_query_sources(&image->elf, &sources);
    strings_sort(&sources);
    vec_each(source, &sources) {
        const char *name = name_in_root(*source, rules);
        bool is_repeated = source > sources.at && text_equal(source[-1], *source);
        if (name && *name && !is_repeated &&
            path_base(name)[0] != '<') /* A name such as <built-in> is no file. */
            buffer_add(names, name, strlen(name) + 1);
    }
    file_unmap(bytes);
    pool_close(scope);
}

bool source_list_write(const char *list, const strings *files, const map *rules)
{
    struct buffer names = buffer_new(), out = {0};
    strings sorted = {0};
    vec_each(path, files)
        add_sources(*path, rules, &names);
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1)
        vec_push(&sorted, names.data + at);
    strings_sort(&sorted);
    vec_each(name, &sorted)
        if (name == sorted.at || !text_equal(name[-1], *name))
            buffer_add(&out, *name, strlen(*name) + 1);
    return file_append(list, buffer_span(&out));
}
