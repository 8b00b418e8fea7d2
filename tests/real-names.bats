#!/usr/bin/env bats
# Where a compile, a report or a profile needs the real names, it gets them, with nothing set.
# shellcheck disable=SC2016 # For bison.
source "$BATS_TEST_DIRNAME/profile.bash"

setup() {
    common_setup
    put .rbcc.conf ''
    mkdir build
    cd build || return
}

@test "#include __FILE__ compiles, in a source and in a header, and the path that stays is reported" {
    put ../src/self.h '#ifndef AGAIN' '#define AGAIN' '#include __FILE__' '#else' 'const char *name = __FILE__;' '#endif'
    put ../src/m.c '#include "self.h"'
    for name in gcc clang gcc-7; do
        need $name
        run -0 rbcc "$TOOL" -c "$ROOT/src/m.c"
        equal "$output" "rbcc: warning: m.o keeps the path $ROOT/src/self.h: the source compiles only under its real name"
        rbcc "$TOOL" -x c -M "$ROOT/src/self.h" >rules
        rbcc "$TOOL" -x c -E "$ROOT/src/self.h" >text
        holds 'const char' text
    done
}

@test "a compile that fails anyway says what the compiler says, once" {
    put ../m.c 'int x = __FILE__ y;'
    run -1 rbcc gcc -c "$ROOT/m.c"
    equal "$output" "$(gcc -c "$ROOT/m.c" 2>&1)"
}

@test "gcov finds a grammar from the build directory" {
    need bison gcov
    grammar ../src/p.y
    sed -i 's/(void)0/$$ = 1/' ../src/p.y
    put lex.c 'int yyparse(void), calls; int yylex(void) { return calls++ ? 0 : 258; } void yyerror(const char *s) {}' \
        'int main(void) { return yyparse(); }'
    rbbison -o p.c "$ROOT/src/p.y"
    rbcc gcc --coverage -c p.c lex.c
    rbcc gcc --coverage p.o lex.o -o p
    ./p
    gcov p.o
    holds '1:    7:all: WORD' p.y.gcov
}

@test "llvm-cov finds the sources from the build directory" {
    need clang llvm-cov llvm-profdata
    put ../src/m.c 'int main(void) { return 0; }'
    rbcc clang -g -fprofile-instr-generate -fcoverage-mapping "$ROOT/src/m.c" -o m
    ./m
    llvm-profdata merge default.profraw -o counts
    contains "$(llvm-cov show ./m -instr-profile counts)" '1|int main'
}

@test "an option that gcc records loses the root" {
    put ../m.c 'int f(void) { return 1; }'
    cd ..
    options() { rbcc gcc -g -flto -ffat-lto-objects -frandom-seed="$PWD/m.o" -c m.c -o lto.o && rbcc gcc -g -fprofile-dir="$PWD" -c m.c; }
    twice options
    agree m.o lto.o
    run -0 rbcc gcc -g -fprofile-dir="$PWD" -S m.c
    contains "$output" "rbcc: warning: m.s keeps the path $ROOT"
}

@test "remarks keep their column, and wrapped messages their breaks" {
    need clang
    put ../m.c 'static int one(void) { return 1; }' 'int two(void) { int unused; return one() + one(); }'
    for call in 'clang -O2 -Rpass=inline' 'clang -g -O2 -Rpass=inline' 'gcc -Wall -fsanitize=undefined -fmessage-length=60'; do
        # shellcheck disable=SC2086 # Several words.
        equal "$(rbcc $call -c "$ROOT/m.c" 2>&1 | grep -v '^rbcc: warning')" "$($call -c "$ROOT/m.c" -o plain.o 2>&1)"
        [[ $call == gcc* ]] || clean m.o
    done
}

# same_code COMPILER FLAG...: rbcc gives the code that the compiler alone gives.
same_code() {
    "$@" -c -o main.o
    objcopy -O binary -j '.text*' main.o plain
    rbcc "$@" -c -o main.o
    objcopy -O binary -j '.text*' main.o wrapped
    cmp plain wrapped
}

@test "a clang profile that was trained without rbcc keeps the counts of static functions" {
    need clang llvm-profdata
    (cd .. && small_project)
    for source in ../main.c "$ROOT/main.c"; do
        clang -O2 -fprofile-generate "$source" -o main
        LLVM_PROFILE_FILE=raw ./main
        llvm-profdata merge raw -o default.profdata
        equal "$(rbcc clang -O2 -fprofile-use -S -emit-llvm "$source" -o - 2>/dev/null | grep -c '^define.*!prof')" 2
    done
}

@test "so does one of gcc" {
    (cd .. && small_project)
    gcc -O2 -fprofile-generate -c "$ROOT/main.c"
    gcc -fprofile-generate main.o -o main
    ./main 1 2
    same_code gcc -O2 -fprofile-use -Werror=missing-profile -Werror=coverage-mismatch "$ROOT/main.c"
    [[ -s main.gcda && ! -e main.gcno ]]
}

@test "the recordings of every release replay" {
    local recording options count=0
    cp "$BATS_TEST_DIRNAME"/fixtures/recordings/*.c ..
    for recording in "$BATS_TEST_DIRNAME"/fixtures/recordings/*/*.profile; do
        # A file's name is its compiler and its options, joined by commas.
        IFS=, read -ra options <<<"$(basename "$recording" .profile)"
        need "${options[0]}"
        RBCC_PROFILE=$recording rbcc "$TOOL" -O2 "${options[@]:1}" -fprofile-use -c "$ROOT/caller.c" "$ROOT/callee.c"
        ((++count))
    done
    equal "$count" 24
}

@test "a temporal profile of clang is recorded" {
    need clang-22
    put ../m.c 'int main(void) { return 0; }'
    rbcc "$TOOL" -fprofile-generate -ftemporal-profile ../m.c -o m
    ./m
    LLVM_PROFDATA=${TOOL%/*}/llvm-profdata rbpath profile record -o recorded .
    holds 'function main' recorded
}
