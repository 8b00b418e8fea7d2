/* Linked into the static rbcc, where musl does two things otherwise than glibc. Both would show in a build.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*): the linker's terms. */
int __real_execvp(const char *program, char *const *words);

/* A script without a #! line is the shell's, as it is when make starts the tool itself. */
int __wrap_execvp(const char *program, char *const *words)
{
    size_t count = 0;
    __real_execvp(program, words);
    if (errno != ENOEXEC)
        return -1;
    while (words[count])
        count++;
    const char **for_shell = calloc(count + 2, sizeof *for_shell);
    if (!for_shell)
        return -1;
    memcpy(for_shell + 1, words, count * sizeof *words);
    for_shell[0] = "/bin/sh";
    for_shell[1] = program;
    execv(for_shell[0], (char *const *)for_shell);
    free(for_shell);
    return -1;
}

/* Equal items keep their order. */
void __wrap_qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
    size_t half = count / 2 * size;
    char *out = items, *right = out + half, *end = out + count * size;
    __wrap_qsort(out, count / 2, size, compare);
    __wrap_qsort(right, count - count / 2, size, compare);
    char *saved = malloc(half);
    if (!saved)
        abort();
    memcpy(saved, out, half);
    for (char *left = saved; left < saved + half; out += size) {
        char **next = &left;
        if (right < end && compare(right, left) < 0)
            next = &right;
        memcpy(out, *next, size);
        *next += size;
    }
    free(saved);
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*) */
