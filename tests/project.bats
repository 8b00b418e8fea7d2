#!/usr/bin/env bats
# The demo, and installation.
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "the demo shows hashes that differ and then agree" {
    need bison flex
    run -0 "$BATS_TEST_DIRNAME/../examples/demo" "$BIN"
    contains "$output" "hashes differ"
    contains "$output" "hashes agree, and the program works: 2 * (3 + 18) = 42"
}

@test "make install honours DESTDIR and PREFIX, and the tree can be moved" {
    make -C "$BATS_TEST_DIRNAME/.." -o all install BUILD="$BUILD" DESTDIR="$WORK/stage" PREFIX=/opt/x
    mv "$WORK/stage/opt/x" "$WORK/moved"
    equal "$(ls "$WORK/moved/bin")" "$(ls "$BIN")"
    c_project
    # Its links lead to this copy, which the other tests must not see.
    XDG_CACHE_HOME=$WORK/cache PATH=${PATH#"$BIN":} build_c "$WORK/moved/bin/rbpath" run -- cc
    clean main
}
