#!/usr/bin/env bats
# A file that is rewritten still works for whatever refers to it, or it is left as it is.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/archives.bash"

release() {
    put a 1
    rm -rf dist
    mkdir dist
    tar -czf dist/app.tgz a
    cp dist/app.tgz was
}

hex() { "$1sum" <dist/app.tgz | cut -d' ' -f1; }
in_base64() { hex "$1" | xxd -r -p | base64 -w0; }

# is_left CAUSE [PATH]: the rewrite names that cause, and the archive stays.
is_left() {
    run -2 rbpath rewrite --archives "${2-dist}"
    contains "$output" "$1"
    cmp was dist/app.tgz
}

@test "a digest is found by its value, in any small file and in any spelling" {
    need xxd
    local text
    release
    for text in "{\"sha256\": \"$(hex sha256)\"}" "Size: 1 MD5: $(hex md5 | tr a-f A-F)." "integrity=sha512-$(in_base64 sha512)" \
        "<x>$(in_base64 sha1)</x>" "app.tgz,sha256=$(in_base64 sha256 | tr -d = | tr +/ -_),9" "$(hex sha256) 120 app.tgz"; do
        put dist/deep/anything "$text"
        is_left "dist/deep/anything holds its digest; pin it before it is indexed or signed"
    done
    rm -r dist/deep
    printf 'SHA256: %s\nSize: 1\n' "$(hex sha256)" | xz >dist/index.xz
    is_left 'dist/index.xz holds its digest'
    rm dist/index.xz
    sha256sum dist/app.tgz | iconv -t UTF-16 >wide.txt
    is_left 'wide.txt holds its digest' dist/app.tgz
}

@test "a digest in a name is a reference" {
    release
    ln -s app.tgz "dist/$(hex sha256)"
    is_left 'digest'
    local name
    for name in "blobs/$(hex sha256)" "blobs/app-$(hex md5 | cut -c-10).tgz" "blobs/$(hex sha1 | sed 's,..,&/,')"; do
        rm -rf blobs
        install -D was "$name"
        refuses 'digest' rbpath rewrite --archives blobs
        cmp was "$name"
    done
}

@test "plain lists of any name and form follow, and so does a list of those" {
    release
    cp dist/app.tgz dist/twin
    (cd dist && sha256sum app.tgz >hashes.txt && md5sum --tag app.tgz >bsd && sha1sum <app.tgz >app.tgz.1 && sha512sum hashes.txt >all)
    sha256sum dist/twin | sed 's,dist/,,' >dist/other
    rbpath rewrite --archives --exclude twin dist
    run ! cmp was dist/app.tgz
    (cd dist && sha256sum -c hashes.txt other && md5sum -c bsd && sha1sum -c app.tgz.1 <app.tgz && sha512sum -c all)
}

@test "a kill at any rename leaves a state that the next run completes" {
    need strace
    local count
    for count in 1 2 3; do
        release
        (cd dist && sha256sum app.tgz >SUMS)
        run ! strace -f -o /proc/self/fd/2 -e trace=rename,renameat,renameat2 -e "inject=rename,renameat,renameat2:signal=KILL:when=$count" rbpath rewrite -j1 --archives dist
        rbpath rewrite --archives dist
        (cd dist && sha256sum -c SUMS)
        equal "$(ls dist)" $'SUMS\napp.tgz'
    done
}

