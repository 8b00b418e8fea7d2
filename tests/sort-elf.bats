#!/usr/bin/env bats
# rbpath sort on programs, libraries, objects and archives.
source "$BATS_TEST_DIRNAME/sort.bash"

ROWS='{"d", 4}, {"b", 2}, {"e", 5}, {"a", 1}, {"c", 3}, {0}'
SORTED='a1 b2 c3 d4 e5 '

# sorts_program RUNNER COMPILER...
sorts_program() {
    "${@:2}" pmu-events.c list.c -o list
    run -1 rbpath sort --check list
    rbpath sort list
    lists "$1" ./list
}

# walks_constant RUNNER COMPILER...: the optimiser copies the first row into the loop.
walks_constant() {
    table "static const struct row words[] = {$ROWS};" 'int printf(const char *, ...);' 'int main(void) {' \
        'for (const struct row *row = words; row->name; row++) printf("%s%d ", row->name, row->value); }'
    "${@:2}" -g -O2 table.c -o main
    untouched 'holds code' sort_words main
    equal "$("$1" ./main)" 'd4 b2 e5 a1 c3 '
}

on_aarch64() {
    qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"
}

on_powerpc() {
    qemu-ppc -L /usr/powerpc-linux-gnu "$@"
}

@test "programs list their rows in order: PIE or not, with DWARF or without" {
    events_project 1
    sorts_program env gcc -g -fPIE -pie
    sorts_program env gcc -O2 -fno-PIE -no-pie
    sorts_program env gcc -O2 -g -Wl,--emit-relocs
}

@test "packed relocations move with their rows" {
    need clang ld.lld
    events_project 1
    sorts_program env clang -O2 -fuse-ld=lld -Wl,--pack-dyn-relocs=none
    sorts_program env gcc -g -Wl,-z,pack-relative-relocs
    contains "$(readelf -S list)" RELR
}

@test "AArch64 and PowerPC programs run" {
    need aarch64-linux-gnu-gcc qemu-aarch64 powerpc-linux-gnu-gcc qemu-ppc
    events_project 1
    sorts_program on_aarch64 aarch64-linux-gnu-gcc -g -O2
    sorts_program on_powerpc powerpc-linux-gnu-gcc -g -O2
}

@test "i386, Arm and RISC-V objects and programs run" {
    need clang ld.lld qemu-i386 qemu-arm qemu-riscv64
    local machine leave flags
    table "struct row words[] = {$ROWS};"
    # There is no C library, so the exit status is the verdict.
    while read -r machine leave; do
        put start.c 'extern struct row { const char *name; int value; } words[];' 'void _start(void) {' \
            'int n = 0; while (words[n].name && words[n].name[0] == 97 + n && words[n].value == n + 1) n++;' \
            "$leave }"
        flags=(--target="$machine-linux-gnu" -gdwarf-4 -fno-PIC)
        [[ $machine != riscv64 ]] || flags+=(-mno-relax)
        clang "${flags[@]}" -c table.c start.c
        ld.lld table.o start.o -o late
        run -0 "qemu-$machine" late
        sort_words table.o late
        ld.lld table.o start.o -o early
        run -5 "qemu-$machine" late
        run -5 "qemu-$machine" early
    done <<'END'
i386 __asm__("int $0x80" : : "a"(1), "b"(n));
arm __asm__("mov r0, %0; mov r7, #1; svc 0" : : "r"(n) : "r0");
riscv64 __asm__("mv a0, %0; li a7, 93; ecall" : : "r"(n) : "a0");
END
}

@test "objects of two orders become the same bytes" {
    need clang
    events_project 0
    for compiler in gcc 'gcc -O2' 'gcc -m32' clang 'clang --target=s390x-linux-gnu' 'clang --target=arm-linux-gnu'; do
        for seed in 1 2; do
            events "$seed" >pmu-events.c
            $compiler -c pmu-events.c -o "$seed.o"
        done
        run ! cmp -s 1.o 2.o
        rbpath sort 1.o 2.o
        cmp 1.o 2.o
    done
}

@test "an archive's member is sorted, and links" {
    events_project 1
    gcc -g -O2 -c pmu-events.c
    ar rc libevents.a pmu-events.o
    rbpath sort libevents.a
    gcc list.c libevents.a -o list
    lists ./list
}

@test "a stripped library is sorted by offset, with pointers to symbols" {
    words '{b, 2}, {"c", 3}, {a, 1}, {0}'
    sed -i '1a const char a[] = "a", b[] = "b";' table.c
    gcc -s -shared -fPIC table.c -o libwords.so
    gcc show.c ./libwords.so -o show
    untouched 'give --row-size and --key-offset' sort_words libwords.so
    rbpath sort --table '^words$' --row-size 16 --key-offset 8:i32 libwords.so
    equal "$(./show)" 'a1 b2 c3 '
}

