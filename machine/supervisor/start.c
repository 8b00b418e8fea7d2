#include "machine/supervisor/start.h"

#include "common/os/file.h"
#include "common/os/path.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { IDLE_STARTS_OF_A_WAIT = 20, POLLS_OF_A_WAIT = 10 };

static const char shells[] = "sh dash bash ash ksh ksh93 mksh zsh yash posh";
static const char programs_of_many_names[] = "busybox toybox coreutils";

/* A new program's stack holds the number of its arguments, then those, its variables and the kernel's notes.
 */
struct stack {
    size_t word;
    uint64_t arguments, variables, notes;
};

static uint64_t word_at(struct tracee *tracee, uint64_t address)
{
    uint64_t value = 0;
    tracee_read(tracee, address, &value, tracee->entry.processor->word);
    return value;
}

static struct stack stack_of(struct tracee *tracee)
{
    enum { STEP = 1024 };
    size_t word = tracee->entry.processor->word;
    uint64_t top = registers_get(&tracee->entry, REGISTER_STACK);
    struct stack stack = {word, top + word, top + (word_at(tracee, top) + 2) * word, 0};
    char words[STEP];
    for (stack.notes = stack.variables;;) {
        size_t size = tracee_read(tracee, stack.notes, words, STEP) ? STEP : word;
        if (size == word && !tracee_read(tracee, stack.notes, words, word))
            return stack;
        for (size_t at = 0; at < size; at += word) {
            stack.notes += word;
            if (memcmp(words + at, &(uint64_t){0}, word) == 0)
                return stack;
        }
    }
}

/* The address of the kernel's note of that kind, or 0. */
static uint64_t find_note(struct tracee *tracee, uint64_t kind)
{
    struct stack stack = stack_of(tracee);
    for (uint64_t found; (found = word_at(tracee, stack.notes)) != AT_NULL; stack.notes += 2 * stack.word)
        if (found == kind)
            return stack.notes;
    return 0;
}

static const char *argument_of(struct tracee *tracee, size_t number)
{
    uint64_t top = registers_get(&tracee->entry, REGISTER_STACK);
    if (number >= word_at(tracee, top))
        return "";
    return text_or(tracee_text(tracee, word_at(tracee, top + (number + 1) * tracee->entry.processor->word)),
                   "");
}

/* The path that was given to exec: a link to the program, or a script that it interprets. */
static const char *path_as_given(struct tracee *tracee)
{
    uint64_t note = find_note(tracee, AT_EXECFN);
    const char *given =
        note ? tracee_text(tracee, word_at(tracee, note + tracee->entry.processor->word)) : NULL;
    return given ? tracee_absolute(tracee, AT_FDCWD, given) : NULL;
}

/* The C library reads the clock without a system call, unless it is not told where the kernel's shortcut is.
 */
static void stop_clock(struct tracee *tracee)
{
    uint64_t note = find_note(tracee, AT_SYSINFO_EHDR);
    if (note)
        tracee_write(tracee, note, &(uint64_t){AT_IGNORE}, tracee->entry.processor->word);
    tracee->image->has_stopped_clock = true;
}

void start_answer_clock(struct tracee *tracee, struct registers *registers)
{
    static const struct {
        const char *call;
        int result;   /* The argument that receives the time. */
        size_t size;  /* The size of each number in the result; 0 means a long. */
        size_t count; /* How many numbers the result has. */
    } clocks[] = {{"clock_gettime", 1, 0, 2},
                  {"clock_gettime64", 1, 8, 2},
                  {"gettimeofday", 0, 0, 2},
                  {"time", 0, 0, 1}};
    uint64_t now = (uint64_t)(tracee->standing.epoch + tracee->seconds_waited),
             clock = tracee_argument(tracee, 0);
    int number = (int)registers_get(&tracee->entry, REGISTER_NUMBER);
    for (size_t i = 0; i < COUNT(clocks); i++) {
        size_t size = clocks[i].size ? clocks[i].size : registers->processor->word;
        char value[2 * sizeof now] = {0};
        if (number < 0 || number != registers_number_of(registers, clocks[i].call))
            continue;
        if (clocks[i].result == 1 && clock != CLOCK_REALTIME && clock != CLOCK_REALTIME_COARSE)
            return;
        memcpy(value, &now, size);
        tracee_write(tracee, tracee_argument(tracee, clocks[i].result), value, size * clocks[i].count);
        if (clocks[i].count == 1) {
            registers_set(registers, REGISTER_RESULT, now);
            registers_write(tracee->id, registers);
        }
    }
}

