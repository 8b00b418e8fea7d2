/* The supervisor's end of the channel. */
#include "machine/supervisor/answers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct table notes, true_dates, pinning_times;

/* A table stays in the scope of its first entry, which must outlive the stop. */
static void keep(struct stop *stop, struct table *table, uint64_t key, uint64_t value)
{
    struct pool_scope *kept = pool_open();
    table_put(table, key, value);
    pool_hand_over(kept, stop->scope);
}

static bool greet(struct stop *stop, uint64_t address)
{
    struct tracee *tracee = stop->tracee;
    struct greeting *greeting = pool_alloc(1, sizeof *greeting);
    if (tracee->run)
        greeting->terms = tracee->run->terms;
    greeting->standing = tracee->standing;
    greeting->kind = tracee->exchanged_kind;
    snprintf(greeting->tool, sizeof greeting->tool, "%s", text_or(tracee->exchanged_tool, ""));
    memcpy(greeting->name, tracee->exchanged_name, sizeof greeting->name);
    return tracee_write(tracee, address, greeting, sizeof *greeting);
}

static bool join(struct stop *stop, uint64_t address)
{
    struct tracee *tracee = stop->tracee;
    struct served_run *outer = tracee->run;
    struct terms *terms = pool_alloc(1, sizeof *terms);
    if (!tracee_read(tracee, address, terms, sizeof *terms))
        return false;
    int log = open(text_format("/proc/%d/fd/%d", tracee->id, terms->log), O_WRONLY | O_APPEND | O_CLOEXEC);
    if (log < 0)
        return false;
    tracee->run = runs_start(outer, terms, log, stop->scope);
    tracee->standing = (struct standing){.epoch = terms->epoch};
    runs_release(outer);
    return true;
}

static bool take_event(struct stop *stop, uint64_t address)
{
    struct event event;
    if (!tracee_read(stop->tracee, address, &event, sizeof event) || event.kind >= EVENT_KINDS)
        return false;
    event.text[sizeof event.text - 1] = '\0';
    runs_tell(stop->tracee->run, event.kind, event.text);
    return true;
}

static bool take_standing(struct stop *stop, uint64_t address)
{
    return tracee_read(stop->tracee, address, &stop->tracee->standing, sizeof stop->tracee->standing);
}

static bool read_notes(struct stop *stop, uint64_t address, struct notes *given)
{
    return tracee_read(stop->tracee, address, given, sizeof *given) && given->count <= NOTES_AT_ONCE;
}

static bool remember(struct stop *stop, uint64_t address)
{
    struct notes given;
    if (!read_notes(stop, address, &given))
        return false;
    for (uint32_t i = 0; i < given.count; i++)
        if (given.at[i].value)
            keep(stop, &notes, given.at[i].key, given.at[i].value);
    return true;
}

/* Of two members that look alike, the later date counts: make may then do too much, but never too little. */
static bool remember_dates(struct stop *stop, uint64_t address)
{
    struct notes given;
    struct timespec now;
    if (!read_notes(stop, address, &given))
        return false;
    syscall(SYS_clock_gettime, CLOCK_REALTIME_COARSE, &now);
    for (const struct note *note = given.at; note < given.at + given.count; note++) {
        if (note->value <= table_get(&true_dates, note->key))
            continue;
        keep(stop, &true_dates, note->key, note->value);
        keep(stop, &pinning_times, note->key, (uint64_t)now.tv_sec * CHANNEL_SECOND + (uint64_t)now.tv_nsec);
    }
    return true;
}

bool requests_recall_member(uint64_t key, uint64_t *true_date, uint64_t *pinned)
{
    *true_date = table_get(&true_dates, key);
    *pinned = table_get(&pinning_times, key);
    return *pinned;
}

static bool recall(struct stop *stop, uint64_t address)
{
    struct note note;
    if (!tracee_read(stop->tracee, address, &note, sizeof note))
        return false;
    note.value = table_get(&notes, note.key);
    return tracee_write(stop->tracee, address, &note, sizeof note);
}

void answer_request(struct stop *stop)
{
    static bool (*const handlers[])(struct stop *, uint64_t) = {
        [REQUEST_GREETING] = greet,    [REQUEST_JOIN] = join,
        [REQUEST_EVENT] = take_event,  [REQUEST_STANDING] = take_standing,
        [REQUEST_REMEMBER] = remember, [REQUEST_REMEMBER_DATES] = remember_dates,
        [REQUEST_RECALL] = recall,
    };
    uint32_t request = (uint32_t)tracee_argument(stop->tracee, 1);
    bool is_done = request < COUNT(handlers) && handlers[request](stop, tracee_argument(stop->tracee, 2));
    if (!is_done)
        tracee_report_if_shut(stop->tracee);
    tracee_answer(stop->tracee, is_done ? 0 : -EINVAL);
}
