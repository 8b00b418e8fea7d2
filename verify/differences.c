#include "verify/differences.h"

#include "audit/cause.h"
#include "common/map.h"
#include "common/path.h"
#include "formats/elf/elf.h"

#include <archive.h>
#include <archive_entry.h>

enum {
    SHORTEST_WORD = 4,
    LONGEST_SHOWN = 120,
    MOST_REASONS = 5,
    DEEPEST_ARCHIVE = 4,
    LARGEST_UNPACKED = 256 << 20
};

#define UNDER_FIXED "build under rbpath run --at /build/src"

static const struct reason
    date = {"date", "a date or time", "set SOURCE_DATE_EPOCH, and take the date from it"},
    archive_date = {"date", "a date or owner in an archive",
                    "use ar D, gzip -n, or tar --mtime --owner=0 --group=0"},
    seed = {"random-seed", "names made from a random seed", "build with CC=rbcc, or pass -frandom-seed"},
    temporary = {"temporary-name", "the name of a temporary file",
                 "build with CC=rbcc, or compile and link in separate steps"},
    order = {"order", "the same rows in another order",
             "sort the generator's input, such as a directory listing, under LC_ALL=C"},
    text = {"text", "different text",
            "find the step that writes it, as --keep leaves both trees; if it hashes a path, " UNDER_FIXED},
    data = {"data", "different bytes",
            "if the build hashes its directory, " UNDER_FIXED
            "; else run diffoscope on the trees that --keep leaves"},
    missing = {"missing", "only one build made it",
               "look for a name that holds a date or a random part; if it comes from a path, " UNDER_FIXED},
    mode = {"mode", "different permissions", "set them explicitly"};

/* What a pair of differing strings looks like. */
static const struct {
    const char *globs;
    const struct reason *reason;
} looks[] = {
    {".gnu.lto_* *_GLOBAL__[NF]_* *_GLOBAL__sub_*", &seed},
    {"*[0-9]:[0-5][0-9]:[0-6][0-9]* *20[0-9][0-9]-[01][0-9]-[0-3][0-9]* "
     "*[JFMASOND][a-u][a-z]?[[:blank:]0-3][0-9]?20[0-9][0-9]*",
     &date},
    {"1[6-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]* "
     "*[!0-9a-f]1[6-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9][0-9]*",
     &date},
    {"cc??????.* */cc??????.* */tmp.??????*", &temporary},
};

/* These only follow from a difference elsewhere. */
static const char consequences[] =
    ".note.gnu.build-id .gnu_debuglink .symtab .rel* .eh_frame* .gnu.hash .hash .dynsym .dynamic";

struct search_state {
    const char *const *roots;
    const char *member;
    bool leaks;
    int depth;
    contrasts *out;
};

static void compare(struct search_state state, const struct span bytes[2]);

static void add(const struct search_state *state, struct contrast contrast)
{
    vec_each(present, state->out)
        if (present->reason == contrast.reason)
            return;
    contrast.member = state->member;
    if (state->out->count < MOST_REASONS)
        vec_push(state->out, contrast);
}

/* The lines, or in binary data the runs of text, with the root taken out. */
static strings words_of(struct span bytes, const char *root, size_t shortest)
{
    strings words = {0};
    map rules = {0};
    vec_push(&rules, (struct rule){path_directory(root), "..", .plain_prefix = true});
    vec_push(&rules, (struct rule){root, ".", .plain_prefix = true});
    for (size_t at = 0, length; at < bytes.size; at += length + 1) {
        for (length = 0; at + length < bytes.size &&
                         ((unsigned char)bytes.data[at + length] >= ' ' || bytes.data[at + length] == '\t');)
            length++;
        if (length >= shortest)
            vec_push(&words, map_text(&rules, text_copy(bytes.data + at, length)));
    }
    return words;
}

