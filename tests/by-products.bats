#!/usr/bin/env bats
# What a compiler writes besides its output lands where it would without rbcc, once, with the caller's names.
source "$BATS_TEST_DIRNAME/emulation.bash"

setup() {
    common_setup
    TREE='a tree'
    enter out
    put "$S/add.c" 'int add(int a, int b) { int unused; return a + b; }' 'int main(void) { return 0; }'
}

# writes FILE COMPILER ARGUMENT...: the file, or `printed` for stdout and stderr, is the plain compiler's.
writes() {
    local wrapper
    need "$2"
    for wrapper in env rbcc; do
        rm -f ./*
        "$wrapper" "$TOOL" "${@:3}" "$S/add.c" >printed 2>&1
        sed -z 's/ \\\n */ /g' "$1" >"$WORK/$wrapper"
        ls . "$S" >>"$WORK/$wrapper"
    done
    holds add.c "$WORK/env"
    diff -a "$WORK/env" "$WORK/rbcc"
}

@test "dependencies, in every form" {
    writes add.d gcc -c -flto --write-user-dependencies
    writes printed gcc -c -flto -MMD -MF -
    writes rules clang -c -flto -Xclang -dependency-file -Xclang rules -Xclang -MT -Xclang add.o
    DEPENDENCIES_OUTPUT='rules target' writes rules gcc -c -fsanitize=undefined
}

@test "-MJ records the caller's command" {
    writes command.json clang -c -g -MJ command.json
    writes command.json clang -c -g -flto -gsplit-dwarf -MJ command.json -o "$PWD/add.o"
}

@test "stack usage, call graphs and dumps" {
    writes add.su gcc -c -fsanitize=undefined -fstack-usage
    writes add.su gcc-15 -c -g -fstack-usage
    writes add.su gcc-7 -c -fstack-usage
    writes add.ci gcc -c -fsanitize=undefined -fcallgraph-info
    writes add.c.005t.original gcc -c -flto -fdump-tree-original-lineno
    writes protos gcc -c -flto -aux-info protos
}

@test "diagnostics as JSON, as SARIF and serialised" {
    writes printed gcc -c -Wall -flto -fdiagnostics-format=json
    writes printed clang -c -Wall -flto -fdiagnostics-format=msvc
    need gcc-15 clang
    rbcc clang -c -Wall -flto --serialize-diagnostics add.dia "$S/add.c" 2>said
    holds "$S/add.c" add.dia
    rbcc "$(find_tool gcc-15)" -c -Wall -flto -fdiagnostics-format=sarif-file "$S/add.c"
    holds "\"uri\": \"$S/add.c\"" add.c.sarif
    lacks /proc/self/fd add.c.sarif
}

@test "--save-temps leaves the root alone" {
    put "$S/add.s" '# Written by hand.'
    writes add.i clang -c -fsanitize=undefined --save-temps
    writes add.i gcc-7 -c --save-temps
    equal "$(<"$S/add.s")" '# Written by hand.'
}

@test "the linker speaks once" {
    run -0 rbcc gcc -fsanitize=undefined "$S/add.c" -Wl,--print-memory-usage
    equal "$(grep -c 'Memory region' <<<"$output")" 1
}

@test "a dependency file that -dumpdir or -dumpbase names has the real paths" {
    c_project
    mkdir sub
    rbcc gcc -fsanitize=undefined -MMD -dumpdir sub/ -I"$PWD/include" -c "$PWD/src/main.c"
    rbcc gcc -fsanitize=undefined -MMD -dumpbase sub/other -I"$PWD/include" -c "$PWD/src/main.c"
    holds "$PWD/include/where.h" sub/main.d sub/other.d
}

@test "gcc 7 writes -MF - to a file in the caller's directory" {
    need gcc-7
    ROOT=$PWD
    c_project
    mkdir build
    cd build
    rbcc "$TOOL" -MMD -MF - -I"$ROOT/include" -c "$ROOT/src/main.c" -o main.o
    holds "main.o: $ROOT/src/main.c" ./-
    [[ ! -e $ROOT/- ]]
}
