#include "wrappers/pinned/stub.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/pinned.h"
#include "wrappers/output/journal.h"
#include "wrappers/pinned/date.h"
#include "wrappers/pinned/packer.h"

#include <limits.h>

#define MARK "/" STUB_INTERPRETER "\n"

/* The real tool's path comes last, since it may hold any byte. */
const char *stub_text(const char *interpreter, const struct stub *stub)
{
    return text_format("#!%s\n%s\n%s\n%s\n%s", interpreter, stub->tool, stub->pins, stub->epoch, stub->real);
}

bool stub_read(const char *path, struct stub *stub)
{
    struct span rest = file_head(path, 2 * (size_t)PATH_MAX), line = span_take_line(&rest);
    const char **fields[] = {&stub->tool, &stub->pins, &stub->epoch};
    if (!span_starts(line, "#!") || !span_find(line, MARK))
        return false;
    for (size_t i = 0; i < COUNT(fields); i++) {
        line = span_take_line(&rest);
        *fields[i] = text_copy(line.data, strcspn(line.data, "\n"));
    }
    stub->real = rest.data;
    return true;
}

bool stub_run(const strings *words, int *status)
{
    struct stub stub;
    if (words->count < 2 || !stub_read(words->at[1], &stub))
        return fail("this program only interprets the stubs of a pinned run");
    if (*stub.pins) {
        if (!getenv(PINNED_VARIABLE) && text_among("timezone", stub.pins))
            setenv("TZ", "UTC", 0);
        setenv(PINNED_VARIABLE, stub.pins, 0);
        setenv(PINNED_EPOCH_VARIABLE, stub.epoch, 0);
    }
    struct command command = {.program = stub.real};
    vec_push(&command.words, path_base(words->at[1]));
    strings_append(&command.words, &(strings){words->at + 2, words->count - 2, 0});
    if (text_equal(stub.tool, "date")) {
        date_pin(&command.words);
    } else if (pinned_has("archives")) {
        journal_add_tool(text_or(path_physical(words->at[1]), stub.real), stub.tool);
        return packer_run(stub.tool, &command, status);
    }
    return process_exec(&command);
}
