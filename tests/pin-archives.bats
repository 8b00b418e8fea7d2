#!/usr/bin/env bats
# The pin `archives`: making an archive is pinned, and every other use of a packer is as it was.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

# repeats COMMAND: it writes ./out alike from sources of two dates and modes, and says nothing.
repeats() {
    local date sums=()
    for date in 1500000000 1750000000; do
        rm -rf d out
        put d/file text
        touch -d "@$date" d/file d
        ((date == 1500000000)) || chmod -R g+w d
        equal "$(rbpath run --pin "${PINS-all}" -- sh -ec "$1" 2>&1)" ''
        [[ -s out ]]
        sums+=("$(cksum <out)")
    done
    equal "$1: ${sums[0]}" "$1: ${sums[1]}"
}

@test "tar, however it is called" {
    local command
    for command in 'tar cf out d' 'tar -czfout d' 'tar --create --file=out --format=pax d' '/bin/tar -C d -cJ . >out' \
        'tar chof - d | gzip -c >out' 'tar cCf d - . | (cd . && eval xz) | cat >out' 'tar c --format=v7 d | bzip2 >out' \
        'tar c d | zstd -qo out' 'echo lead >out; tar c d >>out' 'env -i /bin/tar cf out d'; do
        repeats "$command"
    done
    PINS=archives repeats 'tar czf out d'
}

@test "gzip, zip, jar and cpio" {
    need zip jar cpio
    local command
    for command in 'gzip -c d/file >out' 'gzip <d/file >out' 'zip -qrT x d; mv x.zip out' 'zip -q - d/file >out' \
        'zip -q x.zip d; zip -q x.zip d/file; mv x.zip out' 'jar cf out d' 'jar --create --file out -C d .' \
        'find d | cpio --quiet -o -H newc | gzip >out' 'find d | cpio --quiet -oH odc -O out'; do
        repeats "$command"
    done
}

@test "the order that the build asks for stays" {
    touch b a
    equal "$(pinned 'tar cf out b a; tar tf out' | xargs)" 'b a'
}

@test "a copy through tar keeps its dates, by a pipe or by a file, and a plain pipe keeps its modes too" {
    need cpio
    local copy
    put src/m.c ''
    chmod 664 src/m.c
    touch -d @1750000000 src/m.c
    for copy in 'tar -C src -cf - . | tar -C to -xpf -' 'tar -C src -cz . | cat | (sleep 0.1; cd to && gzip -d | tar xp)' \
        'tar -C src -czf x.tgz .; tar -C to -xpf x.tgz' 'tar -C src -c . >x.tar; tar -C to -xp <x.tar' \
        '(cd src; echo m.c | cpio --quiet -o -H newc) | cpio --quiet -imD to'; do
        rm -rf to && mkdir to
        equal "$(pinned "$copy" 2>&1)" ''
        equal "$copy $(stat -c %Y to/m.c)" "$copy 1750000000"
        [[ $copy == *x.t* || $copy == *gzip* ]] || equal "$copy $(stat -c %a to/m.c)" "$copy 664"
    done
}

@test "appending, listing and a user's own zip file are left alone" {
    need zip
    put a 1
    touch -d @1500000000 a
    tar cf x.tar a
    zip -q x.zip a
    pinned 'tar rf x.tar a; tar tf x.tar; zip -q x.zip .rbcc.conf'
    equal "$(tar tvf x.tar | grep -c 2017) $(zipinfo -T x.zip | grep -c ' 2017')" '2 1'
}

@test "what cannot be pinned stays whole, and is named" {
    put a 1
    run -0 pinned 'tar -g snapshot -cf other a'
    contains "$output" 'other: it is split or incremental'
    equal "$(tar tf other)" a
    run -2 pinned 'tar cf x.tar gone'
    contains "$output" 'tar: gone: Cannot stat'
}

@test "owners, modes and devices that were set on purpose survive, even the builder's own number" {
    need fakeroot
    put .rbcc.conf 'artifact = *.tar'
    pinned 'fakeroot sh -ec "mkdir fs; touch fs/own fs/su; mknod fs/null c 1 3; chown 1000:42 fs/own; chmod 4755 fs/su; tar cf fs.tar fs"'
    equal "$(tar --numeric-owner -tvf fs.tar | awk '{print $1, $2}' | xargs)" 'drwxr-xr-x 0/0 crw-r--r-- 0/0 -rw-r--r-- 1000/42 -rwsr-xr-x 0/0'
    contains "$(pinned 'tar --owner=1000 -cf x.tar fs/su; tar --numeric-owner -tvf x.tar')" 1000/0
}

@test "artifacts that a library packed are rewritten, and other files and earlier releases are not" {
    need mksquashfs /usr/bin/python3
    put .rbcc.conf 'pin = all' 'artifact = dist/*'
    put d/file text
    mkdir dist
    tar cf dist/earlier.tar d
    cp dist/earlier.tar was
    touch -d @1600000000 dist/earlier.tar
    sleep 0.05
    run -0 rbpath run -- sh -ec '/usr/bin/python3 -m tarfile -c dist/x.tar.gz d; mksquashfs d dist/image -quiet -no-progress
        cp dist/image image; cd dist; sha256sum x.tar.gz >SHA256SUMS'
    equal "$output" ''
    equal "$(TZ=UTC0 tar tvf dist/x.tar.gz | awk '{print $2, $4}' | uniq)" '0/0 2023-11-14'
    cmp was dist/earlier.tar
    cmp image dist/image
    (cd dist && sha256sum -c SHA256SUMS)
}

