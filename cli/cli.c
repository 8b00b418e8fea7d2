#include "cli/cli.h"

#include <stdio.h>

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
    opterr = 0;
    int found = getopt_long(argc, argv, letters, options, NULL);
    if (found == ':')
        error_set("%s needs a value", argv[optind - 1]);
    else if (found == '?' && optopt > 0 && optopt < 128 && !text_after(argv[optind - 1], "--"))
        error_set("unknown option -%c", optopt);
    else if (found == '?')
        error_set("unknown option %s", argv[optind - 1]);
    return found == ':' ? OPTIONS_WRONG : found;
}

int cli_error(void)
{
    fflush(stdout);
    error_print("rbpath");
    return OUTCOME_ERROR;
}

int cli_usage_error(const char *subcommand)
{
    error_set("%s; see 'rbpath %s --help'", error_text(), subcommand);
    return cli_error();
}
