/* Reads gcc's counts and notes, recordings and llvm-profdata's text, and then uses what it read. */
#include "profile/diff.h"
#include "profile/gcc.h"
#include "profile/llvm.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>

/* A few bytes can stand for millions of zero counters, which only cost time. */
enum { MOST_VALUES = 1 << 16 };

/* What is written must be read back, and then be written the same. */
static void rewrite(struct recording *recording)
{
    struct recording again;
    recording_sort(recording);
    struct span text = recording_text(recording);
    if (!recording_parse(text, NULL, &again) || !span_equal(text, recording_text(&again)))
        abort();
    diff_recordings(recording, &again);
}

static void use_counts(const struct gcov *counts)
{
    struct object object = {.name = "x"};
    struct recording recording = {gcc_compiler(counts), .objects = {&object, 1, 1}};
    numbers known = {0};
    size_t values = 0;
    vec_each(function, &counts->functions)
        vec_each(counters, &function->counters)
            values += counters->values.count;
    if (values > MOST_VALUES)
        return;
    gcov_write_counts(counts);
    if (gcc_take_counts(counts, &(struct gcov){0}, &object, &known) &&
        gcc_name_targets(&recording, &(idents){&known, 1, 1}, counts->major))
        rewrite(&recording);
}

/* As a compile would, whose notes have just these functions. */
static void replay(const struct object *object)
{
    struct gcov notes = {.major = GCOV_NEWEST};
    struct span counts;
    vec_each(function, &object->functions)
        vec_push(&notes.functions,
                 (struct gcov_function){(uint32_t)function->ident, 0, (uint32_t)function->checksum,
                                        .name = function->name});
    gcc_make_counts(object, &notes, &counts);
}

FUZZ(bytes)
{
    struct gcov file;
    struct recording recording, other = {.compiler = "clang"};
    gcov_read_notes(bytes, &file);
    if (gcov_read_counts(bytes, &file))
        use_counts(&file);
    if (!gcov_is_counts(bytes))
        llvm_parse_text(bytes, &other);
    recording_parse(bytes, "x.c", &recording);
    if (!recording_is(bytes) || !recording_parse(bytes, NULL, &recording))
        return;
    if (!memchr(bytes.data, 0, bytes.size))
        rewrite(&recording);
    diff_recordings(&recording, &other);
    vec_each(object, &recording.objects)
        replay(object);
}
