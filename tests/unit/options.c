#include "tests/unit/unit.h"

#include "wrappers/cc/args/options.h"
#include "wrappers/tool/languages.h"

TEST(options_rows_are_well_formed)
{
    size_t count;
    const struct option_row *rows = options_table(&count);
    assert_true(count > 0);
    for (const struct option_row *row = rows; row < rows + count; row++) {
        assert_true(row->name[0] == '-' && row->name[1]);
        assert_int_equal(row->sets & row->clears, 0);
        if (text_ends(row->name, "="))
            assert_int_equal(row->shape, SHAPE_JOINED);
    }
}

/* A duplicate would be unreachable. */
TEST(options_rows_are_all_reachable)
{
    size_t count;
    const struct option_row *rows = options_table(&count);
    for (const struct option_row *row = rows; row < rows + count; row++) {
        bool joins = row->shape == SHAPE_JOINED || row->shape == SHAPE_EITHER;
        if (options_find(row->name, false) != row ||
            (options_find(text_format("%s/value", row->name), false) == row) != joins)
            fail_msg("%s", row->name);
    }
}

TEST(options_languages)
{
    assert_int_equal(language_of_file("a.b/x.c"), LANGUAGE_C);
    assert_int_equal(language_of_file("x.C"), LANGUAGE_CXX);
    assert_int_equal(language_of_file("x.S"), LANGUAGE_ASSEMBLY_WITH_MACROS);
    assert_int_equal(language_of_file("x.F90"), LANGUAGE_FORTRAN);
    assert_int_equal(language_of_file("a.c/x"), LANGUAGE_NONE);
    assert_int_equal(language_named("none"), LANGUAGE_NONE);
}
