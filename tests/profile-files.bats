#!/usr/bin/env bats
# A replay leaves the user's files as they were, however it ends.
source "$BATS_TEST_DIRNAME/profile.bash"

# The training's files, and anything else that is named after them.
state() {
    cksum main.gc*
}

# signalled SIGNAL: replays with a compiler that signals the wrapper while the profile is in place.
signalled() {
    # shellcheck disable=SC2016 # For the script.
    script "$WORK/gcc" 'if [ -L main.gcda ]; then kill -"$SIGNAL" "$PPID"; exit 1; fi' 'exec gcc "$@"'
    SIGNAL=$1 RBCC_CC=$WORK/gcc run "-$((128 + $(kill -l "$1")))" replay
}

@test "an untrained tree gains only the object and its dependency file" {
    small_project
    trained
    forget
    rm main main.o
    RBCC_PROFILE=$PROFILE rbcc -O2 -fprofile-use -MMD -c "$PWD/main.c"
    equal "$(echo *)" 'main.c main.d main.o'
    equal "$(tr -d '\\\n ' <main.d)" "main.o:$PWD/main.c"
}

@test "a failed or terminated compile puts the training's files back" {
    small_project
    trained
    before=$(state)
    run -1 replay -Dtotal=
    equal "$(state)" "$before"
    signalled TERM
    equal "$(state)" "$before"
}

@test "the replay after a killed one puts them back" {
    small_project
    trained
    before=$(state)
    signalled KILL
    replay
    equal "$(state)" "$before"
}

@test "an instrumented compile after a killed replay keeps the counts" {
    small_project
    trained
    cp main.gcda counts
    signalled KILL
    build -fprofile-generate
    cmp main.gcda counts
}

@test "counts that are newer than a killed replay are kept" {
    small_project
    trained
    signalled KILL
    rm main.gcda
    ./main 2 3 >/dev/null
    cp main.gcda counts
    replay
    cmp main.gcda counts
}

@test "main.o and main.lo can be compiled at once" {
    small_project
    trained
    before=$(state)
    replay -o expected.o
    for _ in 1 2 3 4; do
        replay -o main.lo &
        replay
        wait $!
        cmp main.o expected.o
        cmp main.lo expected.o
    done
    equal "$(state)" "$before"
}

@test "compiling again with a fixed seed keeps the counts so far" {
    small_project
    build -fprofile-generate -frandom-seed=1
    train
    cp main.gcda counts
    build -fprofile-generate -frandom-seed=1
    cmp main.gcda counts
}
