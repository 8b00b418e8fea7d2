#include "wrappers/staging.h"

#include "common/cache.h"
#include "common/error.h"
#include "common/file.h"
#include "common/hash.h"
#include "common/path.h"
#include "profile/gcc.h"
#include "profile/llvm.h"
#include "wrappers/aside.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

/* gcc records the options that say where profiles are, so it gets none, and looks beside the object. There it
 * finds a link to a descriptor, which means nothing once the compile is over. */
struct staging {
    struct job *job;
    profiled_sources sources;
    struct asides moved;
    VEC(int) descriptors;
    bool must_fail;
};

static bool stale(const struct call *call, const char *source)
{
    return fail("%s: %s; train and record %s again", source, error_text(), call->roots.settings.profile);
}

static bool check_compiler(const char *recorded, const char *compiler)
{
    return text_equal(recorded, compiler) ||
           fail("the profile is for %s, and this is %s", recorded, compiler);
}

/* Of a source's objects, the one of the same name; or the only one, wherever it was put. */
static bool find_entry(const struct call *call, const struct profiled *profiled, struct recording *recording,
                       const struct object **entry)
{
    const char *name = sources_name(&call->roots, profiled->stem);
    if (!recording_read(call->roots.settings.profile, sources_name(&call->roots, profiled->source),
                        recording))
        return fail_in("RBCC_PROFILE");
    bool any_will_do = recording->objects.count == 1 || text_after(recording->compiler, "clang");
    *entry = any_will_do && recording->objects.count ? recording->objects.at : NULL;
    vec_each(object, &recording->objects)
        *entry = text_equal(object->name, name) ? object : *entry;
    if (!*entry)
        error_set(recording->objects.count ? "the profile has several objects for it, but none named %s"
                                           : "the profile has no entry for it",
                  name);
    return (*entry &&
            (text_after(recording->compiler, call_can(call, IS_GCC) ? "gcc" : "clang") ||
             check_compiler(recording->compiler, call_can(call, IS_GCC) ? "gcc" : "clang")) &&
            sources_check(&call->roots, *entry, profiled->source)) ||
           stale(call, profiled->source);
}

static bool link_counts(struct staging *stage, const struct profiled *source, int descriptor)
{
    const char *path = text_format("%s.gcda", source->stem);
    if (descriptor < 0)
        return false;
    vec_push(&stage->descriptors, descriptor);
    return symlink(text_format(SPELLING_ALIASES "%d", descriptor), path) == 0 ||
           fail_errno("cannot put a profile at %s", path);
}

static bool set_aside(struct staging *stage, const char *extension)
{
    vec_each(source, &stage->sources)
        if (!aside_move(&stage->moved, text_format("%s%s", source->stem, extension)))
            return false;
    return true;
}

/* Only gcc knows its numbers for this compile's functions. With -flto it stops soon after writing them. */
static bool write_notes(struct staging *stage, const struct attempt *attempt, struct result *result)
{
    struct attempt notes = attempt_copy(attempt);
    struct buffer ignored = {0};
    strings quick = strings_split(stage->job->set & LINKS ? "-g0 -flto -fno-fat-lto-objects -Wl,--version"
                                                          : "-g0 -flto -fno-fat-lto-objects",
                                  " ");
    attempt_silence(&notes);
    vec_push(&notes.after, "-ftest-coverage");
    struct attempt slow = attempt_copy(&notes);
    strings_append(&notes.after, &quick);
    return job_run(stage->job, &notes, true, &ignored, result) &&
           (result->status == 0 || process_interrupted() ||
            job_run(stage->job, &slow, true, &ignored, result));
}

static bool stage_recorded(struct staging *stage, const struct attempt *attempt)
{
    const struct call *call = stage->job->call;
    struct recording *recordings = pool_alloc(stage->sources.count, sizeof *recordings);
    const struct object **entries = pool_alloc(stage->sources.count, sizeof(struct object *));
    struct result result;
    for (size_t i = 0; i < stage->sources.count; i++)
        if (!find_entry(call, &stage->sources.at[i], &recordings[i], &entries[i]))
            return false;
    if (!set_aside(stage, ".gcda") || (!(stage->job->set & COVERS) && !set_aside(stage, ".gcno")) ||
        !write_notes(stage, attempt, &result))
        return false;
    /* The real compile will fail too, and say why. */
    stage->must_fail = result.status != 0;
    for (size_t i = 0; result.status == 0 && i < stage->sources.count; i++) {
        const struct profiled *source = &stage->sources.at[i];
        struct gcov notes;
        struct span counts;
        if (!gcc_read(text_format("%s.gcno", source->stem), gcov_read_notes, &notes))
            return fail_in("cannot replay the profile of %s", source->source);
        if (!check_compiler(recordings[i].compiler, gcc_compiler(&notes)) ||
            !gcc_make_counts(entries[i], &notes, &counts))
            return stale(call, source->source);
        if (entries[i]->summaries.count && !link_counts(stage, source, file_in_memory(counts)))
            return false;
    }
    return true;
}

