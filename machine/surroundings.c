#include "machine/surroundings.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "common/project/checkout.h"

#include <glob.h>
#include <inttypes.h>
#include <netinet/in.h>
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

/* Each is git's own default, but for the first, which by default grows with the clone. */
bool surroundings_pin_git(struct pins *pins)
{
    strings settings = strings_split(
        "core.abbrev=7 core.quotePath=true color.ui=auto column.ui=never format.pretty=medium "
        "log.abbrevCommit=false "
        "log.date=default log.decorate=auto log.follow=false log.mailmap=true log.showRoot=true "
        "log.showSignature=false "
        "i18n.logOutputEncoding=UTF-8 branch.sort=refname tag.sort=refname status.branch=false "
        "status.short=false "
        "status.showUntrackedFiles=normal diff.algorithm=default diff.context=3 diff.mnemonicPrefix=false "
        "diff.noprefix=false diff.relative=false diff.renames=true grep.lineNumber=false grep.column=false "
        "grep.fullName=false grep.patternType=basic tar.umask=0002",
        " ");
    (void)pins;
    vec_each(setting, &settings)
        checkout_configure_git(text_copy(*setting, strcspn(*setting, "=")), strchr(*setting, '=') + 1);
    return true;
}

static const char *free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int trial = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    bool is_bound = bind(trial, (struct sockaddr *)&address, sizeof address) == 0 &&
                    getsockname(trial, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0;
    close(trial);
    return text_format("%d", is_bound ? ntohs(address.sin_port) : 0);
}

static bool is_in_use(const char *program)
{
    for (char **variable = environ; *variable; variable++)
        if (strcasestr(*variable, program))
            return true;
    return process_search(program).count || path_exists(text_format("%sw", program));
}

void surroundings_keep_servers_apart(void)
{
    static const struct {
        const char *program, *variable;
        const char *value; /* NULL for a free port. One that starts with a space is appended. */
    } servers[] = {
        {"sccache", "SCCACHE_SERVER_PORT", NULL},
        {"gradle", "GRADLE_OPTS",
         " -Dorg.gradle.daemon=false -Dkotlin.compiler.execution.strategy=in-process"},
        {"mvnd", "MVND_NO_DAEMON", "true"},
        {"dotnet", "MSBUILDDISABLENODEREUSE", "1"},
        {"dotnet", "UseSharedCompilation", "false"},
        {"dotnet", "DOTNET_CLI_USE_MSBUILD_SERVER", "0"},
    };
    for (size_t i = 0; i < COUNT(servers); i++) {
        const char *value = servers[i].value, *old = text_or(getenv(servers[i].variable), "");
        if (!is_in_use(servers[i].program))
            continue;
        if (!value)
            value = free_port();
        setenv(servers[i].variable, *value == ' ' ? text_format("%s%s", old, value) : value, 1);
    }
    unsetenv("SCCACHE_SERVER_UDS");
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
    char date[64];
    glob_t found;
    if (glob("/usr/{local/,}lib{,64}/{,*/}faketime/libfaketimeMT.so.1", GLOB_BRACE, NULL, &found) != 0)
        return fail("libfaketime is not installed; install it");
    vec_each(library, &preloaded)
        if (!strstr(*library, "libfaketime"))
            vec_push(&kept, *library);
    vec_push(&kept, found.gl_pathv[0]);
    vec_push(&pins->last_variables, text_format("LD_PRELOAD=%s", strings_join(&kept, ":")));
    /* The seconds make the time the same in any zone. bash hides FAKETIME_FMT from libfaketime, which then
     * stops the shell unless the value starts with a date in its default format. */
    tzset();
    strftime(date, sizeof date, "%F %T", localtime_r(&(time_t){pins->epoch.seconds}, &(struct tm){0}));
    vec_push(&pins->last_variables, "FAKETIME_FMT=%F %T %s");
    vec_push(&pins->last_variables, text_format("FAKETIME=%s %" PRId64, date, pins->epoch.seconds));
    globfree(&found);
    return true;
}

void surroundings_thaw_clock(int build)
{
    unlink(text_format("/dev/shm/faketime_shm_%d", build));
    unlink(text_format("/dev/shm/sem.faketime_sem_%d", build));
}
