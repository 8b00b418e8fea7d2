#include "rewriter/installed/references.h"

#include "common/os/path.h"
#include "formats/ar.h"

#include <sys/stat.h>

/* A relative name holds for as long as both ends move together, which they do within one root. */
static const char *relative_in_root(const char *holder, const char *target, const map *rules)
{
    const char *from = path_physical(path_directory(holder)), *to = path_physical(path_directory(target));
    const struct rule *rule = NULL;
    if (from)
        rule = map_find(rules, span_of(from));
    if (!rule || !map_find(rules, span_of(target)))
        return NULL;
    const char *physical = path_normal(to ? path_join(to, path_base(target)) : target);
    if (map_find(rules, span_of(physical)) == rule)
        return path_relative(physical, from);
    return NULL;
}

static const char *as_installed(const char *target, const map *rules)
{
    const struct rule *rule = map_find(rules, span_of(target));
    if (!rule || !rule->is_staging || map_find(rules, span_of(path_normal(target))) != rule)
        return NULL;
    return map_path(rules, target);
}

const char *references_link_target(const char *link, const char *target, const map *rules)
{
    const char *new = as_installed(target, rules);
    if (!new)
        new = relative_in_root(link, target, rules);
    if (new)
        return new;
    return target;
}

bool references_edit_thin_archive(const char *path, struct span bytes, const struct rewrite_options *options,
                                  pieces *out)
{
    struct ar archive;
    bool changed = false;
    if (!ar_open(&archive, bytes))
        return false;
    vec_each(member, &archive.members) {
        struct stat status;
        if (member->kind != MEMBER_FILE || member->is_nested)
            continue;
        const char *name = relative_in_root(path, member->name, &options->rules);
        if (!name)
            name = as_installed(member->name, &options->rules);
        /* The member may have been rewritten a moment ago. */
        if (stat(path_join(path_directory(path), member->name), &status) == 0) {
            changed |= member->outside_size != (uint64_t)status.st_size;
            member->outside_size = (uint64_t)status.st_size;
        }
        if (name) {
            member->name = name;
            changed = true;
        }
    }
    if (!changed)
        return true;
    if (!ar_store_names(&archive))
        return false;
    return ar_write(&archive, options->latest_date, out);
}
