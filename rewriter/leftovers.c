#include "rewriter/leftovers.h"

#include "formats/bitcode.h"
#include "formats/compress.h"

enum { SHOWN_PER_SECTION = 5 };

static const char only_numbers[] =
    ".symtab .dynsym .rela.dyn .eh_frame .debug_abbrev .debug_aranges .debug_addr .debug_frame "
    ".debug_ranges .debug_rnglists .debug_loc .debug_loclists .debug_str_offsets";

static void report_hits(const char *name, const char *place, struct span bytes, const hits *found,
                        const char *what, struct report *report)
{
    for (size_t i = 0; i < found->count && i < SHOWN_PER_SECTION; i++) {
        size_t start;
        const char *text = search_excerpt(bytes, &found->at[i], &start);
        buffer_format(
            &report->results, "%s\n",
            text_printable(text_format("%s: %s+0x%zx: %s: \"%s\"", name, place, start, what, text)));
        report_raise(report, OUTCOME_FINDINGS);
    }
    if (found->count > SHOWN_PER_SECTION)
        buffer_format(
            &report->results, "%s\n",
            text_printable(text_format("%s: %s: %zu more", name, place, found->count - SHOWN_PER_SECTION)));
}

static const char *describe(const struct section *section, const struct rewrite_options *options)
{
    if (text_after(section->name, ".gnu.lto_"))
        return "LTO bytecode, which only compiling with rbcc cleans";
    if (text_among(section->name, ".dynstr .interp"))
        return "run path, needed library or interpreter, which the loader uses";
    if (!(section->flags & SHF_ALLOC))
        return "data that cannot be rewritten";
    return options->strings ? "loaded string that cannot be hidden"
                            : "loaded string; compile with rbcc, or hide it with --strings";
}

static bool is_in_code(const struct elf *elf, size_t offset)
{
    vec_each(section, &elf->sections)
        if (section->flags & SHF_EXECINSTR && offset - section->offset < section->stored.size)
            return true;
    return false;
}

void leftovers_in_image(struct image *image, const struct rewrite_options *options, struct report *report)
{
    struct elf *elf = &image->elf;
    hits anywhere = {0};
    leftovers_in_bytes(image->name, elf->sections.count ? image->appended : elf->file, options, report);
    vec_each(section, &elf->sections) {
        if (text_among(section->name, only_numbers) || section->flags & SHF_EXECINSTR)
            continue;
        struct span bytes = elf_load(elf, section) ? section->data : section->stored;
        struct buffer expanded = {0};
        hits found = {0};
        if (text_after(section->name, ".gnu.lto_") && compress_expand_lto(bytes, &expanded))
            bytes = buffer_span(&expanded);
        search_run(options->search, bytes, false, &found);
        report_hits(image->name, section->name, bytes, &found, describe(section, options), report);
        pool_free(expanded.data);
    }
    /* The pieces of a copied string lie in several sections. */
    size_t loaded = 0;
    vec_each(section, &elf->sections)
        if (section->flags & SHF_ALLOC && section->stored.size &&
            section->offset + section->stored.size > loaded)
            loaded = (size_t)section->offset + section->stored.size;
    search_run(options->search,
               (struct span){elf->file.data, loaded < elf->file.size ? loaded : elf->file.size}, true,
               &anywhere);
    vec_each(hit, &anywhere)
        if (hit->spelling == SPELLED_IN_PIECES || is_in_code(elf, hit->offset))
            report_hits(image->name, "file", elf->file, &(hits){hit, 1, 1},
                        "pieces of a string that code copies", report);
}

void leftovers_in_bytes(const char *name, struct span bytes, const struct rewrite_options *options,
                        struct report *report)
{
    hits found = {0};
    struct buffer decoded = {0};
    bool is_bitcode = bitcode_is(bytes) && bitcode_strings(bytes, &decoded);
    bytes = is_bitcode ? buffer_span(&decoded) : bytes;
    search_run(options->search, bytes, false, &found);
    report_hits(name, "file", bytes, &found,
                is_bitcode ? "LLVM bitcode, which only compiling with rbcc cleans"
                           : "data that cannot be rewritten",
                report);
}

void leftovers_in_name(const char *path, const char *what, const char *name,
                       const struct rewrite_options *options, struct report *report)
{
    hits found = {0};
    search_run(options->search, span_of(name), false, &found);
    if (!found.count)
        return;
    buffer_format(&report->results, "%s\n", text_printable(text_format("%s: %s: \"%s\"", path, what, name)));
    report_raise(report, OUTCOME_FINDINGS);
}
