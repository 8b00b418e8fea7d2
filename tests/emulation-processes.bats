#!/usr/bin/env bats
# How many processes a compile takes, and what is left when it is stopped.
# shellcheck disable=SC2016 # The compilers here are scripts.
source "$BATS_TEST_DIRNAME/emulation.bash"

# spy COMPILER LINE...: makes $SPY, which runs the lines before each call that is not a probe.
spy() {
    need "$1"
    SPY=$WORK/spy/cc
    script "$SPY" 'if [ -z "$RBCC_DISABLE" ]; then' "${@:2}" 'fi' "exec '$TOOL' \"\$@\""
}

one_exec() {
    spy "$1" 'echo $$ >>calls'
    sources
    enter out
    rbcc "$SPY" -g -O2 -MD -I"$S/include" -c "$S/src/main.c" &
    wait $!
    equal "$(<calls)" $!
    clean main.o
}
@test "gcc: an ordinary compile is one exec" { one_exec gcc; }
@test "clang: an ordinary compile is one exec" { one_exec clang; }

@test "gcc 7 compiles a file that uses assert only once" {
    spy gcc-7 "echo call >>'$WORK/calls'"
    put "$TREE/src/check.c" '#include <assert.h>' 'void check(int n) { assert(n); }'
    enter out
    rbcc "$SPY" -g -c "$S/src/check.c"
    equal "$(<"$WORK/calls")" call
    clean check.o
}

# at_second_compile LINE...: $SPY runs the lines in place of the compile from preprocessed text.
at_second_compile() {
    spy gcc-7 'case "$*" in *made.i*)' "$@" 'esac'
    enter out
}

await() {
    local tries=1000
    until "$@"; do
        ((--tries)) || fail "waited in vain for: $*" || return
        sleep 0.01
    done
}

# stopped SIGNAL: the signal arrives when the object is half written.
stopped() {
    at_second_compile 'echo half >made.o' 'echo $$ >pid' 'exec sleep 20'
    # A shell starts a background job with SIGINT ignored.
    env --default-signal=INT rbcc "$SPY" -c "$PWD/made.c" 3>&- &
    local wrapper=$! status=0
    await test -s pid
    equal "$(stat -c %a "$TMPDIR"/*)" 700
    kill -s "$1" "$wrapper"
    wait "$wrapper" || status=$?
    equal "$(kill -l "$status")" "$1"
    equal "$(ls -A "$TMPDIR")" ''
    equal "$(ls -A)" $'made.c\npid'
    run ! kill -0 "$(<pid)"
}
@test "SIGTERM leaves no object and no temporary file" { stopped TERM; }
@test "SIGINT leaves no object and no temporary file" { stopped INT; }
@test "SIGHUP leaves no object and no temporary file" { stopped HUP; }

@test "a compiler that is killed leaves no half-written object" {
    spy gcc-7 'echo half >made.o' 'kill -KILL $$'
    enter out
    run -137 rbcc "$SPY" -c "$PWD/made.c"
    equal "$(ls -A)$(ls -A "$TMPDIR")" made.c
}

@test "a signal ends the wrapper at once, even if the driver's child lives on" {
    spy gcc-7 "{ sleep 20; touch '$WORK/outlasted'; } &" "echo \$! >'$WORK/pid'" wait
    sources
    enter out
    rbcc "$SPY" -I"$S/include" -c "$S/src/main.c" >/dev/null 2>&1 3>&- &
    local wrapper=$!
    await test -s "$WORK/pid"
    kill "$wrapper"
    wait "$wrapper" || true
    kill "$(<"$WORK/pid")" || true
    [[ ! -e $WORK/outlasted ]]
}

@test "if the second compile fails, the first one's object stays and the log says why" {
    at_second_compile 'echo half >made.o' 'echo no luck >&2' 'exit 1'
    RBCC_LOG=$WORK/log run -0 rbcc "$SPY" -c "$PWD/made.c"
    equal "$output" ''
    contains "$(nm made.o)" 'T made'
    holds 'not mapped: no luck' "$WORK/log"
    equal "$(ls -A "$TMPDIR")" ''
}

@test "a failed link removes the objects that were made for it" {
    need gcc
    put "$TREE/src/start.s" '.globl main' 'main: call missing'
    enter out
    run -1 rbcc gcc "$S/src/start.s" -o main
    contains "$output" missing
    equal "$(ls -A)$(ls -A "$TMPDIR")" made.c
}
