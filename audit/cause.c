#include "audit/cause.h"

#include "common/os/path.h"
#include "common/project/link_directory.h"

#include <fnmatch.h>

#define SOURCES                                                                                              \
    "*.[chCHsSylmd] *.cc *.hh *.[chit]pp *.[ch]xx *.c++ *.tcc *.in[cl] *.def *.yy *.ll *.mm *.cu *.asm"
#define FORTRAN "*.[fF] *.[fF][09][0358] *.for *.FOR *.ftn"
#define DEBUG_SECTIONS ".debug_* __debug_* .debug$? .zdebug_* .stabstr .gdb_index"
#define LOADED .holders = 1 << HELD_IN_LOADED_DATA
#define IN_FILE .holders = 1 << HELD_IN_FILE
#define FIXED "rbpath run --pin path"
#define COMPILE "build with CC=rbcc"
#define COMPILE_WITH_DEFINES COMPILE "; for a -D value, add RBCC_DEFINES"
/* The wrapper comes first: a rewritten file is clean, but can keep a hash of the path. */
#define COMPILE_OR_REWRITE "build with CC=rbcc, or run rbpath rewrite"
#define RUST_MACROS "for env!(\"CARGO_MANIFEST_DIR\") and its kin, add --pin path"
#define RUST "build under rbpath run, from a clean target directory; " RUST_MACROS
#define REWRITE_TEXT "run rbpath rewrite --text"
#define DEFINE_MACRO "set RBCC_DEFINES=MACRO, if it is passed with -D"
#define UNKNOWN_STRING                                                                                       \
    "if it comes from -DNAME, set RBCC_DEFINES=NAME, which rbpath verify finds; else build under " FIXED

