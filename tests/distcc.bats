#!/usr/bin/env bats
# distcc, with a distccd on loopback that has no rbcc on its PATH.
source "$BATS_TEST_DIRNAME/launchers.bash"

setup() {
    common_setup
    need distcc distccd python3
    unset "${!DISTCC_@}"
    start_worker
    c_project
}

teardown() {
    [[ ${WORKER-} ]] || return 0
    kill "$WORKER"
    wait "$WORKER" || true
    rm -rf "$SPOOL"
}

start_worker() {
    local port tries
    port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
    # Started by root, distccd becomes another user, who cannot enter the test's directory.
    SPOOL=$(mktemp -d /tmp/rbcc-distccd.XXXXXX)
    ((EUID != 0)) || chown nobody "$SPOOL"
    printf '%s\n' /usr/bin/{gcc,clang} "/usr/bin/$(gcc -dumpmachine)-gcc" >"$SPOOL/compilers"
    chmod a+r "$SPOOL/compilers"
    : >"$WORK/worker.log"
    env -i PATH=/usr/bin:/bin TMPDIR="$SPOOL" DISTCC_CMDLIST="$SPOOL/compilers" "$(find_tool distccd)" --daemon \
        --no-detach --user nobody --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 1 --nice 0 \
        --log-level info --log-stderr >"$WORK/worker.log" 2>&1 3>&- &
    WORKER=$!
    export DISTCC_HOSTS=127.0.0.1:$port DISTCC_DIR=$WORK/distcc DISTCC_FALLBACK=0
    mkdir "$DISTCC_DIR"
    for ((tries = 0; tries < 200; tries++)); do
        ! grep -q 'listening on' "$WORK/worker.log" || return 0
        sleep 0.05
    done
    fail 'distccd did not start:' "$(<"$WORK/worker.log")"
}

# remote COUNT: the worker has compiled that many files. It logs each just after it has answered.
remote() {
    local tries count
    for ((tries = 0; tries < 100; tries++)); do
        count=$(grep -c COMPILE_OK "$WORK/worker.log") || true
        ((count < $1)) || break
        sleep 0.05
    done
    equal "$count" "$1"
}

# travels COMPILER...
travels() {
    twice object "$@"
    remote 2
    objects_are_right
    lacks "$SPOOL" "$TWO/main.o"
}

@test "gcc compiles remotely, and alike from any directory" { travels rbcc distcc gcc; }

@test "clang compiles remotely, and alike from any directory" {
    need clang
    travels rbcc distcc clang
}

@test "distcc's link on PATH, under rbpath run" {
    mkdir "$WORK/masks"
    ln -s "$(find_tool distcc)" "$WORK/masks/gcc"
    PATH=$WORK/masks:$PATH travels rbpath run -- gcc
}

@test "behind ccache, the first checkout compiles remotely and the second hits" {
    need ccache
    export CCACHE_DIR=$WORK/ccache CCACHE_PREFIX=distcc
    twice object rbcc ccache gcc
    remote 1
    equal "$(hits)" 1
    objects_are_right
}

@test "a worker's error fails the compile" {
    put bad.c 'int f(void) { return undeclared; }'
    run -1 rbcc distcc gcc -c bad.c
    contains "$output" undeclared
    contains "$output" "on $DISTCC_HOSTS failed"
}

@test "gcc 7 is emulated locally" {
    need gcc-7
    twice object rbcc distcc "$TOOL"
    objects_are_right
    remote 0
}

@test "split DWARF keeps its .dwo file" {
    twice object rbcc distcc gcc -gsplit-dwarf
    agree main.o main.dwo
}

@test "tables are sorted" { sorts_behind rbcc distcc gcc; }

@test "the current recording is replayed" {
    # distcc itself keeps these compiles at home, which counts as falling back.
    DISTCC_FALLBACK=1 replays_behind rbcc distcc gcc
}
