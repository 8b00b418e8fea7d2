/* The pass over the bytes, which decides whether a needle's anchor is part of a path. */
#include "common/search/search.h"

#include "common/os/path.h"
#include "common/project/map.h"
#include "common/search/needles.h"
#include "common/search/pieces.h"

#include <ctype.h>
#include <strings.h>

enum { LONGEST_RUN = 4096, LONGEST_INDENT = 100 };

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
    if (!strchr(root + 1, '/'))
        return false;
    return !in_path || after_file;
}

static bool ends_a_path(struct span bytes, size_t offset)
{
    if (offset < bytes.size && bytes.data[offset] == '.') {
        if (offset + 1 == bytes.size)
            return true;
        if (name_character(bytes, offset + 1))
            return false;
        return bytes.data[offset + 1] != '/';
    }
    if (offset < bytes.size && span_starts(span_from(bytes, offset), "\\-"))
        return false;
    if (offset >= bytes.size)
        return true;
    return !name_character(bytes, offset);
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
    if (edge->goes_left)
        edge->at = edge->at - size;
    else
        edge->at = edge->at + size;
    return true;
}

/* A help text may be folded after a hyphen, and its next line indented. */
static void take_fold(struct edge *edge)
{
    struct edge ahead = *edge;
    bool has_break = false;
    for (size_t run = 0; run < LONGEST_INDENT; run++) {
        if (take(&ahead, "\n", 1, false))
            has_break = true;
        else if (!take(&ahead, " ", 1, false) && !take(&ahead, "\t", 1, false) &&
                 !take(&ahead, "\r", 1, false))
            break;
    }
    if (has_break)
        *edge = ahead;
}

/* roff, shells and patterns put a backslash before punctuation. roff also has \& for nothing. */
static bool take_punctuation(struct edge *edge, const char *character)
{
    struct edge ahead = *edge;
    bool may_fold = *character == '-';
    if (may_fold && ahead.goes_left)
        take_fold(&ahead);
    if (!take(&ahead, (char[]){'\\', '&', *character}, 3, false) &&
        !take(&ahead, (char[]){'\\', *character}, 2, false) && !take(&ahead, character, 1, false))
        return false;
    if (may_fold && !ahead.goes_left && character[1])
        take_fold(&ahead);
    *edge = ahead;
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
        if (run)
            return true;
        return in_name && !isalnum((unsigned char)character[edge->goes_left ? 1 : -1]);
    }
    if (form->spelling == SPELLED_PLAINLY && byte < 0x80 && !isalnum(byte) &&
        take_punctuation(edge, character))
        return true;
    if (take(edge, character, 1, in_name || form->needs_drive || form->spelling == SPELLED_WITH_BACKSLASHES))
        return true;
    if (isalnum(byte))
        return false;
    return take(edge, (char[]){'%', digits[byte >> 4], digits[byte & 15]}, 3, true);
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
    if (words > 2)
        return true;
    if (words != 2 || !stands_out)
        return false;
    return end < bytes.size && bytes.data[end] == '_';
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
    if (strings_split(root, "/").count <= 2)
        return false;
    return span_starts(span_from(bytes, right->at), "_");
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
    if (ends_a_path(bytes, right.at))
        return true;
    return needle->kind == NEEDLE_ROOT && may_run_on(pass, hit);
}

static bool match_narrow(struct pass *pass, const struct needle *needle, size_t at, struct hit *hit)
{
    /* An anchor that starts with a separator has settled the form. */
    size_t count = 3;
    if (needle->anchor)
        count = COUNT(forms);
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
    const char *start = NULL;
    if (mark->spelling == SPELLED_AS_GUARD)
        start = span_find(name, "YY_");
    struct span after = span_from(bytes, at + mark->text.size);
    *hit = (struct hit){0};
    vec_each(needle, &search->identifiers) {
        const char *found = NULL;
        if (needle->spelling == mark->spelling) {
            if (start)
                found = span_find(span_from(name, (size_t)(start - name.data)), needle->text.data);
            else if (mark->spelling == SPELLED_AS_SYMBOL && span_starts(after, needle->text.data))
                found = after.data;
            else
                found = NULL;
        }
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
    if (!starts_a_path((struct span){before + CONTEXT - count, count}, count, needle->root, '/'))
        return false;
    return ends_a_path((struct span){after, more}, 0);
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
        return pass->wants_pieces && search_match_pieces(needle, bytes, at, hit, &pass->piece_tries);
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
