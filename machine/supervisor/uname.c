#include "common/os/file.h"
#include "machine/identity.h"
#include "machine/supervisor/answers.h"
#include "machine/supervisor/contract.h"

#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <sys/personality.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

const char *answer_host_namespace(pid_t process)
{
    char name[64];
    ssize_t length = readlink(text_format("/proc/%d/ns/uts", process), name, sizeof name);
    if (length < 0)
        return "";
    return text_copy(name, (size_t)length);
}

/* The name of the processor follows the caller's personality, as under linux32. */
static struct utsname names_for(const struct caller *caller)
{
    struct buffer text = {0};
    struct utsname names;
    file_read(text_format("/proc/%d/personality", caller->thread), &text);
    int own = personality(strtoul(buffer_string(&text), NULL, 16) & PER_MASK);
    uname(&names);
    personality((unsigned long)own);
    snprintf(names.release, sizeof names.release, CONTRACT_RELEASE);
    snprintf(names.version, sizeof names.version, CONTRACT_VERSION);
    return names;
}

static void send_names(const struct caller *caller, const struct utsname *names)
{
    if (caller_write(caller, caller->arguments[0], (struct span){(const char *)names, sizeof *names}))
        caller_answer(caller, 0);
    else
        caller_let_pass(caller);
}

static bool join(const struct caller *caller, const char *kind)
{
    return setns(open(text_format("/proc/%d/ns/%s", caller->thread, kind), O_RDONLY | O_CLOEXEC), 0) == 0;
}

/* The build has made a namespace of its own, and only a process inside can learn its host's name. */
static void answer_from_inside(const struct caller *caller)
{
    struct utsname names;
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        caller_let_pass(caller);
        return;
    }
    pid_t helper = fork();
    if (helper == 0) {
        if (join(caller, "uts") || (join(caller, "user") && join(caller, "uts"))) {
            names = names_for(caller);
            file_write_descriptor(ends[1], (struct span){(const char *)&names, sizeof names});
        }
        _exit(0);
    }
    close(ends[1]);
    if (read(ends[0], &names, sizeof names) == sizeof names)
        send_names(caller, &names);
    else
        caller_let_pass(caller);
    close(ends[0]);
    if (helper > 0)
        waitpid(helper, NULL, 0);
}

void answer_uname(const struct caller *caller, const char *pinned_host)
{
    const char *namespace = answer_host_namespace(caller->thread);
    struct utsname names = names_for(caller);
    if (pinned_host && text_equal(namespace, pinned_host)) {
        strncpy(names.nodename, IDENTITY_HOST, sizeof names.nodename);
        strncpy(names.domainname, "(none)", sizeof names.domainname);
    } else if (!text_equal(namespace, answer_host_namespace(getpid()))) {
        answer_from_inside(caller);
        return;
    }
    send_names(caller, &names);
}
