#!/usr/bin/env bats
# rbpath audit reads firmware, disk images, other systems' programs, and all that an archive says.
source "$BATS_TEST_DIRNAME/audit.bash"

# flip FILE OFFSET
flip() {
    python3 -c 'import sys
data = bytearray(open(sys.argv[1], "rb").read())
data[int(sys.argv[2])] ^= 1
open(sys.argv[1], "wb").write(data)' "$@"
}

# noise SEED SIZE
noise() {
    python3 -c 'import random, sys; sys.stdout.buffer.write(random.Random(sys.argv[1]).randbytes(int(sys.argv[2])))' "$@"
}

raw_image() {
    printf '\0\1\2\0%s/src/main.c\0' "$ROOT" >image.bin
}

export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

@test "Intel HEX and S-records, with any line ending and letter case" {
    raw_image
    for format in ihex srec; do
        objcopy -I binary -O "$format" --change-addresses 0x08000000 image.bin stored
        tr -d '\r' <stored >unix
        tr A-F a-f <stored >lower
        { printf '\357\273\277' && sed G stored; } >edited
        for file in stored unix lower edited; do
            finds file-macro "$file"
            field '.findings[] | .member, .offset, .string' "address 0x8000000 4 $ROOT/src/main.c"
        done
    done
}

@test "a firmware record with a bad checksum is an error" {
    echo 'no path here, but enough for two records' >image.bin
    for format in ihex srec; do
        objcopy -I binary -O "$format" image.bin good
        passes good
        sed 's/6E6F/6E6E/' good >bad
        gives_up checksum bad
    done
}

@test "UF2, with a path across two blocks that are stored out of order" {
    need python3
    python3 - "$ROOT" <<'END'
import struct, sys
image = (bytes(250) + sys.argv[1].encode() + b"/main.c").ljust(512, b"\0")
with open("x.uf2", "wb") as out:
    for n in 1, 0:
        head = struct.pack("<8I", 0x0A324655, 0x9E5D5157, 0, 0x2000 + 256 * n, 256, n, 2, 0)
        out.write(head + image[256 * n:][:256].ljust(476, b"\0") + struct.pack("<I", 0x0AB16F30))
END
    lacks "$ROOT" x.uf2
    finds file-macro x.uf2
    field '.findings[] | .member, .offset' 'address 0x2000 250'
}

@test "SquashFS, with each compressor that can be read" {
    need mksquashfs
    hidden_leak
    install -D notes tree/usr/notes
    for compressor in gzip xz zstd lz4 lzma; do
        mksquashfs tree image -noappend -quiet -no-progress -comp "$compressor"
        member usr/notes image
    done
    mksquashfs tree image -noappend -quiet -no-progress -comp lzo
    gives_up SquashFS image
}

@test "a SquashFS image that is cut short is an error" {
    need mksquashfs
    put tree/numbers < <(seq 5000)
    mksquashfs tree image -quiet -no-progress
    passes image
    head -c 2000 image >short
    gives_up SquashFS short
}

@test "ISO and 7-Zip" {
    need xorriso 7z
    hidden_leak
    install -D notes.gz tree/notes.gz
    xorriso -as mkisofs -quiet -r -o x.iso tree
    member notes.gz x.iso
    7z a x.7z notes
    member notes x.7z
    7z a -psecret locked.7z notes
    gives_up locked.7z locked.7z
}

@test "a compressed stream at any offset" {
    need python3 xz zstd bzip2 lz4
    hidden_leak
    for packer in gzip xz zstd bzip2 lz4 'lz4 -l' 'xz -F lzma'; do
        # The second lies where two windows of the reader meet.
        for offset in 77 139262; do
            { noise 1 "$offset" && $packer -c <notes && noise 2 300; } >image
            finds other -v image
            field '.findings[].places[].member | values' "$(printf @0x%x "$offset")"
        done
    done
}

