#!/usr/bin/env bats
# After a link, rbcc cleans what other tools left in the debug data.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    debug_project
    export RBCC_LOG=$WORK/log
}

# link_prebuilt ARGUMENT...: one object comes from a compiler that is not wrapped.
link_prebuilt() {
    compile_debug next gcc
    compile_debug main rbcc
    rbcc main.o next.o "$@"
}

@test "a prebuilt object comes out clean, without a word" {
    need gdb
    twice link_prebuilt -o main
    agree main
    run -0 link_prebuilt
    equal "$output$(./a.out)" 42
    clean a.out
    debuggable a.out
}

@test "so does nasm's, in a compressed shared library" {
    need nasm
    put x.asm 'global f' 'f: ret' 'section .note.GNU-stack noalloc noexec'
    library() {
        nasm -felf64 -g -F dwarf "$PWD/x.asm" -o x.o
        rbcc -shared -gz x.o -o x.so
    }
    twice library
    agree x.so
}

@test "a clean program is as the linker wrote it" {
    compile_debug next rbcc
    compile_debug main rbcc
    rbcc main.o next.o -o main
    gcc main.o next.o -o plain
    cmp main plain
    lacks rewritten "$RBCC_LOG"
}

@test "the settings turn it off" {
    for setting in RBCC_POSTLINK=0 RBCC_MAP=macro RBCC_DISABLE=1; do
        (export "${setting?}" && link_prebuilt -o main)
        holds "$PWD" main
    done
}

@test "the caller's own map wins" {
    link_prebuilt -fdebug-prefix-map="$PWD=/own" -o main
    contains "$(readelf -wi main)" /own/next.c
}

@test "loaded strings stay, and the log names them" {
    put where.c 'const char *where = __FILE__;'
    compile_debug where gcc
    link_prebuilt where.o -o main
    holds "$PWD/where.c" main
    holds 'file-macro' "$RBCC_LOG"
}

@test "if it fails, the linker's output stays and a warning says why" {
    put odd.s '.section .debug_novel' '.byte 0' '.section .note.GNU-stack'
    gcc -c odd.s
    run -0 link_prebuilt odd.o -o main
    contains "$output" 'rbcc: warning: rewrite: rbpath: main: .debug_novel'
    gcc main.o next.o odd.o -o plain
    cmp main plain
    holds 'unknown debug section' "$RBCC_LOG"
}

@test "without rbpath, the build goes on with a warning" {
    mkdir alone
    cp "$BIN/rbcc" alone/
    PATH=$PWD/alone:$PATH run -0 link_prebuilt -o main
    equal "$output" "rbcc: warning: rewrite: cannot run $PWD/alone/rbpath: No such file or directory"
    equal "$(./main)" 42
    grep 'rewrite:.*rbpath' "$RBCC_LOG"
}

@test "a failed link leaves an older output alone" {
    build_debug main gcc
    script bin/cc 'exit 3'
    RBCC_CC=$PWD/bin/cc run -3 rbcc x.o -o main
    holds "$PWD" main
}

@test "an output that is named to the linker is cleaned" {
    link_prebuilt -Wl,-o,main
    clean main
}

@test "a map into its own left side is applied once" {
    BUILD_PATH_PREFIX_MAP=$PWD/sub=$PWD build_debug main rbcc
    holds "$PWD/sub/next.c" main
}

@test "a target with '=' in it is used, or the log says why not" {
    BUILD_PATH_PREFIX_MAP=/a%+b=$PWD link_prebuilt -o main
    clean main || grep "rewrite: cannot map $PWD" "$RBCC_LOG"
}

@test "a build ID that the caller fixed is kept" {
    link_prebuilt -Wl,--build-id=0x1234abcd -o main
    clean main
    equal "$(build_id main)" 1234abcd
}
