/* The channel leads from any program of ours to the `rbpath run` above it. It needs no variable, file or
 * descriptor, so a build cannot clear it. Under the supervisor it is a system call that the supervisor
 * answers. Without one it is a socket, and carries only events. */
#ifndef RBCC_COMMON_PROJECT_CHANNEL_H
#define RBCC_COMMON_PROJECT_CHANNEL_H

#include "common/base/text.h"

#include <linux/limits.h>
#include <time.h>

#define EPOCH_VARIABLE "SOURCE_DATE_EPOCH"

/* The call is an ioctl on this descriptor, which no real one can be. It changes whenever the structures
 * below do, so that two versions of rbcc never misread each other. */
enum { CHANNEL_DESCRIPTOR = -0x726201 };

enum event_kind {
    /* What a wrapper saw. Only the nearest run hears these. */
    EVENT_ROOT,            /* A directory that a call mapped, and that the run did not know of. */
    EVENT_BUILD_DIRECTORY, /* A mapped directory in which products may lie. */
    EVENT_PRODUCT,         /* A file that a link writes. */
    EVENT_SHORTFALL,       /* What a call had to leave unmapped. */

    /* The files that the build used, for a record or a clean copy. */
    EVENT_STARTED,
    EVENT_OPENED,
    EVENT_TESTED,
    EVENT_LISTED,

    EVENT_PINNED_ARCHIVE, /* The hash of an archive that is pinned, before any compression. */
    EVENT_CHANGED_STREAM, /* The SHA-256 that an archive had in a pipe, before a compressor pinned it. */

    /* What the user is told. run/verdict.c has the words for each. */
    EVENT_UNREACHED,
    EVENT_DEBUGGER,
    EVENT_WAITED,
    EVENT_FILE_DATE,
    EVENT_UNPINNED_ARCHIVE,
    EVENT_LOST_MODES,
    EVENT_TOOL_IN_TREE,
    EVENT_UNFETCHED,
    EVENT_ENDED,
    EVENT_WAS_WRITING,
    EVENT_CUT_SHORT,
    EVENT_NO_ROOT,
    EVENT_NO_ARTIFACT,
    EVENT_HOLDS_ROOT,
    EVENT_HOLDS_LINK,
    EVENT_UNREADABLE,
    EVENT_LEFT_OUT,
    EVENT_ABOVE_TREE,
    EVENT_OLD_PRODUCT,
    EVENT_REACHED_CHECKOUT,
    EVENT_KINDS
};

struct event {
    uint32_t kind;
    char text[PATH_MAX];
};

/* What a run asks of the supervisor and of the wrappers. */
enum term {
    TERM_CLOCK = 1 << 0,
    TERM_DATES = 1 << 1,
    TERM_TIMEZONE = 1 << 2,
    TERM_ARCHIVES = 1 << 3,
    TERM_ORDER = 1 << 4,
    TERM_KERNEL = 1 << 5,
    TERM_HOST = 1 << 6,
    TERM_CLEAN_COPY = 1 << 7,
    TERM_NOTES_FILES = 1 << 8,
    TERM_SUPPLIES_FILES = 1 << 9, /* Nothing is mounted, so the supervisor supplies the pinned files. */
    TERM_MOVED = 1 << 10,         /* The tree or the home is a mount. */
    TERM_GIT_AT_HOME = 1 << 11,   /* git works only under the tree's real name. */
    TERM_UNMAPPED = 1 << 12,      /* RBCC_DISABLE is set. */
    TERM_WAS_ROOT = 1 << 13,      /* The pin `user` hides that the builder is root. */
};

enum { TERMS_MOVES = 3, TERMS_FILES = 8, TERMS_NAME = 72 };

struct terms {
    uint32_t asked;
    uint32_t tree_owner; /* The number under which the build sees the owner of its source. */
    int32_t log;         /* The sender's descriptor of the file to which events are appended. */
    int64_t epoch;
    struct timespec start;
    char real_host[TERMS_NAME];
    char faketime[TERMS_NAME]; /* What FAKETIME was outside the run. */
    char rbcc[PATH_MAX], root[PATH_MAX];
    char cache[PATH_MAX]; /* The cache that is used in place of the user's own; or empty. */
    struct {
        char inside[PATH_MAX], outside[PATH_MAX];
    } moves[TERMS_MOVES]; /* The tree, its parent and the home. */
    struct {
        char path[TERMS_NAME], pinned[TERMS_NAME];
    } files[TERMS_FILES];
};

