#include "wrappers/pinned/programs.h"

#include "common/project/channel.h"
#include "wrappers/pinned/compressor.h"
#include "wrappers/pinned/date.h"
#include "wrappers/pinned/git.h"
#include "wrappers/pinned/packer.h"

#include <inttypes.h>

/* rpmbuild takes the epoch only if these macros say so. The last is the name that rpm 4.20 has for the
 * second. */
static bool run_rpmbuild(struct command *command, int *status)
{
    static const char *const macros[] = {"use_source_date_epoch_as_buildtime 1",
                                         "clamp_mtime_to_source_date_epoch 1",
                                         "build_mtime_policy clamp_to_source_date_epoch"};
    strings words = {0};
    (void)status;
    vec_push(&words, command->words.at[0]);
    for (size_t i = 0; i < COUNT(macros); i++) {
        vec_push(&words, "--define");
        vec_push(&words, macros[i]);
    }
    strings_append(&words, &(strings){command->words.at + 1, command->words.count - 1, 0});
    command->words = words;
    vec_push(&command->environment, text_format("SOURCE_DATE_EPOCH=%" PRId64, channel_epoch()));
    channel_serve(PROGRAM_PACKAGER, 0);
    return process_exec(command);
}

static const struct program {
    const char *names;
    uint32_t kind;
    bool (*run)(struct command *command, int *status);
} programs[] = {
    {"date gdate", PROGRAM_DATE | PROGRAM_READS_CLOCK, date_run},
    {"tar gtar bsdtar cpio bsdcpio zip jar", PROGRAM_PACKER, packer_run},
    {"rpmbuild", PROGRAM_PACKAGER, run_rpmbuild},
    {"git", PROGRAM_GIT, git_run},
    {"", PROGRAM_COMPRESSOR, compressor_run},
};

static const struct program *program_named(const char *name)
{
    for (size_t i = 0; i < COUNT(programs); i++)
        if (programs[i].kind == PROGRAM_COMPRESSOR ? compressor_is(name)
                                                   : text_among(name, programs[i].names))
            return &programs[i];
    return NULL;
}

uint32_t programs_kind(const struct role *roles, const char *name)
{
    const struct program *program = program_named(name);
    const struct role *role = role_of_tool(roles, name);
    if (program)
        return program->kind;
    /* re2c and tcc ignore SOURCE_DATE_EPOCH, and no option of tcc sets its date macros. */
    if (role && role->kind == KIND_RE2C)
        return PROGRAM_READS_CLOCK;
    if (!role || !role_compiles(role))
        return 0;
    return PROGRAM_COMPILER | (text_ends(name, "tcc") ? PROGRAM_READS_CLOCK : 0);
}

bool programs_run(const strings *words, int *status)
{
    const struct greeting *greeting = channel_greeting();
    struct command command = {.program = greeting->tool};
    strings_append(&command.words, words);
    if (channel_has(TERM_TIMEZONE))
        setenv("TZ", "UTC", 0);
    return program_named(greeting->name)->run(&command, status);
}
