#include "common/search.h"

#include "common/encoding.h"
#include "common/map.h"
#include "common/path.h"
#include "common/prefilter.h"

#include <ctype.h>
#include <strings.h>

enum { PIECE = 8, LONGEST_EXCERPT = 400, MOST_PIECE_TRIES = 16, LONGEST_RUN = 4096 };

/* The prefilter's groups. The marks share those that are left. */
enum { GROUP_NARROW, GROUP_WIDE, GROUP_FIXED_TEXT, FIRST_GROUP_OF_MARKS };

enum needle_kind { NEEDLE_ROOT, NEEDLE_COMMON, NEEDLE_WIDE, NEEDLE_PIECES, NEEDLE_NAME_PART, NEEDLE_MARK };

/* One pass looks for every needle's anchor, and the rest is checked only there. A root's anchor is its
 * longest run of letters and digits, which no narrow spelling disturbs. */
struct needle {
    enum needle_kind kind;
    const char *root;
    enum spelling spelling;
    struct span text; /* Little-endian. Big-endian text holds the same bytes, less its last zeros. */
    size_t unit, anchor, anchor_size;
};

struct search {
    VEC(struct needle) needles;
    VEC(struct needle) identifiers; /* Tried only in a name that has one of the parts. */
    struct prefilter filter;
    unsigned marks;
};

/* What stands for a root's slashes. */
static const struct form {
    const char *separator;
    enum spelling spelling;
    char in_other_path; /* What a component follows, if the match is only the tail of a path. */
    bool needs_drive;   /* Windows' paths come in any letter case. */
} forms[] = {
    {"/", SPELLED_PLAINLY, '/', false},
    {"/", SPELLED_PLAINLY, '/', true},
    {"\\", SPELLED_WITH_BACKSLASHES, '\\', false},
    {"#", SPELLED_WITH_HASHES, '#', false},
    {"\\/", SPELLED_WITH_ESCAPES, '/', false},
    {"%2F", SPELLED_WITH_ESCAPES, '\177', false},
    {"_", SPELLED_AS_IDENTIFIER, '_', false},
};

static struct span widen(const char *root, size_t unit)
{
    struct buffer out = {0};
    struct span text = span_of(root);
    bool done = encoding_convert(text, ENCODING_UTF8, unit == 2 ? ENCODING_UTF16LE : ENCODING_UTF32LE, &out);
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
    vec_push(&search->identifiers,
             (struct needle){NEEDLE_ROOT, root, SPELLED_AS_GUARD, buffer_span(&guard), 1, 0, 0});
    vec_push(&search->identifiers,
             (struct needle){NEEDLE_ROOT, root, SPELLED_AS_SYMBOL, buffer_span(&symbol), 1, 0, 0});
}

static struct span anchor_of(const struct needle *needle)
{
    return (struct span){needle->text.data + needle->anchor, needle->anchor_size};
}

static void add_needle(struct search *search, struct needle needle, unsigned group)
{
    if (!needle.anchor_size)
        needle.anchor_size = needle.text.size;
    prefilter_add(&search->filter, search->needles.count % PREFILTER_IDS, group, anchor_of(&needle),
                  needle.kind == NEEDLE_ROOT);
    vec_push(&search->needles, needle);
}

static void add_root(struct search *search, const char *root)
{
    struct needle plain = {NEEDLE_ROOT, root, SPELLED_PLAINLY, span_of(root), 1, 0, 0};
    for (size_t at = 0, length = 0; root[at]; at++) {
        length = isalnum((unsigned char)root[at]) ? length + 1 : 0;
        if (length && length >= plain.anchor_size) {
            plain.anchor = at + 1 - length;
            plain.anchor_size = length;
        }
    }
    const char *backslashed = span_replace(span_of(root), "/", "\\").data;
    add_needle(search, plain, GROUP_NARROW);
    add_identifiers(search, root);
    add_needle(search, (struct needle){NEEDLE_WIDE, root, SPELLED_IN_UTF16, widen(root, 2), 2, 0, 0},
               GROUP_WIDE);
    add_needle(search, (struct needle){NEEDLE_WIDE, root, SPELLED_IN_UTF32, widen(root, 4), 4, 0, 0},
               GROUP_WIDE);
    if (strchr(root + 1, '/'))
        add_needle(search,
                   (struct needle){NEEDLE_WIDE, root, SPELLED_IN_UTF16, widen(backslashed, 2), 2, 0, 0},
                   GROUP_WIDE);
    if (strlen(root) > PIECE)
        add_needle(search,
                   (struct needle){NEEDLE_PIECES, root, SPELLED_IN_PIECES, span_of(root), 1, 0, PIECE},
                   GROUP_FIXED_TEXT);
}

