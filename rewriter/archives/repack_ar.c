#include "common/base/error.h"
#include "formats/ar.h"
#include "rewriter/archives/layers.h"
#include "rewriter/archives/repackers.h"

#include <ar.h>
#include <inttypes.h>
#include <sys/stat.h>

#define NUMBER(header, field, base) strtoull(text_copy((header)->field, sizeof(header)->field), NULL, base)
#define PUT(header, field, format, value)                                                                    \
    put_field((header)->field, sizeof(header)->field, text_format(format, value))

static bool put_field(char *field, size_t size, const char *text)
{
    memset(field, ' ', size);
    memcpy(field, text, strnlen(text, size));
    return strlen(text) <= size;
}

/* No one gives these members an owner on purpose, and a large number is cut short here. */
static struct ar_hdr normal_header(const struct ar *archive, const struct member *member,
                                   const struct norm *norm)
{
    struct ar_hdr header;
    memcpy(&header, archive->file.data + member->offset, sizeof header);
    if (member->kind == MEMBER_LONG_NAMES) /* The table of long names has blank fields in its header. */
        return header;
    PUT(&header, ar_date, "%" PRIu64, norm->epoch);
    PUT(&header, ar_uid, "%" PRIu64, (uint64_t)0);
    PUT(&header, ar_gid, "%" PRIu64, (uint64_t)0);
    PUT(&header, ar_mode, "%" PRIo64, norm_mode(NUMBER(&header, ar_mode, 8)));
    return header;
}

static void put_member(const struct ar_hdr *header, const struct member *member, struct span data,
                       struct spool *out)
{
    spool_add(out, header, sizeof *header);
    if (member->inline_name.size)
        spool_add(out, member->inline_name.data, member->inline_name.size);
    spool_add_mapped(out, data);
    spool_add(out, "\n", (member->inline_name.size + data.size) % 2);
}

static bool put_inner_tar(struct ar_hdr *header, const struct member *member, const struct norm *norm,
                          struct spool *out)
{
    struct spool inner = spool_new();
    struct norm for_dpkg = *norm;
    struct span data;
    for_dpkg.puts_links_last = for_dpkg.is_named_as_tree = true;
    bool done = layers_repack(member->data, &for_dpkg, &inner) && spool_view(&inner, &data);
    if (done && !PUT(header, ar_size, "%zu", member->inline_name.size + data.size))
        done = fail("it would outgrow an ar member");
    if (done)
        put_member(header, member, data, out);
    spool_close(&inner);
    if (!done)
        return fail_in("%s", member->name);
    return true;
}

static bool is_package(const struct ar *archive)
{
    return archive->members.count && text_equal(archive->members.at[0].name, "debian-binary");
}

/* A library's members keep their order and their sizes, so its index stays right. A package has no index. */
bool repack_ar(struct span *rest, const struct norm *norm, struct spool *out)
{
    struct ar archive;
    if (!ar_open(&archive, *rest))
        return false;
    spool_add(out, rest->data, SARMAG);
    *rest = span_from(*rest, rest->size);
    vec_each(member, &archive.members) {
        struct ar_hdr header = normal_header(&archive, member, norm);
        bool is_tar = text_after(member->name, "control.tar") || text_after(member->name, "data.tar");
        if (is_package(&archive) && text_after(member->name, "_gpg"))
            return fail("it is signed, by its member %s", member->name);
        if (is_package(&archive) && member->kind != MEMBER_FILE)
            return fail("it is a package with an index, which is a dialect that is not known");
        if (!is_package(&archive) || !is_tar)
            put_member(&header, member, member->data, out);
        else if (!put_inner_tar(&header, member, norm, out))
            return false;
    }
    return true;
}
