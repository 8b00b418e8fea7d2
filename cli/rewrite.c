#include "rewriter/rewrite.h"
#include "cli/cli.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "common/project/roots.h"

struct request {
    struct rewrite_options options;
    map staging;
    bool sorts, archives;
    bool for_packer, is_stream; /* See rewriter/archives/for_packers.h. */
    bool for_wrapper; /* rbcc asks, after a link. It wants no word on what remains, so no audit need be
                         loaded. */
};

static bool add_directory(map *rules, const char *option, const char *directory)
{
    strings names = {0};
    if (!cli_directory_names(option, directory, &names))
        return false;
    vec_each(name, &names)
        if (text_equal(option, "--destdir"))
            map_add_staging(rules, *name);
        else
            map_add(rules, *name, ".", "the command line");
    return true;
}

static bool add_map(map *rules, const char *value)
{
    const char *equals = strrchr(value, '=');
    if (!equals || value[0] != '/' || value + strspn(value, "/") == equals)
        return fail("--map %s: expected OLD=NEW, where OLD is an absolute directory other than /", value);
    map_add(rules, text_copy(value, (size_t)(equals - value)), equals + 1, "the command line");
    return true;
}

static bool take_option(struct request *request, int found)
{
    struct rewrite_options *options = &request->options;
    const struct {
        int letter;
        bool *is_on;
    } switches[] = {
        {'A', &request->archives},      {'s', &options->strings},     {'t', &request->sorts},
        {'n', &options->new_split_ids}, {'c', &options->check},       {'k', &options->keep_build_id},
        {'d', &options->drop_maps},     {'x', &options->text},        {'p', &options->keep_times},
        {'q', &options->quiet},         {'W', &request->for_wrapper}, {'P', &request->for_packer},
        {'S', &request->is_stream}};
    for (size_t i = 0; i < COUNT(switches); i++)
        *switches[i].is_on |= found == switches[i].letter;
    switch (found) {
    case 'r':
        return add_directory(&options->rules, "--root", optarg);
    case 'D':
        return add_directory(&request->staging, "--destdir", optarg);
    case 'm':
        return add_map(&options->rules, optarg);
    case 'j':
        return cli_jobs(optarg, &options->jobs);
    case 'o':
        options->output = optarg;
        return true;
    case 'X':
        vec_push(&options->excluded, optarg);
        return true;
    case 'l':
        options->source_list = optarg;
        return true;
    default:
        return found != OPTIONS_WRONG;
    }
}

static bool read_options(int argc, char **argv, struct request *request)
{
    static const struct option known[] = {{"root", required_argument, NULL, 'r'},
                                          {"map", required_argument, NULL, 'm'},
                                          {"destdir", required_argument, NULL, 'D'},
                                          {"text", no_argument, NULL, 'x'},
                                          {"strings", no_argument, NULL, 's'},
                                          {"check", no_argument, NULL, 'c'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"sort", no_argument, NULL, 't'},
                                          {"new-split-ids", no_argument, NULL, 'n'},
                                          {"drop-maps", no_argument, NULL, 'd'},
                                          {"keep-build-id", no_argument, NULL, 'k'},
                                          {"keep-times", no_argument, NULL, 'p'},
                                          {"list-sources", required_argument, NULL, 'l'},
                                          {"quiet", no_argument, NULL, 'q'},
                                          {"exclude", required_argument, NULL, 'X'},
                                          {"for-wrapper", no_argument, NULL, 'W'},
                                          {"for-packer", no_argument, NULL, 'P'},
                                          {"for-stream", no_argument, NULL, 'S'},
                                          {"archives", no_argument, NULL, 'A'},
                                          {0}};
    for (int found; (found = cli_option(argc, argv, ":o:j:l:pq", known)) != OPTIONS_END;)
        if (!take_option(request, found))
            return false;
    if (optind == argc)
        return fail("no file to rewrite");
    if (request->options.output && (optind + 1 != argc || path_is_directory(argv[optind])))
        return fail("-o takes one input file");
    return true;
}

