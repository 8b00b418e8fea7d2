#include "common/project/cache.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"

#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_ENTRY = 8192 };

/* A missing home is not created: packagers point HOME at /nonexistent on purpose. */
static const char *home_cache(void)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (base && base[0] == '/')
        return path_join(base, "rbcc");
    return home && home[0] == '/' && path_is_directory(home) ? path_join(home, ".cache/rbcc") : NULL;
}

/* Anyone can make this name first, so it counts only if it is ours alone. */
static const char *shared_cache(const char *parent, bool create)
{
    const char *path = text_format("%s/rbcc-cache-%u", parent, geteuid());
    struct stat status;
    if (create)
        mkdir(path, 0700);
    bool ours = lstat(path, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    return ours && !(status.st_mode & 022) ? path : NULL;
}

static bool is_usable(const char *directory, const char *avoid)
{
    return directory && !(avoid && path_inside(directory, avoid)) && file_make_directories(directory) &&
           access(directory, W_OK) == 0;
}

const char *cache_directory(const char *avoid)
{
    const char *directory = home_cache();
    if (is_usable(directory, avoid))
        return directory;
    const char *parent = file_temporary_root();
    directory = shared_cache(avoid && path_inside(parent, avoid) ? "/tmp" : parent, true);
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
    const char *text = directory ? file_head(entry_path(directory, key), LARGEST_ENTRY).data : "";
    const char *newline = strchr(text, '\n');
    return newline && text_equal(text, entry_text(key, newline + 1)) ? newline + 1 : NULL;
}

const char *cache_get(const char *key)
{
    const char *value = read_entry(home_cache(), key);
    return value ? value : read_entry(shared_cache(file_temporary_root(), false), key);
}

void cache_put(const char *key, const char *value)
{
    const char *directory = cache_directory(NULL);
    if (directory)
        replace_file(entry_path(directory, key), span_of(entry_text(key, value)));
}

size_t cache_links_at(struct span text, const char *mark)
{
    enum { DIGITS = 16 };
    size_t offset = (size_t)(mark - text.data), length = strlen(CACHE_LINKS) + DIGITS;
    const char *slash = memrchr(text.data, '/', offset);
    if (!slash || !span_starts(span_from(text, (size_t)(slash - text.data)), "/rbcc") ||
        text.size - offset < length)
        return 0;
    return strspn(text_copy(mark + strlen(CACHE_LINKS), DIGITS), "0123456789abcdef") == DIGITS ? length : 0;
}

bool cache_is_links(const char *directory)
{
    const char *mark = strrchr(directory, '/');
    return mark && text_after(mark, CACHE_LINKS) && cache_links_at(span_of(directory), mark) == strlen(mark);
}
