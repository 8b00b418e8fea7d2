#include "verify/differences.h"

#include "audit/cause.h"
#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/path.h"
#include "common/project/map.h"
#include "formats/foreign.h"
#include "formats/pyc.h"
#include "verify/members.h"

enum { MOST_WORDS = 1 << 19, MOST_COMPARED = 64 << 20 };
enum { SHORTEST_WORD = 4, LONGEST_SHOWN = 120, MOST_REASONS = 5, DEEPEST_ARCHIVE = 4 };

#define UNDER_FIXED "build under rbpath run --pin path"

static const struct reason
    date = {"date", "a date or time", "set SOURCE_DATE_EPOCH, and take the date from it"},
    link_time = {"date", "the time of linking in a Windows program's header",
                 "set SOURCE_DATE_EPOCH, or link with -Wl,--no-insert-timestamp or /Brepro"},
    source_time = {"date", "the date of the source in Python bytecode",
                   "set SOURCE_DATE_EPOCH, so that it holds a hash instead"},
    gzip_date = {"date", "a date in gzip's header", "use gzip -n"},
    renamed = {"member-name", "the same member under another name",
               "give it a fixed name; if that comes from a path, " UNDER_FIXED},
    image_date = {"date", "a date in an image's header", "set SOURCE_DATE_EPOCH"},
    seed = {"random-seed", "names made from a random seed", "build with CC=rbcc, or pass -frandom-seed"},
    temporary = {"temporary-name", "the name of a temporary file",
                 "build with CC=rbcc, or compile and link in separate steps"},
    order = {"order", "the same rows in another order",
             "sort the generator's input, such as a directory listing, under LC_ALL=C"},
    split_order = {"order", "the same debug strings in another order",
                   "build with CC=rbcc: their order follows the path, and rbpath rewrite keeps it"},
    text = {"text", "different text, of no known cause",
            "if it comes from a path, " UNDER_FIXED "; else rbpath verify --vary all looks for the cause"},
    data = {"data", "different bytes, of no known cause",
            "if they come from a path, " UNDER_FIXED "; else rbpath verify --vary all looks for the cause"},
    missing = {"missing", "only one build made it",
               "look for a name that holds a date or a random part; if it comes from a path, " UNDER_FIXED},
    mode = {"mode", "different permissions", "set them explicitly"};

#define ARCHIVE_DATE(cure)                                                                                   \
    {                                                                                                        \
        "date", "a date or owner in an archive", cure                                                        \
    }
#define TOUCH "give the files the date of SOURCE_DATE_EPOCH with touch"

#define PACKING(cure)                                                                                        \
    {                                                                                                        \
        "data", "the same members, with other headers or compression", cure                                  \
    }
#define SAME_PACKER "if the packers differ, use one version with the same options"
#define TAR "use tar --mtime=@$SOURCE_DATE_EPOCH --owner=0 --group=0 --numeric-owner"
#define PAX "for the pax format, add --pax-option=delete=atime,delete=ctime"
#define RPM                                                                                                  \
    "set SOURCE_DATE_EPOCH, and the macros use_source_date_epoch_as_buildtime, "                             \
    "clamp_mtime_to_source_date_epoch and _buildhost"

/* The last row is for any other format. */
static const struct packer {
    const char *format;
    struct reason stamp, packing;
} packers[] = {
    {"ar", ARCHIVE_DATE("use ar D; for a .deb, set SOURCE_DATE_EPOCH"), PACKING(SAME_PACKER)},
    {"tar", ARCHIVE_DATE(TAR "; " PAX), PACKING(PAX "; " SAME_PACKER)},
    {"zip", ARCHIVE_DATE(TOUCH ", and use TZ=UTC zip -X"), PACKING("use zip -X; " SAME_PACKER)},
    {"cpio", ARCHIVE_DATE(TOUCH ", and use cpio --reproducible --owner=0:0"),
     PACKING("use cpio --reproducible; " SAME_PACKER)},
    {"rpm", ARCHIVE_DATE(RPM), PACKING(RPM "; " SAME_PACKER)},
    {"ISO", ARCHIVE_DATE(TOUCH ", keep that set, and use xorriso -as mkisofs -r"),
     PACKING("set SOURCE_DATE_EPOCH; " SAME_PACKER)},
    {"", ARCHIVE_DATE(TOUCH " before they are packed"), PACKING(SAME_PACKER)},
};

