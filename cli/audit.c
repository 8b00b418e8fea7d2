#include "audit/audit.h"
#include "cli/cli.h"
#include "common/path.h"
#include "common/roots.h"

struct request {
    struct audit_options options;
    unsigned jobs;
    bool json;
};

static bool add_pattern(patterns *list, const char *source)
{
    vec_push(list, pattern_new(source));
    return list->at[list->count - 1];
}

static bool read_size(const char *value, uint64_t *size)
{
    static const char units[] = "MGT";
    char *end;
    uint64_t number = strtoull(value, &end, 10);
    const char *unit = *end && !end[1] ? strchr(units, *end) : NULL;
    if (!unit || !number || number > 1000000)
        return fail("--max-size %s: expected a size such as 500M or 64G", value);
    *size = number << (20 + 10 * (unit - units));
    return true;
}

static bool take_option(struct request *request, int found)
{
    struct audit_options *options = &request->options;
    request->json |= found == 'J';
    options->list_all |= found == 'v';
    switch (found) {
    case 'r':
        return cli_directory_names("--root", optarg, &options->roots);
    case 'm':
    case 'a':
        return add_pattern(found == 'm' ? &options->matches : &options->allowed, optarg);
    case 'M':
    case 'A':
        return pattern_read_file(optarg, found == 'M' ? &options->matches : &options->allowed);
    case 's':
        return read_size(optarg, &options->size_limit);
    case 'j':
        return cli_jobs(optarg, &request->jobs);
    default:
        return found != OPTIONS_WRONG;
    }
}

/* The map that rbcc would use here, unless that is only "wherever we stand". */
static bool add_known_roots(struct audit_options *options)
{
    struct roots roots;
    if (!roots_find(&roots, &(struct mentions){0}))
        return false;
    vec_each(rule, &roots.rules)
        if (rule->from[0] == '/' && !strstr(rule->why, "working directory") &&
            !path_inside(rule->from, "/usr/lib"))
            strings_add_once(&options->roots, rule->from);
    vec_each(rule, &roots.rules)
        if (rule->to[0] == '/')
            vec_push(&options->targets, rule->to);
    return options->guess = true;
}

static int audit(int argc, char **argv)
{
    static const struct option known[] = {
        {"root", required_argument, NULL, 'r'},       {"match", required_argument, NULL, 'm'},
        {"match-file", required_argument, NULL, 'M'}, {"allow", required_argument, NULL, 'a'},
        {"allow-file", required_argument, NULL, 'A'}, {"max-size", required_argument, NULL, 's'},
        {"jobs", required_argument, NULL, 'j'},       {"json", no_argument, NULL, 'J'},
        {"verbose", no_argument, NULL, 'v'},          {0}};
    struct request request = {0};
    for (int found; (found = cli_option(argc, argv, ":j:v", known)) != OPTIONS_END;)
        if (!take_option(&request, found))
            return cli_usage_error("audit");
    if (optind == argc) {
        error_set("no file to audit");
        return cli_usage_error("audit");
    }
    if (!request.options.roots.count && !add_known_roots(&request.options))
        return cli_error();
    strings paths = strings_of(argv + optind);
    return (int)audit_paths(&request.options, &paths, request.jobs, request.json);
}

const struct subcommand audit_subcommand = {
    "audit",
    "find build paths in files and packages, with their cause and cure",
    "Usage: rbpath audit [OPTION]... PATH...\n"
    "Find build paths in files, trees and packages, and say what put each there and\n"
    "what removes it. Nothing is changed or unpacked to disk.\n\n"
    "  --root DIR         look for DIR; by default the roots are worked out\n"
    "  --match REGEX      also report what this PCRE2 pattern matches\n"
    "  --allow REGEX      ignore findings whose string or file name it matches\n"
    "  --match-file FILE  read such patterns from FILE, one a line\n"
    "  --allow-file FILE\n"
    "  --max-size SIZE    refuse a file that expands past SIZE (default 16G)\n"
    "  --json             print the report as JSON\n"
    "  -v, --verbose      list every place, not one for each cause\n"
    "  -j, --jobs N       use N threads; by default one a core\n\n"
    "Examples:\n"
    "  rbpath audit --root \"$PWD\" debian/tmp\n"
    "  rbpath audit --allow-file .rbcc-allow hello_1.0_amd64.deb\n",
    audit,
};
