/* Rewrites any file that is not ELF, as --text does. Text must stay text, and bytecode must stay readable. */
#include "rewriter/installed/installed.h"
#include "formats/pyc.h"
#include "rewriter/installed/text.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

static const char *as_it_is(const void *context, const char *name)
{
    (void)context;
    return name;
}

FUZZ(bytes)
{
    static const char *const names[] = {"input", "input.la", "input.cmake"};
    struct rewrite_options options = {.text = true, .check = true};
    struct batch_file file = {.path = names[bytes.size % COUNT(names)], .bytes = bytes};
    strings roots = strings_split(FUZZ_ROOT, " ");
    map_add(&options.rules, FUZZ_ROOT, ".", "");
    map_add_staging(&options.rules, FUZZ_ROOT "/stage");
    options.search = search_new(&roots);
    if (!installed_rewrite(&file, &options) || !file.changed)
        return;
    struct span new = file.contents.at[0];
    if (pyc_is(bytes) && !pyc_rename_sources(new, as_it_is, NULL, &(struct buffer){0}))
        abort();
    if (installed_is_text(bytes) && new.size > bytes.size)
        abort();
}