/* The first row that fits is the cause. */
static const struct cause causes[] = {
    {"match", "a match of --match", "remove it, or add a pattern with --allow", .sought = SOUGHT_MATCH},
    {"home-directory", "the builder's home directory",
     "build with a HOME of no one's, and with tools that lie outside it", .sought = SOUGHT_HOME},
    {"user-name", "the builder's name, as an owner in an archive",
     "pack with tar --owner=0 --group=0 --numeric-owner", .sought = SOUGHT_USER,
     .holders = 1 << HELD_IN_METADATA},
    {"user-name", "the builder's user name",
     "have the build record a fixed name, as KBUILD_BUILD_USER does for Linux", .sought = SOUGHT_USER},
    {"host-name", "the builder's host name",
     "have the build record a fixed name, as KBUILD_BUILD_HOST does for Linux", .sought = SOUGHT_HOST},
    {"wrapper-link", "the path of a link that rbpath run put on PATH, in place of the real tool's",
     "name the tool outright, as in BISON=bison, so that the build does not look it up", .needs_links = true},
    {"blanked-run-path", "a blanked run path, whose length still shows",
     "configure and build under rbpath run", .is_note = true, .holders = 1 << HELD_IN_BLANK},
    {"symlink", "the target of a symbolic link", "make the link relative, with ln -sr",
     .holders = 1 << HELD_IN_LINK_TARGET},
    {"member-name", "the name of an archive member",
     "archive relative names, and keep the build directory out of the install prefix",
     .holders = 1 << HELD_IN_MEMBER_NAME},
    {"file-name", "the name of a file or directory",
     "keep the build directory out of the install prefix; give it as DESTDIR",
     .holders = 1 << HELD_IN_FILE_NAME},
    {"archive-metadata", "a name, comment or attribute in an archive's header",
     "pack without it: give no comment or pax option, and use gzip -n", .holders = 1 << HELD_IN_METADATA},
    {"go-source", "a source name that Go recorded", "build with go build -trimpath, or under rbpath run",
     .traits = TRAIT_GO, .text = "*.go *.go[!a-zA-Z0-9_]* *.s"},
    {"go-source", "a directory that Go recorded", "build with go build -trimpath, or under rbpath run",
     .traits = TRAIT_GO, .section = DEBUG_SECTIONS " .go.buildinfo *gopclntab"},
    {"rust-location", "a path in the metadata of a Rust library", RUST, .file = "*.rmeta"},
    {"rust-location", "a path in the metadata of a Rust library", RUST, .section = ".rustc"},
    {"debug-info", "a path in the debug information of Rust code", RUST, .section = DEBUG_SECTIONS,
     .file = "*.rcgu.o"},
    {"debug-info", "a path in the debug information of Rust code", RUST, .section = DEBUG_SECTIONS,
     .unit = "*.rs *.rs/@/*"},
    {"cython-source", "a source name that Cython wrote into its C",
     "run Cython under rbpath run, or with a relative name from the source root", .text = "*.pyx *.pxd *.pxi",
     LOADED},
    {"pdb-path", "the path of a Windows program's PDB file", "link with /PDBALTPATH:%_PDB%",
     .section = "debug?directory"},
    {"recorded-flags", "a directory or command line that CodeView records", "build under " FIXED,
     .section = ".debug$T"},
    {"debug-info", "a path in a PDB file", "build under " FIXED, .file = "*.[pP][dD][bB]"},
    {"object-path", "the path of an object in a Mach-O file's debug map",
     "link with -Wl,-oso_prefix,\"$PWD/\"", .section = "symbol?names", .text = "*.o *.a(*)"},
    {"run-path", "a run path or a library's name in the build tree",
     "link with @loader_path or @rpath in its place", .section = "load?commands"},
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
     "link with -Wl,-rpath,'$ORIGIN/...', or ship what the build installs; or build under " FIXED,
     .attribute = "DT_RUNPATH DT_RPATH"},
    {"dead-run-path", "a run path that chrpath or patchelf removed, but whose bytes they left",
     "link without it, or with -Wl,-rpath,'$ORIGIN/...'; or build under " FIXED, .traits = TRAIT_UNUSED},
    {"needed-path", "a library that was linked by its path",
     "give the library a soname with -Wl,-soname, or link it with -L and -l", .section = ".dynstr"},
    {"interpreter", "a dynamic loader in the build tree", "link with the installed loader's path",
     .section = ".interp"},
    {"define", "the value of a macro in a generated header",
     "have the step that writes HEADER give MACRO an installed or relative path, or build under " FIXED,
     LOADED, .needs_header = true},
    {"define", "the value of a macro", DEFINE_MACRO, LOADED, .needs_macro = true, .traits = TRAIT_WRAPPED},
    {"define", "the value of a macro", DEFINE_MACRO " to rbcc", LOADED, .needs_macro = true,
     .traits = TRAIT_MAPPED},
    {"define", "the value of a macro", "build with CC=rbcc and RBCC_DEFINES=MACRO, if it is passed with -D",
     LOADED, .needs_macro = true},
    {"debug-info", "a path in the debug information", COMPILE, .section = DEBUG_SECTIONS " symbol?names",
     .traits = TRAIT_FOREIGN},
    {"debug-info", "a path in debug information that no wrapper saw", "run rbpath rewrite",
     .section = DEBUG_SECTIONS, .traits = TRAIT_WRAPPED, .after_cure = TRAIT_REWRITTEN},
    {"recorded-flags", "a recorded compiler command line", COMPILE_OR_REWRITE,
     .attribute = "DW_AT_producer DW_AT_APPLE_flags", .after_cure = TRAIT_REWRITTEN},
    {"recorded-flags", "a recorded compiler command line", COMPILE_OR_REWRITE,
     .section = ".GCC.command.line .LLVM.command.line .comment", .after_cure = TRAIT_REWRITTEN},
    {"debug-macro", "a macro's definition in the debug information",
     "run rbpath rewrite, or build with CC=rbcc and RBCC_DEFINES=MACRO", .section = DEBUG_SECTIONS,
     .needs_macro = true, .after_cure = TRAIT_REWRITTEN},
    {"split-dwarf", "the name of a .dwo file", COMPILE_OR_REWRITE,
     .attribute = "DW_AT_dwo_name DW_AT_GNU_dwo_name", .after_cure = TRAIT_REWRITTEN},
    {"debug-info", "a path in the debug information", COMPILE_OR_REWRITE, .section = DEBUG_SECTIONS,
     .after_cure = TRAIT_REWRITTEN},
    {"file-symbol", "a source file's symbol", COMPILE_OR_REWRITE, .section = ".strtab",
     .after_cure = TRAIT_REWRITTEN},
    {"dwz-link", "the name of a dwz file", "run rbpath rewrite, or give dwz the installed name with -M",
     .section = ".gnu_debugaltlink", .after_cure = TRAIT_REWRITTEN},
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
    {"file-macro", "a source's name that the map did not reach",
     "compile that source with the wrapper too, as rbpath run does; if the name is written out or "
     "RBCC_EXCLUDE selects it, build under " FIXED,
     LOADED, .text = SOURCES, .traits = TRAIT_WRAPPED},
    {"sanitizer-location", "a source location for a sanitizer, or __FILE__", COMPILE, LOADED, .text = SOURCES,
     .traits = TRAIT_SANITIZED},
    {"file-macro", "a source's name, though the debug information is mapped",
     "map macros too, as RBCC_MAP does by default; if the name is written out or RBCC_EXCLUDE selects it, "
     "build under " FIXED,
     LOADED, .text = SOURCES, .traits = TRAIT_MAPPED},
    {"file-macro", "the value of __FILE__", COMPILE, LOADED, .text = SOURCES " *.[ch]:* *.[ch]pp:* *.cc:*"},
    {"rust-location", "a Rust source location, or a string beside one",
     "build under rbpath run; " RUST_MACROS, LOADED, .text = "*.rs*"},
    {"loaded-string", "a string that a Go program uses",
     "if it comes from -ldflags -X, give that an installed path; else build under " FIXED, LOADED,
     .traits = TRAIT_GO},
    {"loaded-string", "a string that the program uses", UNKNOWN_STRING, LOADED, .traits = TRAIT_WRAPPED},
    {"loaded-string", "a string that the program uses", UNKNOWN_STRING, LOADED, .traits = TRAIT_MAPPED},
    {"loaded-string", "a string that the program uses",
     "if it comes from -DNAME, build with CC=rbcc and RBCC_DEFINES=NAME, which rbpath verify finds; else "
     "build under " FIXED,
     LOADED},
    {"interpreter", "a #! line that leads into the builder's directories",
     "give the build the interpreter's installed path; in a staged tree, run rbpath rewrite --text --destdir",
     IN_FILE, .text = "#!*", .after_cure = TRAIT_TEXT_REWRITTEN},
    {"generated-source", "a path that bison wrote", "generate with BISON=rbbison, or under rbpath run",
     IN_FILE, .generator = "bison"},
    {"generated-source", "a path that flex wrote", "generate with FLEX=rbflex, or under rbpath run", IN_FILE,
     .generator = "flex"},
    {"generated-source", "a path that a generator wrote", "run GENERATOR under rbpath run", IN_FILE,
     .generator = "*"},
    {"generated-source", "a path that an unknown generator wrote",
     "build under rbpath run, which wraps the usual ones; else " REWRITE_TEXT, IN_FILE,
     .text = "*#line?* *\\\\file?* digraph?* *<filename>* *Command-line:*",
     .after_cure = TRAIT_TEXT_REWRITTEN},
    {"pkg-config", "a path in a pkg-config file", REWRITE_TEXT ", or write it from ${prefix}", IN_FILE,
     .file = "*.pc", .after_cure = TRAIT_TEXT_REWRITTEN},
    {"libtool", "a path in a libtool archive", REWRITE_TEXT ", or do not ship .la files", IN_FILE,
     .file = "*.la *.lai", .after_cure = TRAIT_TEXT_REWRITTEN},
    {"cmake", "a path in a CMake file", REWRITE_TEXT ", or export with $<BUILD_INTERFACE:...>", IN_FILE,
     .file = "*.cmake CMakeCache.txt", .after_cure = TRAIT_TEXT_REWRITTEN},
    {"python-bytecode", "a source name in Python bytecode",
     REWRITE_TEXT ", or compile with compileall -s BUILD_DIR", IN_FILE, .traits = TRAIT_PYTHON_SOURCE,
     .after_cure = TRAIT_TEXT_REWRITTEN},
    {"python-bytecode", "a source name in Python bytecode", "compile with compileall -s BUILD_DIR", IN_FILE,
     .file = "*.pyc", .text = "*.py *.py[!a-zA-Z0-9_/]* *.py[a-zA-Z]"},
    {"python-constant", "a string of the Python source, in its bytecode",
     "take the path out of the source, and compile it again; or build under " FIXED, IN_FILE,
     .file = "*.pyc"},
    {"coverage-notes", "a path in notes for gcov", "do not ship .gcno files", IN_FILE, .file = "*.gcno"},
    {.kind = "other",
     .description = "a path in a file, from a step that is not known",
     .cure = "build under " FIXED "; if the file is text, rbpath rewrite --text serves too",
     .after_cure = TRAIT_TEXT_REWRITTEN},
};

