#include "common/search/needles.h"

#include "common/base/encoding.h"
#include "common/os/path.h"
#include "common/project/roots.h"

#include <ctype.h>

/* The prefilter's groups. Most marks share those that are left. */
enum { GROUP_NARROW, GROUP_WIDE, GROUP_FIXED_TEXT, GROUP_SHORT_MARKS, FIRST_SHARED_GROUP };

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
        if (isalnum((unsigned char)root[at]))
            length = length + 1;
        else
            length = 0;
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
    /* Every pinned program holds the first piece of the place, so that piece says nothing of another name. */
    bool starts_as_place =
        strncmp(root, ROOTS_PINNED_PLACE, PIECE) == 0 && !path_inside(root, ROOTS_PINNED_PLACE);
    if (strlen(root) > PIECE && !starts_as_place)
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

/* Blurred with others, a short mark or one with zeros would fit much of any program. */
static unsigned group_for_mark(struct search *search, struct span mark)
{
    if (mark.size <= 2)
        return GROUP_SHORT_MARKS;
    if (!mark.data[1])
        return GROUP_WIDE;
    return FIRST_SHARED_GROUP + search->marks++ % (PREFILTER_GROUPS - FIRST_SHARED_GROUP);
}

void search_add_mark(struct search *search, struct span mark)
{
    add_needle(search, (struct needle){.kind = NEEDLE_MARK, .text = mark}, group_for_mark(search, mark));
}
