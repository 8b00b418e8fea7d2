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

export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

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
    holds 'configure and build under rbpath run' "$WORK/report"
    rm -r out build
    twice rbpath run --artifact out -- sh -c 'cmake -B build -DCMAKE_INSTALL_PREFIX=out && make -C build install'
    agree out/main
    cd "$ONE"
    passes out
}

@test "a macro in a generated header is named with its header" {
    put main.c '#include "config.h"' 'const char *data = DATA_DIR;'
    put config.h "#define DATA_DIR \"$ROOT/data\""
    rbcc gcc -c main.c
    advises define 'writes config.h give DATA_DIR an installed or relative path' main.o
    put config.h '#define DATA_DIR "/usr/share/x"'
    rbcc gcc -c main.c
    passes main.o
}

@test "a file that rbcc built is not told to use rbcc" {
    text_program
    rbcc gcc -g -DTEXT="\"$ROOT/doc\"" main.c -o out
    advises loaded-string 'set RBCC_DEFINES=NAME' out
    lacks CC=rbcc "$WORK/report"
    RBCC_DEFINES=TEXT rbcc gcc -g -DTEXT="\"$ROOT/doc\"" main.c -o out
    passes out
}

@test "go-source" {
    need go
    export GOCACHE=$XDG_CACHE_HOME/go GOFLAGS=-buildvcs=false
    put go.mod 'module x'
    put main.go 'package main' 'func main() {}'
    go build -o out
    finds go-source out
    advises go-source 'go build -trimpath' out
    go build -trimpath -o out
    passes out
}

@test "cython-source" {
    need cython3
    put src/x.pyx 'def f(): raise ValueError'
    build() {
        (cd "$WORK/tmp" && "$@" cython3 -3 "$ROOT/src/x.pyx" -o "$ROOT/x.c")
    }
    build
    advises generated-source 'run cython under rbpath run' x.c
    build rbpath run --root "$ROOT" --
    passes x.c
    put y.c "const char *name = \"$ROOT/src/x.pyx\";"
    gcc -c y.c
    advises cython-source 'rbpath run' y.o
}

@test "dead-run-path" {
    need chrpath
    put main.c 'int main(void) { return 0; }'
    gcc main.c -Wl,-rpath,"$ROOT/lib" -o out
    chrpath -d out
    finds dead-run-path out
    advises dead-run-path "\$ORIGIN" out
    gcc main.c -Wl,-rpath,"\$ORIGIN/lib" -o out
    chrpath -d out
    passes out
}

@test "pdb-path" {
    need clang lld-link
    put x.c 'int start(void) { return 0; }'
    clang -target x86_64-pc-windows-msvc -c x.c -o x.obj
    lld-link /debug /entry:start /subsystem:console x.obj /out:x.exe
    advises pdb-path /PDBALTPATH:%_PDB% x.exe
    lld-link /debug /entry:start /subsystem:console x.obj /out:x.exe /PDBALTPATH:%_PDB%
    passes x.exe
}

@test "object-path" {
    need clang
    put x.c 'int main(void) { return 0; }'
    local link=("$(clang -print-prog-name=ld64.lld)" -arch arm64 -platform_version macos 11 11 x.o -o out)
    rbcc clang -target arm64-apple-macos11 -g -c x.c
    "${link[@]}"
    advises object-path -oso_prefix out
    "${link[@]}" -oso_prefix "$PWD/"
    passes out
}

@test "symlink, member-name and user-name" {
    ln -s "$ROOT/Makefile" link
    advises symlink 'ln -sr' link
    ln -srf "$ROOT/Makefile" link
    passes link
    tar cPf x.tar "$ROOT/Makefile"
    advises member-name 'relative names' x.tar
    tar cf x.tar --owner=lovelace:1000 Makefile
    passes x.tar
    USER=lovelace finds user-name --personal x.tar
    contains "$(<"$WORK/report")" '--owner=0 --group=0 --numeric-owner'
    tar cf x.tar --owner=0 --group=0 --numeric-owner Makefile
    USER=lovelace passes --personal x.tar
}

@test "pkg-config, libtool, cmake, python-bytecode and other text" {
    need python3
    put x.pc "libdir=$ROOT/lib"
    put x.la "libdir='$ROOT/lib'"
    put x.cmake "set(X \"$ROOT/lib\")"
    put notes "in $ROOT/lib"
    put m.py 'x = 1'
    python3 -c 'import py_compile, sys; py_compile.compile(sys.argv[1], "m.pyc")' "$ROOT/m.py"
    for pair in pkg-config:x.pc libtool:x.la cmake:x.cmake python-bytecode:m.pyc other:notes; do
        advises "${pair%:*}" 'rbpath rewrite --text' "${pair#*:}"
        rewrite --text "${pair#*:}"
        passes "${pair#*:}"
    done
}

@test "rust-location: a library that names its own directory" {
    need rustc
    put lib.rs 'pub const HOME: &str = env!("CARGO_MANIFEST_DIR");'
    # shellcheck disable=SC2016 # For the inner shell.
    local build='CARGO_MANIFEST_DIR=$PWD rustc --crate-type lib lib.rs'
    rbpath run -- sh -c "$build"
    run -1 rbpath audit --root "$ROOT" liblib.rlib
    contains "$output" 'add --pin path'
    rbpath run --pin path -- sh -c "$build"
    rbpath audit --root "$ROOT" liblib.rlib
}
