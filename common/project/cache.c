#include "common/project/cache.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/channel.h"

enum { LARGEST_ENTRY = 8192 };

/* A missing home is not created: packagers point HOME at /nonexistent on purpose. */
static const char *home_cache(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (*channel_greeting()->terms.cache)
        return channel_greeting()->terms.cache;
    if (base && base[0] == '/')
        return path_join(base, "rbcc");
    if (home && home[0] == '/' && path_is_directory(home))
        return path_join(home, ".cache/rbcc");
    return NULL;
}

const char *cache_directory(void)
{
    const char *directory = home_cache();
    if (directory && file_make_writable_directory(directory))
        return directory;
    directory = file_private_directory(file_temporary_root(), "rbcc-cache", true);
    if (!directory)
        error_set("no writable cache directory; set XDG_CACHE_HOME");
    return directory;
}

static const char *entry_path(const char *directory, const char *key)
{
    return text_format("%s/probe-%s", directory, hash_name(span_of(key)));
}

/* The checksum covers the key too, so an entry under the wrong name is damaged. */
static const char *entry_text(const char *key, const char *value)
{
    return text_format("%s\n%s", hash_name(span_of(text_format("%s\n%s", key, value))), value);
}

static const char *read_entry(const char *directory, const char *key)
{
    const char *text = "";
    if (directory)
        text = file_head(entry_path(directory, key), LARGEST_ENTRY).data;
    const char *newline = strchr(text, '\n');
    if (newline && text_equal(text, entry_text(key, newline + 1)))
        return newline + 1;
    return NULL;
}

const char *cache_get(const char *key)
{
    const char *value = read_entry(home_cache(), key);
    if (value || *channel_greeting()->terms.cache)
        return value;
    return read_entry(file_private_directory(file_temporary_root(), "rbcc-cache", false), key);
}

void cache_put(const char *key, const char *value)
{
    const char *directory = cache_directory();
    if (directory)
        replace_file(entry_path(directory, key), span_of(entry_text(key, value)));
}
