#include "tests/unit/unit.h"

#include "common/os/file.h"
#include "wrappers/tool/response.h"

#include <unistd.h>

static const char *response(const char *contents)
{
    return text_format("@%s", unit_file(contents));
}

TEST(response_quoting_and_nesting)
{
    strings got = {0}, expected = WORDS("a b", "c'd", "e f", "", "gh", "inner", "@/no/such/file");
    const char *outer =
        text_format("'a b' \"c'd\"\r\n\te\\ f '' g\"h\" '%s' @/no/such/file", response("inner"));
    assert_true(response_expand(response(outer), false, &got));
    assert_same_words(&got, &expected);
}

TEST(response_backslashes_as_gcc_15_reads_them)
{
    strings got = {0}, expected = WORDS("a\\n", "b\\n\"", "cn", "de");
    assert_true(response_expand(response("'a\\n' \"b\\n\\\"\" c\\n d\\\ne"), true, &got));
    assert_same_words(&got, &expected);
}

TEST(response_cycle_is_refused)
{
    const char *first = response("");
    assert_true(file_write(first + 1, span_of(response(first))));
    assert_false(response_expand(first, false, &(strings){0}));
}

TEST(response_round_trip)
{
    for (int round = 0; round < ROUNDS; round++) {
        strings words = {0}, got = {0};
        for (size_t left = 1 + random_below(5); left; left--)
            vec_push(&words, random_text("a-'\"\\ \t\n\xff", 6));
        const char *word = response_make(&words);
        assert_non_null(word);
        assert_true(response_expand(word, round % 2, &got));
        assert_same_words(&got, &words);
        close((int)strtol(strrchr(word, '/') + 1, NULL, 10));
    }
}