/* Where gcc would have looked: since version 9, under one name that is made of a relative object's whole
 * path. */
static const char *own_counts(const struct call *call, const struct profiled *source)
{
    const char *directory = NULL, *prefix = "", *name = source->stem;
    vec_each(argument, &call->line.arguments)
        if (argument->meaning == MEANS_PROFILE)
            *(text_after(argument->text, "-fprofile-prefix-path") ? &prefix : &directory) = argument->value;
    if (directory && name[0] != '/' && call->abilities.version >= 9) {
        const char *whole = text_format("%s/%s", call->roots.working_directory, name),
                   *rest = *prefix ? text_after(whole, prefix) : NULL;
        struct buffer mangled = {0};
        for (const char *at = rest ? rest + (*rest == '/') : whole; *at; at++) {
            bool goes_up = text_after(at, "../") && (at == whole || at[-1] == '/');
            buffer_byte(&mangled, goes_up ? '^' : *at == '/' ? '#' : *at);
            at += goes_up;
        }
        name = buffer_string(&mangled);
    }
    return text_format("%s%s%s.gcda", directory ? directory : "", directory ? "/" : "", name);
}

static bool stage_own(struct staging *stage)
{
    vec_each(source, &stage->sources) {
        const char *path = own_counts(stage->job->call, source),
                   *usual = text_format("%s.gcda", source->stem);
        if (path_same_file(path, usual))
            continue;
        int descriptor = open(path, O_RDONLY | O_CLOEXEC);
        if (!aside_move(&stage->moved, usual) ||
            (descriptor >= 0 && !link_counts(stage, source, file_inheritable(descriptor))))
            return false;
    }
    return true;
}

/* One profile serves every compile, so it is converted once and cached. */
static const char *indexed_profile(struct job *job)
{
    const struct call *call = job->call;
    const char *cache = cache_directory(NULL), *place = cache ? cache : job_place(job),
               *recorded = call->roots.settings.profile;
    struct recording recording;
    struct span text;
    if (!place || !file_map(recorded, &text))
        return NULL;
    const char *path = text_format("%s/%s-%s.profdata", place, hash_name(text),
                                   hash_name(span_of(call->abilities.detail))),
               *fresh = text_format("%s.%d", path, getpid());
    if (llvm_is_profile(file_head(path, 8)))
        return path;
    bool made = recording_parse(text, NULL, &recording) && llvm_write(&recording, call->tool.path, fresh) &&
                (rename(fresh, path) == 0 || fail_errno("%s", path));
    unlink(fresh);
    return made || fail_in("RBCC_PROFILE: %s", recorded) ? path : NULL;
}

static bool stage_for_clang(struct staging *stage, struct attempt *attempt)
{
    const struct call *call = stage->job->call;
    vec_each(source, &stage->sources) {
        struct recording recording;
        const struct object *entry;
        if (!find_entry(call, source, &recording, &entry) ||
            (!check_compiler(recording.compiler, profiled_clang(call)) && !stale(call, source->source)))
            return false;
    }
    if (!stage->sources.count && !(stage->job->set & (LINKS | IS_PROBE)))
        return true;
    const char *path = indexed_profile(stage->job);
    int descriptor = path ? file_inheritable(open(path, O_RDONLY | O_CLOEXEC)) : -1;
    if (descriptor < 0)
        return false;
    vec_push(&stage->descriptors, descriptor);
    /* The last one wins. A command line may be recorded, so it must not name the cache. */
    vec_push(&attempt->after, text_format("-fprofile-use=" SPELLING_ALIASES "%d", descriptor));
    /* -w would hide even the errors below. */
    vec_each(argument, &attempt->line.arguments)
        if (text_equal(argument->text, "-w") && (argument->dropped = true))
            vec_push(&attempt->after, "-Wno-everything");
    strings strict = strings_split("-Werror=profile-instr-out-of-date -Werror=backend-plugin", " ");
    if (stage->sources.count)
        strings_append(&attempt->after, &strict);
    return true;
}

bool staging_run(struct job *job, struct attempt *attempt, bool capture, struct result *result)
{
    struct staging stage = {.job = job};
    if (job->set & MAKES_CODE && !(job->set & IS_PROBE))
        stage.sources = profiled_find(job->call);
    attempt->reads_scratch = true;
    aside_begin(&stage.moved, job->set & BY_GCC ? &stage.sources : &(profiled_sources){0});
    bool done = (job->set & BY_CLANG        ? stage_for_clang(&stage, attempt)
                 : job->set & HAS_RECORDING ? !stage.sources.count || stage_recorded(&stage, attempt)
                                            : stage_own(&stage)) &&
                job_run(job, attempt, capture, NULL, result);
    aside_end(&stage.moved);
    vec_each(descriptor, &stage.descriptors)
        close(*descriptor);
    return done && (!stage.must_fail || result->status != 0 ||
                    fail("cannot replay the profile: the compile fails with -ftest-coverage"));
}