/* Leaves in each list what the other lacks. */
static void subtract(strings words[2])
{
    size_t at[2] = {0, 0}, kept[2] = {0, 0};
    while (at[0] < words[0].count || at[1] < words[1].count) {
        int sign = at[0] == words[0].count   ? 1
                   : at[1] == words[1].count ? -1
                                             : strcmp(words[0].at[at[0]], words[1].at[at[1]]);
        if (sign)
            words[sign > 0].at[kept[sign > 0]++] = words[sign > 0].at[at[sign > 0]];
        at[0] += sign <= 0;
        at[1] += sign >= 0;
    }
    words[0].count = kept[0];
    words[1].count = kept[1];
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

/* Returns false if nothing more telling than "other bytes" can be said. */
static bool compare_data(const struct search_state *state, const char *section, const struct span bytes[2],
                         bool is_code)
{
    bool is_text = !section && !memchr(bytes[0].data, '\0', bytes[0].size), explained = false;
    strings words[2] = {{0}};
    for (int side = 0; side < 2 && !is_code; side++)
        words[side] = words_of(bytes[side], state->roots[side], is_text ? 1 : SHORTEST_WORD);
    bool same_order = text_equal(strings_join(&words[0], "\n"), strings_join(&words[1], "\n"));
    strings_sort(&words[0]);
    strings_sort(&words[1]);
    subtract(words);
    bool reordered = is_text && !same_order && !words[0].count && !words[1].count;
    for (size_t i = 0; i < COUNT(looks); i++) {
        const char *one = first_like(&words[0], looks[i].globs), *two = first_like(&words[1], looks[i].globs);
        if (one && two)
            add(state, (struct contrast){looks[i].reason, NULL, section, one, two});
        explained |= one && two;
    }
    if (explained || (state->leaks && !reordered) || is_code)
        return explained;
    if (reordered || same_bytes_in_any_order(bytes))
        add(state, (struct contrast){.reason = &order, .section = section});
    else if (words[0].count && words[1].count)
        add(state, (struct contrast){&text, NULL, section, first_like(&words[0], NULL),
                                     first_like(&words[1], NULL)});
    else
        return false;
    return true;
}

static struct contrast first_difference(const char *section, const struct span bytes[2])
{
    size_t at = 0;
    while (at < bytes[0].size && at < bytes[1].size && bytes[0].data[at] == bytes[1].data[at])
        at++;
    const char *shown[2];
    for (int side = 0; side < 2; side++)
        shown[side] = at < bytes[side].size
                          ? text_format("0x%02x at offset 0x%zx", (uint8_t)bytes[side].data[at], at)
                          : "its end";
    return (struct contrast){&data, NULL, section, shown[0], shown[1]};
}

/* Data is searched for reasons before code and debug information, whose differences mostly follow from it. */
static bool compare_elf(const struct search_state *state, const struct span bytes[2])
{
    struct elf elf[2];
    if (!elf_is(bytes[0]) || !elf_open(&elf[0], bytes[0]) || !elf_open(&elf[1], bytes[1]))
        return false;
    struct contrast fallback = {0};
    size_t before = state->out->count;
    for (int pass = 0; pass < 2 && state->out->count == before; pass++) {
        for (size_t i = 1; i < elf[0].sections.count && i < elf[1].sections.count; i++) {
            struct section *one = &elf[0].sections.at[i], *two = &elf[1].sections.at[i];
            bool is_code = one->flags & SHF_EXECINSTR,
                 secondary = is_code || (strstr(one->name, "debug_") && !strstr(one->name, "str"));
            if (secondary != pass || cause_matches(consequences, one->name) || !elf_load(&elf[0], one) ||
                !elf_load(&elf[1], two))
                continue;
            struct span contents[2] = {one->data, two->data};
            if (span_equal(one->data, two->data) || text_after(one->name, ".gnu.lto_") ||
                compare_data(state, one->name, contents, secondary))
                continue;
            fallback = fallback.reason ? fallback : first_difference(one->name, contents);
        }
    }
    if (state->out->count == before && !state->leaks)
        add(state, fallback.reason ? fallback : first_difference(NULL, bytes));
    return true;
}

struct packed {
    const char *name, *stamp;
    struct buffer contents;
};

typedef VEC(struct packed) unpacked;

static bool unpack(struct span bytes, unpacked *members)
{
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    int (*const kinds[])(struct archive *) = {
        archive_read_support_filter_gzip,  archive_read_support_filter_xz,   archive_read_support_filter_zstd,
        archive_read_support_filter_bzip2, archive_read_support_format_ar,   archive_read_support_format_tar,
        archive_read_support_format_zip,   archive_read_support_format_cpio, archive_read_support_format_raw};
    for (size_t i = 0; i < COUNT(kinds); i++)
        kinds[i](reader);
    size_t total = 0;
    bool open = archive_read_open_memory(reader, bytes.data, bytes.size) == ARCHIVE_OK;
    while (open && total < LARGEST_UNPACKED && archive_read_next_header(reader, &entry) == ARCHIVE_OK &&
           (archive_format(reader) != ARCHIVE_FORMAT_RAW || archive_filter_count(reader) > 1)) {
        const char *name = archive_entry_pathname(entry);
        struct packed member = {text_format("%s", name ? name : "?"),
                                text_format("time %jd, owner %jd:%jd", (intmax_t)archive_entry_mtime(entry),
                                            (intmax_t)archive_entry_uid(entry),
                                            (intmax_t)archive_entry_gid(entry)),
                                {0}};
        char block[1 << 16];
        for (la_ssize_t got;
             total < LARGEST_UNPACKED && (got = archive_read_data(reader, block, sizeof block)) > 0;
             total += (size_t)got)
            buffer_add(&member.contents, block, (size_t)got);
        vec_push(members, member);
    }
    archive_read_free(reader);
    return members->count > 0;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct packed *)a)->name, ((const struct packed *)b)->name);
}

