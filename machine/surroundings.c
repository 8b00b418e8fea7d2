#include "machine/surroundings.h"

#include "common/base/error.h"

#include <glob.h>
#include <sched.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

bool surroundings_pin_umask(struct pins *pins)
{
    (void)pins;
    umask(S_IWGRP | S_IWOTH);
    return true;
}

/* The others would show again where a build unsets LC_ALL, as the kernel's does. */
bool surroundings_pin_locale(struct pins *pins)
{
    struct command ask = {.words = strings_split("locale charmap", " "),
                          .environment = strings_split("LC_ALL=C.UTF-8", " ")};
    strings variables = strings_of(environ);
    struct buffer said = {0};
    int status = 0;
    (void)pins;
    vec_each(variable, &variables)
        if (text_after(*variable, "LC_"))
            unsetenv(text_copy(*variable, strcspn(*variable, "=")));
    if (process_gather(&ask, &said, &status) && !text_ends(buffer_string(&said), "UTF-8\n"))
        return fail("the locale C.UTF-8 is not installed; install it");
    return true;
}

bool surroundings_pin_cpus(struct pins *pins)
{
    cpu_set_t one;
    (void)pins;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return fail_errno("cannot choose a processor");
    return true;
}

bool surroundings_freeze_clock(struct pins *pins)
{
    strings preloaded = strings_split(text_or(getenv("LD_PRELOAD"), ""), ": "), kept = {0};
    glob_t found;
    char date[64];
    struct tm parts;
    if (glob("/usr/{local/,}lib{,64}/{,*/}faketime/libfaketimeMT.so.1", GLOB_BRACE, NULL, &found) != 0)
        return fail("libfaketime is not installed; install it");
    vec_each(library, &preloaded)
        if (!strstr(*library, "libfaketime"))
            vec_push(&kept, *library);
    vec_push(&kept, found.gl_pathv[0]);
    vec_push(&pins->last_variables, text_format("LD_PRELOAD=%s", strings_join(&kept, ":")));
    /* libfaketime reads a date in the build's time zone, which is pinned by now if it is to be. */
    tzset();
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){(time_t)pins->epoch.seconds}, &parts));
    vec_push(&pins->last_variables, text_format("FAKETIME=%s", date));
    globfree(&found);
    return true;
}

void surroundings_thaw_clock(int build)
{
    unlink(text_format("/dev/shm/faketime_shm_%d", build));
    unlink(text_format("/dev/shm/sem.faketime_sem_%d", build));
}
