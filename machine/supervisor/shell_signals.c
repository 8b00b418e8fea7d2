/* Until the supervisor has taken a call up, a signal can interrupt it, which a real listing never suffers.
 * The small shells take that for the end of the directory, so a glob would lose files whenever a background
 * job ended. Their handler for that signal is therefore made to restart calls, as bash's does. They wait for
 * jobs with sigsuspend, which it does not change. */
#include "common/os/path.h"
#include "formats/cursor.h"
#include "machine/supervisor/answers.h"

#include <signal.h>

static const char small_shells[] = "dash ash busybox mksh lksh posh";

/* The kernel's structure starts with the handler and the flags, each as wide as a long. */
void answer_child_handler(const struct caller *caller)
{
    const bool is_big_endian = BYTE_ORDER == BIG_ENDIAN;
    const char *program = text_or(path_physical(text_format("/proc/%d/exe", caller->thread)), "");
    uint8_t flags[sizeof(uint64_t)];
    size_t word = sizeof flags;
    if (caller->is_32_bit)
        word = sizeof(uint32_t);
    uint64_t address = caller->arguments[1] + word;
    if (text_among(path_base(program), small_shells) && caller_read(caller, address, flags, word)) {
        number_store(flags, word, is_big_endian, number_load(flags, word, is_big_endian) | SA_RESTART);
        caller_write(caller, address, (struct span){(const char *)flags, word});
    }
    caller_let_pass(caller);
}
