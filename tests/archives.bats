#!/usr/bin/env bats
# rbpath rewrite --archives changes how members are described, never what they hold.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/archives.bash"

@test "a tar gets the epoch, no builder, no umask and the order of names" {
    put t/b two
    put t/a/x one
    put t/a.c three
    chmod -R g+w t
    touch -d @1000 t/b
    tar cf x.tar t/b t/a.c t/a
    run -0 repack x.tar
    equal "$output" 'x.tar: rewritten'
    equal "$(tar --full-time -tvf x.tar | awk '{print $1, $2, $4, $5, $6}')" 'drwxr-xr-x 0/0 2023-11-14 22:13:20 t/a/
-rw-r--r-- 0/0 2023-11-14 22:13:20 t/a/x
-rw-r--r-- 0/0 2023-11-14 22:13:20 t/a.c
-rw-r--r-- 0/0 2023-11-14 22:13:20 t/b'
    settled x.tar
}

@test "links, namesakes, odd names, attributes and sparse files come back from each dialect" {
    need setfattr bsdtar
    local packer long
    long=t/$(printf 'd%.0s' {1..90})/$(printf 'caf\xe9 \n%0150d' 1)
    put "$long" odd
    put t/z linked
    ln t/z t/a
    ln "$long" t/short
    ln -s "$long" t/link
    truncate -s 50M t/sparse
    for i in {1..40}; do echo x | dd of=t/sparse bs=1M seek="$i" conv=notrunc status=none; done
    ln t/sparse t/also-sparse
    setfattr -n user.k -v v t/z
    for packer in 'tar -S --format=gnu' 'tar -S --xattrs' 'tar --xattrs --sparse-version=0.0' 'tar --xattrs --sparse-version=0.1' bsdtar; do
        rm -rf front back x.tar
        put t/twice first
        $packer -cf x.tar t/z t/sparse t 2>/dev/null
        put t/twice second
        $packer -rf x.tar t/twice
        mkdir front
        tar -C front -xf x.tar 2>/dev/null
        repack x.tar
        settled x.tar
        (($(stat -c %s x.tar) < 1000000))
        mkdir back
        tar --xattrs -C back -xf x.tar
        equal "$(describe back)" "$(describe front)"
        diff -r --no-dereference back/t t
        [[ $packer == *gnu ]] || equal "$(getfattr --only-values -n user.k back/t/a)" v
    done
}

@test "owners, special bits and devices that were set on purpose stay" {
    need fakeroot cpio zip
    fakeroot sh -ec 'mkdir -p fs/tmp; touch fs/shadow fs/su fs/far; mknod -m 666 fs/null c 1 3
        chown 0:42 fs/shadow; chown 3000000:7 fs/far; chmod 4775 fs/su; chmod 1777 fs/tmp
        tar -cf fs.tar fs; tar --format=pax -cf fs.pax fs; find fs | cpio --quiet -o -H newc >fs.cpio; zip -q fs.zip fs/far'
    repack fs.*
    for list in "$(tar --numeric-owner -tvf fs.tar)" "$(tar --numeric-owner -tvf fs.pax)" "$(cpio --quiet -ntv <fs.cpio)"; do
        for wanted in '0[ /]*42 .*shadow' '3000000[ /]*7 .*far' '^-rwsrwxr-x.*su' '^drwxrwxrwt' '^crw-rw-rw-.* 1, *3 '; do
            grep -q -e "$wanted" <<<"$list" || fail "no $wanted in $list"
        done
    done
    contains "$(zipinfo -v fs.zip)" 'c0 c6 2d 00'
}

@test "the order stays where another would unpack to a different tree" {
    mkdir -p t/z
    ln -s z t/link
    put t/z/file through
    tar -cf x.tar --no-recursion t t/z t/link t/link/file
    repack x.tar
    equal "$(tar -tf x.tar | xargs)" 't/ t/z/ t/link t/link/file'
    put t/b old
    ln t/b t/c
    tar -cf y.tar t/b t/c
    rm t/b
    put t/b new
    tar -rf y.tar t/b
    repack y.tar
    mkdir back
    tar -C back -xf y.tar
    equal "$(cat back/t/b back/t/c | xargs)" 'new old'
}

@test "git's commit stays in a tar that git wrote" {
    need git
    put a 1
    git init -q
    git add a
    git -c user.name=n -c user.email=n@example.org commit -qm m
    git archive -o x.tar HEAD
    repack x.tar
    equal "$(git get-tar-commit-id <x.tar)" "$(git rev-parse HEAD)"
}

