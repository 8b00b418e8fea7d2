#include "cli/cli.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/process.h"
#include "formats/ar.h"
#include "formats/elf/elf.h"
#include "rewriter/rewrite.h"
#include "rewriter/sort/layout.h"
#include "rewriter/sort/sort_source.h"

#include <stdio.h>
#include <sys/stat.h>

struct request {
    struct rewrite_options options;
    struct sort_rule own; /* The rule that --table and its companions make. */
    strings rule_texts, key_offsets;
    size_t row_size;
    bool for_wrapper;
};

static bool take_option(struct request *request, int found, const char *value)
{
    strings items = strings_split(value, ",+");
    switch (found) {
    case 't':
        request->own.table = value;
        return true;
    case 'k':
    case 'K':
        strings_append(found == 'k' ? &request->own.keys : &request->key_offsets, &items);
        return true;
    case 'e':
        request->own.end = text_equal(value, "last") ? END_LAST_ROW : END_NONE;
        if (!text_among(value, "last none"))
            return fail("--end %s: expected last or none", value);
        return true;
    case 's':
        request->row_size =
            strlen(value) > 8 || value[strspn(value, "0123456789")] ? 0 : strtoul(value, NULL, 10);
        if (!request->row_size)
            return fail("--row-size %s: expected a number of bytes", value);
        return true;
    case 'r':
        vec_push(&request->rule_texts, value);
        return true;
    case 'o':
        request->options.output = value;
        return true;
    default:
        request->own.orders_tables |= found == 'n';
        request->options.check |= found == 'c';
        request->for_wrapper |= found == 'w';
        return found != OPTIONS_WRONG;
    }
}

static bool add_own_rule(struct request *request)
{
    struct sort_rule *own = &request->own;
    if (!own->table && !own->keys.count && !request->key_offsets.count && !request->row_size && !own->end &&
        !own->orders_tables)
        return true;
    if (!own->table || !own->keys.count == !request->key_offsets.count ||
        !request->row_size != !request->key_offsets.count)
        return fail("a rule needs --table, with either --key or both --row-size and --key-offset");
    vec_each(text, &request->key_offsets)
        if (!layout_parse_key(*text, request->row_size, &(struct dwarf_member){0}))
            return false;
    strings_append(&own->keys, &request->key_offsets);
    return orders_add(&request->options.sort, own, request->row_size);
}

static bool read_options(int argc, char **argv, struct request *request)
{
    static const struct option known[] = {{"table", required_argument, NULL, 't'},
                                          {"key", required_argument, NULL, 'k'},
                                          {"key-offset", required_argument, NULL, 'K'},
                                          {"row-size", required_argument, NULL, 's'},
                                          {"end", required_argument, NULL, 'e'},
                                          {"order-tables", no_argument, NULL, 'n'},
                                          {"rule", required_argument, NULL, 'r'},
                                          {"check", no_argument, NULL, 'c'},
                                          {"output", required_argument, NULL, 'o'},
                                          {"for-wrapper", no_argument, NULL, 'w'},
                                          {0}};
    for (int found; optarg = NULL, (found = cli_option(argc, argv, ":o:", known)) != OPTIONS_END;)
        if (!take_option(request, found, text_or(optarg, "")))
            return false;
    vec_each(text, &request->rule_texts) {
        struct sort_rule rule;
        if (!sort_rule_parse(*text, &rule) || !orders_add(&request->options.sort, &rule, 0))
            return false;
    }
    if (optind == argc)
        return fail("no file to sort");
    if (request->options.output && (optind + 1 != argc || path_is_directory(argv[optind])))
        return fail("-o takes one input file");
    return add_own_rule(request);
}

static bool store_source(const char *path, const char *output, struct span text)
{
    struct replacement replacement;
    struct stat status;
    if (output && text_equal(output, "-")) {
        if (fwrite(text.data, 1, text.size, stdout) != text.size)
            return fail_errno("cannot write to stdout");
        return true;
    }
    const char *target = path;
    if (output)
        target = output;
    if (!replace_prepare(&replacement, target, path, &(pieces){&text, 1, 1}))
        return false;
    bool exists = stat(target, &status) == 0;
    if (exists && (replace_escapes_fakeroot() || (!output && status.st_nlink > 1)))
        return replace_commit_in_place(&replacement);
    return replace_commit(&replacement, &(strings){0});
}

