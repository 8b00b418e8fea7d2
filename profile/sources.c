#include "profile/sources.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"

const char *sources_name(const struct roots *roots, const char *path)
{
    const char *name = roots_name(roots, path), *here = name[0] == '/' ? path_physical(".") : NULL;
    const char *inside = NULL;
    if (here)
        inside = path_inside(name, here);
    if (inside)
        return inside;
    return name;
}

/* The places that a mapped name may stand for. */
static strings unmapped(const struct roots *roots, const char *name)
{
    strings places = {0};
    if (roots->source)
        vec_push(&places, path_join(roots->source, name));
    vec_each(rule, &roots->rules) {
        const char *target = path_normal(*rule->to ? rule->to : "."),
                   *rest = text_equal(target, ".") ? name : path_inside(path_normal(name), target);
        if (rest)
            vec_push(&places, path_join(rule->from, rest));
    }
    vec_push(&places, name);
    return places;
}

const char *sources_resolve(const struct roots *roots, const char *directory, const char *name)
{
    const char *path = path_join(directory, name);
    strings places = unmapped(roots, name);
    vec_each(place, &places) {
        if (!path_exists(path))
            path = *place;
    }
    if (path_exists(path) && !path_is_directory(path) && sources_name(roots, path)[0] != '/')
        return path;
    return NULL;
}

/* Line ends, a byte order mark and the build directory in a generated source do not count. */
static const char *hash_of(const struct roots *roots, const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, &text))
        return NULL;
    size_t size = 0;
    for (size_t at = text.size - span_without_bom(buffer_span(&text)).size; at < text.size; at++)
        if (text.data[at] != '\r' && text.data[at])
            text.data[size++] = text.data[at];
    buffer_truncate(&text, size);
    bool has_root = map_may_occur(&roots->rules, buffer_span(&text));
    return hash_name(span_of(has_root ? map_text(&roots->rules, text.data) : text.data));
}

bool sources_add(const struct roots *roots, const char *path, struct object *object)
{
    struct source source = {sources_name(roots, path), NULL};
    vec_each(known, &object->sources)
        if (text_equal(known->name, source.name))
            return true;
    if ((source.hash = hash_of(roots, path)))
        vec_push(&object->sources, source);
    return source.hash;
}

bool sources_check(const struct roots *roots, const struct object *object, const char *first)
{
    vec_each(source, &object->sources) {
        strings places;
        if (source == object->sources.at)
            places = (strings){&first, 1, 1};
        else
            places = unmapped(roots, source->name);
        bool same = false;
        vec_each(place, &places) {
            const char *hash = NULL;
            if (!same)
                hash = hash_of(roots, *place);
            same = same || (hash && text_equal(hash, source->hash));
        }
        if (!same)
            return fail("%s has changed since the profile was recorded", source->name);
    }
    return true;
}
