#include "common/os/file.h"

#include "common/base/error.h"
#include "common/os/path.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

bool file_read_descriptor(int descriptor, struct buffer *out)
{
    for (;;) {
        size_t size = out->size;
        ssize_t got = read(descriptor, buffer_extend(out, READ_SIZE), READ_SIZE);
        buffer_truncate(out, size + (size_t)(got > 0 ? got : 0));
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return fail_errno("cannot read");
    }
}

bool file_read(const char *path, struct buffer *out)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail_errno("%s", path);
    bool done = file_read_descriptor(descriptor, out);
    close(descriptor);
    if (!done)
        return fail_in("%s", path);
    return true;
}

/* Looks before it opens: opening a pipe would take its writer's data. */
static int open_regular(const char *path, struct stat *status)
{
    bool exists = stat(path, status) == 0;
    if (exists && !S_ISREG(status->st_mode)) {
        error_set("%s: not a regular file", path);
        return -1;
    }
    int descriptor = exists ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (descriptor < 0)
        error_set_errno("%s", path);
    else
        fstat(descriptor, status);
    return descriptor;
}

struct span file_head(const char *path, size_t size)
{
    struct stat status;
    char *head = pool_alloc(size + 1, 1);
    int descriptor = open_regular(path, &status);
    if (descriptor < 0)
        return (struct span){head, 0};
    ssize_t got = read(descriptor, head, size);
    close(descriptor);
    return (struct span){head, got > 0 ? (size_t)got : 0};
}

static bool map_whole(int descriptor, const struct stat *status, const char *path, struct span *out)
{
    size_t size = (size_t)status->st_size;
    *out = span_of("");
    if (!size)
        return true;
    const void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
    if (data == MAP_FAILED)
        return fail_errno("%s", path);
    *out = (struct span){data, size};
    return true;
}

bool file_map(const char *path, struct span *out)
{
    struct stat status;
    int descriptor = open_regular(path, &status);
    if (descriptor < 0)
        return false;
    bool done = map_whole(descriptor, &status, path, out);
    close(descriptor);
    return done;
}

bool file_map_descriptor(int descriptor, const char *name, struct span *out)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return fail_errno("%s", name);
    return map_whole(descriptor, &status, name, out);
}

void file_forget_pages(struct span part)
{
    size_t into_page = (uintptr_t)part.data % (size_t)getpagesize();
    madvise((char *)part.data - into_page, part.size + into_page, MADV_DONTNEED);
}

void file_unmap(struct span mapping)
{
    if (mapping.size)
        munmap((void *)mapping.data, mapping.size);
}

bool file_write_descriptor(int descriptor, struct span bytes)
{
    while (bytes.size) {
        ssize_t written = write(descriptor, bytes.data, bytes.size);
        if (written >= 0)
            bytes = span_from(bytes, (size_t)written);
        else if (errno != EINTR)
            return fail_errno("cannot write");
    }
    return true;
}

ssize_t file_read_some(int descriptor, char *out, size_t size)
{
    ssize_t got;
    while ((got = read(descriptor, out, size)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, -1);
    return got;
}

bool file_copy_descriptor(int from, int to)
{
    char chunk[READ_SIZE];
    for (ssize_t size; (size = file_read_some(from, chunk, sizeof chunk));) {
        if (size < 0)
            return fail_errno("cannot read");
        if (!file_write_descriptor(to, (struct span){chunk, (size_t)size}))
            return false;
    }
    return true;
}

static bool write_with(int flags, const char *path, struct span bytes)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (descriptor < 0)
        return fail_errno("%s", path);
    bool done = file_write_descriptor(descriptor, bytes);
    if (close(descriptor) != 0 && done)
        return fail_errno("%s", path);
    if (!done)
        return fail_in("%s", path);
    return true;
}

bool file_write(const char *path, struct span bytes)
{
    return write_with(O_TRUNC, path, bytes);
}

bool file_append(const char *path, struct span bytes)
{
    return write_with(O_APPEND, path, bytes);
}

int file_inheritable(int descriptor)
{
    int copy = fcntl(descriptor, F_DUPFD, FILE_FIRST_INHERITED);
    if (copy < 0 && errno == EINVAL) /* The limit on descriptors is lower. */
        copy = fcntl(descriptor, F_DUPFD, FILE_FIRST_INHERITED / 10);
    if (copy < 0)
        error_set_errno("cannot open a descriptor");
    close(descriptor);
    return copy;
}

/* Before Linux 3.17, a deleted file serves. */
static int open_nameless(void)
{
    int descriptor = (int)syscall(SYS_memfd_create, "rbcc", 0);
    if (descriptor >= 0 || errno != ENOSYS)
        return descriptor;
    const char *directory = getenv("TMPDIR");
    if (!directory || access(directory, W_OK) != 0)
        directory = "/tmp";
    char *name = text_format("%s" FILE_IN_MEMORY_MARK "-XXXXXX", directory);
    descriptor = mkstemp(name);
    if (descriptor >= 0)
        unlink(name);
    return descriptor;
}

