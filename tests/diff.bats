#!/usr/bin/env bats
# rbpath diff explains two builds that exist, and each cure that it prints makes them the same.
source "$BATS_TEST_DIRNAME/audit.bash"

# explains KIND WORDS A B
explains() {
    report 1 diff "$3" "$4" && field '[.differences[].causes[].kind] | unique[]' "$1" &&
        contains "$(jq -r '.differences[].causes[].cure' "$WORK/report")" "$2"
}

# at_two_dates COMMAND: ./one and ./two are the command's ./out, from a ./part of another date.
at_two_dates() {
    local side date=1600000000
    for side in one two; do
        put part 'x = 1'
        touch -d "@$((date += 100000))" part
        rm -f out
        SOURCE_DATE_EPOCH=1500000000 sh -ec "$1"
        mv out "$side"
    done
}

# cured_dates WORDS FAULTY CURED
cured_dates() {
    at_two_dates "$2"
    explains date "$1" one two
    at_two_dates "$3"
    report 0 diff one two
}

package() {
    put tree/DEBIAN/control 'Package: x' 'Version: 1' 'Architecture: all' 'Maintainer: x' 'Description: x'
    "$1" -DTEXT=__FILE__ "$PWD/main.c" -o tree/main
    SOURCE_DATE_EPOCH=1500000000 dpkg-deb --root-owner-group --build tree x.deb
}

@test "two packages, down to the string in a member" {
    need dpkg-deb
    text_program
    twice package gcc
    run -1 rbpath diff "$ONE/x.deb" "$TWO/x.deb"
    contains "$output" $'x.deb!data.tar.xz!./main differs\n  file-macro: the value of __FILE__'
    contains "$output" $'cure: build with CC=rbcc\n1 difference'
    twice package rbcc
    run -0 rbpath diff "$ONE/x.deb" "$TWO/x.deb"
    equal "$output" 'identical: 1 file'
}

@test "two trees: contents, modes, links, and what one lacks" {
    put one/same x
    put one/mode x
    cp -a one two
    chmod +x two/mode
    put one/extra x
    put one/list a b
    put two/list b a
    ln -s first one/link
    ln -s second two/link
    report 1 diff one two
    field '.files, (.differences[] | .file, .causes[].kind)' '5 extra missing link text list order mode mode'
}

@test "--root names a directory that does not look like a build's" {
    put one 'prefix=/vault/one/x'
    put two 'prefix=/vault/number-two/x'
    report 1 diff --root /vault/one --root /vault/number-two one two
    causes one other
}

@test "what cannot be compared is an error" {
    mkdir one two
    refuses 'nothing to compare' rbpath diff one two
    refuses 'gone: No such file' rbpath diff Makefile gone
    refuses 'is a directory, and the other is not' rbpath diff Makefile one
    refuses 'expected two files or two directories' rbpath diff Makefile
}

# shellcheck disable=SC2016 # For the inner shell.
@test "dates in archives are cured by the rewriter" {
    need zip cpio
    local packer
    for packer in 'ar rcU out part' 'tar cf out part' 'zip -q - part >out' 'echo part | cpio -o -H newc >out' 'gzip -c part >out'; do
        cured_dates 'rbpath rewrite --archives' "$packer" "$packer; rbpath rewrite --archives out"
    done
}

@test "the date in Python bytecode" {
    need python3
    local compile="python3 -c 'import py_compile; py_compile.compile(\"part\", \"out\")'"
    cured_dates SOURCE_DATE_EPOCH "unset SOURCE_DATE_EPOCH; $compile" "$compile"
}

@test "the date in a Windows program" {
    need x86_64-w64-mingw32-gcc
    put main.c 'int main(void) { return 0; }'
    local link="SOURCE_DATE_EPOCH=\$(date -r part +%s) $TOOL -s main.c -o out.exe"
    cured_dates --no-insert-timestamp "$link; mv out.exe out" "$link -Wl,--no-insert-timestamp; mv out.exe out"
}

@test "a member that differs only in its name" {
    cp Makefile first
    cp Makefile second
    ar rcD one first
    ar rcD two second
    explains member-name 'a fixed name' one two
    field '.differences[].causes[] | .first, .second' 'first second'
}

@test "the same members, packed in another way" {
    seq 5000 >part
    gzip -n1 <part >one
    gzip -n9 <part >two
    explains data 'the same options' one two
}

@test "an unknown cause is called unknown" {
    put one apples
    put two oranges
    run -1 rbpath diff one two
    contains "$output" 'text: different text, of no known cause'
}

@test "swapped digits are no change of order" {
    put one 'port 12'
    put two 'port 21'
    report 1 diff one two
    field '.differences[].causes[].kind' text
}

@test "device nodes differ by their numbers" {
    unshare -Urm true || lacking 'a user namespace'
    put one/node ''
    put two/node ''
    run -1 unshare -Urm sh -c 'mount --bind /dev/null one/node && mount --bind /dev/zero two/node && rbpath diff one two'
    contains "$output" 'device 1, 5'
}

@test "millions of lines that agree are not listed to find the one that differs" {
    need zstd
    yes a | head -c 40M | zstd -qo one.zst
    { yes a | head -c 40M && echo b; } | zstd -qo two.zst
    report 1 diff one.zst two.zst
    field '.differences[].causes[].second' '0x62 at offset 0x2800000'
}

@test "the order of a rewritten .dwo file's strings is the compiler's doing" {
    for side in one two-longer; do
        put "$side/x.c" "$(seq -f 'int name%g;' 50)"
        (cd "$side" && gcc -g -gsplit-dwarf -c "$PWD/x.c" && rbpath rewrite --root "$PWD" x.o x.dwo)
    done
    run -1 rbpath diff one/x.dwo two-longer/x.dwo
    contains "$output" 'build with CC=rbcc: their order follows the path'
    for side in one two-longer; do
        (cd "$side" && RBCC_ROOT=$PWD rbcc gcc -g -gsplit-dwarf -c "$PWD/x.c")
    done
    rbpath diff one/x.dwo two-longer/x.dwo
}

@test "owners, attributes, hard links and the modes of two named files are differences" {
    need fakeroot setfattr
    mkdir a b
    echo same | tee {a,b}/{owned,marked,first} a/second
    ln b/first b/second
    run -1 fakeroot sh -c 'chown 5:5 a/owned; setfattr -n user.note -v yes a/marked
        rbpath diff --json a b'
    equal "$(jq -r '.differences[] | .file + " " + .causes[].kind' <<<"$output" | xargs)" \
        'marked attributes owned owner second hard-link'
    chmod +x a/first
    report 1 diff a/first b/first
    causes first mode
}

@test "another compiler is named first" {
    need clang
    text_program
    gcc -DTEXT='"a"' main.c -o one
    clang -DTEXT='"a"' main.c -o two
    report 1 diff one two
    field '.differences[0].causes[0].kind' compiler
}

@test "members pair up across another compression, in SquashFS, and under any name" {
    need xz mksquashfs
    put a/café one
    put b/café two
    tar -czf a.tar.gz -C a --mtime=@0 café
    tar -cJf b.tar.xz -C b --mtime=@0 café
    report 1 diff a.tar.gz b.tar.xz
    field '.differences[].file' 'a.tar.gz!café'
    for side in a b; do SOURCE_DATE_EPOCH=1 mksquashfs "$side" "$side.img" -quiet; done
    report 1 diff a.img b.img
    contains "$(jq -r '.differences[].file' "$WORK/report")" café
}