@test "runs at the same time lose no line of a list that they share" {
    local i
    mkdir dist
    for i in {1..8}; do put a "$i" && tar -czf "dist/$i.tgz" a; done
    cd dist
    sha256sum ./*.tgz >SUMS
    seq 8 | xargs -P8 -I{} rbpath rewrite -q --archives {}.tgz SUMS
    sha256sum -c SUMS
    rbpath rewrite --archives --check .
}

@test "a program's sum follows too, and a signed program stays" {
    debug_project
    mkdir dist signed
    build_debug dist/main gcc
    cp dist/main was
    cp dist/main signed/main
    touch signed/main.asc
    (cd dist && md5sum main >md5sums)
    rewrite dist
    clean dist/main
    (cd dist && md5sum -c md5sums)
    run -2 rewrite signed
    contains "$output" 'it is signed by signed/main.asc'
    cmp was signed/main
}

@test "a signature or a digest inside an archive is a reference" {
    put a 1
    put .phar/signature.bin x
    tar -cf signed.tar a .phar/signature.bin
    refuses 'it is signed, by its member .phar/signature.bin' rbpath rewrite --archives signed.tar
    tar -cf sealed.tar a
    head -c 1024 sealed.tar | sha256sum >seal
    tar -rf sealed.tar seal
    refuses 'its member seal holds its digest' rbpath rewrite --archives sealed.tar
    put signature.c x
    tar -cf source.tar a signature.c
    rbpath rewrite --archives source.tar
}

@test "only a kind that is known to allow it is sorted" {
    touch version manifest data.tar.gz
    tar -cf image.unknown version manifest
    tar -cf container.tar version manifest data.tar.gz
    tar -cf tree.tar version manifest
    rbpath rewrite --archives image.unknown container.tar tree.tar
    equal "$(for name in image.unknown container.tar tree.tar; do tar -tf $name; done | xargs)" \
        'version manifest version manifest data.tar.gz manifest version'
}

@test "padding keeps its size, and what follows it keeps its offset" {
    need cpio
    put a 1
    tar -b 2048 -cf blocked.tar a
    echo a | cpio --quiet -o -H newc | gzip >flash
    truncate -s 64K flash
    tar -c a | xz >>flash
    truncate -s 128K flash
    rbpath rewrite --archives blocked.tar flash
    equal "$(stat -c %s blocked.tar flash | xargs)" '1048576 131072'
    contains "$(tail -c 64K flash | xz -d | tar -tv)" 2023-11-1
}

@test "data behind a program keeps its offset, and still starts where the section headers end" {
    debug_project
    build_debug main gcc
    local size
    size=$(stat -c %s main)
    echo payload >>main
    rewrite main
    clean main
    equal "$(tail -c "+$((size + 1))" main) $(./main)" 'payload 42'
    equal "$(readelf -h main | awk '/Start of section/ {at = $5} /Number of section/ {print at + 64 * $5}')" "$size"
    build_debug main gcc
    echo payload >>main
    refuses 'the data that follows the program would have to move' rbpath rewrite --map "$ROOT=/$(printf 'long%.0s' {1..99})" main
}

@test "a compiled member stays newer than its source, and a stale one stays older" {
    need zip
    touch -d '1 hour ago' core.clj stale.elc
    touch core__init.class stale.el
    zip -q a.jar core.clj core__init.class stale.el stale.elc
    rbpath rewrite --archives a.jar
    equal "$(zipinfo -T a.jar | awk '/^-/ {print substr($7, 14), $8}' | xargs)" '20 core.clj 22 core__init.class 20 stale.el 18 stale.elc'
    rbpath rewrite --archives --check a.jar
}

@test "a gzip header with an extra field is kept, and pzstd's frames are read" {
    need pzstd
    put a 1
    printf '\37\213\10\24\0\0\0\0\0\377\5\0+aHR0Helm\0' >header
    { cat header && tar -c a | gzip -n | tail -c +11; } >chart.tgz
    printf '\37\213\10\4\0\0\0\0\0\377\6\0BC\2\0\33\0\3\0\0\0\0\0\0\0\0\0' | tee was >end.bam
    tar -I pzstd -cf frames.tar.zst a
    rbpath rewrite --archives chart.tgz end.bam frames.tar.zst
    cmp -n "$(stat -c %s header)" header chart.tgz
    cmp was end.bam
    equal "$({ tar -tvf chart.tgz && tar -I pzstd -tvf frames.tar.zst; } | grep -c 2023-11-1)" 2
}

@test "a member that has another owner on purpose keeps its mode" {
    need fakeroot
    touch scores plain
    fakeroot sh -ec 'chown 0:60 scores; chmod 664 scores plain; tar -cf x.tar scores plain'
    rbpath rewrite --archives x.tar
    equal "$(tar --numeric-owner -tvf x.tar | awk '{print $1, $2}' | xargs)" '-rw-r--r-- 0/0 -rw-rw-r-- 0/60'
}

@test "--text leaves git's own files alone" {
    need git
    put a "# $ROOT/x"
    git init -q
    git add a
    git -c user.name=n -c user.email=n@example.org commit -qm one
    git worktree add -q linked
    rewrite --text .
    clean a linked/a
    equal "$(git -C linked rev-parse --show-toplevel)" "$ROOT/linked"
}

@test "an index in a sibling directory, a comment, and a sum or signature of the inner tar protect a file" {
    put a 1
    mkdir -p repo/pool/x repo/dists/s
    tar -czf repo/pool/x/x.tar.gz a
    local sum
    sum=$(sha256sum <repo/pool/x/x.tar.gz | cut -c-64)
    put repo/dists/s/Packages 'Package: x' "SHA256: $sum"
    refuses 'Packages holds its digest' rbpath rewrite --archives repo/pool
    rm repo/dists/s/Packages
    cd repo/pool/x
    put SUMS "# was $sum" "$sum  x.tar.gz"
    refuses 'SUMS holds its digest' rbpath rewrite --archives .
    put SUMS "$(gzip -d <x.tar.gz | sha256sum | cut -c-64)  x.tar"
    refuses 'SUMS has the sum of the tar file inside it' rbpath rewrite --archives .
    rm SUMS
    touch x.tar x.tar.sign
    refuses 'x.tar.sign' rbpath rewrite --archives x.tar.gz
}

@test "a list that was edited after a kill keeps the edit" {
    need strace
    release
    (cd dist && sha256sum app.tgz >SUMS)
    run ! strace -f -o "$WORK/trace" -e trace=rename,renameat,renameat2 -e inject=rename,renameat,renameat2:signal=KILL:when=3 rbpath rewrite -j1 --archives dist
    (cd dist && { echo '# by hand' && sha256sum app.tgz; } >SUMS)
    rbpath rewrite --archives dist
    holds '# by hand' dist/SUMS
}