@test "rows without pointers give equal programs, with a new build ID" {
    local rows id
    for rows in '1, 2, 3' '3, 1, 2'; do
        put numbers.c "short numbers[] = {$rows};"
        put use.c 'extern short numbers[];' 'int main(int n, char **v) { return numbers[n - 1] + !v; }'
        gcc -g -Wl,--build-id numbers.c use.c -o "from${rows:0:1}"
    done
    id=$(build_id from3)
    rbpath sort --table '^numbers$' --key 1 from1 from3
    cmp from1 from3
    [[ $(build_id from3) != "$id" ]]
    run -1 ./from3
    rbpath sort --table '^numbers$' --key 1 -o again from3
    cmp again from3
}

@test "the layout comes from each version of gcc's DWARF" {
    words "$ROWS"
    gcc -c show.c
    for flag in -gdwarf-2 -gdwarf-4 -gdwarf-5 '-g -gz'; do
        # shellcheck disable=SC2086 # One or two flags.
        gcc $flag table.c show.o -o show
        sort_words show
        equal "$(./show)" "$SORTED"
    done
}

@test "the layout comes from clang's DWARF 5" {
    need clang
    words "$ROWS"
    clang -gdwarf-5 table.c show.c -o show
    sort_words show
    equal "$(./show)" "$SORTED"
}

@test "a table in a namespace is found, and one in a function is refused" {
    need g++ clang
    table "namespace space { row words[] = {$ROWS}; }"
    g++ -g -c table.c
    run -1 sort_words --check table.o
    table "void *f(void) { static struct row words[] = {$ROWS}; return words; }"
    clang -gdwarf-4 -c table.c
    untouched 'holds code' sort_words table.o
}

@test "a matching variable that is no array is passed over" {
    words "$ROWS" 'int words_count = 5;'
    gcc -g table.c show.c -o show
    rbpath sort --table '^words' --key name show
    equal "$(./show)" "$SORTED"
}

@test "a terminator before unused rows stays last" {
    words '{"b", 2}, {"a", 1}, {0, -1}'
    sed -i 's/words\[\]/words[8]/' table.c
    gcc -g table.c show.c -o show
    sort_words show
    equal "$(./show)" 'a1 b2 '
}

@test "literals in an object keep their trailing zeros" {
    put table.c 'struct { const char *name, *bytes; } words[] = {' \
        '{"b", "q\0\0\0\0\0\0\0\0"}, {"a", "xz"}, {"c", "r\0\0\0\0\0\0\0\0"}, {0}};'
    put check.c 'extern struct { const char *name, *bytes; } words[];' \
        'int main(void) { return words[1].bytes[8] || words[2].bytes[8] || *words[0].name != 97; }'
    gcc -g -c table.c
    sort_words table.o
    gcc table.o check.c -o check
    ./check
}

@test "a pointer into the middle is refused" {
    words "$ROWS" 'struct row *third = &words[2];'
    gcc -g -c table.c
    untouched 'at row 3' sort_words table.o
    gcc -g table.o show.c -o show
    untouched 'at row 3' sort_words show
    gcc -g -fno-PIE -no-pie table.c show.c -o show
    untouched 'at row 3' sort_words show
}

@test "a first row that is compiled in is not lost on x86-64" {
    walks_constant env gcc
}

@test "a first row that is compiled in is not lost on AArch64" {
    need aarch64-linux-gnu-gcc qemu-aarch64
    walks_constant on_aarch64 aarch64-linux-gnu-gcc
}

@test "a first row that is compiled in is not lost on PowerPC" {
    need powerpc-linux-gnu-gcc qemu-ppc
    walks_constant on_powerpc powerpc-linux-gnu-gcc
}

@test "a layout in doubt is refused" {
    words "$ROWS"
    gcc -g table.c show.c -o debug
    gcc table.c show.c -o plain
    gcc -s table.c show.c -o stripped
    untouched "no field 'nmae', only name, value" rbpath sort --table words --key nmae debug
    untouched 'a row has 16 bytes, not 32' rbpath sort --table words --row-size 32 --key-offset 0 debug
    untouched 'not a whole number of rows' rbpath sort --table words --row-size 40 --key-offset 0 plain
    untouched 'layout is in doubt' rbpath sort --table words --row-size 16 --key-offset 8 plain
    untouched 'it is stripped' sort_words stripped
}

@test "rewrite --sort removes the path and sorts" {
    events_project 1
    gcc -g "$PWD/pmu-events.c" list.c -o list
    rewrite -o unsorted list
    run -1 rbpath sort --check unsorted
    rewrite --sort list
    clean list
    lists ./list
}

@test "a constant in a section of its own is not taken for a variable" {
    table "const struct row words[] __attribute__((section(\"commands\"))) = {$ROWS};" 'int main(void) { return words[0].value; }'
    gcc -O2 table.c -o main
    untouched 'no DWARF shows' rbpath sort --table '^words$' --row-size 16 --key-offset 0 main
}
