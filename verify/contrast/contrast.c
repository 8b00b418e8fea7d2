#include "verify/contrast/contrast.h"

#include "common/base/hash.h"
#include "common/base/table.h"
#include "common/os/parallel.h"
#include "formats/cursor.h"
#include "formats/pyc.h"
#include "verify/contrast/members.h"
#include "verify/contrast/pairing.h"
#include "verify/contrast/programs.h"
#include "verify/contrast/words.h"

enum { DEEPEST_ARCHIVE = 4 };

static void compare(struct inquiry inquiry, const struct span bytes[2]);

static struct inquiry inside(struct inquiry inquiry, const char *name)
{
    if (*name) {
        if (inquiry.member)
            inquiry.member = text_format("%s!%s", inquiry.member, name);
        else
            inquiry.member = name;
    }
    return inquiry;
}

static void compare_texts(const struct inquiry *inquiry, const struct reason *reason, const char *one,
                          const char *two)
{
    if (!text_equal(one, two))
        inquiry_add(inquiry, contrast_of(reason, one, two));
}

/* Returns true if their contents differ. */
static bool compare_members(struct inquiry inquiry, const struct unpacked archives[2],
                            const struct packed *one, const struct packed *two)
{
    const struct packer *packer = reasons_for_packer(archives[0].format);
    struct span contents[2] = {members_contents(&archives[0], one), members_contents(&archives[1], two)};
    compare_texts(&inquiry, &reason_renamed, one->name, two->name);
    inquiry = inside(inquiry, one->name);
    if (!text_equal(one->stamp, two->stamp))
        inquiry_add(&inquiry, (struct contrast){&packer->stamp, .one = one->stamp, two->stamp,
                                                one->user == two->user ? 0 : two->user});
    if (one->mode != two->mode)
        compare_texts(&inquiry, &packer->mode, text_format("%o", one->mode), text_format("%o", two->mode));
    compare_texts(&inquiry, &reason_attributes, one->attributes, two->attributes);
    compare_texts(&inquiry, &reason_hard_link, one->hard_link, two->hard_link);
    if (span_equal(contents[0], contents[1]))
        return false;
    /* An archive's index and its table of names only follow from the members. A hard link has no contents. */
    if (text_among(one->name, "/ //") || *one->hard_link || *two->hard_link)
        return false;
    if (inquiry.sides->visit_member)
        inquiry.sides->visit_member(inquiry.sides->context, inquiry.member, one->is_link, contents);
    else
        compare(inquiry, contents);
    return true;
}

static const struct packed *member_of(const struct unpacked archives[2], const struct partners *pair,
                                      int side)
{
    return &archives[side].members.at[pair->sides[side]->number];
}

static uint64_t hash_of(const struct unpacked archives[2], const struct partners *pair, int side)
{
    return hash_bytes(members_contents(&archives[side], member_of(archives, pair, side)));
}

/* Members without a partner may still have a twin, with the same contents under another name. */
static void compare_strays(const struct inquiry *inquiry, const struct unpacked archives[2],
                           const pairing *pairs)
{
    struct table by_contents[2] = {{0}};
    vec_each(pair, pairs)
        for (int side = 0; side < 2; side++)
            if (pair->sides[side] && !pair->sides[!side])
                table_put(&by_contents[side], hash_of(archives, pair, side), pair->sides[side]->number + 1);
    vec_each(pair, pairs) {
        int side = !pair->sides[0];
        if (pair->sides[!side] || !pair->sides[side])
            continue;
        uint64_t twin = table_get(&by_contents[!side], hash_of(archives, pair, side));
        struct inquiry here = inside(*inquiry, pair->sides[side]->name);
        if (twin && side == 0)
            inquiry_add(inquiry, contrast_of(&reason_renamed, pair->sides[0]->name,
                                             archives[1].members.at[twin - 1].name));
        else if (!twin && !inquiry->leaks)
            inquiry_add(&here, contrast_missing(side == 0));
    }
}

/* Returns true if the contents of some members differ. */
static bool compare_listings(const struct inquiry *inquiry, const struct unpacked archives[2])
{
    enum { MEMBERS_BETWEEN_RELEASES = 256 };
    candidates sides[2] = {{0}};
    bool reordered = false, differ = false, all_paired = true;
    for (int side = 0; side < 2; side++)
        vec_each(member, &archives[side].members)
            vec_push(&sides[side], (struct candidate){member->name, member->size, sides[side].count});
    pairing pairs = pairing_find(sides);
    vec_each(pair, &pairs) {
        if (!pair->sides[0] || !pair->sides[1]) {
            all_paired = false;
            continue;
        }
        parallel_show_progress("comparing", pair->sides[0]->name);
        reordered |= pair->sides[0]->number != pair->sides[1]->number;
        differ |=
            compare_members(*inquiry, archives, member_of(archives, pair, 0), member_of(archives, pair, 1));
        for (int side = 0; side < 2 && (pair - pairs.at + 1) % MEMBERS_BETWEEN_RELEASES == 0; side++)
            spool_release_pages(archives[side].contents);
    }
    compare_strays(inquiry, archives, &pairs);
    if (reordered && all_paired)
        inquiry_add(inquiry, (struct contrast){.reason = &reasons_for_packer(archives[0].format)->order});
    return differ;
}

static bool compare_archives(struct inquiry inquiry, const struct span bytes[2])
{
    struct unpacked archives[2];
    size_t before = *inquiry.reasons;
    if (++inquiry.depth > DEEPEST_ARCHIVE || !members_unpack(bytes[0], &archives[0]))
        return false;
    if (!members_unpack(bytes[1], &archives[1])) {
        members_free(&archives[0]);
        return false;
    }
    bool differ = compare_listings(&inquiry, archives);
    inquiry_compare_headers(&inquiry, bytes);
    if (!differ && *inquiry.reasons == before && !inquiry.leaks)
        inquiry_add(&inquiry, (struct contrast){.reason = &reasons_for_packer(archives[0].format)->packing});
    members_free(&archives[0]);
    members_free(&archives[1]);
    return true;
}

/* 0 if the file has a hash there. */
static uint64_t source_time_in(struct span bytes)
{
    struct cursor header = cursor_at(cursor_on(bytes, false), 4);
    if (pyc_is(bytes) && !cursor_number(&header, 4))
        return cursor_number(&header, 4);
    return 0;
}

static void compare(struct inquiry inquiry, const struct span bytes[2])
{
    size_t before = *inquiry.reasons;
    if (programs_compare(&inquiry, bytes) || compare_archives(inquiry, bytes))
        return;
    inquiry_compare_headers(&inquiry, bytes);
    if (*inquiry.reasons > before) /* Checksums follow from it, so what else differs cannot be told. */
        return;
    inquiry_compare_numbers(&inquiry, &reason_source_time, source_time_in(bytes[0]),
                            source_time_in(bytes[1]));
    words_compare(&inquiry, NULL, bytes);
    if (!inquiry.leaks && *inquiry.reasons == before)
        inquiry_add(&inquiry, inquiry_first_difference(NULL, bytes));
}

void contrast_find(struct sides sides, bool leaks, contrasts *out)
{
    compare((struct inquiry){&sides, &(size_t){0}, NULL, leaks, 0, out}, sides.bytes);
}

struct contrast contrast_missing(bool in_first)
{
    if (in_first)
        return contrast_of(&reason_missing, "a file", "nothing");
    return contrast_of(&reason_missing, "nothing", "a file");
}

struct contrast contrast_modes(unsigned one, unsigned two)
{
    return contrast_of(&reason_mode, text_format("%o", one), text_format("%o", two));
}
