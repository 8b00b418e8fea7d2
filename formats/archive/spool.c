#include "formats/archive/spool.h"

#include "common/base/error.h"
#include "common/os/file.h"

#include <unistd.h>

enum { STEP = 1 << 18 };

struct spool spool_new(void)
{
    return (struct spool){.held = buffer_new(), .descriptor = -1};
}

static void write_out(struct spool *spool, struct span bytes)
{
    if (spool->has_failed)
        return;
    if (spool->descriptor < 0)
        spool->descriptor = file_temporary();
    if (spool->descriptor >= 0 && file_write_descriptor(spool->descriptor, bytes))
        return;
    error_set_place("it needs room in %s", file_temporary_root());
    spool->has_failed = true;
}

static void flush(struct spool *spool)
{
    write_out(spool, buffer_span(&spool->held));
    buffer_truncate(&spool->held, 0);
}

void spool_add(struct spool *spool, const void *data, size_t size)
{
    size_t room = SPOOL_LARGEST_HELD;
    if (spool->descriptor >= 0)
        room = STEP;
    if (spool->held.size + size > room)
        flush(spool);
    if (size > room)
        write_out(spool, (struct span){data, size});
    else
        buffer_add(&spool->held, data, size);
    spool->size += size;
}

void spool_release_pages(struct span whole)
{
    if (whole.size > SPOOL_LARGEST_HELD)
        file_forget_pages(whole);
}

void spool_add_mapped(struct spool *spool, struct span bytes)
{
    for (struct span rest = bytes; rest.size;) {
        struct span part = {rest.data, smaller(rest.size, 2 * (size_t)SPOOL_LARGEST_HELD)};
        spool_add(spool, part.data, part.size);
        spool_release_pages(part);
        rest = span_from(rest, part.size);
    }
}

bool spool_add_part(struct spool *spool, struct spool *from, uint64_t start, uint64_t end)
{
    char chunk[1 << 16];
    if (from->held.size)
        flush(from);
    while (!from->has_failed && start < end) {
        ssize_t size =
            pread(from->descriptor, chunk, smaller((size_t)(end - start), sizeof chunk), (off_t)start);
        if (size <= 0)
            return fail_errno("cannot read a temporary file");
        spool_add(spool, chunk, (size_t)size);
        start += (uint64_t)size;
    }
    return !from->has_failed;
}

void spool_pad(struct spool *spool, uint64_t start, size_t unit)
{
    static const char zeros[512];
    for (size_t left = (size_t)((unit - (spool->size - start) % unit) % unit); left;) {
        size_t step = smaller(left, sizeof zeros);
        spool_add(spool, zeros, step);
        left -= step;
    }
}

bool spool_view(struct spool *spool, struct span *bytes)
{
    *bytes = buffer_span(&spool->held);
    if (spool->descriptor < 0)
        return !spool->has_failed;
    flush(spool);
    file_unmap(spool->mapping);
    spool->mapping = (struct span){0};
    if (spool->has_failed || !file_map_descriptor(spool->descriptor, "a temporary file", &spool->mapping))
        return false;
    *bytes = spool->mapping;
    return true;
}

void spool_close(struct spool *spool)
{
    file_unmap(spool->mapping);
    if (spool->descriptor >= 0)
        close(spool->descriptor);
    pool_free(spool->held.data);
}