struct search *search_new(const strings *roots)
{
    struct search *search = pool_alloc(1, sizeof *search);
    add_needle(search,
               (struct needle){NEEDLE_NAME_PART, NULL, SPELLED_AS_GUARD, span_of("_INCLUDED"), 1, 0, 0},
               GROUP_FIXED_TEXT);
    add_needle(search,
               (struct needle){NEEDLE_NAME_PART, NULL, SPELLED_AS_SYMBOL, span_of("_binary_"), 1, 0, 0},
               GROUP_FIXED_TEXT);
    vec_each(root, roots)
        if ((*root)[strspn(*root, "/")])
            add_root(search, *root);
    return search;
}

void search_add_common(struct search *search, const strings *directories)
{
    vec_each(directory, directories) {
        struct needle needle = {NEEDLE_COMMON,
                                *directory,
                                SPELLED_PLAINLY,
                                span_of(*directory),
                                1,
                                0,
                                1 + strcspn(*directory + 1, "/")};
        add_needle(search, needle, GROUP_FIXED_TEXT);
        needle.text = span_replace(needle.text, "/", "\\");
        add_needle(search, needle, GROUP_FIXED_TEXT);
        add_identifiers(search, *directory);
    }
}

void search_add_mark(struct search *search, struct span mark)
{
    unsigned group = FIRST_GROUP_OF_MARKS + search->marks++ % (PREFILTER_GROUPS - FIRST_GROUP_OF_MARKS);
    add_needle(search, (struct needle){.kind = NEEDLE_MARK, .text = mark}, group);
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
    /* One letter may be an escape, as in \n, or a drive, as MSYS writes it. */
    if (before.size == 1 && start && separator == '/') {
        if (bytes.data[start - 1] == '\\' && strchr("nrt", before.data[0]))
            return true;
        if (in_path && text_after(root, "/Users/"))
            return true;
    }
    /* Rust and Go keep strings end to end, so a file's name may come right before. */
    bool after_file = text_among(path_extension(text_copy(before.data, before.size)), ". .rs .go");
    return strchr(root + 1, '/') && (!in_path || after_file);
}

static bool ends_a_path(struct span bytes, size_t offset)
{
    if (offset < bytes.size && bytes.data[offset] == '.')
        return offset + 1 == bytes.size ||
               (!name_character(bytes, offset + 1) && bytes.data[offset + 1] != '/');
    return offset >= bytes.size || !name_character(bytes, offset);
}

/* One end of a match, which grows away from the anchor. */
struct edge {
    struct span bytes;
    size_t at;
    bool goes_left;
};

static bool take(struct edge *edge, const char *text, size_t size, bool any_case)
{
    if ((edge->goes_left ? edge->at : edge->bytes.size - edge->at) < size)
        return false;
    const char *there = edge->bytes.data + edge->at - (edge->goes_left ? size : 0);
    if (any_case ? strncasecmp(there, text, size) != 0 : memcmp(there, text, size) != 0)
        return false;
    edge->at = edge->goes_left ? edge->at - size : edge->at + size;
    return true;
}

