#!/usr/bin/env bats
# Under emulation, every kind of call works, and the build sees what the real tool would show it.
source "$BATS_TEST_DIRNAME/emulation.bash"

# outcome COMMAND...: its status and messages, the files that it leaves, and its dependency files, unwrapped.
outcome() {
    local status=0
    rm -f ./*.[od]
    "$@" 2>&1 || status=$?
    echo "status $status"
    ls -A . "$S" "$S/src" "$TMPDIR"
    find . -name '*.d' | sort | xargs -r cat | sed -z 's/ \\\n */ /g'
}

# as_unwrapped MARK ARGUMENT...: MARK must be in the outcome, which shows that the call did what was meant.
as_unwrapped() {
    local plain
    plain=$(outcome "$TOOL" "${@:2}")
    contains "$plain" "$1"
    equal "$(outcome rbcc "$TOOL" "${@:2}")" "$plain"
}

# transparent COMPILER FLAG...
transparent() {
    need "$1"
    TREE='a tree'
    sources
    put "$TREE/include/warn.h" '#include "where.h"' 'int warn(void) { return undeclared(header()); }'
    put "$TREE/src/warn.c" '#include "warn.h"' 'const char *name = __FILE__;'
    put "$TREE/src/wrong.c" '#include "where.h"' 'int wrong = ;'
    enter out
    cp "$S/src/warn.c" copy.c
    local flags=("${@:2}" -Wall -MD -I"$S/include")
    as_unwrapped undeclared "${flags[@]}" -c "$S/src/warn.c" -o "$PWD/warn.o"
    as_unwrapped where.h "${flags[@]}" -MF "$PWD/other.d" -c "$PWD/copy.c"
    as_unwrapped undeclared "${flags[@]}" -c "../$TREE/src/warn.c"
    as_unwrapped 'status 1' "${flags[@]}" -Werror -c "$S/src/warn.c"
    as_unwrapped 'status 1' "${flags[@]}" -c "$S/src/wrong.c"
}
@test "gcc 7: warnings, status and dependency files" { transparent gcc-7 -MP; }
@test "clang 9: warnings, status and dependency files" { transparent clang-9 -MP; }
@test "tcc: warnings, status and dependency files" { transparent tcc; }
@test "gcc with LTO: warnings, status and dependency files" { transparent gcc -flto; }
@test "clang with a sanitizer: warnings, status and dependency files" { transparent clang -fsanitize=undefined; }

@test "-M, -Wp,-MD and a failure among several sources" {
    need gcc-7
    sources
    put "$TREE/src/wrong.c" 'int wrong = ;'
    enter "$TREE/obj"
    as_unwrapped "$S/include/where.h" -M -I"$S/include" "$S/src/main.c"
    as_unwrapped "$S/include/where.h" -Wp,-MD,kbuild.d -I"$S/include" -c "$S/src/main.c"
    as_unwrapped main.o -MMD -I../include -c "$S/src/wrong.c" "$S/src/main.c"
}

@test "gfortran's dependency file names its object once" {
    need gfortran
    put "$TREE/src/unit.F90" 'module unit' 'end module'
    enter "$TREE/obj"
    as_unwrapped "$S/src/unit.F90" -cpp -MD -c "$S/src/unit.F90"
}

@test "a warning names a missing directory as the caller did" {
    need gcc-7
    put "$TREE/src/empty.c" 'int empty;'
    enter "$TREE/obj"
    as_unwrapped "$S/missing" -Wmissing-include-dirs -I"$S/missing" -c "$S/src/empty.c"
}

colour() {
    need "$1"
    sources
    put "$TREE/src/warn.c" 'int warn(void) { int unused; return 0; }'
    enter out
    on_terminal() { TERM=xterm SHELL=/bin/bash command script -qec "${*@Q}" /dev/null; }
    on_terminal "$TOOL" -Wall -c "$S/src/warn.c" >plain
    on_terminal rbcc "$TOOL" -Wall -c "$S/src/warn.c" >wrapped
    holds $'\e[' plain
    cmp plain wrapped
}
@test "gcc 7: colour on a terminal" { colour gcc-7; }
@test "clang 9: colour on a terminal" { colour clang-9; }

one_call() {
    use RBCC_CC "$1"
    sources
    build() {
        rbcc -g -I"$S/include" "$S/src/main.c" "$PWD/made.c" -o linked
        rbcc -g -I"$S/include" -c "$S/src/main.c" "$PWD/made.c"
        rbcc -g -I"$S/include" -xc -c - -o piped.o <"$S/src/main.c"
    }
    everywhere build
    all_agree linked main.o made.o piped.o
    prints_mapped_names linked
    holds ./include/where.h "$ONE/out/main.o"
    contains "$(strings "$ONE/out/piped.o" | tr -s /)" ./include/where.h
}
@test "gcc 7: several sources, a link, and stdin" { one_call gcc-7; }
@test "clang 9: several sources, a link, and stdin" { one_call clang-9; }
@test "tcc: several sources, a link, and stdin" { one_call tcc; }

