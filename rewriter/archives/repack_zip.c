/* A member's stored bytes are moved as they are, which libarchive cannot do. */
#include "common/base/error.h"
#include "formats/cursor.h"
#include "rewriter/archives/repackers.h"
#include "rewriter/archives/zip_members.h"

#include <elf.h>
#include <time.h>

enum { HAS_DESCRIPTOR = 8, MADE_ON_UNIX = 3, MADE_ON_MACOS = 19, NEEDS_ZIP64 = 45, TWO_DATES = 8 };

/* The kinds of extra field that are known. */
enum {
    EXTRA_NTFS_TIMES = 0x000a,
    EXTRA_PKWARE_UNIX = 0x000d,
    EXTRA_TIMES = 0x5455,
    EXTRA_OLDEST_UNIX = 0x5855,
    EXTRA_UNICODE_COMMENT = 0x6375,
    EXTRA_LIBARCHIVE = 0x6c78,
    EXTRA_UNICODE_NAME = 0x7075,
    EXTRA_OLD_OWNER = 0x7855,
    EXTRA_OWNER = 0x7875,
    EXTRA_GROWTH_HINT = 0xa220,
    EXTRA_JAR = 0xcafe,
};

struct extras {
    struct buffer kept;
    uint64_t user, group;
    bool marks_jar;
};

struct writer {
    struct spool *out, list;
    struct norm norm;
    uint64_t base;      /* Where in `out` the offsets count from. */
    uint32_t stamps[3]; /* The date and time of a member just before the epoch, at it, and just after it. */
    bool marks_jar;
};

bool repack_is_zip(struct span bytes)
{
    static const char *const prefixes[] = {ELFMAG,  "MZ", "#!",    "JM\1",  "@echo",
                                           "@ECHO", ":",  "<?php", "PK\5\6"};
    if (span_starts(bytes, "PK\3\4") || span_starts(bytes, "PK\7\10PK"))
        return true;
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (span_starts(bytes, prefixes[i]))
            return zip_find_end(bytes, &(struct zip_end){0});
    return false;
}

static void add_number(struct buffer *out, size_t size, uint64_t value)
{
    number_store((uint8_t *)buffer_extend(out, size), size, false, value);
}

static void read_owner(unsigned kind, struct span value, struct extras *extras)
{
    struct cursor cursor = cursor_on(value, false);
    uint64_t ids[2];
    if (kind == EXTRA_OWNER)
        cursor_skip(&cursor, 1);
    if (kind == EXTRA_OLDEST_UNIX || kind == EXTRA_PKWARE_UNIX)
        cursor_skip(&cursor, TWO_DATES);
    for (size_t i = 0; i < COUNT(ids); i++) {
        size_t size = 2;
        if (kind == EXTRA_OWNER)
            size = (size_t)cursor_number(&cursor, 1);
        ids[i] = cursor_number(&cursor, smaller(size, sizeof *ids));
    }
    if (cursor.overrun)
        return;
    extras->user = ids[0];
    extras->group = ids[1];
}

static bool read_extras(struct span rest, bool keeps_names, struct extras *extras)
{
    struct span value;
    for (unsigned kind; zip_take_extra(&rest, &kind, &value);) {
        switch (kind) {
        case EXTRA_PKWARE_UNIX:
            if (value.size > TWO_DATES + 4)
                return fail("a link or a device is described in a way that is not known");
            read_owner(kind, value, extras);
            break;
        case EXTRA_OWNER:
        case EXTRA_OLD_OWNER:
        case EXTRA_OLDEST_UNIX:
            read_owner(kind, value, extras);
            break;
        case EXTRA_UNICODE_NAME:
        case EXTRA_UNICODE_COMMENT:
            if (keeps_names)
                buffer_add(&extras->kept, value.data - 4, value.size + 4);
            break;
        case EXTRA_JAR:
            extras->marks_jar = true;
            break;
        case ZIP64_EXTRA:
        case EXTRA_NTFS_TIMES:
        case EXTRA_TIMES:
        case EXTRA_LIBARCHIVE:
        case EXTRA_GROWTH_HINT:
            break;
        default:
            return fail("it has an extra field of kind 0x%04x, which is a dialect that is not known", kind);
        }
    }
    if ((extras->user | extras->group) > UINT32_MAX)
        return fail("a member's owner has a number that no system allows");
    if (rest.size)
        return fail("its members are padded to be aligned; rewrite it before they are");
    return true;
}

static bool extras_of(const struct zip_member *member, struct extras *extras)
{
    *extras = (struct extras){0};
    return read_extras(member->local_extra, false, extras) && read_extras(member->record.extra, true, extras);
}

