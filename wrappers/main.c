/* rbcc, under all of its names. */
#include "common/base/error.h"
#include "common/os/path.h"
#include "wrappers/cmake/launch.h"
#include "wrappers/drivers.h"
#include "wrappers/generator/m4_shim.h"
#include "wrappers/tool/tool.h"

enum { EXIT_TROUBLE = 2, EXIT_NO_TOOL = 127 };

static int stop(const char *called, int code)
{
    if (process_interrupted())
        return process_exit_code(0);
    error_print(role_of_wrapper(drivers, path_base(called)) ? path_base(called) : "rbcc");
    return code;
}

int main(int argc, char **argv)
{
    strings words = strings_of(argv);
    struct tool tool;
    int status = 0;
    if (argc < 1)
        return EXIT_TROUBLE;
    if (m4_shim_is_called(&words))
        return m4_shim_run(&words, &status) ? process_exit_code(status) : stop(argv[0], EXIT_TROUBLE);
    if (text_equal(path_base(argv[0]), LAUNCH_NAME) && !launch_resolve(drivers, &words))
        return stop(argv[0], EXIT_NO_TOOL);
    if (!tool_find(&tool, drivers, &words))
        return stop(argv[0], EXIT_NO_TOOL);
    const void *plan = tool.role->driver->plan(&tool);
    if (!plan || !tool.role->driver->run(plan, &status))
        return stop(argv[0], EXIT_TROUBLE);
    return process_exit_code(status);
}
