#!/usr/bin/env bats
# A call that leaves a root in says so, once. RBCC_STRICT makes that an error.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    put Makefile ''
    put x.c 'int add(int a, int b) { return a + b; }' 'const char *name = __FILE__;'
}

@test "a failed probe warns, but not in a configure probe" {
    # shellcheck disable=SC2016 # For the script.
    script cc '[ -z "$RBCC_DISABLE" ] || { echo no room >&2; exit 1; }' 'exec gcc "$@"'
    run -0 rbcc ./cc -c x.c
    equal "$output" "rbcc: warning: nothing is mapped, because ./cc failed on a small test file: $ROOT/./cc failed: no room"
    RBCC_STRICT=1 refuses 'no room, and RBCC_STRICT is set' rbcc ./cc -c x.c
    [[ ! -e x.o ]]
    cp x.c conftest.c
    RBCC_STRICT=1 run -0 rbcc ./cc -c conftest.c
    equal "$output" ''
}

@test "an option that needs real names leaves them, with a warning" {
    need clang
    put list 'src:*/other.c'
    local compile=(rbcc clang -fsanitize=undefined -fsanitize-ignorelist=list -c "$ROOT/x.c")
    run -0 "${compile[@]}"
    equal "$output" "rbcc: warning: x.o keeps the path $ROOT/x.c: an option needs the sources' real names"
    contains "$(rbpath explain -- "${compile[@]}")" 'flags only: '
    RBCC_STRICT=1 refuses "keeps the path $ROOT/x.c" "${compile[@]}"
    put list 'fun:other'
    RBCC_STRICT=1 "${compile[@]}"
    clean x.o
}

@test "a compiler that closes its descriptors gets the flags alone" {
    need python3
    put cc '#!/usr/bin/env python3' 'import subprocess, sys' 'sys.exit(subprocess.call(["gcc", *sys.argv[1:]]))'
    chmod +x cc
    run -0 rbcc ./cc -g -fsanitize=undefined -c "$ROOT/x.c"
    contains "$output" 'the compiler cannot reach /proc/self/fd'
    holds ./x.c x.o
}

@test "an output that is a pipe gets the flags alone" {
    mkfifo pipe
    cat pipe >x.s &
    rbcc gcc -fsanitize=undefined -S "$ROOT/x.c" -o pipe
    wait $!
    holds "$ROOT/x.c" x.s
    lacks /proc/self x.s
}

@test "RBCC_STRICT passes a clean output, and the paths that the caller wrote" {
    echo "const char *mine = \"$ROOT/x.c\", *data = DATA; int main(void) { return 0; }" >>x.c
    RBCC_STRICT=1 run -0 rbcc -g3 -DDATA="\"$ROOT/Makefile\"" "$ROOT/x.c" -o main
    equal "$output" ''
    holds "$ROOT/Makefile" main
}

@test "explain prints the commands that run" {
    need gcc-7
    mkdir build
    cd build
    for call in "$TOOL -g -c" 'gcc -g -flto -c' 'gcc -fsanitize=undefined -shared -fPIC'; do
        rm -f log
        # shellcheck disable=SC2086 # Several words.
        RBCC_LOG=$PWD/log rbcc $call "$ROOT/x.c"
        # shellcheck disable=SC2086
        equal "$(rbpath explain -- rbcc $call "$ROOT/x.c" | sed -n 's/rbcc\.......//; s/^run: *//p')" \
            "$(sed -n 's/rbcc\.......//; s/^[^ ]* run: //p' log)"
    done
}

@test "bytecode says so if its aliases are not the usual ones" {
    run -0 rbcc gcc -flto -c "$ROOT/x.c" 100>lock
    equal "$output" 'rbcc: warning: x.o holds other aliases than usual, because descriptor 100 is not free'
}