@test "a uImage, a self-extracting script, an AppImage, and a kernel with its initramfs" {
    need mkimage mksquashfs cpio xz
    hidden_leak
    mkimage -A arm -O linux -T kernel -C gzip -d notes.gz uImage
    finds other uImage
    { printf '#!/bin/sh\nexit\n' && tar cz notes; } >installer
    member '@0xf!notes' installer
    install -D notes tree/notes
    mksquashfs tree image -quiet -no-progress
    cat "$(type -P true)" image >x.AppImage
    member "$(printf '@0x%x!notes' "$(stat -Lc %s "$(type -P true)")")" x.AppImage
    { echo kernel && cpio -o -H newc <<<notes | gzip; } | xz >compressed
    { echo setup && cat compressed; } >bzImage
    member '@0x6!@0x7!notes' bzImage
}

@test "a chance magic number is no error, but a stream that breaks off is" {
    need python3
    for magic in '\037\213\010' '\3757zXZ\0' '\050\265\057\375' BZh91AY\&SY hsqs 'PK\3\4' '7z\274\257\047\034'; do
        { noise 3 100 && printf %b "$magic" && noise 4 5000; } >chance
        passes chance
    done
    { echo header && seq 50000 | gzip | head -c 50000; } >short
    gives_up 'short!@0x7' short
}

@test "a bad checksum is an error" {
    need python3 zstd xz
    for packer in gzip:-8 zstd:-2 xz:-30; do
        seq 500 | ${packer%:*} >packed
        passes packed
        flip packed "${packer#*:}"
        gives_up 'packed: ' packed
    done
}

@test "a Windows program, with --root and without" {
    need x86_64-w64-mingw32-gcc
    text_program
    "$TOOL" -DTEXT='"C:\\Users\\ada\\project\\main.c"' main.c -s -o x.exe
    report 1 audit --root 'C:\Users\ada\project' x.exe
    field '.findings[] | .kind, .section' 'file-macro .rdata'
    report 1 audit x.exe
    field '.findings[] | .kind, .section' 'file-macro .rdata'
    passes x.exe
}

@test "Mach-O and WebAssembly, with --root and without" {
    need clang
    put x.c 'const char *where(void) { return "/Users/ada/project/x.c"; }'
    for target in arm64-apple-macos11:__cstring wasm32:data; do
        clang -target "${target%:*}" -c x.c
        report 1 audit --root /Users/ada/project x.o
        field '.findings[] | .kind, .section' "file-macro ${target#*:}"
        report 1 audit x.o
        field '.findings[].kind' file-macro
    done
}

@test "a raw image, without --root" {
    printf '\0\1\2\0/home/ada/project/src/main.c\0' >image.bin
    report 1 audit image.bin
    field '.findings[].kind' file-macro
}

@test "all that an archive says about a member" {
    need zip
    tar cf pax.tar --format=pax --pax-option="comment=$ROOT/x" Makefile
    zip -qz archive.zip Makefile <<<"$ROOT/x"
    zip -qc member.zip Makefile <<<"$ROOT/x"
    gzip pax.tar
    finds archive-metadata pax.tar.gz
    finds other archive.zip
    finds other member.zip
    tar czf owner.tar.gz --owner=/srv/build:5 Makefile
    report 1 audit --root /srv/build owner.tar.gz
}

@test "gzip's name and comment" {
    for flag in '\010' '\020'; do
        { printf '\037\213\010%b\0\0\0\0\0\3%s/x\0' "$flag" "$ROOT" && gzip -n <Makefile | tail -c +11; } >x.gz
        gzip -t x.gz
        finds archive-metadata x.gz
    done
}

@test "the names in a tree" {
    put "stage$ROOT/bin/x" nothing
    finds file-name stage
    field '.findings[].file' "stage$ROOT"
}

