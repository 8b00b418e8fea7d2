#include "wrappers/options.h"

#include "common/path.h"

#define FLAG(name, ...)                                                                                      \
    {                                                                                                        \
        name, SHAPE_FLAG, __VA_ARGS__                                                                        \
    }
#define JOINED(name, ...)                                                                                    \
    {                                                                                                        \
        name, SHAPE_JOINED, __VA_ARGS__                                                                      \
    }
#define SEPARATE(name, ...)                                                                                  \
    {                                                                                                        \
        name, SHAPE_SEPARATE, __VA_ARGS__                                                                    \
    }
#define EITHER(name, ...)                                                                                    \
    {                                                                                                        \
        name, SHAPE_EITHER, __VA_ARGS__                                                                      \
    }
#define LONG(name, ...) SEPARATE(name, __VA_ARGS__), JOINED(name "=", __VA_ARGS__)
#define PLAIN .meaning = MEANS_NOTHING

/* An option is here if we act on it, if its value is a word of its own, or if a shorter row would claim it.
 */
static const struct option_row options[] = {
    /* Queries. */
    FLAG("--version", .sets = TRAIT_QUERY),
    JOINED("--help", .sets = TRAIT_QUERY),
    FLAG("-help", .sets = TRAIT_QUERY),
    FLAG("--target-help", .sets = TRAIT_QUERY),
    JOINED("-print-", .sets = TRAIT_QUERY),
    JOINED("--print-", .sets = TRAIT_QUERY),
    FLAG("-dumpversion", .sets = TRAIT_QUERY),
    FLAG("-dumpfullversion", .sets = TRAIT_QUERY),
    FLAG("-dumpmachine", .sets = TRAIT_QUERY),
    FLAG("-dumpspecs", .sets = TRAIT_QUERY),
    FLAG("-###", .sets = TRAIT_QUERY),
    FLAG("-cc1", .sets = TRAIT_QUERY),
    FLAG("-cc1as", .sets = TRAIT_QUERY),
    FLAG("-ar", .sets = TRAIT_QUERY),
    JOINED("-run", .sets = TRAIT_QUERY),
    FLAG("-v", .sets = TRAIT_VERBOSE),
    FLAG("--verbose", .sets = TRAIT_VERBOSE),

    /* Where to stop. */
    FLAG("-M", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("-MM", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("-E", MEANS_STAGE, .sets = TRAIT_ONLY_PREPROCESS),
    FLAG("--preprocess", MEANS_STAGE, .sets = TRAIT_ONLY_PREPROCESS),
    FLAG("-fsyntax-only", MEANS_STAGE, .sets = TRAIT_ONLY_SYNTAX),
    FLAG("--analyze", MEANS_STAGE, .sets = TRAIT_ONLY_SYNTAX),
    FLAG("-S", MEANS_STAGE, .sets = TRAIT_ONLY_COMPILE),
    FLAG("--assemble", MEANS_STAGE, .sets = TRAIT_ONLY_COMPILE),
    FLAG("-c", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE),
    FLAG("--compile", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE),
    FLAG("--precompile", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE),

    /* Inputs and outputs. */
    EITHER("-o", .meaning = MEANS_OUTPUT),
    LONG("--output", .meaning = MEANS_OUTPUT),
    JOINED("-objcmt-", PLAIN),
    EITHER("-x", .meaning = MEANS_LANGUAGE),
    LONG("--language", .meaning = MEANS_LANGUAGE),

    /* The preprocessor. */
    EITHER("-D", .meaning = MEANS_DEFINE),
    LONG("--define-macro", .meaning = MEANS_DEFINE),
    EITHER("-U", PLAIN),
    EITHER("-A", PLAIN),
    EITHER("-I", .meaning = MEANS_INCLUDE_DIRECTORY),
    FLAG("-I-", PLAIN),
    LONG("--include-directory", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-iquote", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-isystem", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-idirafter", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-include", .meaning = MEANS_INCLUDE_FILE),
    LONG("--include", .meaning = MEANS_INCLUDE_FILE),
    EITHER("-imacros", .meaning = MEANS_INCLUDE_FILE),
    SEPARATE("-include-pch", .meaning = MEANS_INCLUDE_FILE),
    EITHER("-iprefix", PLAIN),
    EITHER("-iwithprefix", PLAIN),
    EITHER("-iwithprefixbefore", PLAIN),
    EITHER("-isysroot", PLAIN),
    EITHER("-imultilib", PLAIN),
    EITHER("-ivfsoverlay", PLAIN),
    EITHER("-isystem-after", PLAIN),
    EITHER("-cxx-isystem", PLAIN),
    JOINED("-Wp,", .meaning = MEANS_OPTION_LIST),
    SEPARATE("-Xpreprocessor", .meaning = MEANS_ONE_MORE_OPTION),
    SEPARATE("-Xclang", .meaning = MEANS_ONE_MORE_OPTION),

    /* Dependency files. */
    FLAG("-MD", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("-MMD", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("-MP", .meaning = MEANS_DEPENDENCY_OPTION),
    EITHER("-MF", .meaning = MEANS_DEPENDENCY_FILE),
    EITHER("-MT", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCY_TARGET),
    EITHER("-MQ", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCY_TARGET),
    EITHER("-MJ", .sets = TRAIT_SHOWS_NAMES),

    /* Maps and debug information. */
    JOINED("-ffile-prefix-map=", .meaning = MEANS_FILE_MAP),
    JOINED("-fdebug-prefix-map=", .meaning = MEANS_DEBUG_MAP),
    JOINED("-fmacro-prefix-map=", .meaning = MEANS_MACRO_MAP),
    JOINED("-g", .sets = TRAIT_DEBUG),
    FLAG("-g0", .clears = TRAIT_DEBUG),
    JOINED("-gno-", PLAIN),
    JOINED("-gsplit-dwarf", .sets = TRAIT_SPLIT_DWARF | TRAIT_DEBUG),
    FLAG("-gno-split-dwarf", .clears = TRAIT_SPLIT_DWARF),
    FLAG("-grecord-gcc-switches", .sets = TRAIT_RECORDED_IN_DWARF),
    FLAG("-grecord-command-line", .sets = TRAIT_RECORDED_IN_DWARF),
    JOINED("-gno-record-", .clears = TRAIT_RECORDED_IN_DWARF),
    JOINED("-frecord-gcc-", .sets = TRAIT_RECORDED_IN_SECTION),
    FLAG("-frecord-command-line", .sets = TRAIT_RECORDED_IN_SECTION),
    SEPARATE("-gcc-toolchain", PLAIN),
    SEPARATE("-fdebug-compilation-dir", PLAIN),
    FLAG("-fno-integrated-as", .sets = TRAIT_EXTERNAL_ASSEMBLER),
    FLAG("-no-integrated-as", .sets = TRAIT_EXTERNAL_ASSEMBLER),

    /* Instrumentation. */
    FLAG("--coverage", .sets = TRAIT_COVERAGE),
    FLAG("-coverage", .sets = TRAIT_COVERAGE),
    FLAG("-ftest-coverage", .sets = TRAIT_COVERAGE),
    FLAG("-fno-test-coverage", .sets = TRAIT_NO_NOTES, .clears = TRAIT_COVERAGE),
    FLAG("-fcoverage-mapping", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fsanitize=", .sets = TRAIT_SANITIZER),
    FLAG("-fno-sanitize=all", .clears = TRAIT_SANITIZER),
    FLAG("-fopenmp", .sets = TRAIT_OPENMP | TRAIT_THREADS),
    JOINED("-fopenmp=", .sets = TRAIT_OPENMP | TRAIT_THREADS),
    FLAG("-pthread", .sets = TRAIT_THREADS),

    /* Optimisation across files and runs. */
    FLAG("-flto", .sets = TRAIT_LTO),
    JOINED("-flto=", .sets = TRAIT_LTO),
    FLAG("-emit-llvm", .sets = TRAIT_LTO),
    FLAG("-fno-lto", .clears = TRAIT_LTO),
    JOINED("-frandom-seed", .sets = TRAIT_SEED),
    FLAG("-fprofile-generate", .sets = TRAIT_PROFILE_GENERATE),
    JOINED("-fprofile-generate=", .sets = TRAIT_PROFILE_GENERATE | TRAIT_PROFILE_PATH),
    JOINED("-fprofile-instr-generate", .sets = TRAIT_PROFILE_GENERATE),
    FLAG("-fprofile-arcs", .sets = TRAIT_PROFILE_GENERATE),
    FLAG("-fno-profile-generate", .clears = TRAIT_PROFILE_GENERATE),
    FLAG("-fprofile-use", .sets = TRAIT_PROFILE_USE),
    FLAG("-fprofile-instr-use", .sets = TRAIT_PROFILE_USE),
    FLAG("-fbranch-probabilities", .sets = TRAIT_PROFILE_USE),
    JOINED("-fprofile-use=", MEANS_PROFILE, .sets = TRAIT_PROFILE_USE | TRAIT_PROFILE_PATH),
    JOINED("-fprofile-instr-use=", MEANS_PROFILE, .sets = TRAIT_PROFILE_USE),
    JOINED("-fprofile-dir=", MEANS_PROFILE, .sets = TRAIT_PROFILE_PATH),
    JOINED("-fprofile-prefix-path=", MEANS_PROFILE, .sets = TRAIT_PROFILE_PATH),
    FLAG("-fno-profile-use", .clears = TRAIT_PROFILE_USE),
    FLAG("-fno-profile-instr-use", .clears = TRAIT_PROFILE_USE),
    JOINED("-fprofile-update=", .sets = TRAIT_PROFILE_UPDATE),
    JOINED("-fprofile-reproducible", .sets = TRAIT_PROFILE_REPRODUCIBLE),

    /* By-products. */
    FLAG("-H", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-save-temps", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fmodule", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fdiagnostics-format=sarif", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fdiagnostics-absolute-paths", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fcallgraph-info", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fstack-usage", .sets = TRAIT_SHOWS_NAMES),
    SEPARATE("--serialize-diagnostics", .sets = TRAIT_SHOWS_NAMES),
    SEPARATE("-aux-info", .sets = TRAIT_SHOWS_NAMES),
    JOINED("-fdump-", .sets = TRAIT_WRITES_HERE),
    JOINED("-fopt-info", .sets = TRAIT_WRITES_HERE),
    JOINED("-fsave-optimization-record", .sets = TRAIT_WRITES_HERE),

    /* The linker. */
    EITHER("-l", .meaning = MEANS_LINKER_INPUT),
    JOINED("-Wl,", .meaning = MEANS_LINKER_INPUT),
    SEPARATE("-Xlinker", .meaning = MEANS_LINKER_INPUT),
    EITHER("-L", .meaning = MEANS_LINKER_OPTION),
    EITHER("-T", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-Tbss", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-Tdata", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-Ttext", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-e", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-u", .meaning = MEANS_LINKER_OPTION),
    EITHER("-z", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-rpath", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-soname", .meaning = MEANS_LINKER_OPTION),
    SEPARATE("-framework", .meaning = MEANS_LINKER_OPTION),

    /* Others whose value is a word of its own. */
    EITHER("-B", PLAIN),
    EITHER("-F", PLAIN),
    EITHER("-J", .meaning = MEANS_MODULE_DIRECTORY),
    SEPARATE("-G", PLAIN),
    LONG("--sysroot", PLAIN),
    LONG("-specs", PLAIN),
    LONG("--specs", PLAIN),
    SEPARATE("--param", PLAIN),
    SEPARATE("--config", PLAIN),
    SEPARATE("--std", PLAIN),
    SEPARATE("-arch", PLAIN),
    SEPARATE("-dumpbase", PLAIN),
    SEPARATE("-dumpbase-ext", PLAIN),
    SEPARATE("-dumpdir", PLAIN),
    SEPARATE("-fintrinsic-modules-path", PLAIN),
    SEPARATE("-mllvm", PLAIN),
    SEPARATE("-resource-dir", PLAIN),
    SEPARATE("-target", PLAIN),
    SEPARATE("-wrapper", PLAIN),
    SEPARATE("-Xanalyzer", PLAIN),
    SEPARATE("-Xassembler", PLAIN),
};

/* The compiler proper reads these differently from the driver. */
static const struct option_row inner_options[] = {
    SEPARATE("-MD", MEANS_DEPENDENCY_FILE, .sets = TRAIT_DEPENDENCIES),
    SEPARATE("-MMD", MEANS_DEPENDENCY_FILE, .sets = TRAIT_DEPENDENCIES),
};

static const struct {
    enum language language;
    const char *extensions, *names;
} languages[] = {
    {LANGUAGE_C, ".c .m .cl", "c objective-c cl"},
    {LANGUAGE_CXX, ".cc .cp .cxx .cpp .CPP .c++ .C .mm .M .cppm .cu .hip",
     "c++ objective-c++ c++-module cuda hip"},
    {LANGUAGE_HEADER, ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc",
     "c-header c++-header objective-c-header objective-c++-header"},
    {LANGUAGE_PREPROCESSED, ".i .ii .mi .mii", "cpp-output c++-cpp-output objective-c-cpp-output"},
    {LANGUAGE_ASSEMBLY, ".s", "assembler"},
    {LANGUAGE_ASSEMBLY_WITH_MACROS, ".S .sx", "assembler-with-cpp"},
    {LANGUAGE_FORTRAN, ".f .for .ftn .f90 .f95 .f03 .f08 .F .FOR .FTN .fpp .FPP .F90 .F95 .F03 .F08",
     "f77 f95 f77-cpp-input f95-cpp-input"},
    {LANGUAGE_OTHER, ".ll .bc .adb .ads .go", ""},
    {LANGUAGE_NONE, "", "none"},
};

static const struct option_row *longest_fit(const char *word, const struct option_row *rows, size_t count)
{
    const struct option_row *best = NULL;
    for (const struct option_row *row = rows; row < rows + count; row++) {
        const char *rest = row->name[1] == word[1] ? text_after(word, row->name) : NULL;
        bool fits = rest && (!*rest || row->shape == SHAPE_JOINED || row->shape == SHAPE_EITHER);
        if (fits && (!best || strlen(row->name) > strlen(best->name)))
            best = row;
    }
    return best;
}

const struct option_row *options_find(const char *word, bool inner)
{
    if (word[0] != '-')
        return NULL;
    const struct option_row *row = inner ? longest_fit(word, inner_options, COUNT(inner_options)) : NULL;
    return row ? row : longest_fit(word, options, COUNT(options));
}

const struct option_row *options_table(size_t *count)
{
    *count = COUNT(options);
    return options;
}

enum language options_language_of_file(const char *path)
{
    for (size_t i = 0; i < COUNT(languages) && !text_ends(path, ".o"); i++)
        if (text_among(path_extension(path), languages[i].extensions))
            return languages[i].language;
    return LANGUAGE_NONE;
}

enum language options_language_named(const char *name)
{
    for (size_t i = 0; i < COUNT(languages); i++)
        if (text_among(name, languages[i].names))
            return languages[i].language;
    return LANGUAGE_OTHER;
}

const char *options_preprocessed_extension(const char *path, const char *named)
{
    static const struct {
        const char *extension, *sources;
    } forms[] = {
        {".i", ".c c"},
        {".ii", ".cc .cp .cxx .cpp .CPP .c++ .C c++"},
        {".mi", ".m objective-c"},
        {".mii", ".mm .M objective-c++"},
        {".s", ".S .sx assembler-with-cpp"},
    };
    for (size_t i = 0; i < COUNT(forms); i++)
        if (text_among(named ? named : path_extension(path), forms[i].sources))
            return forms[i].extension;
    return (named ? options_language_named(named) : options_language_of_file(path)) == LANGUAGE_FORTRAN
               ? path_extension(path)
               : NULL;
}
