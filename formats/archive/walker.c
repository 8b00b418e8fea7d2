#include "formats/archive/walker.h"

bool walker_spend(struct walker *walker, uint64_t size)
{
    if (size > walker->budget)
        size = walker->budget;
    walker->budget -= size;
    return walker->budget > 0;
}

struct span walker_hold(struct walker *walker, struct stream *stream)
{
    struct span bytes;
    if (stream_ahead(stream, stream->position, &bytes))
        return bytes;
    walker->visitor->damage(walker);
    stream_abandon(stream);
    return span_of("");
}
