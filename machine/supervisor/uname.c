/* The kernel answers first, so the processor's name still follows the caller's personality, and a host name
 * that the build has set for itself stays. */
#include "machine/supervisor/answers.h"
#include "machine/values.h"

#include <sys/utsname.h>

static bool is_real_host(const struct served_run *run, const char *name)
{
    for (; run; run = run->outer)
        if (runs_ask(run, TERM_HOST) && text_equal(name, run->terms.real_host))
            return true;
    return false;
}

static void pin_names(struct tracee *tracee, struct registers *registers)
{
    struct utsname names;
    if (registers_result(registers) != 0)
        return;
    if (!tracee_read(tracee, tracee_argument(tracee, 0), &names, sizeof names)) {
        tracee_report_if_shut(tracee);
        return;
    }
    if (runs_ask(tracee->run, TERM_KERNEL)) {
        strncpy(names.release, PINNED_RELEASE, sizeof names.release);
        strncpy(names.version, PINNED_VERSION, sizeof names.version);
    }
    if (is_real_host(tracee->run, names.nodename)) {
        strncpy(names.nodename, PINNED_HOST, sizeof names.nodename);
        strncpy(names.domainname, PINNED_DOMAIN, sizeof names.domainname);
    }
    tracee_write(tracee, tracee_argument(tracee, 0), &names, sizeof names);
}

void answer_uname(struct stop *stop)
{
    stop->tracee->ending = pin_names;
}
