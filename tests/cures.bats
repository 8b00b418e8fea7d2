#!/usr/bin/env bats
# Following the cure that rbpath audit prints removes the leak.
source "$BATS_TEST_DIRNAME/audit.bash"

# advises KIND WORDS FILE: the cure for that kind of finding in the file holds the words.
advises() {
    report 1 audit --root "$ROOT" "$3" &&
        contains "$(jq -r --arg kind "$1" '.findings[] | select(.kind == $kind).cure' "$WORK/report")" "$2"
}

# compiles_away KIND SETTING COMPILER ARGUMENT...: the plain compiler leaks into ./out; the wrapper does not.
compiles_away() {
    need "$3"
    "$TOOL" "${@:4}" -o out
    advises "$1" "$2" out
    "${2#*=}" "$TOOL" "${@:4}" -o out
    passes out
}

# rewrites_away KIND COMMAND...
rewrites_away() {
    "${@:2}" -o out
    advises "$1" 'rbpath rewrite' out
    rbpath rewrite --root "$ROOT" out
    passes out
}

# both_cure KIND COMPILER ARGUMENT...
both_cure() {
    compiles_away "$1" CC=rbcc "${@:2}"
    rewrites_away "$@"
}

@test "debug-info" {
    text_program
    both_cure debug-info gcc -g -DTEXT='""' "$ROOT/main.c"
}

@test "split-dwarf" {
    put x.c 'int x;'
    gcc -g -gsplit-dwarf -c x.c -o "$ROOT/x.o"
    advises split-dwarf CC=rbcc x.o
    advises split-dwarf 'rbpath rewrite' x.o
    rbpath rewrite --root "$ROOT" x.o x.dwo
    passes x.o x.dwo
    rbcc gcc -g -gsplit-dwarf -c x.c -o "$ROOT/x.o"
    passes x.o x.dwo
}

@test "recorded-flags" {
    put x.c 'int x;'
    both_cure recorded-flags clang -g -grecord-command-line -I"$ROOT" -c x.c
    both_cure recorded-flags clang -frecord-command-line -I"$ROOT" -c x.c
}

@test "file-symbol" {
    put x.s ".file \"$ROOT/x.s\""
    both_cure file-symbol gcc -c x.s
}

@test "dwz-link" {
    need dwz
    put x.c '#include <stdio.h>' 'FILE file;' 'int main(void) { return 0; }'
    rbcc gcc -g x.c -o one
    cp one two
    dwz -m "$ROOT/common.debug" one two
    advises dwz-link 'rbpath rewrite' one
    rbpath rewrite --root "$ROOT" one
    passes one
}

@test "file-macro" {
    text_program
    compiles_away file-macro CC=rbcc gcc -DTEXT=__FILE__ "$ROOT/main.c"
}

@test "define" {
    text_program
    gcc -g3 -DTEXT="\"$ROOT/doc\"" main.c -o out
    advises define RBCC_DEFINES=TEXT out
    RBCC_DEFINES=TEXT rbcc gcc -g3 -DTEXT="\"$ROOT/doc\"" main.c -o out
    passes out
}

@test "debug-macro" {
    put x.c 'int x;'
    rewrites_away debug-macro gcc -g3 -DUNUSED="$ROOT/doc" -c x.c
    RBCC_DEFINES=UNUSED compiles_away debug-macro CC=rbcc gcc -g3 -DUNUSED="$ROOT/doc" -c x.c
}

@test "loaded-string" {
    text_program
    RBCC_DEFINES=TEXT compiles_away loaded-string CC=rbcc gcc -DTEXT="\"$ROOT/doc\"" main.c
}

@test "copied-string" {
    [[ $HOSTTYPE == x86_64 ]] || skip 'other processors copy from whole strings'
    ROOT=/home/alice/src/project-1.0
    put x.c 'void f(char *out) { __builtin_strcpy(out, TEXT); }'
    BUILD_PATH_PREFIX_MAP=.=$ROOT RBCC_DEFINES=TEXT \
        compiles_away copied-string CC=rbcc gcc -DTEXT="\"$ROOT/data/file.txt\"" -c x.c
}

