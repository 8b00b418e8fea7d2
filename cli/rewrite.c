#include "rewriter/rewrite.h"
#include "cli/cli.h"
#include "common/path.h"
#include "common/process.h"
#include "common/roots.h"

/* Keeps the list ordered by length, so that the longest match wins, and of two equal ones the later. */
static void add_rule(map *rules, const char *from, const char *to)
{
    map_add(rules, from, to, "the command line");
    for (struct rule *rule = &rules->at[rules->count - 1];
         rule > rules->at && strlen(rule[-1].from) > strlen(rule->from); rule--) {
        struct rule shorter = *rule;
        *rule = rule[-1];
        rule[-1] = shorter;
    }
}

static bool add_root(map *rules, const char *root)
{
    strings names = {0};
    if (!cli_root_names(root, &names))
        return false;
    vec_each(name, &names)
        add_rule(rules, *name, ".");
    return true;
}

static bool add_map(map *rules, const char *value)
{
    const char *equals = strrchr(value, '=');
    if (!equals || value[0] != '/' || value + strspn(value, "/") == equals)
        return fail("--map %s: expected OLD=NEW, where OLD is an absolute directory other than /", value);
    add_rule(rules, text_copy(value, (size_t)(equals - value)), equals + 1);
    return true;
}

static bool read_options(int argc, char **argv, struct rewrite_options *options, bool *sorts)
{
    static const struct option known[] = {{"root", required_argument, NULL, 'r'},
                                          {"map", required_argument, NULL, 'm'},
                                          {"strings", no_argument, NULL, 's'},
                                          {"check", no_argument, NULL, 'c'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"sort", no_argument, NULL, 't'},
                                          {"new-split-ids", no_argument, NULL, 'n'},
                                          {"drop-maps", no_argument, NULL, 'd'},
                                          {"keep-build-id", no_argument, NULL, 'k'},
                                          {0}};
    for (int found; (found = cli_option(argc, argv, ":o:j:", known)) != OPTIONS_END;) {
        if (found == OPTIONS_WRONG || (found == 'r' && !add_root(&options->rules, optarg)) ||
            (found == 'm' && !add_map(&options->rules, optarg)) ||
            (found == 'j' && !cli_jobs(optarg, &options->jobs)))
            return false;
        options->strings |= found == 's';
        *sorts |= found == 't';
        options->new_split_ids |= found == 'n';
        options->check |= found == 'c';
        options->keep_build_id |= found == 'k';
        options->drop_maps |= found == 'd';
        options->output = found == 'o' ? optarg : options->output;
    }
    if (optind == argc)
        return fail("no file to rewrite");
    return !options->output || (optind + 1 == argc && !path_is_directory(argv[optind])) ||
           fail("-o takes one input file");
}

static bool read_environment(struct rewrite_options *options, bool sorts)
{
    if (!cli_latest_date(&options->latest_date) || (sorts && !cli_sort_rules(&options->sort)))
        return false;
    if (options->rules.count)
        return true;
    struct roots roots;
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    options->rules = roots.rules;
    return options->rules.count || fail("no root found here; name one with --root");
}

static int rewrite(int argc, char **argv)
{
    struct rewrite_options options = {0};
    bool sorts = false;
    if (!read_options(argc, argv, &options, &sorts))
        return cli_usage_error("rewrite");
    strings paths = strings_of(argv + optind);
    if (!read_environment(&options, sorts))
        return cli_error();
    enum outcome outcome = rewrite_paths(&options, &paths);
    return process_interrupted() ? process_exit_code(0) : (int)outcome;
}

const struct subcommand rewrite_subcommand = {
    "rewrite",
    "remove the build path from finished ELF files and archives",
    "Usage: rbpath rewrite [OPTION]... PATH...\n"
    "Remove the build path from the debug data of ELF files and ar archives, and name\n"
    "the paths that remain. Give a program and its debug, dwz and .dwo files together.\n\n"
    "  --root DIR         map DIR to '.'; by default the roots are found as rbcc would\n"
    "  --map OLD=NEW      map OLD to NEW; the longest OLD wins\n"
    "  --strings          also hide the path in loaded strings, at the same length\n"
    "  --sort             also sort tables, by the rules of RBCC_SORT\n"
    "  --drop-maps        remove -f*-prefix-map flags from recorded command lines\n"
    "  --new-split-ids    recompute split-DWARF IDs even where no path is found\n"
    "  --keep-build-id    leave the build ID as it is\n"
    "  --check            change nothing; exit 1 if anything would change\n"
    "  -o, --output FILE  write there instead of replacing the one input\n"
    "  -j, --jobs N       use N threads; by default one a core\n\n"
    "Examples:\n"
    "  rbpath rewrite --root \"$PWD\" debian/tmp\n"
    "  rbpath rewrite --map /build/x-1.0=/usr/src/x -o clean.a libx.a\n",
    rewrite,
};