/* Those that rbpath run wraps, by what each says at the top of its output. */
static const struct {
    const char *banner, *name;
} generators[] = {
    {"made by GNU Bison", "bison"},       {"generated by flex", "flex"},
    {"Generated by Cython", "cython"},    {"Generated by re2c", "re2c"},
    {"produced by gperf", "gperf"},       {"generated by SWIG", "swig"},
    {"generated by valac", "valac"},      {"Qt Meta Object Compiler", "moc"},
    {"generated using rpcgen", "rpcgen"}, {"for the LEMON parser", "lemon"},
    {"generated by Lemon", "lemon"},      {"(Berkeley)", "byacc"},
};

const char *cause_generator(struct span head)
{
    enum { TOP = 2048 };
    head.size = smaller(head.size, TOP);
    for (size_t i = 0; i < COUNT(generators); i++)
        if (span_find(head, generators[i].banner))
            return generators[i].name;
    return NULL;
}

bool cause_is_kind(const char *kind)
{
    for (size_t i = 0; i < COUNT(causes); i++)
        if (text_equal(kind, causes[i].kind))
            return true;
    return false;
}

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
    size_t start = 0;
    if (finding->root)
        start = strnlen(finding->path, strlen(finding->root));
    return text_copy(finding->path, start + strcspn(finding->path + start, " (,'\""));
}

