#include "verify/bookkeeping.h"

#include "audit/cause.h"
#include "common/os/file.h"
#include "common/os/path.h"

/* These count only in a build tree. */
static const char own_files[] = "*.log *.d *.Po *.Plo *.Tpo *.lo *.lai *.trs .*.cmd .depend .dirstamp "
                                "stamp-* *.stamp Makefile GNUmakefile config.status "
                                "config.cache libtool CMakeCache.txt cmake_install.cmake CTestTestfile.cmake "
                                "DartConfiguration.tcl CPack*Config.cmake "
                                "install_manifest*.txt *.ninja .ninja_* compile_commands.json *.symbols "
                                ".sconsign* *.gcno *.rbno *.gcda *.profraw *.profdata";
static const char own_directories[] =
    ".git .hg .svn .deps .cache .ccache .cmake __pycache__ autom4te.cache meson-info meson-logs "
    "meson-private "
    "meson-uninstalled Testing .debhelper *-subbuild *-stamp .fingerprint CMakeFiles";

static const char build_marks[] =
    "CMakeCache.txt CMakeFiles config.status meson-info build.ninja .deps .libs .fingerprint";
static const char build_inputs[] = "Makefile* *.mk CMakeLists.txt meson.build *.c *.cc *.cpp *.h";
/* A directory of such a name holds what is installed or shipped. */
static const char stages[] =
    "usr opt etc stage staging dist install _install destdir rootfs sysroot site-packages dist-packages";

struct place {
    const struct rebuild *build;
    const char *source;
};

bool bookkeeping_is_object(const char *name)
{
    return text_among(path_extension(name), ".o .obj .os");
}

bool bookkeeping_is_intermediate(const char *name)
{
    return bookkeeping_is_object(name) && strstr(name, "CMakeFiles/") && strstr(name, ".dir/");
}

static bool holds_sources(const struct place *place, const char *directory, const char *globs)
{
    strings names = {0};
    file_list(path_join(place->source, directory), &names);
    vec_each(name, &names)
        if (cause_matches(globs, *name))
            return true;
    return false;
}

static bool is_staged(const struct place *place, const char *directory)
{
    for (; !text_among(path_base(directory), ". .."); directory = path_directory(directory)) {
        if (!text_among(path_base(directory), stages))
            continue;
        bool is_build_folder = path_exists(path_join(rebuild_path(place->build, directory), "CMakeFiles"));
        if (!is_build_folder && !holds_sources(place, directory, build_inputs))
            return true;
    }
    return false;
}

static bool has_mark(const struct place *place, const char *directory)
{
    strings marks = strings_split(build_marks, " ");
    vec_each(mark, &marks)
        if (path_exists(path_join(rebuild_path(place->build, directory), *mark)))
            return true;
    return false;
}

/* Many files in a row ask about one directory, which may be large. */
static bool has_objects(const struct place *place, const char *directory)
{
    static char last[4096];
    static bool answer;
    const char *path = rebuild_path(place->build, directory);
    strings names = {0};
    if (text_equal(last, path))
        return answer;
    file_list(path, &names);
    answer = false;
    vec_each(name, &names)
        answer |= bookkeeping_is_object(*name);
    strncpy(last, path, sizeof last - 1);
    return answer;
}

/* It is a folder of the source, or one that a build system has marked, or the image of a source folder below
 * such a one. */
static bool is_build_tree(const struct place *place, const char *directory)
{
    if (text_among(path_base(directory), ". ..") || holds_sources(place, directory, "[!.]*"))
        return true;
    for (const char *top = directory; !text_among(path_base(top), ". .."); top = path_directory(top))
        if (has_mark(place, top) && path_is_directory(path_join(place->source, path_inside(directory, top))))
            return true;
    return false;
}

/* These say in their text that they are for the build tree. */
static bool says_so(const char *path)
{
    struct span head = file_head(path, 4096), rest = head, first = span_take_line(&rest);
    if (span_find(head, "temporary wrapper script for"))
        return true;
    if (text_ends(path, ".la"))
        return span_find(head, "\ninstalled=no");
    if (text_ends(path, ".d"))
        return span_find(first, ".o:") || span_find(first, ".rs");
    return text_ends(path, ".cmake") && span_find(head, "enerated by CMake") &&
           path_exists(path_join(path_directory(path), "CMakeFiles"));
}

static bool lies_in_own_directory(const struct place *place, const char *name, bool is_directory)
{
    const char *inner = name;
    if (!is_directory)
        inner = path_directory(name);
    for (; !text_among(path_base(inner), ". .."); inner = path_directory(inner)) {
        const char *base = path_base(inner), *parent = path_directory(inner);
        /* ExternalProject keeps its scripts in NAME-prefix/tmp. */
        if (text_equal(base, "tmp") && text_ends(parent, "-prefix"))
            return true;
        if (cause_matches(own_directories, base) &&
            (!text_among(base, "__pycache__ Testing .cache .cmake") || is_build_tree(place, parent)))
            return true;
    }
    return false;
}

bool bookkeeping_is(const struct rebuild *build, const char *source, const char *name)
{
    const struct place place = {build, source};
    const char *path = rebuild_path(build, name), *directory = path_directory(name);
    if (bookkeeping_is_intermediate(name) && !strstr(name, "CMakeFiles/CMake"))
        return false;
    if (!strstr(name, "CMakeFiles/") && !text_after(name, ".git/") && is_staged(&place, directory))
        return false;
    if (lies_in_own_directory(&place, name, path_is_directory(path)) || says_so(path))
        return true;
    if (!cause_matches(own_files, path_base(name)))
        return false;
    if (is_build_tree(&place, directory))
        return true;
    return !text_among(path_base(name), "Makefile GNUmakefile libtool") && has_objects(&place, directory);
}
