# shellcheck shell=bash
# Helpers for the suites of rbpath run --pin.
source "$BATS_TEST_DIRNAME/audit.bash"

setup() {
    common_setup
    unshare -Urm true 2>/dev/null || lacking 'permission to make a namespace'
    put .rbcc.conf ''
    export SOURCE_DATE_EPOCH=1700000000
    export ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
}

teardown() {
    [[ -z ${SHARED-} ]] || rm -rf "$SHARED"
}

pinned() {
    rbpath run --pin all -- sh -ec "$@"
}

# become_ordinary: from here on, `as_builder COMMAND...` runs as an ordinary user, who owns a copy of the project.
become_ordinary() {
    ((EUID == 0)) || return 0
    need setpriv
    SHARED=$(mktemp -d /tmp/rbcc-user.XXXXXX)
    mkdir "$SHARED/home" "$SHARED/tmp"
    cp -a "$BIN" "$SHARED/bin"
    cp -a "$ROOT" "$SHARED/home/project"
    chown -R 4321:4321 "$SHARED"
    cd "$SHARED/home/project" || return
    AS=(setpriv --reuid=4321 --regid=4321 --clear-groups env HOME="$SHARED/home" TMPDIR="$SHARED/tmp"
        XDG_CACHE_HOME="$SHARED/cache" PATH="$SHARED/bin:/usr/bin:/bin")
}

as_builder() {
    "${AS[@]}" "$@"
}

# jail: makes $WORK/jail, which runs a command as Docker does, without the right to make a namespace.
jail() {
    gcc "$BATS_TEST_DIRNAME/fixtures/jail.c" -lseccomp -o "$WORK/jail"
}

commit_all() {
    git init -q
    git add -A
    GIT_COMMITTER_DATE='1600000000 +0000' GIT_AUTHOR_DATE='1600000000 +0000' \
        git -c user.name=n -c user.email=n@example.org commit -qm sources
}
