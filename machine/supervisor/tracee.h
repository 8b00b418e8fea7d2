/* A tracee is one thread of the build. The supervisor reaches its memory and its files through /proc alone,
 * which is all that a default container allows. */
#ifndef RBCC_MACHINE_SUPERVISOR_TRACEE_H
#define RBCC_MACHINE_SUPERVISOR_TRACEE_H

#include "machine/supervisor/registers.h"
#include "machine/supervisor/runs.h"

/* One start of a program, shared by its threads and by the copies that it forks, such as subshells. */
struct image {
    size_t users;
    char name[TERMS_NAME];
    unsigned idle_starts; /* How often in a row it has started nothing but date and sleep. */
    unsigned polls;       /* How often it has slept after asking for the date. */
    bool has_asked_date;
    int64_t waiting_since; /* When it was first seen to wait, in milliseconds; or 0. */
    bool has_stopped_clock, checks_leaks;
};

struct call_row;
struct tracee;
/* Called when the system call at hand has ended, with the registers that it left. */
typedef void call_ending(struct tracee *tracee, struct registers *registers);

struct tracee {
    struct tracee *next;
    pid_t id;
    int memory; /* -1 until it is needed. */
    struct served_run *run;
    struct image *image;
    struct standing standing;
    time_t seconds_waited; /* How long the shell that started this process has waited for date to advance. */

    bool is_in_call;
    const struct call_row *row;
    call_ending *ending;
    struct registers entry;   /* The registers as they were when the call began. */
    int64_t kept;             /* A value that the start of a call leaves for `ending`. */
    char covered[TERMS_NAME]; /* Bytes of its memory that were borrowed for the call. */
    pid_t wanted_by;          /* A debugger that waits until this thread is let go. */

    uint32_t exchanged_kind;
    char *exchanged_tool; /* This is allocated with malloc. */
    char exchanged_name[TERMS_NAME];
};

struct tracee *tracee_find(pid_t id);
/* It inherits from `parent`, which may be NULL. */
struct tracee *tracee_add(pid_t id, const struct tracee *parent);
void tracee_remove(struct tracee *tracee);
/* Gives the tracee a new image, after an exec. */
void tracee_renew(struct tracee *tracee, const char *name);

uint64_t tracee_argument(const struct tracee *tracee, int number);
bool tracee_read(struct tracee *tracee, uint64_t address, void *out, size_t size);
bool tracee_write(struct tracee *tracee, uint64_t address, const void *data, size_t size);
/* NULL if it cannot be read. */
const char *tracee_text(struct tracee *tracee, uint64_t address);
/* Where a link of /proc/ID leads, such as "exe" or "fd/3"; or NULL. */
const char *tracee_link(pid_t id, const char *name);
/* The absolute form of a name that starts from the descriptor `directory`, as the build sees it; or NULL. */
const char *tracee_absolute(const struct tracee *tracee, int directory, const char *name);
/* A name by which the supervisor reaches what the tracee sees at that absolute path. */
const char *tracee_view(const struct tracee *tracee, const char *path);
/* The number that follows `key` in a file of /proc/ID, or -1. */
int64_t tracee_number(pid_t id, const char *file, const char *key);
/* Ends the call at hand with this result, and keeps it from the kernel. */
void tracee_answer(struct tracee *tracee, int64_t result);
/* Reports a call that must go to the kernel unpinned, if that is because the program shuts others out. */
void tracee_report_if_shut(struct tracee *tracee);

#endif
