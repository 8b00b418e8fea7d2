#!/usr/bin/env bats
# rbpath verify --vary names the guilty variation, and its cure works.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/audit.bash"

need_namespaces() {
    unshare -Urmu true || lacking 'a user namespace'
}

@test "the user in a tar is blamed by its number" {
    need_namespaces
    verifies 1 'tar cf out --mtime=@0 Makefile' --vary path,user
    field '.differences[].variations[], .cure.pins[]' 'user archives'
}

@test "with all, each file gets its own guilty variation, and a steady one none" {
    verifies 1 'pwd >path; date -d @0 +%H >zone; echo ~ >home; echo same >steady' --vary all
    field '.differences | sort_by(.file)[] | .file, .variations[]' 'home home path path zone timezone'
}

@test "a file that differs in any two builds blames no variation" {
    verifies 1 'od -N16 /dev/urandom >out' --vary path,home
    field '.differences[] | .unsteady, (.variations | length)' 'true 0'
}

@test "the default varies the path alone" {
    verifies 0 'echo ~ >out; umask >>out'
    field '.varied[]' path
}

@test "the result says what could not be varied" {
    mkdir "$WORK/few"
    ln -s "$(type -P sh)" "$WORK/few"
    run -0 env PATH="$WORK/few" "$BIN/rbpath" verify --vary path,clock -- sh -c 'echo x >out'
    equal "$output" $'varied: path\nnot varied: clock, because faketime is not installed\nidentical: 1 file'
    refuses 'cannot vary clock here' env PATH="$WORK/few" "$BIN/rbpath" verify --vary clock -- sh -c 'echo x >out'
    refuses '--vary moon: expected all, or some of path,clock' rbpath verify --vary path,moon -- true
}

@test "--with brings a sibling along" {
    put ../common/value 42
    verifies 2 'cat ../common/value >out'
    verifies 0 'cat ../common/value >out' --with ../common
    refuses 'expected a directory beside the source root' rbpath verify --with /usr -- true
}

@test "a directory that cannot be read is an error" {
    local user=()
    need_namespaces
    ((EUID)) || user=(unshare -U)
    run -2 "${user[@]}" rbpath verify -- sh -c 'echo x >out; mkdir secret; pwd >secret/path; chmod 0 secret'
    contains "$output" 'secret: Permission denied'
}

@test "FetchContent's state does not count" {
    need cmake
    put part/CMakeLists.txt 'add_library(part part.c)'
    put part/part.c 'int part;'
    tar cf part.tar part
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(x C)' 'include(FetchContent)' \
        'FetchContent_Declare(part URL ${CMAKE_SOURCE_DIR}/part.tar)' 'FetchContent_MakeAvailable(part)'
    verifies 0 'cmake -B build; cmake --build build'
}

# shellcheck disable=SC2016 # For the build's shell.
@test "an empty directory, a source's mode, and its removal count" {
    put input text
    verifies 1 'mkdir -p "stage$PWD/var"; echo ok >stage/a'
    field '[.differences[].causes[].kind] | unique[]' missing
    verifies 1 'echo ok >out; case $PWD in */first) chmod +x input;; esac'
    causes input mode
    verifies 1 'echo ok >out; case $PWD in */first) rm input;; esac'
    causes input missing
    verifies 0 'echo ok >out; rm input; mkdir empty'
    field .files 1
}

# cured PATTERN BUILD CURED-BUILD: the cure for ./out matches, and following it works.
cured() {
    verifies 1 "$2" --artifact out --no-cure
    contains "$(jq -r '.differences[].causes[].cure' "$WORK/report")" "$1"
    verifies 0 "export SOURCE_DATE_EPOCH=1700000000; $3" --artifact out
}

@test "the dates of pax, ISO, SquashFS and uImage get cures that work" {
    need xorriso mksquashfs mkimage
    local command tree='mkdir d; echo a >d/a; touch -d @1700000000 d/a d;'
    command="$tree tar --format=posix --mtime=@1700000000 -cf out d"
    cured 'rewrite --archives' "$command" "$command; rbpath rewrite --archives out"
    for command in 'xorriso -as mkisofs -o out d' 'mksquashfs d out' 'mkimage -A arm -T kernel -C none -d d/a out'; do
        cured SOURCE_DATE_EPOCH "$tree $command" "$tree $command"
    done
}
