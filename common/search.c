#include "common/search.h"

#include "common/encoding.h"
#include "common/map.h"
#include "common/path.h"

#include <ctype.h>

enum { LANES = 32, PIECE = 8, LONGEST_EXCERPT = 400, MOST_PIECE_TRIES = 16 };

typedef char lanes __attribute__((vector_size(LANES), aligned(1), may_alias));
typedef uint64_t lane_words __attribute__((vector_size(LANES)));

/* A root in one spelling. One pass looks for three bytes of every needle's anchor, and the rest is checked
 * only there. The anchor is the longest component, which neither doubled slashes nor `#` disturb. */
struct needle {
    const char *root;
    enum spelling spelling;
    struct span text; /* Little-endian. Big-endian text holds the same bytes, less its last zeros. */
    size_t unit, anchor, anchor_size;
};

struct search {
    VEC(struct needle) needles;
    VEC(struct needle) common;
    VEC(struct needle) identifiers; /* Tried only in a name that has one of the marks. */
    bool starts_common[256];        /* By the byte after the slash. */
    size_t reach;
};

/* The UCS encodings are built into the C library, so the usual root loads no module. */
static struct span widen(const char *root, size_t unit)
{
    struct buffer out = {0};
    struct span text = span_of(root);
    bool done = encoding_convert(text, "UTF-8", unit == 2 ? "UCS-2LE" : "UCS-4LE", &out);
    if (!done && unit == 2)
        done = encoding_convert(text, "UTF-8", "UTF-16LE", &out);
    for (size_t i = 0; !done && i < text.size; i++) /* It is not UTF-8, so each byte is a character. */
        buffer_add(&out, (char[4]){root[i]}, unit);
    while (out.size && !out.data[out.size - 1])
        out.size--;
    return buffer_span(&out);
}

static void add_identifiers(struct search *search, const char *root)
{
    struct buffer guard = {0}, symbol = {0};
    for (const char *at = text_format("%s/", root); *at; at++) {
        bool kept = isalnum((unsigned char)*at);
        buffer_byte(&symbol, kept ? *at : '_');
        if (kept || !guard.size || guard.data[guard.size - 1] != '_')
            buffer_byte(&guard, kept ? toupper((unsigned char)*at) : '_');
    }
    vec_push(&search->identifiers, (struct needle){root, SPELLED_AS_GUARD, buffer_span(&guard), 1, 0, 0});
    vec_push(&search->identifiers, (struct needle){root, SPELLED_AS_SYMBOL, buffer_span(&symbol), 1, 0, 0});
}

static void add_needle(struct search *search, struct needle needle)
{
    needle.anchor_size = needle.anchor_size ? needle.anchor_size : needle.text.size;
    vec_push(&search->needles, needle);
    search->reach = needle.anchor_size > search->reach ? needle.anchor_size : search->reach;
}

struct search *search_new(const strings *roots)
{
    struct search *search = pool_alloc(1, sizeof *search);
    add_needle(search, (struct needle){NULL, SPELLED_AS_GUARD, span_of("_INCLUDED"), 1, 0, 0});
    add_needle(search, (struct needle){NULL, SPELLED_AS_SYMBOL, span_of("_binary_"), 1, 0, 0});
    vec_each(each, roots) {
        const char *root = *each;
        struct needle plain = {root, SPELLED_PLAINLY, span_of(root), 1, 0, 0};
        for (size_t at = 0, length; root[at]; at += length + (root[at + length] == '/'))
            if ((length = strcspn(root + at, "/")) >= plain.anchor_size)
                plain.anchor = at, plain.anchor_size = length;
        if (!plain.anchor_size)
            continue;
        add_needle(search, plain);
        add_identifiers(search, root);
        add_needle(search, (struct needle){root, SPELLED_IN_UTF16, widen(root, 2), 2, 0, 0});
        add_needle(search, (struct needle){root, SPELLED_IN_UTF32, widen(root, 4), 4, 0, 0});
        if (strlen(root) > PIECE)
            add_needle(search, (struct needle){root, SPELLED_IN_PIECES, span_of(root), 1, 0, PIECE});
    }
    return search;
}

