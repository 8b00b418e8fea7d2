#include "release/tools/layout.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/path.h"
#include "machine/values.h"

struct builder {
    layout entries;
    struct table modes;
};

/* The first entry of a name wins, and what would lie below a file or a link is dropped. */
static bool add(struct builder *builder, struct layout_entry entry)
{
    uint64_t key = hash_bytes(span_of(entry.name));
    if (!entry.name[1])
        return true;
    if (table_get(&builder->modes, key))
        return S_ISDIR(table_get(&builder->modes, key));
    if (!add(builder, (struct layout_entry){path_directory(entry.name), .mode = S_IFDIR | 0755}))
        return false;
    table_put(&builder->modes, key, entry.mode);
    vec_push(&builder->entries, entry);
    return true;
}

static int by_name(const void *one, const void *two)
{
    return strcmp(((const struct layout_entry *)one)->name, ((const struct layout_entry *)two)->name);
}

layout layout_of(const struct toolset *tools, bool only_packed)
{
    static const struct layout_entry always[] = {
        {"/tmp", .mode = S_IFDIR | 01777}, {"/var/tmp", .mode = S_IFDIR | 01777},
        {"/dev", .mode = S_IFDIR | 0755},  {"/etc", .mode = S_IFDIR | 0755},
        {"/proc", .mode = S_IFDIR | 0755}, {PINNED_HOME, .mode = S_IFDIR | 0755}};
    struct builder builder = {0};
    for (size_t i = 0; i < COUNT(always); i++)
        add(&builder, always[i]);
    vec_each(tool, &tools->files)
        if (tool->is_packed || !only_packed)
            add(&builder, (struct layout_entry){tool->name,
                                                S_IFREG | (tool->is_executable ? 0555 : 0444) |
                                                    (tool->is_read_only ? 0 : S_IWUSR),
                                                tool, NULL});
    vec_each(link, &tools->links)
        add(&builder, (struct layout_entry){link->name, S_IFLNK | 0777, .target = link->target});
    vec_each(name, &tools->directories)
        add(&builder, (struct layout_entry){*name, .mode = S_IFDIR | 0755});
    vec_each(name, &tools->names)
        add(&builder, (struct layout_entry){*name, .mode = S_IFREG | 0644});
    vec_sort(&builder.entries, by_name);
    return builder.entries;
}
