#include "wrappers/cmake/launch.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "wrappers/tool/links.h"
#include "wrappers/tool/tool.h"

static const char variables[] =
    "CMAKE_C_COMPILER_LAUNCHER CMAKE_CXX_COMPILER_LAUNCHER CMAKE_Fortran_COMPILER_LAUNCHER "
    "CMAKE_C_LINKER_LAUNCHER CMAKE_CXX_LINKER_LAUNCHER";

const char *launch_link(const char *root)
{
    const char *directory = links_for_names(root, LAUNCH_NAME);
    if (directory)
        return path_join(directory, LAUNCH_NAME);
    return NULL;
}

bool launch_export(const char *root)
{
    const char *link = launch_link(root);
    strings names = strings_split(variables, " ");
    vec_each(name, &names)
        if (link)
            setenv(*name, link, 0);
    return link;
}

strings launch_unexport(void)
{
    strings names = strings_split(variables, " "), ours = {0};
    vec_each(name, &names) {
        const char *value = getenv(*name);
        if (value && text_equal(path_base(value), LAUNCH_NAME))
            vec_push(&ours, *name);
    }
    return ours;
}

static bool is_tool(const struct role *roles, const char *word)
{
    const struct role *role = role_of_tool(roles, path_base(word));
    if (!role || role->kind > KIND_LINKER || !strchr(word, '/'))
        return false;
    return process_is_executable(word);
}

bool launch_resolve(const struct role *roles, strings *words)
{
    size_t first = 1;
    while (first < words->count && text_equal(path_base(words->at[first]), LAUNCH_NAME))
        first++;
    if (first == words->count)
        return fail(LAUNCH_NAME " needs a command");
    strings command = {0};
    strings_append(&command, &(strings){words->at + first, words->count - first, 0});
    const char *program = command.at[0];
    bool compiles = is_tool(roles, program) && role_compiles(role_of_tool(roles, path_base(program)));
    if (compiles ||
        (role_is_launcher(path_base(program)) && command.count > 1 && is_tool(roles, command.at[1]))) {
        *words = strings_split("rbcc", " ");
        strings_append(words, &command);
        return true;
    }
    /* Another launcher, or an assembler: a link takes the tool's place, so that no word moves. */
    vec_each(word, &command) {
        if (role_of_wrapper(roles, path_base(*word)))
            break;
        if (!is_tool(roles, *word))
            continue;
        if (!(*word = links_for_command(roles, NULL, *word)))
            return false;
        break;
    }
    /* A shell would have read these first words. */
    struct command run = {0};
    if (text_equal(program, ":"))
        vec_push(&run.words, "true");
    else if (program[strcspn(program, "=/")] == '=')
        vec_push(&run.words, "env");
    strings_append(&run.words, &command);
    return process_exec(&run);
}