static struct span normal_extras(struct span kept, const uint64_t ids[2], struct writer *writer)
{
    enum { OWNER_SIZE = 11 };
    struct buffer out = {0};
    if (writer->marks_jar) /* The mark belongs on the first member. */
        add_number(&out, 4, EXTRA_JAR);
    writer->marks_jar = false;
    buffer_add(&out, kept.data, kept.size);
    if (!ids[0] && !ids[1])
        return buffer_span(&out);
    add_number(&out, 2, EXTRA_OWNER);
    add_number(&out, 2, OWNER_SIZE);
    add_number(&out, 1, 1);
    for (size_t i = 0; i < 2; i++) {
        add_number(&out, 1, 4);
        add_number(&out, 4, ids[i]);
    }
    return buffer_span(&out);
}

static uint64_t at_most(uint64_t value, uint64_t limit)
{
    if (value > limit)
        return limit;
    return value;
}

static bool is_large(const struct zip_record *record)
{
    return record->size >= UINT32_MAX || record->stored_size >= UINT32_MAX;
}

/* The part that a member's header and its line in the list share. Returns all its extra fields. */
static struct span add_description(struct buffer *out, const struct zip_record *record, bool has_far_offset)
{
    struct buffer wide = {0}, extra = {0};
    uint64_t sizes[] = {record->stored_size, record->size};
    if (is_large(record)) {
        add_number(&wide, 8, record->size);
        add_number(&wide, 8, record->stored_size);
        sizes[0] = sizes[1] = UINT32_MAX;
    }
    if (has_far_offset)
        add_number(&wide, 8, record->offset);
    buffer_add(&extra, record->extra.data, record->extra.size);
    if (wide.size) {
        add_number(&extra, 2, ZIP64_EXTRA);
        add_number(&extra, 2, wide.size);
        buffer_add(&extra, wide.data, wide.size);
    }
    const uint16_t shorts[] = {record->needs, record->flags, record->method, record->time, record->date};
    for (size_t i = 0; i < COUNT(shorts); i++)
        add_number(out, 2, shorts[i]);
    add_number(out, 4, record->checksum);
    add_number(out, 4, sizes[0]);
    add_number(out, 4, sizes[1]);
    add_number(out, 2, record->name.size);
    add_number(out, 2, extra.size);
    return buffer_span(&extra);
}

/* In the packer's own time zone, as a zip file keeps it. */
static uint64_t true_date(const struct zip_record *record)
{
    struct tm parts = {.tm_year = (record->date >> 9) + 80,
                       .tm_mon = (record->date >> 5 & 15) - 1,
                       .tm_mday = record->date & 31,
                       .tm_hour = record->time >> 11,
                       .tm_min = record->time >> 5 & 63,
                       .tm_sec = 2 * (record->time & 31),
                       .tm_isdst = -1};
    return (uint64_t)mktime(&parts);
}

static struct zip_record normal_record(const struct zip_member *member, const struct listed *listed,
                                       struct writer *writer)
{
    struct zip_record record = member->record;
    struct extras extras;
    extras_of(member, &extras);
    uint64_t ids[] = {norm_user(&writer->norm, extras.user), norm_group(&writer->norm, extras.group)};
    record.offset = writer->out->size - writer->base;
    if (writer->norm.pinning && !listed->is_directory)
        norm_note_member(&writer->norm, listed->name, record.size, true_date(&record), 0);
    if (!(writer->norm.wishes & WISH_TIMES)) {
        record.time = (uint16_t)writer->stamps[1 + listed->shift / 2];
        record.date = (uint16_t)(writer->stamps[1 + listed->shift / 2] >> 16);
    }
    record.flags &= (uint16_t)~HAS_DESCRIPTOR;
    record.extra = normal_extras(buffer_span(&extras.kept), ids, writer);
    if (is_large(&record) || record.offset >= UINT32_MAX)
        record.needs = NEEDS_ZIP64;
    if (record.made_by >> 8 == MADE_ON_UNIX || record.made_by >> 8 == MADE_ON_MACOS)
        record.attributes = (uint32_t)norm_member_mode(&writer->norm, record.attributes >> 16, ids[0], ids[1])
                                << 16 |
                            (record.attributes & UINT16_MAX);
    return record;
}

static void write_member(const struct zip_member *member, const struct listed *listed, struct writer *writer)
{
    struct zip_record record = normal_record(member, listed, writer);
    struct buffer header = {0}, line = {0};
    buffer_text(&header, "PK\3\4");
    struct span extra = add_description(&header, &record, false);
    buffer_add(&header, record.name.data, record.name.size);
    buffer_add(&header, extra.data, extra.size);
    spool_add(writer->out, header.data, header.size);
    spool_add_mapped(writer->out, member->data);

    buffer_text(&line, "PK\1\2");
    add_number(&line, 2, record.made_by);
    extra = add_description(&line, &record, record.offset >= UINT32_MAX);
    add_number(&line, 4, record.comment.size); /* With the number of its disk, which is 0. */
    add_number(&line, 2, record.inner_attributes);
    add_number(&line, 4, record.attributes);
    add_number(&line, 4, at_most(record.offset, UINT32_MAX));
    buffer_add(&line, record.name.data, record.name.size);
    buffer_add(&line, extra.data, extra.size);
    buffer_add(&line, record.comment.data, record.comment.size);
    spool_add(&writer->list, line.data, line.size);
}

