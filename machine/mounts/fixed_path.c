#include "machine/mounts/fixed_path.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/checkout.h"
#include "common/project/evidence.h"
#include "common/project/moved.h"
#include "machine/mounts/stand_in.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

bool fixed_path_moves(const struct fixed_path *fixed)
{
    return !text_equal(fixed->tree, fixed->place);
}

/* The entry of the real parent on which the tree is mounted. */
static const char *sibling_of(const struct fixed_path *fixed)
{
    return path_join(path_directory(fixed->tree), path_base(fixed->place));
}

const char *fixed_path_other_name(const struct fixed_path *fixed)
{
    const char *name = path_join(path_directory(fixed->place), path_base(fixed->tree));
    if (text_equal(name, fixed->place))
        return NULL;
    return name;
}

static bool refuse_to_hide(const struct fixed_path *fixed, const char *hidden)
{
    return fail("the tree at %s would hide %s; move that away, or choose another place with --at",
                fixed->place, hidden);
}

static bool check_sibling(const struct fixed_path *fixed)
{
    const char *sibling = sibling_of(fixed);
    struct stat status;
    if (text_equal(sibling, fixed->tree) || lstat(sibling, &status) != 0 || mount_point_is_temporary(sibling))
        return true;
    return refuse_to_hide(fixed, sibling);
}

/* The real parent covers the place's parent, which must hold nothing but the way to it. */
static bool check_covered(const struct fixed_path *fixed, const char *directory)
{
    strings names = {0};
    if (text_equal(directory, path_directory(fixed->tree)))
        return true;
    if (!path_exists(directory) || mount_point_is_temporary(directory))
        return true;
    if (!file_list(directory, &names))
        return false;
    vec_each(name, &names) {
        const char *entry = path_join(directory, *name);
        if (mount_point_is_temporary(entry))
            continue;
        if (!path_inside(fixed->tree, entry))
            return refuse_to_hide(fixed, entry);
        if (!check_covered(fixed, entry))
            return false;
    }
    return true;
}

static bool check_place(const struct fixed_path *fixed)
{
    const char *above = path_directory(fixed->place), *existing = above;
    if (text_equal(above, "/"))
        return fail("--at %s: expected an absolute path at least two deep, such as " ROOTS_PINNED_PLACE,
                    fixed->place);
    while (!path_exists(existing))
        existing = path_directory(existing);
    const char *physical = path_physical(existing);
    if (!physical || !text_equal(physical, existing))
        return fail("%s leads through a symbolic link, so the tree would have another name; choose another "
                    "place with --at",
                    fixed->place);
    if (path_inside(fixed->place, fixed->tree))
        return fail("%s lies inside the tree %s; choose another place with --at", fixed->place, fixed->tree);
    /* A clean copy may cover the tree that it was made from. */
    if (fixed->original && path_inside(fixed->original, above))
        return true;
    return check_sibling(fixed) && check_covered(fixed, above);
}

static void list_renamings(struct fixed_path *fixed, const struct roots *roots)
{
    const char *parent = path_directory(fixed->tree), *above = path_directory(fixed->place);
    if (path_inside(parent, above)) /* It is covered, so it has no other name inside. */
        map_add(&fixed->renamed, parent, above, NULL);
    map_add(&fixed->renamed, fixed->tree, fixed->place, NULL);
    if (fixed->original)
        map_add(&fixed->renamed, fixed->original, fixed->place, NULL);
    vec_each(rule, &roots->rules) {
        const char *physical = path_physical(rule->from);
        if (rule->from[0] != '/' || !physical)
            continue;
        if (path_inside(physical, fixed->tree))
            map_add(&fixed->renamed, rule->from, path_join(fixed->place, path_inside(physical, fixed->tree)),
                    NULL);
    }
}

bool fixed_path_plan(struct fixed_path *fixed, const struct roots *roots, const char *place,
                     const char *original)
{
    if (place[0] != '/')
        return fail("--at %s: expected an absolute path, such as " ROOTS_PINNED_PLACE, place);
    if (!roots->source)
        return fail("there is no source root, and /, $HOME and /tmp are never guessed; name it with --root");
    *fixed = (struct fixed_path){evidence_outermost_checkout(roots->source),
                                 path_normal(place),
                                 roots->source,
                                 path_physical("."),
                                 original,
                                 .has_mount_point = true};
    if (!fixed->here)
        return fail_errno("the working directory");
    if (!fixed_path_moves(fixed))
        return true;
    list_renamings(fixed, roots);
    return check_place(fixed);
}

