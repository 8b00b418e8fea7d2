#!/usr/bin/env bats
# Calls that a change of directory or of text would turn into another program.
source "$BATS_TEST_DIRNAME/emulation.bash"

setup() {
    common_setup
    enter out
}

# prints TEXT COMPILER ARGUMENT...: the object's program does, plain and wrapped.
prints() {
    local wrapper
    need "$2"
    for wrapper in env rbcc; do
        "$wrapper" "$TOOL" "${@:3}" -c -o main.o
        c++ -no-pie -fsanitize=undefined main.o -o main
        equal "$wrapper: $(./main 2>&1)" "$wrapper: $1"
    done
}

@test "a macro in #pragma pack counts in a file with a lambda" {
    put "$S/main.cc" '#define PACKING 1' '#pragma pack(push, PACKING)' 'struct wire { char c; long l; };' \
        'extern "C" int printf(const char *, ...);' 'template <class F> auto name(F) { return __PRETTY_FUNCTION__; }' \
        'int main(int n, char **) { printf(n > 5 ? name([] {}) : "%zu", sizeof(wire)); }'
    prints 9 clang -O2 "$S/main.cc"
    clean main.o
    prints 9 clang -serialize-diagnostics main.dia -iframework . "$S/main.cc" 2>said
}

embeds() {
    put "$S/system/embed.h" '#define EMBED(how) __asm__(".pushsection .rodata\nblob: ." how "\n.byte 0\n.popsection")' \
        '#define RAW "incbin \"data\""' '#define TEXT "include \"text\""'
    put "$S/main.c" '#include <embed.h>' 'EMBED(HOW);' 'extern char blob[];' 'int puts(const char *);' \
        'int main(void) { return puts(blob) < 0; }'
    put "$S/data" shipped
    put "$S/text" '.ascii "shipped"'
    put data generated
    put text '.ascii "generated"'
    prints generated "$@" -MMD -isystem "$S/system" -DHOW=RAW "$S/main.c"
    prints generated "$@" -MMD -isystem "$S/system" -DHOW=TEXT "$S/main.c"
    rm "$S/data"
    prints generated "$@" -isystem "$S/system" -DHOW=RAW "$S/main.c"
}
@test "gcc 7: a header's inline assembly reads the caller's directory" { embeds gcc-7; }
@test "clang 9: a header's inline assembly reads the caller's directory" { embeds clang-9; }
@test "a sanitizer: a header's inline assembly reads the caller's directory" { embeds gcc -fsanitize=undefined; }

picker() {
    put "$S/inc/pick.h" '#define PICK "root"'
    put inc/pick.h '#define PICK "build"'
    put "$S/main.c" '#include <pick.h>' 'int puts(const char *);' 'int main(void) { return puts(PICK) < 0; }'
}

@test "relative values, response files and variables mean the caller's directory" {
    picker
    echo -Iinc >options
    echo -Inone >"$S/options"
    prints build gcc-7 -iprefix ./ -iwithprefix inc "$S/main.c"
    prints build gcc-7 --include-directory-after=inc "$S/main.c"
    prints build gcc-7 @options "$S/main.c"
    CPATH=inc prints build gcc-7 "$S/main.c"
}

@test "so does a relative path that a script adds" {
    need gcc-7
    picker
    script "$WORK/cc" "exec '$TOOL' -Iinc \"\$@\""
    prints build "$WORK/cc" "$S/main.c"
    clean main.o
}

@test "gfortran takes the module that was just built" {
    need gfortran
    module() { put "$S/cfg.f90" 'module cfg' "integer, parameter :: n = $1" 'end module'; }
    put "$S/main.f90" 'use cfg' "print '(i0)', n" end
    module 1
    mkdir installed
    gfortran -Jinstalled -c "$S/cfg.f90"
    module 2
    rbfc -c "$S/cfg.f90"
    rbfc -Iinstalled "$S/main.f90" -o main
    equal "$(./main)" 2
}

@test "a sanitizer's columns are those of the source" {
    put "$S/main.c" 'int main(int n, char **v) {   int   x   =   2147483647;   return !(x   +   n); }'
    rbcc gcc -fsanitize=undefined "$S/main.c" -o main
    UBSAN_OPTIONS='' run ./main
    contains "$output" 'main.c:1:72: runtime error'
}

@test "an option that selects by path still does" {
    need clang
    put "$S/add.c" 'int add(int a, int b) { return a + b; }'
    put list "src:$S/*"
    rbcc clang -fsanitize=undefined -fsanitize-ignorelist=list -c "$S/add.c"
    lacks ubsan add.o
    rbcc gcc -flto -ffat-lto-objects -finstrument-functions -finstrument-functions-exclude-file-list="$S" -c "$S/add.c" 2>said
    readelf -sW add.o >symbols
    lacks cyg_profile symbols
}