@test "each compression stays, and the result does not depend on the old compressor or the threads" {
    need xz zstd bzip2
    seq 3000000 >numbers
    tar -cf x.tar numbers
    gzip -c x.tar >a.gz
    { head -c 5000 x.tar | gzip && tail -c +5001 x.tar | gzip; } >b.gz
    xz -0 -C crc32 -T2 -c x.tar >a.xz
    zstd -qc x.tar >a.zst
    bzip2 -1 -c x.tar >a.bz2
    repack -j1 a.gz a.xz
    repack -j4 b.gz a.zst a.bz2 x.tar
    cmp a.gz b.gz
    gzip -dc a.gz | cmp - x.tar
    xz -dc --memlimit=1MiB a.xz | cmp - x.tar
    zstd -dc a.zst | cmp - x.tar
    bzip2 -dc a.bz2 | cmp - x.tar
    contains "$(xz -l a.xz)" CRC32
}

@test "a gzip file loses its name and date, and an archive inside another is content" {
    need zip
    put page.1 text
    gzip -k page.1
    tar -czf inner.tgz page.1
    zip -q outer.zip inner.tgz
    repack page.1.gz outer.zip
    cmp page.1.gz <(gzip -n <page.1)
    cmp inner.tgz <(unzip -p outer.zip)
}

@test "an initrd keeps its parts, compressed or not, and its hard links" {
    need cpio xz
    put early/microcode m
    put main/z z
    ln main/z main/a
    pack() { (cd "$1" && find . | sort -r | cpio --quiet -o -H "$2"); }
    { pack early newc && pack main crc | xz -C crc32; } >initrd
    pack main odc >old.cpio
    repack initrd old.cpio
    settled initrd old.cpio
    equal "$(cpio --quiet -t <initrd | xargs)" '. microcode'
    mkdir back old
    tail -c +513 initrd | xz -d | cpio --quiet -D back -id
    cpio --quiet -D old -id <old.cpio
    equal "$(describe back)$(describe old)" "$(describe main)$(describe main)"
}

@test "a jar runs, and a book keeps its mark" {
    need zip jar javac
    put A.java 'public class A { public static void main(String[] a) { System.out.println(42); } }'
    javac A.java
    jar cfe app.jar A A.class
    { printf '#!/bin/sh\nexec java -jar "$0"\n' && cat app.jar; } >app
    cp app adjusted
    zip -qA adjusted
    printf application/epub+zip >mimetype
    zip -q0X book mimetype
    zip -q book A.java
    repack app.jar app adjusted book.zip
    equal "$(java -jar app.jar) $(sh app) $(sh adjusted)" '42 42 42'
    unzip -tq adjusted
    equal "$(unzip -Z1 app.jar | xargs)" 'META-INF/ META-INF/MANIFEST.MF A.class'
    equal "$(head -c 58 book.zip | tail -c 28)" mimetypeapplication/epub+zip
}

