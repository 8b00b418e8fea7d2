#include "cli/cli.h"
#include "wrappers/attempt.h"
#include "wrappers/generator.h"
#include "wrappers/plan.h"

#include <stdio.h>

static void print_row(const char *label, const char *text)
{
    printf("%-10s%s\n", label, text_printable(text));
}

static void print_rules(const map *rules)
{
    for (size_t i = rules->count; i-- > 0;)
        print_row("map:",
                  text_format("%s -> %s  (%s)", rules->at[i].from, rules->at[i].to, rules->at[i].why));
}

static void print_roots(const struct roots *roots)
{
    if (!roots->working_directory)
        return;
    print_row("root:", roots->source ? text_format("%s  (%s)", roots->source, roots->why)
                                     : "none  (/, $HOME and /tmp are never guessed; set RBCC_ROOT)");
    if (roots->settings.file)
        print_row("settings:", roots->settings.file);
}

static bool explain_compiler(const struct tool *tool)
{
    struct call call;
    struct attempt attempt;
    struct command command;
    if (!call_examine(&call, tool, NULL))
        return false;
    struct plan plan = plan_make(&call);
    attempt_start(&attempt, &call, plan.set);
    if (!attempt_command(&attempt, &command))
        return false;
    print_roots(&call.roots);
    print_rules(&call.roots.rules);
    vec_each(note, &plan.notes)
        print_row("method:", *note);
    vec_each(alias, &attempt.spelling.aliases)
        print_row("alias:", text_format("%s is %s", alias->name, *alias->original ? alias->original : "./"));
    if (command.directory)
        print_row("in:", command.directory);
    print_row("run:", strings_command(&command.words));
    return true;
}

static bool explain_generator(const struct tool *tool)
{
    struct generator_plan plan;
    if (!generator_plan(&plan, tool))
        return false;
    print_roots(&plan.roots);
    print_rules(&plan.rules);
    print_row("method:", plan.note);
    print_row("run:", strings_command(&plan.command.words));
    return true;
}

static int explain(int argc, char **argv)
{
    if (cli_option(argc, argv, "+:", (const struct option[]){{0}}) == OPTIONS_WRONG)
        return cli_usage_error("explain");
    if (optind == argc) {
        error_set("no command to explain");
        return cli_usage_error("explain");
    }
    strings words = strings_of(argv + optind);
    struct tool tool;
    if (!tool_find(&tool, &words))
        return cli_error();
    print_row("tool:", tool.path);
    return (role_compiles(tool.role) ? explain_compiler(&tool) : explain_generator(&tool)) ? OUTCOME_CLEAN
                                                                                           : cli_error();
}

const struct subcommand explain_subcommand = {
    "explain",
    "show the roots, the method and the commands for one call",
    "Usage: rbpath explain -- WRAPPER ARGUMENT...\n"
    "Show the roots that a wrapper would find here, why it chose them, and what it\n"
    "would run. Maps are listed strongest first. Nothing is built.\n\n"
    "Examples:\n"
    "  rbpath explain -- rbcc -g -c \"$PWD/main.c\"\n"
    "  rbpath explain -- rbbison -d parser.y\n",
    explain,
};
