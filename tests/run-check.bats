#!/usr/bin/env bats
# The closing check of rbpath run names what leaks, and is otherwise silent.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    c_project
    GCC=$(type -P gcc)
    export GCC
    ESCAPE='$GCC -Iinclude $PWD/src/main.c -o'
}

@test "it is silent after a clean build, after one that compiles nothing, and of what was there before" {
    sh -c "$ESCAPE old"
    sleep 0.05
    RBCC_STRICT=1 run -0 build_c rbpath run -- cc
    equal "$output" ''
    RBCC_STRICT=1 run -0 rbpath run -- tar -cf sources.tar src
    equal "$output" ''
}

@test "it names a program whose compiler escaped, with a cure that works" {
    unshare -Urm true 2>/dev/null || lacking 'permission to make a namespace'
    run -0 rbpath run -- sh -c "$ESCAPE main"
    equal "$output" "rbpath: the build directory is in 1 file:
  main
rbpath: cure: build from clean under 'rbpath run --pin path', or name only what you ship with --artifact"
    RBCC_STRICT=1 run -1 rbpath run -- sh -c "$ESCAPE main"
    equal "${lines[3]}" 'rbpath: the run fails, because RBCC_STRICT is set'
    RBCC_STRICT=1 twice rbpath run --pin path -- sh -c "$ESCAPE main"
    agree main
}

@test "it takes a few lines for many files, and none after a build that failed" {
    run -0 rbpath run -- sh -c "$ESCAPE main; for n in \$(seq 40); do cp main copy-\$n; done"
    equal "${#lines[@]} ${lines[6]}" '8   and 36 more'
    RBCC_STRICT=1 run -3 rbpath run -- sh -c "$ESCAPE main; exit 3"
    equal "$output" ''
}

@test "it reads libraries, and objects if there is nothing else" {
    run -0 rbpath run -- sh -c "$ESCAPE main.o -c"
    equal "${lines[1]}" '  main.o'
    run -0 rbpath run -- sh -c "$ESCAPE main.o -c; ar rc lib.a main.o"
    equal "${lines[0]} ${lines[1]}" 'rbpath: the build directory is in 1 file:   lib.a'
}

@test "it follows the build out of the root" {
    mkdir ../out ../stage
    run -0 rbpath run -- sh -c 'cd ../out; cc -I../project/include -c ../project/src/main.c; $GCC main.o -Wl,-rpath,$PWD -o main'
    equal "${lines[1]}" "  $WORK/out/main"
    DESTDIR=$WORK/stage run -0 rbpath run -- sh -c "$ESCAPE ../stage/main"
    equal "${lines[1]}" "  $WORK/stage/main"
}

@test "artifacts are searched in place of the products, whatever they are" {
    local build="$ESCAPE helper; mkdir -p dist; echo clean >dist/a; pwd | gzip >dist/b.gz; pwd >../c.deb"
    RBCC_STRICT=1 run -0 rbpath run --artifact dist/a -- sh -c "$build"
    equal "$output" ''
    RBCC_ARTIFACT='dist/*,../*.deb' run -0 rbpath run -- sh -c "$build"
    equal "${lines[1]}${lines[2]}" "  $WORK/c.deb  dist/b.gz"
    put .rbcc.conf 'artifact = dist' 'strict = 1'
    run -1 rbpath run -- true
    equal "${lines[1]}" '  dist/b.gz'
}

@test "an artifact that is missing or unreadable is not clean" {
    RBCC_STRICT=1 run -1 rbpath run --artifact 'dits/*' -- true
    equal "${lines[0]}" "rbpath: the artifact 'dits/*' matches no file"
    seq 9999 | gzip | head -c 900 >cut.gz
    RBCC_STRICT=1 run -1 rbpath run --artifact cut.gz -- true
    equal "${lines[0]}" 'rbpath: the search for the build directory could not read 1 file:'
}

@test "a link of ours in a program is named, with a cure that works" {
    unshare -Urm true 2>/dev/null || lacking 'permission to make a namespace'
    local build='echo "char *tool = \"$(command -v cc)\"; int main(void) { return 0; }" >m.c; cc m.c -o m'
    run -0 rbpath run -- sh -c "$build"
    equal "$output" "rbpath: the path of a wrapper's link is in 1 file:
  m
rbpath: cure: build from clean under 'RBCC_DISABLE=1 rbpath run --pin path'"
    RBCC_STRICT=1 RBCC_DISABLE=1 rbpath run --pin path -- sh -c "$build"
    clean m
}

@test "a build directly in HOME is reported" {
    cd "$HOME"
    run -0 rbpath run -- true
    contains "$output" 'nothing was mapped or checked'
    RBCC_STRICT=1 run -1 rbpath run -- true
    RBCC_STRICT=1 rbpath run --root . -- cc -g -Iproject/include -c project/src/main.c
    clean main.o
}

@test "a Meson cross file and cmake --workflow cannot leak unsaid" {
    need meson ninja cmake
    put meson.build "project('x', 'c')" "executable('main', 'src/main.c')"
    put cross.ini '[binaries]' "c = '$GCC'" '[built-in options]' "c_args = ['-I$ROOT/include']"
    rbpath run -- sh -c 'meson setup out --cross-file cross.ini && ninja -C out' 2>said
    holds '  out/main' said
    put lib.c 'int lib;'
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.25)' 'project(p C)' 'add_library(l SHARED lib.c)' \
        'add_executable(main src/main.c)' 'include_directories(include)' 'target_link_libraries(main l)'
    put CMakePresets.json '{"version": 6, "configurePresets": [{"name": "d", "binaryDir": "b"}],' \
        '"buildPresets": [{"name": "d", "configurePreset": "d"}],' \
        '"workflowPresets": [{"name": "d", "steps": [{"type": "configure", "name": "d"}, {"type": "build", "name": "d"}]}]}'
    rbpath run -- cmake --workflow --preset d 2>said
    holds '  b/main' said
}

@test "it sees a program outside every root, one that was packed and removed, and a retry" {
    put p.c "char *place = \"$PWD\"; int main(void) { return 0; }"
    mkdir ../out
    run -0 rbpath run -- cc p.c -o ../out/p
    equal "${lines[1]}" "  $WORK/out/p"
    run -0 rbpath run -- sh -c 'cc p.c -o p; tar -czf p.tgz p; rm p'
    equal "${lines[1]}" '  p.tgz'
    RBCC_STRICT=1 run -1 rbpath run -- make -s p
    RBCC_STRICT=1 run -1 rbpath run -- make -s p
    rm p
    RBCC_STRICT=1 rbpath run -- true
}
