#include "wrappers/cc/args/options.h"

#include "wrappers/cc/args/option_names.h"

#define ROW(...)                                                                                             \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }
#define FLAG(name, ...) ROW(name, SHAPE_FLAG, __VA_ARGS__)
#define JOINED(name, ...) ROW(name, SHAPE_JOINED, __VA_ARGS__)
#define SEPARATE(name, ...) ROW(name, SHAPE_SEPARATE, __VA_ARGS__)
#define EITHER(name, ...) ROW(name, SHAPE_EITHER, __VA_ARGS__)
#define LONG(name, ...) SEPARATE(name, __VA_ARGS__), JOINED(name "=", __VA_ARGS__)
/* It reads and writes no file of its own, and does not look at names or at the working directory. */
#define INERT .meaning = MEANS_NOTHING
#define UNKNOWN .sets = TRAIT_UNKNOWN
#define BY_PRODUCT .sets = TRAIT_BY_PRODUCTS
#define REAL_NAMES .sets = TRAIT_REAL_NAMES

/* The options that we act on. option_names.c lists others, of which only the shape or the harmlessness
 * matters. */
static const struct option_row options[] = {
    /* Queries. */
    FLAG("--version", .sets = TRAIT_QUERY),
    JOINED("--help", .sets = TRAIT_QUERY),
    FLAG("-help", .sets = TRAIT_QUERY),
    FLAG("--target-help", .sets = TRAIT_QUERY),
    JOINED("-print-", .sets = TRAIT_QUERY),
    JOINED("--print-", .sets = TRAIT_QUERY),
    SEPARATE("--print-file-name", .sets = TRAIT_QUERY),
    SEPARATE("--print-prog-name", .sets = TRAIT_QUERY),
    FLAG("-dumpversion", .sets = TRAIT_QUERY),
    FLAG("-dumpfullversion", .sets = TRAIT_QUERY),
    FLAG("-dumpmachine", .sets = TRAIT_QUERY),
    FLAG("-dumpspecs", .sets = TRAIT_QUERY),
    FLAG("-###", .sets = TRAIT_QUERY),
    FLAG("-cc1", .sets = TRAIT_QUERY),
    FLAG("-cc1as", .sets = TRAIT_QUERY),
    FLAG("-ar", .sets = TRAIT_QUERY),
    JOINED("-run", .sets = TRAIT_QUERY),
    FLAG("-v", .sets = TRAIT_VERBOSE | TRAIT_BY_PRODUCTS),
    FLAG("--verbose", .sets = TRAIT_VERBOSE | TRAIT_BY_PRODUCTS),

    /* These options say where the compiler stops. */
    FLAG("-M", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("--dependencies", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("-MM", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("--user-dependencies", MEANS_STAGE, .sets = TRAIT_ONLY_DEPENDENCIES),
    FLAG("-E", MEANS_STAGE, .sets = TRAIT_ONLY_PREPROCESS),
    FLAG("--preprocess", MEANS_STAGE, .sets = TRAIT_ONLY_PREPROCESS),
    FLAG("-fsyntax-only", MEANS_STAGE, .sets = TRAIT_ONLY_SYNTAX),
    FLAG("--analyze", MEANS_STAGE, .sets = TRAIT_ONLY_SYNTAX),
    FLAG("-emit-ast", MEANS_STAGE, .sets = TRAIT_ONLY_SYNTAX),
    FLAG("-S", MEANS_STAGE, .sets = TRAIT_ONLY_COMPILE),
    FLAG("--assemble", MEANS_STAGE, .sets = TRAIT_ONLY_COMPILE),
    FLAG("-c", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE),
    FLAG("--compile", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE),
    FLAG("--precompile", MEANS_STAGE, .sets = TRAIT_ONLY_ASSEMBLE | TRAIT_REAL_NAMES),

    /* Inputs and outputs. */
    EITHER("-o", .meaning = MEANS_OUTPUT),
    LONG("--output", .meaning = MEANS_OUTPUT),
    JOINED("-objcmt-", UNKNOWN),
    JOINED("-object-file-name=", UNKNOWN),
    EITHER("-x", .meaning = MEANS_LANGUAGE),
    LONG("--language", .meaning = MEANS_LANGUAGE),
    SEPARATE("-target", .meaning = MEANS_TARGET),
    JOINED("--target=", .meaning = MEANS_TARGET),
    LONG("-working-directory", REAL_NAMES),

    /* The preprocessor. */
    EITHER("-D", .meaning = MEANS_DEFINE),
    LONG("--define-macro", .meaning = MEANS_DEFINE),
    EITHER("-U", INERT),
    LONG("--undefine-macro", INERT),
    EITHER("-A", INERT),
    EITHER("-I", .meaning = MEANS_INCLUDE_DIRECTORY),
    FLAG("-I-", UNKNOWN),
    LONG("--include-directory", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-iquote", .meaning = MEANS_INCLUDE_DIRECTORY),
    EITHER("-isystem", .meaning = MEANS_SYSTEM_DIRECTORY),
    EITHER("-idirafter", .meaning = MEANS_SYSTEM_DIRECTORY),
    LONG("--include-directory-after", .meaning = MEANS_SYSTEM_DIRECTORY),
    EITHER("-cxx-isystem", .meaning = MEANS_SYSTEM_DIRECTORY),
    EITHER("-isystem-after", UNKNOWN),
    EITHER("-include", .meaning = MEANS_INCLUDE_FILE),
    LONG("--include", .meaning = MEANS_INCLUDE_FILE),
    EITHER("-imacros", .meaning = MEANS_INCLUDE_FILE),
    LONG("--imacros", .meaning = MEANS_INCLUDE_FILE),
    SEPARATE("-include-pch", UNKNOWN),
    JOINED("-Wp,", .meaning = MEANS_OPTION_LIST),
    SEPARATE("-Xpreprocessor", .meaning = MEANS_ONE_MORE_OPTION),
    SEPARATE("-Xclang", .meaning = MEANS_ONE_MORE_OPTION),
    JOINED("-Xclang=", .meaning = MEANS_ONE_MORE_OPTION),

    /* Dependency files. */
    FLAG("-MD", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("--write-dependencies", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("-MMD", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("--write-user-dependencies", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCIES),
    FLAG("-MP", .meaning = MEANS_DEPENDENCY_OPTION),
    EITHER("-MF", .meaning = MEANS_DEPENDENCY_FILE),
    SEPARATE("-dependency-file", MEANS_DEPENDENCY_FILE, UNKNOWN),
    EITHER("-MT", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCY_TARGET),
    EITHER("-MQ", MEANS_DEPENDENCY_OPTION, .sets = TRAIT_DEPENDENCY_TARGET),

    /* Maps and debug information. */
    JOINED("-ffile-prefix-map=", .meaning = MEANS_FILE_MAP),
    JOINED("-fdebug-prefix-map=", .meaning = MEANS_DEBUG_MAP),
    JOINED("-fmacro-prefix-map=", .meaning = MEANS_MACRO_MAP),
    JOINED("-g", .sets = TRAIT_DEBUG),
    JOINED("--debug", .sets = TRAIT_DEBUG | TRAIT_UNKNOWN),
    FLAG("-g0", .clears = TRAIT_DEBUG),
    JOINED("-gno-", INERT),
    JOINED("-gen-", UNKNOWN),
    JOINED("-gsplit-dwarf", .sets = TRAIT_SPLIT_DWARF | TRAIT_DEBUG),
    FLAG("-gno-split-dwarf", .clears = TRAIT_SPLIT_DWARF),
    JOINED("-gctf", .sets = TRAIT_TYPE_FORMAT | TRAIT_DEBUG),
    FLAG("-gbtf", .sets = TRAIT_TYPE_FORMAT | TRAIT_DEBUG),
    FLAG("-grecord-gcc-switches", .sets = TRAIT_RECORDED_IN_DWARF),
    FLAG("-grecord-command-line", .sets = TRAIT_RECORDED_IN_DWARF),
    JOINED("-gno-record-", .clears = TRAIT_RECORDED_IN_DWARF),
    JOINED("-frecord-gcc-", .sets = TRAIT_RECORDED_IN_SECTION),
    FLAG("-frecord-command-line", .sets = TRAIT_RECORDED_IN_SECTION),
    FLAG("-fno-integrated-as", .sets = TRAIT_EXTERNAL_ASSEMBLER | TRAIT_UNKNOWN),
    FLAG("-no-integrated-as", .sets = TRAIT_EXTERNAL_ASSEMBLER | TRAIT_UNKNOWN),

    /* Instrumentation. */
    FLAG("--coverage", .sets = TRAIT_COVERAGE),
    FLAG("-coverage", .sets = TRAIT_COVERAGE),
    FLAG("-ftest-coverage", .sets = TRAIT_COVERAGE),
    FLAG("-fno-test-coverage", .sets = TRAIT_NO_NOTES, .clears = TRAIT_COVERAGE),
    FLAG("-fcoverage-mapping", .sets = TRAIT_COVERAGE_MAPPING),
    FLAG("-fno-coverage-mapping", .clears = TRAIT_COVERAGE_MAPPING),
    JOINED("-fsanitize=", .sets = TRAIT_SANITIZER),
    FLAG("-fno-sanitize=all", .clears = TRAIT_SANITIZER),
    JOINED("-fsanitize-recover", INERT),
    JOINED("-fsanitize-trap", INERT),
    JOINED("-fsanitize-address-", INERT),
    FLAG("-fopenmp", .sets = TRAIT_OPENMP | TRAIT_THREADS),
    JOINED("-fopenmp=", .sets = TRAIT_OPENMP | TRAIT_THREADS),
    FLAG("-pthread", .sets = TRAIT_THREADS),

    /* They select by a source's path. */
    JOINED("-fsanitize-ignorelist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-blacklist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-system-ignorelist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-system-blacklist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-coverage-allowlist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-coverage-whitelist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-coverage-ignorelist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fsanitize-coverage-blacklist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fexperimental-sanitize-metadata-ignorelist=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fprofile-list=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fxray-attr-list=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fxray-always-instrument=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-fxray-never-instrument=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("--warning-suppression-mappings=", MEANS_SOURCE_LIST, UNKNOWN),
    JOINED("-finstrument-functions-exclude-file-list=", REAL_NAMES),
    JOINED("-fprofile-filter-files=", REAL_NAMES),
    JOINED("-fprofile-exclude-files=", REAL_NAMES),
    JOINED("-fsanitize-undefined-strip-path-components=", REAL_NAMES),
    JOINED("-fbasic-block-sections=list=", REAL_NAMES),
    JOINED("-fcoverage-prefix-map=", REAL_NAMES),
    JOINED("-fprofile-prefix-map=", REAL_NAMES),
    JOINED("-fcanon-prefix-map", REAL_NAMES),
    JOINED("-fplugin=", REAL_NAMES),
    JOINED("-fpass-plugin=", REAL_NAMES),
    SEPARATE("-load", REAL_NAMES),
    EITHER("-ivfsoverlay", REAL_NAMES),
    EITHER("-vfsoverlay", REAL_NAMES),
    EITHER("--vfsoverlay", REAL_NAMES),

    /* Their output reopens the sources, or holds names in a form that cannot be edited. */
    FLAG("-fmodules", REAL_NAMES),
    FLAG("-fmodules-ts", REAL_NAMES),
    FLAG("-fimplicit-module-maps", REAL_NAMES),
    JOINED("-fmodule-output", REAL_NAMES),
    JOINED("-fmodule-header", REAL_NAMES),
    JOINED("-fmodule-map-file=", REAL_NAMES),
    JOINED("-emit-module", REAL_NAMES),
    FLAG("-emit-pch", REAL_NAMES),
    SEPARATE("--serialize-diagnostics", REAL_NAMES),
    SEPARATE("-serialize-diagnostics", REAL_NAMES),
    SEPARATE("-serialize-diagnostic-file", REAL_NAMES),
    SEPARATE("-gen-cdb-fragment-path", REAL_NAMES),
    SEPARATE("-index-store-path", REAL_NAMES),
    FLAG("-fsave-optimization-record=bitstream", REAL_NAMES),
    JOINED("-fdump-analyzer", REAL_NAMES),
    JOINED("-fdump-ada-spec", REAL_NAMES),

    /* Optimisation across files and runs. */
    FLAG("-flto", .sets = TRAIT_LTO),
    JOINED("-flto=", .sets = TRAIT_LTO),
    FLAG("-emit-llvm", .sets = TRAIT_LTO),
    JOINED("-fembed-bitcode", .sets = TRAIT_LTO | TRAIT_RECORDED_IN_SECTION | TRAIT_UNKNOWN),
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

    /* These options name by-products. */
    EITHER("-MJ", MEANS_COMMAND_RECORD, BY_PRODUCT),
    JOINED("-fdiagnostics-format=", MEANS_MESSAGE_FORMAT, BY_PRODUCT),
    JOINED("-fdiagnostics-set-output=", MEANS_MESSAGE_FORMAT, BY_PRODUCT),
    JOINED("-fdiagnostics-add-output=", BY_PRODUCT),
    FLAG("-H", BY_PRODUCT),
    FLAG("--trace-includes", BY_PRODUCT),
    JOINED("-save-", BY_PRODUCT),
    JOINED("--save-", BY_PRODUCT),
    JOINED("-fcallgraph-info", BY_PRODUCT),
    JOINED("-fstack-usage", BY_PRODUCT),
    LONG("-aux-info", BY_PRODUCT),
    JOINED("-fdump-", BY_PRODUCT),
    JOINED("-fopt-info", BY_PRODUCT),
    JOINED("-fsave-optimization-record", MEANS_OPTIMISATION_RECORD, BY_PRODUCT),
    JOINED("-foptimization-record-", BY_PRODUCT),
    JOINED("-ftime-", BY_PRODUCT),
    JOINED("-fdeps-", BY_PRODUCT),
    LONG("-dumpdir", MEANS_BY_PRODUCT_PREFIX, BY_PRODUCT),
    SEPARATE("--dumpdir", MEANS_BY_PRODUCT_PREFIX, BY_PRODUCT),
    SEPARATE("-dumpbase", MEANS_BY_PRODUCT_BASE, BY_PRODUCT),
    SEPARATE("--dumpbase", MEANS_BY_PRODUCT_BASE, BY_PRODUCT),

    /* The linker. */
    EITHER("-l", .meaning = MEANS_LINKER_INPUT),
    JOINED("-Wl,", .meaning = MEANS_LINKER_INPUT),
    SEPARATE("-Xlinker", .meaning = MEANS_LINKER_INPUT),
    LONG("--for-linker", .meaning = MEANS_LINKER_INPUT),
    EITHER("-L", .meaning = MEANS_LINKER_OPTION),
    LONG("--library-directory", .meaning = MEANS_LINKER_OPTION),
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
    JOINED("-fuse-ld=", INERT),

    /* Parts of the toolchain, which are the same from any directory if they are named in full. */
    EITHER("-B", .meaning = MEANS_TOOLCHAIN_PATH),
    LONG("--sysroot", .meaning = MEANS_TOOLCHAIN_PATH),
    EITHER("-isysroot", .meaning = MEANS_TOOLCHAIN_PATH),
    LONG("-resource-dir", .meaning = MEANS_TOOLCHAIN_PATH),
    SEPARATE("-gcc-toolchain", .meaning = MEANS_TOOLCHAIN_PATH),
    JOINED("--gcc-toolchain=", .meaning = MEANS_TOOLCHAIN_PATH),

    /* Whole families, and their exceptions. */
    JOINED("-O", INERT),
    JOINED("-W", INERT),
    JOINED("-Wa,", UNKNOWN),
    JOINED("-m", INERT),
    JOINED("-module-", UNKNOWN),
    JOINED("-fno-", INERT),
    JOINED("-ftree-", INERT),
    JOINED("-ftree-vectorizer-verbose", UNKNOWN),
    JOINED("-fipa-", INERT),
    JOINED("-falign-", INERT),
    JOINED("-finline", INERT),
    JOINED("-fstack-protector", INERT),
    JOINED("-ffixed-", INERT),
    LONG("--param", INERT),
    LONG("--std", INERT),
};

/* The compiler proper reads these differently from the driver. */
static const struct option_row inner_options[] = {
    SEPARATE("-MD", MEANS_DEPENDENCY_FILE, .sets = TRAIT_DEPENDENCIES),
    SEPARATE("-MMD", MEANS_DEPENDENCY_FILE, .sets = TRAIT_DEPENDENCIES),
};

/* gcc reads --name as -fname. */
static const char *after_name(const char *word, const char *name)
{
    bool agrees = name[1] == word[1] || (name[1] == 'f' && word[1] == '-');
    if (agrees)
        return text_after(word + 2, name + 2);
    return NULL;
}

static const struct option_row *longest_fit(const char *word, const struct option_row *rows, size_t count)
{
    const struct option_row *best = NULL;
    for (const struct option_row *row = rows; row < rows + count; row++) {
        const char *rest = after_name(word, row->name);
        if (!rest)
            continue;
        if (*rest && row->shape != SHAPE_JOINED && row->shape != SHAPE_EITHER)
            continue;
        if (!best || strlen(row->name) > strlen(best->name))
            best = row;
    }
    return best;
}

static const struct option_row *made_row(const char *word, enum shape shape, unsigned sets)
{
    struct option_row *row = pool_alloc(1, sizeof *row);
    *row = (struct option_row){word, shape, MEANS_NOTHING, sets, 0};
    return row;
}

const struct option_row *options_find(const char *word, bool inner)
{
    if (word[0] != '-' || !word[1])
        return NULL;
    const struct option_row *row = NULL;
    if (inner)
        row = longest_fit(word, inner_options, COUNT(inner_options));
    if (!row)
        row = longest_fit(word, options, COUNT(options));
    if (row && strlen(row->name) == strlen(word))
        return row;
    if (option_names_value_count(word))
        return made_row(word, SHAPE_SEPARATE, TRAIT_UNKNOWN);
    if (row && row->sets != TRAIT_UNKNOWN)
        return row;
    if (option_names_is_inert(word))
        return made_row(word, SHAPE_FLAG, 0);
    return row;
}

const struct option_row *options_table(size_t *count)
{
    *count = COUNT(options);
    return options;
}
