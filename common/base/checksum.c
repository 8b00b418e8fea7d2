#include "common/base/checksum.h"

#include "common/base/error.h"

#include <fcntl.h>
#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <unistd.h>

static const struct nettle_hash *const hashes[CHECKSUM_KINDS] = {
    &nettle_md5, &nettle_sha1, &nettle_sha224, &nettle_sha256, &nettle_sha384, &nettle_sha512};

enum checksum_kind checksum_kind_of(size_t digits)
{
    enum checksum_kind kind = 0;
    while (kind < CHECKSUM_KINDS && 2 * (size_t)hashes[kind]->digest_size != digits)
        kind++;
    return kind;
}

static void *start(const struct nettle_hash *hash)
{
    void *state = pool_alloc(1, hash->context_size);
    hash->init(state);
    return state;
}

static const char *finish(const struct nettle_hash *hash, void *state)
{
    uint8_t *digest = pool_alloc(hash->digest_size, 1);
    struct buffer text = {0};
    hash->digest(state, hash->digest_size, digest);
    base16_encode_update(buffer_extend(&text, 2 * (size_t)hash->digest_size), hash->digest_size, digest);
    return text.data;
}

const char *checksum_of_bytes(enum checksum_kind kind, struct span bytes)
{
    void *state = start(hashes[kind]);
    hashes[kind]->update(state, bytes.size, (const uint8_t *)bytes.data);
    return finish(hashes[kind], state);
}

const char *checksum_of_descriptor(enum checksum_kind kind, int descriptor)
{
    uint8_t chunk[1 << 16];
    void *state = start(hashes[kind]);
    ssize_t size;
    for (off_t at = 0; (size = pread(descriptor, chunk, sizeof chunk, at)) > 0; at += size)
        hashes[kind]->update(state, (size_t)size, chunk);
    if (size == 0)
        return finish(hashes[kind], state);
    error_set_errno("cannot read");
    return NULL;
}

const char *checksum_of_file(enum checksum_kind kind, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *sum = descriptor < 0 ? NULL : checksum_of_descriptor(kind, descriptor);
    if (!sum)
        error_set_errno("%s", path);
    close(descriptor);
    return sum;
}
