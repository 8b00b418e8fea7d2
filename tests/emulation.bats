#!/usr/bin/env bats
# One test for each cell of the table in docs/emulation.md.
source "$BATS_TEST_DIRNAME/emulation.bash"

debug_information() {
    use RBCC_CC "$1"
    put "$TREE/src/answer.c" 'int answer(void) { return 42; }'
    build() { rbcc -g -c "$S/src/answer.c" -o answer.o; }
    everywhere build
    all_agree answer.o
    holds src "$ONE/out/answer.o"
}
@test "debug information: gcc" { debug_information gcc; }
@test "debug information: clang" { debug_information clang; }
@test "debug information: gcc 7" { debug_information gcc-7; }
@test "debug information: clang 9" { debug_information clang-9; }
@test "debug information: tcc" { debug_information tcc; }

file_macro() {
    use RBCC_CC "$1"
    sources
    everywhere program -g
    all_agree main.o made.o main
    prints_mapped_names main
}
@test "__FILE__: gcc" { file_macro gcc; }
@test "__FILE__: clang" { file_macro clang; }
@test "__FILE__: gcc 7" { file_macro gcc-7; }
@test "__FILE__: clang 9" { file_macro clang-9; }
@test "__FILE__: tcc" { file_macro tcc; }

# Line markers keep the real names, as they do under the flag.
preprocessing() {
    use RBCC_CC "$1"
    sources
    enter out
    echo "const char *literal = \"$S/src/main.c\";" >>"$S/src/main.c"
    rbcc -E -I"$S/include" "$S/src/main.c" >main.i
    holds 'return "./include/where.h"' main.i
    holds 'sizeof "./src/main.c"' main.i
    holds "literal = \"$S/src/main.c\"" main.i
    holds "# 1 \"$S/include/where.h\"" main.i
    lacks /proc/self main.i
}
@test "-E: gcc" { preprocessing gcc; }
@test "-E: clang" { preprocessing clang; }
@test "-E: gcc 7" { preprocessing gcc-7; }
@test "-E: clang 9" { preprocessing clang-9; }
@test "-E: tcc" { preprocessing tcc; }

own_maps() {
    use RBCC_CC "$1"
    sources
    enter out
    program -g -ffile-prefix-map="$S/include=/headers" -fmacro-prefix-map="$S/src/="
    equal "$(./main | tr -s / | sed 's|^\./||; s/ [0-9]*$//')" 'main.c /headers/where.h ./build/made.c'
    clean main
}

@test "the caller's maps: a target of 11 bytes or more needs no padding" {
    need gcc-7
    enter out
    for target in /usr/src/ab /usr/src/demo /usr/src/debug/a-package-with-a-long-name-1.0; do
        rbcc "$TOOL" -ffile-prefix-map="$PWD=$target" -c "$PWD/made.c"
        equal "$(strings made.o | grep /made.c)" "$target/made.c"
    done
}
@test "the caller's maps: gcc" { own_maps gcc; }
@test "the caller's maps: clang" { own_maps clang; }
@test "the caller's maps: gcc 7" { own_maps gcc-7; }
@test "the caller's maps: clang 9" { own_maps clang-9; }
@test "the caller's maps: tcc" { own_maps tcc; }

sanitizers() {
    use RBCC_CC "$1"
    sources
    put "$TREE/include/add.h" 'int table[4];' 'static int add(int a, int b) { return a + table[b]; }'
    put "$TREE/src/main.c" '#include "add.h"' 'const char *name = __FILE__;' 'int sum(int n) { return add(n, n); }'
    everywhere objects -g -fsanitize=address,undefined
    all_agree main.o made.o
    holds ./include/add.h "$ONE/out/main.o"
    holds ./build/made.c "$ONE/out/made.o"
    lacks /proc/self "$ONE"/{out,"$TREE"/obj}/{main,made}.o
}
@test "sanitizers: gcc" { sanitizers gcc; }
@test "sanitizers: clang" { sanitizers clang; }
@test "sanitizers: gcc 7" { sanitizers gcc-7; }
@test "sanitizers: clang 9" { sanitizers clang-9; }

# lto_archive COMPILER FLAG...
lto_archive() {
    use RBCC_CC "$1"
    sources
    build() {
        objects -g -O1 "$@"
        ar rcSD lib.a main.o made.o
    }
    everywhere build "${@:2}"
    all_agree lib.a
}
@test "LTO: gcc, slim" { lto_archive gcc -flto; }
@test "LTO: gcc, fat" { lto_archive gcc -flto -ffat-lto-objects; }
@test "LTO: clang, full" { lto_archive clang -flto; }
@test "LTO: clang, thin" { lto_archive clang -flto=thin; }
@test "LTO: gcc 7, slim" { lto_archive gcc-7 -flto; }
@test "LTO: gcc 7, fat" { lto_archive gcc-7 -flto -ffat-lto-objects; }
@test "LTO: clang 9" { lto_archive clang-9 -flto; }

