/* Cuts the text around a hit, for a report. */
#include "common/search/search.h"

enum { LONGEST_EXCERPT = 400 };

static bool is_text(char byte)
{
    if ((unsigned char)byte >= ' ' || byte == '\t')
        return true;
    return byte == '\033';
}

const char *search_excerpt(struct span bytes, const struct hit *hit, size_t *start)
{
    size_t unit = 2;
    if (hit->spelling != SPELLED_IN_UTF16) {
        if (hit->spelling == SPELLED_IN_UTF32)
            unit = 4;
        else
            unit = 1;
    }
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
