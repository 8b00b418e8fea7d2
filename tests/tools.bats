#!/usr/bin/env bats
# The record names every tool, and a release is rebuilt with exactly those.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

# A release whose one tool besides the system's lies in ../kit, behind a link.
kit_release() {
    put .rbcc.conf 'pin = all' 'artifact = out'
    script ../kit/real/maker 'cd "${0%/*}"; [ -e flag ] && echo plugins/* "$(cat data)" >"$OLDPWD/out"'
    put ../kit/real/data 'the data'
    mkdir ../kit/real/plugins
    touch ../kit/real/{flag,plugins/{a,b}}
    ln -s real ../kit/bin
    mkdir ../home
    export HOME=$WORK/home RBCC_TOOL_DIRS=$WORK/kit
    MAKER=$WORK/kit/bin/maker
    rbpath run --record ../r.json --tools ../tools.tar -- "$MAKER"
    equal "$(<out)" 'plugins/a plugins/b the data'
}

tool_in_record() {
    jq -r --arg name "$1" '.predicate.buildDefinition.resolvedDependencies[] | select(.name == $name) | '"$2" ../r.json | xargs
}

# elsewhere OVERLAY COMMAND...: on a machine whose /usr has those files in place of its own.
elsewhere() {
    unshare -rm bash -c 'mount -t overlay overlay -o "lowerdir=$0:/usr" /usr && exec "$@"' "$@"
}

@test "a C release lists its programs, headers and libraries, repeats, and is rebuilt where the compiler and a header differ" {
    need git dpkg-query
    put .rbcc.conf 'pin = all' 'artifact = a.tgz'
    put a.c '#include <linux/version.h>' 'int built_for = LINUX_VERSION_CODE;' 'int main(void) {}'
    put Makefile 'a.tgz: a; tar -czf $@ a'
    commit_all
    rbpath run --record ../r.json --tools ../tools.tar.zst -- make -s
    equal "$(tool_in_record /usr/include/linux/version.h '.digest.sha256, .annotations.version')" \
        "$(sha256sum </usr/include/linux/version.h | cut -c-64) $(dpkg-query -W -f '${Version}' linux-libc-dev)"
    equal "$(tool_in_record "$(realpath /bin/sh)" .annotations.use) $(tool_in_record /usr/local/bin/rbcc .annotations.package)" 'started rbcc'
    holds libdeflate ../r.json
    git clone -q . ../second
    cd ../second
    rbpath run --record r.json --tools tools.tar.zst -- make -s
    cmp r.json ../r.json
    cmp tools.tar.zst ../tools.tar.zst
    put ../other/include/linux/version.h '#define LINUX_VERSION_CODE 1'
    run -1 elsewhere "$WORK/other" rbpath verify --against r.json -- make -s
    contains "$output" "tool: linux-libc-dev"
    contains "$output" "/usr/include/linux/version.h differs"
    contains "$output" "apt-get download linux-libc-dev"
    install -D /bin/false "../other/$(realpath --relative-to=/usr "$(type -P cc)")"
    run -2 elsewhere "$WORK/other" rbpath verify --json --against r.json -- make -s
    contains "$output" '"state": "changed"'
    run -0 elsewhere "$WORK/other" rbpath verify --against r.json --tools tools.tar.zst -- make -s
    contains "$output" "from this machine, 2 from $PWD/tools.tar.zst"
}

@test "the root has the files that the build only tests for, the links on the way and the names that it lists" {
    kit_release
    rm -r ../kit
    run -0 rbpath verify --against ../r.json --tools ../tools.tar -- "$MAKER"
    contains "$output" 'identical to the record'
}

