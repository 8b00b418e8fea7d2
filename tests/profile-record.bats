#!/usr/bin/env bats
# What is recorded, how two profiles are compared, and what rbcc adds to a compile.
source "$BATS_TEST_DIRNAME/profile.bash"

EXAMPLE=$BATS_TEST_DIRNAME/../examples/pgo
FIXTURE=$BATS_TEST_DIRNAME/fixtures/format-1/training.profile

record_here() {
    build -fprofile-generate && ./main && rbpath profile record -o - . >recorded
}

# The example, trained on these words.
tally() {
    cp "$EXAMPLE"/{Makefile,*.[ch]} .
    make -s PGO=-fprofile-generate
    ./tally "$@"
}

# differs SED-SCRIPT EXPECTED: the diff of the fixture and an edited copy.
differs() {
    sed "$1" "$FIXTURE" >edited
    run -1 rbpath profile diff "$FIXTURE" edited
    equal "$output" "$2"
}

# added FLAG...: the command that would be run.
added() {
    rbpath explain -- rbcc "$@" -c main.c | grep ^run: >"$WORK/command"
}

@test "equal training in two directories gives one file with gcc" {
    branchy_project
    twice record_here
    agree recorded
    holds '@step@step' "$ONE/recorded"
}

@test "equal training gives one file with gcc 7" {
    use RBCC_CC gcc-7
    branchy_project
    twice record_here
    agree recorded
}

@test "equal training gives one file with clang" {
    use_clang
    branchy_project
    twice record_here
    agree recorded
    holds 'function main.c:sum ' "$ONE/recorded"
}

@test "diff names the function that saw other capitals, in trees and in single files" {
    mkdir one two same
    (cd one && touch .rbcc.conf && tally abcdef)
    (cd two && touch .rbcc.conf && tally ABCDef)
    (cd same && touch .rbcc.conf && tally uvwxyz)
    run -0 rbpath profile diff one same
    equal "$output" ''
    run -1 rbpath profile diff one two
    [[ $output == 'classify: classify (classify.c:3): arcs['*'likely cause: input that varies'* ]]
    equal "${#lines[@]}" 1
    equal "$(rbpath profile diff {one,two}/classify.gcda)" "$output"
    rm ./*/*.gcno
    run -1 rbpath profile diff {one,two}/classify.gcda
    contains "$output" 'classify: #1: arcs['
    refuses 'not a profile' rbpath profile diff one/main.c two
}

@test "diff puts the largest change first, and guesses at causes" {
    differs 's/arcs 1875 875/arcs 1875 870/; s/arcs 2000$/arcs 2900/' \
        "two words: spread (two words.c:13): arcs[0] 2000 -> 2900; likely cause: threads that race or share work, \
or a loop that runs by the clock
two words: halve (two words.c:1): arcs[1] 875 -> 870; likely cause: input that varies, such as a temporary name, \
the time or the environment"
    differs 's/first-run 4/first-run 5/' \
        'two words: halve (two words.c:1): first-run[0] 4 -> 5; likely cause: call order'
    differs 's/graph=154aaef7/graph=1/' \
        'two words: halve (two words.c:1): its code differs, so its counters cannot be compared'
    differs 's/gcc 15.2/gcc 12.2/' 'compiler: gcc 15.2 -> gcc 12.2'
}

# Projects commit these files, so every later release must read this one.
@test "a recording of format 1 is read whole" {
    put empty 'rbcc-profile 1' 'compiler gcc 15.2' end
    run -1 rbpath profile diff "$FIXTURE" empty
    equal "$output" 'main: main (main.c:5): only in the first
two words: spread (two words.c:13): only in the first
two words: halve (two words.c:1): only in the first
two words: negate (two words.c:6): only in the first'
}

@test "a recording of format 1 replays as a fresh training does" {
    use RBCC_CC gcc-15
    cp "${FIXTURE%/*}"/*.c .
    touch .rbcc.conf
    set -- -O2 -Werror -flto
    RBCC_PROFILE=$FIXTURE rbcc "$@" -fprofile-use -c main.c 'two words.c'
    rbcc "$@" -fprofile-use main.o 'two words.o' -o replayed
    rbcc "$@" -fprofile-generate -c main.c 'two words.c'
    rbcc "$@" -fprofile-generate main.o 'two words.o' -o main
    ./main
    rbcc "$@" -fprofile-use -c main.c 'two words.c'
    rbcc "$@" -fprofile-use main.o 'two words.o' -o fresh
    cmp replayed fresh
}

@test "verify points to the profiles when they differ, and only then" {
    cp "$EXAMPLE"/{Makefile,*.[ch]} .
    # shellcheck disable=SC2016 # The two directories have names of different lengths.
    script steps 'make PGO=-fprofile-generate && ./tally "${1-$PWD}"'
    run -1 rbpath verify -- ./steps
    contains "$output" $'the training profiles differ\n  classify: classify (classify.c:3)'
    contains "$output" 'rbpath profile diff'
    run rbpath verify --json -- ./steps same
    contains "${output//[ $'\n']/}" '"profile_changes":[]'
}

@test "gcc gets notes and atomic counters, unless the caller chose" {
    use RBCC_CC gcc-15
    small_project
    added -fprofile-generate -pthread
    holds '-ftest-coverage -fprofile-update=prefer-atomic' "$WORK/command"
    added -fprofile-generate -pthread -fprofile-update=single -fno-test-coverage
    lacks atomic "$WORK/command"
    lacks -ftest-coverage "$WORK/command"
    added -fprofile-use -pthread
    holds -fprofile-reproducible=multithreaded "$WORK/command"
    added -fprofile-use -pthread -fprofile-reproducible=serial
    lacks multithreaded "$WORK/command"
}

@test "clang's option for static names is never given twice" {
    use_clang
    small_project
    added -fprofile-generate
    holds -static-func-full-module-prefix=false "$WORK/command"
    added -fprofile-generate -mllvm -static-func-full-module-prefix=true
    lacks prefix=false "$WORK/command"
}
