#include "rewriter/batch.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "formats/elf/known.h"
#include "rewriter/build_ids.h"
#include "rewriter/debug.h"
#include "rewriter/loaded.h"
#include "rewriter/sort/sort_elf.h"

static bool add_image(images *out, struct image image, struct span bytes)
{
    if (!image_open(&image, bytes))
        return fail_in("%s", image.name);
    vec_push(out, image);
    return true;
}

bool batch_open(const char *path, struct span bytes, struct ar *archive, images *out)
{
    if (!ar_is(bytes)) {
        if (elf_is(bytes))
            return add_image(out, (struct image){.name = path, .path = path}, bytes);
        return fail("%s: not an ELF file or an ar archive", path);
    }
    if (!ar_open(archive, bytes))
        return fail_in("%s", path);
    if (archive->members.count && text_equal(archive->members.at[0].name, "debian-binary"))
        return fail("%s: a package; rewrite its files before they are packed", path);
    vec_each(member, &archive->members)
        if (member->kind == MEMBER_FILE && elf_is(member->data) &&
            !add_image(out,
                       (struct image){
                           .name = text_format("%s(%s)", path, member->name), .path = path, .member = member},
                       member->data))
            return false;
    return true;
}

static bool edit(struct batch_file *files, images *group, const struct rewrite_options *options,
                 struct image **culprit)
{
    build_ids_pair(group);
    struct digest *before = pool_alloc(group->count, sizeof *before);
    bool edits_blindly = options->sort.count || options->new_split_ids;
    for (size_t i = 0; edits_blindly && i < group->count; i++) {
        struct image *image = *culprit = &group->at[i];
        before[i] = hash_parts(&image->elf.file, 1);
        if (options->sort.count && !sort_elf(image, &options->sort, &files[image->file].sorting))
            return false;
    }
    if (options->rules.count && !debug_rewrite(group, options, culprit))
        return false;
    /* dwz makes a shared file only for two users or more. */
    vec_each(image, group)
        if (image_is_shared(*culprit = image) && image->changed && group->count < 3)
            return fail(
                ".debug_str at offset 0: other files use this dwz file; rewrite all of them in one run");
    vec_each(image, group) {
        image->changed |= options->new_split_ids && build_ids_has_split_units(image);
        if (options->strings)
            loaded_hide(image, &options->rules);
    }
    vec_each(image, group)
        if ((*culprit = image)->changed && !elf_is_understood(&image->elf))
            return false;
    if (!build_ids_seal(group, options->keep_build_id, culprit))
        return false;
    for (size_t i = 0; edits_blindly && i < group->count; i++) {
        struct digest after = hash_parts(group->at[i].contents.at, group->at[i].contents.count);
        if (group->at[i].changed)
            group->at[i].changed = memcmp(&before[i], &after, sizeof after) != 0;
    }
    vec_each(image, group) {
        const char *partner = build_ids_absent_partner(group, *culprit = image);
        if (partner)
            return fail("it would no longer match its %s; rewrite both in one run, or add --keep-build-id",
                        partner);
    }
    vec_each(image, group)
        if ((*culprit = image)->changed && elf_is_signed(&image->elf))
            return fail("offset 0x%zx: a signed module; rewrite it before it is signed",
                        image->elf.file.size - 28);
    return true;
}

static bool assemble_archive(struct batch_file *file, const struct rewrite_options *options)
{
    if (file->changed) {
        if (!ar_write(&file->archive, options->latest_date, &file->contents))
            return fail_in("%s", file->path);
        return true;
    }
    vec_push(&file->contents, file->bytes);
    return true;
}

bool batch_rewrite(struct batch_file *files, size_t count, const struct rewrite_options *options,
                   size_t *culprit)
{
    images group = {0};
    for (*culprit = 0; *culprit < count; ++*culprit) {
        struct batch_file *file = &files[*culprit];
        size_t first = group.count;
        if (!batch_open(file->path, file->bytes, &file->archive, &group))
            return false;
        for (size_t i = first; i < group.count; i++)
            group.at[i].file = *culprit;
    }
    struct image *failed = NULL;
    if (group.count && !edit(files, &group, options, &failed)) {
        *culprit = failed->file;
        return fail_in("%s", failed->name);
    }
    vec_each(image, &group) {
        struct batch_file *file = &files[image->file];
        file->changed |= image->changed;
        file->new_path = build_ids_new_path(image);
        file->hidden_strings += image->hidden_strings;
        if (!image->member && !span_equal(image->id, image->old_id)) {
            file->old_id = image->old_id;
            /* A copy, because the mapping loses its edits when the file is stored. */
            file->new_id = (struct span){text_copy(image->id.data, image->id.size), image->id.size};
        }
        *(image->member ? &image->member->replacement : &file->contents) = image->contents;
    }
    for (*culprit = 0; *culprit < count; ++*culprit)
        if (files[*culprit].archive.file.size && !assemble_archive(&files[*culprit], options))
            return false;
    return true;
}