@test "tools are taken by their hashes from a directory, a deb and an rpm" {
    need dpkg-deb rpmbuild
    kit_release
    mkdir -p ../packages ../loose ../deb/DEBIAN
    mv ../kit/real/data ../loose/renamed
    mv ../kit/real/maker ../deb/elsewhere
    rm -r ../kit
    put ../deb/DEBIAN/control 'Package: kit' 'Version: 1' 'Architecture: all' 'Maintainer: n' 'Description: kit'
    dpkg-deb -b ../deb ../packages/kit.deb
    run -2 rbpath verify --against ../r.json --tools ../packages -- "$MAKER"
    contains "$output" "1 tool cannot be had with the record's hash, such as $WORK/kit/real/data"
    run -0 rbpath verify --against ../r.json --tools ../packages ../loose -- "$MAKER"
    contains "$output" "1 from $WORK/packages, 1 from $WORK/loose"
    put ../kit.spec 'Name: kit' 'Version: 1' 'Release: 1' 'Summary: kit' 'License: MIT' 'BuildArch: noarch' '%description' kit \
        '%install' "install -D -m 644 $WORK/loose/renamed %{buildroot}/usr/data" '%files' /usr/data
    rpmbuild --quiet -bb -D "_topdir $WORK/top" -D "_rpmdir $WORK/packages" ../kit.spec
    rbpath verify --against ../r.json --tools ../packages -- "$MAKER"
}

@test "a tool with other bytes is never started, and neither an archive nor a record writes outside the root" {
    kit_release
    rm -r ../kit
    sed 's/echo plugins/echo PLUGINS/' ../tools.tar >../changed.tar
    run -2 rbpath verify --against ../r.json --tools ../changed.tar -- "$MAKER"
    contains "$output" "such as $WORK/kit/real/maker"
    mkdir ../outside
    edit() { jq ".predicate.buildDefinition.$1" ../r.json >../bad.json; }
    edit "internalParameters |= (.links += [{name: \"/a\", target: \"$WORK/outside\"}] | .listedNames += [\"/a/b\"] | .directories += [\"/a/c\"])"
    rbpath verify --against ../bad.json --tools ../tools.tar -- "$MAKER"
    equal "$(ls ../outside)" ''
    edit 'internalParameters.listedNames += ["/../x"]'
    refuses "its tool '/../x' has no plain, absolute path" rbpath verify --against ../bad.json --tools ../tools.tar -- true
    edit 'resolvedDependencies[0].annotations.size = 40000000000'
    run -2 rbpath verify --against ../bad.json --tools ../tools.tar -- true
    contains "$output" 'larger than the limit of 32 GiB'
    edit 'externalParameters.place = "/usr/lib"'
    refuses "its place '/usr/lib' is none of rbcc's own" rbpath verify --against ../bad.json -- true
    head -c 20000 ../tools.tar >../cut.tar
    run -2 rbpath verify --against ../r.json --tools ../cut.tar -- "$MAKER"
    contains "$output" "rbpath: $WORK/cut.tar: "
}

@test "no key, dotfile or secret variable is hashed, named or packed" {
    export UPLOAD_TOKEN=sesame-variable RBCC_TOOL_DIRS=$WORK/kit
    put ~/.netrc 'password sesame-file'
    put ../kit/credentials.toml sesame-cargo
    put ../kit/signing '-----BEGIN OPENSSH PRIVATE KEY-----' sesame-key
    put ../kit/public data
    rbpath run --pin all --artifact out --record ../r.json --tools ../tools.tar -- sh -c 'cat ~/.n* ~/kit/[cs]* >/dev/null 2>&1; cat ~/kit/public >out'
    holds /home/builder/kit/public ../r.json
    for text in sesame- netrc credentials.toml kit/signing "$(sha256sum <~/.netrc | cut -c-64)" "$WORK"; do lacks "$text" ../r.json; done
    equal "$(tar -tf ../tools.tar | grep '^home/builder/.' | xargs)" 'home/builder/kit/ home/builder/kit/public'
}

@test "a proof that fails writes nothing, and names what the build needed, with a cure that works" {
    put .rbcc.conf 'pin = all' 'artifact = out'
    put ~/sdk/level 2
    release() { rbpath run --record ../r.json --tools ../tools.tar -- sh -c "$1"; }
    run -2 release 'cat ~/sdk/level >out'
    [[ $output == *'the build fails'*"$WORK/sdk/level"*RBCC_TOOL_DIRS* ]] || fail "$output"
    run -2 release 'od -N9 /dev/urandom >out'
    contains "$output" 'the build gives another out'
    run -2 release 'echo $UNRECORDED; ls /sys/class/net /proc/net/ >out 2>&1 || true'
    [[ ! -e out && ! -e ../r.json && ! -e ../tools.tar ]]
    RBCC_TOOL_DIRS=\~/sdk release 'cat ~/sdk/level >out'
}

