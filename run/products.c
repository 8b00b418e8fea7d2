#include "run/products.h"

#include "common/os/file.h"
#include "common/os/path.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Version control's data, and the programs with which build systems test a compiler. */
static const char passed_over[] = ". .. .git .hg .svn .jj .bzr CMakeFiles meson-private .sconf_temp";
/* Most files of a tree have such names, and no program does, so they are not even looked up. */
static const char source_extensions[] = ".c .h .cc .cpp .hpp .S .rs .go .py .d .txt .md .json .html .rst";
static const char package_extensions[] = ".whl .zip .jar .tar .tgz .gz .xz .zst .bz2 .deb .rpm";

static const char *const magic_numbers[] = {
    ELFMAG, "!<arch>\n", "!<thin>\n", "MZ", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe", "BC\xc0\xde",
};

struct finder {
    struct timespec start;
    strings products, others;
};

static bool is_machine_code(const char *path)
{
    struct span head = file_head(path, 8);
    if (head.size == 8 && memcmp(head.data, "\0asm", 4) == 0)
        return true;
    for (size_t i = 0; i < COUNT(magic_numbers); i++)
        if (span_starts(head, magic_numbers[i]))
            return true;
    return false;
}

static void consider(struct finder *finder, const char *path)
{
    if (text_among(path_extension(path), ".o .obj .lo .dwo"))
        vec_push(&finder->others, path);
    else if (is_machine_code(path))
        vec_push(&finder->products, path);
    else if (text_among(path_extension(path), package_extensions))
        vec_push(&finder->others, path);
}

/* This runs after every build, so it asks for as little as it can; fts would look up and keep every entry. */
static void walk(struct finder *finder, int descriptor, const char *path)
{
    DIR *directory = fdopendir(descriptor);
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        const char *name = entry->d_name;
        struct stat status = {.st_mode = DTTOIF((mode_t)entry->d_type)};
        if (S_ISREG(status.st_mode) && text_among(path_extension(name), source_extensions))
            continue;
        if (!S_ISDIR(status.st_mode) && fstatat(descriptor, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISREG(status.st_mode) && file_changed_since(finder->start, status.st_ctim))
            consider(finder, path_join(path, name));
        if (S_ISDIR(status.st_mode) && !text_among(name, passed_over))
            walk(finder, openat(descriptor, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC), path_join(path, name));
    }
    closedir(directory);
}

static bool lies_in_another(const strings *directories, const char *directory)
{
    vec_each(other, directories)
        if (!text_equal(*other, directory) && path_inside(directory, *other))
            return true;
    return false;
}

strings products_find(const strings *directories, struct timespec start)
{
    struct finder finder = {.start = start};
    vec_each(directory, directories)
        if (!lies_in_another(directories, *directory))
            walk(&finder, open(*directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC), *directory);
    strings found = finder.others;
    if (finder.products.count)
        found = finder.products;
    strings_sort_unique(&found);
    return found;
}