static bool read_environment(struct request *request)
{
    struct rewrite_options *options = &request->options;
    struct roots roots;
    if (!cli_latest_date(&options->latest_date))
        return false;
    if (request->sorts && !cli_sort_rules(&options->sort))
        return false;
    bool are_given = options->rules.count > 0;
    if (!are_given && !roots_find(&roots, &(struct mentions){0}))
        return false;
    if (!are_given)
        options->rules = roots.rules;
    map_append(&options->rules, &request->staging);
    if (are_given || request->staging.count)
        map_sort_stably(&options->rules);
    if (!options->rules.count)
        return fail("no root found here; name one with --root");
    return true;
}

static bool asks_for_paths(const struct request *request)
{
    const struct rewrite_options *options = &request->options;
    if (!request->archives || options->rules.count || request->staging.count)
        return true;
    return options->text || options->strings || request->sorts;
}

static enum outcome remove_paths(struct request *request, const strings *paths)
{
    if (!read_environment(request))
        return (enum outcome)cli_error();
    enum outcome outcome = rewrite_paths(&request->options, paths);
    if (process_interrupted() || request->for_wrapper)
        return outcome;
    if (!cli_full.results_are_clean(&request->options, paths))
        return outcome_worst(outcome, OUTCOME_FINDINGS);
    return outcome;
}

static int rewrite(int argc, char **argv)
{
    struct request request = {0};
    enum outcome outcome = OUTCOME_CLEAN;
    if (!read_options(argc, argv, &request))
        return cli_usage_error("rewrite");
    strings paths = strings_of(argv + optind);
    if ((request.archives || !request.for_wrapper) && !cli_become_full(argv))
        return cli_error();
    if (request.for_packer)
        return (int)cli_full.pin_for_packer(paths.at[0], request.is_stream);
    if (!request.for_wrapper)
        request.options.new_guard = cli_full.new_guard;
    if (request.archives && asks_for_paths(&request) && request.options.output) {
        error_set("with -o, --archives takes no option that removes paths");
        return cli_usage_error("rewrite");
    }
    /* Paths go first, since taking them out of a library or a gzip file writes its headers anew. */
    request.options.takes_any_file = request.archives;
    if (asks_for_paths(&request))
        outcome = remove_paths(&request, &paths);
    if (request.archives && !process_interrupted())
        outcome = outcome_worst(
            outcome, cli_full.rewrite_archives(&request.options, &paths, asks_for_paths(&request)));
    if (process_interrupted())
        return process_exit_code(0);
    return (int)outcome;
}

const struct subcommand rewrite_subcommand = {
    "rewrite",
    "remove the build path from finished files and installed trees",
    "Usage: rbpath rewrite [OPTION]... PATH...\n"
    "Remove the build path from the debug data of ELF files and ar archives, and name\n"
    "the paths that remain. Give a program and its debug, dwz and .dwo files together.\n\n"
    "  --root DIR         map DIR to '.'; by default the roots are found as rbcc would\n"
    "  --map OLD=NEW      map OLD to NEW; the longest OLD wins\n"
    "  --destdir DIR      cut DIR, a staging directory or a sysroot, off every path\n"
    "  --text             also rewrite text, .pyc files, thin archives and links\n"
    "  --archives         give tar, zip, cpio, ar, deb and gzip files fixed dates,\n"
    "                     owners, modes and order; alone, it changes no contents\n"
    "  --exclude GLOB     pass over the files whose paths match\n"
    "  --strings          also hide the path in loaded strings, at the same length\n"
    "  --sort             also sort tables, by the rules of RBCC_SORT\n"
    "  --drop-maps        remove -f*-prefix-map flags from recorded command lines\n"
    "  --new-split-ids    recompute split-DWARF IDs even where no path is found\n"
    "  --keep-build-id    leave the build ID as it is\n"
    "  -p, --keep-times   leave the files' times as they are\n"
    "  -l, --list-sources FILE\n"
    "                     append the sources' names to FILE, each ended by a NUL\n"
    "  -q, --quiet        say only what remains or fails\n"
    "  --check            change nothing; exit 1 if anything would change\n"
    "  -o, --output FILE  write there instead of replacing the one input\n"
    "  -j, --jobs N       use N threads; by default one a core\n\n"
    "Examples:\n"
    "  rbpath rewrite --text --destdir debian/tmp --root . debian/tmp\n"
    "  rbpath rewrite --archives dist\n"
    "  rbpath rewrite --map /build/x-1.0=/usr/src/x -o clean.a libx.a\n",
    rewrite,
};
