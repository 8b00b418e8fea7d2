#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "profile/diff.h"
#include "profile/gather.h"

#include <stdio.h>

static int record(int argc, char **argv)
{
    static const struct option known[] = {{"output", required_argument, NULL, 'o'}, {0}};
    const char *output = NULL;
    for (int found; (found = cli_option(argc, argv, ":o:", known)) != OPTIONS_END; output = optarg)
        if (found == OPTIONS_WRONG)
            return cli_usage_error("profile");
    if (!output || optind == argc) {
        error_set("record needs -o FILE and a directory");
        return cli_usage_error("profile");
    }
    struct recording recording;
    strings paths = strings_of(argv + optind);
    if (!gather_profiles(&paths, true, &recording))
        return cli_error();
    struct span text = recording_text(&recording);
    if (text_equal(output, "-")) {
        if (fwrite(text.data, 1, text.size, stdout) == text.size)
            return OUTCOME_CLEAN;
        return OUTCOME_ERROR;
    }
    if (!replace_file(output, text))
        return cli_error();
    size_t objects = 0, functions = 0;
    vec_each(object, &recording.objects) {
        objects += object->sources.count > 0;
        functions += object->functions.count;
    }
    printf("%s: %zu function%s in %zu object%s, from %s\n", text_printable(output), functions,
           text_plural(functions), objects, text_plural(objects), recording.compiler);
    return OUTCOME_CLEAN;
}

static int diff(int argc, char **argv)
{
    struct recording first, second;
    if (cli_option(argc, argv, ":", (const struct option[]){{0}}) == OPTIONS_WRONG)
        return cli_usage_error("profile");
    if (argc - optind != 2) {
        error_set("diff needs two profiles");
        return cli_usage_error("profile");
    }
    if (!diff_load(argv[optind], &first) || !diff_load(argv[optind + 1], &second))
        return cli_error();
    strings lines = diff_recordings(&first, &second);
    vec_each(line, &lines)
        puts(text_printable(*line));
    if (lines.count)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}

static int profile(int argc, char **argv)
{
    if (argc > 1 && text_among(argv[1], "record diff"))
        return (text_equal(argv[1], "record") ? record : diff)(argc - 1, argv + 1);
    if (cli_option(argc, argv, "+:", (const struct option[]){{0}}) == OPTIONS_END)
        error_set("expected 'profile record' or 'profile diff'");
    return cli_usage_error("profile");
}

const struct subcommand profile_subcommand = {
    "profile",
    "record a training run's profile for replay, or compare two",
    "Usage: rbpath profile record -o FILE DIR...\n"
    "       rbpath profile diff A B\n"
    "record gathers the profiles of a build that rbcc compiled with -fprofile-generate\n"
    "into one text file. With RBCC_PROFILE=FILE, -fprofile-use takes its profile from\n"
    "there. diff takes such files, trees or single profiles, and prints a line for each\n"
    "function that differs; it then exits 1.\n\n"
    "  -o, --output FILE  where to write; - for stdout\n\n"
    "Examples:\n"
    "  rbpath profile record -o training.profile .\n"
    "  RBCC_PROFILE=$PWD/training.profile make CC=rbcc CFLAGS='-O2 -fprofile-use'\n"
    "  rbpath profile diff one/gzip.gcda two/gzip.gcda\n",
    profile,
};
