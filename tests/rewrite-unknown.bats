#!/usr/bin/env bats
# What could point at something that moves is either understood or refused.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    debug_project
}

new_clang() {
    need clang-22
    CLANG=$TOOL DUMP=${TOOL%/*}/llvm-dwarfdump
}

# untouched FILE CAUSE
untouched() {
    cp "$1" before
    refuses "$2" rewrite "$1"
    cmp "$1" before
}

@test "CREL relocations keep the debug names" {
    new_clang
    compact() {
        compile_debug next "$CLANG" -Wa,--crel,--allow-experimental-crel
        rewrite next.o
    }
    twice compact
    agree next.o
    contains "$("$DUMP" "$ONE/next.o")" '"second"'
    contains "$("${DUMP%/*}/llvm-readelf" -S "$ONE/next.o")" .crel.debug_str_offsets
}

@test "a name index with parents repeats" {
    new_clang
    put a.cc 'int ext(int); namespace n { struct S { int a; int f(int q) { return a + ext(q); } }; }' \
        'template <class F> int app(F f) { return f(1) + ext(2); }' \
        'int go(int z) { n::S s{z}; return s.f(z) + app([z](int k) { return ext(k + z); }); }'
    indexed() {
        "$CLANG" -g -gpubnames -c "$PWD/a.cc"
        rewrite a.o
    }
    twice indexed
    agree a.o
    contains "$("$DUMP" --debug-names "$ONE/a.o")" DW_IDX_parent
    "$DUMP" --verify --quiet "$ONE/a.o"
}

@test "a statement sequence moves with its line table" {
    new_clang
    for name in main next; do
        compile_debug "$name" "$CLANG" -gdwarf-4 -ffunction-sections -mllvm -emit-func-debug-line-table-offsets
    done
    gcc main.o next.o -o main
    rewrite main
    contains "$("$DUMP" main)" DW_AT_LLVM_stmt_sequence
    "$DUMP" --verify --quiet main
}

@test "objects for LoongArch, SPARC and MIPS with DWARF64" {
    new_clang
    for target in loongarch64-linux-gnu sparcv9-linux-gnu 'mips64el-linux-gnuabi64 -gdwarf64'; do
        # shellcheck disable=SC2086 # A list of words.
        compile_debug next "$CLANG" -fintegrated-as --target=$target
        rewrite next.o
        clean next.o
        contains "$("$DUMP" next.o)" '"second"'
    done
}

@test "a section of an unknown type is refused" {
    put odd.c 'int x;' 'asm(".section .odd,\"\",@0x60000123; .long 0; .text");'
    compile_debug odd gcc
    untouched odd.o 'unknown section type 0x60000123'
}

@test "an unknown attribute that is an offset is refused" {
    gcc -gdwarf-4 -dA -Iinclude -S "$PWD/next.c"
    sed -i 's/\.uleb128 0x10\t# (DW_AT_stmt_list)/.uleb128 0x3f77/' next.s
    gcc -shared next.s -o next.so
    untouched next.so 0x3f77
}

@test "an unknown special member is refused" {
    compile_debug next gcc
    ar rcS libn.a next.o
    printf '%-16s%-12s%-6s%-6s%-8s%-10s`\n%s' '/<ECSYMBOLS>/' 0 0 0 0 4 abcd >>libn.a
    untouched libn.a 'unknown special member'
}

@test "a 64-bit BSD index follows its members" {
    need llvm-ar llvm-nm
    compile_debug main gcc
    compile_debug next gcc
    SYM64_THRESHOLD=0 llvm-ar rcs --format=darwin libn.a main.o next.o
    holds __.SYMDEF_64 libn.a
    rewrite libn.a
    contains "$(llvm-nm --print-armap libn.a)" 'next in next.o'
}

@test "an object with strings that nothing uses, as under -gctf, is rewritten" {
    put e.c 'struct s { int a; }; int f(struct s *p) { return p->a; } int g(void) { return 2; }'
    gcc -g -gctf -c "$PWD/e.c"
    run rewrite e.o
    equal "${lines[0]}" 'e.o: rewritten'
}
