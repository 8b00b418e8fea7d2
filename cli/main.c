/* rbpath: picks the subcommand. */
#include "cli/cli.h"
#include "common/version.h"

#include <stdio.h>

static const struct subcommand *const subcommands[] = {
    &run_subcommand,   &explain_subcommand, &rewrite_subcommand, &sort_subcommand,
    &audit_subcommand, &verify_subcommand,  &diff_subcommand,    &profile_subcommand};

static void print_help(FILE *stream)
{
    fputs("Usage: rbpath SUBCOMMAND [ARGUMENT]...\n"
          "Keep the build directory out of what a build makes.\n\n",
          stream);
    for (size_t i = 0; i < COUNT(subcommands); i++)
        fprintf(stream, "  %-9s%s\n", subcommands[i]->name, subcommands[i]->summary);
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
            row[j] = change < gap ? change : gap;
        }
    }
    return row[length];
}

static int reject(const char *name)
{
    const char *nearest = subcommands[0]->name;
    for (size_t i = 1; i < COUNT(subcommands); i++)
        if (distance(name, subcommands[i]->name) < distance(name, nearest))
            nearest = subcommands[i]->name;
    if (distance(name, nearest) <= 2)
        error_set("unknown subcommand '%s'; did you mean '%s'?", name, nearest);
    else
        error_set("unknown subcommand '%s'; see 'rbpath --help'", name);
    return cli_error();
}

/* Only among leading options: a later --help may belong to a command that is to be run. */
static bool asks_for_help(char **words)
{
    for (; *words && !text_equal(*words, "--"); words++) {
        if (text_among(*words, "--help -h"))
            return true;
        if (**words != '-' && !text_among(*words, "record diff"))
            break;
    }
    return false;
}

static int dispatch(int argc, char **argv)
{
    bool help = argc > 1 && text_among(argv[1], "--help -h help");
    if (argc < 2 || (help && argc == 2)) {
        print_help(help ? stdout : stderr);
        return help ? OUTCOME_CLEAN : OUTCOME_ERROR;
    }
    if (text_equal(argv[1], "--version")) {
        puts("rbpath (rbcc) " RBCC_VERSION);
        return OUTCOME_CLEAN;
    }
    const char *name = argv[help ? 2 : 1];
    for (size_t i = 0; i < COUNT(subcommands); i++) {
        if (!text_equal(name, subcommands[i]->name))
            continue;
        if (!help && !asks_for_help(argv + 2))
            return subcommands[i]->run(argc - 1, argv + 1);
        fputs(subcommands[i]->help, stdout);
        return OUTCOME_CLEAN;
    }
    return reject(name);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    error_set_errno("cannot write to stdout");
    return cli_error();
}
