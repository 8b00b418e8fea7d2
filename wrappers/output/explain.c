#include "wrappers/output/explain.h"

#include <stdio.h>

void explain_row(const char *label, const char *text)
{
    printf("%-10s%s\n", label, text_printable(text));
}

void explain_roots(const struct roots *roots, const map *rules)
{
    if (roots->source)
        explain_row("root:", text_format("%s  (%s)", roots->source, roots->why));
    else if (roots->working_directory)
        explain_row("root:", "none  (/, $HOME and /tmp are never guessed; set RBCC_ROOT)");
    if (roots->settings.file)
        explain_row("settings:", roots->settings.file);
    for (size_t i = rules->count; i-- > 0;)
        explain_row("map:",
                    text_format("%s -> %s  (%s)", rules->at[i].from, rules->at[i].to, rules->at[i].why));
}

void explain_command(const struct command *command, const aliases *list)
{
    vec_each(alias, list)
        explain_row("alias:",
                    text_format("%s is %s", alias->name, *alias->original ? alias->original : "./"));
    if (command->directory)
        explain_row("in:", command->directory);
    vec_each(change, &command->environment)
        if (strchr(*change, '=') && !text_after(*change, "RBCC_"))
            explain_row("with:", text_quoted(*change));
    explain_row("run:", strings_command(&command->words));
}