assembler_text() {
    use RBCC_CC "$1"
    sources
    build() {
        rbcc -g -S -I"$S/include" "$S/src/main.c"
        rbcc -g -S "$PWD/made.c" -o - >made.s
    }
    everywhere build
    all_agree main.s made.s
    holds '"./include/where.h"' "$ONE/out/main.s"
    holds '"./build/made.c"' "$ONE/out/made.s"
}
@test "gcc 7: -S, to a file and to stdout" { assembler_text gcc-7; }
@test "clang 9: -S, to a file and to stdout" { assembler_text clang-9; }

# Its names were fixed when it was made, and must be real ones.
precompiled() {
    use RBCC_CC "$1"
    sources
    put "$TREE/src/user.c" 'const char *user(void) { return header(); }'
    enter out
    put all.h "#include \"$S/include/where.h\""
    rbcc -g -xc-header "$PWD/all.h" -o all.h.gch
    run -0 rbcc -g -Winvalid-pch -Werror -include "$PWD/all.h" -c "$S/src/user.c"
    equal "$output" "rbcc: warning: user.o keeps the path $S/include/where.h: no flag or alias reaches that name"
}
@test "gcc 7: __FILE__ in a precompiled header stays, with a warning" { precompiled gcc-7; }
@test "clang 9: __FILE__ in a precompiled header stays, with a warning" { precompiled clang-9; }

@test ".incbin reads from the caller's directory" {
    need gcc-7
    put "$TREE/src/embed.c" '__asm__(".incbin \"data\"");'
    put "$TREE/data" shipped
    enter "$TREE/obj"
    put data generated
    rbcc "$TOOL" -c "$S/src/embed.c"
    holds generated embed.o
}

sanitizer_report() {
    use RBCC_CC "$1"
    put "$TREE/include/add.h" 'static int add(int a, int b)' '{' '    return a + b;' '}'
    put "$TREE/src/main.c" '#include "add.h"' 'int main(int n, char **v) { return !add(2147483647, n); }'
    enter out
    rbcc -fsanitize=undefined -I"$S/include" "$S/src/main.c" -o main
    UBSAN_OPTIONS='' run -0 ./main
    [[ ${output#./} == 'include/add.h:3:14: runtime error'* ]] || fail "$output"
}
@test "gcc: a sanitizer reports the right file and line" { sanitizer_report gcc; }
@test "clang: a sanitizer reports the right file and line" { sanitizer_report clang; }

lto_program() {
    use RBCC_CC "$1"
    sources
    everywhere program -g -O1 -flto
    all_agree main
    prints_mapped_names main
}
@test "gcc: programs linked from LTO objects agree" { lto_program gcc; }
@test "clang: programs linked from LTO objects agree" { lto_program clang; }
@test "gcc 7: programs linked from LTO objects agree" { lto_program gcc-7; }

@test "clang: the LTO objects of a unity build agree" {
    use RBCC_CC clang
    put "$TREE/src/part.c" 'int part(void) { return 1; }'
    build() {
        put unity.c "#include \"$S/src/part.c\""
        rbcc -gdwarf-4 -flto -c "$PWD/unity.c"
    }
    everywhere build
    all_agree unity.o
}

@test "the seed is the mapped output and source, unless the caller gave one" {
    need gcc
    enter "$TREE/obj"
    run -0 rbpath explain -- rbcc gcc -flto -c made.c -o "$PWD/x.o"
    contains "$output" ' -frandom-seed=./obj/x.o:./obj/made.c '
    run -0 rbpath explain -- rbcc gcc -flto -frandom-seed=mine -c made.c
    equal "$(grep -o 'random-seed=[^ ]*' <<<"$output")" random-seed=mine
}

@test "explain gives the method and its reason, and builds nothing" {
    need gcc-7
    sources
    enter out
    run -0 rbpath explain -- rbcc "$TOOL" -c "$S/src/main.c"
    contains "$output" 'no flag to map __FILE__'
    contains "$output" 'move: '
    run -0 rbpath explain -- rbcc "$TOOL" -fnovel -c "$PWD/made.c"
    contains "$output" 'alias: '
    contains "$output" 'pad: '
    equal "$(ls)" made.c
}
