#include "rewriter/build_ids.h"

#include "common/base/hash.h"
#include "common/os/path.h"
#include "formats/compress.h"
#include "formats/elf/write.h"
#include "rewriter/appended.h"

static bool is_debug_file_of(const struct image *image, struct image *other)
{
    const char *name;
    const uint8_t *checksum = image_debug_link(image, &name);
    bool likely =
        text_equal(name, path_base(other->path)) || (image->id.size && span_equal(image->id, other->id));
    if (other == image || other->member || !likely)
        return false;
    if (!other->checksum)
        other->checksum = compress_crc32(&other->elf.file, 1);
    return other->checksum == number_load(checksum, 4, image->elf.big_endian);
}

void build_ids_pair(images *group)
{
    vec_each(image, group) {
        const char *name;
        struct span wanted = image_shared_link(image).id;
        bool has_link = image_debug_link(image, &name);
        for (struct image *other = group->at;
             ((wanted.size && !image->shared) || (has_link && !image->debug_file)) &&
             other < group->at + group->count;
             other++) {
            if (wanted.size && !image->shared && other != image && span_equal(wanted, other->id) &&
                image_is_shared(other))
                image->shared = other;
            if (!has_link || image->debug_file)
                continue;
            if (is_debug_file_of(image, other))
                image->debug_file = other;
        }
    }
}

static struct section *split_units(const struct image *image)
{
    struct section *units = elf_find(&image->elf, ".debug_info.dwo");
    if (units)
        return units;
    return elf_find(&image->elf, ".zdebug_info.dwo");
}

bool build_ids_has_split_units(const struct image *image)
{
    return split_units(image) != NULL;
}

bool build_ids_split_ids(struct image *image, split_ids *ids)
{
    if (!split_units(image) && !elf_find(&image->elf, ".debug_addr") &&
        !elf_find(&image->elf, ".zdebug_addr") && !elf_find(&image->elf, ".debug_gnu_pubnames"))
        return true;
    image->dwarf = dwarf_open(&image->elf);
    return image->dwarf && dwarf_split_ids(image->dwarf, ids);
}

enum { HAS_SKELETON = 1, HAS_UNIT = 2, HAS_CHANGED = 4, NEEDS_NEW_ID = 7 };

/* The compiler hashed the path into the ID. The new one is a hash of the split file, with its IDs zeroed. */
static void choose_split_ids(const struct image *image, const split_ids *ids, const struct table *seen,
                             struct table *renamed)
{
    pieces contents = {0};
    vec_each(id, ids)
        memset(id->place, 0, 8);
    vec_each(section, &image->elf.sections)
        if (text_ends(section->name, ".dwo"))
            vec_push(&contents, section->data);
    struct digest digest = hash_parts(contents.at, contents.count);
    vec_each(id, ids) {
        const char *seed = text_format(
            "%s %td", hash_name((struct span){(char *)digest.bytes, sizeof digest}), id - ids->at);
        if (id->is_skeleton || table_get(seen, id->value) != NEEDS_NEW_ID)
            continue;
        if (!table_get(renamed, id->value))
            table_put(renamed, id->value, hash_bytes(span_of(seed)));
    }
}

static bool store_split_ids(struct image *image, const split_ids *ids, const struct table *renamed)
{
    bool any = false;
    vec_each(id, ids) {
        uint64_t value = table_get(renamed, id->value);
        number_store(id->place, 8, image->elf.big_endian, value ? value : id->value);
        any |= value != 0;
    }
    vec_each(section, &image->elf.sections)
        section->edited |=
            any && strstr(section->name, "debug_info") && !(section->flags & SHF_ALLOC) && section->loaded;
    image->changed |= any;
    if (!any)
        return true;
    return dwarf_reindex_package(image->dwarf, renamed);
}

/* An ID changes only when both of its ends are here. */
static bool renew_split_ids(images *group, struct image **culprit)
{
    bool any_units = false;
    vec_each(image, group)
        any_units |= build_ids_has_split_units(image);
    split_ids *ids = pool_alloc(group->count, sizeof *ids);
    struct table seen = {0}, renamed = {0};
    for (size_t i = 0; any_units && i < group->count; i++) {
        if (!build_ids_split_ids(*culprit = &group->at[i], &ids[i]))
            return false;
        vec_each(id, &ids[i])
            table_put(&seen, id->value,
                      table_get(&seen, id->value) | (id->is_skeleton ? HAS_SKELETON : HAS_UNIT) |
                          (group->at[i].changed ? HAS_CHANGED : 0));
    }
    for (size_t i = 0; any_units && i < group->count; i++)
        if (build_ids_has_split_units(&group->at[i]))
            choose_split_ids(&group->at[i], &ids[i], &seen, &renamed);
    for (size_t i = 0; any_units && i < group->count; i++)
        if (!store_split_ids(*culprit = &group->at[i], &ids[i], &renamed))
            return false;
    return true;
}

static int by_digest(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct digest));
}

static uint8_t *linked_checksum(const struct image *image)
{
    const char *name;
    return image_debug_link(image, &name);
}

