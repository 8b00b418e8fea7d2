#include "verify/verify.h"
#include "cli/cli.h"
#include "common/os/process.h"

static int verify(int argc, char **argv)
{
    static const struct option known[] = {
        {"artifact", required_argument, NULL, 'a'}, {"json", no_argument, NULL, 'J'},
        {"keep", no_argument, NULL, 'k'},           {"vary", required_argument, NULL, 'v'},
        {"with", required_argument, NULL, 'w'},     {0}};
    struct verify_options options = {0};
    for (int found; (found = cli_option(argc, argv, "+:", known)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return cli_usage_error("verify");
        if (found == 'v' && !aspects_parse_variations(optarg, &options.varied))
            return cli_usage_error("verify");
        if (found == 'a')
            vec_push(&options.artifacts, optarg);
        if (found == 'w')
            vec_push(&options.siblings, optarg);
        options.json |= found == 'J';
        options.keep |= found == 'k';
    }
    if (optind == argc) {
        error_set("no command to run");
        return cli_usage_error("verify");
    }
    options.command = strings_of(argv + optind);
    enum outcome outcome = verify_run(&options);
    if (process_interrupted())
        return process_exit_code(0);
    return (int)outcome;
}

const struct subcommand verify_subcommand = {
    "verify",
    "build twice in different directories and explain what differs",
    "Usage: rbpath verify [OPTION]... -- COMMAND...\n"
    "Copy the source tree to two directories, run COMMAND in each, and compare what it\n"
    "made or changed. Logs, dependency files and caches do not count.\n\n"
    "  --vary LIST      vary these, and find the guilty one: all, or some of path,\n"
    "                   clock,dates,home,user,host,umask,locale,timezone,order\n"
    "  --with DIR       copy this directory beside the source too; may be repeated\n"
    "  --artifact GLOB  compare only these files; may be repeated\n"
    "  --keep           leave both trees, and print where they are\n"
    "  --json           print the report as JSON\n\n"
    "Examples:\n"
    "  rbpath verify -- make CC=rbcc\n"
    "  rbpath verify --artifact 'out/*' -- rbpath run -- ./build.sh\n",
    verify,
};