static enum outcome sort_text(struct request *request, const char *path)
{
    struct rewrite_options *options = &request->options;
    struct buffer sorted = {0};
    struct span text;
    struct sorting result = {0};
    if (!file_map(path, &text))
        return (enum outcome)cli_error();
    if (request->row_size ? !fail("not an ELF file; for a source, use --key")
                          : !sort_source(text, &options->sort, &sorted, &result)) {
        error_set_place("%s", path);
        return (enum outcome)cli_error();
    }
    options->tables_found += result.tables;
    bool writes =
        !options->check &&
        (result.disordered ||
         (options->output && (result.tables || !(request->for_wrapper || options->must_find_tables))));
    if (writes && !store_source(path, options->output, result.tables ? buffer_span(&sorted) : text))
        return (enum outcome)cli_error();
    file_unmap(text);
    if (!request->for_wrapper && (result.tables || !options->must_find_tables) &&
        !(options->output && text_equal(options->output, "-")))
        printf("%s: %s\n", text_printable(path), order_describe(&result, options->check));
    if (options->check && result.disordered)
        return OUTCOME_FINDINGS;
    return OUTCOME_CLEAN;
}

static int sort(int argc, char **argv)
{
    struct request request = {0};
    struct rewrite_options *options = &request.options;
    if (!read_options(argc, argv, &request))
        return cli_usage_error("sort");
    if (!request.for_wrapper && !cli_become_full(argv))
        return cli_error();
    if (!request.for_wrapper)
        options->new_guard = cli_full.new_guard;
    if (!options->sort.count && !cli_sort_rules(&options->sort))
        return cli_error();
    if (!cli_latest_date(&options->latest_date))
        return cli_error();
    options->must_find_tables = request.own.table;
    strings binaries = {0};
    enum outcome worst = OUTCOME_CLEAN, outcome;
    for (char **path = argv + optind; *path; path++) {
        struct span head = file_head(*path, 8);
        if (elf_is(head) || span_starts(head, "!<") || path_is_directory(*path))
            vec_push(&binaries, *path);
        else if ((outcome = sort_text(&request, *path)) > worst)
            worst = outcome;
    }
    if (binaries.count && (outcome = rewrite_paths(options, &binaries)) > worst)
        worst = outcome;
    if (worst != OUTCOME_ERROR && options->must_find_tables && !options->tables_found) {
        error_set("no table has a name that matches '%s'", request.own.table);
        return cli_error();
    }
    if (process_interrupted())
        return process_exit_code(0);
    return (int)worst;
}

const struct subcommand sort_subcommand = {
    "sort",
    "put generated tables in order, in C sources or ELF files",
    "Usage: rbpath sort [OPTION]... FILE...\n"
    "Sort the rows of generated tables in C sources, ELF files and archives. Without a\n"
    "rule, those of RBCC_SORT apply: by default the one for perf's pmu-events.\n\n"
    "  --table REGEX         the names of the tables\n"
    "  --key FIELD,...       the fields to compare, by name or by number from 1\n"
    "  --row-size BYTES      for ELF files without DWARF, together with:\n"
    "  --key-offset N[:TYPE],...  string (a pointer; the default), chars, u8-u64, i8-i64\n"
    "  --end last|none       whether the last row is a terminator; by default a guess\n"
    "  --order-tables        put the tables themselves in order of name\n"
    "  --rule RULE           a rule as RBCC_SORT spells it; may be repeated\n"
    "  --check               change nothing; exit 1 if anything is out of order\n"
    "  -o, --output FILE     write there instead of replacing the one input\n\n"
    "Examples:\n"
    "  rbpath sort pmu-events.c\n"
    "  rbpath sort --table '^commands$' --key name shell\n"
    "  rbpath sort --table '^ports$' --row-size 16 --key-offset 8:u16 libnet.so\n",
    sort,
};
