#include "common/base/checksum.h"

#include "common/base/error.h"

#include <fcntl.h>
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
    for (size_t i = 0; i < hash->digest_size; i++)
        buffer_format(&text, "%02x", digest[i]);
    return text.data;
}

const char *checksum_of_file(enum checksum_kind kind, const char *path)
{
    uint8_t chunk[1 << 16];
    void *state = start(hashes[kind]);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = -1;
    while (descriptor >= 0 && (size = read(descriptor, chunk, sizeof chunk)) > 0)
        hashes[kind]->update(state, (size_t)size, chunk);
    if (size < 0)
        error_set_errno("%s", path);
    close(descriptor);
    if (size < 0)
        return NULL;
    return finish(hashes[kind], state);
}
