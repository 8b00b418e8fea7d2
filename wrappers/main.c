/* rbcc, under all of its names. */
#include "common/error.h"
#include "common/path.h"
#include "wrappers/compile.h"
#include "wrappers/generator.h"
#include "wrappers/m4_shim.h"

enum { EXIT_TROUBLE = 2, EXIT_NO_TOOL = 127 };

static bool wrap_generator(const struct tool *tool, int *status)
{
    struct generator_plan plan;
    return generator_plan(&plan, tool) && generator_run(&plan, status);
}

static int give_up(const char *called, int code)
{
    if (process_interrupted())
        return process_exit_code(0);
    error_print(role_of_wrapper(path_base(called)) ? path_base(called) : "rbcc");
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
        return m4_shim_run(&words, &status) ? process_exit_code(status) : give_up(argv[0], EXIT_TROUBLE);
    if (!tool_find(&tool, &words))
        return give_up(argv[0], EXIT_NO_TOOL);
    bool done = role_compiles(tool.role) ? compile_run(&tool, NULL, &status) : wrap_generator(&tool, &status);
    return done ? process_exit_code(status) : give_up(argv[0], EXIT_TROUBLE);
}