static void let_clock_run(struct tracee *tracee, const char *name)
{
    struct image *shell = tracee->image;
    struct timespec now;
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
    int64_t milliseconds = now.tv_sec * 1000 + now.tv_nsec / 1000000;
    if (!shell->waiting_since)
        shell->waiting_since = milliseconds;
    tracee->seconds_waited = (milliseconds - shell->waiting_since) / 1000;
    if (tracee->seconds_waited && text_equal(name, "date"))
        runs_tell(tracee->run, EVENT_WAITED, shell->name);
}

/* A loop that waits for date to advance would never end. */
static void notice_waiting(struct tracee *tracee, const char *name)
{
    struct image *shell = tracee->image;
    if (text_equal(shell->name, "rbcc") || tracee->exchanged_kind)
        return;
    bool is_idle = text_among(shell->name, shells) && text_among(name, "date sleep");
    shell->idle_starts = is_idle ? shell->idle_starts + 1 : 0;
    if (is_idle) {
        shell->polls += shell->has_asked_date && text_equal(name, "sleep");
        shell->has_asked_date = text_equal(name, "date");
    }
    tracee->seconds_waited = 0;
    if (shell->idle_starts < IDLE_STARTS_OF_A_WAIT && shell->polls < POLLS_OF_A_WAIT)
        shell->waiting_since = 0;
    else if (is_idle && runs_ask(tracee->run, TERM_CLOCK))
        let_clock_run(tracee, name);
}

static void forget_exchange(struct tracee *tracee)
{
    free(tracee->exchanged_tool);
    tracee->exchanged_tool = NULL;
    tracee->exchanged_kind = 0;
}

/* The real program goes on, as in a sandbox that does not hold rbcc. */
static void give_up_exchange(struct tracee *tracee)
{
    if (tracee->exchanged_kind & PROGRAM_DATE && runs_ask(tracee->run, TERM_CLOCK))
        stop_clock(tracee);
    else
        runs_tell(tracee->run, EVENT_UNREACHED,
                  text_format("%s, which was started where rbcc cannot be", tracee->exchanged_name));
    forget_exchange(tracee);
}

/* An exec that succeeds never gets here. */
static void undo_exchange(struct tracee *tracee, struct registers *registers)
{
    *registers = tracee->entry;
    tracee_write(tracee, registers_get(registers, REGISTER_COUNTER), tracee->covered,
                 registers->processor->trap.size);
    registers_write(tracee->id, registers);
    give_up_exchange(tracee);
}

/* The program's first instruction becomes an exec of rbcc, with the same arguments and variables. */
static void exchange(struct tracee *tracee, struct registers *registers)
{
    const char *rbcc = tracee->run->terms.rbcc;
    struct span trap = registers->processor->trap;
    tracee->entry = *registers;
    struct stack stack = stack_of(tracee);
    uint64_t counter = registers_get(registers, REGISTER_COUNTER);
    uint64_t path = registers_get(registers, REGISTER_STACK) - strlen(rbcc) - 1;
    if (!trap.size || !tracee_read(tracee, counter, tracee->covered, trap.size) ||
        !tracee_write(tracee, path, rbcc, strlen(rbcc) + 1) ||
        !tracee_write(tracee, counter, trap.data, trap.size)) {
        give_up_exchange(tracee);
        return;
    }
    registers_set(registers, REGISTER_ARGUMENT, path);
    registers_set(registers, REGISTER_ARGUMENT + 1, stack.arguments);
    registers_set(registers, REGISTER_ARGUMENT + 2, stack.variables);
    registers_set(registers, REGISTER_NEXT_NUMBER, (uint64_t)registers_number_of(registers, "execve"));
    registers_write(tracee->id, registers);
    tracee->ending = undo_exchange;
}

/* The build may be making a tool of that very name, and testing it. A toolchain that only lies in the tree
 * has its libraries beside it. */
static bool is_builds_own(const struct tracee *tracee, const char *root, const char *program)
{
    const char *prefix = tracee_view(tracee, path_directory(path_directory(program)));
    if (!*root || !path_inside(program, root))
        return false;
    return !path_exists(path_join(prefix, "lib/gcc")) && !path_exists(path_join(prefix, "lib/clang"));
}

