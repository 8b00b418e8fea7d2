#include "wrappers/training.h"

#include "common/error.h"
#include "common/file.h"
#include "common/path.h"
#include "common/replace.h"
#include "profile/gcc.h"
#include "wrappers/aside.h"

#include <ctype.h>
#include <unistd.h>

/* As with gcc's notes, a header counts if it has code. One that has only a version number does not. */
static bool has_code(const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, &text))
        return false;
    for (const char *at = text.data; (at = strchr(at, ')'));) {
        for (at++; isspace((unsigned char)*at) || islower((unsigned char)*at) || *at == '\\';)
            at++;
        if (*at == '{')
            return true;
    }
    return false;
}

/* clang escapes the names in its list of headers as in a C string. */
static bool add_headers(const struct call *call, const char *list, struct object *object)
{
    strings names = strings_split(list, "\n");
    strings_sort(&names);
    vec_each(name, &names) {
        struct buffer plain = {0};
        for (const char *at = *name; *at; at++)
            buffer_byte(&plain, *at == '\\' && at[1] ? *++at : *at);
        const char *path = sources_resolve(&call->roots, ".", plain.data);
        if (path && has_code(path) && !sources_add(&call->roots, path, object))
            return false;
    }
    return true;
}

static int by_source(const void *a, const void *b)
{
    return strcmp(((const struct source *)a)->name, ((const struct source *)b)->name);
}

/* clang's profiles have no stamp, so a description that changes is flagged, and its date tells when. */
static bool store(const char *path, struct recording *description)
{
    struct buffer old = {0};
    if (text_after(description->compiler, "clang") && file_read(path, &old)) {
        if (strstr(old.data, "\nflag " SOURCES_CHANGED) ||
            !span_equal(buffer_span(&old), recording_text(description)))
            vec_push(&description->flags, SOURCES_CHANGED);
        if (span_equal(buffer_span(&old), recording_text(description)))
            return true;
    }
    return replace_file(path, recording_text(description));
}

static bool describe(const struct job *job, const struct profiled *profiled, const char *headers)
{
    const struct call *call = job->call;
    struct object object = {sources_name(&call->roots, profiled->stem), .uses_lto = job->set & USES_LTO};
    struct recording description = {.objects = {&object, 1, 1}};
    struct gcov notes;
    object.name = object.name[0] == '/' ? path_base(object.name) : object.name;
    if (!sources_add(&call->roots, profiled->source, &object) ||
        !(job->set & BY_CLANG ? add_headers(call, headers, &object)
                              : gcc_read(text_format("%s.gcno", profiled->stem), gcov_read_notes, &notes) &&
                                    gcc_describe(&notes, &call->roots, ".", &object)))
        return false;
    qsort(object.sources.at + 1, object.sources.count - 1, sizeof *object.sources.at, by_source);
    description.compiler = job->set & BY_CLANG ? profiled_clang(call) : gcc_compiler(&notes);
    return store(text_format("%s" SOURCES_EXTENSION, profiled->stem), &description);
}

bool training_run(struct job *job, struct attempt *attempt, bool capture, struct result *result)
{
    profiled_sources sources = profiled_find(job->call);
    struct asides counts;
    struct buffer headers = {0};
    const char *place = job->set & BY_CLANG ? job_place(job) : "",
               *list = place ? path_join(place, "headers") : NULL;
    if (!list)
        return false;
    if (job->set & BY_CLANG) {
        vec_push(&attempt->environment, "CC_PRINT_HEADERS=1");
        vec_push(&attempt->environment, text_format("CC_PRINT_HEADERS_FILE=%s", list));
        attempt->reads_scratch = true;
    }
    aside_begin(&counts, &sources);
    /* With -frandom-seed, the -ftest-coverage that we add would delete the counts so far. */
    vec_each(source, &sources)
        if (job->set & BY_GCC && !(job->set & COVERS))
            aside_guard(&counts, text_format("%s.gcda", source->stem));
    bool done = job_run(job, attempt, capture, NULL, result);
    if (done && job->set & BY_CLANG)
        file_read(list, &headers);
    vec_each(source, &sources) {
        if (!done || result->status != 0 || describe(job, source, buffer_string(&headers)))
            continue;
        unlink(text_format("%s" SOURCES_EXTENSION, source->stem));
        settings_log(&job->call->roots.settings, "no profile can be recorded for %s: %s", source->source,
                     error_text());
    }
    aside_end(&counts);
    return done;
}
