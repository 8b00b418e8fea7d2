#include "audit/audit.h"
#include "audit/personal.h"
#include "audit/report/baseline.h"
#include "cli/cli.h"
#include "common/os/path.h"
#include "common/project/roots.h"

struct request {
    struct audit_options options;
    unsigned jobs;
    struct audit_output output;
    int forms;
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
    const char *unit = NULL;
    if (*end && !end[1])
        unit = strchr(units, *end);
    if (!unit || !number || number > 1000000)
        return fail("--max-size %s: expected a size such as 500M or 64G", value);
    *size = number << (20 + 10 * (unit - units));
    return true;
}

static bool take_option(struct request *request, int found)
{
    struct audit_options *options = &request->options;
    options->list_all |= found == 'v';
    switch (found) {
    case 'J':
    case 'S':
        request->forms += request->output.form != (found == 'J' ? AUDIT_AS_JSON : AUDIT_AS_SARIF);
        if (found == 'J')
            request->output.form = AUDIT_AS_JSON;
        else
            request->output.form = AUDIT_AS_SARIF;
        return true;
    case 'w':
        request->forms += !request->output.new_baseline;
        request->output.new_baseline = optarg;
        return baseline_may_replace(optarg);
    case 'b':
        return baseline_read(optarg, &options->baseline);
    case 'p':
        return personal_add_names(options);
    case 'r':
        return cli_audited_root(optarg, &options->roots);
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
            !path_inside(rule->from, "/usr/lib") && !roots_is_pinned(rule->from))
            strings_add_once(&options->roots, rule->from);
    vec_each(rule, &roots.rules)
        if (rule->to[0] == '/')
            vec_push(&options->targets, rule->to);
    return options->guess = true;
}

static bool makes_sense(const struct request *request, bool has_files)
{
    vec_each(pattern, &request->options.allowed) {
        const char *kind = text_after(pattern_source(*pattern), "kind:");
        if (kind && !cause_is_kind(kind) && !text_equal(kind, "unreadable"))
            return fail("--allow kind:%s: there is no such kind", kind);
    }
    if (request->forms > 1)
        return fail("choose one of --json, --sarif and --write-baseline");
    if (!has_files)
        return fail("no file to audit");
    return true;
}

static int audit(int argc, char **argv)
{
    static const struct option known[] = {{"root", required_argument, NULL, 'r'},
                                          {"match", required_argument, NULL, 'm'},
                                          {"match-file", required_argument, NULL, 'M'},
                                          {"allow", required_argument, NULL, 'a'},
                                          {"allow-file", required_argument, NULL, 'A'},
                                          {"max-size", required_argument, NULL, 's'},
                                          {"jobs", required_argument, NULL, 'j'},
                                          {"json", no_argument, NULL, 'J'},
                                          {"sarif", no_argument, NULL, 'S'},
                                          {"baseline", required_argument, NULL, 'b'},
                                          {"write-baseline", required_argument, NULL, 'w'},
                                          {"personal", no_argument, NULL, 'p'},
                                          {"verbose", no_argument, NULL, 'v'},
                                          {0}};
    struct request request = {0};
    for (int found; (found = cli_option(argc, argv, ":j:v", known)) != OPTIONS_END;)
        if (!take_option(&request, found))
            return cli_usage_error("audit");
    if (!makes_sense(&request, optind < argc))
        return cli_usage_error("audit");
    if (!request.options.roots.count && !add_known_roots(&request.options))
        return cli_error();
    strings paths = strings_of(argv + optind);
    return (int)audit_paths(&request.options, &paths, request.jobs, &request.output);
}

const struct subcommand audit_subcommand = {
    "audit",
    "find build paths in files and packages, with their cause and cure",
    "Usage: rbpath audit [OPTION]... PATH...\n"
    "Find build paths in files, trees and packages, and say what put each there and\n"
    "what removes it. Nothing is changed.\n\n"
    "  --root DIR         look for DIR; by default the roots are worked out\n"
    "  --personal         also look for your home directory, user name and host name\n"
    "  --match REGEX      also report what this PCRE2 pattern matches\n"
    "  --allow REGEX      ignore the paths and files that it matches; kind:NAME\n"
    "                     ignores a kind, and kind:unreadable what cannot be read\n"
    "  --match-file FILE  read such patterns from FILE, one a line\n"
    "  --allow-file FILE\n"
    "  --baseline FILE    ignore the findings that FILE lists\n"
    "  --write-baseline FILE\n"
    "                     list today's findings in FILE\n"
    "  --max-size SIZE    refuse a file that expands past SIZE (default 16G)\n"
    "  --json             print the report as JSON\n"
    "  --sarif            print it as SARIF 2.1.0\n"
    "  -v, --verbose      list every place, not one for each cause\n"
    "  -j, --jobs N       use N threads; by default one a core\n\n"
    "Examples:\n"
    "  rbpath audit --root \"$PWD\" debian/tmp\n"
    "  rbpath audit --allow-file .rbcc-allow hello_1.0_amd64.deb\n",
    audit,
};
