/* .debug_macro, and its forerunner .debug_macinfo. */
#include "formats/dwarf/parts.h"

enum { WIDE_OFFSETS = 1, HAS_LINE_OFFSET = 2, HAS_OPCODE_TABLE = 4, MACINFO_VENDOR = 0xff };

/* By opcode. `l` is a LEB128, `t` inline text, `s` a string and `m` a macro unit; capitals are in the dwz
 * file. */
static const char *const operands[] = {"",  "lt", "lt", "ll", "",   "ls", "ls",
                                       "m", "lS", "lS", "M",  "ll", "ll"};

static void walk_operands(struct part *part, struct cursor *cursor, size_t size, const char *letters)
{
    bool split = part->family == FAMILY_SPLIT;
    for (; *letters; letters++) {
        if (*letters == 'l' ||
            (*letters == 's' && split)) /* There gcc writes an index under the offset's opcode. */
            cursor_leb(cursor);
        else if (*letters == 't')
            part_inline_string(part, cursor);
        else if (*letters == 's' || (*letters == 'S' && part->dwarf->shared))
            part_string_offset(part, cursor, size,
                               *letters == 's' ? part_sibling(part, PART_STR) : part_shared(part, PART_STR));
        else
            part_reference(part, cursor, size,
                           *letters == 'M'             ? part_shared(part, PART_MACRO)
                           : *letters == 'm' && !split ? part
                                                       : NULL,
                           0);
    }
}

void dwarf_walk_macros(struct part *part)
{
    struct cursor cursor = part_cursor(part);
    for (size_t start = 0; part_sound(part, &cursor, start) && cursor_more(&cursor);) {
        start = cursor.at;
        uint64_t version = cursor_number(&cursor, 2), flags = cursor_number(&cursor, 1);
        size_t size = flags & WIDE_OFFSETS ? 8 : 4;
        if ((version != 4 && version != 5) || flags & HAS_OPCODE_TABLE)
            part_fail(part, start, "unknown macro table version %" PRIu64 " or flags 0x%" PRIx64, version,
                      flags);
        if (flags & HAS_LINE_OFFSET)
            part_reference(part, &cursor, size,
                           part->family == FAMILY_SPLIT ? NULL : part_sibling(part, PART_LINE), 0);
        for (uint64_t opcode; !part->dwarf->failed && (opcode = cursor_number(&cursor, 1));) {
            if (opcode >= COUNT(operands))
                part_fail(part, cursor.at - 1, "unknown macro opcode 0x%" PRIx64, opcode);
            else
                walk_operands(part, &cursor, size, operands[opcode]);
        }
    }
}

void dwarf_walk_macinfo(struct part *part)
{
    struct cursor cursor = part_cursor(part);
    for (size_t start = 0; part_sound(part, &cursor, start) && cursor_more(&cursor);) {
        start = cursor.at;
        uint64_t opcode = cursor_number(&cursor, 1);
        if (opcode > 4 && opcode != MACINFO_VENDOR)
            part_fail(part, start, "unknown macro opcode 0x%" PRIx64, opcode);
        else
            walk_operands(part, &cursor, 4, opcode == MACINFO_VENDOR ? "lt" : operands[opcode]);
    }
}