static void write_end(const struct zip_members *zip, const struct writer *writer, uint64_t list_offset)
{
    enum { REST_OF_ZIP64_END = 44 };
    uint64_t count = zip->roster.members.count, size = writer->list.size;
    struct buffer end = {0};
    if (count >= UINT16_MAX || list_offset + size >= UINT32_MAX) {
        const uint64_t fields[] = {0, count, count, size, list_offset};
        buffer_text(&end, "PK\6\6");
        add_number(&end, 8, REST_OF_ZIP64_END);
        add_number(&end, 2, NEEDS_ZIP64);
        add_number(&end, 2, NEEDS_ZIP64);
        for (size_t i = 0; i < COUNT(fields); i++)
            add_number(&end, 8, fields[i]);
        buffer_text(&end, "PK\6\7");
        add_number(&end, 4, 0);
        add_number(&end, 8, list_offset + size);
        add_number(&end, 4, 1);
    }
    buffer_text(&end, "PK\5\6");
    add_number(&end, 4, 0);
    add_number(&end, 2, at_most(count, UINT16_MAX));
    add_number(&end, 2, at_most(count, UINT16_MAX));
    add_number(&end, 4, at_most(size, UINT32_MAX));
    add_number(&end, 4, at_most(list_offset, UINT32_MAX));
    add_number(&end, 2, zip->end.comment.size);
    buffer_add(&end, zip->end.comment.data, zip->end.comment.size);
    spool_add(writer->out, end.data, end.size);
}

/* A zip file's dates run from 1980 to 2107, in steps of two seconds, and have no time zone. */
static uint32_t stamp_of(uint64_t epoch)
{
    const uint64_t first = 315532800, last = 4354819198;
    time_t seconds = (time_t)at_most(epoch, last);
    struct tm parts;
    if (epoch < first)
        seconds = (time_t)first;
    gmtime_r(&seconds, &parts);
    return (uint32_t)((parts.tm_year - 80) << 9 | (parts.tm_mon + 1) << 5 | parts.tm_mday) << 16 |
           (uint32_t)(parts.tm_hour << 11 | parts.tm_min << 5 | parts.tm_sec / 2);
}

static bool survey_extras(const struct zip_members *zip, const struct norm *norm, struct writer *writer)
{
    bool root_owns_member = false, has_mimetype = false;
    vec_each(listed, &zip->roster.members) {
        struct zip_member member = zip_members_at(zip, listed->number);
        struct extras extras;
        if (!extras_of(&member, &extras))
            return false;
        pool_free(extras.kept.data);
        root_owns_member |= !extras.user;
        has_mimetype |= text_equal(listed->name, "mimetype");
        writer->marks_jar |= extras.marks_jar;
        roster_visit(zip->file, (size_t)member.record.offset, 0);
    }
    writer->marks_jar &= !has_mimetype; /* A member named mimetype must have no extra field. */
    writer->norm = norm_for_archive(norm, root_owns_member);
    return true;
}

static bool write_zip(struct zip_members *zip, struct writer *writer)
{
    const uint32_t *order = roster_order(&zip->roster, &writer->norm);
    struct span list;
    spool_add_mapped(writer->out, zip->prefix);
    for (size_t i = 0; i < zip->roster.members.count; i++) {
        struct pool_scope *scope = pool_open();
        struct zip_member member = zip_members_at(zip, order[i]);
        write_member(&member, &zip->roster.members.at[order[i]], writer);
        roster_visit(zip->file, (size_t)member.record.offset, member.data.size);
        pool_close(scope);
    }
    uint64_t list_offset = writer->out->size - writer->base;
    if (!spool_view(&writer->list, &list))
        return false;
    spool_add_mapped(writer->out, list);
    write_end(zip, writer, list_offset);
    return true;
}

bool repack_zip(struct span *rest, const struct norm *norm, struct spool *out)
{
    struct writer writer = {out, spool_new(), .base = out->size};
    struct zip_members zip;
    if (!zip_members_list(*rest, &zip) || !survey_extras(&zip, norm, &writer))
        return false;
    *rest = span_from(*rest, rest->size);
    writer.base += zip.end.base;
    for (int i = 0; i < (int)COUNT(writer.stamps); i++)
        writer.stamps[i] = stamp_of(norm_time(norm, 0, 2 * (i - 1)));
    bool done = write_zip(&zip, &writer);
    spool_close(&writer.list);
    return done;
}
