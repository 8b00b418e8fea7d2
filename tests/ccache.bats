#!/usr/bin/env bats
# ccache before rbcc, behind it, and as a link on PATH.
source "$BATS_TEST_DIRNAME/launchers.bash"

setup() {
    common_setup
    need ccache
    export CCACHE_DIR=$WORK/ccache
    mkdir "$WORK/masks" "$WORK/links"
    ln -s "$TOOL" "$WORK/masks/gcc"
    ln -s "$BIN/rbcc" "$WORK/links/gcc"
    c_project
}

# shares COMPILER...: a second checkout gets a hit.
shares() {
    twice object "$@"
    objects_are_right
    equal "$(hits)" 1
}

# stays_fresh COMPILER...: each change follows a compile that the cache could answer with.
stays_fresh() {
    # ccache's direct mode passes over files that have only just been written.
    touch -d '1 minute ago' src/main.c include/where.h
    object "$@"
    cp main.o first.o
    BUILD_PATH_PREFIX_MAP=/usr/src/one=$ROOT object "$@"
    holds /usr/src/one/src/main.c main.o
    BUILD_PATH_PREFIX_MAP=/usr/src/two=$ROOT object "$@"
    holds /usr/src/two/src/main.c main.o
    lacks /usr/src/one main.o
    RBCC_EXCLUDE='src/*' object "$@"
    holds "$ROOT/src/main.c" main.o
    RBCC_MAP=debug object "$@"
    cc -no-pie main.o -o main
    equal "$(./main)" "$ROOT/src/main.c $ROOT/include/where.h"
    object "$@"
    cmp main.o first.o
}

@test "rbcc ccache gcc: a second checkout hits, with the bytes of an uncached compile" {
    shares rbcc ccache gcc
    object rbcc gcc
    cmp main.o "$TWO/main.o"
}

@test "ccache rbcc gcc: a second checkout hits" { shares ccache rbcc gcc; }
@test "ccache's link behind ours: a second checkout hits" { PATH=$WORK/links:$WORK/masks:$PATH shares gcc; }
@test "ccache's link before ours: a second checkout hits" { PATH=$WORK/masks:$WORK/links:$PATH shares gcc; }
@test "rbpath run with ccache's link: a second checkout hits" { PATH=$WORK/masks:$PATH shares rbpath run -- gcc; }
@test "rbpath run with ccache gcc: a second checkout hits" { shares rbpath run -- ccache gcc; }

@test "clang: a second checkout hits" {
    need clang
    shares rbcc ccache clang
}

@test "gcc 7: a second checkout hits" {
    need gcc-7
    shares rbcc ccache "$TOOL"
}

@test "rbcc ccache gcc: a changed map or setting is never stale" { stays_fresh rbcc ccache gcc; }
@test "ccache rbcc gcc: a changed map or setting is never stale" { stays_fresh ccache rbcc gcc; }
@test "ccache's link before ours: a changed map or setting is never stale" {
    PATH=$WORK/masks:$WORK/links:$PATH stays_fresh gcc
}

@test "gcc 7: a changed map or setting is never stale" {
    need gcc-7
    stays_fresh rbcc ccache "$TOOL"
}

@test "a build's own map: a second checkout hits" {
    own_map() { rbcc ccache gcc -ffile-prefix-map="$PWD=." "$@"; }
    shares own_map
}

@test "a build's own map and CCACHE_BASEDIR: a second checkout hits" {
    own_map() { CCACHE_BASEDIR=$PWD rbcc ccache gcc -ffile-prefix-map="$PWD=." "$@"; }
    twice object own_map
    agree main.o
    equal "$(hits)" 1
}

@test "a header that differs in the second checkout misses" {
    twice object rbcc ccache gcc
    cd "$TWO"
    put include/where.h 'static const char *header(void) { return "edited"; }'
    object rbcc ccache gcc
    holds edited main.o
}

@test "rbcc ccache gcc sorts tables" { sorts_behind rbcc ccache gcc; }
@test "ccache rbcc gcc sorts tables" { sorts_behind ccache rbcc gcc; }
@test "rbcc ccache gcc replays the current recording" { replays_behind rbcc ccache gcc; }
@test "ccache rbcc gcc replays the current recording" { replays_behind ccache rbcc gcc; }

@test "words such as KEY=VALUE go to ccache" {
    need ccache-4.14
    twice object rbcc "$TOOL" compiler_check=content namespace=mine gcc
    objects_are_right
    object rbcc "$TOOL" compiler_check=content namespace=other gcc
    equal "$("$TOOL" --print-stats | awk '$1 == "cache_miss" {print $2}')" 2
}

@test "a namespace from ccache's own file still keeps entries apart" {
    for space in one two one; do
        put "$CCACHE_DIR/ccache.conf" "namespace = $space"
        object rbcc ccache gcc
    done
    equal "$(hits)" 1
}