static uint32_t kinds_to_exchange(const struct tracee *tracee)
{
    uint32_t kinds = 0;
    if (runs_ask(tracee->run, TERM_CLOCK | TERM_DATES))
        kinds |= PROGRAM_COMPILER | PROGRAM_DATE;
    if (runs_ask(tracee->run, TERM_ARCHIVES))
        kinds |= PROGRAM_PACKER | PROGRAM_COMPRESSOR | PROGRAM_PACKAGER;
    if (runs_ask(tracee->run, TERM_GIT_AT_HOME) ||
        (runs_ask(tracee->run, TERM_MOVED) && !runs_ask(tracee->run, TERM_CLEAN_COPY)))
        kinds |= PROGRAM_GIT;
    return kinds & ~tracee->standing.served;
}

/* A compiler finds its parts, and its language, by the name that it was called by. */
static void plan_exchange(struct tracee *tracee, uint32_t kind, const char *program)
{
    const char *given = path_as_given(tracee);
    bool is_plain = given && !text_after(given, "/dev/") && !text_after(given, "/proc/") &&
                    !span_starts(file_head(tracee_view(tracee, given), 2), "#!");
    tracee->exchanged_kind = kind;
    tracee->exchanged_tool = strdup(is_plain ? given : program);
    memcpy(tracee->exchanged_name, tracee->image->name, sizeof tracee->exchanged_name);
    tracee->ending = exchange;
}

static void note_program(struct tracee *tracee, const char *program)
{
    runs_tell(tracee->run, EVENT_STARTED, program);
    runs_tell(tracee->run, EVENT_STARTED, text_or(path_as_given(tracee), program));
    /* For a script, this is its interpreter under the name that the script gives. */
    if (*argument_of(tracee, 0) == '/')
        runs_tell(tracee->run, EVENT_TESTED, argument_of(tracee, 0));
}

/* A program that cannot be read still shows its name. */
static void report_hidden(struct tracee *tracee, program_classifier *classify)
{
    char name[TERMS_NAME] = "";
    int file = open(text_format("/proc/%d/comm", tracee->id), O_RDONLY | O_CLOEXEC);
    if (read(file, name, sizeof name - 1) > 0)
        name[strcspn(name, "\n")] = '\0';
    close(file);
    tracee_renew(tracee, name);
    if (classify(name) & kinds_to_exchange(tracee) || runs_ask(tracee->run, TERM_NOTES_FILES))
        tracee_report_if_shut(tracee);
}

/* Where packages share a name, each installs its file as NAME.PACKAGE behind a link, such as lzip.lzip. */
static const char *name_of(struct tracee *tracee, const char *file)
{
    bool has_many = text_among(file, programs_of_many_names);
    if (!has_many && !strchr(file, '.'))
        return file;
    const char *called = path_base(argument_of(tracee, 0));
    return has_many || text_after(file, text_format("%s.", called)) ? called : file;
}

void start_examine(struct tracee *tracee, program_classifier *classify)
{
    const char *program = tracee_link(tracee->id, "exe");
    bool is_exchange = tracee->ending == undo_exchange;
    tracee->ending = NULL;
    if (!is_exchange)
        forget_exchange(tracee);
    if (!program || !tracee->run || !registers_read(tracee->id, &tracee->entry)) {
        report_hidden(tracee, classify);
        return;
    }
    const char *root = tracee->run->terms.root;
    if (tracee->memory >= 0)
        close(tracee->memory);
    tracee->memory = -1;
    const char *name = name_of(tracee, path_base(program));
    notice_waiting(tracee, name);
    tracee_renew(tracee, name);
    if (runs_ask(tracee->run, TERM_NOTES_FILES))
        note_program(tracee, program);
    /* dpkg-deb compresses what tar writes to it, with a library. */
    if (text_equal(name, "dpkg-deb"))
        tracee->standing.wishes |= WISH_PIPE_IS_FILE;
    uint32_t kind = is_exchange ? 0 : classify(name);
    if (text_among(name, programs_of_many_names) && text_equal(argument_of(tracee, 1), "date"))
        kind = PROGRAM_READS_CLOCK;
    if (!kind)
        return;
    if (is_builds_own(tracee, root, program)) {
        if (kind & kinds_to_exchange(tracee) & (PROGRAM_DATE | PROGRAM_PACKER))
            runs_tell(tracee->run, EVENT_TOOL_IN_TREE, path_inside(program, root));
        return;
    }
    if (kind & kinds_to_exchange(tracee))
        plan_exchange(tracee, kind, program);
    else if (kind & PROGRAM_READS_CLOCK && runs_ask(tracee->run, TERM_CLOCK))
        stop_clock(tracee);
}