void search_add_common(struct search *search, const strings *directories)
{
    vec_each(directory, directories) {
        vec_push(&search->common, (struct needle){*directory, SPELLED_PLAINLY, span_of(*directory), 1, 1,
                                                  strcspn(*directory + 1, "/")});
        search->starts_common[(uint8_t)(*directory)[1]] = true;
        add_identifiers(search, *directory);
    }
}

/* The length of the character of a file's name that starts here, or 0. A stray high byte is a number's or an
 * instruction's. */
static size_t name_character(struct span bytes, size_t offset)
{
    char character[5] = "";
    if ((uint8_t)bytes.data[offset] < 0x80)
        return map_is_name_byte(bytes.data[offset]);
    memcpy(character, bytes.data + offset, bytes.size - offset < 4 ? bytes.size - offset : 4);
    return text_utf8_length(character);
}

static size_t name_character_before(struct span bytes, size_t offset)
{
    for (size_t length = 1; length <= 4 && length <= offset; length++)
        if (name_character(bytes, offset - length) == length)
            return length;
    return 0;
}

/* A root of one component, such as /build, is a common tail of other paths. A longer one after a directory's
 * name is another path too, but a letter or two before it are only the bytes of a neighbouring number. */
static bool starts_a_path(struct span bytes, size_t offset, const char *root, char separator)
{
    size_t start = offset;
    while (offset - start < 256 && name_character_before(bytes, start))
        start -= name_character_before(bytes, start);
    struct span before = {bytes.data + start, offset - start};
    bool in_path = start && bytes.data[start - 1] == separator;
    if (!before.size || (before.data[0] == '-' && !in_path))
        return true;
    /* Rust and Go keep strings end to end, so a file's name may come right before. */
    bool after_file = text_among(path_extension(text_copy(before.data, before.size)), ". .rs .go");
    return strchr(root + 1, '/') && (!in_path || after_file);
}

static bool ends_a_path(struct span bytes, size_t offset)
{
    if (offset < bytes.size && bytes.data[offset] == '.')
        return offset + 1 == bytes.size || isspace((unsigned char)bytes.data[offset + 1]);
    return offset >= bytes.size || !name_character(bytes, offset);
}

/* Grows the match outwards from the anchor. Each slash of the root stands for a run of separators. */
static bool match_plain(const struct needle *needle, struct span bytes, size_t at, struct hit *hit)
{
    const char *root = needle->root, *data = bytes.data;
    size_t left = at, right = at;
    char separator = at && data[at - 1] == '#' ? '#' : '/';
    for (size_t i = needle->anchor; i-- > 0;) {
        if (!left || data[--left] != (root[i] == '/' ? separator : root[i]))
            return false;
        while (root[i] == '/' && left && data[left - 1] == separator && at - left < 4096)
            left--;
    }
    for (size_t i = needle->anchor; root[i]; i++) {
        if (right == bytes.size || data[right++] != (root[i] == '/' ? separator : root[i]))
            return false;
        while (root[i] == '/' && right < bytes.size && data[right] == separator)
            right++;
    }
    *hit = (struct hit){left, right - left, separator == '#' ? SPELLED_WITH_HASHES : SPELLED_PLAINLY, root};
    if (separator == '#' && (right == bytes.size || data[right] != '#'))
        return false;
    return ends_a_path(bytes, right) && starts_a_path(bytes, left, root, separator);
}

static bool is_identifier_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* Capitals and underscores are everywhere, so only the whole shape counts: bison's YY_..._INCLUDED, or the
 * linker's _binary_... for an embedded file. */
static bool match_identifier(const struct search *search, const struct needle *mark, struct span bytes,
                             size_t at, struct hit *hit)
{
    size_t left = at;
    while (mark->spelling == SPELLED_AS_GUARD && left && at - left < 4096 &&
           is_identifier_byte(bytes.data[left - 1]))
        left--;
    struct span name = {bytes.data + left, at + 1 - left};
    const char *start = mark->spelling == SPELLED_AS_GUARD ? span_find(name, "YY_") : NULL;
    struct span after = span_from(bytes, at + mark->text.size);
    *hit = (struct hit){0};
    vec_each(needle, &search->identifiers) {
        const char *found =
            needle->spelling != mark->spelling ? NULL
            : start ? span_find(span_from(name, (size_t)(start - name.data)), needle->text.data)
            : mark->spelling == SPELLED_AS_SYMBOL && span_starts(after, needle->text.data) ? after.data
                                                                                           : NULL;
        if (found && needle->text.size > hit->length)
            *hit =
                (struct hit){(size_t)(found - bytes.data), needle->text.size, needle->spelling, needle->root};
    }
    return hit->length > 0;
}

