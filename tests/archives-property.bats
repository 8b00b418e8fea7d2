#!/usr/bin/env bats
# Two builders pack one random tree, in their own order and at their own time. The rewritten archives must agree.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/archives.bash"

# random_tree SEED LINKS: makes ./tree. LINKS is the share of links, in tenths.
random_tree() {
    local i name directories=(tree) files=() stems=(a b.c 'd e' a-1 Z "$(printf 'long%.0s' {1..18})")
    RANDOM=$1
    mkdir tree
    for i in {1..25}; do
        name=${directories[RANDOM % ${#directories[@]}]}/${stems[RANDOM % ${#stems[@]}]}$i
        if ((RANDOM % 4 == 0)); then
            mkdir "$name" && directories+=("$name")
        elif ((RANDOM % 10 >= $2 || ${#files[@]} == 0)); then
            seq $((RANDOM % 3 * 300)) >"$name" && files+=("$name")
        elif ((RANDOM % 2)); then
            ln "${files[RANDOM % ${#files[@]}]}" "$name"
        else
            ln -s "../${stems[i % 6]}" "$name"
        fi
    done
}

# pack_as BUILDER COMMAND: the command reads ./list and writes ./out. As root, each builder is another user.
pack_as() {
    local as=()
    rm -rf "$1"
    mkdir "$1"
    cp -a tree "$1"
    (
        cd "$1" || exit
        find tree | shuf --random-source=<(seq "$1" 99999 | rev) >list
        find tree -exec touch -h -d "@$((1500000000 + $1 * 9999))" {} +
        (($1 % 2)) || chmod -R g+w tree
        ((EUID)) || { chown -hR "$1:$1" . && as=(setpriv --reuid="$1" --regid="$1" --clear-groups); }
        TZ=EAST-$(($1 % 9)) "${as[@]}" sh -ec "$2"
        # Only a file that is named as a packed tree may be sorted.
        mv out tree.tar && repack -q tree.tar && mv tree.tar out
    )
}

# packs_alike LINKS PACK UNPACK
packs_alike() {
    local seed
    chmod a+x "$BATS_RUN_TMPDIR" "$BATS_RUN_TMPDIR"/test
    for seed in 1 2 3 4; do
        rm -rf tree back
        random_tree "$seed" "$1"
        pack_as 4321 "$2"
        pack_as 60 "$2"
        cmp 4321/out 60/out || fail "seed $seed: $2"
        settled 60/out
        mkdir back
        (cd back && sh -ec "$3")
        equal "$(describe back/tree)" "$(describe tree)"
    done
}

@test "GNU tar" {
    packs_alike 3 'tar --no-recursion -T list -czf out' 'tar -xf ../60/out'
    packs_alike 3 'tar --no-recursion --format=pax -T list -cJf out' 'tar -xf ../60/out'
}

@test "bsdtar" {
    need bsdtar
    packs_alike 3 'bsdtar -n -T list -cf out' 'bsdtar -xf ../60/out'
    packs_alike 0 'bsdtar -n -T list --format=zip -cf out' 'unzip -q ../60/out'
}

@test "cpio" {
    need cpio
    packs_alike 3 'cpio --quiet -o -H newc <list | gzip >out' 'gzip -d <../60/out | cpio --quiet -id'
    packs_alike 3 'cpio --quiet -o -H odc <list >out' 'cpio --quiet -id <../60/out'
}

@test "zip" {
    need zip
    packs_alike 0 'zip -q@ out.zip <list; mv out.zip out' 'unzip -q ../60/out'
}

@test "jar" {
    need jar
    packs_alike 0 'while read -r name; do [ -d "$name" ] && [ -n "$(ls "$name")" ] || echo "\"$name\""; done <list >files; jar cf out @files' \
        'unzip -q ../60/out'
}

@test "Python" {
    need /usr/bin/python3
    packs_alike 3 '/usr/bin/python3 -c "import tarfile
with tarfile.open(\"out\", \"w:gz\") as t:
    for name in open(\"list\").read().splitlines(): t.add(name, recursive=False)"' 'tar -xf ../60/out'
    packs_alike 0 '/usr/bin/python3 -c "import zipfile
with zipfile.ZipFile(\"out\", \"w\", zipfile.ZIP_DEFLATED) as z:
    for name in open(\"list\").read().splitlines(): z.write(name)"' 'unzip -q ../60/out'
}
