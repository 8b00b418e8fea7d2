#include "run/artifacts.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/globs.h"
#include "formats/archive/opening.h"
#include "machine/values.h"
#include "rewriter/archives/archives.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* The rewriter's callbacks have no context, and a process has one run. */
static const struct events *events;
static const char *root;

void artifacts_find(struct run *run)
{
    vec_each(glob, &run->globs) {
        size_t before = run->artifacts.count;
        globs_expand(text_or(path_inside(*glob, run->original.source), *glob), run->roots.source,
                     &run->artifacts);
        if (run->artifacts.count == before)
            events_add(&run->events, EVENT_NO_ARTIFACT, *glob);
    }
    strings_sort_unique(&run->artifacts);
    vec_each(path, &run->events.of[EVENT_WAS_WRITING])
        if (strings_have_sorted(&run->artifacts, pins_outside(&run->pins, *path)))
            events_add(&run->events, EVENT_CUT_SHORT, path_base(*path));
}

bool artifacts_is_new(const struct run *run, const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && file_changed_since(run->start, status.st_ctim);
}

static bool has_archive(uint64_t key)
{
    return strings_have_sorted(&events->of[EVENT_PINNED_ARCHIVE], text_format("%016" PRIx64, key));
}

static void refuse(const char *why)
{
    events_add(events, EVENT_UNPINNED_ARCHIVE, span_replace(span_of(why), text_format("%s/", root), "").data);
}

/* The build may have noted a digest in any small text file that it wrote. */
static strings new_notes(const struct run *run)
{
    enum { LARGEST = 1 << 16 };
    strings notes = {0};
    tree entries = {0};
    tree_add(&entries, run->roots.source);
    vec_each(entry, &entries) {
        if (!S_ISREG(entry->mode) || !file_changed_since(run->start, entry->times[1]) ||
            strstr(entry->path, "/.git/"))
            continue;
        struct pool_scope *scope = pool_open();
        struct span text = file_head(entry->path, LARGEST);
        bool is_note = text.size < LARGEST && strlen(text.data) == text.size;
        vec_each(digest, &run->events.of[EVENT_CHANGED_STREAM])
            if (is_note && strcasestr(text.data, *digest))
                refuse(text_format("%s has the sum of what a compressor has pinned since; pack into a file, "
                                   "and take the sum of that",
                                   entry->path));
        pool_close(scope);
        if (is_note)
            vec_push(&notes, entry->path);
    }
    return notes;
}

void artifacts_pin(const struct run *run)
{
    static const struct pinning pinning = {.has_archive = has_archive};
    const struct pins *pins = &run->pins;
    struct archives_options options = {.epoch.seconds = pins->epoch.seconds,
                                       .quiet = true,
                                       .keep_times = true,
                                       .keeps_order = pins_have(pins, ASPECT_ORDER),
                                       .wishes = WISH_COMPRESSION,
                                       .builder = pins_have(pins, ASPECT_USER) ? PINNED_ID : 0,
                                       .tree_owner = pins->terms.tree_owner,
                                       .is_lenient = true,
                                       .trusts_owners_beside_root = true,
                                       .pinning = &pinning,
                                       .refusals = refuse};
    tree entries = {0};
    events = &run->events;
    root = run->roots.source;
    vec_each(path, &run->artifacts)
        if (artifacts_is_new(run, *path) && !path_link_target(*path))
            tree_add(&entries, *path);
    bool has_archives = run->events.of[EVENT_CHANGED_STREAM].count;
    vec_each(entry, &entries)
        has_archives = has_archives || walker_can_open(magic_format(file_head(entry->path, MAGIC_HEAD)));
    if (has_archives && root)
        options.holders = new_notes(run);
    if (entries.count)
        archives_rewrite(&options, &entries);
    process_reset_signals();
}

void artifacts_give_to_owner(const struct run *run, const char *path)
{
    struct stat top;
    if (namespace_real_identity().user == 0 && stat(run->original.source, &top) == 0 &&
        (top.st_uid || top.st_gid))
        (void)!lchown(path, top.st_uid, top.st_gid);
}

static bool make_directories(const struct run *run, const char *path)
{
    if (path_is_directory(path))
        return true;
    if (!make_directories(run, path_directory(path)) || !file_make_directories(path))
        return false;
    artifacts_give_to_owner(run, path);
    return true;
}

struct delivery {
    const char *target, *link;
    struct replacement replacement;
};

typedef VEC(struct delivery) deliveries;

static bool is_same(const char *one, const char *two)
{
    return text_equal(text_or(checksum_of_file(CHECKSUM_SHA256, one), "1"),
                      text_or(checksum_of_file(CHECKSUM_SHA256, two), "2"));
}

/* A symbolic link that stands at the target is replaced, never written through. */
static bool stage(const struct run *run, const char *path, deliveries *all)
{
    struct delivery delivery = {
        clean_copy_original_of(&run->copy, path), path_link_target(path), {.descriptor = -1}};
    struct replacement *replacement = &delivery.replacement;
    struct stat status;
    if (!delivery.link && artifacts_is_new(run, delivery.target) && !is_same(path, delivery.target))
        return fail("%s has changed while the build ran", delivery.target);
    if (!make_directories(run, path_directory(delivery.target)))
        return false;
    if (path_is_directory(delivery.target) && !path_link_target(delivery.target))
        return fail("%s: a directory is in the way", delivery.target);
    if (!delivery.link &&
        !replace_prepare(replacement, text_format("%s.rbcc-coming", delivery.target), path, &(pieces){0}))
        return false;
    replacement->path = delivery.target;
    vec_push(all, delivery);
    if (delivery.link)
        return true;
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool done = fstat(file, &status) == 0 && file_copy_descriptor(file, replacement->descriptor);
    close(file);
    if (!done)
        return fail_errno("%s", delivery.target);
    return futimens(replacement->descriptor, (struct timespec[]){status.st_atim, status.st_mtim}) == 0 ||
           fail_errno("%s", delivery.target);
}

static bool deliver_all(const struct run *run, deliveries *all)
{
    vec_each(path, &run->artifacts)
        if (artifacts_is_new(run, *path) && path_inside(*path, run->copy.slot.parent) &&
            !stage(run, *path, all))
            return false;
    vec_each(delivery, all) {
        if (delivery->link ? !replace_symlink(delivery->target, delivery->link)
                           : !replace_commit(&delivery->replacement, &(strings){0}))
            return false;
        artifacts_give_to_owner(run, delivery->target);
    }
    return true;
}

bool artifacts_deliver(const struct run *run)
{
    deliveries all = {0};
    file_allow_most_descriptors();
    process_defer_signals();
    bool done = deliver_all(run, &all);
    vec_each(delivery, &all)
        replace_abandon(&delivery->replacement);
    return done || fail_in("cannot bring the artifacts back");
}