@test "zip64 and streamed zip files stay whole" {
    need zip python3
    put a 1
    zip -qfz forced.zip a
    zip -q - a | cat >streamed.zip
    python3 -c 'import zipfile
with zipfile.ZipFile("many.zip", "w") as z:
    for i in range(70000, 0, -1): z.writestr(str(i), str(i))'
    repack ./*.zip
    settled ./*.zip
    for file in *.zip; do unzip -tq "$file"; done
    equal "$(unzip -Z1 many.zip | wc -l) $(unzip -p many.zip 69999)" '70000 69999'
}

@test "pip installs a wheel and an sdist" {
    need /usr/bin/python3
    put zed.py 'VALUE = 7'
    put setup.py 'import setuptools; setuptools.setup(name="tiny", version="1", py_modules=["zed"])'
    /usr/bin/python3 setup.py -q sdist bdist_wheel 2>/dev/null
    repack dist
    equal "$(unzip -Z1 dist/*.whl | sed -n '1p;$p' | xargs)" 'zed.py tiny-1.dist-info/RECORD'
    for file in dist/*; do
        rm -rf site
        /usr/bin/python3 -m pip install -q --no-index --no-build-isolation --target site "$file"
        cmp site/zed.py zed.py
    done
}

@test "dpkg installs a package, whose links still come last" {
    need dpkg-deb fakeroot
    put pkg/DEBIAN/control 'Package: x' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: x'
    put pkg/opt/z 1
    ln -s z pkg/opt/a
    for kind in none gzip xz zstd; do
        SOURCE_DATE_EPOCH=5 dpkg-deb -Z"$kind" -b pkg one.deb
        SOURCE_DATE_EPOCH=9 dpkg-deb -Z"$kind" -b pkg two.deb
        repack one.deb two.deb
        cmp one.deb two.deb
    done
    equal "$(dpkg-deb --fsys-tarfile one.deb | tar -t | xargs)" './ ./opt/ ./opt/z ./opt/a'
    mkdir -p system/var/lib/dpkg
    PATH=$PATH:/usr/sbin:/sbin fakeroot dpkg --root="$PWD/system" --log=log -i one.deb
    equal "$(<system/opt/a)" 1
}

@test "a static library keeps its order and its contents, and links" {
    put z.c 'int f(void) { return 1; }'
    put a-name-longer-than-sixteen.c 'int f(void) { return 2; }'
    put main.c 'int f(void); int main(void) { return f(); }'
    gcc -g -c z.c a-*.c
    chmod g+w z.o
    ar rcsU lib.a z.o a-*.o
    repack lib.a
    equal "$(ar tv lib.a | awk '{print $1, $2, $7, $8}' | xargs)" 'rw-r--r-- 0/0 2023 z.o rw-r--r-- 0/0 2023 a-name-longer-than-sixteen.o'
    cmp z.o <(ar p lib.a z.o)
    gcc main.c lib.a -o main
    run -1 ./main
    rbpath rewrite --archives --root "$ROOT" lib.a
    clean lib.a
    settled lib.a
}

@test "the epoch is the variable's, else the changelog's, else the commit's, else 1980" {
    need git
    put Makefile ''
    dated() { tar -cf x.tar Makefile && repack -q x.tar && tar --full-time -tvf x.tar | awk '{print $4, $5}'; }
    unset SOURCE_DATE_EPOCH
    git init -q
    equal "$(dated 2>said)" '1980-02-01 00:00:00'
    holds 'the epoch is 1980-02-01' said
    git add Makefile
    GIT_COMMITTER_DATE='1600000000 +0900' git -c user.name=n -c user.email=n@example.org commit -qm m
    equal "$(dated 2>&1)" '2020-09-13 12:26:40'
    printf 'x (1) unstable; urgency=low\r\n\r\n -- N <n@example.org>  Tue, 14 Nov 2023 23:13:20 +0100\r\n' | put debian/changelog
    equal "$(dated)" '2023-11-14 22:13:20'
    equal "$(SOURCE_DATE_EPOCH=86400 dated)" '1970-01-02 00:00:00'
    SOURCE_DATE_EPOCH=soon refuses "'soon' is not a number of seconds" repack x.tar
}

@test "--check, -o and --exclude work as for other rewriting, and hard links stay" {
    put d/note text
    tar -cf d/a.tar d/note
    cp d/a.tar d/b.tar
    cp d/a.tar old
    ln d/a.tar d/linked
    run -1 repack --check d/a.tar
    equal "$output" 'd/a.tar: would be rewritten'
    repack -o copy d/a.tar
    cmp old d/a.tar
    repack --exclude '*/b.tar' d
    cmp copy d/a.tar
    cmp old d/b.tar
    [[ d/a.tar -ef d/linked ]]
}

@test "an owner that is given by name stays, with its setuid bit" {
    put a 1
    chmod 4755 a
    tar --owner=www-data:0 --group=root:0 -cf x.tar a
    repack x.tar
    contains "$(tar tvf x.tar)" '-rwsr-xr-x www-data/0'
}

@test "names with ./ inside sort too, and a pax name keeps its encoding" {
    need python3 bsdtar
    touch a b $'e\xcc\x81'
    tar --transform 's,^,p/,' -cf one.tar ./a ./b
    tar --transform 's,^,p/,' -cf two.tar ./b ./a
    LC_ALL=C.UTF-8 tar --format=pax -cf wide.tar e*
    bsdtar --format zip -cf - a | cat >padded.zip
    repack ./*.tar padded.zip
    settled ./*.tar padded.zip
    cmp one.tar two.tar
    python3 -c 'import tarfile; assert tarfile.open("wide.tar", encoding="latin-1").getnames() == ["e\u0301"]'
}
