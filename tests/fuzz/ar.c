/* Resizes an archive's members. What is written must read back as the same members. */
#include "formats/ar.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

FUZZ(bytes)
{
    struct ar old, new;
    pieces contents = {0};
    struct buffer out = {0};
    if (!ar_is(bytes) || !ar_open(&old, bytes))
        return;
    vec_each(member, &old.members)
        if (member->kind == MEMBER_FILE)
            vec_push(&member->replacement, span_from(member->data, member->data.size / 3));
    if (!ar_write(&old, 1000, &contents))
        return;
    vec_each(piece, &contents)
        buffer_add(&out, piece->data, piece->size);
    if (!ar_open(&new, buffer_span(&out)) || new.members.count != old.members.count)
        abort();
    for (size_t i = 0; i < old.members.count; i++)
        if (!text_equal(old.members.at[i].name, new.members.at[i].name) ||
            !span_equal(old.members.at[i].replacement.at[0], new.members.at[i].data))
            abort();
}