@test "the check says that the tools are the record's only when it has compared them all" {
    put .rbcc.conf 'pin = all' 'artifact = out'
    put ../setting on
    rbpath run --record ../r.json -- sh -c 'cat "$0" >out' "$WORK/setting"
    put ../setting off
    run -1 rbpath verify --against ../r.json -- sh -c 'cat "$0" >out' "$WORK/setting"
    [[ $output == *"the tools are the record's"*'which no record holds'*"$WORK/setting"* ]] || fail "$output"
    script ../bin/cat 'echo other'
    PATH=$WORK/bin:$PATH MAKEFLAGS=X=1 run -1 rbpath verify --against ../r.json -- sh -c 'cat "$0" >out' "$WORK/setting"
    [[ $output == *'bin/cat was used only here'*'MAKEFLAGS=X=1'* && $output != *"are the record's"* ]] || fail "$output"
}

@test "--tools is refused before the build where it cannot work" {
    put .rbcc.conf 'pin = all' 'artifact = out'
    refuses '--tools needs --record' rbpath run --tools t.tar -- touch out
    refuses 'expected a name that ends in .tar' rbpath run --record r.json --tools t.zip -- touch out
    refuses 'needs the pins source and path' rbpath run --pin -source --record r.json --tools t.tar -- touch out
    refuses 'needs a record of version 2' rbpath verify --against "$BATS_TEST_DIRNAME/fixtures/record-1.json" --tools . -- true
    jail
    refuses "'docker import'" "$WORK/jail" rbpath run --record r.json --tools t.tar -- touch out
    [[ ! -e out ]]
}

@test "the root has each tool's own mode, listed links, and the variables that name the tree" {
    need git
    script ~/kit/bin/gen 'echo made'
    install -D -m 444 ~/kit/bin/gen ~/kit/share/gen
    ln -s gen ~/kit/share/link
    script scripts/own 'cat "$PERL5LIB/own"'
    commit_all
    RBCC_TOOL_DIRS=~/kit PATH=$PWD/scripts:$PATH PERL5LIB=$PWD/scripts rbpath run --pin all --artifact out --record ../r.json --tools ../tools.tar -- \
        sh -ec '{ cd /; own; cd ~/kit; bin/gen; cat share/gen; stat -c %a share/gen; find share -type l; } >out'
    equal "$(tail -n 2 out | xargs)" '444 share/link'
}

@test "a tool's settings, a key after a certificate, and a secret in a flag stay out" {
    put ~/kit/config.toml 'token = "sesame-1"'
    put ~/kit/.pgpass sesame-2
    put ~/kit/deep/both.pem "$(seq 200)" '-----BEGIN PRIVATE KEY-----' sesame-3
    RBCC_TOOL_DIRS=~/kit CFLAGS=-DAPI_SECRET_ID=sesame-4 GOFLAGS=https://sesame-5@example.org/ rbpath run --pin all --artifact out \
        --record ../r.json --tools ../tools.tar -- sh -c 'cat ~/kit/config.toml ~/kit/.pgpass ~/kit/deep/both.pem >/dev/null 2>&1; touch out'
    lacks sesame- ../r.json ../tools.tar
}

@test "verify needs no RBCC_TOOL_DIRS to see that a directory of tools has another entry" {
    put ~/kit/plug/one data
    local build='cat ~/kit/plug/one >out; ls ~/kit/plug >>out'
    RBCC_TOOL_DIRS=~/kit rbpath run --pin all --artifact out --record ../r.json -- sh -c "$build"
    put ~/kit/plug/two data
    run -1 rbpath verify --against ../r.json -- sh -c "$build"
    contains "$output" 'listing: only this build saw: /home/builder/kit/plug/two'
    [[ $output != *'used only'* ]]
}
