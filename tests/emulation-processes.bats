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
    enter "$TREE"
    rbcc "$SPY" -g -O2 -MD -Iinclude -c src/main.c &
    wait $!
    equal "$(<calls)" $!
    clean main.o
}
@test "gcc: a compile with relative names is one exec" { one_exec gcc; }
@test "clang: a compile with relative names is one exec" { one_exec clang; }

@test "gcc 7 compiles a file that uses assert only once" {
    spy gcc-7 "echo call >>'$WORK/calls'"
    put "$TREE/src/check.c" '#include <assert.h>' 'void check(int n) { assert(n); }'
    enter out
    rbcc "$SPY" -g -c "$S/src/check.c"
    equal "$(<"$WORK/calls")" call
    clean check.o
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
    enter out
    spy gcc-7 "echo half >'$PWD/made.o'" "echo \$\$ >'$PWD/pid'" 'exec sleep 20'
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
    enter out
    spy gcc-7 "echo half >'$PWD/made.o'" 'kill -KILL $$'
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

@test "a server that the compiler leaves running is not waited for" {
    spy gcc "{ sleep 20; touch '$WORK/outlasted'; } >/dev/null 3>&- &" "echo \$! >'$WORK/pid'"
    enter out
    rbcc "$SPY" -fsanitize=undefined -c "$PWD/made.c" 2>said
    kill "$(<"$WORK/pid")"
    [[ ! -e $WORK/outlasted ]]
    clean made.o
}

# runs COUNT COMPILER ARGUMENT...
runs() {
    spy "$2" "echo >>'$WORK/calls'"
    : >"$WORK/calls"
    rbcc "$SPY" "${@:3}" || true
    equal "$(wc -l <"$WORK/calls")" "$1"
}

@test "the compiler runs once, unless it fails or clang's object holds a lambda's place" {
    need gcc-7 clang gfortran
    put "$TREE/wrong.c" 'int wrong = ;'
    put "$TREE/asm.c" 'void f(void) { __asm__("nop"); }'
    put "$TREE/io.f90" "print *, 1" end
    put "$TREE/quiet.cc" 'int f() { return [] { return 1; }(); }'
    put "$TREE/named.cc" 'template <class T> auto name(T) { return __PRETTY_FUNCTION__; }' 'auto n = name([] {});'
    enter out
    runs 1 gcc-7 -g -c "$PWD/made.c"
    runs 1 gcc-7 -g -c "$S/asm.c"
    runs 2 gcc-7 -c "$S/wrong.c"
    runs 1 gcc-7 -flto -c "$PWD/made.c"
    runs 2 gcc -fsanitize=address -c "$S/wrong.c"
    runs 1 gfortran -c "$S/io.f90"
    runs 1 clang -g -c "$S/quiet.cc"
    runs 2 clang -g -c "$S/named.cc"
}

@test "a failed link removes the objects that were made for it" {
    need gcc
    put "$TREE/src/start.s" '.globl main' 'main: call missing'
    enter out
    run -1 rbcc gcc "$S/src/start.s" -o main
    contains "$output" missing
    equal "$(ls -A)$(ls -A "$TMPDIR")" made.c
}
