#!/usr/bin/env bats
# A profile that does not fit is an error, never a build without it.
source "$BATS_TEST_DIRNAME/profile.bash"

changes_are_refused() {
    branchy_project
    trained
    rm ./*.o
    # The shape of the code stays, so only the hash can tell.
    sed -i 's/== 0/!= 0/' main.c
    refuses "main.c has changed since the profile was recorded; train and record $PROFILE again" replay
    [[ ! -e main.o ]]
    sed -i 's/n % 2 ?/n % 4 ?/' include/odd.h
    RBCC_PROFILE=$PROFILE refuses 'include/odd.h has changed' rbcc -O2 -fprofile-use -Iinclude -c step.c
    put new.c 'int fresh(void) { return 1; }'
    RBCC_PROFILE=$PROFILE refuses 'new.c: the profile has no entry' rbcc -O2 -fprofile-use -c new.c
}

@test "gcc refuses a changed source, a changed header and a new source" {
    changes_are_refused
}

@test "clang refuses them" {
    use_clang
    changes_are_refused
}

@test "gcc refuses code that a macro changed or added" {
    small_project
    sed -i 's/== 699/& MORE/' main.c
    build -fprofile-generate -DMORE=
    train
    refuses 'the function other is not in the profile' replay -w -DMORE= -Dpick=other
    refuses 'the code of pick is not what was trained' replay -w '-DMORE=&& puts("")'
}

@test "clang refuses code that a macro changed, even with -w" {
    use_clang
    small_project
    sed -i 's/== 699/& MORE/' main.c
    build -fprofile-generate -DMORE=
    train
    replay -DMORE=
    run ! replay '-DMORE=&& puts("")'
    run ! replay '-DMORE=&& puts("")' -w
}

@test "another compiler is refused" {
    small_project
    trained
    use RBCC_CC clang
    refuses 'and this is clang' replay
    use RBCC_CC gcc-7
    refuses 'and this is gcc 7.3' replay
}

@test "another release of clang is refused" {
    use_clang
    small_project
    trained
    use RBCC_CC clang-9
    refuses 'and this is clang 9.0.1' replay
}

@test "line ends, a byte order mark and comments change nothing" {
    small_project
    trained
    forget
    replay -Werror
    mv main.o expected
    sed -i '1s/^/\xef\xbb\xbf# Trained for the release.\n/; s/$/\r/' "$PROFILE"
    sed -i 's/$/\r/' main.c
    replay -Werror
    cmp main.o expected
}

@test "a recording that is missing, cut short, damaged or of another version is refused" {
    small_project
    trained
    mv "$PROFILE" whole
    refuses "$PROFILE: No such file" replay
    head -n -1 whole >"$PROFILE"
    refuses 'cut short' replay
    sed '1s/1/2/' whole >"$PROFILE"
    refuses 'format version' replay
    sed '0,/arcs /s//arcs x/' whole >"$PROFILE"
    refuses "line 8: 'x" replay
    iconv -t UTF-16 whole >"$PROFILE"
    refuses UTF-16 replay
}

@test "a recording that lost its summary is refused" {
    small_project
    trained
    sed -i /^summary/d "$PROFILE"
    run -2 replay -w
}

@test "an excluded source does not silently lose the recording" {
    small_project
    trained
    replay
    mv main.o expected
    forget
    if RBCC_EXCLUDE=main.c replay -w; then cmp main.o expected; fi
}

@test "a compiler's error is printed once" {
    small_project
    run -1 rbcc -fprofile-use -Dtotal= -c main.c
    equal "$output" "$(cc -fprofile-use -Dtotal= -c main.c 2>&1)"
}

@test "record refuses a tree with no training, or with damaged counts" {
    small_project
    build -fprofile-generate
    refuses 'run the training first' rbpath profile record -o out .
    ./main
    mv main.gcda whole
    head -c -9 whole >main.gcda
    refuses 'cut short' rbpath profile record -o out .
    { head -c 4 whole && printf '*09B' && tail -c +9 whole; } >main.gcda
    refuses 'gcc 7 to 16 are supported' rbpath profile record -o out .
    [[ ! -e out ]]
}

stale_counts_are_refused() {
    small_project
    trained
    touch -c -d '1 minute ago' ./*.profraw
    sed -i 's/== 699/!= 699/' main.c
    build -fprofile-generate
    refuses 'train again' rbpath profile record -o out .
}

@test "record refuses gcc's counts of an older source" {
    stale_counts_are_refused
}

@test "record refuses clang's counts of an older source" {
    use_clang
    stale_counts_are_refused
}

@test "record refuses a damaged raw profile, and uses LLVM_PROFDATA" {
    use_clang
    small_project
    trained
    script broken 'echo "out of order" >&2' 'exit 1'
    LLVM_PROFDATA=$PWD/broken refuses 'out of order' rbpath profile record -o out .
    head -c 100 ./default*.profraw >"$WORK/cut"
    mv "$WORK/cut" cut.profraw
    refuses cut.profraw rbpath profile record -o out .
}

@test "gcc's complaint of a missing profile survives a sanitized build" {
    small_project
    run ! rbcc -Werror -O2 -fsanitize=undefined -fprofile-use -c "$PWD/main.c"
    contains "$output" missing-profile
}