split_dwarf() {
    use RBCC_CC "$1"
    need gdb
    sources
    echo 'struct pair { int first; double second; } pair;' >>"$TREE/src/main.c"
    everywhere program -g -gsplit-dwarf
    all_agree main.o main.dwo made.dwo main
    equal "$(cd "$ONE/$TREE" && gdb -nx -batch -ex 'output sizeof pair.second' obj/main 2>&1)" 8
    equal "$(cd "$ONE/out" && gdb -nx -batch -ex 'output sizeof pair.second' main 2>&1)" 8
}
@test "split DWARF: gcc" { split_dwarf gcc; }
@test "split DWARF: clang" { split_dwarf clang; }
@test "split DWARF: gcc 7" { split_dwarf gcc-7; }
@test "split DWARF: clang 9" { split_dwarf clang-9; }

# assembly COMPILER FLAG...
assembly() {
    use RBCC_CC "$1"
    local stack='.section .note.GNU-stack,"",@progbits'
    put "$TREE/src/plain.s" .text '.globl plain' 'plain: ret' "$stack"
    put "$TREE/src/macros.S" .text '.globl main' 'main: ret' .data '.asciz __FILE__' "$stack"
    build() {
        rbcc "$@" -c "$S/src/plain.s" -o plain.o
        rbcc "$@" -c "$S/src/macros.S" -o macros.o
        rbcc "$@" "$S/src/plain.s" "$S/src/macros.S" -o main
    }
    everywhere build "${@:2}"
    all_agree plain.o macros.o main
    contains "$(strings "$ONE/out/main" | tr -s /)" ./src/macros.S
}
@test "assembly: gcc" { assembly gcc -gdwarf-5; }
@test "assembly: clang" { assembly clang -gdwarf-5; }
@test "assembly: gcc 7" { assembly gcc-7 -g; }
@test "assembly: clang 9" { assembly clang-9 -gdwarf-5; }
# tcc 0.9.27 crashes on assembly under -g.
@test "assembly: tcc" { assembly tcc; }

recorded_switches() {
    use RBCC_CC "$1"
    sources
    everywhere objects -g -O1 -grecord-gcc-switches -frecord-gcc-switches
    all_agree main.o made.o
    holds -O1 "$ONE/out/main.o"
    holds ./src/main.c "$ONE/out/main.o"
}
@test "recorded switches: gcc" { recorded_switches gcc; }
@test "recorded switches: clang" { recorded_switches clang; }
@test "recorded switches: gcc 7" { recorded_switches gcc-7; }
@test "recorded switches: clang 9" { recorded_switches clang-9; }

# clang_names COMPILER SOURCE TEXT FLAG...: the object holds TEXT, where % stands for the source's mapped name.
clang_names() {
    use RBCC_CC "$1"
    build() {
        cp "$S/src/$1" .
        rbcc "${@:2}" -c "$S/src/$1" -o source.o
        rbcc "${@:2}" -c "$PWD/$1" -o copy.o
    }
    everywhere build "$2" "${@:4}"
    all_agree source.o copy.o
    contains "$(strings "$ONE/out/source.o" | tr -s /)" "${3/\%/./src/$2}"
    contains "$(strings "$ONE/out/copy.o" | tr -s /)" "${3/\%/./build/$2}"
}

lambda_names() {
    put "$TREE/src/name.cc" 'template <class T> const char *name(T) { return __PRETTY_FUNCTION__; }' \
        'const char *lambda() { return name([] {}); }'
    clang_names "$1" name.cc '(lambda at %:2:' -g
}
@test "lambda names: clang" { lambda_names clang; }
@test "lambda names: clang 9" { lambda_names clang-9; }

openmp() {
    put "$TREE/src/team.c" 'void work(void);' 'void team(void) {' '#pragma omp parallel' 'work(); }'
    clang_names "$1" team.c ';%;team;3;' -g -fopenmp
}
@test "OpenMP: clang" { openmp clang; }
@test "OpenMP: clang 9" { openmp clang-9; }

@test "Fortran: gfortran" {
    need gfortran
    put "$TREE/src/unit.f90" 'module unit' contains 'subroutine fault' "open(1, file='none', status='old')" \
        'end subroutine' 'end module'
    put "$TREE/src/main.F90" 'use unit' "print '(a)', __FILE__" 'flush(6)' 'call fault' end
    build() {
        cp "$S/src/main.F90" .
        rbfc -g -c "$S/src/unit.f90"
        rbfc -g "$PWD/main.F90" unit.o -o main
    }
    everywhere build
    all_agree unit.o unit.mod main
    GFORTRAN_ERROR_BACKTRACE=0 run -2 "$ONE/out/main"
    equal "$(tr -s / <<<"${lines[0]}")" ./build/main.F90
    contains "${lines[1]}" 'At line 4 of file ./src/unit.f90'
}

