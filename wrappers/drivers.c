#include "wrappers/drivers.h"

#include "wrappers/binutils/driver.h"
#include "wrappers/cc/driver.h"
#include "wrappers/cmake/driver.h"
#include "wrappers/generator/generator.h"
#include "wrappers/generator/renamer.h"
#include "wrappers/go/driver.h"
#include "wrappers/rustc/driver.h"

/* `endings` are those of the files that it names after its arguments. */
#define GENERATOR(tools, ...)                                                                                \
    {                                                                                                        \
        tools, &renamer_driver, KIND_GENERATOR, .details = &(const struct renamer)                           \
        {                                                                                                    \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

const struct role drivers[] = {
    {"cc gcc clang tcc icx", &compiler_driver, KIND_C, .wrapper = "rbcc", "RBCC_CC"},
    {"c++ g++ clang++ icpx", &compiler_driver, KIND_CXX, .wrapper = "rbc++", "RBCC_CXX"},
    {"gfortran f77 f95", &compiler_driver, KIND_FORTRAN, .wrapper = "rbfc", "RBCC_FC"},
    {"bison", &generator_driver, KIND_YACC, .wrapper = "rbbison", "RBCC_BISON"},
    {"yacc byacc btyacc", &generator_driver, KIND_YACC, .wrapper = "rbyacc", "RBCC_YACC"},
    {"flex lex flex++", &generator_driver, KIND_FLEX, .wrapper = "rbflex", "RBCC_FLEX"},
    {"re2c re2go re2rust", &generator_driver, .kind = KIND_RE2C},
    {"gperf", &generator_driver, .kind = KIND_GPERF},
    {"as nasm yasm", &binutils_driver, .kind = KIND_ASSEMBLER},
    {"ld ld.bfd ld.gold ld.lld ld.mold", &binutils_driver, .kind = KIND_LINKER},

    GENERATOR("ragel", .endings = ".c .cc .cpp .h .m .d .go .java .rb .cs .ml"),
    GENERATOR("lemon", .endings = ".c .h .out"),
    GENERATOR("rpcgen", .endings = ".h _clnt.c _svc.c _xdr.c _client.c _server.c _tbl.i"),
    GENERATOR("cython cython3", .endings = ".c .cpp .h _api.h .html .c.dep .cpp.dep", .measures_names = true,
              .reads_packages = true),
    GENERATOR("swig swig3.0 swig4.0",
              .endings = "_wrap.c _wrap.cxx _wrap.cpp _wrap.h _wrap.xml _wrap.d .h .d .go .R .py .pm .php "
                         ".java .cs .ml .mli",
              .names_after_module = true),
    GENERATOR("glib-mkenums", .endings = "",
              .text_options = "--fhead --fprod --ftail --eprod --vhead --vprod --vtail --comments"),
    GENERATOR("qdbusxml2cpp qdbusxml2cpp-qt5 qdbusxml2cpp-qt6", .endings = ".h .cpp"),
    GENERATOR("gdbus-codegen", .endings = ".c .h", .relates_paths = true),
    GENERATOR("moc moc-qt5 moc-qt6", .endings = "", .relates_paths = true),
    GENERATOR("rcc rcc-qt5 rcc-qt6", .endings = "", .relates_paths = true),
    {"valac", &renamer_driver, KIND_BUILDER, .details = &(const struct renamer){".c", .relates_paths = true}},

    {"rustc", &rustc_driver, .kind = KIND_BUILDER},
    {"go", &go_driver, .kind = KIND_BUILDER},
    {"cmake", &cmake_driver, .kind = KIND_BUILDER},
    {0},
};
