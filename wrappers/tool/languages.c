#include "wrappers/tool/languages.h"

#include "common/os/path.h"

static const struct {
    enum language language;
    const char *extensions, *names;
} languages[] = {
    {LANGUAGE_C, ".c .m .cl", "c objective-c cl"},
    {LANGUAGE_CXX,
     ".cc .CC .cp .cxx .CXX .cpp .CPP .c++ .C++ .C .mm .M .cppm .ccm .cxxm .c++m .clcpp .cu .hip",
     "c++ objective-c++ c++-module clcpp cuda hip"},
    {LANGUAGE_HEADER, ".h .hh .H .hp .hxx .hpp .HPP .h++ .tcc",
     "c-header c++-header objective-c-header objective-c++-header c++-user-header c++-system-header "
     "c++-header-unit-header"},
    {LANGUAGE_PREPROCESSED, ".i .ii .iim .mi .mii",
     "cpp-output c++-cpp-output objective-c-cpp-output objective-c++-cpp-output c++-module-cpp-output"},
    {LANGUAGE_ASSEMBLY, ".s", "assembler"},
    {LANGUAGE_ASSEMBLY_WITH_MACROS, ".S .sx", "assembler-with-cpp"},
    {LANGUAGE_FORTRAN, ".f .for .ftn .f90 .f95 .f03 .f08 .F .FOR .FTN .fpp .FPP .F90 .F95 .F03 .F08",
     "f77 f95 f77-cpp-input f95-cpp-input"},
    {LANGUAGE_OTHER, ".ll .bc .pcm .adb .ads .go", ""},
    {LANGUAGE_NONE, "", "none"},
};

enum language language_of_file(const char *path)
{
    if (text_ends(path, ".o")) /* A link may have thousands. */
        return LANGUAGE_NONE;
    for (size_t i = 0; i < COUNT(languages); i++)
        if (text_among(path_extension(path), languages[i].extensions))
            return languages[i].language;
    return LANGUAGE_NONE;
}

enum language language_named(const char *name)
{
    for (size_t i = 0; i < COUNT(languages); i++)
        if (text_among(name, languages[i].names))
            return languages[i].language;
    return LANGUAGE_OTHER;
}
