#include "wrappers/dpkg/driver.h"

#include "common/base/error.h"
#include "common/os/path.h"
#include "wrappers/output/exec_plan.h"
#include "wrappers/tool/links.h"
#include "wrappers/tool/probe.h"

/* The flag that dpkg would have given. */
#define FLAG "RBCC_DPKG_FLAG"

static void append_to(const char *variable, const char *separator, const char *value)
{
    const char *old = getenv(variable);
    if (!old || !*old)
        setenv(variable, value, 1);
    else if (!strstr(old, value))
        setenv(variable, text_format("%s%s%s", old, separator, value), 1);
}

bool dpkg_take_over_flag(const struct role *roles, const char *root, const char *target)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-+:.~/_";
    /* dpkg gives no flag for a directory with other characters. */
    if (!root || root[strspn(root, plain)] || !path_exists(path_join(root, "debian/rules")))
        return true;
    const char *links = links_for_names(root, role_of_tool(roles, "cc1")->names);
    if (!links)
        return false;
    /* D's and Java's compilers are not wrapped, so their variables keep the flag. */
    strings variables = strings_split("CFLAGS CXXFLAGS OBJCFLAGS OBJCXXFLAGS FFLAGS FCFLAGS ASFLAGS", " ");
    const char *flags = text_format("-ffile-prefix-map=%s=. -fdebug-prefix-map=%s=.", root, root);
    vec_each(variable, &variables) {
        append_to(text_format("DEB_%s_STRIP", *variable), " ", flags);
        append_to(text_format("DEB_%s_FOR_BUILD_STRIP", *variable), " ", flags);
    }
    const char *flag = text_format("-ffile-prefix-map=%s=%s", root, target);
    setenv(FLAG, flag, 1);
    append_to("COMPILER_PATH", ":", links);
    /* clang reads this variable. The # keeps it quiet, and the ^ puts a word first. */
    if (!getenv(TOOL_CLANG_EDITS) && !strchr(target, ' '))
        setenv(TOOL_CLANG_EDITS, text_format("%s%s", TOOL_OUR_CLANG_EDIT, flag), 1);
    return true;
}

static const void *plan_call(const struct tool *tool)
{
    struct exec_plan *plan = exec_plan_new(tool);
    const char *flag = getenv(FLAG), *driver = getenv("COLLECT_GCC");
    struct tool gcc;
    struct buffer said = {0};
    if (!driver) {
        error_set("%s is started only by gcc", tool->name);
        return NULL;
    }
    if (!tool_find(&gcc, tool->roles, &(strings){(const char *[]){"rbcc", driver}, 2, 2}))
        return NULL;
    struct command query = tool_bare_command(&gcc);
    vec_push(&query.words, text_format("-print-prog-name=%s", tool->name));
    if (!process_gather(&query, &said, &(int){0}))
        return NULL;
    const char *real = text_copy(buffer_string(&said), strcspn(buffer_string(&said), "\n"));
    plan->command = (struct command){.environment = query.environment};
    vec_push(&plan->command.words, real);
    /* It goes first, so that the caller's own maps win. */
    if (flag && !settings_disabled() && probe_compiler(&gcc, false).can & CAN_MAP_MACROS) {
        plan->note = "flags: pass dpkg's map to a compiler that is not wrapped";
        vec_push(&plan->command.words, flag);
    }
    strings_append(&plan->command.words, &tool->arguments);
    return plan;
}

const struct driver compiler_proper_driver = {plan_call, exec_plan_run, exec_plan_explain};
