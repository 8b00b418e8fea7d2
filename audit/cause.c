#include "audit/cause.h"

#include "common/cache.h"
#include "common/path.h"

#include <fnmatch.h>

#define SOURCES                                                                                              \
    "*.[chCHsSylmd] *.cc *.hh *.[chit]pp *.[ch]xx *.c++ *.tcc *.in[cl] *.def *.yy *.ll *.mm *.cu *.asm"
#define FORTRAN "*.[fF] *.[fF][09][0358] *.for *.FOR *.ftn"
#define DEBUG_SECTIONS ".debug_* .zdebug_* .stabstr .gdb_index"
#define LOADED .holders = 1 << HELD_IN_LOADED_DATA
#define IN_FILE .holders = 1 << HELD_IN_FILE
#define FIXED "rbpath run --at /build/src"
#define COMPILE "build with CC=rbcc"
#define COMPILE_WITH_DEFINES COMPILE "; for a -D value, add RBCC_DEFINES"
#define COMPILE_OR_REWRITE "run rbpath rewrite, or build with CC=rbcc"

/* The first row that fits is the cause. */
static const struct cause causes[] = {
    {"match", "a match of --match", "remove it, or add a pattern with --allow", .needs_pattern = true},
    {"wrapper-link", "the path of a link that rbpath run put on PATH, in place of the real tool's",
     "name the tool outright, as in BISON=bison, so that the build does not look it up", .needs_links = true},
    {"blanked-run-path", "a blanked run path, whose length still shows",
     "configure with -DCMAKE_BUILD_RPATH_USE_ORIGIN=ON", .is_note = true, .holders = 1 << HELD_IN_BLANK},
    {"symlink", "the target of a symbolic link", "make the link relative, with ln -sr",
     .holders = 1 << HELD_IN_LINK_TARGET},
    {"member-name", "the name of an archive member",
     "archive relative names, and keep the build directory out of the install prefix",
     .holders = 1 << HELD_IN_MEMBER_NAME},
    {"bison-guard", "an include guard that bison made from the header's path", "generate with BISON=rbbison",
     .spellings = 1 << SPELLED_AS_GUARD},
    {"profile-name", "the name of a profile, which the program writes at run time",
     "do not ship a build with --coverage or -fprofile-generate", .text = "*.gcda *.profraw"},
    {"profile-name", "a path that gcc mangled into a profile's name",
     "do not ship a build with -fprofile-generate=DIR", .spellings = 1 << SPELLED_WITH_HASHES},
    {"profile-name", "a source name in clang's coverage mapping",
     "do not ship a build with -fcoverage-mapping", .section = "__llvm_covmap"},
    {"embedded-file", "a symbol that was named after an embedded file",
     "link under rbpath run, or run ld -b binary or objcopy in that file's directory",
     .spellings = 1 << SPELLED_AS_SYMBOL},
    {"lto", "a source path in LTO bytecode, which prefix maps do not reach", COMPILE_WITH_DEFINES,
     .section = ".gnu.lto_* .gnu.debuglto_*"},
    {"lto", "a source path in LLVM bitcode, which prefix maps do not reach", COMPILE_WITH_DEFINES,
     .holders = 1 << HELD_IN_BITCODE},
    {"run-path", "a run path into the build tree",
     "link with -Wl,-rpath,'$ORIGIN/...'; in CMake, set CMAKE_BUILD_RPATH_USE_ORIGIN",
     .attribute = "DT_RUNPATH DT_RPATH"},
    {"needed-path", "a library that was linked by its path",
     "give the library a soname with -Wl,-soname, or link it with -L and -l", .section = ".dynstr"},
    {"interpreter", "a dynamic loader in the build tree", "link with the installed loader's path",
     .section = ".interp"},
    {"define", "the value of a macro", "build with CC=rbcc and RBCC_DEFINES=MACRO, if it is passed with -D",
     LOADED, .needs_macro = true},
    {"recorded-flags", "a recorded compiler command line", COMPILE_OR_REWRITE,
     .attribute = "DW_AT_producer DW_AT_APPLE_flags"},
    {"recorded-flags", "a recorded compiler command line", COMPILE_OR_REWRITE,
     .section = ".GCC.command.line .LLVM.command.line .comment"},
    {"debug-macro", "a macro's definition in the debug information",
     "run rbpath rewrite, or build with CC=rbcc and RBCC_DEFINES=MACRO", .section = DEBUG_SECTIONS,
     .needs_macro = true},
    {"split-dwarf", "the name of a .dwo file", COMPILE_OR_REWRITE,
     .attribute = "DW_AT_dwo_name DW_AT_GNU_dwo_name"},
    {"debug-info", "a path in the debug information", COMPILE_OR_REWRITE, .section = DEBUG_SECTIONS},
    {"file-symbol", "a source file's symbol", COMPILE_OR_REWRITE, .section = ".strtab"},
    {"dwz-link", "the name of a dwz file", "run rbpath rewrite, or give dwz the installed name with -M",
     .section = ".gnu_debugaltlink"},
    {"copied-string", "pieces of a path that code copies, as an inlined strcpy does", COMPILE_WITH_DEFINES,
     .spellings = 1 << SPELLED_IN_PIECES},
    {"lambda-name", "clang's name for a lambda or an unnamed type", "build with CXX=rbc++", LOADED,
     .text = "*(lambda?at?* *(unnamed*at?/* *(anonymous*at?/*"},
    {"openmp-location", "a source location for the OpenMP runtime", COMPILE, LOADED, .text = "*;/*;*;;"},
    {"fortran-location", "a source name for gfortran's run-time messages", "build with FC=rbfc", LOADED,
     .text = FORTRAN " At?line*of?file* In?file*"},
    {"build-flags", "build flags that the project records",
     "keep paths out of the recorded flags; CC=rbcc needs no flag", LOADED,
     .text = "*[[:blank:]\'\"]-[IL]/* -[IL]/* *-prefix-map=* *configure?--* *[[:blank:]]--enable-* "
             "*[[:blank:]]--with-*"},
    {"sanitizer-location", "a source location for a sanitizer, or __FILE__", COMPILE, LOADED, .text = SOURCES,
     .needs_sanitizer = true},
    {"file-macro", "the value of __FILE__", COMPILE, LOADED, .text = SOURCES " *.[ch]:* *.[ch]pp:* *.cc:*"},
    {"rust-location", "a Rust source location", "build under rbpath run", LOADED, .text = "*.rs*"},
    {"loaded-string", "a string that the program uses",
     "if it comes from -DNAME, build with CC=rbcc and RBCC_DEFINES=NAME, which rbpath verify finds; else "
     "build under " FIXED,
     LOADED},
    {"generated-source", "a path that a generator wrote",
     "generate with BISON=rbbison and FLEX=rbflex, or under rbpath run", IN_FILE,
     .text = "*#line?* *\\\\file?* digraph?* *<filename>* *Command-line:*"},
    {"pkg-config", "a path in a pkg-config file", "write it from ${prefix}, and keep build flags out of it",
     IN_FILE, .file = "*.pc"},
    {"libtool", "a path in a libtool archive", "do not ship .la files, or empty their dependency_libs",
     IN_FILE, .file = "*.la *.lai"},
    {"cmake", "a path in a CMake file", "export with install(EXPORT) and $<BUILD_INTERFACE:...>", IN_FILE,
     .file = "*.cmake CMakeCache.txt"},
    {"python-bytecode", "a source name in Python bytecode",
     "compile with compileall -s BUILD_DIR, or do not ship it", IN_FILE, .file = "*.pyc"},
    {"coverage-notes", "a path in notes for gcov", "do not ship .gcno files", IN_FILE, .file = "*.gcno"},
    {.kind = "other",
     .description = "a path in a file",
     .cure = "have the step that writes this file use a relative or installed path, or build under " FIXED},
};

