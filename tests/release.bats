#!/usr/bin/env bats
# shellcheck disable=SC2016 # Commands for another shell.
# The static archive: it repeats, and it needs nothing from the host but Linux 3.10.
source "$BATS_TEST_DIRNAME/helpers.bash"
SOURCE=${BATS_TEST_DIRNAME%/*}

# make_archive DIRECTORY: from a copy of the source, so that its place, dates and modes are new.
make_archive() {
    mkdir -p "$1"
    cp -R --no-preserve=timestamps "$SOURCE"/{Makefile,LICENSE,README.md,CHANGELOG.md,CONTRIBUTING.md,audit,cli,common,machine,run,completions,debian,docs} \
        "$SOURCE"/{examples,formats,man,packaging,profile,release,rewriter,verify,wrappers} "$1"
    env -i PATH="$PATH" make -s -j2 -C "$1" static
}

setup_file() {
    make_archive "$BATS_FILE_TMPDIR/one"
    mkdir "$BATS_FILE_TMPDIR/else where"
    tar -xf "$BATS_FILE_TMPDIR"/one/build/rbcc-*.tar.gz -C "$BATS_FILE_TMPDIR/else where"
}

setup() {
    common_setup
    TOP=$(echo "$BATS_FILE_TMPDIR/else where"/*)
    PATH=$TOP/bin:${PATH#"$BIN":}
    export XDG_CACHE_HOME=$WORK/cache
}

@test "one folder holds the programs, the manual and the licences" {
    local name
    equal "${TOP##*/}" "rbcc-$(rbpath --version | awk '{print $NF}')-linux-$(uname -m)"
    for name in rbcc rbpath; do
        run -0 readelf -ld "$TOP/bin/$name"
        contains "$output" 'There is no dynamic section'
    done
    holds rbpath "$TOP"/share/{man/man1/rbpath.1,doc/rbcc/docs/audit.md}
    for name in libc6 libelf libdwarf libarchive libsquashfs libzstd libpcre2 musl; do
        grep -qi copyright "$TOP/licences/$name-dev"
        holds "$name-dev: apt-get source" "$TOP/licences/SOURCES"
    done
    holds 'LESSER GENERAL' "$TOP/licences/common/LGPL-3"
}

@test "the archive is the same from another directory, time zone and umask" {
    umask 077
    TZ=Asia/Tokyo make_archive "$WORK/a longer/name"
    cmp "$BATS_FILE_TMPDIR"/one/build/rbcc-*.tar.gz "$WORK/a longer/name"/build/rbcc-*.tar.gz
}