bool fixed_path_prepare(struct fixed_path *fixed, mount_points *held)
{
    if (!fixed_path_moves(fixed))
        return true;
    if (mount_points_hold(held, path_directory(fixed->place)) == MOUNT_POINT_FAILED)
        return false;
    /* A parent that takes no mount point takes no other new entry either, so a stand-in loses nothing. */
    enum mount_point_state state = mount_points_hold(held, sibling_of(fixed));
    fixed->has_mount_point = state == MOUNT_POINT_READY;
    return state != MOUNT_POINT_FAILED;
}

bool fixed_path_mount(const struct fixed_path *fixed)
{
    const char *above = path_directory(fixed->place);
    if (!fixed_path_moves(fixed))
        return true;
    if (!stand_in_provide(above, fixed->tree))
        return false;
    /* The mounts below may cover the real paths. */
    const char *source = namespace_hold(fixed->tree), *parent = namespace_hold(path_directory(fixed->tree));
    if (!source || !parent)
        return false;
    if (fixed->has_mount_point && !namespace_bind(parent, above))
        return false;
    if (!fixed->has_mount_point && !stand_in_mount(parent, above, path_base(fixed->place)))
        return false;
    return namespace_bind(source, fixed->place);
}

const char *fixed_path_inside(const struct fixed_path *fixed, const char *path)
{
    const char *parent = path_directory(fixed->tree);
    if (path_inside(path, fixed->tree))
        return path_join(fixed->place, path_inside(path, fixed->tree));
    if (path_inside(path, parent))
        return path_join(path_directory(fixed->place), path_inside(path, parent));
    return path;
}

const char *fixed_path_outside(const struct fixed_path *fixed, const char *path)
{
    const char *above = path_directory(fixed->place);
    if (path_inside(path, fixed->place))
        return path_join(fixed->tree, path_inside(path, fixed->place));
    if (path_inside(path, above))
        return path_join(path_directory(fixed->tree), path_inside(path, above));
    return path;
}

/* git trusts another user's checkout only at a path that the user has listed, and that is now a new one. */
static void keep_git_trusting(const struct fixed_path *fixed)
{
    struct stat status;
    if (stat(fixed->place, &status) != 0 || status.st_uid == geteuid())
        return;
    checkout_configure_git("safe.directory", fixed->place);
    checkout_overlook_owners();
}

/* Unless the user maps it, the tree maps to itself. */
static bool map_to_itself(const struct fixed_path *fixed)
{
    struct roots roots;
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    map given = {0};
    map_decode(roots.settings.prefix_map, &given);
    if (map_find(&given, span_of(roots.source)))
        return true;
    strings items = strings_split(roots.settings.prefix_map, ":"), all = {0};
    vec_push(&all, map_encode_rule(fixed->place, fixed->place));
    strings_append(&all, &items);
    setenv(MAP_VARIABLE, strings_join(&all, ":"), 1);
    return true;
}

/* Of all variables, only those that are our own settings name the place. */
bool fixed_path_enter(const struct fixed_path *fixed)
{
    const char *here = fixed_path_inside(fixed, fixed->here);
    strings changes = moved_variables(&fixed->renamed);
    vec_each(change, &changes)
        if (text_after(*change, MAP_VARIABLE "=") || text_after(*change, "RBCC_PROFILE="))
            putenv((char *)*change);
    if (chdir(here) != 0)
        return fail_errno("%s", here);
    setenv("PWD", here, 1);
    setenv("RBCC_ROOT", fixed_path_inside(fixed, fixed->root), 1);
    if (fixed_path_moves(fixed))
        keep_git_trusting(fixed);
    return map_to_itself(fixed);
}

/* The file holds one path, perhaps after a word. Gives the real form of that path. */
static const char *mend_pointer(const struct fixed_path *fixed, const char *file, const char *lead)
{
    const char *line = text_or(text_after(file_head(file, PATH_MAX).data, lead), "");
    const char *path = text_copy(line, strcspn(line, "\n")), *real = fixed_path_outside(fixed, path);
    if (real != path && path_exists(real))
        replace_file(file, span_of(text_format("%s%s\n", lead, real)));
    return real;
}

void fixed_path_mend_git(const struct fixed_path *fixed)
{
    const char *git = checkout_git_directory(fixed->tree);
    strings names = {0};
    if (!git)
        return;
    const char *worktrees = path_join(checkout_shared_directory(git), "worktrees");
    file_list(worktrees, &names);
    vec_each(name, &names)
        mend_pointer(fixed, mend_pointer(fixed, text_format("%s/%s/gitdir", worktrees, *name), ""),
                     "gitdir: ");
}

bool fixed_path_confuses_git(const struct fixed_path *fixed)
{
    const char *git = checkout_git_directory(fixed->tree);
    return fixed_path_moves(fixed) && git && !path_is_directory(path_join(fixed->tree, ".git")) &&
           path_exists(path_join(fixed->tree, ".gitmodules"));
}