int file_in_memory(struct span bytes)
{
    int descriptor = open_nameless();
    if (descriptor < 0) {
        error_set_errno("cannot make a temporary file");
        return -1;
    }
    descriptor = file_inheritable(descriptor);
    if (descriptor < 0 || !file_write_descriptor(descriptor, bytes))
        return -1;
    lseek(descriptor, 0, SEEK_SET);
    return descriptor;
}

bool file_read_back(int descriptor, struct buffer *out)
{
    if (lseek(descriptor, 0, SEEK_SET) != 0)
        return fail_errno("cannot rewind a file");
    return file_read_descriptor(descriptor, out);
}

const char *file_descriptor_name(int descriptor)
{
    return text_format("/proc/self/fd/%d", descriptor);
}

bool file_list(const char *directory, strings *names)
{
    DIR *stream = opendir(directory);
    if (!stream)
        return fail_errno("%s", directory);
    for (const struct dirent *entry; (entry = readdir(stream));)
        if (!text_among(entry->d_name, ". .."))
            vec_push(names, text_copy(entry->d_name, strlen(entry->d_name)));
    closedir(stream);
    strings_sort(names);
    return true;
}

bool file_make_directories(const char *path)
{
    if (mkdir(path, 0777) != 0 && errno == ENOENT && file_make_directories(path_directory(path)))
        mkdir(path, 0777);
    int cause = errno;
    if (!path_is_directory(path))
        return fail("%s: %s", path, strerror(cause));
    return true;
}

bool file_make_writable_directory(const char *path)
{
    if (!file_make_directories(path))
        return false;
    if (access(path, W_OK) != 0)
        return fail_errno("%s", path);
    return true;
}

/* In their namespaces, all pinned users have the same number. Outside, each has one of their own. */
static unsigned long outer_user(void)
{
    struct buffer text = {0};
    file_read("/proc/self/uid_map", &text);
    strings numbers = strings_split(buffer_string(&text), " \n");
    if (numbers.count != 3 || strtoul(numbers.at[0], NULL, 10) != geteuid() ||
        !text_equal(numbers.at[2], "1"))
        return geteuid();
    return strtoul(numbers.at[1], NULL, 10);
}

const char *file_private_directory(const char *parent, const char *name, bool create)
{
    const char *path = text_format("%s/%s-%lu", parent, name, outer_user());
    struct stat status;
    if (create)
        mkdir(path, 0700);
    if (lstat(path, &status) != 0 || !S_ISDIR(status.st_mode) || status.st_uid != geteuid())
        return NULL;
    if (status.st_mode & 022)
        return NULL;
    return path;
}

/* Temporary names go into prefix maps, which cannot hold a `=`. */
const char *file_temporary_root(void)
{
    const char *chosen = getenv("TMPDIR");
    if (chosen && chosen[0] == '/' && !strchr(chosen, '=') && access(chosen, W_OK | X_OK) == 0)
        return chosen;
    return "/tmp";
}

int file_temporary_in(const char *directory)
{
    int descriptor = open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    char *path = text_format("%s/rbcc.XXXXXX", directory);
    /* Not every file system can make a file without a name. */
    if (descriptor < 0 && (descriptor = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    if (descriptor < 0)
        error_set_errno("cannot make a file in %s", directory);
    return descriptor;
}

int file_temporary(void)
{
    return file_temporary_in(file_temporary_root());
}

const char *file_temporary_directory(void)
{
    char *path = text_format("%s/rbcc.XXXXXX", file_temporary_root());
    if (mkdtemp(path))
        return path;
    error_set_errno("cannot make a directory in %s", file_temporary_root());
    return NULL;
}

/* By descriptors, since a tree can be deeper than a path can be long. */
static void remove_entry(int parent, const char *name)
{
    struct stat status;
    if (unlinkat(parent, name, 0) == 0 || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    if (!S_ISDIR(status.st_mode))
        return;
    fchmodat(parent, name, S_IRWXU, 0);
    DIR *directory = fdopendir(openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!directory)
        return;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (!text_among(entry->d_name, ". .."))
            remove_entry(dirfd(directory), entry->d_name);
    closedir(directory);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void file_remove_tree(const char *path)
{
    remove_entry(AT_FDCWD, path);
}

void file_empty_directory(const char *path, const char *kept)
{
    strings names = {0};
    file_list(path, &names);
    vec_each(name, &names)
        if (!kept || !text_equal(*name, kept))
            file_remove_tree(path_join(path, *name));
}

/* Some file systems keep whole seconds, or even pairs of them. */
bool file_changed_since(struct timespec start, struct timespec changed)
{
    if (!changed.tv_nsec)
        return changed.tv_sec + 2 > start.tv_sec;
    return changed.tv_sec != start.tv_sec ? changed.tv_sec > start.tv_sec : changed.tv_nsec >= start.tv_nsec;
}

/* The clock that dates files moves in steps. It is asked directly, since libfaketime would move it. */
struct timespec file_clock_past_now(void)
{
    struct timespec now, coarse;
    syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
    while (syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &coarse) == 0 && coarse.tv_sec <= now.tv_sec &&
           coarse.tv_sec + 1 >= now.tv_sec && !(coarse.tv_sec == now.tv_sec && coarse.tv_nsec >= now.tv_nsec))
        usleep(250);
    return now;
}

void file_allow_most_descriptors(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}
