/* rbcc, under all of its names. */
#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/channel.h"
#include "wrappers/cmake/launch.h"
#include "wrappers/cmake/run_path.h"
#include "wrappers/drivers.h"
#include "wrappers/generator/m4_shim.h"
#include "wrappers/pinned/programs.h"
#include "wrappers/tool/tool.h"

enum { EXIT_TROUBLE = 2, EXIT_NO_TOOL = 127 };

static int stop(const char *called, int code)
{
    if (process_interrupted())
        return process_exit_code(0);
    error_print(role_of_wrapper(drivers, path_base(called)) ? path_base(called) : "rbcc");
    return code;
}

static int finish(const char *called, bool done, int status)
{
    if (!done)
        return stop(called, EXIT_TROUBLE);
    return process_exit_code(status);
}

static int wrap(const char *called, const strings *words)
{
    struct tool tool;
    int status = 0;
    if (!tool_find(&tool, drivers, words))
        return stop(called, EXIT_NO_TOOL);
    if (role_compiles(tool.role)) {
        channel_restore_clock();
        channel_serve(PROGRAM_COMPILER, 0);
    }
    const void *plan = tool.role->driver->plan(&tool);
    if (!plan)
        return stop(called, EXIT_TROUBLE);
    bool done = tool.role->driver->run(plan, &status);
    return finish(called, done, status);
}

static int launch(const char *called, strings *words)
{
    int status = 0;
    if (!launch_resolve(drivers, words))
        return stop(called, EXIT_NO_TOOL);
    const struct run_path *padded = run_path_find(words);
    if (!padded)
        return wrap(called, words);
    bool done = run_path_link(padded, &status);
    return finish(called, done, status);
}

/* The supervisor has exchanged a program for this one, with the same words. */
static int stand_in(strings *words)
{
    const struct greeting *greeting = channel_greeting();
    int status = 0;
    if (!(greeting->kind & PROGRAM_COMPILER)) {
        bool done = programs_run(words, &status);
        return finish("rbcc", done, status);
    }
    strings call = strings_split("rbcc", " ");
    words->at[0] = greeting->tool;
    strings_append(&call, words);
    return wrap("rbcc", &call);
}

int main(int argc, char **argv)
{
    strings words = strings_of(argv);
    if (argc < 1)
        return EXIT_TROUBLE;
    if (channel_greeting()->kind)
        return stand_in(&words);
    if (m4_shim_is_called(&words)) {
        int status = 0;
        bool done = m4_shim_run(&words, &status);
        return finish(argv[0], done, status);
    }
    if (text_equal(path_base(argv[0]), LAUNCH_NAME))
        return launch(argv[0], &words);
    return wrap(argv[0], &words);
}
