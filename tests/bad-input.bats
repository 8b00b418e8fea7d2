#!/usr/bin/env bats
# Bad input gives one line that names the cause, and a non-zero status.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    put x.c 'int x;'
    grammar x.y
}

@test "a malformed BUILD_PATH_PREFIX_MAP" {
    need bison
    for value in no-equals a=b=c a=%x a=b% 'a=b:c'; do
        export BUILD_PATH_PREFIX_MAP=$value
        refuses BUILD_PATH_PREFIX_MAP rbcc -c x.c
        refuses BUILD_PATH_PREFIX_MAP rbbison x.y
        refuses BUILD_PATH_PREFIX_MAP rbpath run -- touch ran
    done
    equal "$(ls)" $'x.c\nx.y'
}

@test "an unknown key, with its line" {
    put .rbcc.conf 'map = debug' 'exclued = x.c'
    refuses ".rbcc.conf:2: unknown key 'exclued'" rbcc -c x.c
}

@test "a malformed settings file" {
    put .rbcc.conf 'just words'
    refuses .rbcc.conf:1 rbcc -c x.c
    printf 'm\0a\0p\0' >.rbcc.conf
    refuses NUL rbcc -c x.c
}

@test "the settings file cannot name a program" {
    script tool "touch '$ROOT/ran'"
    for key in cc cxx fc bison yacc flex; do
        put .rbcc.conf "$key = $ROOT/tool"
        refuses "cannot name a program" rbcc -c x.c
    done
    [[ ! -e ran ]]
}

@test "bad values in the environment" {
    RBCC_MAP=everything refuses RBCC_MAP rbcc -c x.c
    RBCC_DISABLE=perhaps refuses RBCC_DISABLE rbcc -c x.c
    RBCC_ROOT=$WORK/absent refuses "$WORK/absent" rbcc -c x.c
}

@test "a missing real tool" {
    RBCC_CC=no-such-cc refuses no-such-cc rbcc -c x.c
    RBCC_BISON=$WORK/absent refuses "$WORK/absent" rbbison x.y
    refuses RBCC_FLEX env PATH="$BIN" rbflex x.l
}

@test "a bison map without =" {
    need bison
    refuses OLD=NEW rbbison --file-prefix-map=oops x.y
}

@test "rbpath's usage errors exit 2" {
    for call in explian run 'run --bogus' 'run --root' 'explain --pin'; do
        # shellcheck disable=SC2086 # Several words.
        run -2 rbpath $call
        equal "${#lines[@]}" 1
    done
}

@test "a link under a name that rbcc does not know" {
    ln -s "$BIN/rbcc" frobnicate
    refuses "'frobnicate' is no tool that rbcc knows" ./frobnicate -c x.c
}
