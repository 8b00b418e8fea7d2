/* rbcc, under all of its names. */
#include "common/base/error.h"
#include "common/os/path.h"
#include "wrappers/cmake/launch.h"
#include "wrappers/cmake/run_path.h"
#include "wrappers/drivers.h"
#include "wrappers/generator/m4_shim.h"
#include "wrappers/output/journal.h"
#include "wrappers/pinned/stub.h"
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
    if (!tool.is_launcher)
        journal_add_tool(tool.path, path_base(tool.path));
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

int main(int argc, char **argv)
{
    strings words = strings_of(argv);
    if (argc < 1)
        return EXIT_TROUBLE;
    if (m4_shim_is_called(&words)) {
        int status = 0;
        bool done = m4_shim_run(&words, &status);
        return finish(argv[0], done, status);
    }
    if (text_equal(path_base(argv[0]), STUB_INTERPRETER)) {
        int status = 0;
        bool done = stub_run(&words, &status);
        return finish(argv[0], done, status);
    }
    if (text_equal(path_base(argv[0]), LAUNCH_NAME))
        return launch(argv[0], &words);
    return wrap(argv[0], &words);
}
