/* Rewrites an ELF file, or an archive of them, and then the result. */
#include "rewriter/batch.h"
#include "tests/fuzz/fuzz.h"

static bool rewrite(struct span *bytes, const struct rewrite_options *options)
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
    static const char *const replacements[] = {".", "", "/a/replacement/longer/than/the/root"};
    /* The input's size picks the options, so that it stays a file that rbpath can be given. */
    struct rewrite_options options = {.strings = bytes.size / 8 % 2, .drop_maps = true};
    strings roots = strings_split(FUZZ_ROOT, " ");
    map_add(&options.rules, FUZZ_ROOT, replacements[bytes.size % COUNT(replacements)], "the fuzzer");
    options.search = search_new(&roots);
    if (rewrite(&bytes, &options))
        rewrite(&bytes, &options);
}