const char *build_ids_text(struct span id)
{
    struct buffer text = {0};
    for (size_t i = 0; i < id.size; i++)
        buffer_format(&text, "%02x", (uint8_t)id.data[i]);
    return buffer_string(&text);
}

/* Debian names a debug file after its ID, less the first byte, in the link too. */
static void rename_debug_link(const struct image *image, struct span from, struct span to)
{
    const char *name;
    if (from.size <= 1 || !image_debug_link(image, &name))
        return;
    if (text_after(name, build_ids_text(from) + 2))
        memcpy((char *)name, build_ids_text(to) + 2, to.size * 2 - 2);
}

const char *build_ids_new_path(const struct image *image)
{
    if (image->member || image->id.size < 2 || span_equal(image->id, image->old_id))
        return NULL;
    const char *old = build_ids_text(image->old_id), *new = build_ids_text(image->id),
               *physical = path_physical(image->path);
    const char *name = text_format("/.build-id/%.2s/%s", old, old + 2),
               *place = physical ? strstr(physical, name) : NULL;
    if (place)
        return text_format("%.*s/.build-id/%.2s/%s%s", (int)(place - physical), physical, new, new + 2,
                           place + strlen(name));
    return NULL;
}

/* A program and its debug file share an ID, which must follow the contents of both. */
static void renew_build_id(images *group, const struct image *first, bool *renewed)
{
    VEC(struct image *) bearers = {0};
    VEC(struct digest) digests = {0};
    vec_each(image, group) {
        if (!span_equal(image->old_id, first->old_id))
            continue;
        memset((char *)image->id.data, 0, image->id.size);
        if (image->debug_file)
            rename_debug_link(image, image->old_id, image->id);
        if (image->debug_file &&
            (image->debug_file->changed || span_equal(image->debug_file->old_id, first->old_id)))
            memset(linked_checksum(image), 0, 4);
        vec_push(&bearers, image);
        vec_push(&digests, hash_parts(image->contents.at, image->contents.count));
    }
    vec_sort(&digests, by_digest);
    pieces distinct = {0};
    vec_each(digest, &digests)
        if (digest == digests.at || by_digest(digest, digest - 1))
            vec_push(&distinct, (struct span){(const char *)digest->bytes, sizeof *digest});
    vec_each(bearer, &bearers) {
        hash_spread(hash_parts(distinct.at, distinct.count), (uint8_t *)(*bearer)->id.data,
                    (*bearer)->id.size);
        if ((*bearer)->debug_file)
            rename_debug_link(*bearer, (struct span){pool_alloc(first->id.size, 1), first->id.size},
                              (*bearer)->id);
        (*bearer)->changed = renewed[*bearer - group->at] = true;
    }
}

/* Either the dwz files, or all the others. */
static bool seal_some(images *group, bool shared, bool keep_build_id, struct image **culprit)
{
    bool *renewed = pool_alloc(group->count, sizeof *renewed);
    vec_each(image, group) {
        if (image_is_shared(*culprit = image) != shared)
            continue;
        if (image->shared && image->shared->changed) {
            struct shared_link link = image_shared_link(image);
            memcpy((char *)link.id.data, image->shared->id.data, link.id.size);
            image->changed = true;
        }
        if (!image->changed && !image->spoilt)
            vec_push(&image->contents, image->elf.file);
        else if (!elf_write(&image->elf, appended_must_stay(image), &image->contents) ||
                 !appended_follow(image))
            return false;
    }
    vec_each(image, group)
        if (image_is_shared(image) == shared && image->changed && image->id.size && !keep_build_id &&
            !renewed[image - group->at])
            renew_build_id(group, image, renewed);
    return true;
}

const char *build_ids_absent_partner(const images *group, const struct image *image)
{
    const char *name;
    if (!image->changed || image->member || image_is_shared(image))
        return NULL;
    if (image_debug_link(image, &name)) {
        if (image->debug_file || span_equal(image->id, image->old_id))
            return NULL;
        return "debug file";
    }
    vec_each(other, group) {
        if (other->debug_file == image)
            return NULL;
        if (image->id.size && span_equal(other->old_id, image->old_id) && !elf_is_debug_only(&other->elf))
            return NULL;
    }
    bool keeps_its_id = image->id.size && span_equal(image->id, image->old_id);
    if (elf_is_debug_only(&image->elf) && !keeps_its_id)
        return "program";
    return NULL;
}

bool build_ids_seal(images *group, bool keep_build_id, struct image **culprit)
{
    if (!renew_split_ids(group, culprit))
        return false;
    /* Once a dwz file's strings have a new order, it and its users are written together or not at all. */
    vec_each(image, group)
        if (image->changed && image->shared && image->shared->spoilt)
            image->shared->changed = true;
    if (!seal_some(group, true, false, culprit) || !seal_some(group, false, keep_build_id, culprit))
        return false;
    vec_each(image, group) {
        const struct image *debug = image->debug_file;
        if (!debug || !debug->changed)
            continue;
        number_store(linked_checksum(image), 4, image->elf.big_endian,
                     compress_crc32(debug->contents.at, debug->contents.count));
        image->changed = true;
    }
    return true;
}
