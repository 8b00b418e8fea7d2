#!/usr/bin/env bats
# Finding the real tool: launcher form, and links under real names.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    c_project
    mkdir "$WORK/links"
}

@test "the compiler as first argument beats RBCC_CC" {
    need clang
    RBCC_CC=gcc build_c rbcc clang
    holds 'clang version' main
    clean main
}

@test "RBCC_CC may hold arguments" {
    put x.c WORD
    equal "$(RBCC_CC='gcc -DWORD=given' rbcc -E -P x.c)" given
}

@test "rbcc ccache gcc: clean, and cached" {
    need ccache
    export CCACHE_DIR=$WORK/ccache
    for _ in 1 2; do rbcc ccache gcc -g -Iinclude -c "$ROOT/src/main.c"; done
    clean main.o
    ccache --print-stats | grep -E '_cache_hit\s+1$'
}

@test "a link wraps the next tool of its name" {
    need clang
    ln -s "$BIN/rbcc" "$WORK/links/clang"
    PATH=$WORK/links:$PATH build_c clang
    holds 'clang version' main
    clean main
}

@test "several links, and a copy, do not loop" {
    mkdir "$WORK"/{more,copy}
    ln -s "$BIN/rbcc" "$WORK/links/gcc"
    ln -s "$BIN/rbcc" "$WORK/more/gcc"
    cp "$BIN/rbcc" "$WORK/copy/gcc"
    PATH=$WORK/links:$WORK/copy:$WORK/more:$WORK/links:$PATH build_c timeout 60 gcc
    clean main
}

@test "ccache's links before or after ours do not loop" {
    need ccache
    export CCACHE_DIR=$WORK/ccache
    mkdir "$WORK/masks"
    ln -s "$TOOL" "$WORK/masks/gcc"
    ln -s "$BIN/rbcc" "$WORK/links/gcc"
    for order in "$WORK/links:$WORK/masks" "$WORK/masks:$WORK/links"; do
        PATH=$order:$PATH build_c timeout 60 gcc
        clean main
    done
}

@test "RBCC_CC=rbcc does not loop" {
    RBCC_CC=rbcc build_c timeout 60 rbcc
    clean main
}

@test "a link with nothing behind it says so" {
    ln -s "$BIN/rbcc" "$WORK/links/gcc-99"
    PATH=$WORK/links:$PATH refuses gcc-99 gcc-99 -c src/main.c
}

@test "a tool that only calls the wrapper again is stopped" {
    script "$WORK/circle" 'exec rbcc "$@"'
    RBCC_CC=$WORK/circle refuses "keeps calling" timeout 60 rbcc --version
}
