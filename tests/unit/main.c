#include "tests/unit/unit.h"

#include "common/os/file.h"

static VEC(struct CMUnitTest) tests;
static struct pool_scope *scope;
static const char *directory;
static uint64_t seed;

static int before(void **state)
{
    const char *given = getenv("UNIT_SEED");
    (void)state;
    seed = given ? strtoull(given, NULL, 10) : 1;
    scope = pool_open();
    directory = file_temporary_directory();
    return !directory;
}

static int after(void **state)
{
    (void)state;
    file_remove_tree(directory);
    pool_close(scope);
    return 0;
}

void unit_register(const char *name, CMUnitTestFunction function)
{
    vec_push(&tests, (struct CMUnitTest){name, function, before, after, NULL});
}

/* Our own generator, so that a seed means the same with every libc. */
size_t random_below(size_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(seed >> 33) % limit;
}

const char *random_text(const char *alphabet, size_t longest)
{
    struct buffer text = {0};
    for (size_t left = random_below(longest + 1); left; left--)
        buffer_byte(&text, alphabet[random_below(strlen(alphabet))]);
    return buffer_string(&text);
}

const char *unit_file(const char *contents)
{
    static unsigned count;
    const char *path = text_format("%s/%u", directory, count++);
    assert_true(file_write(path, span_of(contents)));
    return path;
}

void assert_same_words(const strings *got, const strings *expected)
{
    assert_string_equal(strings_command(got), strings_command(expected));
    assert_int_equal(got->count, expected->count);
}

int main(void)
{
    return _cmocka_run_group_tests("unit", tests.at, tests.count, NULL, NULL) != 0;
}
