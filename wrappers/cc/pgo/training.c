#include "wrappers/cc/pgo/training.h"

#include "common/base/error.h"
#include "common/os/file.h"
#include "common/os/path.h"
#include "common/os/replace.h"
#include "common/project/log.h"
#include "profile/gcc.h"
#include "wrappers/cc/pgo/kept_files.h"

#include <unistd.h>

/* As with gcc's notes, a header counts if it has code. One that has only a version number does not. */
static bool has_code(const char *path)
{
    struct buffer text = {0};
    if (!file_read(path, &text))
        return false;
    for (const char *at = text.data; (at = strchr(at, ')'));) {
        at += 1 + strcspn(at + 1, "{;#)");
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

static bool describe_code(const struct call *call, const struct profiled *profiled, const char *headers,
                          struct recording *description)
{
    struct gcov notes;
    if (call_can(call, IS_CLANG)) {
        description->compiler = profiled_clang(call);
        return add_headers(call, headers, description->objects.at);
    }
    if (!gcc_read(text_format("%s.gcno", profiled->stem), gcov_read_notes, &notes))
        return false;
    description->compiler = gcc_compiler(&notes);
    return gcc_describe(&notes, &call->roots, ".", description->objects.at);
}

static bool describe(const struct call *call, const struct profiled *profiled, const char *headers)
{
    struct object object = {sources_name(&call->roots, profiled->stem),
                            .uses_lto = call->line.traits & TRAIT_LTO};
    struct recording description = {.objects = {&object, 1, 1}};
    if (object.name[0] == '/')
        object.name = path_base(object.name);
    if (!sources_add(&call->roots, profiled->source, &object))
        return false;
    if (!describe_code(call, profiled, headers, &description))
        return false;
    qsort(object.sources.at + 1, object.sources.count - 1, sizeof *object.sources.at, by_source);
    return store(text_format("%s" SOURCES_EXTENSION, profiled->stem), &description);
}

struct training {
    const struct call *call;
    profiled_sources sources;
    struct kept_files counts;
    int headers; /* clang's list of them. */
};

struct training *training_new(const struct call *call, strings *environment)
{
    struct training *training = pool_alloc(1, sizeof *training);
    *training = (struct training){call, profiled_find(call), .counts.lock = -1};
    if (!call_can(call, IS_CLANG))
        return training;
    if ((training->headers = file_in_memory(span_of(""))) < 0)
        return NULL;
    vec_push(environment, "CC_PRINT_HEADERS=1");
    vec_push(environment, text_format("CC_PRINT_HEADERS_FILE=%s", file_descriptor_name(training->headers)));
    return training;
}

bool training_begin(struct training *training)
{
    const struct call *call = training->call;
    if (!kept_files_begin(&training->counts, &training->sources))
        return false;
    /* With -frandom-seed, the -ftest-coverage that we add would delete the counts so far. */
    vec_each(source, &training->sources)
        if (call_can(call, IS_GCC) && !(call->line.traits & TRAIT_COVERAGE))
            kept_files_guard(&training->counts, text_format("%s.gcda", source->stem));
    return true;
}

void training_end(struct training *training, bool compiled)
{
    const struct call *call = training->call;
    struct buffer headers = {0};
    if (training->headers) {
        file_read_back(training->headers, &headers);
        close(training->headers);
    }
    vec_each(source, &training->sources) {
        if (!compiled || describe(call, source, buffer_string(&headers)))
            continue;
        unlink(text_format("%s" SOURCES_EXTENSION, source->stem));
        log_line(call->roots.settings.log, "no profile can be recorded for %s: %s", source->source,
                 error_text());
    }
    kept_files_end(&training->counts);
}
