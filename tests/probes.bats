#!/usr/bin/env bats
# Probing what a tool can do, and caching the answer.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    export XDG_CACHE_HOME=$WORK/cache RBCC_CC=$WORK/counted
    script "$RBCC_CC" "echo >>'$WORK/calls'" 'exec gcc "$@"'
    c_project
}

# Builds, checks the result, and prints how often the real compiler ran.
calls() {
    : >"$WORK/calls"
    build_c rbcc 2>&1 && clean main && wc -l <"$WORK/calls"
}

@test "a warm cache runs the compiler once" {
    [[ $(calls) -gt 1 ]]
    equal "$(calls)" 1
    equal "$(ls -A "$TMPDIR")" ""
}

@test "a cold cache survives make -j64" {
    put Makefile '.PHONY: all' \
        'all: $(patsubst %,%.o,$(shell seq 64))' '%.o: ; @rbcc -g -Iinclude -c $(CURDIR)/src/main.c -o $@'
    equal "$(make -j64 2>&1)" ""
    clean 1.o
    for object in {2..64}.o; do cmp 1.o "$object"; done
    equal "$(calls)" 1
}

@test "a damaged entry is probed again" {
    calls
    for damage in 'truncate -s 0' 'truncate -s -3' 'sed -i 2s/^[0-9]*/0/'; do
        $damage "$XDG_CACHE_HOME"/rbcc/probe-*
        [[ $(calls) -gt 1 ]]
        equal "$(calls)" 1
    done
}

@test "a missing HOME is not created, and the cache still works" {
    unset XDG_CACHE_HOME
    HOME=$WORK/nonexistent calls
    equal "$(HOME=$WORK/nonexistent calls)" 1
    [[ ! -e $WORK/nonexistent ]]
    unset HOME
    equal "$(calls)" 1
}

@test "a HOME that cannot hold a cache" {
    unset XDG_CACHE_HOME
    export HOME=$WORK/home
    # Modes do not stop root, but a file in the way does.
    put "$HOME/.cache" ''
    chmod a-w "$HOME"
    first=$(calls) second=$(calls)
    chmod u+w "$HOME"
    [[ $first -gt 1 ]]
    equal "$second" 1
}

@test "a compiler replaced in place is probed again" {
    script "$RBCC_CC" 'case "$*" in *macro-prefix-map* | *file-prefix-map*) exit 1 ;; esac' 'exec gcc "$@"'
    build_c rbcc
    script "$RBCC_CC" 'exec gcc "$@"'
    contains "$(rbpath explain -- rbcc -c src/main.c)" -fmacro-prefix-map
}

flags_for() {
    need "$1"
    rbpath explain -- rbcc "$TOOL" -g -c src/main.c >plan
}

@test "tcc accepts the flags and ignores them, so it is given none" {
    flags_for tcc
    lacks prefix-map plan
}

debug_flag_only() {
    flags_for "$1"
    holds -fdebug-prefix-map plan
    lacks -fmacro-prefix-map plan
}
@test "gcc 7 gets the debug flag, and not the one it lacks" { debug_flag_only gcc-7; }
@test "clang 9 gets the debug flag, and not the one it lacks" { debug_flag_only clang-9; }
