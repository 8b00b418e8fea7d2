#!/usr/bin/env bats
# rbpath run --at shows the root at a fixed path, and changes nothing else.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    unshare -Urm true 2>/dev/null || lacking 'permission to make a namespace'
    put Makefile ''
    PLACE=/rbcc-test-$$/src
}

teardown() {
    [[ -z ${SHARED-} ]] || rm -rf "$SHARED"
}

at() {
    rbpath run --at "$PLACE" -- sh -ec "$@"
}

hashing_project() {
    put main.c 'const char *name = __FILE__, *top = TOP;'
    HASHING='cc -g -DTOP="\"$PWD\"" -c $PWD/main.c -o $(pwd -P | cksum | cut -c1-5).o; ar rcD lib.a *.o'
}

@test "a build that hashes its directory repeats, and equals one in a real directory of that name" {
    hashing_project
    PLACE=$WORK/real/src
    twice at "$HASHING"
    cmp "$ONE/lib.a" "$TWO/lib.a"
    [[ ! -e $WORK/real ]]
    mkdir "$WORK/real"
    cp -a "$ROOT" "$PLACE"
    (cd "$PLACE" && rbpath run -- sh -ec "$HASHING")
    cmp "$ONE/lib.a" "$PLACE/lib.a"
}

@test "siblings can be read, and writes to .. arrive" {
    put ../sibling/file old
    put ../replaced old
    put ../removed old
    mkdir sub
    cd sub
    RBCC_ROOT=$ROOT at 'pwd -P >place; cd ..; cp ../sibling/file ../copy; echo new >../new; mv ../new ../replaced; rm ../removed; echo "$0" >word' "$ROOT/x" 2>said
    equal "$(cat place ../word ../../copy ../../replaced | xargs)" "$PLACE/sub $PLACE/x old new"
    equal "$(cd "$WORK" && echo *)" 'copy project replaced sibling tmp'
    [[ ! -e ${PLACE%/*} ]]
    run -1 at 'touch /stray'
    contains "$output" 'Read-only file system'
}

@test "an ordinary user keeps their ID, and fakeroot works" {
    need fakeroot setpriv
    local as=()
    SHARED=$(mktemp -d /tmp/rbcc-at.XXXXXX)
    mkdir -p "$SHARED/parent/p" "$SHARED/locked/p"
    cp -a "$BIN" "$SHARED/bin"
    ((EUID)) || as=(setpriv --reuid=1234 --regid=1234 --clear-groups)
    ((EUID)) || chown -R 1234:1234 "$SHARED"
    user() { HOME=$SHARED TMPDIR=/tmp XDG_CACHE_HOME=$SHARED/cache PATH=/usr/bin:/bin "${as[@]}" "$SHARED/bin/rbpath" run --at "$PLACE" -- sh -ec "$1" 2>"$WORK/said"; }
    cd "$SHARED/parent/p"
    equal "$(user 'id -u; touch ../made; fakeroot sh -ec "chown 5:6 ../made; stat -c %u:%g ../made"' | xargs)" "$("${as[@]}" id -u) 5:6"
    equal "$(ls ..)" $'made\np'
    put "$SHARED/locked/file" readable
    chmod 555 "$SHARED/locked"
    cd "$SHARED/locked/p"
    equal "$(user 'cat ../file; touch here; ! touch ../lost')" readable
    chmod 755 "$SHARED/locked"
    equal "$(echo ../* ./*)" '../file ../p ./here'
}

@test "two builds run at once, and neither unmounts the other" {
    put ../other/Makefile ''
    mkfifo ../started ../go
    at 'echo >../started; read -r _ <../go; touch $PWD/late' 2>/dev/null 3>&- &
    read -r _ <../started
    (cd ../other && at 'touch $PWD/early' 2>/dev/null)
    echo >../go
    wait $!
    [[ -e late && -e ../other/early && ! -e ../src ]]
}

@test "status, signals and the jobserver pass through, and a kill leaves nothing" {
    run -42 at 'exit 42'
    run -143 at 'kill $$'
    put Makefile 'all: ; +@rbpath run --at $(PLACE) -- $(MAKE) -s inner' 'inner: ; @echo $(MAKEFLAGS)'
    contains "$(make -s -j2 PLACE="$PLACE" 2>/dev/null)" --jobserver-auth
    mkfifo ../started
    rbpath run --at "$PLACE" -- sh -c 'echo >../started; exec sleep 20' 3>&- &
    read -r _ <../started
    kill -KILL $!
    for _ in {1..500}; do [[ -e ../src ]] && sleep 0.01; done
    [[ ! -e ../src ]]
}

@test "where namespaces are refused, it says why before the build" {
    run -2 unshare -Ur sh -c 'echo 0 >/proc/sys/user/max_mnt_namespaces; exec rbpath run --at $0 -- touch ran' "$PLACE"
    equal "$output" "rbpath: --at needs a mount namespace, and the system refuses one (No space left on device): raise user.max_mnt_namespaces, or put the source at $PLACE itself"
    [[ ! -e ran && ! -e ../src ]]
}

@test "a place that cannot work is refused" {
    refuses 'at least two deep' rbpath run --at /src -- true
    refuses 'expected an absolute path' rbpath run --at build/src -- true
    refuses 'would hide /usr' rbpath run --at /usr/src -- true
    touch ../src
    refuses 'needs a directory of that name beside the root' rbpath run --at "$PLACE" -- true
}

@test "verify recommends it, and can run it" {
    put Makefile 'all: ; pwd | cksum >sum'
    run -1 rbpath verify -- make
    contains "$output" 'rbpath run --at /build/src'
    run -0 rbpath verify -- rbpath run --at "$PLACE" -- make
}

@test "what the fixed directory hides is named, and a hidden parent gets its new name" {
    put ../src/theirs 1
    contains "$(at true 2>&1)" "hides $WORK/src: the build reads and writes the root in its place"
    put "$WORK/base/job/proj/Makefile" ''
    put "$WORK/base/job/dep" found
    put "$WORK/base/tools/t" ''
    cd "$WORK/base/job/proj"
    PLACE=$WORK/base/src
    equal "$(DEP=$WORK/base/job/dep at 'cat $DEP' 2>said)" found
    holds "hides $WORK/base:" said
}
