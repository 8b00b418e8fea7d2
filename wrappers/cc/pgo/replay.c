#include "wrappers/cc/pgo/replay.h"

#include "common/base/error.h"
#include "common/base/table.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/project/log.h"
#include "profile/gcc.h"
#include "wrappers/cc/pgo/converted.h"
#include "wrappers/cc/pgo/kept_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* gcc records the options that say where profiles are, so it gets none, and looks beside the object. There it
 * finds a link to a descriptor, which means nothing once the compile is over. */
struct replay {
    const struct call *call;
    profiled_sources sources;
    struct kept_files moved;
    VEC(int) descriptors;
    bool must_fail;
};

static bool stale(const struct call *call, const char *source)
{
    return fail("%s: %s; train and record %s again", source, error_text(), call->roots.settings.profile);
}

static bool check_compiler(const char *recorded, const char *compiler)
{
    if (!text_equal(recorded, compiler))
        return fail("the profile is for %s, and this is %s", recorded, compiler);
    return true;
}

/* Of a source's objects, the one of the same name; or the only one, wherever it was put. */
static bool find_entry(const struct call *call, const struct profiled *profiled, struct recording *recording,
                       const struct object **entry)
{
    const char *name = sources_name(&call->roots, profiled->stem);
    if (!recording_read(call->roots.settings.profile, sources_name(&call->roots, profiled->source),
                        recording))
        return fail_in("RBCC_PROFILE");
    const char *family = "clang";
    if (call_can(call, IS_GCC))
        family = "gcc";
    bool any_will_do = recording->objects.count == 1 || text_after(recording->compiler, "clang");
    if (any_will_do && recording->objects.count)
        *entry = recording->objects.at;
    else
        *entry = NULL;
    vec_each(object, &recording->objects)
        if (text_equal(object->name, name))
            *entry = object;
    if (!*entry && recording->objects.count)
        error_set("the profile has several objects for it, but none named %s", name);
    else if (!*entry)
        error_set("the profile has no entry for it");
    else if (!text_after(recording->compiler, family))
        check_compiler(recording->compiler, family);
    else if (sources_check(&call->roots, *entry, profiled->source))
        return true;
    return stale(call, profiled->source);
}

static bool link_counts(struct replay *replay, const struct profiled *source, int descriptor)
{
    const char *path = text_format("%s.gcda", source->stem);
    if (descriptor < 0)
        return false;
    vec_push(&replay->descriptors, descriptor);
    if (symlink(file_descriptor_name(descriptor), path) != 0)
        return fail_errno("cannot put a profile at %s", path);
    return true;
}

static bool set_aside(struct replay *replay, const char *extension)
{
    vec_each(source, &replay->sources)
        if (!kept_files_move(&replay->moved, text_format("%s%s", source->stem, extension)))
            return false;
    return true;
}

/* With -flto gcc stops soon after it has written its notes, but not every gcc has that. */
static bool get_notes(const struct call *call, notes_writer *write_notes, const void *context, int *status)
{
    const char *quick = text_format("-w -ftest-coverage -g0 -flto -fno-fat-lto-objects%s",
                                    call->line.stage == STAGE_LINK ? " -Wl,--version" : "");
    if (!write_notes(context, quick, status))
        return false;
    if (*status == 0 || process_interrupted())
        return true;
    return write_notes(context, "-w -ftest-coverage", status);
}

/* Every count still applies, and the result still repeats, so this is no reason to stop a build. */
static void warn_if_renumbered(const struct call *call, const struct profiled *source, const char *function)
{
    if (!function)
        return;
    const char *line =
        text_format("%s: gcc now gives %s another number, so indirect calls from other objects are "
                    "not optimised for it; record the profile again to get that back",
                    source->source, function);
    log_line(call->roots.settings.log, "%s", line);
    fprintf(stderr, "rbcc: warning: %s\n", text_printable(line));
}

static bool link_recorded(struct replay *replay, notes_writer *write_notes, const void *context)
{
    const struct call *call = replay->call;
    struct recording *recordings = pool_alloc(replay->sources.count, sizeof *recordings);
    const struct object **entries = pool_alloc(replay->sources.count, sizeof(struct object *));
    int status;
    for (size_t i = 0; i < replay->sources.count; i++)
        if (!find_entry(call, &replay->sources.at[i], &recordings[i], &entries[i]))
            return false;
    if (!set_aside(replay, ".gcda"))
        return false;
    if (!(call->line.traits & TRAIT_COVERAGE) && !set_aside(replay, ".gcno"))
        return false;
    if (!get_notes(call, write_notes, context, &status))
        return false;
    /* The real compile will fail too, and say why. */
    replay->must_fail = status != 0;
    for (size_t i = 0; status == 0 && i < replay->sources.count; i++) {
        const struct profiled *source = &replay->sources.at[i];
        struct gcov notes;
        struct span counts;
        if (!gcc_read(text_format("%s.gcno", source->stem), gcov_read_notes, &notes))
            return fail_in("cannot replay the profile of %s", source->source);
        if (!check_compiler(recordings[i].compiler, gcc_compiler(&notes)))
            return stale(call, source->source);
        if (!gcc_make_counts(entries[i], &notes, &counts))
            return stale(call, source->source);
        warn_if_renumbered(call, source, gcc_renumbered(entries[i], &notes));
        if (entries[i]->summaries.count && !link_counts(replay, source, file_in_memory(counts)))
            return false;
    }
    return true;
}

