#!/usr/bin/env bats
# rbcc sorts a generated source as it compiles it.
source "$BATS_TEST_DIRNAME/sort.bash"

# own_rule [LINE]...: gen/table.c, which prints its first row and its own name, and a rule for it.
own_rule() {
    put .rbcc.conf 'sort = pmu-events, file=gen/*.c table=^words$ key=name'
    put gen/row.h 'struct row { const char *name; int value; };' 'int printf(const char *, ...);'
    put gen/table.c '#include "row.h"' 'struct row words[] = {{.name = "b"}, {.name = "a"}, {0}};' \
        'int main(void) { printf("%s %s\n", words->name, __FILE__); return 0; }' "$@"
}

# build_events COMPILER...: each directory has its own order.
build_events() {
    events "${#PWD}" >pmu-events.c
    rbcc "$@" -g "$PWD/pmu-events.c" "$PWD/list.c" -o list
}

two_orders_agree() {
    need "$1"
    events_project 0
    twice build_events "$TOOL" "${@:2}"
    agree list
    lists "$ONE/list"
    events "${#ONE}" | cmp - "$ONE/pmu-events.c"
    run ! cmp -s "$ONE/pmu-events.c" "$TWO/pmu-events.c"
    equal "$(ls -A "$TMPDIR")" ''
}

@test "two orders give one program with gcc" {
    two_orders_agree gcc -O2
}

@test "two orders give one program with clang" {
    two_orders_agree clang
}

@test "two orders give one program with gcc 7" {
    two_orders_agree gcc-7
}

@test "the object is that of a source which was sorted on disk" {
    events_project 1
    rbcc -g -c pmu-events.c -o wrapped.o
    RBCC_SORT=none rbcc -g -c pmu-events.c -o unsorted.o
    run ! cmp -s wrapped.o unsorted.o
    rbpath sort pmu-events.c
    RBCC_SORT=none rbcc -g -c pmu-events.c -o sorted.o
    cmp wrapped.o sorted.o
}

@test "a rule in .rbcc.conf keeps the source's name, neighbours and dependency file" {
    need clang
    own_rule
    for compiler in gcc clang; do
        "$compiler" -MMD -MP -c gen/table.c
        mv table.d expected
        rbcc "$compiler" -MMD -MP -c gen/table.c
        equal "$(xargs <table.d)" "$(xargs <expected)"
        gcc table.o -o main
        equal "$(./main)" 'a gen/table.c'
    done
}

@test "a rule applies only to its files, from any directory" {
    own_rule
    cp -r gen other
    (cd gen && rbcc table.c -o ../main)
    equal "$(./main)" 'a table.c'
    rbcc other/table.c -o main
    equal "$(./main)" 'b other/table.c'
}

@test "other compiles start no rbpath" {
    need strace
    events_project 1
    ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=execve -o with rbcc -c pmu-events.c
    ASAN_OPTIONS=detect_leaks=0 strace -f -e trace=execve -o without rbcc -c list.c
    holds '"rbpath"' with
    lacks '"rbpath"' without
}

@test "warnings and errors name the source, once" {
    own_rule '#warning careful'
    run -0 rbcc -c gen/table.c
    equal "$output" "$(gcc -c gen/table.c 2>&1)"
    own_rule 'int broken = missing;'
    run -1 rbcc -c gen/table.c
    equal "$output" "$(gcc -c gen/table.c 2>&1)"
}

@test "a source that is refused still compiles, with a warning" {
    own_rule 'struct row *second = &words[1];'
    run -0 env RBCC_LOG="$WORK/log" rbcc gen/table.c -o main
    contains "$output" 'warning: tables not sorted: rbpath: gen/table.c: words'
    holds 'not sorted' "$WORK/log"
    equal "$(./main)" 'b gen/table.c'
}

@test "a header elsewhere does not see the source's neighbours" {
    own_rule
    put library/library.h '#include "config.h"'
    put build/config.h '/* The one that is meant. */'
    put gen/config.h '#define printf(...) printf("the wrong config.h\n")'
    sed -i '1a #include <library.h>' gen/table.c
    rbcc -Ilibrary -Ibuild gen/table.c -o main
    equal "$(./main)" 'a gen/table.c'
}

@test "coverage notes and sanitizer reports name the source" {
    own_rule
    rbcc --coverage -c gen/table.c
    holds gen/table.c table.gcno
    rbcc -fsanitize=address,undefined -c gen/table.c
    lacks /proc/self table.o
}

@test "__TIMESTAMP__ is that of the source" {
    own_rule 'const char *stamp = __TIMESTAMP__;'
    touch -d 2001-06-01 gen/table.c
    rbcc -c gen/table.c
    holds ' 2001' table.o
}

@test "audit names the macros that perf passes with -D, and their cure" {
    put Makefile '# A build file marks the root.'
    put main.c '#include <paths.h>' '#define BUILD_STR(text) #text' 'const char *both[] = {DOCDIR, PYTHONPATH};' \
        'int main(void) { return 0; }'
    local flags=(-g3 -DDOCDIR="BUILD_STR($PWD/Documentation)" -DPYTHONPATH="BUILD_STR($PWD/python)")
    rbcc "${flags[@]}" main.c -o main
    run -1 rbpath audit --root "$PWD" main
    contains "$output" RBCC_DEFINES=DOCDIR
    contains "$output" RBCC_DEFINES=PYTHONPATH
    RBCC_DEFINES=DOCDIR,PYTHONPATH rbcc "${flags[@]}" main.c -o main
    clean main
}

@test "a malformed rule is an error that says where it is" {
    own_rule
    refuses 'RBCC_SORT: the rule' env RBCC_SORT='table=words key=name' rbcc -c gen/table.c
    put .rbcc.conf 'sort = file=x.c tabel=words'
    refuses '.rbcc.conf: sort' rbcc -c gen/table.c
}

@test "the example of generated tables gives one program from two orders" {
    cp -r "$BATS_TEST_DIRNAME"/../examples/tables/. .
    make -s CC=rbcc
    mv units first
    make -sB CC=rbcc LIST='ls -r'
    cmp units first
    contains "$(./units)" $'length: foot = 0.3048\nlength: inch = 0.0254\nmass: '
    make -sB CC=rbcc LIST='ls -r' RBCC_SORT=none
    run ! cmp -s units first
}
