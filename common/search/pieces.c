#include "common/search/pieces.h"

#include <ctype.h>

enum { MOST_PIECE_TRIES = 16 };

/* True if the byte before `at` ends x86-64's opcode for a move of eight immediate bytes. */
static bool follows_movabs(struct span bytes, size_t at)
{
    if (at < 2 || ((uint8_t)bytes.data[at - 2] & 0xfe) != 0x48)
        return false;
    return ((uint8_t)bytes.data[at - 1] & 0xf8) == 0xb8;
}

/* A piece that stands alone, as an operand or a constant does, and not as part of a longer path. The last
 * piece of a string may overlap the one before it. */
static bool has_lone_piece(struct span bytes, const char *root, size_t offset, size_t size)
{
    const char *found = bytes.data, *end = bytes.data + bytes.size;
    for (int tries = 0; tries < 4096 && (found = memmem(found, (size_t)(end - found), root + offset, size));
         found++, tries++) {
        size_t at = (size_t)(found - bytes.data), overlap = 0;
        while (overlap < offset && overlap < at && bytes.data[at - 1 - overlap] == root[offset - 1 - overlap])
            overlap++;
        size_t start = at - overlap;
        uint8_t before = 0;
        if (start)
            before = (uint8_t)bytes.data[start - 1];
        if (overlap < offset && overlap < 2 * (size_t)PIECE &&
            (follows_movabs(bytes, start) || at % PIECE <= overlap ||
             (overlap + size <= 4 && before && !isalpha(before))))
            return true;
    }
    return false;
}

bool search_match_pieces(const struct needle *needle, struct span bytes, size_t at, struct hit *hit,
                         unsigned *tries)
{
    enum { NEARBY = 64 };
    size_t same = 0, size = needle->text.size;
    while (same < size && at + same < bytes.size && bytes.data[at + same] == needle->root[same])
        same++;
    size_t whole = same / PIECE * PIECE;
    bool in_code = follows_movabs(bytes, at);
    if (same == size || same > whole + 1)
        return false;
    if (!in_code && at % PIECE)
        return false;
    if (++*tries > MOST_PIECE_TRIES)
        return false;
    *hit = (struct hit){at, whole, SPELLED_IN_PIECES, needle->root};
    struct span after = span_from(bytes, at + whole);
    /* Too little may be left to look for everywhere. Then the cut must not be the end of a shorter path. */
    if (size < whole + 4 && in_code)
        return span_find((struct span){after.data, after.size < NEARBY ? after.size : NEARBY},
                         needle->root + whole);
    if (size < whole + 4) {
        if (whole <= PIECE)
            return false;
        if (!after.size)
            return true;
        if (isgraph((unsigned char)after.data[0]))
            return false;
        return after.data[0] || needle->root[whole] != '/';
    }
    for (; whole + 4 <= size; whole += PIECE)
        if (!has_lone_piece(bytes, needle->root, whole, smaller(size - whole, PIECE)) &&
            !has_lone_piece(bytes, needle->root, whole, 4))
            return false;
    return true;
}