/* Formats that have one date, of four bytes. */
static const struct header_date {
    const char *magic;
    size_t offset;
    bool big_endian;
    const struct reason *reason;
} header_dates[] = {{"\x1f\x8b", 4, false, &gzip_date},
                    {"hsqs", 8, false, &image_date},
                    {"\x27\x05\x19\x56", 8, true, &image_date}};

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
    const struct sides *sides;
    size_t *reasons; /* How many were found, the repeated ones too. */
    const char *member;
    bool leaks;
    int depth;
    contrasts *out;
};

static void compare(struct search_state state, const struct span bytes[2]);

static void add(const struct search_state *state, struct contrast contrast)
{
    ++*state->reasons;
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
    if (root) {
        vec_push(&rules, (struct rule){path_directory(root), "..", .plain_prefix = true});
        vec_push(&rules, (struct rule){root, ".", .plain_prefix = true});
    }
    for (size_t at = 0, length; at < bytes.size && words.count < MOST_WORDS; at += length + 1) {
        for (length = 0; at + length < bytes.size &&
                         ((unsigned char)bytes.data[at + length] >= ' ' || bytes.data[at + length] == '\t');)
            length++;
        if (length >= shortest)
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
    struct span parts[2];
    narrow(bytes, parts);
    for (int side = 0; side < 2 && !is_code; side++)
        words[side] = words_of(parts[side], state->sides->roots[side], is_text ? 1 : SHORTEST_WORD);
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
    bool is_split_strings = section && text_equal(section, ".debug_str.dwo");
    if (reordered || (!is_text && same_bytes_in_any_order(bytes)))
        add(state, (struct contrast){.reason = is_split_strings ? &split_order : &order, .section = section});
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

static bool open_program(struct elf *elf, struct span bytes)
{
    if (!foreign_is(bytes))
        return elf_is(bytes) && elf_open(elf, bytes);
    foreign_open(elf, bytes);
    return elf->sections.count > 1;
}

static void compare_numbers(const struct search_state *state, const struct reason *reason, uint64_t one,
                            uint64_t two)
{
    if (one != two)
        add(state, (struct contrast){reason, .one = text_format("%ju", (uintmax_t)one),
                                     .two = text_format("%ju", (uintmax_t)two)});
}

/* 0 if the file has a hash there. */
static uint64_t source_time_in(struct span bytes)
{
    struct cursor header = cursor_at(cursor_on(bytes, false), 4);
    return pyc_is(bytes) && !cursor_number(&header, 4) ? cursor_number(&header, 4) : 0;
}

/* Data is searched for reasons before code and debug information, whose differences mostly follow from it. */
static bool compare_programs(const struct search_state *state, const struct span bytes[2])
{
    struct elf elf[2];
    if (!open_program(&elf[0], bytes[0]) || !open_program(&elf[1], bytes[1]))
        return false;
    struct contrast fallback = {0};
    size_t before = *state->reasons;
    compare_numbers(state, &link_time, foreign_link_time(bytes[0]), foreign_link_time(bytes[1]));
    for (int pass = 0; pass == 0 || (pass == 1 && *state->reasons == before); pass++) {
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
    if (*state->reasons == before && !state->leaks)
        add(state, fallback.reason ? fallback : first_difference(NULL, bytes));
    return true;
}

static const struct packer *packer_of(const char *format)
{
    size_t i = 0;
    while (i + 1 < COUNT(packers) && !(format && text_equal(packers[i].format, format)))
        i++;
    return &packers[i];
}

static struct search_state inside(struct search_state state, const char *format, const char *name)
{
    if (format)
        state.member = state.member ? text_format("%s!%s", state.member, name) : name;
    return state;
}

static void compare_members(struct search_state state, const char *format, const struct packed *one,
                            const struct packed *two)
{
    struct span contents[2] = {buffer_span(&one->contents), buffer_span(&two->contents)};
    state = inside(state, format, one->name);
    if (format && !text_equal(one->stamp, two->stamp))
        add(&state, (struct contrast){&packer_of(format)->stamp, NULL, NULL, one->stamp, two->stamp});
    if (one->mode != two->mode)
        add(&state, differences_modes(one->mode, two->mode));
    /* An archive's index and its table of names only follow from the members. */
    if (text_among(one->name, "/ //") || span_equal(contents[0], contents[1]))
        return;
    if (state.sides->visit_member)
        state.sides->visit_member(state.sides->context, state.member, one->is_link, contents);
    else
        compare(state, contents);
}

typedef VEC(const void *) strays;

static void compare_strays(const struct search_state *state, const char *format, const strays unpaired[2])
{
    struct table by_contents = {0};
    size_t paired = 0;
    for (size_t i = 0; i < unpaired[1].count; i++)
        table_put(&by_contents,
                  hash_bytes(buffer_span(&((const struct packed *)unpaired[1].at[i])->contents)), i + 1);
    vec_each(each, &unpaired[0]) {
        const struct packed *one = *each;
        uint64_t twin = table_get(&by_contents, hash_bytes(buffer_span(&one->contents)));
        struct search_state here = inside(*state, format, one->name);
        paired += twin != 0;
        if (twin)
            add(state, (struct contrast){&renamed, .one = one->name,
                                         .two = ((const struct packed *)unpaired[1].at[twin - 1])->name});
        else if (!state->leaks)
            add(&here, differences_missing(true));
    }
    if (paired < unpaired[1].count && !state->leaks) {
        struct search_state here =
            inside(*state, format, ((const struct packed *)unpaired[1].at[unpaired[1].count - 1])->name);
        add(&here, differences_missing(false));
    }
}

/* Returns true if members of one name differ. */
static bool compare_listings(const struct search_state *state, struct unpacked archives[2])
{
    strays unpaired[2] = {{0}};
    bool reordered = false, differ = false;
    size_t at[2] = {0, 0};
    members_sort(&archives[0]);
    members_sort(&archives[1]);
    while (at[0] < archives[0].members.count && at[1] < archives[1].members.count) {
        const struct packed *one = &archives[0].members.at[at[0]], *two = &archives[1].members.at[at[1]];
        int sign = strcmp(one->name, two->name);
        at[0] += sign <= 0;
        at[1] += sign >= 0;
        if (sign) {
            vec_push(&unpaired[sign > 0], sign > 0 ? two : one);
            continue;
        }
        reordered |= one->number != two->number;
        differ |= !span_equal(buffer_span(&one->contents), buffer_span(&two->contents));
        compare_members(*state, archives[0].format, one, two);
    }
    for (int side = 0; side < 2; side++)
        for (; at[side] < archives[side].members.count; at[side]++)
            vec_push(&unpaired[side], &archives[side].members.at[at[side]]);
    compare_strays(state, archives[0].format, unpaired);
    if (reordered && !unpaired[0].count && !unpaired[1].count)
        add(state, (struct contrast){.reason = &order});
    return differ;
}

static void compare_header_dates(const struct search_state *state, const struct span bytes[2])
{
    for (const struct header_date *row = header_dates; row < header_dates + COUNT(header_dates); row++) {
        struct cursor one = cursor_at(cursor_on(bytes[0], row->big_endian), row->offset),
                      two = cursor_at(cursor_on(bytes[1], row->big_endian), row->offset);
        if (span_starts(bytes[0], row->magic) && span_starts(bytes[1], row->magic))
            compare_numbers(state, row->reason, cursor_number(&one, 4), cursor_number(&two, 4));
    }
}

static bool compare_archives(struct search_state state, const struct span bytes[2])
{
    struct unpacked archives[2];
    size_t before = *state.reasons;
    if (++state.depth > DEEPEST_ARCHIVE || !members_unpack(bytes[0], &archives[0]) ||
        !members_unpack(bytes[1], &archives[1]))
        return false;
    bool differ = compare_listings(&state, archives);
    compare_header_dates(&state, bytes);
    if (!differ && *state.reasons == before && !state.leaks)
        add(&state, (struct contrast){.reason = &packer_of(archives[0].format)->packing});
    vec_each(contrast, state.out)
        if (contrast->section) /* It may lie in a member. */
            contrast->section = text_format("%s", contrast->section);
    members_free(&archives[0]);
    members_free(&archives[1]);
    return true;
}

static void compare(struct search_state state, const struct span bytes[2])
{
    size_t before = *state.reasons;
    if (compare_programs(&state, bytes) || compare_archives(state, bytes))
        return;
    compare_header_dates(&state, bytes);
    if (*state.reasons > before) /* Checksums follow from it, so what else differs cannot be told. */
        return;
    compare_numbers(&state, &source_time, source_time_in(bytes[0]), source_time_in(bytes[1]));
    if (!compare_data(&state, NULL, bytes, false) && !state.leaks && *state.reasons == before)
        add(&state, first_difference(NULL, bytes));
}

void differences_find(struct sides sides, bool leaks, contrasts *out)
{
    compare((struct search_state){&sides, &(size_t){0}, NULL, leaks, 0, out}, sides.bytes);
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
