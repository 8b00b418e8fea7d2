#include "rewriter/recheck.h"

#include "common/base/error.h"
#include "formats/dwarf/query/query.h"
#include "formats/elf/reloc.h"
#include "rewriter/batch.h"

static bool same_frame(const struct elf *old, const struct elf *new)
{
    if (old->type != new->type || old->machine != new->machine || old->entry != new->entry)
        return false;
    if (old->flags != new->flags || old->sections.count != new->sections.count)
        return false;
    return old->segments.count == new->segments.count;
}

static bool same_section(const struct section *old, const struct section *new,
                         const struct rewrite_options *options)
{
    /* A section is stored plainly where that has become shorter. */
    if (old->type != new->type || (old->flags ^ new->flags) & ~(uint64_t)SHF_COMPRESSED)
        return false;
    if (old->address != new->address)
        return false;
    if (old->type == SHT_SYMTAB || reloc_is_table(old))
        return old->data.size == new->data.size;
    /* Sorting lays an object's data out anew, but never its code. */
    if (!(old->flags & SHF_ALLOC))
        return true;
    if (options->sort.count && !old->address && !(old->flags & SHF_EXECINSTR))
        return true;
    if (options->strings || options->sort.count || old->type == SHT_NOTE)
        return old->size == new->size;
    return old->size == new->size &&span_equal(old->stored, new->stored);
}

static bool collect(void *texts, const struct dwarf_string *string)
{
    vec_push((strings *)texts, string->text);
    return true;
}

static bool same_names(struct elf *old, struct elf *new)
{
    strings before = {0}, after = {0};
    dwarf_query_strings(old, false, collect, &before);
    dwarf_query_strings(new, false, collect, &after);
    if (before.count != after.count)
        return false;
    for (size_t i = 0; i < before.count; i++) {
        const char *slash = strchr(before.at[i], '/');
        size_t kept = strlen(before.at[i]) + 1;
        if (slash) /* A path may change, and a flag that holds one may go. */
            kept = strcspn(before.at[i], "/ -");
        /* NOLINTNEXTLINE(bugprone-not-null-terminated-result): a whole name is compared with its end. */
        if (strncmp(before.at[i], after.at[i], kept) != 0)
            return false;
    }
    return true;
}

static bool same_image(struct elf *old, struct elf *new, const struct rewrite_options *options)
{
    if (!same_frame(old, new))
        return fail("its headers");
    for (size_t i = 0; i < old->sections.count; i++)
        if (!same_section(&old->sections.at[i], &new->sections.at[i], options))
            return fail("%s", old->sections.at[i].name);
    if (!same_names(old, new))
        return fail("the names in its debug data");
    return true;
}

static bool same_file(const char *path, struct span old, struct span new,
                      const struct rewrite_options *options)
{
    images before = {0}, after = {0};
    struct ar old_archive = {0}, new_archive = {0};
    if (!batch_open(path, old, &old_archive, &before) || !batch_open(path, new, &new_archive, &after))
        return fail("its structure");
    if (before.count != after.count || old_archive.members.count != new_archive.members.count)
        return fail("its members");
    for (size_t i = 0; i < before.count; i++)
        if (!same_image(&before.at[i].elf, &after.at[i].elf, options))
            return false;
    return true;
}

bool recheck_file(const char *path, struct span old, struct span new, const struct rewrite_options *options)
{
    struct pool_scope *scope = pool_open();
    bool same = same_file(path, old, new, options);
    pool_close(scope);
    if (!same)
        return fail("%s: left as it is, because the rewrite would have damaged %s", path, error_text());
    return true;
}
