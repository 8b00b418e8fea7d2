#include "machine/source/clean_copy.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/namespace.h"
#include "common/os/path.h"
#include "common/project/checkout.h"
#include "common/project/globs.h"
#include "machine/source/duplicate.h"
#include "machine/values.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

bool clean_copy_is(const char *top)
{
    return path_exists(path_join(path_directory(top), SLOT_MARK));
}

const char *clean_copy_original_of(const struct clean_copy *copy, const char *path)
{
    return path_normal(path_join(copy->original, path_relative(path, copy->tree)));
}

static bool copy_whole(struct clean_copy *copy, const struct copy_order *order)
{
    struct duplication how = {order->tree, copy->tree,
                              .even_date = order->stands_for_git ? &order->epoch : NULL};
    tree all = {0}, kept = {0};
    tree_add(&all, order->tree);
    vec_each(entry, &all)
        if (S_ISDIR(entry->mode) || !strings_contain(&order->left_out, entry->path))
            vec_push(&kept, *entry);
    return duplicate_checkout(&how, &kept);
}

static bool copy_siblings(const struct clean_copy *copy, const struct copy_order *order)
{
    vec_each(given, &order->siblings) {
        const char *sibling = path_physical(*given), *parent = path_directory(order->tree);
        tree entries = {0};
        if (!sibling)
            return fail_errno("--with %s", *given);
        if (!text_equal(path_directory(sibling), parent) || text_equal(sibling, order->tree))
            return fail("--with %s: expected a directory beside the source root, in %s", *given, parent);
        tree_add(&entries, sibling);
        if (!duplicate_entries(&(struct duplication){order->tree, copy->tree, .moved = NULL}, &entries))
            return false;
    }
    return true;
}

/* No symbolic link of the source may lead the directory out of the copy. */
static bool make_directory(struct clean_copy *copy, const char *path)
{
    if (text_equal(path, copy->tree))
        return true;
    if (!path_inside(path, copy->tree) || path_link_target(path))
        return fail("%s lies outside the tree, or behind a symbolic link",
                    clean_copy_original_of(copy, path));
    vec_push(&copy->written.directories, path);
    return make_directory(copy, path_directory(path)) && file_make_directories(path);
}

static bool copy_inputs(struct clean_copy *copy, const struct copy_order *order)
{
    strings files = {0};
    vec_each(glob, &order->inputs) {
        size_t before = files.count;
        globs_expand(*glob, order->root, &files);
        if (files.count == before)
            return fail("the input '%s' matches no file", *glob);
    }
    strings_sort_unique(&files);
    vec_each(path, &files) {
        const char *target = path_normal(path_join(copy->tree, path_relative(*path, order->tree)));
        tree entries = {0};
        if (!make_directory(copy, path_directory(target)))
            return false;
        if (copy->commit && (path_exists(target) || path_link_target(target)))
            continue;
        vec_push(&copy->inputs, path_relative(*path, order->root));
        tree_add(&entries, *path);
        if (copy->commit &&
            !duplicate_entries(&(struct duplication){order->tree, copy->tree, .even_date = &order->epoch},
                               &entries))
            return false;
    }
    vec_each(name, &order->directories)
        if (!make_directory(copy, path_normal(path_join(copy->root, *name))))
            return false;
    return true;
}

static const char *history_place(const struct clean_copy *copy, const struct borrowed *store)
{
    return text_format("%s/.rbcc-history/%td", copy->slot.parent, store - copy->written.history.at);
}

static bool all_may_read(const char *objects, tree *entries)
{
    struct stat status;
    bool may = true;
    tree_add(entries, objects);
    vec_each(entry, entries)
        may &= entry->mode & S_IROTH && (!S_ISDIR(entry->mode) || entry->mode & S_IXOTH);
    for (const char *above = objects; may && above[1]; above = path_directory(above))
        may = stat(above, &status) == 0 && status.st_mode & S_IXOTH;
    return may;
}

