#!/usr/bin/env bats
# verify passes nothing falsely, blames nothing falsely, and prints only a cure that it has tried.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

# cures PINS SCRIPT [OPTION]...: those are the pins, and nothing remains. $BUILDS is how many builds it took.
cures() {
    : >"$WORK/count"
    verifies 1 "echo >>'$WORK/count'; $2" --vary all "${@:3}"
    field '.cure.pins | sort[]' "$1"
    field '.cure.helps, (.cure.remaining | length)' 'true 0'
    BUILDS=$(wc -l <"$WORK/count")
}

@test "the usual causes take at most six builds" {
    need faketime
    cures 'clock host timezone user' 'echo "$(date '\''+%F %T'\'') $(whoami)@$(uname -n)" >out'
    ((BUILDS <= 6))
    cures archives 'tar czf out .rbcc.conf'
    ((BUILDS <= 6))
    cures path 'pwd >out'
    ((BUILDS <= 6))
}

@test "if the wrappers alone do it, that is the cure" {
    c_project
    cures '' 'cc -g -I$PWD/include $PWD/src/main.c -o main'
    ((BUILDS <= 6))
    run -1 rbpath verify -- sh -c 'cc -g -Iinclude src/main.c -o main'
    contains "$output" 'the wrappers alone do it'
}

@test "a cause that does not show is found by building, and no needless pin stays" {
    need faketime
    cures 'seeds' 'perl -e "%h = map {\$_, 1} a..z; print keys %h" >out'
    cures timezone 'date -d @86400 "+%F %T" >out'
    put t.c 'const char *t = __TIMESTAMP__;'
    cures dates 'cc -c t.c'
    cures frozen-clock 'perl -e "print time" >out'
}

@test "the lines that it prints make the builds agree" {
    need /usr/bin/python3
    local build='mkdir -p dist; /usr/bin/python3 -m tarfile -c dist/x.tar Makefile'
    put Makefile ''
    run -1 rbpath verify --vary all -- sh -c "$build"
    sed -n 's/^    \(pin\|artifact\) = /\1 = /p' <<<"$output" >.rbcc.conf
    equal "$(xargs <.rbcc.conf)" 'pin = archives artifact = dist/x.tar'
    rbpath verify --vary all -- rbpath run -- sh -c "$build"
}

@test "what no pin cures is listed apart, with its likely cause" {
    run -1 rbpath verify --vary user -- sh -c 'whoami >who; od -N16 /dev/urandom >dice'
    contains "$output" $'    pin = user\nno pin cures:\n    dice: likely a random value'
}

@test "a file that differs by chance is unsteady, and blames nothing" {
    verifies 1 "echo >>'$WORK/count'"'; case $(wc -l <'"'$WORK/count'"') in 2 | 4) echo lost ;; *) echo won ;; esac >out' --vary umask,timezone,home
    field '.differences[] | .unsteady, (.variations | length)' 'true 0'
    field '.cure.helps, .cure.remaining[]' 'false out'
}

@test "a blame build that fails proves nothing" {
    verifies 1 '[ "$TZ" != EAST-13:45 ] || [ "$(umask)" != "'"$(umask)"'" ]; date -d @0 +%H >out' --vary umask,timezone
    field '.differences[].variations | length' 0
}

@test "--no-cure stops after two builds, and a terminal is told which one runs" {
    verifies 1 "echo >>'$WORK/count'; pwd >out" --no-cure
    equal "$(wc -l <"$WORK/count")" 2
    field .cure null
    run -1 "$(type -P script)" -qec "rbpath verify -- sh -c 'pwd >out'" "$WORK/typescript"
    contains "$output" 'build 2: varying path'
    contains "$output" 'build 5: pinning path, as it is'
}

@test "what is installed is compared whatever its name, and JSON lists what is not" {
    local name
    put dist/README text
    for name in stage/usr/lib/x/Makefile stage/bin/libtool out/include/m.d out/share/app/Testing/conf dist/Makefile pkg/lib/__pycache__/m.pyc; do
        verifies 1 "mkdir -p ${name%/*}; pwd >$name; pwd >config.log; echo ok >other" --no-cure
        field '.differences[].file, .left_out[]' "$name config.log"
    done
}

@test "a DESTDIR outside the tree is an error" {
    refuses "DESTDIR names $WORK/stage, outside the tree" rbpath verify -- make install DESTDIR="$WORK/stage"
    DESTDIR=$WORK/stage refuses 'outside the tree' rbpath verify -- true
    refuses 'outside the tree' rbpath verify -- sh -c 'make install DESTDIR=$HOME/stage'
    refuses '--prefix names /opt/x' rbpath verify -- sh -c 'cmake --install b --prefix /opt/x'
    verifies 1 'DESTDIR=../stage; mkdir $DESTDIR; pwd >$DESTDIR/x' --no-cure
}

@test "the copies have the tree's directory dates, hard links and clean git status" {
    need git
    put src/a x
    ln src/a src/b
    commit_all
    verifies 0 'test src/a -ef src/b; git diff-index --quiet HEAD; tar -cf out.tar src'
}

@test "CMake's intermediate files do not fail a build whose products agree" {
    need cmake
    put src/m.c 'int one(void) { return 1; }'
    put cmake/CMakeLists.txt 'cmake_minimum_required(VERSION 3.21)' 'project(m C)' \
        'add_library(m SHARED ${CMAKE_SOURCE_DIR}/../src/m.c)' 'export(TARGETS m FILE mTargets.cmake)' 'target_link_options(m PRIVATE -s)'
    verifies 0 'CFLAGS=-g cmake -S cmake -B b -DCMAKE_SHARED_LINKER_FLAGS=-Wl,--build-id=none; cmake --build b'
}

@test "a difference that verify's own file system makes is not blamed on the order" {
    [[ $(stat -f -c %T .) != tmpfs ]] || skip 'the first build lies in memory too'
    verifies 1 'mkdir d; stat -c %s d >out' --vary order
    field '.differences[].variations | length' 0
    contains "$(jq -r '.differences[].causes[].cure' "$WORK/report")" 'file system'
}

@test "a tarball that neither build made again is no pass" {
    put Makefile 'all: x.tar.gz ; echo note >note' 'x.tar.gz: ; pwd | gzip >$@'
    touch -d '1 minute ago' Makefile
    make
    refuses 'did not make x.tar.gz again' rbpath verify -- make
}
