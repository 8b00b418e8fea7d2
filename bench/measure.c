/* measure ROUNDS OURS... ::: PEER... [::: BASE...]
 *
 * Runs the commands in turn, so that a busy machine slows all alike. A command may start with NAME=VALUE
 * words. BASE's time is taken off the other two. Prints a line for milliseconds and one for peak megabytes,
 * each with our median, the peer's, and the lowest and highest ratio among the batches. */
#include "common/base/text.h"

#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { OURS, PEER, BASE, SIDES };
enum { TIME, MEMORY, QUANTITIES };
enum { BATCHES = 5 };

struct side {
    char **words;
    double *samples[QUANTITIES];
};

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static _Noreturn void become(char **words)
{
    for (; words[1] && strchr(*words, '='); words++)
        putenv(*words);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere >= 0 && dup2(nowhere, STDOUT_FILENO) >= 0)
        execvp(*words, words);
    err(127, "%s", *words);
}

static void sample(const struct side *side, size_t round)
{
    double start = milliseconds();
    pid_t child = fork();
    if (child == 0)
        become(side->words);
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0)
        err(1, "cannot run %s", *side->words);
    side->samples[TIME][round] = milliseconds() - start;
    side->samples[MEMORY][round] = (double)usage.ru_maxrss / 1024;
    if (status != 0)
        errx(1, "%s failed", *side->words);
}

static int ascending(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static double median(const double *values, size_t count)
{
    double *sorted = memcpy(pool_alloc(count, sizeof *values), values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, ascending);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static void report(const double *ours, const double *peer, size_t rounds)
{
    double low = INFINITY, high = -INFINITY;
    for (size_t size = rounds / BATCHES, at = 0; at < rounds; at += size) {
        double ratio = median(ours + at, size) / median(peer + at, size);
        low = fmin(low, ratio);
        high = fmax(high, ratio);
    }
    printf("%f %f %f %f\n", median(ours, rounds), median(peer, rounds), low, high);
}

/* Returns the number of commands, or 0 if they are malformed. */
static size_t split(char **words, struct side *sides)
{
    for (size_t count = 0; count < SIDES && *words && !text_equal(*words, ":::");) {
        sides[count++].words = words;
        while (*words && !text_equal(*words, ":::"))
            words++;
        if (!*words)
            return count;
        *words++ = NULL;
    }
    return 0;
}

int main(int argc, char **argv)
{
    struct side sides[SIDES] = {0};
    size_t count = argc > 2 ? split(argv + 2, sides) : 0;
    size_t rounds = count > PEER ? strtoul(argv[1], NULL, 10) / BATCHES * BATCHES : 0;
    if (!rounds)
        errx(2, "usage: measure ROUNDS OURS... ::: PEER... [::: BASE...], with %d rounds or more", BATCHES);
    for (size_t i = 0; i < SIDES; i++)
        for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
            sides[i].samples[quantity] = pool_alloc(rounds, sizeof(double));
    /* These runs fill the caches, and their samples are overwritten. */
    for (size_t i = 0; i < count; i++)
        sample(&sides[i], 0);
    for (size_t round = 0; round < rounds; round++) {
        for (size_t i = 0; i < count; i++)
            sample(&sides[(round + i) % count], round);
        for (size_t i = OURS; i <= PEER; i++)
            sides[i].samples[TIME][round] -= sides[BASE].samples[TIME][round];
    }
    for (size_t quantity = 0; quantity < QUANTITIES; quantity++)
        report(sides[OURS].samples[quantity], sides[PEER].samples[quantity], rounds);
    return 0;
}