@test "an option that selects by path is mapped where gcc records it" {
    local recording
    put "$S/add.c" 'int add(int a, int b) { return a + b; }'
    for recording in -g -frecord-gcc-switches; do
        rbcc gcc "$recording" -finstrument-functions -finstrument-functions-exclude-file-list="$S/add.c" -c "$S/add.c"
        contains "$(strings add.o)" exclude-file-list=./
        lacks "$S" add.o
        lacks cyg_profile add.o
    done
}

@test "gcc's assembly output keeps an option that names a root, and audit reports it" {
    put "$S/add.c" 'int add(int a, int b) { return a + b; }'
    rbcc gcc -g -finstrument-functions -finstrument-functions-exclude-file-list="$S/add.c" -S "$S/add.c"
    run -1 rbpath audit --root "$S" add.s
    contains "$output" "$S/add.c"
}

@test "a syntax error on stdin fails" {
    run -1 rbcc -g -gsplit-dwarf -c -xc - -o "$PWD/a.o" <<<'int main( {'
    contains "$output" error
}

@test "a name that the code holds in pieces stays equal to itself, with a warning" {
    aged gcc
    put "$S/main.c" '#include <string.h>' 'int puts(const char *);' 'const char *volatile name = __FILE__;' \
        'int main(void) { char b[99]; strcpy(b, __FILE__); return puts(strcmp(b, name) ? "differs" : "equal") < 0; }'
    prints equal "$TOOL" -O2 -Wa,-W "$S/main.c" 2>said
    holds "rbcc: warning: main.o: the code holds a file's name in pieces" said
    # The link must not pad what the compile had to keep.
    rbcc "$TOOL" main.o -o linked
    equal "$(./linked)" equal
}

@test "gcc 15's backslash in a response file survives an edit" {
    put "$S/main.c" 'int puts(const char *);' 'int main(void) { return puts(TEXT) < 0; }'
    put options "'-DTEXT=\"a\\tb\"' $S/main.c"
    prints $'a\tb' gcc-15 -fsanitize=undefined @options
}

@test "clang 22 keeps the ./ of __FILE__, and of two macro maps takes the longest" {
    put "$S/src/main.c" 'int puts(const char *);' 'int main(void) { return puts(__FILE__) < 0; }'
    prints long/main.c clang-22 -fsanitize=undefined -fmacro-prefix-map="$S/src=long" -fmacro-prefix-map="$S=short" "$S/src/main.c"
    rbcc "$TOOL" -c "$S/src/main.c"
    holds ./src/main.c main.o
}

@test "a #line with '=' in its directory is mapped under clang" {
    need clang
    put main.c '#line 1 "/a/b=c/x.y"' 'const char *name = __FILE__;'
    BUILD_PATH_PREFIX_MAP='one=/a:two=/a/b%+c' rbcc clang -c main.c
    equal "$(strings main.o | grep x.y)" two/x.y
}

@test "a C++ module can be imported" {
    need clang-22
    put "$S/m.cppm" 'export module m;' 'export int f(int x) { return x + 41; }'
    put "$S/main.cc" 'import m;' 'int main(int n, char **) { return f(n) != 42; }'
    local compile=(rbcc "$TOOL" -std=c++20 -g -flto)
    "${compile[@]}" --precompile "$S/m.cppm" -o m.pcm
    "${compile[@]}" -fprebuilt-module-path=. -c "$S/main.cc"
    holds "$S/m.cppm" m.pcm
}

@test "an output that is a source is still refused" {
    put "$S/main.c" 'int main(void) { return 0; }'
    run -1 rbcc gcc -fsanitize=undefined "$S/main.c" -o "$S/main.c"
    contains "$output" 'is the same as output file'
    holds 'int main' "$S/main.c"
}

@test "a header's macro can still look beside a source that has an absolute #include" {
    put "$S/inc/has.h" '#define HAS __has_include("local.h")'
    put "$S/local.h" ''
    put "$S/main.c" "#include \"$S/inc/has.h\"" 'int puts(const char *);' 'int main(void) {' '#if HAS' 'puts("found");' '#endif' '}'
    prints found clang -g "$S/main.c"
}

@test "tcc reads a header with #pragma once only once" {
    put "$S/inc/once.h" '#pragma once' 'struct once { int a; };'
    put "$S/inc/again.h" "#include \"$S/inc/once.h\""
    put "$S/main.c" '#include "once.h"' '#include "again.h"' 'int puts(const char *);' 'int main(void) { return puts("once") < 0; }'
    need tcc
    rbcc tcc -I"$S/inc" -include "$S/inc/once.h" "$S/main.c" -o main
    equal "$(./main)" once
}

@test "LTO objects of one name can be joined" {
    put "$S/a/util.c" 'int a(void) { return 1; }'
    put "$S/b/util.c" 'int b(void) { return 1; }'
    put main.c 'int a(void), b(void);' 'int main(void) { return a() - b(); }'
    for name in a b; do
        rbcc gcc -O2 -flto -c "$S/$name/util.c"
        mv util.o $name.o
    done
    ld -r a.o b.o -o both.o
    rbcc gcc -flto main.c both.o -o main
    ./main
}