/* The kinds of program in which the supervisor takes an interest. */
enum program_kind {
    PROGRAM_COMPILER = 1 << 0,
    PROGRAM_DATE = 1 << 1,
    PROGRAM_PACKER = 1 << 2,
    PROGRAM_COMPRESSOR = 1 << 3,
    PROGRAM_GIT = 1 << 4,
    PROGRAM_PACKAGER = 1 << 5,    /* It packs with a library, and takes the epoch from options. */
    PROGRAM_READS_CLOCK = 1 << 6, /* Its clock is stopped at the epoch. */
};

/* The bits of enum program_kind for a program of that name. */
typedef uint32_t program_classifier(const char *name);

/* What a packer was asked for, and what therefore stays as it is. */
enum wish {
    WISH_USER = 1 << 0,
    WISH_GROUP = 1 << 1,
    WISH_MODES = 1 << 2,
    WISH_TIMES = 1 << 3,
    WISH_FAKEROOT = 1 << 4,   /* Every owner but root was set on purpose. */
    WISH_NO_REPEATS = 1 << 5, /* A member that only repeats an earlier one is dropped. */
    WISH_COMPRESSION = 1 << 6,
    WISH_PIPE_IS_FILE = 1 << 7,
    WISH_INTERIM = 1 << 8, /* The result is only a step, and does not count as pinned. */
};

/* What a process hands down to all that it starts. */
struct standing {
    uint32_t served; /* The kinds of program that a wrapper above has taken care of. */
    uint32_t wishes;
    int64_t epoch;
};

struct greeting {
    struct terms terms;
    struct standing standing;
    uint32_t kind;       /* The kind of the program for which this one was exchanged; else 0. */
    char tool[PATH_MAX]; /* The path of that program. */
    char name[TERMS_NAME];
};

/* The supervisor keeps numbers for the wrappers, which do not outlive one call. */
enum { NOTES_AT_ONCE = 256, CHANNEL_SECOND = 1000000000 };
struct notes {
    uint32_t count;
    struct note {
        uint64_t key, value;
    } at[NOTES_AT_ONCE];
};

enum request {
    REQUEST_GREETING, /* Fills a struct greeting. */
    REQUEST_JOIN,     /* This process starts a run, with these terms. */
    REQUEST_EVENT,
    REQUEST_STANDING,
    REQUEST_REMEMBER,       /* A struct notes. */
    REQUEST_REMEMBER_DATES, /* A struct notes with the true dates of members, in nanoseconds. */
    REQUEST_RECALL,         /* Fills in the value of a struct note, or 0. */
};

/* False if there is no supervisor. */
bool channel_ask(enum request request, void *data);
/* All zeros if there is no supervisor. */
const struct greeting *channel_greeting(void);
bool channel_has(enum term term);
/* A build may set an epoch of its own for one command, and that one counts. */
int64_t channel_epoch(void);
/* Tells the supervisor not to exchange these kinds of program below this process. */
void channel_serve(uint32_t kinds, uint32_t wishes);
/* For a tool that is about to start: gives it the epoch's variable back if the build has cleared that, and
 * undoes a libfaketime that was put around the whole run. */
void channel_restore_clock(void);
/* False if no run is listening. */
bool channel_tell(enum event_kind kind, const char *text);
void channel_remember(uint64_t key, uint64_t value);
uint64_t channel_recall(uint64_t key);
/* The key under which the true date of an archive's member is kept. */
uint64_t channel_member_key(const char *name, uint64_t size);
/* The real name of a path that the build sees in its tree, beside that or in its home; else NULL. */
const char *channel_outside(const struct terms *terms, const char *path);

/* For a run without a supervisor: the socket on which its events arrive, or -1. */
int channel_listen(uint32_t *address);
/* Called in the process that becomes the build, so that its children find the run's socket. */
void channel_hand_down(uint32_t address);
/* Takes an event off that socket. False if none waits. */
bool channel_receive(int listener, struct event *event);

#endif
