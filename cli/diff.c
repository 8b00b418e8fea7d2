#include "verify/diff.h"
#include "cli/cli.h"

static int diff(int argc, char **argv)
{
    static const struct option known[] = {
        {"root", required_argument, NULL, 'r'}, {"json", no_argument, NULL, 'J'}, {0}};
    strings roots = {0};
    bool json = false;
    for (int found; (found = cli_option(argc, argv, ":", known)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return cli_usage_error("diff");
        if (found == 'r' && !cli_audited_root(optarg, &roots))
            return cli_usage_error("diff");
        json |= found == 'J';
    }
    if (argc - optind != 2) {
        error_set("expected two files or two directories");
        return cli_usage_error("diff");
    }
    return (int)diff_paths((const char *const *)argv + optind, &roots, json);
}

const struct subcommand diff_subcommand = {
    "diff",
    "explain why two files, trees or packages differ",
    "Usage: rbpath diff [OPTION]... A B\n"
    "Compare two builds that already exist, down to the members of their packages, and\n"
    "give the cause and the cure of each difference.\n\n"
    "  --root DIR  a directory in which either was built, if it is not worked out\n"
    "  --json      print the report as JSON\n\n"
    "Examples:\n"
    "  rbpath diff released/hello_1.0_amd64.deb rebuilt/hello_1.0_amd64.deb\n",
    diff,
};
