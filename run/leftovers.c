#include "run/leftovers.h"

#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

struct process {
    pid_t id;
    const char *name;
};

/* The link's own mode says how the descriptor was opened. */
static void tell_of(const struct process *process, const struct events *events)
{
    strings descriptors = {0};
    events_add(events, EVENT_ENDED, process->name);
    file_list(text_format("/proc/%d/fd", process->id), &descriptors);
    vec_each(descriptor, &descriptors) {
        const char *link = text_format("/proc/%d/fd/%s", process->id, *descriptor),
                   *target = path_link_target(link);
        struct stat status;
        if (target && lstat(link, &status) == 0 && status.st_mode & S_IWUSR)
            events_add(events, EVENT_WAS_WRITING, target);
    }
}

void leftovers_signal(int signal, const struct events *events)
{
    struct pool_scope *scope = pool_open();
    VEC(struct process) alive = {0};
    struct table parents = {0};
    strings names = {0};
    file_list("/proc", &names);
    vec_each(name, &names) {
        const char *line = file_head(text_format("/proc/%s/stat", *name), 256).data;
        const char *open = strchr(line, '('), *close = strrchr(line, ')');
        pid_t id = (pid_t)strtol(*name, NULL, 10);
        if (!id || !open || !close || strlen(close) < strlen(") S 1"))
            continue;
        table_put(&parents, (uint64_t)id, strtoull(close + strlen(") S"), NULL, 10));
        vec_push(&alive, (struct process){id, text_after(close, ") Z")
                                                  ? NULL
                                                  : text_copy(open + 1, (size_t)(close - open - 1))});
    }
    vec_each(process, &alive) {
        uint64_t ancestor = table_get(&parents, (uint64_t)process->id);
        for (size_t steps = 0; ancestor && ancestor != (uint64_t)getpid() && steps < alive.count; steps++)
            ancestor = table_get(&parents, ancestor);
        if (ancestor != (uint64_t)getpid())
            continue;
        if (events && process->name)
            tell_of(process, events);
        kill(process->id, signal);
    }
    pool_close(scope);
}
