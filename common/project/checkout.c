#include "common/project/checkout.h"

#include "common/os/file.h"
#include "common/os/path.h"

/* Each list holds the names of the tracked files as plain text. */
static const struct {
    const char *mark, *list;
} other_systems[] = {
    {".hg", ".hg/dirstate"},
    {".svn", ".svn/wc.db"},
    {".jj", ".jj/working_copy/tree_state"},
    {".bzr", ".bzr/checkout/dirstate"},
};

/* git's index is described in gitformat-index(5). */
enum { INDEX_HEADER = 12, ENTRY_STATUS = 40, ENTRY_FLAGS = 2, FLAG_EXTENDED = 0x40 };

struct index {
    struct span rest;
    uint32_t version;
    size_t hash_size;
    struct buffer name; /* The name of the entry that was read last. */
};

bool checkout_is(const char *directory)
{
    if (path_exists(path_join(directory, ".git")))
        return true;
    for (size_t i = 0; i < COUNT(other_systems); i++)
        if (path_exists(path_join(directory, other_systems[i].mark)))
            return true;
    return false;
}

const char *checkout_git_directory(const char *top)
{
    const char *mark = path_join(top, ".git");
    if (path_is_directory(mark))
        return mark;
    const char *target = text_after(file_head(mark, 4096).data, "gitdir: ");
    if (!target)
        return NULL;
    return path_join(top, text_copy(target, strcspn(target, "\r\n")));
}

static uint32_t big_endian(const char *bytes)
{
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value = value << 8 | (uint8_t)bytes[i];
    return value;
}

/* In version 4, a name starts with the number of bytes to drop from the end of the one before. */
static bool drop_shared_end(struct index *index, size_t *at)
{
    size_t dropped = 0;
    for (; *at < index->rest.size && dropped <= index->name.size; dropped++) {
        uint8_t byte = (uint8_t)index->rest.data[(*at)++];
        dropped = dropped << 7 | (byte & 0x7f);
        if (byte & 0x80)
            continue;
        if (dropped > index->name.size)
            return false;
        buffer_truncate(&index->name, index->name.size - dropped);
        return true;
    }
    return false;
}

static bool read_entry(struct index *index)
{
    size_t at = ENTRY_STATUS + index->hash_size + ENTRY_FLAGS;
    if (index->rest.size < at + ENTRY_FLAGS)
        return false;
    if (index->rest.data[at - ENTRY_FLAGS] & FLAG_EXTENDED)
        at += ENTRY_FLAGS;
    if (index->version < 4)
        buffer_truncate(&index->name, 0);
    else if (!drop_shared_end(index, &at))
        return false;
    size_t length = strnlen(index->rest.data + at, index->rest.size - at);
    buffer_add(&index->name, index->rest.data + at, length);
    at += length + 1;
    if (index->version < 4)
        at = (at + 7) / 8 * 8;
    if (at > index->rest.size || !index->name.size)
        return false;
    index->rest = span_from(index->rest, at);
    return true;
}

static enum tracking search_index(struct span bytes, size_t hash_size, const char *name)
{
    if (bytes.size < INDEX_HEADER || !span_starts(bytes, "DIRC"))
        return TRACKS_IT;
    struct index index = {span_from(bytes, INDEX_HEADER), big_endian(bytes.data + 4), hash_size,
                          buffer_new()};
    uint32_t count = big_endian(bytes.data + 8);
    for (uint32_t i = 0; i < count; i++) {
        if (!read_entry(&index))
            return TRACKS_IT;
        /* An entry above the name is a submodule, or a directory of a sparse checkout. */
        if (path_inside(index.name.data, name) || path_inside(name, index.name.data))
            return TRACKS_IT;
    }
    /* A split index keeps most of its entries in another file. */
    if (span_starts(index.rest, "link"))
        return TRACKS_IT;
    if (count)
        return TRACKS_OTHERS;
    return TRACKS_NOTHING;
}

const char *checkout_shared_directory(const char *git)
{
    const char *shared = file_head(path_join(git, "commondir"), 4096).data;
    return path_join(git, text_copy(shared, strcspn(shared, "\r\n")));
}

static size_t hash_size_in(const char *git)
{
    const char *settings = path_join(checkout_shared_directory(git), "config");
    if (span_find(file_head(settings, 4096), "objectformat = sha256"))
        return 32;
    return 20;
}

enum tracking checkout_tracking(const char *top, const char *directory)
{
    const char *name = path_inside(directory, top), *git = checkout_git_directory(top);
    enum tracking found = TRACKS_NOTHING;
    struct span list;
    if (git && file_map(path_join(git, "index"), &list)) {
        found = search_index(list, hash_size_in(git), name);
        file_unmap(list);
        return found;
    }
    for (size_t i = 0; i < COUNT(other_systems); i++) {
        if (!file_map(path_join(top, other_systems[i].list), &list))
            continue;
        if (span_find(list, name))
            found = TRACKS_IT;
        else
            found = TRACKS_OTHERS;
        file_unmap(list);
    }
    return found;
}

strings checkout_git_setting(const char *key, const char *value)
{
    unsigned long count = strtoul(text_or(getenv("GIT_CONFIG_COUNT"), "0"), NULL, 10);
    strings changes = {0};
    vec_push(&changes, text_format("GIT_CONFIG_KEY_%lu=%s", count, key));
    vec_push(&changes, text_format("GIT_CONFIG_VALUE_%lu=%s", count, value));
    vec_push(&changes, text_format("GIT_CONFIG_COUNT=%lu", count + 1));
    return changes;
}

void checkout_configure_git(const char *key, const char *value)
{
    strings changes = checkout_git_setting(key, value);
    vec_each(change, &changes)
        putenv((char *)*change);
}

void checkout_overlook_owners(void)
{
    checkout_configure_git("core.checkStat", "minimal");
}
