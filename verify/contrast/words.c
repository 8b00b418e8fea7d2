#include "verify/contrast/words.h"

#include "audit/cause.h"
#include "common/os/path.h"
#include "common/project/map.h"

#include <ctype.h>

enum { MOST_WORDS = 1 << 19, MOST_COMPARED = 64 << 20, SHORTEST_WORD = 4, LONGEST_SHOWN = 120 };

/* What a pair of differing strings looks like. */
static const struct {
    const char *globs;
    const struct reason *reason;
} looks[] = {
    {".gnu.lto_* *_GLOBAL__[NF]_* *_GLOBAL__sub_*", &reason_seed},
    {"*[0-9]:[0-5][0-9]:[0-6][0-9]* *20[0-9][0-9]-[01][0-9]-[0-3][0-9]* "
     "*[JFMASOND][a-u][a-z]?[[:blank:]0-3][0-9]?20[0-9][0-9]*",
     &reason_date},
    {"1[6-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]* "
     "*[!0-9a-f]1[6-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*",
     &reason_date},
    {"cc??????.* */cc??????.* */tmp.??????*", &reason_temporary},
};

/* What counts as a word. Binary data holds runs of letters by chance, but hardly ever between two NULs. */
enum reading { AS_LINES, AS_LETTERS, AS_C_STRINGS };

static bool is_letter(char byte)
{
    return (unsigned char)byte >= ' ' || byte == '\t';
}

static bool is_text(struct span bytes)
{
    for (size_t at = 0; at < bytes.size; at++)
        if (!is_letter(bytes.data[at]) && !isspace((unsigned char)bytes.data[at]) && bytes.data[at] != '\033')
            return false;
    const char *start = text_copy(bytes.data, smaller(bytes.size, 1 << 12));
    for (size_t step; strnlen(start, 4) > 3; start += step)
        if (!(step = text_utf8_length(start)))
            return false;
    return true;
}

static bool is_c_string(struct span bytes, size_t at, size_t length)
{
    const char *word = text_copy(bytes.data + at, length);
    if (at && bytes.data[at - 1] && bytes.data[at - 1] != '\n')
        return false;
    if (at + length < bytes.size && bytes.data[at + length] && bytes.data[at + length] != '\n')
        return false;
    for (size_t step; *word; word += step)
        if (!(step = text_utf8_length(word)))
            return false;
    return true;
}

/* The root is taken out of each. */
static strings words_of(struct span bytes, const char *root, enum reading reading)
{
    size_t shortest = SHORTEST_WORD;
    if (reading == AS_LINES)
        shortest = 1;
    strings words = {0};
    map rules = {0};
    if (root) {
        vec_push(&rules, (struct rule){path_directory(root), "..", .plain_prefix = true});
        vec_push(&rules, (struct rule){root, ".", .plain_prefix = true});
    }
    for (size_t at = 0, length; at < bytes.size && words.count < MOST_WORDS; at += length + 1) {
        for (length = 0; at + length < bytes.size && is_letter(bytes.data[at + length]);)
            length++;
        if (length < shortest)
            continue;
        if (reading != AS_C_STRINGS || is_c_string(bytes, at, length))
            vec_push(&words, map_text(&rules, text_copy(bytes.data + at, length)));
    }
    return words;
}

/* Without the words that both start and end with, and of bounded size. */
static void narrow(const struct span bytes[2], struct span parts[2])
{
    size_t shorter = bytes[0].size < bytes[1].size ? bytes[0].size : bytes[1].size, head = 0, tail = 0;
    for (size_t at = 0; at < shorter && bytes[0].data[at] == bytes[1].data[at]; at++)
        if (!bytes[0].data[at] || bytes[0].data[at] == '\n')
            head = at + 1;
    for (size_t back = 1; back <= shorter - head; back++) {
        char byte = bytes[0].data[bytes[0].size - back];
        if (byte != bytes[1].data[bytes[1].size - back])
            break;
        if (!byte || byte == '\n')
            tail = back;
    }
    for (int side = 0; side < 2; side++) {
        size_t size = bytes[side].size - head - tail;
        parts[side] = (struct span){bytes[side].data + head, size < MOST_COMPARED ? size : MOST_COMPARED};
    }
}

