#!/usr/bin/env bats
# The GitHub action, the GitLab job and the AppArmor profile, as far as they can be run without those services.
source "$BATS_TEST_DIRNAME/pins.bash"
SOURCE=${BATS_TEST_DIRNAME%/*}

project() {
    need git
    # shellcheck disable=SC2016 # For make.
    put Makefile 'dist: ; mkdir -p dist; tar -czf dist/a.tgz Makefile'
    commit_all
    mkdir ../usr
    PATH=$WORK/usr/bin:${PATH#"$BIN":}
}

@test "actionlint accepts the workflows, with their use of the action" {
    need git actionlint
    cp -R "$SOURCE"/{.github,action.yml} .
    git init -q
    "$TOOL"
    sed -i 's/^  command:/  other:/' action.yml
    run -1 "$TOOL"
    contains "$output" 'input "command" is not defined'
}

@test "the action's scripts install rbcc, record and verify" {
    project
    holds packaging/ci/install "$SOURCE/action.yml"
    holds packaging/ci/release "$SOURCE/action.yml"
    "$SOURCE/packaging/ci/install" "$WORK/usr"
    export COMMAND='make -s dist' RECORD=release.json ARTIFACT='dist/*' TOOLS=tools.tar
    MODE=record "$SOURCE/packaging/ci/release"
    contains "$(MODE=verify "$SOURCE/packaging/ci/release")" 'identical to the record: 1 file'
    MODE=other refuses 'expected record or verify' "$SOURCE/packaging/ci/release"
}

@test "the GitLab job's script records a release" {
    project
    script ../rbcc/packaging/ci/install "exec '$SOURCE/packaging/ci/install' \"\$@\""
    (cd ../rbcc && commit_all)
    RBCC_SOURCE=file://$WORK/rbcc RBCC_PREFIX=$WORK/usr \
        bash -ec "$(sed -n "s/^    - '\(.*\)'$/\1/p; s/^    - //p" "$SOURCE/packaging/ci/gitlab-ci.yml")"
    rbpath verify --against release.json -- make dist
}

@test "AppArmor reads the profile, which covers both programs" {
    need /usr/sbin/apparmor_parser
    # An older parser knows neither of these two lines.
    [[ -e /etc/apparmor.d/abi/4.0 ]] || older='/^abi \|userns,/d'
    sed "${older-}" "$SOURCE/packaging/apparmor/rbpath" >profile
    equal "$("$TOOL" -N profile)" rbpath
    "$TOOL" -QK profile
    holds '/usr/{,local/}bin/rbpath{,-full}' profile
}
