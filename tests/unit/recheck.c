#include "rewriter/recheck.h"
#include "common/base/error.h"
#include "common/os/file.h"
#include "formats/elf/elf.h"
#include "tests/unit/unit.h"

/* Compares this program with a copy in which the section is overwritten, if one is named. */
static bool passes_with_damage(const char *name)
{
    struct span old, new;
    struct elf elf;
    assert_true(file_map("/proc/self/exe", &old));
    assert_true(file_map("/proc/self/exe", &new));
    assert_true(elf_open(&elf, new));
    const struct section *section = elf_find(&elf, name);
    if (section)
        memset((char *)section->stored.data, 'x', section->stored.size - 1);
    bool passes = recheck_file("x", old, new, &(struct rewrite_options){0});
    file_unmap(old);
    file_unmap(new);
    return passes;
}

TEST(recheck_passes_a_copy)
{
    assert_true(passes_with_damage("none"));
}

TEST(recheck_refuses_other_code)
{
    assert_false(passes_with_damage(".text"));
    assert_string_equal(error_text(), "x: left as it is, because the rewrite would have damaged .text");
}

TEST(recheck_refuses_lost_debug_names)
{
    assert_false(passes_with_damage(".debug_str"));
    assert_non_null(strstr(error_text(), "the names in its debug data"));
}
