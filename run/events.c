#include "run/events.h"

#include "common/os/file.h"

#include <fcntl.h>
#include <unistd.h>

bool events_open(struct events *events)
{
    *events = (struct events){.log = file_in_memory(span_of(""))};
    fcntl(events->log, F_SETFD, FD_CLOEXEC);
    fcntl(events->log, F_SETFL, O_APPEND);
    return events->log >= 0;
}

/* An event is its kind, its text and a NUL, in one write. */
void events_add(const struct events *events, enum event_kind kind, const char *text)
{
    file_write_descriptor(events->log, (struct span){text_format("%c%s", kind, text), strlen(text) + 2});
}

void events_collect(struct events *events)
{
    struct buffer log = {0};
    bool has_grown[EVENT_KINDS] = {0};
    lseek(events->log, events->collected, SEEK_SET);
    file_read_descriptor(events->log, &log);
    events->collected += (off_t)log.size;
    for (size_t at = 0; at + 1 < log.size; at += strlen(log.data + at + 1) + 2) {
        uint8_t kind = (uint8_t)log.data[at];
        vec_push(&events->of[kind], log.data + at + 1);
        has_grown[kind] = true;
    }
    for (enum event_kind kind = 0; kind < EVENT_KINDS; kind++)
        if (has_grown[kind])
            strings_sort_unique(&events->of[kind]);
}