/* Narrows the text on both sides, so that the rules for plain text apply. */
static bool match_wide(const struct needle *needle, struct span bytes, size_t at, struct hit *hit)
{
    enum { CONTEXT = 64 };
    size_t unit = needle->unit, end = at + (needle->text.size + unit - 1) / unit * unit, count = 0;
    char before[CONTEXT], after[2] = "";
    while (count < CONTEXT && at >= (count + 1) * unit && !bytes.data[at - (count + 1) * unit + 1]) {
        count++;
        before[CONTEXT - count] = bytes.data[at - count * unit];
    }
    size_t more = 0;
    for (; more < 2 && end + more * unit < bytes.size; more++)
        after[more] = bytes.data[end + more * unit];
    *hit = (struct hit){at, needle->text.size, needle->spelling, needle->root};
    return starts_a_path((struct span){before + CONTEXT - count, count}, count, needle->root, '/') &&
           ends_a_path((struct span){after, more}, 0);
}

/* True if the byte before `at` ends x86-64's opcode for a move of eight immediate bytes. */
static bool follows_movabs(struct span bytes, size_t at)
{
    return at >= 2 && ((uint8_t)bytes.data[at - 2] & 0xfe) == 0x48 &&
           ((uint8_t)bytes.data[at - 1] & 0xf8) == 0xb8;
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
        uint8_t before = start ? (uint8_t)bytes.data[start - 1] : 0;
        if (overlap < offset && overlap < 2 * (size_t)PIECE &&
            (follows_movabs(bytes, start) || at % PIECE <= overlap ||
             (overlap + size <= 4 && before && !isalpha(before))))
            return true;
    }
    return false;
}

/* An inlined strcpy keeps the start of a path in one place, and the rest in operands. */
static bool match_pieces(const struct needle *needle, struct span bytes, size_t at, struct hit *hit,
                         unsigned *tries)
{
    enum { NEARBY = 64 };
    size_t same = 0, size = needle->text.size;
    while (same < size && at + same < bytes.size && bytes.data[at + same] == needle->root[same])
        same++;
    size_t whole = same / PIECE * PIECE;
    bool in_code = follows_movabs(bytes, at);
    if (same == size || same > whole + 1 || (!in_code && at % PIECE) || ++*tries > MOST_PIECE_TRIES)
        return false;
    *hit = (struct hit){at, whole, SPELLED_IN_PIECES, needle->root};
    struct span after = span_from(bytes, at + whole);
    /* Too little may be left to look for everywhere. Then the cut must not be the end of a shorter path. */
    if (size < whole + 4 && in_code)
        return span_find((struct span){after.data, after.size < NEARBY ? after.size : NEARBY},
                         needle->root + whole);
    if (size < whole + 4)
        return whole > PIECE && (!after.size || (!isgraph((unsigned char)after.data[0]) &&
                                                 (after.data[0] || needle->root[whole] != '/')));
    for (; whole + 4 <= size; whole += PIECE)
        if (!has_lone_piece(bytes, needle->root, whole, size - whole < PIECE ? size - whole : PIECE) &&
            !has_lone_piece(bytes, needle->root, whole, 4))
            return false;
    return true;
}

struct pass {
    const struct search *search;
    struct span bytes;
    unsigned piece_tries;
    hits found;
};

static void check(struct pass *pass, const struct needle *needle, size_t at)
{
    struct span bytes = pass->bytes;
    struct hit hit;
    if (bytes.size - at < needle->anchor_size ||
        memcmp(bytes.data + at, needle->text.data + needle->anchor, needle->anchor_size) != 0)
        return;
    if (needle->spelling == SPELLED_PLAINLY     ? match_plain(needle, bytes, at, &hit)
        : !needle->root                         ? match_identifier(pass->search, needle, bytes, at, &hit)
        : needle->spelling == SPELLED_IN_PIECES ? match_pieces(needle, bytes, at, &hit, &pass->piece_tries)
                                                : match_wide(needle, bytes, at, &hit))
        vec_push(&pass->found, hit);
}