bool cause_matches(const char *globs, const char *text)
{
    if (!globs || !text)
        return !globs;
    char glob[128];
    for (size_t length; *globs; globs += length + (globs[length] == ' ')) {
        length = strcspn(globs, " ");
        if (length >= sizeof glob)
            continue;
        *(char *)mempcpy(glob, globs, length) = '\0';
        if (fnmatch(glob, text, 0) == 0)
            return true;
    }
    return false;
}

bool cause_names_source(const char *path)
{
    return cause_matches(SOURCES " " FORTRAN " *.rs *.go *.o *.a *.dwo *.gcda", path);
}

/* The path alone, where it is part of a message. */
static const char *bare_path(const struct finding *finding)
{
    size_t start = finding->root ? strnlen(finding->path, strlen(finding->root)) : 0;
    return text_copy(finding->path, start + strcspn(finding->path + start, " (,'\""));
}

static bool fits(const struct cause *cause, const struct finding *finding, const char *file)
{
    if (cause->needs_links && !(finding->root && cache_is_links(finding->root)))
        return false;
    return (!cause->holders || cause->holders & 1U << finding->holder) &&
           (!cause->spellings || cause->spellings & 1U << finding->spelling) &&
           (!cause->needs_macro || finding->macro) && (!cause->needs_sanitizer || finding->sanitized) &&
           (!cause->needs_pattern || !finding->root) && cause_matches(cause->section, finding->section) &&
           cause_matches(cause->attribute, finding->attribute) &&
           cause_matches(cause->file, path_base(file)) &&
           (cause_matches(cause->text, finding->text) || cause_matches(cause->text, bare_path(finding)));
}

const struct cause *cause_of(const struct finding *finding, const char *file)
{
    const struct cause *cause = causes;
    while (!fits(cause, finding, file))
        cause++;
    return cause;
}

const char *cause_cure(const struct cause *cause, const struct finding *finding)
{
    const char *mark = finding->macro ? strstr(cause->cure, "MACRO") : NULL;
    return mark ? text_format("%.*s%s%s", (int)(mark - cause->cure), cause->cure, finding->macro,
                              mark + strlen("MACRO"))
                : cause->cure;
}
