/* SquashFS images, through libsquashfs. */
#include "common/base/error.h"
#include "common/os/file.h"
#include "formats/archive/openers.h"

#include <sqfs/compressor.h>
#include <sqfs/data_reader.h>
#include <sqfs/dir.h>
#include <sqfs/dir_reader.h>
#include <sqfs/error.h>
#include <sqfs/id_table.h>
#include <sqfs/inode.h>
#include <sqfs/io.h>
#include <sqfs/xattr.h>
#include <sqfs/xattr_reader.h>
#include <sys/stat.h>

/* Each entry is charged to the budget, since a damaged image can list a directory inside itself. */
enum { DEEPEST_DIRECTORY = 256, COST_OF_ENTRY = 4096 };

struct image {
    sqfs_file_t file; /* First, so that the library's pointer to it leads here. */
    struct span bytes;
    struct walker *walker;
    const struct format *format;
    bool is_mapped;
    sqfs_id_table_t *ids;
    sqfs_super_t super;
    sqfs_compressor_t *compressor;
    sqfs_dir_reader_t *directories;
    sqfs_data_reader_t *data;
    sqfs_xattr_reader_t *attributes;
};

struct contents {
    const struct image *image;
    const sqfs_inode_generic_t *inode;
    uint64_t at;
};

static int read_at(sqfs_file_t *file, sqfs_u64 offset, void *out, size_t size)
{
    struct span bytes = ((struct image *)file)->bytes;
    if (offset > bytes.size || size > bytes.size - offset)
        return SQFS_ERROR_OUT_OF_BOUNDS;
    memcpy(out, bytes.data + offset, size);
    if (((struct image *)file)->is_mapped)
        file_forget_pages((struct span){bytes.data + offset, size});
    return 0;
}

static sqfs_u64 size_of(const sqfs_file_t *file)
{
    return ((const struct image *)file)->bytes.size;
}

static ssize_t read_contents(struct stream *stream, char *out, size_t size)
{
    struct contents *contents = stream->source;
    sqfs_s32 got =
        sqfs_data_reader_read(contents->image->data, contents->inode, contents->at, out, (sqfs_u32)size);
    if (got < 0) {
        stream->failure = "damaged SquashFS data";
        return -1;
    }
    contents->at += (uint64_t)got;
    return got;
}

static bool read_attributes(const struct image *image, const sqfs_inode_generic_t *inode,
                            struct member_header *header)
{
    sqfs_u32 index = UINT32_MAX;
    sqfs_xattr_id_t list;
    sqfs_inode_get_xattr_index(inode, &index);
    if (index == UINT32_MAX || image->super.flags & SQFS_FLAG_NO_XATTRS)
        return true;
    if (sqfs_xattr_reader_get_desc(image->attributes, index, &list))
        return false;
    if (sqfs_xattr_reader_seek_kv(image->attributes, &list))
        return false;
    bool done = true;
    for (sqfs_u32 i = 0; done && i < list.count; i++) {
        sqfs_xattr_entry_t *key = NULL;
        sqfs_xattr_value_t *value = NULL;
        done = !sqfs_xattr_reader_read_key(image->attributes, &key) &&
               !sqfs_xattr_reader_read_value(image->attributes, key, &value);
        if (done)
            vec_push(&header->attributes,
                     (struct attribute){text_format("%s", (const char *)key->key),
                                        {text_copy((const char *)value->value, value->size), value->size}});
        free(key);
        free(value);
    }
    return done;
}

static bool visit_directory(const struct image *image, const sqfs_inode_generic_t *inode, const char *path,
                            int depth);

static int64_t id_at(const struct image *image, sqfs_u16 index)
{
    sqfs_u32 id = 0;
    sqfs_id_table_index_to_id(image->ids, index, &id);
    return id;
}

static bool visit_entry(const struct image *image, const sqfs_inode_generic_t *inode, const char *path,
                        int depth)
{
    struct walker *walker = image->walker;
    mode_t mode = inode->base.mode;
    struct member_header header = {path,
                                   .mode = mode,
                                   .time = inode->base.mod_time,
                                   .user = id_at(image, inode->base.uid_idx),
                                   .group = id_at(image, inode->base.gid_idx),
                                   .inode = inode->base.inode_number};
    struct stream contents = {
        .read = read_contents, .source = &(struct contents){image, inode, 0}, .budget = &walker->budget};
    bool done = read_attributes(image, inode, &header);
    if (S_ISLNK(mode))
        header.symbolic_link = text_copy((const char *)inode->extra, inode->data.slink.target_size);
    if (S_ISCHR(mode) || S_ISBLK(mode))
        header.device = inode->data.dev.devno;
    walker->visitor->member(walker, image->format, &header, S_ISREG(mode) ? &contents : NULL);
    stream_close(&contents);
    if (done && S_ISDIR(mode))
        return visit_directory(image, inode, text_format("%s/", path), depth + 1);
    return done;
}

