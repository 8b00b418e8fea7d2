#!/usr/bin/env bats
# With random options of each real packer, a pinned archive unpacks to the same files, links and intended modes
# as a plain one, and has the same bytes from an older checkout.
source "$BATS_TEST_DIRNAME/pins.bash"

make_tree() {
    put tree/a "$(seq 900)"
    put 'tree/d e/b' text
    put "tree/$(printf 'long%.0s' {1..20})/c" ''
    script tree/run true
    ln tree/a 'tree/d e/linked'
    ln -s ../a 'tree/d e/symbolic'
    mkdir -m 1777 tree/shared
}

# draw CHOICES...: each is a list of alternatives, separated by |. Leaves one of each in $DRAWN.
draw() {
    local choices alternatives
    DRAWN=
    for choices; do
        IFS='|' read -ra alternatives <<<"$choices"
        DRAWN+=" ${alternatives[RANDOM % ${#alternatives[@]}]}"
    done
}

unpacked() {
    rm -rf back && mkdir back
    bsdtar -xpf out -C back --no-same-owner
    (cd back && find . -printf '%p %y %m %n %l\n' | sort && find . -type f -exec cksum {} + | sort)
    bsdtar -tf out | sort
}

# holds_for CHOICES...: the drawn words are a command that writes ./out.
holds_for() {
    local round plain
    need bsdtar
    make_tree
    RANDOM=${PACKER_SEED-1}
    for ((round = 0; round < ${PACKER_ROUNDS-8}; round++)); do
        draw "$@"
        DRAWN=${DRAWN//PIPE/|}
        rm -f out && sh -ec "$DRAWN"
        plain=$(unpacked)
        rm -f out && equal "$DRAWN: $(pinned "$DRAWN" 2>&1)" "$DRAWN: "
        equal "$DRAWN: $(unpacked)" "$DRAWN: $plain"
        mv out first
        find tree -exec touch -h -d "@$((1500000000 + round * 999))" {} +
        pinned "$DRAWN"
        cmp first out || fail "$DRAWN"
    done
}

@test "GNU tar" {
    holds_for 'tar|TAR_OPTIONS=--mode=g+w tar|XZ_OPT=-1 tar|fakeroot tar' '-c|--create|--crea|-ch|-cS' '--format=gnu|-H pax|--posix|-Hustar|-b 64' \
        '--sort=name|--mode=0775|--owner=7 --group=8|--mtime=@99|--numeric-owner|--hard-dereference|--exclude run' \
        '-f out tree|-zf out tree|-J tree >out|--file=out -C tree .|-I "gzip -1" -f out tree|tree PIPE bzip2 >out|tree PIPE cat PIPE zstd -qo out|--lzip -f out tree'
}

@test "bsdtar" {
    holds_for bsdtar '-c|-H -c|--create' '--format=pax|--format gnutar|--format=newc|--no-xattrs' '--uid 7|--exclude run|-s ,run,ran,|-b 8' \
        '-f out tree|-zf out tree|--xz -f out -C tree .|-f - tree PIPE gzip >out'
}

@test "cpio" {
    need cpio
    holds_for 'find tree PIPE sort PIPE cpio --quiet' '-o|--create|-oB' '-H newc|--format=crc|-Hodc' '-R 7:8|--reproducible|-C 1024' \
        '>out|-O out|PIPE gzip >out|--file=out'
}

@test "zip" {
    need zip
    holds_for 'zip|ZIPOPT=-X zip' '-qr|-q -r|-qFSr|--quiet --recurse-paths|-rqT' '-9|-0|-y|-D|-n .c:.h|-fd|-Z store' 'out.zip tree|out.zip tree -x tree/run' '; mv out.zip out'
}

@test "jar" {
    need jar
    PACKER_ROUNDS=${PACKER_ROUNDS-3} holds_for jar 'cf out|c0Mf out|--create --file out|-c -f out --date=2020-01-01T00:00:00Z' 'tree|-C tree .'
}
