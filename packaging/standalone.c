/* Linked into the static programs with --wrap. A static glibc would still load the host's locales and iconv
 * modules, which belong to another version of it. */
#include <errno.h>
#include <iconv.h>
#include <langinfo.h>
#include <locale.h>
#include <string.h>

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,performance-no-int-to-ptr): the linker's and iconv's terms. */
iconv_t __real_iconv_open(const char *to, const char *from);
char *__real_nl_langinfo(nl_item item);

static int is_built_in(const char *encoding)
{
    return strcmp(encoding, "UTF-8") == 0 || strcmp(encoding, "UCS-4LE") == 0;
}

iconv_t __wrap_iconv_open(const char *to, const char *from)
{
    if (is_built_in(to) && is_built_in(from))
        return __real_iconv_open(to, from);
    errno = EINVAL;
    return (iconv_t)-1;
}

/* libarchive converts members' names to UTF-8 by itself. */
char *__wrap_nl_langinfo(nl_item item)
{
    if (item == CODESET)
        return "UTF-8";
    return __real_nl_langinfo(item);
}

locale_t __wrap_newlocale(int categories, const char *name, locale_t base)
{
    (void)categories;
    (void)name;
    return base;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,performance-no-int-to-ptr) */