@test "an edit is not missed behind any other way of packing and unpacking" {
    need zip
    local copy
    put src/m.c ''
    for copy in 'tar c src | gzip >x.tgz; tar -C to -xf x.tgz' 'tar cf x.tar src; gzip -f x.tar; gzip -dc x.tar.gz | (cd to; tar x)' \
        'rm -f x.zip; zip -qr x.zip src; unzip -qo x.zip -d to' 'tar c src | cat | perl -e "exec qw(tar -C to -x)"'; do
        rm -rf to && mkdir to
        touch -d '1 hour ago' product
        pinned "$copy"
        [[ to/src/m.c -nt product ]] || fail "$copy"
    done
    pinned 'tar cf x.tar src; tar df x.tar'
}

@test "a mode that goes with an owner under fakeroot stays, and a sum that the build noted stays true" {
    need fakeroot
    put .rbcc.conf 'artifact = *.tar'
    touch b a
    pinned 'fakeroot sh -ec "chown 0:50 b; chmod 664 b a; tar cf x.tar b a"; cksum x.tar >manifest'
    equal "$(tar --numeric-owner -tvf x.tar | awk '{print $1, $2}' | xargs)" '-rw-rw-r-- 0/50 -rw-r--r-- 0/0'
    equal "$(cksum x.tar)" "$(<manifest)"
}

@test "an artifact that an earlier run has left is not touched" {
    need /usr/bin/python3
    put .rbcc.conf 'artifact = x.tar'
    run -1 pinned '/usr/bin/python3 -m tarfile -c x.tar .rbcc.conf; false'
    cp x.tar was
    pinned true
    cmp was x.tar
}

@test "an update takes a file that is older than the epoch" {
    need zip
    put v1/f old
    put v2/f new
    touch -d 2020-01-01 v1/f
    touch -d 2021-01-01 v2/f
    equal "$(pinned 'zip -qj o.zip v1/f; zip -quj o.zip v2/f; unzip -p o.zip f
        tar cf o.tar -C v1 f; tar uf o.tar -C v2 f; tar xf o.tar; cat f' 2>&1 | xargs)" 'new new'
    equal "$(TZ=UTC0 tar tvf o.tar | awk '{print $4}' | uniq) $(zipinfo -T o.zip | grep -c ' 20231114')" '2023-11-14 1'
}

@test "an archive that the build only passes on keeps its bytes" {
    put d/file text
    touch -d 2020-01-01 d d/file
    tar --owner=upstream:1000 -cf up.tar d
    cp up.tar was
    equal "$(pinned 'cat up.tar | xz | xz -d | cmp - was; cp up.tar c.tar; gzip c.tar; gzip -dc c.tar.gz | cmp - was
        chmod 444 up.tar; gzip -c up.tar >o.gz; xz <up.tar >o.xz' 2>&1)" ''
    cmp up.tar was
    tar --owner=builder:1000 -cf own.tar d
    touch -d 2020-01-01 own.tar
    cp own.tar was
    pinned 'chmod 444 own.tar; gzip -c own.tar >o.gz'
    cmp own.tar was
}

@test "a sum that the build has noted stays true, or is named" {
    need /usr/bin/python3
    put d/file text
    pinned '/usr/bin/python3 -m tarfile -c x.tar d; sha256sum x.tar >x.tar.sha256; xz <x.tar >x.tar.xz'
    equal "$(xz -d <x.tar.xz | sha256sum | cut -c-64)" "$(cut -c-64 x.tar.sha256)"
    rbpath run --pin all --artifact 'dist/*' -- sh -ec 'mkdir dist meta; /usr/bin/python3 -m tarfile -c dist/x.tgz d; cd meta; sha256sum ../dist/x.tgz >SUMS'
    (cd meta && sha256sum -c SUMS)
    run -0 pinned 'mkfifo copy; sha256sum <copy >sum & tar c d | tee copy | gzip >y.tgz; wait'
    contains "$output" 'sum has the sum of what a compressor has pinned since'
}

@test "a member that is renamed as it is unpacked gets its true date" {
    put s/in.c text
    touch -d @1750000000 s/in.c
    pinned 'mkdir o; tar cf s.tar -T /dev/null; tar rf s.tar s; tar xf s.tar -C o --transform s/in.c/out.c/' 2>said
    equal "$(stat -c %Y o/s/out.c)$(<said)" 1750000000
}

@test "tar -d forgives the pinned dates, but not other contents" {
    put a 1
    run -1 pinned 'tar cf x.tar a; tar df x.tar; echo same; echo 2 >a; tar df x.tar'
    equal "${lines[0]}, ${lines[1]}" 'same, a: Contents differ'
}
