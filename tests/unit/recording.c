#include "tests/unit/unit.h"

#include "profile/recording.h"

#define NAME_BYTES "ab%@#:= \t\r\n\xff"

/* The prefix keeps names apart, and in order. */
static const char *random_name(size_t index)
{
    return text_format("%zu%s", index, random_text(NAME_BYTES, 5));
}

static uint64_t random_number(void)
{
    static const uint64_t edges[] = {0, 1, UINT32_MAX, INT64_MAX, (uint64_t)INT64_MAX + 1, UINT64_MAX};
    return random_below(2) ? edges[random_below(COUNT(edges))] : random_below(100000);
}

static struct counters random_counters(void)
{
    static const char *const kinds[] = {"arcs", "values", "indirect", "first-run", "sizes"};
    struct counters counters = {kinds[random_below(COUNT(kinds))], {0}};
    for (size_t left = random_below(5); left; left--) {
        struct value call = {0, random_name(0), random_below(2) ? random_name(0) : NULL};
        vec_push(&counters.values, random_below(3) ? (struct value){.number = random_number()} : call);
    }
    return counters;
}

static struct object random_object(size_t index)
{
    struct object object = {random_name(index), .uses_lto = random_below(2)};
    for (size_t left = 1 + random_below(3); left; left--) {
        struct source source = {random_name(index), text_format("%016jx", (uintmax_t)random_number())};
        vec_push(&object.sources, source);
    }
    for (size_t left = random_below(3); left; left--) {
        numbers summary = {0};
        for (size_t words = 2 + random_below(3); words; words--)
            vec_push(&summary, random_number());
        vec_push(&object.summaries, summary);
    }
    for (size_t i = 0, count = random_below(4); i < count; i++) {
        struct function function = {random_name(i), random_below(2) ? random_name(0) : "",
                                    .checksum = random_number(), .ident = random_number()};
        function.line = *function.file ? random_number() : 0;
        for (size_t left = random_below(3); left; left--)
            vec_push(&function.counters, random_counters());
        vec_push(&object.functions, function);
    }
    return object;
}

static struct recording random_recording(void)
{
    struct recording recording = {.compiler = random_below(2) ? "gcc 12.2" : "clang 14.0.6"};
    for (size_t left = random_below(3); left; left--)
        vec_push(&recording.flags, random_name(0));
    do {
        struct object object = random_object(recording.objects.count);
        vec_push(&recording.objects, object);
    } while (recording.objects.count < 4 && random_below(4));
    return recording;
}

static void assert_same_name(const char *got, const char *expected)
{
    assert_string_equal(got ? got : "none", expected ? expected : "none");
}

static void assert_same_function(const struct function *got, const struct function *expected)
{
    assert_string_equal(got->name, expected->name);
    assert_string_equal(got->file, expected->file);
    assert_int_equal(got->line, expected->line);
    assert_int_equal(got->checksum, expected->checksum);
    assert_int_equal(got->ident, expected->ident);
    assert_int_equal(got->counters.count, expected->counters.count);
    for (size_t i = 0; i < expected->counters.count; i++) {
        const struct counters *a = &got->counters.at[i], *b = &expected->counters.at[i];
        assert_string_equal(a->kind, b->kind);
        assert_int_equal(a->values.count, b->values.count);
        for (size_t j = 0; j < b->values.count; j++) {
            assert_int_equal(a->values.at[j].number, b->values.at[j].number);
            assert_same_name(a->values.at[j].function, b->values.at[j].function);
            assert_same_name(a->values.at[j].object, b->values.at[j].object);
        }
    }
}

static void assert_same_object(const struct object *got, const struct object *expected)
{
    assert_string_equal(got->name, expected->name);
    assert_int_equal(got->uses_lto, expected->uses_lto);
    assert_int_equal(got->sources.count, expected->sources.count);
    for (size_t i = 0; i < expected->sources.count; i++) {
        assert_string_equal(got->sources.at[i].name, expected->sources.at[i].name);
        assert_string_equal(got->sources.at[i].hash, expected->sources.at[i].hash);
    }
    assert_int_equal(got->summaries.count, expected->summaries.count);
    for (size_t i = 0; i < expected->summaries.count; i++) {
        const numbers *a = &got->summaries.at[i], *b = &expected->summaries.at[i];
        assert_int_equal(a->count, b->count);
        assert_memory_equal(a->at, b->at, b->count * sizeof *b->at);
    }
    assert_int_equal(got->functions.count, expected->functions.count);
    for (size_t i = 0; i < expected->functions.count; i++)
        assert_same_function(&got->functions.at[i], &expected->functions.at[i]);
}

TEST(recording_round_trip)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct recording expected = random_recording(), got;
        assert_true(recording_parse(recording_text(&expected), NULL, &got));
        assert_string_equal(got.compiler, expected.compiler);
        assert_same_words(&got.flags, &expected.flags);
        assert_int_equal(got.objects.count, expected.objects.count);
        for (size_t i = 0; i < expected.objects.count; i++)
            assert_same_object(&got.objects.at[i], &expected.objects.at[i]);
    }
}

TEST(recording_gives_one_source_its_object)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct recording whole = random_recording(), got;
        const struct object *wanted = &whole.objects.at[random_below(whole.objects.count)];
        assert_true(recording_parse(recording_text(&whole), wanted->sources.at[0].name, &got));
        assert_int_equal(got.objects.count, 1);
        assert_same_object(got.objects.at, wanted);
    }
}

TEST(recording_cut_anywhere_is_refused)
{
    for (int round = 0; round < ROUNDS; round++) {
        struct recording whole = random_recording(), got;
        struct span text = recording_text(&whole);
        /* Only the last newline can be spared. */
        text.size = random_below(text.size - 1);
        assert_false(recording_parse(text, NULL, &got));
        assert_false(recording_parse(text, "another source", &got));
    }
}
