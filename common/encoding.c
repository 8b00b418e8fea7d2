#include "common/encoding.h"

#include <iconv.h>

bool encoding_convert(struct span text, const char *from, const char *to, struct buffer *out)
{
    enum { MOST_GROWTH = 4 };
    iconv_t converter = iconv_open(to, from);
    if ((intptr_t)converter == -1)
        return false;
    size_t start = out->size, room = text.size * MOST_GROWTH;
    char *input = (char *)text.data, *output = buffer_extend(out, room);
    bool done = iconv(converter, &input, &text.size, &output, &room) == 0;
    iconv_close(converter);
    buffer_truncate(out, done ? out->size - room : start);
    return done;
}
