#!/usr/bin/env bats
# Plain builds in two directories become the same bytes, and still say the same to other readers.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    debug_project
}

# The entries, files, lines and macros, without the offsets that a rewrite moves.
meaning() {
    llvm-dwarfdump --debug-info --debug-types --debug-line --debug-macro "$1" 2>&1 |
        sed -E "s|$PWD|.|g; s|(\./)+|./|g; s/0x[0-9a-f]{8,}(:|\)| \")/\1/g; /length|ffset|^debug_line|^$/d"
}

# The samples are not optimised, because llvm-dwarfdump 14 can hang on gcc's location expressions.
complaints() {
    { eu-elflint --gnu-ld "$1" || true; timeout 20 llvm-dwarfdump --verify "$1" || echo "error $?"; } 2>&1 |
        grep -acE '^(error|warning|section|invalid)' || true
}

judged_rewrite() {
    local before count
    "$@"
    holds "$PWD" "$OUTPUT"
    before=$(meaning "$OUTPUT") count=$(complaints "$OUTPUT")
    rewrite "$OUTPUT"
    contains "$before" DW_TAG_subprogram
    diff <(echo "$before") <(meaning "$OUTPUT")
    (($(complaints "$OUTPUT") <= count))
    equal "$(rewrite "$OUTPUT")" ''
}

plain_rewrite() {
    "$@"
    rewrite "$OUTPUT"
}

# converges OUTPUT COMMAND...: the judges see the first build, and the second must equal it.
converges() {
    need eu-elflint llvm-dwarfdump
    OUTPUT=$1
    echo "${@:2}"
    twice either_rewrite "${@:2}"
    agree "$OUTPUT"
}

either_rewrite() {
    if [[ $PWD == "$ONE" ]]; then judged_rewrite "$@"; else plain_rewrite "$@"; fi
}

program() {
    converges main build_debug main "$@"
    equal "$("$ONE/main")" 42
}

object() {
    converges next.o compile_debug next "$@"
}

@test "DWARF 2 to 5, and DWARF64" {
    for flag in -gdwarf-{2,3,4,5} -gdwarf64; do
        program gcc "$flag"
    done
}

@test "inline strings shrink, and what follows them moves" {
    need gdb
    program gcc -gdwarf-4 -fno-merge-debug-strings -fdebug-types-section -gpubnames
    program gcc -fno-merge-debug-strings -fuse-ld=gold -Wl,--gdb-index
    cd "$ONE"
    debuggable main
}

@test "clang's string offsets, name index and recorded command line" {
    need clang
    program clang -gpubnames -grecord-command-line -frecord-command-line
    contains "$(llvm-dwarfdump --find=next "$ONE/main")" DW_TAG_subprogram
}

@test "macros that hold the path" {
    with_macro() {
        "${@:2}" -DWHERE="$PWD/x" -undef -nostdinc -g3 -I"$PWD/include" -c "$PWD/next.c" -o "$1"
    }
    converges next.o with_macro next.o gcc
    converges next.o with_macro next.o gcc -gdwarf-3 -gstrict-dwarf
    contains "$(readelf -wm "$ONE/next.o")" 'WHERE ./x'
}

@test "lld and mold" {
    need ld.lld mold
    program gcc -fuse-ld=lld
    program gcc -fuse-ld=mold
}

@test "compressed sections keep their kind" {
    compressed() {
        build_debug main gcc
        objcopy --compress-debug-sections="$1" main
    }
    for kind in zlib:ZLIB zstd:ZSTD zlib-gnu:.zdebug_info; do
        OUTPUT=main
        twice plain_rewrite compressed "${kind%:*}"
        agree main
        contains "$(readelf -tW "$ONE/main")" "${kind#*:}"
        contains "$(readelf -wi "$ONE/main")" ': ./next.c'
    done
}

@test "objects for each machine, with REL and RELA" {
    need clang
    for target in i386 aarch64 arm powerpc riscv64 s390x; do
        object clang --target="$target-linux-gnu" -gdwarf-4
    done
}

@test "a big-endian program still runs" {
    need powerpc-linux-gnu-gcc qemu-ppc
    converges main build_debug main powerpc-linux-gnu-gcc -static -fno-merge-debug-strings
    equal "$(qemu-ppc "$ONE/main")" 42
}

@test "rewritten objects with type units link into a program that gdb reads" {
    need gdb
    objects() {
        compile_debug main gcc -gdwarf-4 -fdebug-types-section -fno-merge-debug-strings
        compile_debug next gcc -fdebug-types-section
        rewrite main.o next.o
        gcc main.o next.o -o main
    }
    twice objects
    agree main.o next.o main
    cd "$ONE"
    debuggable main
}

@test "gcc's LTO marks" {
    OUTPUT=main
    twice plain_rewrite build_debug main gcc -flto
    agree main
    equal "$("$ONE/main")" 42
}

@test "nasm's DWARF, stabs and file symbol" {
    need nasm
    put x.asm 'global f' 'f: ret'
    assemble() {
        nasm -felf64 -g -F "$1" "$PWD/x.asm" -o x.o
        rewrite x.o
    }
    for format in dwarf stabs; do
        twice assemble "$format"
        agree x.o
        contains "$(readelf -sW "$ONE/x.o")" 'ABS ./x.asm'
    done
}

@test "an archive keeps its index and long names, and loses its dates" {
    archive() {
        compile_debug next gcc -gdwarf-4
        mv next.o a-member-with-a-long-name.o
        compile_debug main gcc -gdwarf-4
        ar rcU lib.a a-member-with-a-long-name.o Makefile main.o
        SOURCE_DATE_EPOCH=86400 rewrite lib.a
    }
    twice archive
    agree lib.a
    contains "$(TZ=UTC ar tv "$ONE/lib.a")" 'Jan  2 00:00 1970 a-member-with-a-long-name.o'
    gcc "$ONE/lib.a" -o main
    equal "$(./main)" 42
}

@test "a name with a lambda's place in it" {
    need clang++
    put x.cc 'template <class F> int call(F f) { return f(); }' 'int main() { return call([] { return 0; }); }'
    lambda() {
        clang++ -g -gpubnames "$PWD/x.cc" -o main
    }
    converges main lambda
    contains "$(llvm-dwarfdump --find='call<(lambda at ./x.cc:2:26)>' "$ONE/main")" DW_TAG_subprogram
}

@test "property: any flags and any root give the bytes of a build in another root" {
    local flags root names=(a 'b c' é x.y-1 ++ long-name-of-a-directory)
    local choices=(-gdwarf-{2,3,4,5} -O1 -gz -m32 -fno-merge-debug-strings -fdebug-types-section -gpubnames
        -ffunction-sections -frecord-gcc-switches)
    RANDOM=${REWRITE_SEED:-1}
    for round in {1..12}; do
        flags=()
        for _ in 1 2 3; do
            flags+=("${choices[RANDOM % ${#choices[@]}]}")
        done
        for side in one two; do
            root=$WORK/$round$side/${names[RANDOM % ${#names[@]}]}/${names[RANDOM % ${#names[@]}]}
            echo "$root: ${flags[*]}"
            mkdir -p "$root"
            cp -a "$ROOT/." "$root"
            cd "$root"
            compile_debug next gcc "${flags[@]}"
            rewrite -o "$WORK/$side.o" next.o
        done
        cmp "$WORK/one.o" "$WORK/two.o"
        rewrite --check "$WORK/two.o"
        contains "$(readelf -wi "$WORK/two.o")" ' ./next.c'
    done
}
