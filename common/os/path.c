#include "common/os/path.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_join(const char *directory, const char *name)
{
    if (name[0] == '/')
        return name;
    char *path = pool_alloc(strlen(directory) + strlen(name) + 2, 1), *end = stpcpy(path, directory);
    if (*name && !text_ends(directory, "/"))
        *end++ = '/';
    stpcpy(end, name);
    return path;
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash)
        return slash + 1;
    return path;
}

const char *path_directory(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ".";
    if (slash == path)
        return "/";
    return text_copy(path, (size_t)(slash - path));
}

const char *path_leading(const char *path)
{
    return text_copy(path, (size_t)(path_base(path) - path));
}

const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');
    if (dot)
        return dot;
    return path + strlen(path);
}

const char *path_with_extension(const char *path, const char *extension)
{
    return text_format("%.*s%s", (int)(path_extension(path) - path), path, extension);
}

const char *path_normal(const char *path)
{
    strings parts = strings_split(path, "/"), kept = {0};
    bool absolute = path[0] == '/';
    vec_each(part, &parts) {
        bool up = text_equal(*part, "..");
        if (up && kept.count && !text_equal(kept.at[kept.count - 1], ".."))
            kept.count--;
        else if (!text_equal(*part, ".") && !(up && absolute))
            vec_push(&kept, *part);
    }
    return text_format("%s%s", absolute ? "/" : kept.count ? "" : ".", strings_join(&kept, "/"));
}

const char *path_inside(const char *path, const char *directory)
{
    const char *rest = text_after(path, directory);
    if (!rest || (*rest && *rest != '/' && !text_ends(directory, "/")))
        return NULL;
    return rest + strspn(rest, "/");
}

const char *path_relative(const char *path, const char *directory)
{
    struct buffer way = {0};
    const char *rest;
    while (!(rest = path_inside(path, directory))) {
        buffer_text(&way, "../");
        directory = path_directory(directory);
    }
    buffer_text(&way, rest);
    return path_normal(buffer_string(&way));
}

const char *path_physical(const char *path)
{
    char physical[PATH_MAX];
    if (realpath(path, physical))
        return text_copy(physical, strlen(physical));
    return NULL;
}

const char *path_working_directory(void)
{
    const char *logical = getenv("PWD");
    if (logical && logical[0] == '/' && path_same_file(logical, "."))
        return logical;
    return path_physical(".");
}

const char *path_self(void)
{
    const char *self = path_physical("/proc/self/exe");
    if (!self) /* A bare chroot. NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel's interface. */
        self = path_physical((const char *)getauxval(AT_EXECFN));
    return text_or(self, "/proc/self/exe");
}

bool path_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    return S_ISDIR(status.st_mode);
}

bool path_same_file(const char *a, const char *b)
{
    struct stat first, second;
    if (stat(a, &first) != 0 || stat(b, &second) != 0 || first.st_dev != second.st_dev)
        return false;
    return first.st_ino == second.st_ino;
}

const char *path_link_target(const char *path)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? text_copy(target, (size_t)length) : NULL;
}
