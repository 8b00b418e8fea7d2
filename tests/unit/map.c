#include "tests/unit/unit.h"

#include "common/project/map.h"

#include <regex.h>

static map decoded(const char *value)
{
    map rules = {0};
    assert_true(map_decode(value, &rules));
    return rules;
}

TEST(map_examples)
{
    static const char *const rows[][3] = {
        {".=/a/b", "/a/b/x.c", "./x.c"},
        {".=/a/b", "/a/b", "."},
        {".=/a/b", "/a/bc/x", "/a/bc/x"},
        {"/t/=/a/", "/a/x", "/t/x"},
        {"=/a/", "/a/x", "x"},
        {"=/a", "/a/x", "/x"},
        {"/t=", "/a/x", "/t/a/x"},
        {"1=/a/b:2=/a", "/a/b/x", "2/b/x"},
        {"2=/a:1=/a/b", "/a/b/x", "1/x"},
        {"/c=/b:/b=/a", "/a/x", "/b/x"},
        {"::t=/a:", "/a/x", "t/x"},
        {"%#%+%.=/%.%+%#", "/:=%/x", "%=:/x"},
        {"t=/%#+", "/%+/x", "t/x"},
        {"", "/a", "/a"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        map rules = decoded(rows[i][0]);
        assert_string_equal(map_path(&rules, rows[i][1]), rows[i][2]);
    }
}

TEST(map_in_running_text)
{
    map rules = decoded(".=/a/b");
    assert_string_equal(map_text(&rules, "-I/a/b/i \"/a/b\" F(/a/b/x)"), "-I./i \".\" F(./x)");
    assert_string_equal(map_text(&rules, "/a/bc /x/a/b/y"), "/a/bc /x/a/b/y");
}

static const char *random_path(size_t deepest)
{
    const char *path = "";
    for (size_t left = 1 + random_below(deepest); left; left--)
        path = text_format("%s/a%s", path, random_text("b", 1));
    return path;
}

TEST(map_agrees_with_a_plain_model)
{
    for (int round = 0; round < ROUNDS; round++) {
        map rules = {0};
        const char *path = random_path(4), *expected = path;
        for (size_t left = random_below(5); left; left--) {
            const char *from = random_path(3), *to = random_path(2);
            map_add(&rules, text_format("%s%s", from, random_text("/", 1)), to, "");
            if (text_after(text_format("%s/", path), text_format("%s/", from)))
                expected = text_format("%s%s", to, path + strlen(from));
        }
        assert_string_equal(map_path(&rules, path), expected);
    }
}

TEST(prefix_map_round_trip)
{
    static const char bytes[] = "a%=:#+. \n\xff";
    for (int round = 0; round < ROUNDS; round++) {
        strings items = {0}, sides = {0}, got = {0};
        for (size_t left = random_below(4); left; left--) {
            const char *from = random_text(bytes, 6), *to = random_text(bytes, 6);
            vec_push(&items, map_encode_rule(from, to));
            vec_push(&sides, from);
            vec_push(&sides, to);
        }
        map rules = decoded(strings_join(&items, ":"));
        vec_each(rule, &rules) {
            vec_push(&got, rule->from);
            vec_push(&got, rule->to);
        }
        assert_same_words(&got, &sides);
    }
}

TEST(prefix_map_accepts_exactly_its_grammar)
{
    regex_t grammar;
#define SIDE "([^%=:]|%[#+.])*"
    assert_int_equal(regcomp(&grammar, "^(" SIDE "=" SIDE ")?(:(" SIDE "=" SIDE ")?)*$", REG_EXTENDED), 0);
    for (int round = 0; round < ROUNDS; round++) {
        const char *value = random_text("a/%==:#+.", 7);
        assert_int_equal(map_decode(value, &(map){0}), regexec(&grammar, value, 0, NULL, 0) == 0);
    }
    regfree(&grammar);
}
