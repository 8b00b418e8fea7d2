#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "machine/fixed_path.h"
#include "run/environment.h"
#include "wrappers/drivers.h"
#include "wrappers/output/shortfall.h"

#include <sys/wait.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

/* The build changes directory, so relative names are fixed now. */
static void make_settings_absolute(void)
{
    strings paths = strings_split("RBCC_ROOT RBCC_LOG RBCC_PROFILE", " ");
    vec_each(name, &paths) {
        const char *value = getenv(*name), *here = path_working_directory();
        if (value && *value && *value != '/' && here)
            setenv(*name, text_equal(value, ".") ? here : path_join(here, value), 1);
    }
}

static bool prepare(const char *place, struct fixed_directory *fixed, strings *words)
{
    struct roots roots;
    if (place &&
        !(roots_find(&roots, &(struct mentions){0}) && fixed_directory_enter(fixed, &roots, place, words)))
        return false;
    if (settings_disabled())
        return true;
    return roots_find(&roots, &(struct mentions){0}) && environment_prepare(drivers, &roots, words);
}

/* Gives a wait status. */
static int build(const struct command *command)
{
    const char *program = command->words.at[0];
    int status, report = settings_disabled() ? -1 : shortfalls_collect();
    if (process_run(command, &status)) {
        shortfalls_summarise(report, status == 0 && !role_of_tool(drivers, path_base(program)));
        return status;
    }
    cli_error();
    return W_EXITCODE(strchr(program, '/') && path_exists(program) ? EXIT_CANNOT_RUN : EXIT_NOT_FOUND, 0);
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"root", required_argument, NULL, 'r'}, {"at", required_argument, NULL, 'a'}, {0}};
    const char *place = NULL;
    for (int found; (found = cli_option(argc, argv, "+:", options)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return cli_usage_error("run");
        if (found == 'a')
            place = optarg;
        else
            setenv("RBCC_ROOT", optarg, 1);
    }
    if (optind == argc) {
        error_set("no command to run");
        return cli_usage_error("run");
    }
    make_settings_absolute();
    struct command command = {.words = strings_of(argv + optind)};
    struct fixed_directory fixed = {0};
    int status = prepare(place, &fixed, &command.words) ? build(&command) : W_EXITCODE(cli_error(), 0);
    fixed_directory_leave(&fixed);
    /* A build that has dealt with a signal has the last word. */
    return WIFEXITED(status) ? WEXITSTATUS(status) : process_exit_code(status);
}

const struct subcommand run_subcommand = {
    "run",
    "run a build with every tool that rbcc knows wrapped",
    "Usage: rbpath run [--root DIR] [--at DIR] -- COMMAND...\n"
    "Run COMMAND with wrappers first on PATH, under the real tools' names, and with\n"
    "BUILD_PATH_PREFIX_MAP set. At the end, say what had to stay unmapped. The exit\n"
    "status is COMMAND's.\n\n"
    "  --root DIR  the source root; by default it is found from the working directory\n"
    "  --at DIR    show the root at DIR, in a private mount namespace; this cures a\n"
    "              path that is hashed, written into a header, or needed by tests\n\n"
    "Examples:\n"
    "  rbpath run -- make -j8\n"
    "  rbpath run --at /build/src -- dpkg-buildpackage -b\n"
    "  rbpath run --root ../src -- sh -c '../src/configure && make'\n",
    run,
};
