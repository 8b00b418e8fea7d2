#include "verify/members.h"

#include <archive.h>
#include <archive_entry.h>

#define LARGEST_UNPACKED ((size_t)2 << 30)

static int (*const kinds[])(struct archive *) = {
    archive_read_support_filter_gzip,    archive_read_support_filter_xz,   archive_read_support_filter_zstd,
    archive_read_support_filter_bzip2,   archive_read_support_filter_lz4,  archive_read_support_filter_lzip,
    archive_read_support_filter_rpm,     archive_read_support_format_ar,   archive_read_support_format_tar,
    archive_read_support_format_zip,     archive_read_support_format_cpio, archive_read_support_format_7zip,
    archive_read_support_format_iso9660, archive_read_support_format_raw};

static const char *format_name(struct archive *reader)
{
    for (int i = 0; i < archive_filter_count(reader); i++)
        if (archive_filter_code(reader, i) == ARCHIVE_FILTER_RPM)
            return "rpm";
    switch (archive_format(reader) & ARCHIVE_FORMAT_BASE_MASK) {
    case ARCHIVE_FORMAT_AR:
        return "ar";
    case ARCHIVE_FORMAT_TAR:
        return "tar";
    case ARCHIVE_FORMAT_ZIP:
        return "zip";
    case ARCHIVE_FORMAT_CPIO:
        return "cpio";
    case ARCHIVE_FORMAT_ISO9660:
        return "ISO";
    case ARCHIVE_FORMAT_RAW:
        return NULL;
    default:
        return "";
    }
}

static bool read_member(struct archive *reader, struct archive_entry *entry, struct packed *member,
                        size_t *room)
{
    enum { STEP = 1 << 16 };
    char block[STEP];
    const char *name = archive_entry_pathname(entry), *owner = archive_entry_uname(entry);
    la_ssize_t got = 0;
    *member = (struct packed){.name = text_format("%s", name ? name : "?"),
                              .mode = archive_entry_perm(entry),
                              .is_link = archive_entry_symlink(entry)};
    member->stamp = text_format("time %jd, owner %jd:%jd%s%s", (intmax_t)archive_entry_mtime(entry),
                                (intmax_t)archive_entry_uid(entry), (intmax_t)archive_entry_gid(entry),
                                owner && *owner ? " " : "", owner ? owner : "");
    if (member->is_link)
        buffer_text(&member->contents, archive_entry_symlink(entry));
    while (*room >= STEP && (got = archive_read_data(reader, block, STEP)) > 0) {
        buffer_add(&member->contents, block, (size_t)got);
        *room -= (size_t)got;
    }
    return got == 0 && *room >= STEP;
}

bool members_unpack(struct span bytes, struct unpacked *out)
{
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    size_t room = LARGEST_UNPACKED;
    *out = (struct unpacked){0};
    for (size_t i = 0; i < COUNT(kinds); i++)
        kinds[i](reader);
    int status = archive_read_open_memory(reader, bytes.data, bytes.size);
    while (status >= ARCHIVE_WARN && (status = archive_read_next_header(reader, &entry)) >= ARCHIVE_WARN &&
           status != ARCHIVE_EOF) {
        struct packed member;
        out->format = format_name(reader);
        if ((!out->format && archive_filter_count(reader) < 2) || !read_member(reader, entry, &member, &room))
            break;
        vec_push(&out->members, member);
    }
    archive_read_free(reader);
    return status == ARCHIVE_EOF && out->members.count;
}

/* Members of one name keep their order. */
static int by_name(const void *a, const void *b)
{
    const struct packed *first = a, *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : ORDER(first->number, second->number);
}

void members_sort(struct unpacked *archive)
{
    for (size_t i = 0; i < archive->members.count; i++)
        archive->members.at[i].number = i;
    vec_sort(&archive->members, by_name);
}

void members_free(struct unpacked *archive)
{
    vec_each(member, &archive->members)
        pool_free(member->contents.data);
}
