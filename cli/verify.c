#include "verify/verify.h"
#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "verify/against/against.h"

/* A glob of the shell's may follow, if -- then ends the options. */
static void add_tools(int argc, char **argv, struct verify_options *options)
{
    int end = optind;
    while (end < argc && argv[end][0] != '-')
        end++;
    strings words = strings_of(argv + end);
    vec_push(&options->tools, path_normal(path_join(path_working_directory(), optarg)));
    for (; optind < end && strings_contain(&words, "--"); optind++)
        vec_push(&options->tools, path_normal(path_join(path_working_directory(), argv[optind])));
}

static bool read_options(int argc, char **argv, struct verify_options *options)
{
    static const struct option known[] = {{"artifact", required_argument, NULL, 'a'},
                                          {"json", no_argument, NULL, 'J'},
                                          {"keep", no_argument, NULL, 'k'},
                                          {"vary", required_argument, NULL, 'v'},
                                          {"with", required_argument, NULL, 'w'},
                                          {"against", required_argument, NULL, 'r'},
                                          {"no-cure", no_argument, NULL, 'n'},
                                          {"tools", required_argument, NULL, 't'},
                                          {0}};
    for (int found; (found = cli_option(argc, argv, "+:", known)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return false;
        if (found == 'v' && !aspects_parse_variations(optarg, &options->varied))
            return false;
        if (found == 'a')
            vec_push(&options->artifacts, optarg);
        if (found == 'w')
            vec_push(&options->siblings, optarg);
        if (found == 'r')
            options->record = optarg;
        if (found == 't')
            add_tools(argc, argv, options);
        options->json |= found == 'J';
        options->keep |= found == 'k';
        options->wants_no_cure |= found == 'n';
    }
    options->command = strings_of(argv + optind);
    if (options->record && (options->varied || options->artifacts.count))
        return fail("--against takes the artifacts from the record, and varies nothing");
    if (options->tools.count && !options->record)
        return fail("--tools needs --against");
    if (!options->command.count)
        return fail("no command to run");
    return true;
}

static int verify(int argc, char **argv)
{
    struct verify_options options = {0};
    enum outcome outcome;
    if (!read_options(argc, argv, &options))
        return cli_usage_error("verify");
    if (options.record)
        outcome = against_run(&options);
    else
        outcome = verify_run(&options);
    if (process_interrupted())
        return process_exit_code(0);
    return (int)outcome;
}

const struct subcommand verify_subcommand = {
    "verify",
    "build twice and find the cure, or check a release against its record",
    "Usage: rbpath verify [OPTION]... -- COMMAND...\n"
    "Copy the source tree to two directories, run COMMAND in each, and compare what it\n"
    "made. If they differ, find the fewest pins under which they agree, by building.\n\n"
    "  --vary LIST       vary these: all, or some of path, clock, dates, home, user,\n"
    "                    host, umask, locale, timezone, order, kernel, seeds, git, cpus\n"
    "  --no-cure         stop after the verdict\n"
    "  --against RECORD  build once, and compare with a record of 'rbpath run'\n"
    "  --tools PATH...   build in a root that holds only the record's tools, each\n"
    "                    taken by its hash from this machine, or from these archives,\n"
    "                    .deb and .rpm packages, or directories\n"
    "  --with DIR        copy this directory beside the source too; may be repeated\n"
    "  --artifact GLOB   compare only these files; may be repeated\n"
    "  --keep            leave the trees, and print where they are\n"
    "  --json            print the report as JSON\n\n"
    "Examples:\n"
    "  rbpath verify --vary all -- make dist\n"
    "  rbpath verify --against release.json --tools tools.tar.zst -- make dist\n",
    verify,
};