static void check_common(struct pass *pass, size_t from, size_t to)
{
    const char *data = pass->bytes.data, *end = data + (to < pass->bytes.size ? to : to - 1);
    for (const char *at = data + from; (at = memchr(at, '/', (size_t)(end - at))); at++)
        if (pass->search->starts_common[(uint8_t)at[1]])
            vec_each(needle, &pass->search->common)
                if (needle->root[1] == at[1])
                    check(pass, needle, (size_t)(at + 1 - data));
}

#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define WIDEST_VECTORS
#endif

/* The first offset, in steps of LANES and before `end`, at which a lane may start the needle's anchor. */
WIDEST_VECTORS static size_t next_candidates(const struct needle *needle, const char *data, size_t at,
                                             size_t end)
{
    const char *anchor = needle->text.data + needle->anchor;
    size_t last = needle->anchor_size - 1, middle = last / 2 / needle->unit * needle->unit;
    lanes a = (lanes){0} + anchor[0], b = (lanes){0} + anchor[middle], c = (lanes){0} + anchor[last];
    for (; at < end; at += LANES) {
        const char *here = data + at;
        lane_words any = (lane_words)((*(const lanes *)here == a) & (*(const lanes *)(here + middle) == b) &
                                      (*(const lanes *)(here + last) == c));
        if (any[0] | any[1] | any[2] | any[3])
            break;
    }
    return at;
}

static int by_place(const void *a, const void *b)
{
    const struct hit *first = a, *second = b;
    return first->offset != second->offset ? ORDER(first->offset, second->offset)
                                           : ORDER(second->length, first->length);
}

void search_run(const struct search *search, struct span bytes, bool pieces, hits *found)
{
    enum { BLOCK = 16384 }; /* Stays in the first-level cache while each needle takes its turn. */
    struct pass pass = {search, bytes, 0, {0}};
    size_t safe =
        bytes.size > search->reach + LANES ? (bytes.size - search->reach - LANES) / LANES * LANES : 0;
    for (size_t block = 0; block < bytes.size; block += BLOCK) {
        size_t end = bytes.size - block < BLOCK ? bytes.size : block + BLOCK;
        vec_each(needle, &search->needles) {
            if (needle->spelling == SPELLED_IN_PIECES && !pieces)
                continue;
            for (size_t at = block;
                 (at = next_candidates(needle, bytes.data, at, end < safe ? end : safe)) < end;)
                for (size_t stop = end - at < LANES ? end : at + LANES; at < stop; at++)
                    if (bytes.data[at] == needle->text.data[needle->anchor])
                        check(&pass, needle, at);
        }
        if (search->common.count)
            check_common(&pass, block, end);
    }
    hits all = pass.found;
    vec_sort(&all, by_place);
    size_t covered = 0;
    vec_each(hit, &all) {
        if (hit->offset < covered)
            continue;
        vec_push(found, *hit);
        covered = hit->offset + hit->length;
    }
    pool_free(all.at);
}

static bool is_text(char byte)
{
    return (unsigned char)byte >= ' ' || byte == '\t' || byte == '\033';
}

const char *search_excerpt(struct span bytes, const struct hit *hit, size_t *start)
{
    size_t unit = hit->spelling == SPELLED_IN_UTF16 ? 2 : hit->spelling == SPELLED_IN_UTF32 ? 4 : 1;
    size_t left = hit->offset, right = left + (hit->length + unit - 1) / unit * unit;
    struct buffer text = {0};
    *start = left;
    if (hit->spelling == SPELLED_IN_PIECES)
        return text_format("%.*s...", (int)hit->length, hit->root);
    if (unit > 1) {
        buffer_text(&text, hit->root);
    } else {
        while (left && hit->offset - left < LONGEST_EXCERPT / 4 && is_text(bytes.data[left - 1]))
            left--;
        buffer_add(&text, bytes.data + left, right - left);
    }
    for (size_t count = 0; right < bytes.size && count < LONGEST_EXCERPT && is_text(bytes.data[right]);
         right += unit, count++)
        buffer_byte(&text, bytes.data[right]);
    *start = left;
    return text.data;
}
