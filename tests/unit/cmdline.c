#include "tests/unit/unit.h"

#include "wrappers/cc/args/cmdline.h"

static struct cmdline parsed(const char *text)
{
    struct cmdline line;
    strings words = strings_split(text, " ");
    cmdline_parse(&line, &words, false);
    return line;
}

static const char *written(const struct cmdline *line)
{
    strings words = {0};
    assert_true(cmdline_write(line, &(strings){0}, &words));
    return strings_join(&words, " ");
}

TEST(cmdline_stages_and_sources)
{
    static const struct {
        const char *text;
        enum stage stage;
        size_t sources;
    } rows[] = {
        {"", STAGE_QUERY, 0},
        {"-v", STAGE_QUERY, 0},
        {"x.c --version", STAGE_QUERY, 1},
        {"x.c -o", STAGE_QUERY, 1},
        {"-v x.c y.o", STAGE_LINK, 1},
        {"-lm", STAGE_LINK, 0},
        {"-c -MD -MF d.c -include i.c x.c -o o.c", STAGE_ASSEMBLE, 1},
        {"-S -c x.c", STAGE_COMPILE, 1},
        {"-c -E -", STAGE_PREPROCESS, 1},
        {"-MM x.c y.c", STAGE_DEPENDENCIES, 2},
        {"-x c a b -x none c", STAGE_LINK, 2},
        {"-Xclang -E -Xlinker -S x.c", STAGE_LINK, 1},
        {"-Wp,-MD,d.c -c x.c", STAGE_ASSEMBLE, 1},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct cmdline line = parsed(rows[i].text);
        if (line.stage != rows[i].stage || line.source_count != rows[i].sources)
            fail_msg("'%s': stage %d, %zu sources", rows[i].text, line.stage, line.source_count);
    }
}

TEST(cmdline_edits_keep_the_spelling)
{
    static const char *const rows[][3] = {
        {"-DA x.c", "-DNEW x.c", "x.c"},
        {"-D A x.c", "-D NEW x.c", "x.c"},
        {"--define-macro=A x.c", "--define-macro=NEW x.c", "x.c"},
        {"-Wp,-DA x.c", "-Wp,-DNEW x.c", "x.c"},
        {"-Wp,-UB,-D,A,-UC x.c", "-Wp,-UB,-D,NEW,-UC x.c", "-Wp,-UB,-UC x.c"},
        {"-Xclang -D -Xclang A x.c", "-Xclang -D -Xclang NEW x.c", "x.c"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        struct cmdline line = parsed(rows[i][0]), copy = cmdline_copy(&line);
        cmdline_last(&line, MEANS_DEFINE)->replacement = "NEW";
        cmdline_last(&copy, MEANS_DEFINE)->dropped = true;
        assert_string_equal(written(&line), rows[i][1]);
        assert_string_equal(written(&copy), rows[i][2]);
    }
}

static const char *random_word(void)
{
    size_t count;
    const struct option_row *rows = options_table(&count);
    if (random_below(3) == 0)
        return text_format("%s%s", random_below(2) ? "-Wp," : "", random_text("-DIx.c,= ", 6));
    return text_format("%s%s", rows[random_below(count)].name, random_below(2) ? "" : random_text("a,=/", 3));
}

/* Putting each value back in its own place checks that every place is right. */
TEST(cmdline_round_trip)
{
    for (int round = 0; round < ROUNDS; round++) {
        strings words = {0}, untouched = {0}, refilled = {0};
        for (size_t left = random_below(8); left; left--)
            vec_push(&words, random_word());
        struct cmdline line;
        cmdline_parse(&line, &words, false);
        assert_true(cmdline_write(&line, &(strings){0}, &untouched));
        assert_same_words(&untouched, &words);
        vec_each(argument, &line.arguments)
            argument->replacement = argument->value;
        assert_true(cmdline_write(&line, &(strings){0}, &refilled));
        assert_same_words(&refilled, &words);
    }
}
