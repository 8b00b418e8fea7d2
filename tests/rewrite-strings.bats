#!/usr/bin/env bats
# Which strings are mapped, which are hidden, and which are only reported.
source "$BATS_TEST_DIRNAME/helpers.bash"

# printing STATEMENTS COMPILER...: makes ./main
printing() {
    put main.c '#include <stdio.h>' '#include <string.h>' "int main(void) { $1 return 0; }"
    "${@:2}" "$PWD/main.c" -o main
}

directory_of() {
    readelf -wi "$1" | sed -n '/DW_AT_comp_dir/ {s/.*: //p; q}'
}

@test "a loaded string is reported and left alone" {
    printing 'puts(__FILE__);' gcc -g
    run -1 rewrite main
    contains "$output" ' .rodata+0x'
    equal "$(./main)" "$PWD/main.c"
    equal "$(directory_of main)" .
}

@test "--strings keeps lengths and shared tails" {
    printing 'fwrite(__FILE__, 1, sizeof __FILE__ - 1, stdout); puts(""); puts("ject/main.c");' gcc -O2
    before=$(./main)
    run -0 rewrite --strings main
    contains "$output" 'does not make builds identical'
    clean main
    after=$(./main)
    equal "${#after}" "${#before}"
    [[ $after == ./*/main.c$'\nject/main.c' ]]
}

@test "--strings --check does not claim to have written" {
    printing 'puts(__FILE__);' gcc
    run -1 rewrite --strings --check main
    [[ $output != *padded* || $output == *'would be padded'* ]]
}

@test "a run path is reported and never padded" {
    printing '' gcc -Wl,-rpath,"$PWD/lib"
    run -1 rewrite --strings main
    contains "$output" 'run path'
    contains "$(readelf -d main)" "[$PWD/lib]"
}

@test "a path that code copies in pieces is not passed as clean" {
    printing 'char copy[99]; strcpy(copy, "/srv/root/f.c"); puts(copy);' gcc -O2
    run rbpath rewrite --map /srv/root=. --strings main
    [[ $status == 1 || $(./main) != /srv/root/* ]]
}

@test "the longest map wins, and only whole components match" {
    put sub/x.c 'int x;'
    (cd sub && gcc -g -c x.c)
    rbpath rewrite --map "$PWD/sub=/inner" --map "$PWD=/outer" -o mapped.o sub/x.o
    equal "$(directory_of mapped.o)" /inner
    run -0 rbpath rewrite --map "$PWD/su=/part" sub/x.o
    equal "$output" ''
}

@test "a map into its own left side is applied once" {
    printing '' gcc -g
    rbpath rewrite --map "$PWD=$PWD/x" main
    rbpath rewrite --map "$PWD=$PWD/x" main
    equal "$(directory_of main)" "$PWD/x"
}

@test "a longer map wins inside another map's target" {
    put x/y/x.c 'int x;'
    (cd x/y && gcc -g -c x.c)
    rbpath rewrite --map "$PWD=$PWD/x" --map "$PWD/x/y=/inner" x/y/x.o
    equal "$(directory_of x/y/x.o)" /inner
}

@test "a directory beside the root is not the root" {
    put "$ROOT - copy/x.c" 'int x;'
    (cd "$ROOT - copy" && gcc -g -c x.c -o "$ROOT/x.o")
    run -1 rewrite x.o
    equal "$(directory_of x.o)" "$ROOT - copy"
    printing "puts(\"$ROOT two/file\");" gcc
    run -1 rewrite --strings main
    equal "$(./main)" "$ROOT two/file"
}

@test "gcc's LTO bytecode is reported" {
    put x.c 'const char *name = __FILE__;'
    gcc -g -flto -c "$PWD/x.c"
    run -1 rewrite x.o
    contains "$output" 'LTO bytecode'
}

@test "a path in appended data is reported" {
    printing '' gcc -g
    echo "$PWD/appended" >>main
    run -1 rewrite main
    contains "$output" "$PWD/appended"
}

@test "a lambda's name in gdb's index is reported" {
    need clang++ gdb-add-index
    put x.cc 'template <class F> int call(F f) { return f(); }' 'int main() { return call([] { return 0; }); }'
    clang++ -g "$PWD/x.cc" -o main
    gdb-add-index main
    run -1 rewrite main
    contains "$output" .gdb_index
}
