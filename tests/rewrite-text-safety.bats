#!/usr/bin/env bats
# Rewritten text never comes to mean the caller's directory, and only the named files change.
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "a script that clears the build directory does not come to clear its caller's" {
    script stage/clean "rm -rf $ROOT/out/*"
    put "$WORK/caller/out/thesis" precious
    run -1 rewrite --text stage
    (cd "$WORK/caller" && "$ROOT/stage/clean")
    holds precious "$WORK/caller/out/thesis"
}

@test "a #! line into the root is reported, and a comment is mapped" {
    put stage/tool "#!$ROOT/venv/bin/python" "# made from $ROOT/tool.in"
    run -1 rewrite --text stage
    equal "$(<stage/tool)" $'#!/nonexistent/venv/bin/python\n# made from ./tool.in'
}

@test "a staging directory that stands alone does not become /" {
    script stage/tool "TOP=$ROOT/stage" "LIB=$ROOT/stage/usr/lib"
    run -1 rbpath rewrite --text --root "$WORK/none" --destdir stage stage
    equal "$(tail -n 2 stage/tool)" "TOP=$ROOT/stage"$'\nLIB=/usr/lib'
}

@test "a string whose length is stored stays, and is reported" {
    put stage/data.reg "a:1:{s:3:\"dir\";s:$((${#ROOT} + 2)):\"$ROOT/x\";}"
    put stage/code.ll "@s = constant [$((${#ROOT} + 3)) x i8] c\"$ROOT/x\\00\""
    cp -R stage before
    run -1 rewrite --text stage
    diff -r stage before
}

@test "a short root leaves URLs alone" {
    put stage/index.html '<script src="/build/app.js"></script> <a href="https://example.org/build/x">'
    cp -R stage before
    run -1 rbpath rewrite --text --root /build stage
    diff -r stage before
}

@test "links under .build-id follow a new ID" {
    local id
    debug_project
    build_debug main gcc -Wl,--build-id
    detach main
    id=$(build_id main)
    mkdir -p ".build-id/${id:0:2}"
    ln -s ../../main.debug ".build-id/${id:0:2}/${id:2}.debug"
    rewrite main main.debug .build-id
    [[ $(build_id main) != "$id" ]]
    id=$(build_id main)
    equal "$(find .build-id -type l)" ".build-id/${id:0:2}/${id:2}.debug"
    [[ .build-id/${id:0:2}/${id:2}.debug -ef main.debug ]]
}

@test "a zip at the end of a program still opens" {
    need zip unzip
    debug_project
    build_debug main gcc
    zip -q data.zip next.c
    cat data.zip >>main
    cp main whole.zip
    zip -qA whole.zip
    cp whole.zip main
    rewrite main
    unzip -p main next.c | cmp - next.c
    equal "$(./main)" 42
}

@test "no kind of file comes to remove a part of the real system, and no operand or length is lost" {
    local stage=$ROOT/stage
    mkdir -p stage/usr
    put stage/un.cmake "file(REMOVE_RECURSE \"$stage/usr\")" "set(STAGE $stage)"
    put stage/GNUmakefile "P = $stage/usr" "clean: ; rm -rf \$(P)"
    put stage/x-config "ROOT=$stage"
    put stage/tmpfiles.conf "R $stage/usr"
    put stage/x.torrent "d4:path$((${#ROOT} + 2)):$ROOT/a4:sizei3ee"
    cp -r stage was
    script stage/copy "cp \$CPFLAGS -R $ROOT/data a b"
    run -1 rewrite --text --destdir "$stage" stage
    diff -r -x copy was stage
    holds '-R /nonexistent/data a b' stage/copy
}