static bool compare_archives(struct search_state state, const struct span bytes[2])
{
    unpacked members[2] = {{0}};
    if (++state.depth > DEEPEST_ARCHIVE || !unpack(bytes[0], &members[0]) || !unpack(bytes[1], &members[1]))
        return false;
    const char *outer = state.member;
    size_t count = members[0].count < members[1].count ? members[0].count : members[1].count,
           before = state.out->count;
    bool reordered = false, same_names = members[0].count == members[1].count;
    for (size_t i = 0; i < count; i++)
        reordered |= by_name(&members[0].at[i], &members[1].at[i]) != 0;
    for (int side = 0; side < 2 && reordered; side++)
        vec_sort(&members[side], by_name);
    for (size_t i = 0; i < count; i++) {
        const struct packed *one = &members[0].at[i], *two = &members[1].at[i];
        struct span contents[2] = {buffer_span(&one->contents), buffer_span(&two->contents)};
        same_names &= by_name(one, two) == 0;
        state.member = outer ? text_format("%s!%s", outer, one->name) : one->name;
        if (!text_equal(one->stamp, two->stamp))
            add(&state, (struct contrast){&archive_date, NULL, NULL, one->stamp, two->stamp});
        if (same_names && !text_equal(one->name, "/") && !span_equal(contents[0], contents[1]))
            compare(state, contents);
    }
    state.member = outer;
    if (same_names ? reordered : !state.leaks)
        add(&state, (struct contrast){.reason = same_names ? &order : &missing});
    /* gzip's own date is not a member's. */
    if (span_starts(bytes[0], "\x1f\x8b") && bytes[1].size > 8 && bytes[0].size > 8 &&
        memcmp(bytes[0].data + 4, bytes[1].data + 4, 4) != 0)
        add(&state, (struct contrast){.reason = &archive_date});
    return state.out->count > before || state.leaks;
}

static void compare(struct search_state state, const struct span bytes[2])
{
    if (!compare_elf(&state, bytes) && !compare_archives(state, bytes) &&
        !compare_data(&state, NULL, bytes, false) && !state.leaks)
        add(&state, first_difference(NULL, bytes));
}

void differences_find(struct sides sides, bool leaks, contrasts *out)
{
    compare((struct search_state){sides.roots, NULL, leaks, 0, out}, sides.bytes);
}

struct contrast differences_missing(bool in_first)
{
    return (struct contrast){&missing, .one = in_first ? "a file" : "nothing",
                             .two = in_first ? "nothing" : "a file"};
}

struct contrast differences_modes(unsigned one, unsigned two)
{
    return (struct contrast){&mode, .one = text_format("%o", one), .two = text_format("%o", two)};
}
