#!/usr/bin/env bats
# Which map wins, and what it must not touch.
source "$BATS_TEST_DIRNAME/helpers.bash"

callers_map_wins() {
    use RBCC_CC "$1"
    c_project
    build_c rbcc -ffile-prefix-map="$ROOT/include=/theirs"
    equal "$(./main)" "./src/main.c /theirs/where.h"
    build_c rbcc -ffile-prefix-map="$ROOT=/theirs"
    equal "$(./main)" "/theirs/src/main.c /theirs/include/where.h"
    clean main
    build_c rbcc -ffile-prefix-map="$WORK=/up"
    equal "$(./main)" "/up/project/src/main.c /up/project/include/where.h"
}
@test "gcc: the caller's map wins for its prefix" { callers_map_wins gcc; }
@test "clang: the caller's map wins for its prefix" { callers_map_wins clang; }

@test "a caller's debug map leaves macros to us" {
    c_project
    build_c rbcc -fdebug-prefix-map="$ROOT=/theirs"
    equal "$(./main)" "./src/main.c ./include/where.h"
    holds /theirs main
    clean main
}

rightmost_wins() {
    use RBCC_CC "$1"
    c_project
    BUILD_PATH_PREFIX_MAP="/all=$ROOT:/inc=$ROOT/include" build_c rbcc
    equal "$(./main)" "/all/src/main.c /inc/where.h"
    BUILD_PATH_PREFIX_MAP="/inc=$ROOT/include:/all=$ROOT" build_c rbcc
    equal "$(./main)" "/all/src/main.c /all/include/where.h"
    clean main
}
@test "gcc: the rightmost item of BUILD_PATH_PREFIX_MAP wins" { rightmost_wins gcc; }
@test "clang: the rightmost item of BUILD_PATH_PREFIX_MAP wins" { rightmost_wins clang; }

@test "BUILD_PATH_PREFIX_MAP: escapes, empty items and final slashes" {
    mkdir 'a:b=c%d'
    cd 'a:b=c%d'
    c_project
    BUILD_PATH_PREFIX_MAP="::/x%.y/=$ROOT/a%.b%+c%#d/:" build_c rbcc gcc
    equal "$(./main)" "/x:y/src/main.c /x:y/include/where.h"
    clean main
}

@test "BUILD_PATH_PREFIX_MAP: an empty target" {
    c_project
    BUILD_PATH_PREFIX_MAP="=$ROOT/" build_c rbcc
    equal "$(./main)" "src/main.c include/where.h"
}

@test "what BUILD_PATH_PREFIX_MAP does not cover is still found" {
    c_project
    BUILD_PATH_PREFIX_MAP=/x=/some/other/place build_c rbcc
    clean main
}

symlinked_tree() {
    use RBCC_CC "$1"
    c_project
    ln -s project "$WORK/alias"
    cd "$WORK/alias"
    rbcc -g -I"$ROOT/include" "$PWD/src/main.c" -o main
    equal "$(./main)" "./src/main.c ./include/where.h"
    clean main
}
@test "gcc: both names of a symlinked tree" { symlinked_tree gcc; }
@test "clang: both names of a symlinked tree" { symlinked_tree clang; }

sibling() {
    use RBCC_CC "$1"
    c_project
    mv include "${ROOT}ile"
    rbcc -g -I"${ROOT}ile" "$PWD/src/main.c" -o main
    equal "$(./main)" "./src/main.c ${ROOT}ile/where.h"
    lacks .ile main
}
@test "gcc: a sibling with a longer name is not garbled" { sibling gcc; }
@test "clang: a sibling with a longer name is not garbled" { sibling clang; }

unnamed_sibling() {
    use RBCC_CC "$1"
    need strace
    put "${ROOT}ile/where.h" 'int where(void) { return 1; }'
    put main.c "#include \"${ROOT}ile/where.h\""
    rbcc -g -c main.c
    holds "${ROOT}ile" main.o
    ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=openat,execve rbcc -g -c main.c
    lacks "\"$WORK\", O_RDONLY" calls
}
@test "gcc: nor is one that only an #include names, and the parent is not listed" { unnamed_sibling gcc; }
@test "clang: nor is one that only an #include names, and the parent is not listed" { unnamed_sibling clang; }
