/* Sorts a C source, an ELF file or an archive, and then the result. A source must keep its bytes. */
#include "formats/elf/elf.h"
#include "rewriter/batch.h"
#include "rewriter/sort/sort_source.h"
#include "tests/fuzz/fuzz.h"

#include <limits.h>

static orders all_rules;

/* A table's name picks its rule, so that every input is a file that rbpath can be given. */
__attribute__((constructor)) static void make_rules(void)
{
    static const struct {
        const char *text;
        size_t row_size;
    } rules[] = {{"pmu-events", 0},
                 {"table=^guess key=name", 0},
                 {"table=^last key=2+1 end=last order=name", 0},
                 {"table=^none key=1 end=none", 0},
                 {"table=^given key=0+8:i16+10:chars", 16}};
    for (size_t i = 0; i < COUNT(rules); i++) {
        struct sort_rule rule;
        if (!sort_rule_parse(rules[i].text, &rule) || !orders_add(&all_rules, &rule, rules[i].row_size))
            abort();
    }
}

static bool same_bytes_in_any_order(struct span a, struct span b)
{
    size_t counts[UCHAR_MAX + 1] = {0};
    for (size_t i = 0; i < a.size; i++)
        counts[(unsigned char)a.data[i]]++;
    for (size_t i = 0; i < b.size; i++)
        if (!counts[(unsigned char)b.data[i]]--)
            return false;
    return a.size == b.size;
}

static bool sort_text(struct span *text, const struct rewrite_options *options)
{
    struct buffer out = {0};
    struct sorting result = {0};
    if (!sort_source(*text, &options->sort, &out, &result) || !result.tables)
        return false;
    struct span sorted = buffer_span(&out);
    if (!(result.disordered ? same_bytes_in_any_order(*text, sorted) : span_equal(*text, sorted)))
        abort();
    *text = sorted;
    return true;
}

static bool sort_binary(struct span *bytes, const struct rewrite_options *options)
{
    struct batch_file file = {.path = "input", .bytes = *bytes};
    struct buffer out = {0};
    size_t culprit;
    if (!batch_rewrite(&file, 1, options, &culprit) || !file.changed)
        return false;
    vec_each(piece, &file.contents)
        buffer_add(&out, piece->data, piece->size);
    *bytes = buffer_span(&out);
    return true;
}

FUZZ(bytes)
{
    struct rewrite_options options = {.sort = all_rules};
    bool (*sort)(struct span *, const struct rewrite_options *) =
        elf_is(bytes) || span_starts(bytes, "!<") ? sort_binary : sort_text;
    if (sort(&bytes, &options))
        sort(&bytes, &options);
}
