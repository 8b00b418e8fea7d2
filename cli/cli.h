/* What rbpath's subcommands share. */
#ifndef RBCC_CLI_H
#define RBCC_CLI_H

#include "common/base/error.h"
#include "common/os/parallel.h"
#include "rewriter/options.h"

#include <getopt.h>

struct subcommand {
    const char *name, *summary, *help;
    /* `argv[0]` is the subcommand's name. Returns the exit status. */
    int (*run)(int argc, char **argv);
};

extern const struct subcommand run_subcommand, explain_subcommand, rewrite_subcommand, audit_subcommand,
    verify_subcommand, diff_subcommand, sort_subcommand, profile_subcommand;

/* lean.c or full.c gives the next three. The list ends with NULL. */
extern const struct subcommand *const cli_subcommands[];
/* Starts again as rbpath-full with these arguments, unless this is that program. */
bool cli_become_full(char **arguments);

/* What a rewrite needs of the libraries that only rbpath-full loads. In rbpath they are all NULL. */
extern const struct full_parts {
    /* Audits what a rewrite has left, and prints only findings. */
    bool (*results_are_clean)(const struct rewrite_options *options, const strings *paths);
    enum outcome (*rewrite_archives)(const struct rewrite_options *options, const strings *paths,
                                     bool follows_paths);
    enum outcome (*pin_for_packer)(const char *name, bool is_stream);
    struct guard *(*new_guard)(const tree *files, bool only_looks);
} cli_full;

/* NULL if this program has no such subcommand. */
const struct subcommand *cli_find(const char *name);

enum { OPTIONS_END = -1, OPTIONS_WRONG = '?' };

/* getopt_long, with our own messages. It gives OPTIONS_WRONG for a mistake and for --help, and
 * cli_usage_error answers either. */
int cli_option(int argc, char **argv, const char *letters, const struct option *options);
bool cli_jobs(const char *value, unsigned *jobs);
/* Appends the absolute names of an option's directory, which need not exist here. */
bool cli_directory_names(const char *option, const char *root, strings *names);
/* The same for a --root that is only looked for, which may be a Windows path. */
bool cli_audited_root(const char *root, strings *names);
/* SOURCE_DATE_EPOCH, or 0. */
bool cli_latest_date(uint64_t *date);
/* The rules that rbcc would apply in the working directory. */
bool cli_sort_rules(orders *rules);
/* Prints the error that is set, and returns OUTCOME_ERROR. */
int cli_error(void);
/* The same for a mistake in the command line, with a pointer to --help. If that was given, it prints the
 * help. */
int cli_usage_error(const char *subcommand);

#endif