@test "a path as an identifier, in any letter case, or escaped" {
    local name=${ROOT//[^A-Za-z0-9]/_}
    for spelling in "x$name" "X${name^^}_H" "${ROOT//\//%2F}%2Fx" "${ROOT//\//%2f}" "${ROOT//\//\\/}\\/x"; do
        put notes "$spelling"
        report 1 audit --root "$ROOT" notes
    done
    put notes "${name}s" "${ROOT//\//%2F}s"
    passes notes
}

@test "holes are skipped, and what follows them is read" {
    need strace
    truncate -s 5G sparse
    echo "$ROOT/x" >>sparse
    report 1 audit --root "$ROOT" sparse
    field '.findings[].offset' $((5 << 30))
    ASAN_OPTIONS=detect_leaks=0 run -1 strace -f -e trace=read -o reads rbpath audit --root "$ROOT" sparse
    rm sparse
    (($(wc -l <reads) < 1000))
}

@test "zstd with a long window" {
    need zstd
    hidden_leak
    zstd --long=30 <notes >long.zst
    finds other long.zst
}

@test "decoders stay within a cap on memory" {
    need xz zstd mksquashfs
    [[ $(ldd "$BIN/rbpath") != *libasan* ]] || export ASAN_OPTIONS=$ASAN_OPTIONS:hard_rss_limit_mb=600:quarantine_size_mb=16
    truncate -s 300M zeros
    { echo header && zstd -qc zeros; } >embedded
    mksquashfs zeros image -quiet -no-progress -no-sparse -comp lz4
    # One byte at each end of the address space.
    put far.hex :0100000041BE :02000004FFFFFC :01FFFF0041C0 :00000001FF
    [[ $ASAN_OPTIONS == *hard_rss* ]] || ulimit -v $((500 << 10))
    passes -j1 far.hex embedded image
    gives_up 'expands past the limit of 10 MiB' --max-size 10M -j1 embedded
    gives_up 'expands past the limit of 10 MiB' --max-size 10M -j1 image
}

@test "compressed debug data is read in a Windows program, and in ELF behind a header" {
    need mkimage x86_64-w64-mingw32-gcc
    local i
    for i in {1..30}; do put "source$i.c" "int number$i;"; done
    put main.c 'int main(void) { return 0; }'
    gcc -g -gz "$ROOT"/*.c -o main
    "$TOOL" -g "$ROOT"/*.c -o main.exe
    x86_64-w64-mingw32-objcopy --compress-debug-sections main.exe
    mkimage -A x86_64 -O linux -T kernel -C none -d main image
    { printf '#!/bin/sh\nexit\n' && tar -c main; } >setup.run
    lacks "$ROOT" main main.exe
    for i in main.exe image setup.run; do finds debug-info "$i"; done
}

@test "a uImage with a bad checksum is an error" {
    need mkimage
    seq 100 >payload
    mkimage -A arm -O linux -T kernel -C none -d payload image
    passes image
    printf x | dd of=image bs=1 seek=70 conv=notrunc
    gives_up 'damaged uImage data: a bad checksum' image
}

@test "what an ISO image holds but does not list is searched" {
    need xorriso
    put tree/README hello
    put tree/boot.img "$ROOT/src/a.c" "$(seq 1000)"
    xorriso -as mkisofs -R -o hidden.iso -b boot.img -no-emul-boot -hide boot.img tree
    finds other hidden.iso
    xorriso -as mkisofs -R -o listed.iso tree
    finds other listed.iso
    field '.findings[] | .member, .count' 'boot.img 1'
}

@test "a damaged first record, S-records after symbols, a cut stream and lzip at an offset" {
    need lzip
    put leak "$ROOT/src/a.c" "$(seq 200)"
    objcopy -I binary -O ihex leak good.hex
    sed '1s/^:10/:11/' good.hex >bad.hex
    gives_up 'record 1 is damaged' bad.hex
    objcopy -I binary -O symbolsrec leak leak.srec
    finds other leak.srec
    { seq 20 && gzip -n <leak | head -c -20; } >cut.bin
    report 2 audit --root "$ROOT" cut.bin
    { seq 20 && lzip <leak; } >lzip.bin
    finds other lzip.bin
}

@test "a root is found where Go's and Rust's strings run on" {
    need go rustc
    put main.go 'package main' 'import "os"' "func main() { os.Chdir(\"$ROOT\") }"
    GOCACHE=$WORK/go go build -trimpath -o from-go main.go
    put main.rs "fn main() { println!(\"{}\", std::path::Path::new(\"$ROOT\").join(\"assets\").display()); }"
    rustc -O main.rs -o from-rust
    report 1 audit --root "$ROOT" from-go
    report 1 audit --root "$ROOT" from-rust
}

@test "a program with a million places is an error, not a long wait" {
    { cat /bin/true && yes /x/y | head -n 1000001; } >many
    run -2 rbpath audit --root /x/y many
    contains "$output" 'the search stopped at the limit of 1000000 places'
}