static bool link_own(struct replay *replay)
{
    vec_each(source, &replay->sources) {
        const char *path = profiled_counts(replay->call, source),
                   *usual = text_format("%s.gcda", source->stem);
        if (path_same_file(path, usual))
            continue;
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (!kept_files_move(&replay->moved, usual))
            return false;
        if (descriptor >= 0 && !link_counts(replay, source, file_inheritable(descriptor)))
            return false;
    }
    return true;
}

static bool notes_know_all(const struct gcov *notes, const struct gcov *counts)
{
    struct table known = {0};
    vec_each(function, &notes->functions)
        table_put(&known, (uint64_t)function->ident << 32 | function->line_checksum, 1);
    vec_each(function, &counts->functions)
        if (!table_get(&known, (uint64_t)function->ident << 32 | function->line_checksum))
            return false;
    return true;
}

static bool counts_fit_notes(struct replay *replay, notes_writer *write_notes, const void *context)
{
    struct gcov *counts = pool_alloc(replay->sources.count, sizeof *counts), notes;
    int status = 0;
    for (size_t i = 0; i < replay->sources.count; i++) {
        const char *path = profiled_counts(replay->call, &replay->sources.at[i]);
        if (path_exists(path) && !gcc_read(path, gcov_read_counts, &counts[i]))
            return false;
    }
    if (!set_aside(replay, ".gcda") || !set_aside(replay, ".gcno"))
        return false;
    if (!get_notes(replay->call, write_notes, context, &status) || status != 0)
        return false;
    for (size_t i = 0; i < replay->sources.count; i++) {
        if (!gcc_read(text_format("%s.gcno", replay->sources.at[i].stem), gcov_read_notes, &notes))
            return false;
        if (!notes_know_all(&notes, &counts[i]))
            return false;
    }
    return true;
}

bool replay_own_counts_fit(const struct call *call, notes_writer *write_notes, const void *context)
{
    struct replay *trial = replay_new(call, true);
    bool fit =
        kept_files_begin(&trial->moved, &trial->sources) && counts_fit_notes(trial, write_notes, context);
    kept_files_end(&trial->moved);
    return fit;
}

struct replay *replay_new(const struct call *call, bool has_sources)
{
    struct replay *replay = pool_alloc(1, sizeof *replay);
    *replay = (struct replay){.call = call, .moved.lock = -1};
    if (has_sources)
        replay->sources = profiled_find(call);
    return replay;
}

bool replay_for_clang(struct replay *replay, struct cmdline *line, strings *words)
{
    const struct call *call = replay->call;
    vec_each(source, &replay->sources) {
        struct recording recording;
        const struct object *entry;
        if (!find_entry(call, source, &recording, &entry))
            return false;
        if (!check_compiler(recording.compiler, profiled_clang(call)))
            return stale(call, source->source);
    }
    if (!replay->sources.count && line->stage != STAGE_LINK && !call_is_probe(call))
        return true;
    int descriptor = converted_open(call);
    if (descriptor < 0)
        return false;
    vec_push(&replay->descriptors, descriptor);
    /* The last one wins. A command line may be recorded, so it must not name the cache. */
    vec_push(words, text_format("-fprofile-use=%s", file_descriptor_name(descriptor)));
    /* -w would hide even the errors below. */
    vec_each(argument, &line->arguments) {
        if (text_equal(argument->text, "-w")) {
            argument->dropped = true;
            vec_push(words, "-Wno-everything");
        }
    }
    if (replay->sources.count)
        strings_add_words(words, "-Werror=profile-instr-out-of-date -Werror=backend-plugin");
    return true;
}

bool replay_for_gcc(struct replay *replay, notes_writer *write_notes, const void *context)
{
    if (!kept_files_begin(&replay->moved, &replay->sources))
        return false;
    if (!replay->call->roots.settings.profile)
        return link_own(replay);
    if (!replay->sources.count)
        return true;
    return link_recorded(replay, write_notes, context);
}

bool replay_end(struct replay *replay, bool compiled)
{
    kept_files_end(&replay->moved);
    vec_each(descriptor, &replay->descriptors)
        close(*descriptor);
    if (compiled && replay->must_fail)
        return fail("cannot replay the profile: the compile fails with -ftest-coverage");
    return true;
}
