#!/usr/bin/env bats
# "Clean" means that every byte was read: what can be opened is opened, and what cannot is an error.
source "$BATS_TEST_DIRNAME/audit.bash"

# ./plain has the path in the middle of bytes that compress well.
plain_leak() {
    { seq 3000 && printf '\0%s/main.c\0' "$ROOT" && seq 3000; } >plain
}

found_in() {
    lacks "$ROOT" "$1" && report 1 audit --root "$ROOT" "$1"
}

@test "a zlib stream is opened at any level, alone or among other bytes" {
    need python3
    plain_leak
    python3 -c 'import zlib
for level in 1, 4, 6, 9:
    packed = zlib.compress(open("plain", "rb").read(), level)
    open(f"alone{level}.z", "wb").write(packed)
    open(f"inside{level}.z", "wb").write(b"\1\2\3\0" * 9 + packed + b"\0tail")'
    for file in *.z; do found_in "$file"; done
}

@test "lzma is opened with any properties, in a uImage too" {
    need xz mkimage
    plain_leak
    for properties in lc=1,lp=2,pb=2 lc=0,lp=0,pb=0 lc=4,lp=0,pb=4; do
        xz --format=lzma --lzma1="$properties" <plain >kernel
        mkimage -A mips -O linux -T kernel -C lzma -a 0 -e 0 -d kernel image
        found_in kernel
        found_in image
    done
}

@test "compress is opened at any width" {
    need compress
    plain_leak
    for width in 10 12 16; do
        compress -b "$width" <plain >packed
        found_in packed
    done
}

@test "Intel HEX is read with a title, and without line ends" {
    plain_leak
    objcopy -I binary -O ihex plain image
    cat <(echo 'Firmware 1.2') image >titled
    tr -d '\r\n' <image >joined
    found_in titled
    found_in joined
}

@test "a member whose header is damaged is never clean" {
    need cpio
    plain_leak
    gzip -n plain
    put first hello
    put last bye
    printf '%s\n' first plain.gz last | cpio -o -H newc --quiet >x.cpio
    printf X | dd of=x.cpio bs=1 seek="$(grep -abo 070701 x.cpio | sed -n '2s/:.*//p')" conv=notrunc
    gives_up x.cpio x.cpio
}

@test "a path is found where roff escaped it, or a help text folded it" {
    put page.1 'Usage: /home/ada/peek\-1.0/peek'
    put help.txt '  --themes DIR  (default: /home/ada/peek-' '                1.0/themes)'
    report 1 audit --root /home/ada/peek-1.0 page.1 help.txt
    field '.findings[].file' 'page.1 help.txt'
}

@test "without --root, a #! line into a builder's home is found" {
    put tool '#!/home/ada/work/venv/bin/python' 'print(1)'
    put fine '#!/usr/bin/python3' 'print(1)'
    report 1 audit tool fine
    field '.findings[] | .file, .kind' 'tool interpreter'
}

@test "--write-baseline replaces no other file" {
    put notes "$ROOT/x"
    put precious 'keep me'
    refuses 'is not a baseline' rbpath audit --root "$ROOT" --write-baseline precious notes
    equal "$(<precious)" 'keep me'
}

@test "SARIF gives each result a region" {
    put notes one two "$ROOT/x"
    run -1 --separate-stderr rbpath audit --sarif --root "$ROOT" notes
    equal "$(jq '.runs[0].results[0].locations[0].physicalLocation.region.startLine' <<<"$output")" 3
}

@test "lzma that starts with zeros or has an odd dictionary is read, and a cut zlib file is an error" {
    need python3
    python3 -c 'import lzma, sys, zlib
text = bytes(9000) + sys.argv[1].encode() + b"/x\n"
open("odd.lzma", "wb").write(lzma.compress(text, lzma.FORMAT_ALONE, filters=[dict(id=lzma.FILTER_LZMA1, lc=1, lp=2, dict_size=5000000)]))
open("cut.z", "wb").write(zlib.compress(b"".join(b"%d\n" % i for i in range(50000)))[:-999])' "$ROOT"
    report 1 audit --root "$ROOT" odd.lzma
    gives_up 'cut short' cut.z
}
