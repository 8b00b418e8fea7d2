#!/usr/bin/env bats
# The forms that a compiler's command line takes.
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "source on stdin, with -x" {
    c_project
    rbcc -g -I "$ROOT/include" -x c - -omain <src/main.c
    equal "$(./main)" "<stdin> ./include/where.h"
    clean main
}

@test "-x names the language of a file with any extension" {
    c_project
    mv src/main.c src/main.txt
    rbcc -g -I"$ROOT/include" -xc "$ROOT/src/main.txt" -o main
    equal "$(./main)" "./src/main.txt ./include/where.h"
}

@test "a value that looks like a query is not one" {
    c_project
    rbcc -g -Iinclude -c "$ROOT/src/main.c" -o ./x.o -MD -MT --version
    clean x.o
}

@test "a map inside -Wp, is the caller's" {
    c_project
    build_c rbcc gcc "-Wp,-DX,-fmacro-prefix-map=$ROOT=/theirs"
    equal "$(./main)" "/theirs/src/main.c /theirs/include/where.h"
}

@test "a map after -Xclang is the caller's" {
    need clang
    c_project
    build_c rbcc clang -Xclang -fmacro-prefix-map="$ROOT=/theirs"
    equal "$(./main)" "/theirs/src/main.c /theirs/include/where.h"
}

response_files() {
    need "$1"
    c_project
    mv include 'my include'
    put outer "-g '@in ner' -o main"
    put 'in ner' "\"-I$ROOT/my include\" $ROOT/src/main.c" "-ffile-prefix-map=$ROOT/my\\ include=/theirs"
    RBCC_LOG=$WORK/log rbcc "$1" @outer
    equal "$(./main)" "./src/main.c /theirs/where.h"
    holds @outer "$WORK/log"
    lacks '-o main' "$WORK/log"
}
@test "gcc: nested, quoted response files are read but not expanded" { response_files gcc; }
@test "clang: nested, quoted response files are read but not expanded" { response_files clang; }

@test "a response file larger than any command line" {
    need clang
    c_project
    seq -f '-Wno-unused -DFILLER_%0900g' 3000 >large
    build_c rbcc clang -w @large
    clean main
}

@test "a response file that names itself is left to the compiler" {
    put loop @loop
    run -1 rbcc gcc @loop
    equal "$output" "$(gcc @loop 2>&1)"
}

@test "--help counts among the options, but not in a command that is to be run" {
    run -0 rbpath audit -j 2 --help
    contains "$output" 'Usage: rbpath audit'
    run -0 rbpath profile record -o x -h
    contains "$output" 'Usage: rbpath profile'
    run -0 rbpath run diff --help
    equal "$output" "$(diff --help)"
}