/* The objects are copied only for a builder who could not read them where they are. */
static bool provide_history(const struct clean_copy *copy, const struct borrowed *store,
                            const struct copy_order *order)
{
    const char *place = history_place(copy, store);
    tree entries = {0};
    if (order->site == COPY_MOUNTED)
        return file_make_directories(place);
    if (!file_make_directories(path_directory(place)))
        return false;
    if (order->is_for_builder && !all_may_read(store->objects, &entries))
        return duplicate_entries(&(struct duplication){store->objects, place, .moved = NULL}, &entries);
    return symlink(store->objects, place) == 0 || fail_errno("%s", place);
}

/* The copy then names nothing of the builder's. */
static bool borrow_from_beside(const struct clean_copy *copy, const struct copy_order *order)
{
    vec_each(store, &copy->written.history)
        unlink(path_join(store->repository, ".git/objects/info/alternates"));
    vec_each(store, &copy->written.history) {
        const char *objects = path_join(store->repository, ".git/objects");
        if (!provide_history(copy, store, order) ||
            !file_append(path_join(objects, "info/alternates"),
                         span_of(text_format("%s\n", path_relative(history_place(copy, store), objects)))))
            return false;
    }
    return true;
}

bool clean_copy_mount_history(const struct clean_copy *copy)
{
    vec_each(store, &copy->written.history)
        if (!namespace_bind(store->objects, history_place(copy, store)) ||
            !namespace_protect(history_place(copy, store)))
            return false;
    return true;
}

static bool give_to_builder(const struct clean_copy *copy)
{
    tree entries = {0};
    tree_add(&entries, copy->slot.parent);
    vec_each(entry, &entries)
        if (lchown(entry->path, PINNED_ID, PINNED_ID) != 0)
            return fail_errno("cannot give %s to user 1000", entry->path);
    return true;
}

static bool copy_commit(struct clean_copy *copy, const struct copy_order *order)
{
    copy->written = (struct commit_copy){order->tree, copy->tree, order->epoch, .edits = {0}};
    vec_push(&copy->written.directories, copy->tree);
    return commit_copy_out(&copy->written, "", copy->commit) &&
           (!order->tags ||
            git_adopt_tags((struct repository){copy->tree, true}, order->tags, &copy->lacking_tags)) &&
           borrow_from_beside(copy, order);
}

static bool fill(struct clean_copy *copy, const struct copy_order *order)
{
    const struct timespec date = {order->epoch, 0};
    if (!(order->site == COPY_IN_PLACE ? slot_take_in_place(&copy->slot, order->place)
                                       : slot_take(&copy->slot, order->tree)))
        return false;
    copy->tree = path_join(copy->slot.parent, path_base(order->place));
    copy->root = path_join(copy->tree, path_inside(order->root, order->tree));
    if (!(copy->commit ? copy_commit(copy, order) : copy_whole(copy, order)) || !copy_inputs(copy, order) ||
        !copy_siblings(copy, order) || !file_make_directories(path_join(copy->slot.parent, CLEAN_COPY_CACHE)))
        return false;
    vec_each(directory, &copy->written.directories)
        if (copy->commit)
            utimensat(AT_FDCWD, *directory, (struct timespec[]){date, date}, 0);
    return !order->is_for_builder || give_to_builder(copy);
}

/* A checkout with no commit yet is taken as it is. One that git cannot read is not. */
static bool find_commit(struct clean_copy *copy, const struct copy_order *order)
{
    struct repository checkout = {order->tree, false};
    if (order->is_as_it_is || !checkout_git_directory(order->tree))
        return true;
    copy->commit = git_ask(checkout, "rev-parse --verify -q HEAD", NULL);
    return copy->commit || git_run_in(checkout, "rev-parse --git-dir", NULL, NULL);
}

bool clean_copy_make(struct clean_copy *copy, const struct copy_order *order)
{
    *copy = (struct clean_copy){order->tree, .is_in_place = order->site == COPY_IN_PLACE};
    /* rbcc itself must stay in sight. */
    copy->covers_original = order->site == COPY_MOUNTED && !path_inside(path_self(), order->tree) &&
                            !path_inside(order->tree, path_directory(order->place));
    mode_t mask = umask(S_IWGRP | S_IWOTH);
    bool done = find_commit(copy, order) && fill(copy, order);
    umask(mask);
    return done;
}
