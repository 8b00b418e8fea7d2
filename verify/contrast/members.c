#include "verify/contrast/members.h"

#include "audit/scan.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/parallel.h"
#include "formats/archive/opening.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>

enum { DEEPEST_COMPRESSION = 4, MEMBERS_BETWEEN_RELEASES = 4096 };

struct unpacker {
    struct walker walker;
    struct unpacked *out;
    struct span container;
    struct pool_scope *home;
    struct table first_names; /* Maps an inode to the number of its first member. */
    int depth;
};

static void note_damage(struct walker *walker)
{
    walker->failures++;
    walker->stopped = true;
}

static void keep(struct unpacker *unpacker, struct span bytes)
{
    spool_add(&unpacker->out->spool, bytes.data, bytes.size);
    if (unpacker->out->spool.has_failed)
        note_damage(&unpacker->walker);
}

static size_t kept_size(const struct unpacker *unpacker)
{
    return (size_t)unpacker->out->spool.size;
}

static void keep_stream(struct unpacker *unpacker, struct stream *stream)
{
    for (struct span window; !unpacker->walker.stopped && (window = stream_fill(stream, MAGIC_HEAD)).size;) {
        keep(unpacker, window);
        stream_consume(stream, window.size);
    }
}

const char *members_attribute_text(struct attribute attribute)
{
    enum { LONGEST_SHOWN = 24 };
    struct buffer text = {0};
    buffer_format(&text, "%s=", attribute.name);
    if (attribute.value.size > LONGEST_SHOWN) {
        buffer_format(&text, "(%zu bytes with the hash %jx)", attribute.value.size,
                      (uintmax_t)hash_bytes(attribute.value));
        return text.data;
    }
    for (size_t i = 0; i < attribute.value.size; i++)
        buffer_format(&text, "%02x", (uint8_t)attribute.value.data[i]);
    return text.data;
}

static const char *attributes_of(const struct member_header *header)
{
    strings texts = {0};
    vec_each(attribute, &header->attributes)
        vec_push(&texts, members_attribute_text(*attribute));
    strings_sort(&texts);
    return strings_join(&texts, " ");
}

static const char *kept_text(const char *text)
{
    if (text && *text)
        return text_format("%s", text);
    return "";
}

static const char *first_name(struct unpacker *unpacker, const struct member_header *header)
{
    if (!header->inode)
        return header->hard_link;
    uint64_t number = table_get(&unpacker->first_names, header->inode);
    if (number)
        return unpacker->out->members.at[number - 1].name;
    table_put(&unpacker->first_names, header->inode, unpacker->out->members.count + 1);
    return NULL;
}

/* The walker closes a scope after each member, so the description is handed to one that lasts. */
static void add_member(struct unpacker *unpacker, const struct member_header *header, size_t offset)
{
    const char *attributes = attributes_of(header), *owner = kept_text(header->owner);
    struct pool_scope *scope = pool_open();
    vec_push(&unpacker->out->members,
             (struct packed){kept_text(header->name),
                             text_format("time %jd, owner %jd:%jd%s%s", (intmax_t)header->time,
                                         (intmax_t)header->user, (intmax_t)header->group, *owner ? " " : "",
                                         owner),
                             kept_text(attributes), kept_text(first_name(unpacker, header)), header->user,
                             header->mode & ALLPERMS, header->symbolic_link != NULL, offset,
                             kept_size(unpacker) - offset});
    pool_hand_over(scope, unpacker->home);
    if (unpacker->out->members.count % MEMBERS_BETWEEN_RELEASES == 0)
        spool_release_pages(unpacker->container);
}

/* One container may follow another, as in an initramfs. Whatever else follows is a member without a name. */
static void unpack_stream(struct unpacker *unpacker, struct stream *stream)
{
    struct walker *walker = &unpacker->walker;
    bool has_opened = false;
    while (!walker->stopped && !stream->failure && walker->budget) {
        const struct format *format = magic_format(stream_fill(stream, MAGIC_HEAD));
        if (!walker_can_open(format) || unpacker->depth > DEEPEST_COMPRESSION)
            break;
        if (format->packing == PACKED_RPM)
            unpacker->out->format = format->name;
        unpacker->depth++;
        walker_open(walker, stream, format);
        unpacker->depth--;
        stream_skip_zeros(stream);
        has_opened = true;
    }
    size_t offset = kept_size(unpacker);
    keep_stream(unpacker, stream);
    if (!has_opened || (kept_size(unpacker) > offset && !unpacker->out->format))
        add_member(unpacker, &(struct member_header){0}, offset);
    if (stream->failure)
        note_damage(walker);
}

static void visit_member(struct walker *walker, const struct format *format,
                         const struct member_header *header, struct stream *contents)
{
    struct unpacker *unpacker = (struct unpacker *)walker;
    size_t offset = kept_size(unpacker);
    if (!header->name) {
        if (contents)
            unpack_stream(unpacker, contents);
        return;
    }
    if (!unpacker->out->format)
        unpacker->out->format = format->name;
    parallel_show_progress("unpacking", header->name);
    if (header->symbolic_link)
        keep(unpacker, span_of(header->symbolic_link));
    else if (S_ISCHR(header->mode) || S_ISBLK(header->mode))
        keep(unpacker, span_of(text_format("device %u, %u", major(header->device), minor(header->device))));
    else if (contents)
        keep_stream(unpacker, contents);
    if (contents && contents->failure)
        note_damage(walker);
    add_member(unpacker, header, offset);
}

static void pass_metadata(struct walker *walker, struct span bytes)
{
    (void)walker, (void)bytes;
}

static void pass_unlisted(struct walker *walker, uint64_t position, struct span bytes)
{
    (void)walker, (void)position, (void)bytes;
}

bool members_unpack(struct span bytes, struct unpacked *out)
{
    static const struct visitor visitor = {visit_member, pass_metadata, pass_unlisted, note_damage};
    *out = (struct unpacked){0};
    if (!walker_can_open(magic_format(bytes)))
        return false;
    out->spool = spool_new();
    struct unpacker unpacker = {
        {&visitor, DEFAULT_SIZE_LIMIT, DEFAULT_SIZE_LIMIT, 0, false}, out, bytes, .home = pool_open()};
    unpack_stream(&unpacker, &(struct stream){.memory = bytes});
    spool_release_pages(bytes);
    pool_close(unpacker.home);
    bool is_whole = !unpacker.walker.failures && unpacker.walker.budget && out->members.count &&
                    spool_view(&out->spool, &out->contents);
    if (!is_whole)
        members_free(out);
    return is_whole;
}

struct span members_contents(const struct unpacked *archive, const struct packed *member)
{
    return (struct span){span_from(archive->contents, member->offset).data, member->size};
}

void members_free(struct unpacked *archive)
{
    spool_close(&archive->spool);
}
