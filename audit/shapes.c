#include "audit/shapes.h"

#include "audit/cause.h"
#include "common/os/path.h"
#include "common/project/roots.h"

static const struct {
    const char *directory;
    int depth; /* Components below it that make a path believable without a source's extension; 0 for never.
                */
} places[] = {
    {"/home", 3},
    {"/Users", 3},
    {"/root", 3},
    {"/tmp", 3},
    {"/var/tmp", 3},
    {"/build", 2},
    {"/builds", 2},
    {"/builddir", 2},
    {"/buildroot", 2},
    {"/workspace", 2},
    {"/work", 0},
    {"/__w", 2},
    {"/private/tmp", 3},
    {"/private/var/folders", 4},
    {"/var/folders", 4},
    {"/github/workspace", 1},
    {"/opt/conda/conda-bld", 1},
    {"/usr/src/packages/BUILD", 1},
    {"/var/lib/jenkins", 2},
    {"/<<PKGBUILDDIR>>", 1},
};

static const char placeholders[] = "*[%$\\[{\\\\*]* *XXX* */.[a-zA-Z]* /*/user/* /*/username/* /*/me/* "
                                   "/*/you/* /*/name/* /*/foo* */example* */path/to/*";
static const char build_metadata[] =
    "*.pc *.la *.lai *.cmake CMakeCache.txt Makefile* *.mk *-config *Config.sh";

strings shapes_directories(void)
{
    strings list = {0};
    for (size_t i = 0; i < COUNT(places); i++)
        vec_push(&list, places[i].directory);
    return list;
}

bool shapes_is_directory(const char *root)
{
    for (size_t i = 0; i < COUNT(places); i++)
        if (text_equal(root, places[i].directory))
            return true;
    return false;
}

static bool is_deep(const char *root, const char *path)
{
    for (size_t i = 0; i < COUNT(places); i++)
        if (text_equal(root, places[i].directory)) {
            if (!places[i].depth)
                return false;
            return strings_split(path + strlen(root), "/").count >= (size_t)places[i].depth;
        }
    return false;
}

bool shapes_accept(const struct finding *finding, const char *file)
{
    static const char *const pinned[] = {ROOTS_PINNED_PLACE, "_PINNED_SOURCE_TREE", ROOTS_FIRST_PLACE,
                                         "_BUILD_SOURCE_TREE"};
    for (size_t i = 0; i < COUNT(pinned); i++)
        if (text_after(finding->path, pinned[i]))
            return false;
    if (finding->spelling == SPELLED_AS_SYMBOL)
        return true;
    if (finding->spelling == SPELLED_AS_GUARD)
        return finding->holder != HELD_IN_FILE || finding->text[0] == '#';
    const char *path = text_copy(finding->path, strcspn(finding->path, " \t\"'`:;,)"));
    if (finding->spelling == SPELLED_WITH_BACKSLASHES)
        path = path_normal(span_replace(span_of(path), "\\", "/").data);
    if (finding->spelling == SPELLED_WITH_HASHES || finding->spelling == SPELLED_IN_PIECES ||
        !path_inside(path, finding->root) || !*path_inside(path, finding->root))
        return finding->spelling == SPELLED_WITH_HASHES && text_ends(path, ".gcda");
    /* An interpreter is no example in a text: the script will not start without it. */
    if (finding->offset == 0 && text_after(finding->text, "#!"))
        return is_deep(finding->root, path);
    if (cause_matches("*e.g.* *[Ee]xample*",
                      text_copy(finding->text, (size_t)(finding->path - finding->text))))
        return false;
    bool is_source = cause_names_source(path) && !strpbrk(path, "%$*{");
    bool believable = is_source || (is_deep(finding->root, path) && !cause_matches(placeholders, path));
    switch (finding->holder) {
    case HELD_IN_FILE: /* Prose and scripts are full of made-up paths. */
        return cause_matches(build_metadata, path_base(file))
                   ? believable || cause_matches("*-[IL]/* *dir=/*/*/* prefix=/*/*/*", finding->text)
                   : is_source && cause_matches("#line?[0-9]* #?[0-9]*", finding->text);
    case HELD_IN_FILE_NAME:
        return false;
    case HELD_IN_MEMBER_NAME:
        return is_source;
    case HELD_IN_LINK_TARGET:
        return believable || is_deep(finding->root, path);
    default:
        return believable || cause_matches(".dynstr .interp", finding->section);
    }
}

bool shapes_is_build_directory(const char *directory)
{
    if (roots_is_pinned(directory))
        return false;
    return directory[0] == '/' && directory[1] &&
           !cause_matches(
               "/tmp /usr /usr/src/debug* /usr/include* /usr/lib* /usr/share* /proc/* /rustc/* /rust/*",
               directory);
}
