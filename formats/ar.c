#include "formats/ar.h"

#include "common/base/error.h"
#include "common/base/table.h"
#include "formats/cursor.h"

#include <ar.h>
#include <ctype.h>
#include <inttypes.h>

#define FIELD(header, name) text_copy((header)->name, sizeof(header)->name)
#define PUT(header, name, value) put_decimal((header)->name, sizeof(header)->name, value)

static const struct {
    const char *name;
    enum member_kind kind;
} special_members[] = {{"/", MEMBER_INDEX},
                       {"/SYM64/", MEMBER_WIDE_INDEX},
                       {"//", MEMBER_LONG_NAMES},
                       {"__.SYMDEF", MEMBER_BSD_INDEX},
                       {"__.SYMDEF SORTED", MEMBER_BSD_INDEX},
                       {"__.SYMDEF_64", MEMBER_WIDE_BSD_INDEX},
                       {"__.SYMDEF_64 SORTED", MEMBER_WIDE_BSD_INDEX}};

bool ar_is(struct span bytes)
{
    return span_starts(bytes, ARMAG);
}

bool ar_is_thin(struct span bytes)
{
    return span_starts(bytes, "!<thin>\n");
}

static bool decimal(const char *text, uint64_t *value)
{
    size_t digits = strspn(text, "0123456789");
    *value = strtoull(text, NULL, 10);
    return digits && !text[digits + strspn(text + digits, " ")];
}

static bool name_member(struct member *member, char *name, struct span long_names)
{
    uint64_t number;
    for (size_t length = strlen(name); length && name[length - 1] == ' '; length--)
        name[length - 1] = '\0';
    if (text_after(name, "#1/") && decimal(name + 3, &number)) {
        if (number > member->data.size)
            return false;
        member->inline_name = (struct span){member->data.data, (size_t)number};
        member->data = span_from(member->data, (size_t)number);
        name = text_copy(member->inline_name.data, member->inline_name.size);
    } else if (name[0] == '/' && decimal(text_copy(name + 1, strcspn(name + 1, ":")), &number)) {
        member->is_nested = strchr(name, ':');
        if (number >= long_names.size)
            return false;
        struct span rest = span_from(long_names, (size_t)number);
        name = text_copy(rest.data, rest.size < 4096 ? rest.size : 4096);
        name[strcspn(name, "\n")] = '\0';
        name = pool_resize(name, strlen(name) + 1, 1);
    } else if (name[0] == '/') {
        member->kind = MEMBER_UNKNOWN;
    }
    if (text_after(name, "__.SYMDEF") || text_after(name, "________"))
        member->kind = MEMBER_UNKNOWN;
    for (size_t i = 0; i < COUNT(special_members); i++)
        if (text_equal(name, special_members[i].name))
            member->kind = special_members[i].kind;
    if (member->kind == MEMBER_FILE && text_ends(name, "/"))
        name[strlen(name) - 1] = '\0';
    member->name = name;
    return true;
}

bool ar_open(struct ar *archive, struct span file)
{
    *archive = (struct ar){.file = file};
    struct span long_names = {0};
    for (struct cursor cursor = cursor_at(cursor_on(file, true), SARMAG); cursor_more(&cursor);) {
        struct member member = {.offset = cursor.at};
        const struct ar_hdr *header = (const struct ar_hdr *)cursor_rest(cursor).data;
        uint64_t size;
        if (!cursor_skip(&cursor, sizeof *header) || memcmp(header->ar_fmag, ARFMAG, 2) != 0 ||
            !decimal(FIELD(header, ar_size), &size))
            return fail("offset 0x%zx: damaged archive member header", member.offset);
        /* In a thin archive only the tables have data, and their names have no digit after the slash. */
        if (ar_is_thin(file) && (header->ar_name[0] != '/' || isdigit((unsigned char)header->ar_name[1]))) {
            member.outside_size = size;
            size = 0;
        }
        member.data = cursor_rest(cursor_take(&cursor, size));
        if (cursor.overrun)
            return fail("offset 0x%zx: an archive member runs past the end of the file", member.offset);
        if (!name_member(&member, FIELD(header, ar_name), long_names))
            return fail("offset 0x%zx: damaged archive member name", member.offset);
        if (member.kind == MEMBER_LONG_NAMES)
            long_names = member.data;
        vec_push(&archive->members, member);
        cursor_skip(&cursor, cursor_more(&cursor) ? size % 2 : 0);
    }
    return true;
}

