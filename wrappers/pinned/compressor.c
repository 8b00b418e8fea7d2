#include "wrappers/pinned/compressor.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "wrappers/pinned/pinning.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct compressor {
    const char *names;
    const char *valued;    /* The letters of the options that take a value. */
    const char *idle;      /* The letters of the options under which it compresses nothing. */
    bool names_its_output; /* Its second operand is no input. */
    bool stores_name;      /* And the date of the file, unless it is given -n. */
} compressors[] = {
    {"gzip", "Sb", "dhHlLtV?", .stores_name = true},  {"pigz", "ACIJSbp", "dhlLtV", .stores_name = true},
    {"bzip2 pbzip2", "", "dhLtV", false, false},      {"lbzip2", "n", "dhLtV", false, false},
    {"xz lzma pxz", "CFMST", "dhHltV", false, false}, {"pixz", "fiopq", "dhlx", .names_its_output = true},
    {"zstd zstdmt", "Do", "bdhHltV", false, false},   {"pzstd", "op", "dhHtV", false, false},
    {"lz4", "D", "bdhHtV", .names_its_output = true}, {"lzip plzip", "BSbmnos", "dhltV", false, false},
    {"brotli", "DSoqw", "dhtV", false, false},
};

static const char idle_names[] =
    "--d --un --help --long-help --version --license --list --test --files --train";

static const struct compressor *compressor_named(const char *name)
{
    for (size_t i = 0; i < COUNT(compressors); i++)
        if (text_among(name, compressors[i].names))
            return &compressors[i];
    return NULL;
}

bool compressor_is(const char *name)
{
    return compressor_named(name);
}

static bool is_idle_name(const char *word)
{
    strings names = strings_split(idle_names, " ");
    vec_each(name, &names)
        if (text_after(word, *name))
            return true;
    return false;
}

/* False if it compresses nothing. The value of a long option may pass for an operand, which names no archive.
 */
static bool read_operands(const struct compressor *compressor, const strings *words, strings *operands)
{
    const char *called = path_base(words->at[0]);
    if (text_after(called, "un") || text_after(called, "gun") || text_after(called, "bun") ||
        text_ends(called, "cat"))
        return false;
    bool has_options = true;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->at[i];
        size_t flags = strcspn(word, compressor->valued);
        if (!has_options || *word != '-' || !word[1])
            vec_push(operands, word);
        else if (word[1] == '-' ? is_idle_name(word) : strcspn(word, compressor->idle) < flags)
            return false;
        else if (word[1] != '-')
            i += word[flags] && !word[flags + 1];
        else
            i += text_among(
                word, "--threads --format --check --suffix --output --block-size --memlimit --processes");
        has_options &= !text_equal(word, "--");
    }
    if (compressor->names_its_output && operands->count > 1 && !strings_contain(words, "-m"))
        operands->count = 1;
    return true;
}

/* Automake's tarballs have the oldest format, which has no mark but the sum of its header's bytes. */
static bool is_tar(struct span head)
{
    enum { BLOCK = 512, SUM_AT = 148, SUM_SIZE = 8 };
    unsigned long sum = 0;
    if (head.size < BLOCK)
        return false;
    for (size_t i = 0; i < BLOCK; i++)
        sum += i >= SUM_AT && i < SUM_AT + SUM_SIZE ? ' ' : (uint8_t)head.data[i];
    return sum == strtoul(text_copy(head.data + SUM_AT, SUM_SIZE), NULL, 8);
}

static bool is_cpio(struct span head)
{
    return span_starts(head, "070701") || span_starts(head, "070702") || span_starts(head, "070707") ||
           span_starts(head, "\xc7\x71");
}

static uint64_t number_at(struct span head, size_t offset, size_t size, int base)
{
    return offset + size <= head.size ? strtoull(text_copy(head.data + offset, size), NULL, base) : 0;
}

