#include "wrappers/cc/names/spelling.h"

#include "common/os/file.h"
#include "common/os/path.h"

/* A name with no slash is padded as .//name, which takes two bytes at least. */
static size_t room_for(const char *target)
{
    return strlen(target) + (strchr(target, '/') ? 0 : 2);
}

static size_t length_needed(const map *prefixes, const char *original)
{
    size_t length = room_for(map_path(prefixes, original));
    vec_each(prefix, prefixes) {
        const char *rest = text_after(prefix->from, original);
        bool is_excluded = text_equal(prefix->from, prefix->to);
        if (!rest || *rest == '/' || is_excluded)
            continue;
        if (room_for(prefix->to) > length + strlen(rest))
            length = room_for(prefix->to) - strlen(rest);
    }
    return length;
}

const char *spelling_open(struct spelling *spelling, const char *directory, const char *original)
{
    size_t length = 0;
    if (spelling->fitted)
        length = length_needed(spelling->fitted, original);
    return alias_open(&spelling->aliases, directory, original, length);
}

/* The start of the path that its alias stands for, or NULL. */
static const char *aliased_part(const struct call *call, const char *path, bool relative_too)
{
    const struct rule *rule = map_find(&call->roots.rules, span_of(path));
    if (call_maps(call, path)) {
        if (rule)
            return text_format("%s/", rule->from);
        if (path_is_directory(path) && !text_ends(path, "/"))
            return text_format("%s/", path);
        return path_leading(path);
    }
    /* The last two start from the system root. */
    if (relative_too && !strchr("/=$", path[0]))
        return "";
    return NULL;
}

const char *spelling_alias(struct spelling *spelling, const char *path, bool relative_too)
{
    const char *original = aliased_part(spelling->call, path, relative_too);
    if (!original)
        return path;
    const char *alias = spelling_open(spelling, *original ? original : ".", original);
    if (!alias)
        return NULL;
    if (strlen(path) < strlen(original))
        return text_copy(alias, strlen(alias) - 1);
    return text_format("%s%s", alias, path + strlen(original));
}

static bool has_precompiled_form(const char *header)
{
    if (path_exists(text_format("%s.pch", header)))
        return true;
    return path_exists(text_format("%s.gch", header));
}

bool spelling_alias_input(struct spelling *spelling, struct argument *input, bool relative_too)
{
    const struct call *call = spelling->call;
    const char *path = input->value;
    if (text_equal(path, "-") || strings_contain(&call->excluded, path))
        return true;
    if (input->meaning == MEANS_INCLUDE_FILE) {
        /* clang compares this name with the one in the precompiled header. */
        if (call_can(call, IS_CLANG) && has_precompiled_form(path))
            return true;
        /* If it is not here, the compiler searches for it. If it is, gcc and clang put ./ before it. */
        if (path[0] != '/' && !path_exists(path))
            return true;
        if (path[0] != '/' && relative_too && !call_maps(call, path))
            path = text_format("./%s", path);
    }
    const char *name = spelling_alias(spelling, path, relative_too);
    if (name != path)
        input->replacement = name;
    return name;
}

const char *spelling_place(struct spelling *spelling)
{
    if (!spelling->scratch && !(spelling->scratch = file_temporary_directory()))
        return NULL;
    const char *place = text_format("%s/%u", spelling->scratch, spelling->places++);
    if (file_make_directories(place))
        return place;
    return NULL;
}

void spelling_end(const struct spelling *spelling)
{
    alias_close_all(&spelling->aliases);
    if (spelling->scratch)
        file_remove_tree(spelling->scratch);
}
