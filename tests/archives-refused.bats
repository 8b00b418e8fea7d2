#!/usr/bin/env bats
# What rbpath rewrite --archives cannot make safe stays as it is.
source "$BATS_TEST_DIRNAME/archives.bash"

@test "signed and encrypted archives" {
    need zip
    put a 1
    put META-INF/KEY.SF signature
    tar -czf x.tar.gz a
    touch x.tar.gz.asc
    kept 'signed by x.tar.gz.asc' x.tar.gz
    mv x.tar.gz.asc x.tar.sign
    kept 'signed by x.tar.sign' x.tar.gz
    zip -qr app.jar META-INF a
    kept 'signed, by its member META-INF/KEY.SF' app.jar
    zip -qP word locked.zip a
    kept 'it is encrypted' locked.zip
    touch debian-binary _gpgorigin
    ar rcU x.deb debian-binary _gpgorigin
    kept 'signed, by its member _gpgorigin' x.deb
    { tar -c a && echo signature; } >appended.tar
    kept 'bytes of a kind that is not known follow it' appended.tar
}

@test "damaged archives" {
    need zip cpio
    seq 99999 >a
    tar -czf whole.tgz a
    head -c 9999 whole.tgz >cut.tgz
    kept 'damaged gzip data: it is cut short' cut.tgz
    tar -c a | head -c 9999 >cut.tar
    kept 'damaged tar data: it is cut short' cut.tar
    echo a | cpio --quiet -o -H newc | head -c 9999 >cut.cpio
    kept 'damaged cpio data: it is cut short' cut.cpio
    zip -q x.zip a
    head -c 9999 x.zip >cut.zip
    kept 'no list of members' cut.zip
    printf broken | dd of=x.zip bs=1 seek=999 conv=notrunc status=none
    kept 'a does not match its checksum' x.zip
}

@test "other formats and dialects, with what to do instead" {
    need mksquashfs cpio lz4 zip
    put t/a 1
    mksquashfs t image -quiet -no-progress
    kept 'mksquashfs -all-root' image
    { printf '\xed\xab\xee\xdb' && head -c 200 /dev/zero; } >x.rpm
    kept use_source_date_epoch_as_buildtime x.rpm
    find t | cpio --quiet -o -H bin >binary.cpio
    kept 'pack it as newc or odc' binary.cpio
    tar -c t | lz4 >x.tar.lz4
    kept 'before it is compressed' x.tar.lz4
    tar -g snapshot -cf incremental.tar t
    kept "type 'D', which is a dialect that is not known" incremental.tar
    kept 'not a tar, zip, cpio, ar or gzip file' t/a
    run -0 repack t
}

@test "a list of sums is brought up to date if it is part of the run, and else protects its file" {
    put a 1
    mkdir -p dist/sub
    tar -cf 'dist/x y.tar' a
    tar -czf dist/sub/z.tgz a
    cd dist
    sha256sum 'x y.tar' sub/z.tgz | sed 's/$/\r/' >SHA256SUMS
    sha512sum --tag 'x y.tar' SHA256SUMS >checksums.txt
    md5sum <sub/z.tgz | cut -c1-32 | tr a-f A-F >sub/z.tgz.md5
    kept 'has its sum; name that list too' 'x y.tar'
    repack .
    settled .
    tr -d '\r' <SHA256SUMS | sha256sum -c
    sha512sum -c checksums.txt
    equal "$(<sub/z.tgz.md5)" "$(md5sum <sub/z.tgz | cut -c1-32 | tr a-f A-F)"
}

@test "a list that is signed, or of an unknown kind, protects its file even in the run" {
    put a 1
    tar -cf x.tar a
    sha256sum x.tar >SHA256SUMS
    touch SHA256SUMS.asc
    refuses 'that list is signed' repack .
    sha256sum -c SHA256SUMS
    rm SHA256SUMS*
    b2sum x.tar >B2SUMS
    refuses 'of a kind that is not known' repack .
    b2sum -c B2SUMS
}

@test "a zip that claims to expand past the limit is refused at once" {
    need python3
    python3 -c 'import zipfile
with zipfile.ZipFile("bomb.zip", "w") as z:
    z.writestr("a", "a")
    z.filelist[0].file_size = 1 << 40'
    kept 'expands past the limit of 16 GiB' bomb.zip
}

@test "a full disk leaves the old archive" {
    seq 9999 >a
    tar -cf x.tar a
    cp x.tar was
    run -2 bash -c 'ulimit -f 8; exec rbpath rewrite --archives x.tar'
    contains "$output" 'File too large'
    cmp x.tar was
    equal "$(echo *)" 'a was x.tar'
}

@test "sums under other names, and sums and signatures of a symbolic link, count too" {
    put a 1
    tar -cf x.tar a
    ln -s x.tar latest.tar
    touch x.tar.asc
    kept 'x.tar.asc' latest.tar
    rm x.tar.asc
    sha256sum x.tar latest.tar >SHASUMS256.txt
    sha256sum <x.tar >x.tar.sha256
    repack .
    sha256sum -c SHASUMS256.txt
    sha256sum -c x.tar.sha256 <x.tar
}

@test "an owner's number that does not fit" {
    need python3
    python3 - <<'END'
import struct, zipfile
member = zipfile.ZipInfo("a")
member.extra = struct.pack("<HHBBQBQ", 0x7875, 19, 1, 8, 1 << 40, 8, 0)
with zipfile.ZipFile("x.zip", "w") as archive:
    archive.writestr(member, "1")
END
    kept "a member's owner has a number that no system allows" x.zip
}

@test "a new archive that another reader finds changed does not replace the old" {
    need cpio
    put a 1
    ln a b
    ln -s a c
    printf '%s\n' a b c | cpio --quiet -oL -H newc >x.cpio
    kept 'the new archive would not hold what the old one does' x.cpio
}

@test "compressed data that does not read back does not replace the old" {
    put a 1
    tar -czf x.tgz a
    put broken.c 'unsigned libdeflate_crc32(void) { return 1; }'
    gcc -shared -fPIC broken.c -o broken.so
    LD_PRELOAD=$PWD/broken.so kept 'the new gzip data would not hold what it should' x.tgz
}

@test "bytes between the members of a zip file are not dropped" {
    need /usr/bin/python3
    /usr/bin/python3 -c 'import zipfile
with zipfile.ZipFile("x.zip", "w") as z:
    z.writestr("a", "1"); z.fp.write(b"hidden" * 9); z.start_dir = z.fp.tell(); z.writestr("b", "2")'
    kept 'it has bytes that belong to no member' x.zip
}
