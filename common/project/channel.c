#include "common/project/channel.h"

#include "common/base/error.h"
#include "common/base/hash.h"
#include "common/os/path.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

/* The socket's number is handed down as the limit on file locks. Every process inherits that limit, and
 * Linux has ignored it since version 2.4. */
enum { FIRST_ADDRESS = 1 << 30, LAST_ADDRESS = INT32_MAX - 1 };

bool channel_ask(enum request request, void *data)
{
    return syscall(SYS_ioctl, CHANNEL_DESCRIPTOR, request, data) == 0;
}

const struct greeting *channel_greeting(void)
{
    static struct greeting greeting;
    static bool was_asked;
    if (!was_asked)
        channel_ask(REQUEST_GREETING, &greeting);
    was_asked = true;
    return &greeting;
}

bool channel_has(enum term term)
{
    return channel_greeting()->terms.asked & term;
}

int64_t channel_epoch(void)
{
    const char *own = text_or(getenv(EPOCH_VARIABLE), "");
    if (*own && !own[strspn(own, "0123456789")])
        return strtoll(own, NULL, 10);
    return channel_greeting()->standing.epoch;
}

void channel_serve(uint32_t kinds, uint32_t wishes)
{
    struct standing standing = {channel_greeting()->standing.served | kinds, wishes, channel_epoch()};
    if (channel_greeting()->terms.asked)
        channel_ask(REQUEST_STANDING, &standing);
}

void channel_restore_clock(void)
{
    const char *shift = getenv("FAKETIME");
    if (!channel_has(TERM_CLOCK))
        return;
    setenv(EPOCH_VARIABLE, text_format("%" PRId64, channel_epoch()), 0);
    if (shift && text_equal(shift, channel_greeting()->terms.faketime))
        setenv("FAKETIME", "+0", 1);
}

static struct sockaddr_un socket_name(uint32_t address)
{
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "rbcc-run-%u", address);
    return name;
}

bool channel_tell(enum event_kind kind, const char *text)
{
    struct event event = {.kind = kind};
    struct rlimit limit;
    snprintf(event.text, sizeof event.text, "%s", text);
    if (channel_ask(REQUEST_EVENT, &event))
        return true;
    if (getrlimit(RLIMIT_LOCKS, &limit) != 0 || limit.rlim_cur < FIRST_ADDRESS ||
        limit.rlim_cur > LAST_ADDRESS)
        return false;
    struct sockaddr_un name = socket_name((uint32_t)limit.rlim_cur);
    int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    bool is_sent = sendto(sender, &event, sizeof event, 0, (struct sockaddr *)&name, sizeof name) > 0;
    close(sender);
    return is_sent;
}

void channel_remember(uint64_t key, uint64_t value)
{
    channel_ask(REQUEST_REMEMBER, &(struct notes){1, {{key, value}}});
}

uint64_t channel_recall(uint64_t key)
{
    struct note note = {key, 0};
    channel_ask(REQUEST_RECALL, &note);
    return note.value;
}

uint64_t channel_member_key(const char *name, uint64_t size)
{
    return hash_bytes(span_of(path_base(name))) + size;
}

const char *channel_outside(const struct terms *terms, const char *path)
{
    for (size_t i = 0; i < TERMS_MOVES; i++)
        if (*terms->moves[i].inside && path_inside(path, terms->moves[i].inside))
            return path_join(terms->moves[i].outside, path_inside(path, terms->moves[i].inside));
    return NULL;
}

int channel_listen(uint32_t *address)
{
    int listener = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(listener, SOL_SOCKET, SO_PASSCRED, &(int){1}, sizeof(int));
    for (*address = FIRST_ADDRESS + (uint32_t)getpid();; ++*address) {
        struct sockaddr_un name = socket_name(*address);
        if (bind(listener, (struct sockaddr *)&name, sizeof name) == 0)
            return listener;
        if (errno != EADDRINUSE)
            break;
    }
    error_set_errno("cannot make a socket");
    close(listener);
    return -1;
}

void channel_hand_down(uint32_t address)
{
    struct rlimit limit;
    getrlimit(RLIMIT_LOCKS, &limit);
    limit.rlim_cur = address;
    setrlimit(RLIMIT_LOCKS, &limit);
}

/* Any user can write to such a socket. A build that root runs may drop its rights, so root hears them all. */
bool channel_receive(int listener, struct event *event)
{
    for (;;) {
        union {
            struct cmsghdr header;
            char room[CMSG_SPACE(sizeof(struct ucred))];
        } control = {0};
        struct iovec part = {event, sizeof *event};
        struct msghdr message = {
            .msg_iov = &part, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = sizeof control};
        struct ucred sender;
        ssize_t size = recvmsg(listener, &message, MSG_CMSG_CLOEXEC);
        if (size < 0)
            return false;
        memcpy(&sender, CMSG_DATA(&control.header), sizeof sender);
        uid_t own = (uid_t)syscall(SYS_getuid);
        event->text[sizeof event->text - 1] = '\0';
        if (size == sizeof *event && event->kind < EVENT_KINDS && (sender.uid == own || !sender.uid || !own))
            return true;
    }
}
