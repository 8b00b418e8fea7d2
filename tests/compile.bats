#!/usr/bin/env bats
# The same source gives the same bytes in any directory.
source "$BATS_TEST_DIRNAME/helpers.bash"

same_bytes() {
    use RBCC_CC "$1"
    c_project
    build() {
        rbcc -g -I"$PWD/include" -c "$PWD/src/main.c" -o main.o
        rbcc -g -I"$PWD/include" "$PWD/src/main.c" -o main
    }
    twice build
    agree main.o main
    equal "$("$ONE/main")" "./src/main.c ./include/where.h"
}
@test "gcc: objects and programs agree" { same_bytes gcc; }
@test "clang: objects and programs agree" { same_bytes clang; }

@test "without the wrapper, the same project differs" {
    c_project
    twice build_c gcc
    run -1 cmp -s "$ONE/main" "$TWO/main"
    run ! clean "$ONE/main"
}

debug_information() {
    need "$1"
    put Makefile ''
    put "src/$2" 'int answer(void) { return 42; }'
    # shellcheck disable=SC2016 # For each copy.
    twice sh -c '"$@" -g -c "$PWD/src/$0" -o x.o' "$2" rbcc "$TOOL"
    agree x.o
    holds "$2" "$ONE/x.o"
}
@test "gcc 7: debug information agrees" { debug_information gcc-7 x.c; }
@test "g++ 7: debug information agrees" { debug_information g++-7 x.cc; }
@test "clang 9: debug information agrees" { debug_information clang-9 x.c; }
@test "a cross compiler's debug information agrees" { debug_information aarch64-linux-gnu-gcc x.c; }

@test "tcc builds a working program" {
    need tcc
    c_project
    build_c rbcc tcc
    contains "$(./main)" src/main.c
}

@test "rbc++ compiles and links C++" {
    need c++
    put x.cc 'extern "C" int puts(const char *);' 'int main() { delete new int; puts(__FILE__); }'
    build() { rbc++ -g "$PWD/x.cc" -o x; }
    twice build
    agree x
    equal "$("$ONE/x")" ./x.cc
}

@test "rbfc maps Fortran's debug information, without a warning" {
    need gfortran
    put x.f90 'integer function f()' 'f = 1' 'end'
    build() { rbfc -Werror -g -c "$PWD/x.f90" 2>errors; }
    twice build
    agree x.o
    equal "$(<"$ONE/errors")" ""
}

@test "gcc's assembler is mapped" {
    put x.S '.text' 'nop'
    put y.s '.text' 'nop'
    build() { rbcc gcc -g -c "$PWD/x.S" "$PWD/y.s"; }
    twice build
    agree x.o y.o
}

@test "an LTO link is mapped too" {
    c_project
    rbcc gcc -g -flto -Iinclude -c src/main.c
    rbcc gcc -g -flto main.o -o main
    clean main
}

@test "spaces, quotes and UTF-8 in the directory's name" {
    mkdir "it's \"café\" 50%"
    cd "it's \"café\" 50%"
    c_project
    build_c rbcc
    clean main
    equal "$(./main)" "./src/main.c ./include/where.h"
}

gdb_lists() {
    need gdb "$1"
    c_project
    (cd src && rbcc "$1" -g -I../include main.c -o ../relative)
    (cd src && rbcc "$1" -g -I../include "$PWD/main.c" -o ../absolute)
    for program in relative absolute; do
        clean "$program"
        contains "$(gdb -nx -batch -ex 'list main' "$program")" 'int main(void)'
    done
}
@test "gcc: gdb started in the root lists the source" { gdb_lists gcc; }
@test "clang: gdb started in the root lists the source" { gdb_lists clang; }

gdb_lists_out_of_tree() {
    need gdb "$1"
    c_project
    mkdir "$WORK/out"
    (cd "$WORK/out" && rbcc "$1" "$2" -I"$ROOT/include" "$ROOT/src/main.c" -o main)
    clean "$WORK/out/main"
    contains "$(gdb -nx -batch -ex 'list main' "$WORK/out/main")" 'int main(void)'
}
@test "gcc: gdb lists the source of an out-of-tree build" { gdb_lists_out_of_tree gcc -g; }
@test "clang: gdb lists the source of an out-of-tree build" { gdb_lists_out_of_tree clang -g; }

# places COMPILER DIRECTORY FLAG...: addr2line, started in the root, gives files that are there.
places() {
    local name place
    need llvm-addr2line gdb "$1"
    c_project
    mkdir -p "$2"
    (cd "$2" && rbcc "$TOOL" -g "${@:3}" -c "$ROOT/src/main.c" && rbcc "$TOOL" -g -no-pie main.o -o "$ROOT/main")
    for name in main header; do
        place=$(llvm-addr2line -e main "0x$(nm main | awk -v name="$name" '$3 == name {print $1}')")
        [[ -f ${place%:*} ]] || fail "$place is no file"
    done
    contains "$(gdb -nx -batch -ex 'list main' main)" 'int main(void)'
    clean main
}

every_layout() {
    places "$1" build -I"$ROOT/include"
    places "$1" build/sub -I../../include
    places "$1" build -I"$ROOT/include" -fno-common -Wa,-W
    places "$1" "$WORK/out" -I. -I"$ROOT/include"
}
@test "gcc: a debug name joined to its directory is a file" { every_layout gcc; }
@test "clang: a debug name joined to its directory is a file" { every_layout clang; }
@test "gcc 7: a debug name joined to its directory is a file" { every_layout gcc-7; }
@test "gcc: so it is after LTO" { places gcc build -I"$ROOT/include" -flto; }