@test "it runs the demo with bison 3.0.4" {
    need flex bison-3.0.4
    PATH=${TOOL%/*}:$PATH run -0 "$TOP/share/doc/rbcc/examples/demo" "$TOP/bin"
    contains "$output" "hashes differ"
    contains "$output" "hashes agree, and the program works"
}

@test "the static programs pin a build as the others do, and run a tool that has no #! line" {
    c_project
    local build='cc -g -flto -I$PWD/include $PWD/src/main.c -o main; { date; id -un; uname -nr; } >who; tar -czf out.tgz main who src'
    export SOURCE_DATE_EPOCH=1700000000
    rbpath run --pin all -- sh -ec "$build"
    mv out.tgz static.tgz
    "$BIN/rbpath" run --pin all -- sh -ec "$build"
    cmp out.tgz static.tgz
    put gcc 'echo "called with $*"'
    chmod +x gcc
    equal "$(RBCC_CC=./gcc rbcc --version)" 'called with --version'
}

# Makes the project a root directory that holds only bin/.
empty_root() {
    ENTER=(chroot "$ROOT")
    ((EUID == 0)) || ENTER=(unshare -r "${ENTER[@]}")
    cp -a "$TOP/bin" .
    "${ENTER[@]}" /bin/rbpath --version || lacking chroot
}

@test "in an empty root it rewrites programs and UTF-16 text" {
    debug_project
    build_debug main gcc -gz
    printf '\xef\xbb\xbf%s \xf0\x9f\x98\x80\n' "$ROOT/x" | iconv -f UTF-8 -t UTF-16LE >notes
    empty_root
    run -1 "${ENTER[@]}" /bin/rbpath audit --root "$ROOT" /main /notes
    "${ENTER[@]}" /bin/rbpath rewrite --text --root "$ROOT" /main /notes
    "${ENTER[@]}" /bin/rbpath audit --root "$ROOT" /main /notes
    equal "$(./main)" 42
    equal "$(iconv -f UTF-16 -t UTF-8 notes)" $'/nonexistent/x \xf0\x9f\x98\x80'
}

@test "in an empty root it reads packages, with names beyond ASCII" {
    need 7z mksquashfs xorriso zip zstd
    local package name=$'caf\xc3\xa9'
    put "tree/$name" "$ROOT/x" "$(seq 500)"
    export LC_ALL=C.UTF-8
    (cd tree && 7z a ../p.7z . && zip -r ../p.zip . && tar -caf ../p.tar.zst .)
    mksquashfs tree p.squashfs -comp xz
    xorriso -as mkisofs -J -o p.iso tree
    empty_root
    for package in p.*; do
        run -1 "${ENTER[@]}" /bin/rbpath audit --root "$ROOT" --json "/$package"
        contains "$output" 'caf\u00E9"'
    done
    run -1 "${ENTER[@]}" /bin/rbpath diff /p.7z /p.zip
}

@test "in an empty root rbcc runs its tool" {
    put tool.c 'int puts(const char *);' 'int main(int n, char **v) { return puts(v[n - 1]) < 0; }'
    empty_root
    gcc -static tool.c -o bin/gcc
    run -0 env PATH="/bin:$PATH" "${ENTER[@]}" /bin/rbcc gcc --version
    equal "$output" --version
}

# Every system call of x86-64 and AArch64 that came after Linux 3.10, and that a C library may try.
NEWER=sched_setattr,sched_getattr,renameat2,seccomp,getrandom,memfd_create,execveat,membarrier,mlock2,copy_file_range
NEWER+=,preadv2,pwritev2,pkey_mprotect,statx,rseq,pidfd_send_signal,io_uring_setup,open_tree,move_mount,fsopen
NEWER+=,pidfd_open,clone3,close_range,openat2,pidfd_getfd,faccessat2,process_madvise,epoll_pwait2,mount_setattr

old_kernel() {
    strace -f -A -o "$WORK/refused" -e trace="$NEWER" -e inject="$NEWER":error=ENOSYS "$@"
}

@test "it works where system calls newer than Linux 3.10 are missing" {
    need strace flex
    use RBCC_BISON bison-3.0.4
    use RBCC_CC gcc-7
    calc_project
    old_kernel rbpath verify -- make CC=rbcc BISON=rbbison FLEX=rbflex
    grep -q 'memfd_create.*INJECTED' "$WORK/refused"
    unset RBCC_CC
    debug_project
    run -0 old_kernel rbpath run -- cc -g -Iinclude -c next.c
    equal "$output" ''
    build_debug main gcc
    old_kernel rbpath rewrite --root "$ROOT" main
    old_kernel rbpath audit --root "$ROOT" main next.o
    equal "$(ls -A "$TMPDIR")" ''
}

@test "without getrandom and nameless files, a program and its debug file are rewritten together" {
    need strace
    debug_project
    build_debug main gcc
    objcopy --only-keep-debug main main.debug
    objcopy -g --add-gnu-debuglink=main.debug main
    empty_root
    old_kernel "${ENTER[@]}" /bin/rbpath rewrite --root "$ROOT" /main /main.debug
    clean main.debug
    equal "$(./main)" 42
}

@test "under fakeroot, files keep their own owners and modes, and a link is refused" {
    need fakeroot
    local name
    for name in a b c d; do
        put "stage/$name" "$ROOT/x"
    done
    run -0 fakeroot sh -ec 'cd stage; chown 11:11 a; chmod 4755 a; chown 12:12 b; chmod 600 b; chmod 644 c d
        rbpath rewrite -q -j1 --text --root .. .; stat -c "%n %u %a" *'
    equal "$output" $'a 11 4755\nb 12 600\nc 0 644\nd 0 644'
    equal "$(cat stage/* | uniq -c | xargs)" '4 /nonexistent/x'
    ln -s "$ROOT/stage/a" stage/link
    refuses 'cannot replace a link under fakeroot' fakeroot rbpath rewrite --text --destdir stage stage
    equal "$(readlink stage/link)" "$ROOT/stage/a"
}

@test "the source builds with gcc 7" {
    need gcc-7
    # This gcc's own C library is too old for the system's libraries, so it gets the system's.
    make -s -j2 -C "$SOURCE" BUILD="$WORK/old" CC="$TOOL" CFLAGS=-O0 LINK=gcc \
        CPPFLAGS="-isystem /usr/include/$(gcc -print-multiarch) -isystem /usr/include" 2>"$WORK/warnings"
    holds 'GCC: (crosstool-NG' "$WORK/old/bin/rbcc"
    c_project
    build_c "$WORK/old/bin/rbcc" gcc
    "$WORK/old/bin/rbpath" audit --root "$ROOT" main
}
