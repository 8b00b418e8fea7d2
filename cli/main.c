/* rbpath: picks the subcommand. */
#include "cli/cli.h"
#include "common/base/version.h"

#include <stdio.h>

static void print_help(FILE *stream)
{
    fputs("Usage: rbpath SUBCOMMAND [ARGUMENT]...\n"
          "Keep the build directory out of what a build makes.\n\n",
          stream);
    for (const struct subcommand *const *each = cli_subcommands; *each; each++)
        fprintf(stream, "  %-9s%s\n", (*each)->name, (*each)->summary);
    fputs("\n'rbpath SUBCOMMAND --help' gives its options and examples.\n"
          "Exit status: 0 clean or done, 1 findings remain, 2 error.\n",
          stream);
}

/* Levenshtein's distance, one row at a time. */
static size_t distance(const char *a, const char *b)
{
    size_t length = strlen(b), *row = pool_alloc(length + 1, sizeof *row);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *a; a++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t change = diagonal + (*a != b[j - 1]),
                   gap = (row[j] < row[j - 1] ? row[j] : row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = smaller(change, gap);
        }
    }
    return row[length];
}

static int reject(const char *name)
{
    const char *nearest = cli_subcommands[0]->name;
    for (const struct subcommand *const *each = cli_subcommands; *each; each++)
        if (distance(name, (*each)->name) < distance(name, nearest))
            nearest = (*each)->name;
    if (distance(name, nearest) <= 2)
        error_set("unknown subcommand '%s'; did you mean '%s'?", name, nearest);
    else
        error_set("unknown subcommand '%s'; see 'rbpath --help'", name);
    return cli_error();
}

static int dispatch(int argc, char **argv)
{
    const char *first = "";
    if (argc > 1)
        first = argv[1];
    if (text_equal(first, "--version")) {
        puts("rbpath (rbcc) " RBCC_VERSION);
        return OUTCOME_CLEAN;
    }
    if (!cli_find(first) && !cli_become_full(argv + 1))
        return cli_error();
    bool help = text_among(first, "--help -h help");
    if (argc < 2 || (help && argc == 2)) {
        print_help(help ? stdout : stderr);
        if (help)
            return OUTCOME_CLEAN;
        return OUTCOME_ERROR;
    }
    const char *name = argv[help ? 2 : 1];
    const struct subcommand *chosen = cli_find(name);
    if (!chosen)
        return reject(name);
    if (!help)
        return chosen->run(argc - 1, argv + 1);
    fputs(chosen->help, stdout);
    return OUTCOME_CLEAN;
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    error_set_errno("cannot write to stdout");
    return cli_error();
}
