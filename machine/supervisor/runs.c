#include "machine/supervisor/runs.h"

#include "common/base/hash.h"
#include "common/os/file.h"

#include <signal.h>
#include <unistd.h>

/* A few of a kind make the point, and the rest would only fill the memory. */
enum { MOST_COMPLAINTS = 1000 };

struct served_run *runs_start(struct served_run *outer, const struct terms *terms, int log,
                              struct pool_scope *scope)
{
    struct pool_scope *kept = pool_open();
    struct served_run *run = pool_alloc(1, sizeof *run);
    *run = (struct served_run){runs_hold(outer), 1, *terms, log, .told = {0}};
    table_put(&run->told, 0, 1);
    pool_hand_over(kept, scope);
    return run;
}

struct served_run *runs_hold(struct served_run *run)
{
    if (run)
        run->users++;
    return run;
}

void runs_release(struct served_run *run)
{
    if (!run || --run->users)
        return;
    runs_release(run->outer);
    close(run->log);
    pool_free(run->told.slots);
    pool_free(run);
}

void runs_tell(struct served_run *run, enum event_kind kind, const char *text)
{
    uint64_t key = hash_bytes(span_of(text)) + kind;
    bool is_of_a_file = kind >= EVENT_STARTED && kind <= EVENT_LISTED;
    for (; run; run = kind <= EVENT_SHORTFALL ? NULL : run->outer) {
        if (table_get(&run->told, key) || (is_of_a_file && !runs_ask(run, TERM_NOTES_FILES)))
            continue;
        if (kind >= EVENT_UNREACHED && run->counts[kind]++ >= MOST_COMPLAINTS)
            continue;
        table_put(&run->told, key, 1);
        /* A verdict that lacks an event could be a false "clean", so the build must not go on. */
        if (!file_write_descriptor(run->log,
                                   (struct span){text_format("%c%s", kind, text), strlen(text) + 2}))
            raise(SIGKILL);
    }
}
