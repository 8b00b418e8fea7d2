#include "common/os/parallel.h"

#include "common/base/error.h"

#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* A finished report lives outside the pool, because it outlives its task and changes threads. */
struct finished {
    char *results, *messages;
    bool done;
};

struct crew {
    const struct parallel *work;
    pthread_mutex_t lock;
    struct finished *finished;
    size_t started, done, printed;
    enum outcome outcome;
    bool shows_progress;
};

void report_raise(struct report *report, enum outcome outcome)
{
    if (outcome > report->outcome)
        report->outcome = outcome;
}

void report_error(struct report *report)
{
    buffer_format(&report->messages, "rbpath: %s\n", text_printable(error_text()));
    report_raise(report, OUTCOME_ERROR);
}

static _Atomic bool shows_part;

void parallel_show_progress(const char *label, const char *part)
{
    enum { TICKS_A_SECOND = 4, WIDTH = 60 };
    static _Atomic int64_t last_tick;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    int64_t tick = now.tv_sec * TICKS_A_SECOND + now.tv_nsec / (1000000000 / TICKS_A_SECOND),
            before = last_tick;
    if (tick == before)
        return;
    last_tick = tick;
    if (!before || !isatty(STDERR_FILENO)) /* A quick job shows nothing. */
        return;
    if (strlen(part) > WIDTH)
        part += strlen(part) - WIDTH;
    fprintf(stderr, "\r\033[K%s %.*s", label, WIDTH, text_printable(part));
    shows_part = true;
}

void parallel_end_progress(void)
{
    if (shows_part)
        fputs("\r\033[K", stderr);
    shows_part = false;
}

static void print_ready(struct crew *crew)
{
    const struct parallel *work = crew->work;
    parallel_end_progress();
    if (crew->shows_progress)
        fputs("\r\033[K", stderr);
    for (; crew->printed < work->count && crew->finished[crew->printed].done; crew->printed++) {
        struct finished *next = &crew->finished[crew->printed];
        if (next->results && !work->kept) {
            fputs(next->results, stdout);
            fflush(stdout);
        }
        if (next->messages)
            fputs(next->messages, stderr);
    }
    if (crew->shows_progress && crew->done < work->count)
        fprintf(stderr, "%s %zu of %zu", work->label, crew->done, work->count);
}

static void *serve(void *argument)
{
    struct crew *crew = argument;
    for (size_t index;
         (index = __atomic_fetch_add(&crew->started, 1, __ATOMIC_RELAXED)) < crew->work->count;) {
        struct pool_scope *scope = pool_open();
        struct report report = {0};
        crew->work->task(crew->work->context, index, &report);
        pthread_mutex_lock(&crew->lock);
        crew->finished[index] =
            (struct finished){report.results.size ? strdup(report.results.data) : NULL,
                              report.messages.size ? strdup(report.messages.data) : NULL, true};
        crew->done++;
        if (report.outcome > crew->outcome)
            crew->outcome = report.outcome;
        print_ready(crew);
        pthread_mutex_unlock(&crew->lock);
        pool_close(scope);
    }
    return NULL;
}

enum outcome parallel_run(const struct parallel *work)
{
    struct crew crew = {work, PTHREAD_MUTEX_INITIALIZER, pool_alloc(work->count, sizeof *crew.finished),
                        .shows_progress = work->label && work->count > 1 && isatty(STDERR_FILENO)};
    cpu_set_t cores;
    size_t jobs;
    if (work->jobs)
        jobs = work->jobs;
    else if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        jobs = (size_t)CPU_COUNT(&cores);
    else
        jobs = 1;
    VEC(pthread_t) threads = {0};
    pthread_t thread;
    for (size_t i = 1; i < jobs && i < work->count && pthread_create(&thread, NULL, serve, &crew) == 0; i++)
        vec_push(&threads, thread);
    serve(&crew);
    vec_each(each, &threads)
        pthread_join(*each, NULL);
    for (struct finished *each = crew.finished; each < crew.finished + work->count; each++) {
        if (work->kept && each->results)
            buffer_text(work->kept, each->results);
        free(each->results);
        free(each->messages);
    }
    return crew.outcome;
}
