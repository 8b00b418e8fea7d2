#include "wrappers/spelling.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "wrappers/flags.h"
#include "wrappers/witness.h"

#include <fcntl.h>
#include <unistd.h>

/* An option that we know nothing about may name a file. */
static bool may_be_relative_path(const struct argument *argument)
{
    if (argument->meaning == MEANS_INCLUDE_FILE) /* If it is not here, the compiler searches for it. */
        return !path_exists(argument->value);
    if (argument->meaning == MEANS_INPUT)
        return !is_source(argument);
    if (argument->meaning != MEANS_NOTHING && argument->meaning != MEANS_PROFILE)
        return false;
    const char *text = argument->text, *equals = strchr(text, '=');
    const char *value = *argument->value ? argument->value : equals ? equals + 1 : "";
    if (text_after(text, "-Wa,"))
        return strpbrk(text, "=./I");
    return value[0] != '/' && !text_after(text, "-m") && *value &&
           (strpbrk(value, "./") || path_exists(value));
}

/* The assembler looks for the files that inline assembly names in its working directory. */
static bool may_embed_files(const char *source)
{
    struct buffer text = {0};
    return file_read(source, &text) && (strcasestr(text.data, "incbin") || strstr(text.data, ".include"));
}

static bool depends_on_directory(const struct call *call)
{
    static const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "COMPILER_PATH",
                                            "PATH"};
    for (size_t i = 0; i < COUNT(variables); i++)
        for (const char *item = getenv(variables[i]); item;
             item = strchr(item, ':') ? strchr(item, ':') + 1 : NULL)
            if (*item != '/')
                return true;
    vec_each(argument, &call->line.arguments)
        if (may_be_relative_path(argument) ||
            (is_source(argument) && witness_can_see(argument->value) && may_embed_files(argument->value)))
            return true;
    return call->line.stage == STAGE_LINK || call->tool.path[0] != '/' ||
           call->line.traits & TRAIT_WRITES_HERE;
}

/* True if every path under the root, and no other, becomes its own relative name. */
static bool maps_to_dot(const map *prefixes, const char *root)
{
    const char *inside = text_format("%s/", root);
    vec_each(prefix, prefixes)
        if (text_after(prefix->from, inside) &&
            !text_equal(prefix->to, text_format(".%s", prefix->from + strlen(root))))
            return false;
    return text_equal(map_path(prefixes, inside), "./");
}

const char *spelling_movable_root(const struct call *call)
{
    const struct rule *root = NULL;
    vec_each(argument, &call->line.arguments) {
        if (!is_source(argument))
            continue;
        const struct rule *rule = map_find(&call->roots.rules, span_of(argument->value));
        if (!rule || (root && rule != root))
            return NULL;
        root = rule;
    }
    bool agrees = root && *root->from && maps_to_dot(&call->maps[MAP_MACRO].all, root->from) &&
                  (!(call->line.traits & TRAIT_DEBUG) || maps_to_dot(&call->maps[MAP_DEBUG].all, root->from));
    /* The name of a .dwo file must lead to it from the root, or from where it was made. */
    agrees = agrees && (!(call->line.traits & TRAIT_SPLIT_DWARF) ||
                        path_inside(call->roots.working_directory, root->from));
    vec_each(argument, &call->line.arguments)
        agrees = agrees && !(argument->meaning == MEANS_INCLUDE_FILE && may_be_relative_path(argument));
    return agrees && (path_same_file(root->from, ".") || !depends_on_directory(call)) ? root->from : NULL;
}

const char *spelling_open(struct spelling *spelling, const char *directory, const char *original)
{
    int opened = open(directory, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0)
        error_set_errno("%s", directory);
    int descriptor = opened < 0 ? -1 : file_inheritable(opened);
    if (descriptor < 0)
        return NULL;
    vec_push(&spelling->aliases,
             (struct alias){text_format(SPELLING_ALIASES "%d/", descriptor), original, descriptor});
    return spelling->aliases.at[spelling->aliases.count - 1].name;
}

const char *spelling_directory_of(const char *path)
{
    return text_copy(path, (size_t)(path_base(path) - path));
}

static const char *through_alias(struct spelling *spelling, const char *original, const char *path)
{
    const char *directory = *original ? original : ".", *name = NULL;
    vec_each(alias, &spelling->aliases)
        if (text_equal(alias->original, original) && path_same_file(alias->name, directory))
            name = alias->name;
    name = name ? name : spelling_open(spelling, directory, original);
    return name ? text_format("%s%s", name, path + strnlen(path, strlen(original))) : NULL;
}

const char *spelling_of(struct spelling *spelling, const struct call *call, const char *path,
                        bool may_be_mapped_name)
{
    const struct rule *rule = map_find(&call->roots.rules, span_of(path));
    if (rule && may_be_mapped_name && spelling->root && text_equal(rule->from, spelling->root))
        return text_format(".%s", path + strlen(rule->from));
    if (rule)
        return through_alias(spelling, text_format("%s/", rule->from), path);
    if (flags_change(call, path))
        return through_alias(spelling,
                             path_is_directory(path) && !text_ends(path, "/") ? text_format("%s/", path)
                                                                              : spelling_directory_of(path),
                             path);
    /* The last two are relative to the system root. */
    return spelling->root && !strchr("/=$", path[0]) ? through_alias(spelling, "", path) : NULL;
}

map spelling_prefixes(const struct spelling *spelling, const map *prefixes)
{
    map aliased = {0};
    vec_each(alias, &spelling->aliases) {
        vec_push(&aliased,
                 (struct rule){alias->name, map_path(prefixes, alias->original), .plain_prefix = true});
        vec_each(prefix, prefixes) {
            const char *rest = text_after(prefix->from, alias->original);
            if (rest && *rest && *rest != '/')
                vec_push(&aliased, (struct rule){text_format("%s%s", alias->name, rest),
                                                 map_path(prefixes, prefix->from), .plain_prefix = true});
        }
    }
    flags_sort(&aliased);
    return aliased;
}

const char *spelling_original(const struct spelling *spelling, struct span path, size_t *length)
{
    vec_each(alias, &spelling->aliases) {
        *length = strlen(alias->name);
        if (span_starts(path, alias->name))
            return alias->original;
    }
    return NULL;
}

void spelling_close(struct spelling *spelling)
{
    vec_each(alias, &spelling->aliases)
        close(alias->descriptor);
}
