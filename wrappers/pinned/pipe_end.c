#include "wrappers/pinned/pipe_end.h"

#include "common/os/file.h"

#include <ctype.h>
#include <sys/stat.h>
#include <unistd.h>

static const char unpackers[] = "tar gtar bsdtar cpio bsdcpio pax jar funzip ssh";
/* These pass the archive on, so their own output may still lead to an unpacker. */
static const char filters[] = "gzip pigz zopfli bzip2 pbzip2 lbzip2 xz pixz lzma zstd pzstd zstdmt lz4 lzip "
                              "plzip lzop brotli compress cat tee dd pv base64 split";
static const char keepers[] =
    "dpkg-deb cksum md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum xxd od hexdump";

enum { PAUSE_MICROSECONDS = 2000, PAUSES_ASLEEP = 150, MOST_PAUSES = 5000, LONGEST_CHAIN = 8 };

struct reader {
    const char *process, *name;
    bool is_asleep;
};

typedef VEC(struct reader) readers;

static bool reads_pipe(const char *process, const struct stat *pipe)
{
    strings descriptors = {0};
    file_list(text_format("/proc/%s/fd", process), &descriptors);
    vec_each(descriptor, &descriptors) {
        const char *link = text_format("/proc/%s/fd/%s", process, *descriptor);
        struct stat own, target;
        /* The link's own mode says how the descriptor was opened. */
        if (lstat(link, &own) != 0 || own.st_mode & S_IWUSR || stat(link, &target) != 0)
            continue;
        if (target.st_ino == pipe->st_ino && target.st_dev == pipe->st_dev)
            return true;
    }
    return false;
}

static readers readers_of(const struct stat *pipe)
{
    readers found = {0};
    strings processes = {0};
    file_list("/proc", &processes);
    vec_each(process, &processes) {
        struct buffer line = {0};
        if (!isdigit((unsigned char)**process) || getsid((pid_t)strtol(*process, NULL, 10)) != getsid(0))
            continue;
        if (!reads_pipe(*process, pipe) || !file_read(text_format("/proc/%s/stat", *process), &line))
            continue;
        const char *open = strchr(buffer_string(&line), '('), *close = strrchr(buffer_string(&line), ')');
        if (open && close)
            vec_push(&found, (struct reader){*process, text_copy(open + 1, (size_t)(close - open - 1)),
                                             text_after(close, ") S")});
    }
    return found;
}

/* As in zstd -o FILE, dd of=FILE or tee FILE. */
static bool names_a_file(const struct reader *reader)
{
    struct buffer words = {0};
    file_read(text_format("/proc/%s/cmdline", reader->process), &words);
    for (size_t at = strlen(buffer_string(&words)) + 1; at < words.size; at += strlen(words.data + at) + 1) {
        const char *word = words.data + at;
        if (text_after(word, "-o") || text_after(word, "--output") || text_after(word, "of="))
            return true;
        /* A stub's interpreter has the stub's own name as its first word. */
        if (*word != '-' && !isdigit((unsigned char)*word) && !strchr(word, '=') &&
            !text_ends(word, reader->name))
            return true;
    }
    return false;
}

static enum pipe_end follow(const char *output, int depth, const char **name);

static enum pipe_end end_behind(const struct reader *reader, int depth)
{
    const char *next;
    if (text_among(reader->name, unpackers))
        return PIPE_UNPACKED;
    if (text_among(reader->name, keepers))
        return PIPE_STORED;
    if (!text_among(reader->name, filters) || depth == LONGEST_CHAIN)
        return PIPE_UNKNOWN;
    const char *output = text_format("/proc/%s/fd/1", reader->process);
    struct stat status;
    if (stat(output, &status) != 0 || !S_ISFIFO(status.st_mode))
        return PIPE_STORED;
    enum pipe_end end = follow(output, depth + 1, &next);
    /* Its stdout may be no more than the build's log. */
    if (end == PIPE_UNKNOWN && names_a_file(reader))
        return PIPE_STORED;
    return end;
}

/* Until the reader is started, a shell holds the pipe. Once all who hold it sleep, no other reader will come.
 */
static enum pipe_end follow(const char *output, int depth, const char **name)
{
    struct stat pipe;
    *name = "another program";
    if (stat(output, &pipe) != 0 || !S_ISFIFO(pipe.st_mode))
        return PIPE_UNKNOWN;
    for (int pauses = 0, asleep = 0; pauses < MOST_PAUSES && asleep < PAUSES_ASLEEP; pauses++, asleep++) {
        readers all = readers_of(&pipe);
        if (!all.count) /* The shell may have handed the pipe to a new process just then. */
            all = readers_of(&pipe);
        if (!all.count)
            break;
        vec_each(reader, &all) {
            enum pipe_end end = end_behind(reader, depth);
            *name = reader->name;
            if (end != PIPE_UNKNOWN || text_among(reader->name, filters))
                return end;
            if (!reader->is_asleep)
                asleep = 0;
        }
        usleep(PAUSE_MICROSECONDS);
    }
    return PIPE_UNKNOWN;
}

enum pipe_end pipe_end_find(const char **reader)
{
    return follow("/proc/self/fd/1", 0, reader);
}
