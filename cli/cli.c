#include "cli/cli.h"

#include "common/os/path.h"

#include <ctype.h>
#include <stdio.h>

static bool help_is_wanted;

static const struct option *with_help(const struct option *options)
{
    VEC(struct option) all = {0};
    for (; options->name; options++)
        vec_push(&all, *options);
    vec_push(&all, (struct option){"help", no_argument, NULL, 'h'});
    vec_push(&all, (struct option){0});
    return all.at;
}

int cli_option(int argc, char **argv, const char *letters, const struct option *options)
{
    opterr = 0;
    int found = getopt_long(argc, argv, text_format("%sh", letters), with_help(options), NULL);
    help_is_wanted = found == 'h';
    if (found == ':')
        error_set("%s needs a value", argv[optind - 1]);
    else if (found == '?' && isgraph(optopt) && !text_after(argv[optind - 1], "--"))
        error_set("unknown option -%c", optopt);
    else if (found == '?')
        error_set("unknown option %s", argv[optind - 1]);
    if (found == ':' || help_is_wanted)
        return OPTIONS_WRONG;
    return found;
}

const struct subcommand *cli_find(const char *name)
{
    const struct subcommand *const *each = cli_subcommands;
    while (*each && !text_equal(name, (*each)->name))
        each++;
    return *each;
}

bool cli_jobs(const char *value, unsigned *jobs)
{
    if (strlen(value) > 4 || value[strspn(value, "0123456789")])
        *jobs = 0;
    else
        *jobs = (unsigned)strtoul(value, NULL, 10);
    if (!*jobs)
        return fail("-j %s: expected a number from 1 to 9999", value);
    return true;
}

bool cli_directory_names(const char *option, const char *root, strings *names)
{
    const char *here = path_working_directory(), *physical = path_physical(root);
    const char *logical = path_normal(path_join(text_or(here, "/"), root));
    if (!*root || text_equal(logical, "/"))
        return fail("%s '%s': expected a directory other than /", option, root);
    strings_add_once(names, logical);
    if (physical && !text_equal(physical, "/"))
        strings_add_once(names, physical);
    return true;
}

bool cli_audited_root(const char *root, strings *names)
{
    if (isalpha((unsigned char)root[0]) && root[1] == ':' && (root[2] == '\\' || root[2] == '/'))
        root = span_replace(span_of(root + 2), "\\", "/").data;
    return cli_directory_names("--root", root, names);
}

bool cli_latest_date(uint64_t *date)
{
    const char *epoch = getenv("SOURCE_DATE_EPOCH");
    if (epoch && (epoch[strspn(epoch, "0123456789")] || strlen(epoch) > 12))
        return fail("SOURCE_DATE_EPOCH: '%s' is not a number of seconds", epoch);
    if (epoch)
        *date = strtoull(epoch, NULL, 10);
    else
        *date = 0;
    return true;
}

bool cli_sort_rules(orders *rules)
{
    struct roots roots;
    sort_rules written = {0};
    if (!roots_find(&roots, &(struct mentions){0}) || !sort_rules_from(&roots.settings, &written))
        return false;
    vec_each(rule, &written)
        if (!orders_add(rules, rule, 0))
            return false;
    if (!rules->count)
        return fail("RBCC_SORT has no rule to sort by");
    return true;
}

int cli_error(void)
{
    fflush(stdout);
    error_print("rbpath");
    return OUTCOME_ERROR;
}

int cli_usage_error(const char *subcommand)
{
    if (help_is_wanted) {
        fputs(cli_find(subcommand)->help, stdout);
        return OUTCOME_CLEAN;
    }
    error_set("%s; see 'rbpath %s --help'", error_text(), subcommand);
    return cli_error();
}
