#!/usr/bin/env bats
# rbpath audit looks inside packages, within limits, and never calls clean what it could not read.
source "$BATS_TEST_DIRNAME/audit.bash"

@test "compressed files" {
    need xz zstd bzip2 lz4 lzip
    hidden_leak
    for packer in gzip xz zstd bzip2 lz4 'lz4 -l' lzip 'xz -F lzma'; do
        $packer -c <notes >packed
        finds other packed
    done
}

@test "lzma at any level, and zstd that starts with a skippable frame" {
    need xz pzstd
    hidden_leak
    for packer in 'xz -F lzma -0' 'xz -F lzma -7' 'pzstd -q'; do
        $packer -c <notes >packed
        finds other packed
    done
}

@test "tar, zip, cpio and ar, nested" {
    need zip cpio
    hidden_leak
    ar rc a.a notes.gz
    echo a.a | cpio --quiet -o -H newc >b.cpio
    zip -q c.zip b.cpio
    tar czf d.tgz c.zip
    member 'c.zip!b.cpio!a.a!notes.gz' d.tgz
}

@test "the old formats of tar and cpio" {
    need cpio
    hidden_leak
    tar --format=v7 -cf old notes.gz
    member notes.gz old
    for format in odc crc bin; do
        echo notes.gz | cpio --quiet -o -H $format >old
        member notes.gz old
    done
}

@test "a zip file after a prefix" {
    need zip
    hidden_leak
    zip -q plain.zip notes
    for prefix in 'JM\1\0' '#!/usr/bin/env python3\n'; do
        { printf %b "$prefix" && cat plain.zip; } >prefixed
        member notes prefixed
    done
}

@test "deb" {
    need dpkg-deb
    hidden_leak
    put tree/DEBIAN/control 'Package: x' 'Version: 1' 'Architecture: all' 'Maintainer: x' 'Description: x'
    chmod 755 tree/DEBIAN
    cp notes.gz tree
    dpkg-deb -Zxz -z1 -b tree x.deb
    member 'data.tar.xz!./notes.gz' x.deb
}

@test "rpm" {
    need rpmbuild
    hidden_leak
    put x.spec 'Name: x' 'Version: 1' 'Release: 1' 'Summary: x' 'License: MIT' 'BuildArch: noarch' '%description' \
        '%install' 'mkdir -p %{buildroot}' 'cp %{notes} %{buildroot}' '%files' /notes.gz
    rpmbuild --quiet -bb -D "_topdir $WORK/rpm" -D "_tmppath $TMPDIR" -D "notes $ROOT/notes.gz" \
        -D '__os_install_post %{nil}' x.spec
    member ./notes.gz "$WORK"/rpm/RPMS/noarch/x-1-1.noarch.rpm
}

@test "the names and link targets of members" {
    ln -s "$ROOT/gone" link
    tar cf links.tar link
    finds symlink links.tar
    tar cf names.tar -C / "${ROOT#/}/Makefile"
    finds member-name names.tar
    tar cf top.tar -C / --transform 's,^,calc-1.0/,' "${ROOT#/}/Makefile"
    finds member-name top.tar
    tar cf source.tar --transform 's,^,calc-1.0/src/,' Makefile
    rbpath audit --root /src source.tar
}

@test "what follows the end of an archive or a stream" {
    need cpio
    hidden_leak
    { echo Makefile | cpio --quiet -o -H newc && echo notes | cpio --quiet -o -H newc | gzip; } >initrd
    finds other initrd
    { gzip <Makefile && cat notes; } >trailer.gz
    finds other trailer.gz
}

@test "an archive's comments, attributes and hard links" {
    need zip
    ln Makefile again
    tar -P --transform "s,^,$ROOT/,RS" -cf hard.tar Makefile again
    tar --format=pax --pax-option "SCHILY.xattr.user.origin:=$ROOT/x" -cf pax.tar Makefile
    echo "$ROOT/x" | zip -qz comment.zip Makefile
    for file in hard.tar pax.tar comment.zip; do
        holds "$ROOT" $file
        report 1 audit --root "$ROOT" $file
    done
}

@test "a zip member's name in UTF-8" {
    need python3
    hidden_leak
    mv notes é
    LC_ALL=C.UTF-8 python3 -m zipfile -c x.zip é
    member é x.zip
}

@test "empty containers are clean" {
    ar rc empty.a
    tar cf empty.tar -T /dev/null
    gzip </dev/null >empty.gz
    touch empty
    passes empty*
}

@test "damaged and missing files give status 2, and the rest is audited" {
    hidden_leak
    put x.c 'int x;'
    gcc -c x.c
    head -c 100 notes.gz >cut.gz
    head -c 200 x.o >cut.o
    printf 'BC\300\336\377\377\377\377' >cut.bc
    tar cf mixed.tar cut.o notes.gz
    gives_up 'mixed.tar!cut.o' cut.gz cut.o cut.bc gone mixed.tar
    field '.errors[] | split(":")[0]' 'cut.gz cut.o cut.bc gone mixed.tar!cut.o'
    field '.findings[] | select(.file == "mixed.tar").member' notes.gz
}

@test "what cannot be opened is not called clean" {
    need zip
    zip -q -P secret locked.zip Makefile
    gives_up 'locked.zip!Makefile' locked.zip
    printf '7z\274\257\047\034' >x.7z
    gives_up 'damaged 7-Zip data' x.7z
    printf 'Rar!\032\007\000' >x.rar
    gives_up 'cannot look inside a RAR file' x.rar
}

@test "the limit on nesting" {
    hidden_leak
    mv notes nested
    for depth in {1..17}; do
        tar cf next nested
        mv next nested
        ((depth != 16)) || finds other nested
    done
    gives_up 'limit of 16 levels' nested
}

@test "the limit on expanded size" {
    head -c 3M /dev/zero | gzip -1 >zeros.gz
    passes --max-size 4M zeros.gz
    gives_up --max-size --max-size 2M zeros.gz
    truncate -s 17G sparse
    tar cSf sparse.tar sparse
    rm sparse
    gives_up 'limit of 16384 MiB' sparse.tar
}

@test "the limit on expanded size holds for compressed sections" {
    put x.c 'int x;'
    gcc -c x.c
    truncate -s 3M zeros
    objcopy --add-section .debug_str=zeros x.o
    objcopy --compress-debug-sections x.o
    gives_up --max-size --max-size 2M x.o
}