/* The reader has one position, so a directory is listed whole before any entry is entered. */
static bool visit_directory(const struct image *image, const sqfs_inode_generic_t *inode, const char *path,
                            int depth)
{
    struct child {
        const char *path;
        sqfs_inode_generic_t *inode;
    };
    VEC(struct child) children = {0};
    struct walker *walker = image->walker;
    int status = -1;
    if (depth <= DEEPEST_DIRECTORY)
        status = sqfs_dir_reader_open_dir(image->directories, inode, 0);
    for (sqfs_dir_entry_t *entry; !status && walker_spend(walker, COST_OF_ENTRY) &&
                                  !(status = sqfs_dir_reader_read(image->directories, &entry));) {
        struct child child = {text_format("%s%.*s", path, entry->size + 1, (const char *)entry->name), NULL};
        free(entry);
        status = sqfs_dir_reader_get_inode(image->directories, &child.inode);
        if (!status)
            vec_push(&children, child);
    }
    bool done = status >= 0;
    vec_each(child, &children) {
        struct pool_scope *scope = pool_open();
        if (done && walker->budget && !walker->stopped)
            done = visit_entry(image, child->inode, child->path, depth);
        pool_close(scope);
        free(child->inode);
    }
    return done;
}

static bool visit_image(struct image *image)
{
    static const char damaged[] = "damaged SquashFS data";
    const sqfs_super_t *super = &image->super;
    sqfs_compressor_config_t settings;
    sqfs_inode_generic_t *top;
    if (sqfs_super_read(&image->super, &image->file) || super->bytes_used > image->bytes.size)
        return fail("%s: it is cut short, or has a bad header", damaged);
    if (sqfs_compressor_config_init(&settings, super->compression_id, super->block_size,
                                    SQFS_COMP_FLAG_UNCOMPRESS) ||
        sqfs_compressor_create(&settings, &image->compressor))
        return fail("cannot look inside SquashFS with %s compression; unpack it first",
                    sqfs_compressor_name_from_id(super->compression_id));
    image->directories = sqfs_dir_reader_create(super, image->compressor, &image->file, 0);
    image->data = sqfs_data_reader_create(&image->file, super->block_size, image->compressor, 0);
    image->attributes = sqfs_xattr_reader_create(0);
    image->ids = sqfs_id_table_create(0);
    if (!image->ids || !image->directories || !image->data || !image->attributes)
        return fail("%s", damaged);
    if (sqfs_id_table_read(image->ids, &image->file, super, image->compressor))
        return fail("%s", damaged);
    if (sqfs_data_reader_load_fragment_table(image->data, super))
        return fail("%s", damaged);
    if (sqfs_xattr_reader_load(image->attributes, super, &image->file, image->compressor))
        return fail("%s", damaged);
    if (sqfs_dir_reader_get_root_inode(image->directories, &top))
        return fail("%s", damaged);
    bool done = visit_directory(image, top, "", 0);
    free(top);
    if (!done)
        return fail("%s", damaged);
    return true;
}

void squashfs_open(struct walker *walker, struct stream *stream, const struct format *format)
{
    struct image image = {.file = {.read_at = read_at, .get_size = size_of},
                          .bytes = walker_hold(walker, stream),
                          .walker = walker,
                          .format = format};
    image.is_mapped = stream->is_spilled;
    if (!image.bytes.size)
        return;
    bool done = visit_image(&image);
    if (!done)
        walker->visitor->damage(walker);
    sqfs_destroy(image.attributes);
    sqfs_destroy(image.ids);
    sqfs_destroy(image.data);
    sqfs_destroy(image.directories);
    sqfs_destroy(image.compressor);
    stream_advance(stream, stream->position +
                               (done && image.super.bytes_used ? image.super.bytes_used : image.bytes.size));
}
