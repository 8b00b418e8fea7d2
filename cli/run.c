#include "run/run.h"
#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "release/publish.h"

#include <fcntl.h>
#include <sys/wait.h>

/* The build changes directory, so relative names are fixed now. */
static void make_settings_absolute(void)
{
    strings paths = strings_split("RBCC_ROOT RBCC_LOG RBCC_PROFILE", " ");
    const char *here = path_working_directory();
    vec_each(name, &paths) {
        const char *value = getenv(*name);
        if (!value || !*value || !here)
            continue;
        setenv(*name, text_equal(value, ".") ? here : path_join(here, value), 1);
    }
}

static bool read_options(int argc, char **argv, struct run_request *request, const char **record,
                         const char **tools)
{
    static const struct option options[] = {
        {"root", required_argument, NULL, 'r'},       {"pin", required_argument, NULL, 'p'},
        {"record", required_argument, NULL, 'R'},     {"tools", required_argument, NULL, 'T'},
        {"for-verify", required_argument, NULL, 'V'}, {"at", required_argument, NULL, 'a'},
        {"artifact", required_argument, NULL, 'A'},   {0}};
    for (int found; (found = cli_option(argc, argv, "+:", options)) != OPTIONS_END;) {
        switch (found) {
        case 'r':
            setenv("RBCC_ROOT", optarg, 1);
            break;
        case 'p':
            if (!*optarg)
                return fail("--pin needs a value");
            vec_push(&request->pins, optarg);
            break;
        case 'a':
            request->place = optarg;
            vec_push(&request->pins, "path");
            break;
        case 'R':
            *record = optarg;
            break;
        case 'V':
            request->refusals = (int)strtol(optarg, NULL, 10);
            fcntl(request->refusals, F_SETFD, FD_CLOEXEC);
            break;
        case 'T':
            *tools = optarg;
            break;
        case 'A':
            vec_push(&request->artifacts, optarg);
            break;
        default:
            return false;
        }
    }
    request->command = strings_of(argv + optind);
    if (*tools && !*record)
        return fail("--tools needs --record");
    if (!request->command.count)
        return fail("no command to run");
    return true;
}

static int run(int argc, char **argv)
{
    struct run_request request = {0};
    const char *record = NULL, *tools = NULL;
    if (!read_options(argc, argv, &request, &record, &tools))
        return cli_usage_error("run");
    make_settings_absolute();
    int status = record ? publish_release(&request, record, tools) : run_build(&request);
    /* A build that has dealt with a signal has the last word. */
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    return process_exit_code(status);
}

const struct subcommand run_subcommand = {
    "run",
    "run a build with its tools wrapped, and check what it made",
    "Usage: rbpath run [OPTION]... -- COMMAND...\n"
    "Run COMMAND with wrappers first on PATH, under the real tools' names. At the end,\n"
    "name each program or library that still holds the build directory. The exit\n"
    "status is COMMAND's; with RBCC_STRICT=1, a leak makes it 1.\n\n"
    "  --root DIR       the source root; by default it is found from here\n"
    "  --pin LIST       hold these still; -WORD takes one out. 'all' is path, clock,\n"
    "                   dates, home, user, host, umask, locale, timezone, order,\n"
    "                   kernel, seeds, git and archives; source, cpus and\n"
    "                   frozen-clock are extra\n"
    "  --at DIR         --pin path, at another place than /pinned/source-tree\n"
    "  --artifact GLOB  the files that are shipped, named from the root\n"
    "  --record FILE    build in a clean copy of the commit, and write how and with\n"
    "                   which tools, for 'rbpath verify --against'\n"
    "  --tools FILE     also pack those tools, and prove that they are enough\n\n"
    "Examples:\n"
    "  rbpath run -- make -j8\n"
    "  rbpath run --pin all --artifact 'dist/*' --record release.json -- make dist\n"
    "  rbpath run --pin all,-order -- dpkg-buildpackage -b\n",
    run,
};
