#include "rewriter/archives/for_packers.h"

#include "common/base/checksum.h"
#include "common/base/error.h"
#include "rewriter/archives/archives.h"

#include <inttypes.h>
#include <unistd.h>

static struct notes dates;

static void send_dates(void)
{
    channel_ask(REQUEST_REMEMBER_DATES, &dates);
    dates.count = 0;
}

static void note_member(const char *name, uint64_t size, uint64_t true_date)
{
    if (channel_has(TERM_CLEAN_COPY))
        return;
    dates.at[dates.count++] = (struct note){channel_member_key(name, size), true_date};
    /* A member that is renamed as it is unpacked is known by its size alone. */
    dates.at[dates.count++] = (struct note){channel_member_key("", size), true_date};
    if (dates.count == NOTES_AT_ONCE)
        send_dates();
}

static bool has_archive(uint64_t key)
{
    return channel_recall(key);
}

static void note_archive(uint64_t key)
{
    channel_remember(key, 1);
    channel_tell(EVENT_PINNED_ARCHIVE, text_format("%016" PRIx64, key));
}

static void refuse(const char *why)
{
    channel_tell(EVENT_UNPINNED_ARCHIVE, why);
}

enum outcome for_packers_pin(const char *name, bool is_stream)
{
    static const struct pinning pinning = {has_archive, note_archive, note_member};
    const struct greeting *greeting = channel_greeting();
    struct archives_options options = {.epoch.seconds = greeting->standing.epoch,
                                       .jobs = 1,
                                       .quiet = true,
                                       .keep_times = true,
                                       .keeps_order = true, /* It is the one that the build asked for. */
                                       .wishes = greeting->standing.wishes,
                                       .tree_owner = greeting->terms.tree_owner,
                                       .pinning = greeting->standing.wishes & WISH_INTERIM ? NULL : &pinning,
                                       .refusals = refuse};
    enum outcome outcome = OUTCOME_CLEAN;
    bool is_changed = false;
    tree files = {0};
    if (!is_stream) {
        tree_add(&files, name);
        outcome = archives_rewrite(&options, &files);
    } else if (!archives_rewrite_stream(&options, STDIN_FILENO, STDOUT_FILENO, &is_changed)) {
        refuse(text_format("%s: %s", name, error_text()));
        return OUTCOME_ERROR;
    }
    if (is_changed && !(greeting->standing.served & PROGRAM_PACKER) && lseek(STDIN_FILENO, 0, SEEK_SET) == 0)
        channel_tell(EVENT_CHANGED_STREAM,
                     text_or(checksum_of_descriptor(CHECKSUM_SHA256, STDIN_FILENO), "none"));
    send_dates();
    return is_changed ? OUTCOME_FINDINGS : outcome;
}
