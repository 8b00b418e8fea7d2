#!/usr/bin/env bats
# Replay under build systems, whose own test compiles have no profile.
source "$BATS_TEST_DIRNAME/profile.bash"

build_cmake() {
    cmake -S . -B ../out -DCMAKE_C_COMPILER=rbcc -DCMAKE_C_FLAGS="-g -O2 $*" >/dev/null &&
        make -s -j2 -C ../out && cp ../out/main .
}

@test "the example gives one program in any directory, whatever a later training sees" {
    cp "$BATS_TEST_DIRNAME"/../examples/pgo/{Makefile,*.[ch]} .
    make -s record
    twice make -s -j2
    agree tally
    equal "$("$ONE/tally" Ab c12)" '1 capitals, 2 small letters, 2 digits'
    make -s record TRAINING=QUITE-ANOTHER
    make -s
    run -1 cmp -s tally "$ONE/tally"
}

@test "CMake replays out of tree" {
    need cmake
    branchy_project
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.13)' 'project(p C)' 'include_directories(include)' \
        'add_executable(main main.c step.c)'
    mkdir "$WORK/further"
    cp -a "$ROOT" "$WORK/further/two"
    build_cmake -fprofile-generate
    ./main
    rbpath profile record -o "$WORK/recorded" ../out
    build_cmake -fprofile-use -Werror
    cd "$WORK/further/two"
    RBCC_PROFILE=$WORK/recorded build_cmake -fprofile-use -Werror
    cmp main "$ROOT/main"
}

@test "Meson replays with b_pgo, and the profile named in .rbcc.conf" {
    need meson ninja
    branchy_project
    put meson.build "project('p', 'c')" "executable('main', 'main.c', 'step.c', include_directories: 'include')"
    export CC=rbcc
    meson setup out -Db_pgo=generate -Doptimization=2 -Dwerror=true
    ninja -C out
    out/main
    rbpath profile record -o training.profile out
    meson configure out -Db_pgo=use
    ninja -C out
    mv out/main expected
    rm -r out
    put .rbcc.conf 'profile = training.profile'
    meson setup out -Db_pgo=use -Doptimization=2 -Dwerror=true
    ninja -C out
    cmp out/main expected
}

@test "autoconf's test programs need no entry" {
    small_project
    trained
    put conftest.c 'int main(void) { return 0; }'
    RBCC_PROFILE=$PROFILE rbcc -O2 -fprofile-use conftest.c -o conftest
    ./conftest
}

@test "a source whose name only starts like theirs is recorded" {
    small_project
    mv main.c conftest_support.c
    trained
    holds 'source conftest_support.c' "$PROFILE"
}