static bool take_character(struct edge *edge, const struct form *form, const char *character)
{
    static const char digits[] = "0123456789ABCDEF";
    bool in_name = form->spelling == SPELLED_AS_IDENTIFIER;
    uint8_t byte = (uint8_t)*character;
    if (byte == '/' || (in_name && !isalnum(byte))) {
        size_t run = 0;
        while (run < LONGEST_RUN && take(edge, form->separator, strlen(form->separator), true))
            run++;
        /* In a name, one underscore may stand for several bytes. */
        return run || (in_name && !isalnum((unsigned char)character[edge->goes_left ? 1 : -1]));
    }
    if (take(edge, character, 1, in_name || form->needs_drive || form->spelling == SPELLED_WITH_BACKSLASHES))
        return true;
    return !isalnum(byte) && take(edge, (char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3, true);
}

static bool is_identifier_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

/* A few common words joined by underscores are anyone's name, so the fewer the root has, the more must the
 * name look like a path. */
static bool is_telling_identifier(const char *root, struct span bytes, struct hit *hit)
{
    size_t words = 0, start = hit->offset, end = start + hit->length;
    for (const char *at = root + 1; *at; at++)
        words += isalnum((unsigned char)*at) && !isalnum((unsigned char)at[-1]);
    while (hit->length > 1 && bytes.data[hit->offset + 1] == '_') {
        hit->offset++;
        hit->length--;
    }
    if (end < bytes.size && isalnum((unsigned char)bytes.data[end]))
        return false;
    bool stands_out = hit->offset > start || !start || !isalnum((unsigned char)bytes.data[start - 1]);
    return words > 2 || (words == 2 && stands_out && end < bytes.size && bytes.data[end] == '_');
}

static bool follows_drive(struct span bytes, size_t at)
{
    if (at < 2 || bytes.data[at - 1] != ':' || !isalpha((unsigned char)bytes.data[at - 2]))
        return false;
    return at == 2 || !is_identifier_byte(bytes.data[at - 3]);
}

struct pass {
    const struct search *search;
    struct span bytes;
    bool wants_pieces;
    unsigned piece_tries;
    bool knows_language, joins_strings;
    hits found;
    offsets *marks;
};

/* In a program of Rust or Go, no byte ends a string, so any letter may follow a root. */
static bool may_run_on(struct pass *pass, const struct hit *hit)
{
    if (!pass->wants_pieces || hit->spelling != SPELLED_PLAINLY || !strchr(hit->root + 1, '/'))
        return false;
    if (!pass->knows_language)
        pass->joins_strings =
            span_find(pass->bytes, "library/core/src/") || span_find(pass->bytes, "\xff Go buildinf:");
    pass->knows_language = true;
    return pass->joins_strings;
}

/* A name such as HOME_ADA_X_CONFIG_H has nothing for the first slash. */
static bool starts_name(struct span bytes, const struct edge *left, const struct edge *right,
                        const char *root)
{
    if (left->at && is_identifier_byte(bytes.data[left->at - 1]))
        return false;
    return strings_split(root, "/").count > 2 && span_starts(span_from(bytes, right->at), "_");
}

static bool match_form(struct pass *pass, const struct needle *needle, const struct form *form, size_t at,
                       struct hit *hit)
{
    const char *root = needle->root;
    struct span bytes = pass->bytes;
    struct edge left = {bytes, at, true}, right = {bytes, at, false};
    size_t untaken = needle->anchor;
    while (untaken && take_character(&left, form, root + untaken - 1))
        untaken--;
    if (untaken > (form->spelling == SPELLED_AS_IDENTIFIER))
        return false;
    for (size_t i = needle->anchor; root[i]; i++)
        if (!take_character(&right, form, root + i))
            return false;
    *hit = (struct hit){left.at, right.at - left.at, form->spelling, root};
    if (untaken)
        return starts_name(bytes, &left, &right, root);
    if (form->spelling == SPELLED_AS_IDENTIFIER)
        return is_telling_identifier(root, bytes, hit);
    if (form->spelling == SPELLED_WITH_HASHES && !span_starts(span_from(bytes, right.at), "#"))
        return false;
    /* Without a drive, one word after a backslash is more likely an escape or a command. */
    bool needs_drive =
        form->needs_drive || (form->spelling == SPELLED_WITH_BACKSLASHES && !strchr(root + 1, '/'));
    if (needs_drive && !follows_drive(bytes, left.at))
        return false;
    if (!starts_a_path(bytes, left.at, root, form->in_other_path))
        return false;
    return ends_a_path(bytes, right.at) || (needle->kind == NEEDLE_ROOT && may_run_on(pass, hit));
}

static bool match_narrow(struct pass *pass, const struct needle *needle, size_t at, struct hit *hit)
{
    /* An anchor that starts with a separator has settled the form. */
    size_t count = needle->anchor ? COUNT(forms) : 3;
    for (size_t i = 0; i < count; i++)
        if (match_form(pass, needle, &forms[i], at, hit))
            return true;
    return false;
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

static bool match(struct pass *pass, const struct needle *needle, size_t at, struct hit *hit)
{
    struct span bytes = pass->bytes, anchor = anchor_of(needle);
    if (!take(&(struct edge){bytes, at, false}, anchor.data, anchor.size, needle->kind == NEEDLE_ROOT))
        return false;
    switch (needle->kind) {
    case NEEDLE_WIDE:
        return match_wide(needle, bytes, at, hit);
    case NEEDLE_PIECES:
        return pass->wants_pieces && match_pieces(needle, bytes, at, hit, &pass->piece_tries);
    case NEEDLE_NAME_PART:
        return match_identifier(pass->search, needle, bytes, at, hit);
    case NEEDLE_MARK:
        if (pass->marks)
            vec_push(pass->marks, at);
        return false;
    default:
        return match_narrow(pass, needle, at, hit);
    }
}

static int by_place(const void *a, const void *b)
{
    const struct hit *first = a, *second = b;
    if (first->offset != second->offset)
        return ORDER(first->offset, second->offset);
    if (first->length != second->length)
        return ORDER(second->length, first->length);
    return ORDER(first->spelling, second->spelling);
}

void search_run(const struct search *search, struct span bytes, bool pieces, hits *found)
{
    search_run_marked(search, bytes, pieces, found, NULL);
}

bool search_run_marked(const struct search *search, struct span bytes, bool pieces, hits *found,
                       offsets *marks)
{
    struct pass pass = {search, bytes, pieces, .marks = marks};
    struct hit next;
    uint64_t ids = 0;
    for (size_t at = 0; (at = prefilter_next(&search->filter, bytes, at, &ids)) < bytes.size; at++)
        for (; ids && pass.found.count < SEARCH_MOST_HITS; ids &= ids - 1)
            for (size_t i = (size_t)__builtin_ctzll(ids); i < search->needles.count; i += PREFILTER_IDS)
                if (match(&pass, &search->needles.at[i], at, &next))
                    vec_push(&pass.found, next);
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
    return all.count < SEARCH_MOST_HITS;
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