static void drop_shared(strings *words, const strings *others)
{
    size_t kept = 0, at = 0;
    vec_each(word, words) {
        while (at < others->count && strcmp(others->at[at], *word) < 0)
            at++;
        if (at < others->count && text_equal(others->at[at], *word))
            at++;
        else
            words->at[kept++] = *word;
    }
    words->count = kept;
}

/* Gives the words of each side that the other lacks. Returns whether both had the same ones in the same
 * order. */
static bool find_own_words(const struct inquiry *inquiry, const struct span parts[2], enum reading reading,
                           strings words[2])
{
    strings first = {0};
    for (int side = 0; side < 2; side++)
        words[side] = words_of(parts[side], inquiry->sides->roots[side], reading);
    bool same_order = text_equal(strings_join(&words[0], "\n"), strings_join(&words[1], "\n"));
    strings_sort(&words[0]);
    strings_sort(&words[1]);
    strings_append(&first, &words[0]);
    drop_shared(&words[0], &words[1]);
    drop_shared(&words[1], &first);
    return same_order;
}

static const char *first_like(const strings *words, const char *globs)
{
    vec_each(word, words)
        if (cause_matches(globs, *word))
            return text_copy(*word, strnlen(*word, LONGEST_SHOWN));
    return NULL;
}

static bool same_bytes_in_any_order(const struct span bytes[2])
{
    ptrdiff_t balance[256] = {0};
    for (int side = 0; side < 2; side++)
        for (size_t i = 0; i < bytes[side].size; i++)
            balance[(uint8_t)bytes[side].data[i]] += side ? 1 : -1;
    return memcmp(balance, (ptrdiff_t[256]){0}, sizeof balance) == 0;
}

/* True if the first difference lies in a word that is an absolute path on both sides. */
static bool differ_in_a_path(const char *one, const char *two)
{
    size_t start = 0;
    for (size_t at = 0; one[at] && one[at] == two[at]; at++)
        if (strchr(" \t\"'=", one[at]))
            start = at + 1;
    return one[start] == '/' && two[start] == '/';
}

static bool find_looks(const struct inquiry *inquiry, const char *section, const strings words[2])
{
    bool found = false;
    for (size_t i = 0; i < COUNT(looks); i++) {
        const char *one = first_like(&words[0], looks[i].globs), *two = first_like(&words[1], looks[i].globs);
        if (!one || !two)
            continue;
        inquiry_add(inquiry, (struct contrast){looks[i].reason, .section = section, one, two});
        found = true;
    }
    return found;
}

static bool show_own_words(const struct inquiry *inquiry, const char *section, const strings words[2])
{
    const char *one = first_like(&words[0], NULL), *two = first_like(&words[1], NULL);
    if (!one || !two)
        return false;
    inquiry_add(inquiry, (struct contrast){differ_in_a_path(one, two) ? &reason_path : &reason_text,
                                           .section = section, one, two});
    return true;
}

bool words_compare(const struct inquiry *inquiry, const char *section, const struct span bytes[2])
{
    bool are_texts = !section && is_text(bytes[0]) && is_text(bytes[1]);
    strings words[2];
    struct span parts[2];
    narrow(bytes, parts);
    bool same_order = find_own_words(inquiry, parts, are_texts ? AS_LINES : AS_LETTERS, words);
    if (find_looks(inquiry, section, words))
        return true;
    if (are_texts && !same_order && words[0].count + words[1].count == 0) {
        inquiry_add(inquiry, (struct contrast){.reason = &reason_order});
        return true;
    }
    if (inquiry->leaks)
        return false;
    if (are_texts)
        return show_own_words(inquiry, section, words);
    if (same_bytes_in_any_order(bytes)) {
        bool is_split_strings = section && text_equal(section, ".debug_str.dwo");
        inquiry_add(inquiry, (struct contrast){is_split_strings ? &reason_split_order : &reason_order,
                                               .section = section});
        return true;
    }
    if (!section)
        return false;
    find_own_words(inquiry, parts, AS_C_STRINGS, words);
    return show_own_words(inquiry, section, words);
}