static bool fits(const struct cause *cause, const struct finding *finding, const char *file)
{
    if (cause->sought != finding->sought || cause->traits & ~finding->traits)
        return false;
    if (cause->holders && !(cause->holders & 1U << finding->holder))
        return false;
    if (cause->spellings && !(cause->spellings & 1U << finding->spelling))
        return false;
    if (cause->needs_macro && !finding->macro)
        return false;
    if (cause->needs_header && !finding->header)
        return false;
    if (cause->needs_links && !link_directory_is(finding->root))
        return false;
    if (!cause_matches(cause->section, finding->section))
        return false;
    if (!cause_matches(cause->attribute, finding->attribute) || !cause_matches(cause->unit, finding->unit))
        return false;
    if (!cause_matches(cause->generator, finding->generator) || !cause_matches(cause->file, path_base(file)))
        return false;
    if (cause_matches(cause->text, finding->text))
        return true;
    return cause_matches(cause->text, bare_path(finding));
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
    const struct {
        const char *mark, *value;
    } names[] = {{"MACRO", finding->macro}, {"HEADER", finding->header}, {"GENERATOR", finding->generator}};
    struct buffer out = {0};
    if (finding->traits & cause->after_cure && !(finding->traits & TRAIT_PACKED))
        return "it cannot be rewritten safely; build under " FIXED;
    for (const char *at = cause->cure; *at;) {
        size_t i = 0;
        while (i < COUNT(names) && !(names[i].value && text_after(at, names[i].mark)))
            i++;
        if (i == COUNT(names)) {
            buffer_byte(&out, *at++);
            continue;
        }
        buffer_text(&out, names[i].value);
        at += strlen(names[i].mark);
    }
    if (cause->after_cure && finding->traits & TRAIT_PACKED)
        buffer_text(&out, "; a rewrite must come before the file is packed or compressed");
    return buffer_string(&out);
}