@test "lto, with gcc" {
    put x.c 'int f(int n) { return 3 * n; }'
    gcc -g -O2 -flto -ffile-prefix-map="$ROOT=." -c "$ROOT/x.c"
    finds lto x.o
    compiles_away lto CC=rbcc gcc -g -O2 -flto -c "$ROOT/x.c"
}

@test "lto, with clang" {
    put x.c 'int f(int n) { return 3 * n; }'
    compiles_away lto CC=rbcc clang -g -flto -c "$ROOT/x.c"
    compiles_away lto CC=rbcc clang -g -flto=thin -c "$ROOT/x.c"
}

@test "a macro's value in bitcode" {
    need clang
    text_program
    clang -flto -DTEXT="\"$ROOT/doc\"" -c main.c
    report 1 audit --root "$ROOT" main.o
    contains "$(<"$WORK/report")" RBCC_DEFINES
    RBCC_DEFINES=TEXT rbcc clang -flto -DTEXT="\"$ROOT/doc\"" -c main.c
    passes main.o
}

@test "sanitizer-location" {
    put x.c 'int table[4];' 'int f(int n) { return table[n] + n; }'
    compiles_away sanitizer-location CC=rbcc gcc -fsanitize=address,undefined -c "$ROOT/x.c"
    compiles_away sanitizer-location CC=rbcc clang -fsanitize=address,undefined -c "$ROOT/x.c"
}

@test "fortran-location" {
    put x.f90 'program x' 'write (*, *) 42' 'end program'
    compiles_away fortran-location FC=rbfc gfortran -c "$ROOT/x.f90"
}

@test "openmp-location" {
    put x.c 'void f(void) {' '#pragma omp parallel' ';' '}'
    compiles_away openmp-location CC=rbcc clang -g -fopenmp -c "$ROOT/x.c"
}

@test "lambda-name" {
    put x.cc 'template <class T> const char *name(T) { return __PRETTY_FUNCTION__; }' \
        'const char *f() { return name([] {}); }'
    compiles_away lambda-name CXX=rbc++ clang++ -c "$ROOT/x.cc"
}

@test "bison-guard and generated-source" {
    need bison flex
    grammar x.y
    scanner x.l
    bison -d -o "$ROOT/parser.c" "$ROOT/x.y"
    flex -o scanner.c "$ROOT/x.l"
    advises bison-guard BISON=rbbison parser.h
    advises generated-source BISON=rbbison parser.c
    advises generated-source FLEX=rbflex scanner.c
    rbbison -d -o "$ROOT/parser.c" "$ROOT/x.y"
    rbflex -o scanner.c "$ROOT/x.l"
    passes parser.[ch] scanner.c
}

@test "run-path and needed-path" {
    put x.c 'int x;'
    put main.c 'extern int x;' 'int main(void) { return x; }'
    gcc -shared x.c -o libx.so
    gcc main.c "$ROOT/libx.so" -Wl,-rpath,"$ROOT" -o out
    advises needed-path -Wl,-soname out
    advises run-path "\$ORIGIN" out
    gcc -shared -Wl,-soname,libx.so x.c -o libx.so
    gcc main.c "$ROOT/libx.so" -Wl,-rpath,"\$ORIGIN" -o out
    passes out
    ./out
}

@test "blanked-run-path, which is only a note" {
    need cmake
    put x.c 'int x;'
    put main.c 'extern int x;' 'int main(void) { return x; }'
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.15)' 'project(x C)' 'add_library(x SHARED x.c)' \
        'add_executable(main main.c)' 'target_link_libraries(main x)' 'install(TARGETS main DESTINATION .)'
    cmake -B build -DCMAKE_INSTALL_PREFIX=out
    cmake --build build --target install
    report 0 audit --root "$ROOT" out
    field '.findings[] | .kind, .note' 'blanked-run-path true'
    cmake -B build "$(grep -o -e '-DCMAKE[A-Z_=]*' "$WORK/report")"
    rm -r out
    cmake --build build --target install
    passes out
}