/* A library's archive shows that this build made it by its first member's date, or by its owner. */
static bool shows_this_build(struct span head)
{
    enum { TAR_TIME_AT = 136, TAR_OWNER_AT = 265, CPIO_USER_AT = 22, CPIO_TIME_AT = 46 };
    uint64_t start = (uint64_t)channel_greeting()->terms.start.tv_sec;
    const char *user = text_or(getenv("LOGNAME"), "root");
    if (is_tar(head))
        return number_at(head, TAR_TIME_AT, 12, 8) >= start ||
               (!text_equal(user, "root") && text_equal(head.data + TAR_OWNER_AT, user));
    return span_starts(head, "070701") && (number_at(head, CPIO_TIME_AT, 8, 16) >= start ||
                                           (geteuid() && number_at(head, CPIO_USER_AT, 8, 16) == geteuid()));
}

/* An archive that the build only passes on, such as an upstream tarball, may be signed, and keeps its bytes.
 */
static bool is_to_be_pinned(struct span head)
{
    if (!is_tar(head) && !is_cpio(head))
        return false;
    uint64_t announced = channel_recall(pinning_key(head));
    channel_serve(PROGRAM_COMPRESSOR, channel_greeting()->standing.wishes | (uint32_t)announced);
    return announced || channel_greeting()->standing.served & PROGRAM_PACKER || shows_this_build(head);
}

static _Noreturn void feed(struct span head, int output)
{
    signal(SIGPIPE, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    close(STDOUT_FILENO);
    const char *name = text_format("what %s read", channel_greeting()->name);
    bool done = is_to_be_pinned(head)
                    ? pinning_filter(name, head, STDIN_FILENO, output)
                    : file_write_descriptor(output, head) && file_copy_descriptor(STDIN_FILENO, output);
    if (!done)
        error_print("rbcc");
    _exit(!done);
}

/* The head has been taken off the pipe, so a second process hands the stream on. */
static bool run_behind_feeder(struct command *command, struct span head, int *status)
{
    int ends[2], fed = 0;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_errno("cannot make a pipe");
    signal(SIGCHLD, SIG_DFL);
    pid_t feeder = fork();
    if (feeder < 0)
        return fail_errno("cannot start a process");
    if (feeder == 0) {
        close(ends[0]);
        feed(head, ends[1]);
    }
    close(ends[1]);
    close(STDIN_FILENO);
    command->input = ends[0];
    bool done = process_run(command, status);
    close(ends[0]);
    if (*status != 0)
        kill(feeder, SIGKILL);
    waitpid(feeder, &fed, 0);
    if (done && *status == 0 && fed != 0)
        return fail("the input of %s was cut short", command->words.at[0]);
    return done;
}

/* False if the file is not one to pin. */
static bool pin_file(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0 || !pinning_is_new(&file) || !is_to_be_pinned(file_head(path, PINNING_HEAD)))
        return false;
    pinning_rewrite(path);
    return true;
}

static bool run_on_stdin(struct command *command, int *status)
{
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && (S_ISFIFO(input.st_mode) || S_ISSOCK(input.st_mode)))
        return run_behind_feeder(command, pinning_read_head(STDIN_FILENO), status);
    const char *path = path_physical("/proc/self/fd/0");
    if (path && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && pin_file(path))
        command->input = open(path, O_RDONLY | O_CLOEXEC);
    return process_exec(command);
}

bool compressor_run(struct command *command, int *status)
{
    const struct compressor *compressor = compressor_named(channel_greeting()->name);
    strings operands = {0}, words = {0};
    channel_serve(PROGRAM_COMPRESSOR, channel_greeting()->standing.wishes);
    if (!read_operands(compressor, &command->words, &operands))
        return process_exec(command);
    vec_push(&words, command->words.at[0]);
    if (compressor->stores_name)
        vec_push(&words, "-n");
    strings_append(&words, &(strings){command->words.at + 1, command->words.count - 1, 0});
    command->words = words;
    vec_each(path, &operands)
        pin_file(*path);
    if (operands.count && !strings_contain(&operands, "-") && !strings_contain(&operands, "/dev/stdin"))
        return process_exec(command);
    return run_on_stdin(command, status);
}