static bool put_decimal(char *field, size_t size, uint64_t value)
{
    const char *text = text_format("%-*" PRIu64, (int)size, value);
    memcpy(field, text, size);
    return strlen(text) == size;
}

/* GNU's is a count and then offsets. BSD's is a size in bytes, and then pairs of a name and an offset. */
static bool update_index(const struct member *index, const struct table *moved)
{
    bool bsd = index->kind == MEMBER_BSD_INDEX || index->kind == MEMBER_WIDE_BSD_INDEX;
    size_t word = 4;
    if (index->kind == MEMBER_WIDE_INDEX || index->kind == MEMBER_WIDE_BSD_INDEX)
        word = 8;
    struct cursor cursor = cursor_on(index->data, !bsd);
    for (uint64_t count = cursor_number(&cursor, word) / (bsd ? 2 * word : 1); count; count--) {
        cursor_skip(&cursor, bsd ? word : 0);
        struct cursor field = cursor;
        uint64_t offset = table_get(moved, cursor_number(&cursor, word));
        if (!offset || (word == 4 && offset > UINT32_MAX))
            return fail("offset 0x%zx: the symbol index names no member here", index->offset);
        cursor_put(&field, word, offset);
    }
    return true;
}

bool ar_store_names(struct ar *archive)
{
    struct buffer names = {0};
    struct member *table = NULL;
    vec_each(member, &archive->members) {
        struct ar_hdr *header = (struct ar_hdr *)(archive->file.data + member->offset);
        if (member->kind == MEMBER_LONG_NAMES)
            table = member;
        if (member->kind != MEMBER_FILE)
            continue;
        if (!table || member->is_nested || strchr(member->name, '\n'))
            return fail("offset 0x%zx: a member's name cannot be stored", member->offset);
        header->ar_name[0] = '/';
        put_decimal(header->ar_name + 1, sizeof header->ar_name - 1, names.size);
        buffer_format(&names, "%s/\n", member->name);
    }
    buffer_add(&names, "\n", names.size % 2);
    if (table)
        vec_push(&table->replacement, buffer_span(&names));
    return true;
}

bool ar_write(struct ar *archive, uint64_t latest, pieces *out)
{
    struct table moved = {0};
    uint64_t position = SARMAG;
    vec_push(out, (struct span){archive->file.data, SARMAG});
    vec_each(member, &archive->members) {
        struct ar_hdr *header = (struct ar_hdr *)(archive->file.data + member->offset);
        if (member->kind == MEMBER_UNKNOWN)
            return fail("offset 0x%zx: unknown special member '%s', which may point at the others",
                        member->offset, member->name);
        if (!member->replacement.count)
            vec_push(&member->replacement, member->data);
        uint64_t size = member->inline_name.size, date;
        vec_push(out, (struct span){(const char *)header, sizeof *header + member->inline_name.size});
        vec_each(piece, &member->replacement) {
            vec_push(out, *piece);
            size += piece->size;
        }
        vec_push(out, (struct span){"\n", size % 2});
        if (member->kind != MEMBER_LONG_NAMES) {
            PUT(header, ar_date, decimal(FIELD(header, ar_date), &date) && date < latest ? date : latest);
            PUT(header, ar_uid, 0);
            PUT(header, ar_gid, 0);
            PUT(header, ar_mode, member->kind == MEMBER_FILE ? 644 : 0);
        }
        if (!PUT(header, ar_size, size + member->outside_size))
            return fail("%s would outgrow an archive member", member->name);
        table_put(&moved, member->offset, position);
        position += sizeof *header + size + size % 2;
    }
    vec_each(member, &archive->members)
        if (member->kind >= MEMBER_INDEX && !update_index(member, &moved))
            return false;
    return true;
}
