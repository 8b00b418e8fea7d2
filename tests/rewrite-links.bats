#!/usr/bin/env bats
# Files that name each other by build ID, checksum or split-DWARF ID still match afterwards.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    debug_project
}

shared_by_two() {
    build_debug one gcc
    cp one two
    dwz -m "$PWD/shared" one two
}

@test "the build ID keeps its length and follows the contents" {
    for style in md5 sha1; do
        build_debug main gcc -Wl,--build-id="$style"
        build_debug other gcc -Wl,--build-id="$style" -Dadd=sum
        old=$(build_id main)
        rewrite main other
        new=$(build_id main)
        equal "${#new}" "${#old}"
        [[ ${new: -8} != "${old: -8}" && $new != "$(build_id other)" ]]
    done
}

@test "a stripped program and its debug file, with and without a build ID" {
    need gdb
    pair() {
        build_debug main gcc -Wl,--build-id="$1"
        detach main
        rewrite .
    }
    for style in sha1 none; do
        twice pair "$style"
        agree main main.debug
        cd "$ONE"
        equal "$(build_id main)" "$(build_id main.debug)"
        debuggable main
    done
}

@test "a dwz file and its users" {
    need dwz gdb
    with_dwz() {
        shared_by_two
        rewrite .
    }
    twice with_dwz
    agree one two shared
    cd "$ONE"
    debuggable one
}

@test "clang's .dwo and .dwp files" {
    need clang llvm-dwp gdb
    split() {
        compile_debug main clang -gdwarf-4 -gsplit-dwarf
        compile_debug next clang -gdwarf-4 -gsplit-dwarf
        clang main.o next.o -o main
        llvm-dwp main.dwo next.dwo -o main.dwp
        rewrite .
    }
    twice split
    agree main main.dwo next.dwo
    cd "$ONE"
    clean main.dwp
    rm ./*.dwo
    debuggable main
}

@test "gcc's .dwo files become clean and still match" {
    need gdb
    build_debug main gcc -gsplit-dwarf
    rewrite .
    clean main ./*.dwo
    debuggable main
}

@test "a damaged debug file keeps its program from changing" {
    build_debug main gcc
    detach main
    put junk "$PWD/x"
    objcopy --add-section .debug_novel=junk main.debug
    cp main before
    run -2 rewrite main main.debug
    contains "$output" 'main: left as it is'
    cmp main before
}

@test "a debug file is not silently cut off from its program" {
    build_debug main gcc
    detach main
    refuses 'main.debug: it would no longer match its program' rewrite main.debug
    debuggable main
}

@test "a dwz file is not silently cut off from a user" {
    need dwz
    shared_by_two
    cp shared before
    run -2 rewrite one shared
    contains "$output" 'other files use this dwz file'
    cmp shared before
}

@test "a signal between two renames does not part a pair" {
    need strace
    build_debug main gcc
    detach main
    run strace -f -o /dev/null -e 'inject=/^rename:signal=TERM:when=1' rbpath rewrite --root "$PWD" main main.debug
    equal "$status" 143
    clean main.debug
    equal "$(build_id main)" "$(build_id main.debug)"
}

@test "many copies of a stripped program take linear time" {
    put big.c 'const char ballast[200000] = {1};'
    build_debug main gcc big.c
    detach main
    tee copy{1..400} <main >/dev/null
    (ulimit -t 4 && rewrite -j1 . >/dev/null)
    equal "$(build_id copy400)" "$(build_id main.debug)"
}

@test "a debug file that is named after its build ID follows it" {
    by_id() {
        build_id main | sed -E 's|(..)(.*)|debug/.build-id/\1/\2.debug|'
    }
    build_debug main gcc
    detach main
    install -D main.debug "$(by_id)"
    rm main.debug
    rewrite .
    clean "$(by_id)"
}
