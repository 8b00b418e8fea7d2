#include "rewriter/references/sum_lists.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "rewriter/references/neighbours.h"

#include <ctype.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

/* Such a file holds the SHA-256 of the new file, that of the old list and the file's name, each ended by a
 * NUL, and then the list's next text. */
#define NEXT_TEXT ".rbcc-sums"

struct list {
    const char *path;
    struct buffer text;
    const char *first_digest;
};

typedef VEC(struct list) lists;

bool sum_lists_mean_another(const char *list, const char *name, const char *path)
{
    const char *named = path_join(path_directory(list), name);
    return path_exists(named) && !path_same_file(named, path);
}

/* Upper case stays upper case. */
static void overwrite_sum(char *old, const char *new, size_t size)
{
    bool is_upper = strpbrk(text_copy(old, size), "ABCDEF");
    for (size_t i = 0; i < size; i++)
        old[i] = (char)(is_upper ? toupper((uint8_t) new[i]) : new[i]);
}

static bool edit(struct list *list, const char *path, const char *const *old, const char *const *new)
{
    bool is_edited = false;
    for (struct span rest = span_without_bom(buffer_span(&list->text)), sum; rest.size;) {
        const char *name;
        if (!neighbours_split_line(list->path, span_take_line(&rest), &sum, &name))
            continue;
        enum checksum_kind kind = checksum_kind_of(sum.size);
        if (kind == CHECKSUM_KINDS || !old[kind] || !new[kind] ||
            strncasecmp(sum.data, old[kind], sum.size) != 0 || sum_lists_mean_another(list->path, name, path))
            continue;
        overwrite_sum((char *)sum.data, new[kind], sum.size);
        is_edited = true;
    }
    return is_edited;
}

/* One list may have the sum of another, which then follows in its turn. */
static void follow(lists *all, const char *path, const char *const *old, const char *const *new)
{
    vec_each(list, all) {
        const char *before[CHECKSUM_KINDS] = {0}, *after[CHECKSUM_KINDS] = {0};
        struct span was = span_of(text_copy(buffer_string(&list->text), list->text.size));
        if (!edit(list, path, old, new) || all->count == 1)
            continue;
        for (enum checksum_kind kind = 0; kind < CHECKSUM_KINDS; kind++) {
            before[kind] = checksum_of_bytes(kind, was);
            after[kind] = checksum_of_bytes(kind, buffer_span(&list->text));
        }
        follow(all, list->path, before, after);
    }
}

static bool write_next_text(const struct list *list, const char *path, const char *digest)
{
    struct buffer next = {0};
    const char *directory = text_or(path_physical(path_directory(list->path)), "/");
    const char *fields[] = {digest, list->first_digest,
                            path_relative(text_or(path_physical(path), "/"), directory)};
    for (size_t i = 0; i < COUNT(fields); i++)
        buffer_add(&next, fields[i], strlen(fields[i]) + 1);
    buffer_add(&next, buffer_string(&list->text), list->text.size);
    return replace_file(text_format("%s" NEXT_TEXT, list->path), buffer_span(&next));
}

static bool change_locked(const struct sum_change *change, lists *all)
{
    const char *digest = change->new[CHECKSUM_SHA256];
    if (!digest && !(digest = checksum_of_descriptor(CHECKSUM_SHA256, change->replacement->descriptor)))
        return false;
    vec_each(list, all) {
        if (!file_read(list->path, &list->text))
            return false;
        list->first_digest = checksum_of_bytes(CHECKSUM_SHA256, buffer_span(&list->text));
    }
    follow(all, change->path, change->old, change->new);
    bool is_replaced = true;
    vec_each(list, all)
        is_replaced = is_replaced && write_next_text(list, change->path, digest);
    is_replaced = is_replaced && change->commit(change->replacement, change->context);
    vec_each(list, all) {
        if (is_replaced && !replace_file(list->path, buffer_span(&list->text)))
            return false;
        unlink(text_format("%s" NEXT_TEXT, list->path));
    }
    return is_replaced;
}

/* The list itself is replaced, so its directory bears the lock. */
static int lock(const char *directory)
{
    int descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(descriptor, LOCK_EX);
    return descriptor;
}

bool sum_lists_change(const struct sum_change *change)
{
    VEC(int) locks = {0};
    strings directories = {0};
    lists all = {0};
    vec_each(path, &change->lists) {
        vec_push(&all, (struct list){.path = *path});
        vec_push(&directories, path_directory(text_or(path_physical(*path), *path)));
    }
    strings_sort_unique(&directories);
    vec_each(directory, &directories)
        vec_push(&locks, lock(*directory));
    bool done = change_locked(change, &all);
    vec_each(descriptor, &locks)
        close(*descriptor);
    return done;
}

static bool has_digest(const char *path, const char *digest)
{
    return text_equal(text_or(checksum_of_file(CHECKSUM_SHA256, path), ""), digest);
}

static void finish_locked(const char *path)
{
    const char *list = path_with_extension(path, ""), *fields[3];
    struct buffer next = {0};
    if (!file_read(path, &next))
        return;
    struct span rest = buffer_span(&next);
    for (size_t i = 0; i < COUNT(fields); i++) {
        fields[i] = rest.data;
        if (strlen(rest.data) >= rest.size)
            return;
        rest = span_from(rest, strlen(rest.data) + 1);
    }
    bool is_due =
        has_digest(path_join(path_directory(list), fields[2]), fields[0]) && has_digest(list, fields[1]);
    if (!is_due || replace_file(list, rest))
        unlink(path);
}

bool sum_lists_is_next_text(const char *path)
{
    return text_ends(path, NEXT_TEXT);
}

void sum_lists_finish(const char *path)
{
    int held = lock(path_directory(path));
    finish_locked(path);
    close(held);
}
