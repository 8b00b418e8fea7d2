#include "wrappers/drivers.h"

#include "wrappers/cc/driver.h"
#include "wrappers/generator/generator.h"

const struct role drivers[] = {
    {"cc gcc clang tcc icx", &compiler_driver, KIND_C, "rbcc", "RBCC_CC"},
    {"c++ g++ clang++ icpx", &compiler_driver, KIND_CXX, "rbc++", "RBCC_CXX"},
    {"gfortran f77 f95", &compiler_driver, KIND_FORTRAN, "rbfc", "RBCC_FC"},
    {"bison", &generator_driver, KIND_YACC, "rbbison", "RBCC_BISON"},
    {"yacc byacc btyacc", &generator_driver, KIND_YACC, "rbyacc", "RBCC_YACC"},
    {"flex lex flex++", &generator_driver, KIND_FLEX, "rbflex", "RBCC_FLEX"},
    {"re2c re2go re2rust", &generator_driver, KIND_RE2C, NULL, NULL},
    {"gperf", &generator_driver, KIND_GPERF, NULL, NULL},
    {0},
};
