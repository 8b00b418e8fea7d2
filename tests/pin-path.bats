#!/usr/bin/env bats
# rbpath run --pin path shows the tree at a fixed path, and changes nothing else.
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
    (cd "$PLACE" && at "$HASHING")
    cmp "$ONE/lib.a" "$PLACE/lib.a"
}

@test "siblings can be read, and writes to .. arrive" {
    put ../sibling/file old
    put ../replaced old
    put ../removed old
    mkdir sub
    cd sub
    RBCC_ROOT=$ROOT at 'pwd -P >place; cd ..; cp ../sibling/file ../copy; echo new >../new; mv ../new ../replaced; rm ../removed; echo "$0" >word' "$ROOT/x" 2>said
    equal "$(cat place ../word ../../copy ../../replaced | xargs)" "$PLACE/sub $ROOT/x old new"
    equal "$(cd "$WORK" && echo *)" 'copy project replaced sibling tmp'
    [[ ! -e ${PLACE%/*} ]]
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
    user '! touch /stray'
    HOME=$SHARED TMPDIR=/tmp PATH=/usr/bin:/bin "${as[@]}" fakeroot "$SHARED/bin/rbpath" run --pin path -- touch faked
    rm faked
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
    equal "$output" "rbpath: cannot pin path: the system refuses a namespace (No space left on device): an administrator allows them with 'sysctl -w user.max_mnt_namespaces=10000'; or go without, by --pin -path"
    [[ ! -e ran && ! -e ../src ]]
}

@test "a place that would hide or alias anything is refused" {
    refuses 'at least two deep' rbpath run --at /src -- true
    refuses 'expected an absolute path' rbpath run --at build/src -- true
    refuses 'would hide /usr/' rbpath run --at /usr/src -- true
    refuses 'lies inside the tree' rbpath run --at "$ROOT/a/b" -- true
    ln -s tmp ../link
    refuses 'leads through a symbolic link' rbpath run --at "$WORK/link/src" -- true
    mkdir ../src
    refuses "would hide $WORK/src" rbpath run --at "$PLACE" -- true
    put "$WORK/base/job/proj/Makefile" ''
    put "$WORK/base/tools/t" ''
    cd "$WORK/base/job/proj"
    refuses "would hide $WORK/base/tools" rbpath run --at "$WORK/base/top" -- true
}

@test "a word that is no pin is an error, and -WORD takes one out" {
    refuses "'paht' is not a pin" rbpath run --pin paht -- true
    RBCC_PIN=paht refuses "'paht' is not a pin" rbpath run -- true
    put .rbcc.conf 'pin = path'
    equal "$(rbpath run -- pwd)" /pinned/source-tree
    equal "$(rbpath run --pin -path -- pwd)" "$ROOT"
    equal "$(rbpath run -- rbpath run -- pwd)" /pinned/source-tree
}

@test "a scratch ../src is not the tree" {
    rbpath run --pin path -- sh -ec 'mkdir ../src; touch ../src/x; rm -r ../src'
    [[ -e Makefile ]]
}

@test "the checkout that tracks the root moves whole, and holds no mount point" {
    need git
    put common/h.h 'int y;'
    put apps/p/.rbcc.conf ''
    put apps/p/m.c '#include "h.h"'
    git init -q
    git add .
    cd apps/p
    run -0 rbpath run --pin path -- sh -ec 'pwd; git ls-files; git -C ../.. status -s -uall | grep -v ^A || :; git -C ../.. clean -fdq; cc -I../../common -c m.c'
    equal "$(xargs <<<"$output")" '/pinned/source-tree/apps/p .rbcc.conf m.c'
    put ../../tarball/Makefile ''
    cd ../../tarball
    equal "$(rbpath run --pin path -- pwd)" /pinned/source-tree
}

@test "the tree maps to itself, so a test opens __FILE__ from the build directory" {
    put t.c '#include <stdio.h>' 'int main(void) { return puts(__FILE__) < 0 || !fopen(__FILE__, "r"); }'
    mkdir build
    cd build
    equal "$(rbpath run --pin path -- sh -ec 'cc -g ${PWD%/*}/t.c -o t; ./t')" /pinned/source-tree/t.c
    cd "$WORK/tmp"
    rbpath audit "$ROOT/build/t"
    run -1 rbpath audit --root /pinned/source-tree "$ROOT/build/t"
}

@test "with a map for the place, the bytes are those of a mapped build in that directory, as in 0.2" {
    hashing_project
    PLACE=$WORK/real/src
    BUILD_PATH_PREFIX_MAP=.=$PLACE at "$HASHING"
    holds ./main.c lib.a
    put "$PLACE/Makefile" ''
    cp main.c "$PLACE"
    (cd "$PLACE" && rbpath run -- sh -ec "$HASHING" 2>/dev/null)
    cmp lib.a "$PLACE/lib.a"
}

@test "root without CAP_SYS_ADMIN still writes another user's tree" {
    ((EUID == 0)) || skip 'it needs root'
    chown -R 4321:4321 "$ROOT"
    setpriv --bounding-set -sys_admin rbpath run --pin path -- sh -ec 'touch made; chown 7:8 made'
    equal "$(stat -c %u:%g made)" 7:8
}

@test "in a plain chroot, the refusal names the chroot" {
    run -2 unshare -Urm sh -ec 'mkdir ../jail; for d in /*; do
            if [ -L $d ]; then cp -P $d ../jail; elif [ -d $d ]; then mkdir ../jail$d; mount --rbind $d ../jail$d; fi
        done; exec chroot ../jail env -C $0 rbpath run --at $0/../real/src -- true' "$ROOT"
    contains "$output" 'this is a chroot'
}

@test "a server that the build leaves behind is ended, and named" {
    run -0 at 'setsid sh -c "echo \$\$ >../server; exec sleep 100" </dev/null >/dev/null 2>&1 3>&- &'
    equal "$output" 'rbpath: ended what the build left running, since no server may keep this tree at the pinned place: sleep'
    [[ ! -e /proc/$(<../server) ]]
}

@test "verify recommends it, and can run it" {
    put Makefile 'all: ; pwd | cksum >sum'
    run -1 rbpath verify -- make
    contains "$output" 'pin = path'
    run -0 rbpath verify -- rbpath run --at "$PLACE" -- make
}

@test "a parent that the place covers is reached from the tree" {
    put "$WORK/base/job/proj/Makefile" ''
    put "$WORK/base/job/dep" found
    cd "$WORK/base/job/proj"
    PLACE=$WORK/base/src
    equal "$(at 'cat ../dep')" found
}

@test "a build that clears its scratch /build, or ../../build, clears nothing of the tree" {
    put ../sibling kept
    run -0 rbpath run --pin path -- realpath -m /build ../../build
    equal "$(xargs <<<"$output")" '/build /build'
    rbpath run --pin path -- sh -c 'test ! -e /build/source-tree && test ! -e /build/sibling'
}

@test "a build directory beside the tree loses its own name" {
    put m.c 'const char *name = __FILE__;'
    beside() { rbpath run --pin path -- sh -ec 'mkdir ../$0-b; cd ../$0-b; cp ../source-tree/m.c .; cc -g -c $PWD/m.c -o ../source-tree/m.o' "${PWD##*/}"; }
    twice beside
    agree m.o
}

@test "the tree maps to itself inside a plain run, and where the environment is cleared" {
    put m.c 'const char *name = __FILE__;'
    rbpath run -- rbpath run --pin path -- sh -ec 'cc -c $PWD/m.c; env -i PATH=$PATH cc -c $PWD/m.c -o bare.o'
    holds /pinned/source-tree/m.c m.o bare.o
}

@test "the tree's own name beside the place's is no leak" {
    put m.c '_Alignas(8) char place[32] = "/pinned/source-tree", name[16] = "project";'
    equal "$(rbpath run --pin path -- cc -c m.c 2>&1)" ''
}
