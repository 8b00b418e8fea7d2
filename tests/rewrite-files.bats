#!/usr/bin/env bats
# Nothing is lost: attributes, links, refusals, a full disk and a kill.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    debug_project
    build_debug main gcc
    cp main "$WORK/original"
}

# poke FILE SECTION OFFSET BYTES
poke() {
    local start
    start=$(readelf -SW "$1" | sed 's/^.*] //' | awk -v name="$2" '$1 == name {print $4}')
    printf %b "$4" | dd of="$1" bs=1 seek=$((0x$start + $3)) conv=notrunc status=none
}

# refused FILE CAUSE: it is named and untouched, and the next file is rewritten all the same.
refused() {
    cp "$1" "$WORK/before"
    cp "$WORK/original" good
    run -2 --separate-stderr rewrite "$1" good
    equal "$output" 'good: rewritten'
    # shellcheck disable=SC2154 # Set by run.
    [[ $stderr == "rbpath: $1"*offset*"$2"* ]] || fail "$stderr"
    cmp "$1" "$WORK/before"
}

# killed_at CALL N ARGUMENT...: a rewrite that is killed as it enters its Nth such system call.
killed_at() {
    run -137 strace -f -o /dev/null -e "inject=$1:signal=KILL:when=$2" rbpath rewrite --root "$PWD" "${@:3}"
}

@test "a file without the path keeps its inode and date" {
    rewrite main
    touch -d @1000 main
    before=$(stat -c '%i %Y' main)
    run -0 rewrite main
    equal "$output$(stat -c '%i %Y' main)" "$before"
}

@test "mode, attributes and appended data are kept" {
    need setfattr getfattr
    echo 'appended data' >>main
    ((EUID != 0)) || chown 12:34 main
    setfattr -n user.note -v kept main || skip 'this file system has no extended attributes'
    chmod 4551 main
    before=$(stat -c '%a %u %g' main)
    rewrite main
    clean main
    equal "$(stat -c '%a %u %g' main)" "$before"
    equal "$(getfattr --only-values -n user.note main)" kept
    equal "$(tail -c 14 main)" 'appended data'
}

@test "hard links inside the run are kept, and one from outside keeps the old contents" {
    ln main inside
    ln main "$WORK/outside"
    rewrite main inside
    [[ main -ef inside ]]
    clean inside
    cmp "$WORK/original" "$WORK/outside"
}

@test "a file with the name of a spare is not destroyed" {
    put main.rbcc-new precious
    rewrite main
    equal "$(<main.rbcc-new)" precious
    equal "$(./main)" 42
}

@test "the spare that a killed run left is copied into its file" {
    rewrite -o main.rbcc-new main
    cp main.rbcc-new expected
    chmod 1600 main.rbcc-new
    truncate -s 100 main
    rewrite main
    cmp main expected
    [[ -x main && ! -e main.rbcc-new ]]
}

@test "in a tree, links are not followed and other files are passed over, in order" {
    mkdir tree
    ln -s "$WORK/original" tree/link
    ln -s "$ROOT" tree/directory
    mkfifo tree/pipe
    put tree/text.o "$PWD"
    tee tree/{10..40}.txt <main >/dev/null
    run -1 --separate-stderr rewrite -j4 tree
    equal "$(grep -v '^ ' <<<"$output" | cut -d: -f1,2)" "$(printf 'tree/%s.txt: rewritten\n' {10..40})
tree/directory: symlink
tree/text.o: other"
    holds "$PWD" "$WORK/original" main tree/text.o
}

@test "--check and -o leave the input alone" {
    run -1 rewrite --check main
    equal "$output" 'main: would be rewritten'
    rewrite -o copy main
    cmp main "$WORK/original"
    equal "$(./copy)" 42
    rewrite --check copy
}

@test "signed, unknown and damaged files are refused" {
    compile_debug next gcc -gdwarf-4
    tee signed.ko form.o relocation.o version.o <next.o >/dev/null
    echo '~Module signature appended~' >>signed.ko
    refused signed.ko 'a signed module'
    poke form.o .debug_abbrev 4 '\x7f'
    refused form.o 'unknown form 0x7f'
    poke relocation.o .rela.debug_info 8 '\xf0'
    refused relocation.o 'unknown relocation'
    poke version.o .debug_info 4 '\x09'
    refused version.o 'unknown DWARF version'
    head -c 2000 main >short
    refused short 'past the end'
    ar rcS whole.a next.o
    head -c 1000 whole.a >short.a
    refused short.a 'past the end'
}

@test "bad arguments are refused" {
    refuses 'not an ELF file' rewrite Makefile
    refuses 'No such file' rewrite missing
    refuses 'OLD=NEW' rewrite --map relative=x main
    refuses 'one input' rewrite -o copy main main
    SOURCE_DATE_EPOCH=soon refuses SOURCE_DATE_EPOCH rewrite main
}

@test "a package is not passed as clean" {
    put debian-binary 2.0
    tar -czf data.tar.gz main
    ar rc x.deb debian-binary data.tar.gz
    run ! rewrite x.deb
    contains "$output" x.deb
}

@test "a full disk leaves the file as it was" {
    unshare -Urm true || skip 'no user namespaces to mount a small disk in'
    mkdir disk
    # shellcheck disable=SC2016 # For the inner shell.
    run -0 unshare -Urm sh -c 'mount -t tmpfs -o size=256k none disk && cp main disk/a && cp main disk/b &&
        ln disk/b disk/c && head -c 8192 main >disk/room && ! cat /dev/zero >disk/fill 2>/dev/null && rm disk/room
        rbpath rewrite --root "$PWD" disk/a disk/b; echo "status $?"; cmp main disk/a && cmp main disk/c && ls -A disk'
    contains "$output" 'No space left on device'
    contains "$output" $'status 2\na\nb\nc\nfill'
}

@test "a limit on file size leaves the file as it was" {
    before=$(ls -A)
    limited() (
        ulimit -f 4
        rewrite main
    )
    refuses 'File too large' limited
    cmp main "$WORK/original"
    equal "$(ls -A)" "$before"
}

@test "a kill in mid-write leaves the old file, and no litter" {
    need strace
    before=$(ls -A)
    killed_at write,writev,pwrite64 1 main
    killed_at linkat 1 main
    cmp main "$WORK/original"
    equal "$(ls -A)" "$before"
    killed_at /^rename 1 main
    cmp main "$WORK/original"
}

@test "a new file that has lost bytes on its way to the disk does not replace the old" {
    need strace
    put m.c 'int main(void) { return 0; }'
    gcc -g m.c -o m
    cp m was
    run -2 strace -f -o "$WORK/trace" -e trace=write -e inject=write:retval=64:when=1 env ASAN_OPTIONS=detect_leaks=0 rbpath rewrite -j1 m
    contains "$output" 'rbpath: m: '
    cmp m was
}
