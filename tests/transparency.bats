#!/usr/bin/env bats
# A wrapped tool behaves as the real one does.
source "$BATS_TEST_DIRNAME/helpers.bash"

# as_real TOOL ARGUMENT...: stdout, stderr and status are the same with and without the wrapper.
as_real() {
    local real=0 wrapped=0
    "$@" >real.out 2>real.err </dev/null || real=$?
    rbcc "$@" >wrapped.out 2>wrapped.err </dev/null || wrapped=$?
    equal "$wrapped" "$real"
    diff real.out wrapped.out
    diff real.err wrapped.err
}

queries() {
    need "$1"
    for query in --version -v -dumpversion -dumpmachine -print-search-dirs -print-prog-name=ld '-E -v -xc -' ''; do
        # shellcheck disable=SC2086 # Some are several words.
        as_real "$TOOL" $query
    done
}
@test "gcc: queries pass through" { queries gcc; }
@test "clang: queries pass through" { queries clang; }
@test "tcc: queries pass through" { queries tcc; }

configure_probes() {
    need "$1"
    put ok.c 'int main(void) { return 0; }'
    put warns.c '#warning careful' 'int x;'
    put fails.c 'int x = ;'
    put plain.s .text
    put macros.S .text
    for call in '-c ok.c' '-E ok.c' '-M ok.c' '-fsyntax-only ok.c' '-g -c plain.s' '-g -c macros.S' \
        '-shared ok.o' "-c $ROOT/warns.c" "-c $ROOT/fails.c" '-c absent.c' '-c ok.c -fno-such-flag' 'ok.c -o'; do
        # shellcheck disable=SC2086 # Several words.
        as_real "$TOOL" $call
    done
}
@test "gcc: configure's probes see nothing new" { configure_probes gcc; }
@test "clang: configure's probes see nothing new" { configure_probes clang; }
@test "gcc 7: configure's probes see nothing new" { configure_probes gcc-7; }
@test "clang 9: configure's probes see nothing new" { configure_probes clang-9; }

@test "generators' queries pass through" {
    need bison flex
    equal "$(rbbison --version)" "$(bison --version)"
    equal "$(rbbison --print-datadir)" "$(bison --print-datadir)"
    equal "$(rbflex --version)" "$(flex --version)"
}

@test "dependency files keep real paths" {
    c_project
    gcc -MD -MF real.d -I"$ROOT/include" -c "$ROOT/src/main.c"
    rbcc gcc -MD -MF wrapped.d -I"$ROOT/include" -c "$ROOT/src/main.c"
    diff real.d wrapped.d
}

@test "the tool's status, and its death by a signal, are passed on" {
    put x.c ''
    scanner x.l
    script "$WORK/exits" 'exit 42'
    script "$WORK/dies" 'kill -TERM $$'
    RBCC_CC=$WORK/exits run -42 rbcc -c x.c
    RBCC_CC=$WORK/dies run -143 rbcc -c x.c
    RBCC_FLEX=$WORK/exits run -42 rbflex x.l
    RBCC_FLEX=$WORK/dies run -143 rbflex x.l
}

@test "inherited descriptors, as of make's jobserver, reach the tool" {
    scanner x.l
    put x.c ''
    script "$WORK/tool" 'case "$*" in *x.[cl]) echo reached >&7 ;; esac'
    RBCC_CC=$WORK/tool rbcc -c x.c 7>compiler
    RBCC_FLEX=$WORK/tool rbflex x.l 7>generator
    holds reached compiler generator
}

coverage() {
    need "$1" "$2"
    c_project
    cd src
    rbcc "$1" --coverage -g -I"$ROOT/include" -c "$ROOT/src/main.c"
    rbcc "$1" --coverage main.o -o main
    (cd / && "$ROOT/src/main")
    "${@:2}" main.o
    grep -E '^ +1:.*int main' main.c.gcov
    grep -E '^ +1:.*header' where.h.gcov
}
@test "gcc: gcov finds counts and source" { coverage gcc gcov; }
@test "clang: llvm-cov gcov finds counts and source" { coverage clang llvm-cov gcov; }
