#include "verify/contrast/inquiry.h"

#include "formats/cursor.h"

enum { MOST_REASONS = 5 };

/* Formats that have one date, of four bytes. */
static const struct header_date {
    const char *magic;
    size_t offset;
    bool big_endian;
    const struct reason *reason;
} header_dates[] = {{"\x1f\x8b", 4, false, &reason_gzip_date},
                    {"hsqs", 8, false, &reason_image_date},
                    {"\x27\x05\x19\x56", 8, true, &reason_image_date}};

void inquiry_add(const struct inquiry *inquiry, struct contrast contrast)
{
    ++*inquiry->reasons;
    vec_each(present, inquiry->out)
        if (present->reason == contrast.reason)
            return;
    contrast.member = inquiry->member;
    if (contrast.section) /* The section's name is copied, since it lies in a file that will be unmapped. */
        contrast.section = text_format("%s", contrast.section);
    if (inquiry->out->count < MOST_REASONS)
        vec_push(inquiry->out, contrast);
}

void inquiry_compare_numbers(const struct inquiry *inquiry, const struct reason *reason, uint64_t one,
                             uint64_t two)
{
    if (one != two)
        inquiry_add(inquiry, (struct contrast){reason, .one = text_format("%ju", (uintmax_t)one),
                                               .two = text_format("%ju", (uintmax_t)two)});
}

void inquiry_compare_headers(const struct inquiry *inquiry, const struct span bytes[2])
{
    for (const struct header_date *row = header_dates; row < header_dates + COUNT(header_dates); row++) {
        struct cursor one = cursor_at(cursor_on(bytes[0], row->big_endian), row->offset),
                      two = cursor_at(cursor_on(bytes[1], row->big_endian), row->offset);
        if (span_starts(bytes[0], row->magic) && span_starts(bytes[1], row->magic))
            inquiry_compare_numbers(inquiry, row->reason, cursor_number(&one, 4), cursor_number(&two, 4));
    }
}

struct contrast inquiry_first_difference(const char *section, const struct span bytes[2])
{
    size_t at = 0;
    while (at < bytes[0].size && at < bytes[1].size && bytes[0].data[at] == bytes[1].data[at])
        at++;
    const char *shown[2];
    for (int side = 0; side < 2; side++) {
        if (at < bytes[side].size)
            shown[side] = text_format("0x%02x at offset 0x%zx", (uint8_t)bytes[side].data[at], at);
        else
            shown[side] = "its end";
    }
    return (struct contrast){&reason_data, .section = section, shown[0], shown[1]};
}