# foreign_objects COMPILER [SOURCE]: the source is in the build directory, unless one in the root is named.
foreign_objects() {
    use RBCC_CC "$1"
    put "$TREE/src/main.c" 'int main(void) { return 0; }'
    build() {
        cp "$S/src/main.c" .
        "$TOOL" -g -c "$PWD/main.c" -o main.o
        rbcc -g main.o -o main
    }
    everywhere build
    holds "$ONE" "$ONE/out/main.o"
    all_agree main
    "$ONE/out/main"
}
@test "foreign objects: gcc" { foreign_objects gcc; }
@test "foreign objects: clang" { foreign_objects clang; }
@test "foreign objects: gcc 7" { foreign_objects gcc-7; }
@test "foreign objects: clang 9" { foreign_objects clang-9; }
@test "foreign objects: tcc" { foreign_objects tcc; }

@test "a root with '=': gcc" { TREE='a=b c' file_macro gcc; }
@test "a root with '=': clang" { TREE='a=b c' file_macro clang; }
@test "a root with '=': gcc 7" { TREE='a=b c' file_macro gcc-7; }
@test "a root with '=': clang 9" { TREE='a=b c' file_macro clang-9; }
@test "a root with '=': tcc" { TREE='a=b c' file_macro tcc; }

coverage_mapping() {
    use RBCC_CC "$1"
    sources
    in_the_root() { enter "$TREE" && objects -fprofile-instr-generate -fcoverage-mapping; }
    twice in_the_root
    agree "$TREE"/{main,made}.o
}
@test "coverage mapping: clang" { coverage_mapping clang; }
@test "coverage mapping: clang 22" { coverage_mapping clang-22; }

@test "coverage mapping: clang 9 keeps the real name, and audit reports it" {
    need clang-9
    put x.c 'int f(void) { return 0; }'
    RBCC_ROOT=$PWD rbcc "$TOOL" -fprofile-instr-generate -fcoverage-mapping -c x.c
    run -1 rbpath audit --root "$PWD" x.o
    contains "$output" __llvm_covmap
}

@test "CTF and BTF: gcc" {
    sources
    build() {
        objects -gctf
        rbcc -g -gbtf -c made.c -o relative.o
    }
    everywhere build
    all_agree main.o made.o relative.o
    contains "$(objdump --ctf "$ONE/out/main.o")" 'name: ./src/main.c'
    lacks /proc/self "$ONE"/out/{main,made,relative}.o
}

source_lines() {
    use RBCC_CC "$1"
    sources
    build() {
        cp made.c "$S/src/filter.c"
        rbcc -target bpf -g -O2 -c "$S/src/filter.c"
        rbcc -target bpf -g -O2 -c made.c
    }
    everywhere build
    all_agree filter.o made.o
    contains "$(readelf -p .BTF "$ONE/out/filter.o")" ./src/filter.c
    holds 'return __FILE__' "$ONE"/out/{filter,made}.o
    lacks /proc/self "$ONE"/out/{filter,made}.o
}
@test "BTF with its source lines: clang" { source_lines clang; }
@test "BTF with its source lines: clang 22" { source_lines clang-22; }

@test "C++ module sources: clang 22" {
    use RBCC_CC clang-22
    build() {
        for extension in cppm cxxm ccm c++m; do
            put "$S/m.$extension" 'export module m;' 'export const char *f() { return __FILE__; }'
            rbcc -std=c++20 -g -c "$S/m.$extension" -o "$extension.o"
        done
    }
    everywhere build
    all_agree {cppm,cxxm,ccm,c++m}.o
}

unity() {
    use RBCC_CC "$1"
    sources
    build() {
        put unity.c '#include "made.c"' "#include \"$S/src/main.c\""
        rbcc -gdwarf-5 "${@}" -MMD -I"$S/include" -c "$PWD/unity.c"
    }
    everywhere build "${@:2}"
    all_agree unity.o
    holds "$ONE/$TREE/src/main.c" "$ONE/out/unity.d"
}
@test "unity builds: clang" { unity clang; }
@test "unity builds: clang 22 with LTO" { unity clang-22 -flto; }
@test "unity builds: gcc with a sanitizer" { unity gcc -fsanitize=undefined; }

@test "a sanitizer's names after LTO are padded" {
    sources
    echo 'int add(int a, int b) { return a + b; }' >>"$TREE/src/main.c"
    everywhere program -flto -fsanitize=undefined -rdynamic
    all_agree main
    holds ////src/main.c "$ONE/out/main"
    lacks /proc/self/fd/1 "$ONE/out/main"
}

@test "bytecode in an archive needs no -flto at the link" {
    sources
    build() {
        rbcc -g -I"$S/include" -c "$S/src/main.c"
        rbcc -g -O2 -flto -c "$PWD/made.c"
        gcc-ar rcsD lib.a made.o
        rbcc -g main.o lib.a -o main
    }
    everywhere build
    all_agree main
    lacks proc/self "$ONE/out/main"
}

@test "objects that are not ELF are padded" {
    use RBCC_CC clang
    put "$TREE/add.c" 'int add(int a, int b) { return a + b; }'
    build() { rbcc --target=x86_64-windows-gnu -mno-incremental-linker-compatible -fsanitize=signed-integer-overflow -c "$S/add.c"; }
    everywhere build
    all_agree add.o
    holds ////add.c "$ONE/out/add.o"
}
