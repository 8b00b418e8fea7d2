#include "formats/elf/x86.h"

/* What follows each opcode. m: a ModRM byte; b, w, z: an immediate of 1 byte, 2 bytes or the operand's size;
 * B, Z: ModRM and b or z; e: 3 bytes; a: an address; v: as z, but up to 8 bytes; t: as B or Z for test, else
 * m; p: the opcode is a prefix; r: it is one in long mode. */
static const char first_map[] = "mmmmbz..mmmmbz.."
                                "mmmmbz..mmmmbz.."
                                "mmmmbzp.mmmmbzp."
                                "mmmmbzp.mmmmbzp."
                                "rrrrrrrrrrrrrrrr"
                                "................"
                                "..mmppppzZbB...."
                                "bbbbbbbbbbbbbbbb"
                                "BZBBmmmmmmmmmmmm"
                                "................"
                                "aaaa....bz......"
                                "bbbbbbbbvvvvvvvv"
                                "BBw.mmBZe.w..b.."
                                "mmmmbb..mmmmmmmm"
                                "bbbbbbbbzz.b...."
                                "p.pp..tt......mm";
static const char second_map[] = "mmmm.........m.B"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmm....mmmmmmmm"
                                 "................"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "BBBBmmm.mmmmmmmm"
                                 "zzzzzzzzzzzzzzzz"
                                 "mmmmmmmmmmmmmmmm"
                                 "...mBm.....mBmmm"
                                 "mmmmmmmmmmBmmmmm"
                                 "mmBmBBBm........"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm"
                                 "mmmmmmmmmmmmmmmm";

static char form_in_map(struct cursor *code, uint64_t map)
{
    uint64_t opcode = cursor_number(code, 1);
    return (char)(map == 1 ? second_map[opcode] : map == 3 ? 'B' : 'm');
}

/* Reads the rest of an opcode that starts with 0F, or with the prefix of a vector instruction. */
static char form_of(struct cursor *code, uint64_t opcode, bool long_mode)
{
    struct cursor ahead = *code;
    uint64_t next = cursor_number(&ahead, 1);
    if (opcode == 0x0f)
        return form_in_map(code, next == 0x38 || next == 0x3a ? (cursor_number(code, 1) == 0x38 ? 2 : 3) : 1);
    if ((opcode != 0xc4 && opcode != 0xc5 && opcode != 0x62) || (!long_mode && next < 0xc0))
        return first_map[opcode];
    cursor_skip(code, opcode == 0xc5 ? 1 : opcode == 0xc4 ? 2 : 3);
    return form_in_map(code, opcode == 0xc5 ? 1 : next & 7);
}

/* Returns the ModRM byte's middle field. */
static uint64_t read_operand(struct cursor *code, bool long_mode, struct x86_instruction *found)
{
    uint64_t byte = cursor_number(code, 1), mode = byte >> 6, base = byte & 7;
    bool has_index_byte = mode != 3 && base == 4;
    uint64_t index_byte = has_index_byte ? cursor_number(code, 1) : 0;
    if (mode == 0 && (has_index_byte ? index_byte & 7 : base) == 5)
        found->base = !has_index_byte      ? (long_mode ? X86_FROM_NEXT : X86_ABSOLUTE)
                      : index_byte == 0x25 ? X86_ABSOLUTE
                                           : X86_FROM_REGISTER;
    else if (mode == 2)
        found->base = X86_FROM_REGISTER;
    found->displacement = (int32_t)cursor_number(code, found->base ? 4 : mode == 1);
    return byte >> 3 & 7;
}

struct x86_instruction x86_decode(struct cursor *code, bool long_mode)
{
    struct x86_instruction found = {0};
    size_t operand = 4;
    uint64_t opcode = cursor_number(code, 1);
    for (; first_map[opcode] == 'p' || (long_mode && first_map[opcode] == 'r');
         opcode = cursor_number(code, 1))
        operand = opcode == 0x66 ? 2 : (opcode & 0xf8) == 0x48 ? 8 : operand;
    char form = form_of(code, opcode, long_mode);
    uint64_t middle = strchr("mBZt", form) ? read_operand(code, long_mode, &found) : 0;
    if (form == 't')
        form = (char)(middle > 1 ? 'm' : opcode & 1 ? 'Z' : 'B');
    const size_t sizes[] = {
        1, 1, 2, 3, operand == 2 ? 2 : 4, operand == 2 ? 2 : 4, operand, long_mode ? 8 : 4};
    const char *forms = "bBwezZva", *sized = strchr(forms, form);
    uint64_t immediate = cursor_number(code, sized ? sizes[sized - forms] : 0);
    found.loaded = form == 'v' || form == 'a' || opcode == 0x68 || opcode == 0xc7 ? immediate : 0;
    return found;
}
