#include "cli/cli.h"
#include "common/path.h"
#include "common/process.h"
#include "common/roots.h"
#include "wrappers/drivers.h"
#include "wrappers/tool/links.h"

#include <errno.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127 };

static const char tool_variables[] =
    "CC CXX FC F77 HOSTCC HOSTCXX CC_FOR_BUILD CXX_FOR_BUILD BISON YACC FLEX LEX "
    "RE2C GPERF -DCMAKE_C_COMPILER -DCMAKE_CXX_COMPILER -DCMAKE_Fortran_COMPILER";

/* Producers append, and the rightmost rule wins, so the new rules go last, in their own order. */
static void export_map(const struct roots *roots)
{
    const char *old = getenv("BUILD_PATH_PREFIX_MAP");
    map given = {0};
    strings items = strings_split(old ? old : "", ":"), added = {0};
    map_decode(old ? old : "", &given);
    vec_each(rule, &roots->rules)
        if (!map_find(&given, span_of(rule->from)))
            vec_push(&added,
                     map_encode_rule(text_format("%s%s", rule->from, rule->eats_slash ? "/" : ""), rule->to));
    const struct rule *outer = roots->settings.root ? map_find(&given, span_of(roots->source)) : NULL;
    if (outer && !path_same_file(outer->from, roots->source))
        vec_push(&added, map_encode_rule(roots->source, "."));
    /* An older rule for a directory inside a new root is repeated, so that it still wins. */
    for (size_t i = 0; i < given.count; i++) {
        const struct rule *rule = &given.at[i];
        if (added.count && roots->source && path_inside(rule->from, roots->source))
            vec_push(&added, items.at[i]);
    }
    strings_append(&items, &added);
    setenv("BUILD_PATH_PREFIX_MAP", strings_join(&items, ":"), 1);
}

static bool put_links_on_path(const char *root)
{
    const char *links = links_for_path(drivers, root), *path = getenv("PATH");
    if (!links)
        return false;
    strings directories = process_path_directories();
    if (!text_equal(directories.at[0], links))
        setenv("PATH", text_format("%s:%s", links, path ? path : strings_join(&directories, ":")), 1);
    return true;
}

/* CC=/opt/x/gcc would bypass PATH. Appends the assignment, changed or not. */
static bool reroute(const char *root, const char *word, strings *out)
{
    size_t length = strcspn(word, "=");
    if (word[length] && strchr(word, '/') &&
        text_among(text_copy(word, strcspn(word, "=:")), tool_variables)) {
        const char *command = links_for_command(drivers, root, word + length + 1);
        if (!command)
            return false;
        word = text_format("%.*s=%s", (int)length, word, command);
    }
    vec_push(out, word);
    return true;
}

static bool prepare(struct command *command, char **words)
{
    struct roots roots;
    *command = (struct command){0};
    if (settings_disabled()) {
        command->words = strings_of(words);
        return true;
    }
    if (!roots_find(&roots, &(struct mentions){0}) || !put_links_on_path(roots.source))
        return false;
    export_map(&roots);
    strings variables = strings_split(tool_variables, " ");
    vec_each(variable, &variables)
        if (getenv(*variable) &&
            !reroute(roots.source, text_format("%s=%s", *variable, getenv(*variable)), &command->environment))
            return false;
    for (; *words; words++)
        if (!reroute(roots.source, *words, &command->words))
            return false;
    if (!command->words.count || !process_is_executable(command->words.at[0]))
        return true;
    return (command->words.at[0] = links_for_command(drivers, roots.source, command->words.at[0])) != NULL;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {{"root", required_argument, NULL, 'r'}, {0}};
    for (int found; (found = cli_option(argc, argv, "+:", options)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG)
            return cli_usage_error("run");
        setenv("RBCC_ROOT", optarg, 1);
    }
    if (optind == argc) {
        error_set("no command to run");
        return cli_usage_error("run");
    }
    /* The build changes directory, so relative names are fixed now. */
    strings paths = strings_split("RBCC_ROOT RBCC_LOG RBCC_PROFILE", " ");
    vec_each(name, &paths) {
        const char *value = getenv(*name), *here = path_working_directory();
        if (value && *value && *value != '/' && here)
            setenv(*name, text_equal(value, ".") ? here : path_join(here, value), 1);
    }
    struct command command;
    if (!prepare(&command, argv + optind))
        return cli_error();
    process_exec(&command);
    int code = errno == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    cli_error();
    return code;
}

const struct subcommand run_subcommand = {
    "run",
    "run a build with every compiler and generator wrapped",
    "Usage: rbpath run [--root DIR] -- COMMAND...\n"
    "Run COMMAND with wrappers first on PATH, under the real tools' names, and with\n"
    "BUILD_PATH_PREFIX_MAP set. The exit status is COMMAND's.\n\n"
    "  --root DIR  the source root; by default it is found from the working directory\n\n"
    "Examples:\n"
    "  rbpath run -- make -j8\n"
    "  rbpath run -- dpkg-buildpackage -b\n"
    "  rbpath run --root ../src -- sh -c '../src/configure && make'\n",
    run,
};
