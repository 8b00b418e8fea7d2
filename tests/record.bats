#!/usr/bin/env bats
# rbpath run --record, and rbpath verify --against.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

release() {
    need git bison
    unset SOURCE_DATE_EPOCH
    put .rbcc.conf 'pin = all' 'artifact = dist/*'
    put m.c 'int puts(const char *);' 'int main(void) { return puts(__FILE__ __DATE__) < 0; }'
    grammar p.y
    put build 'mkdir -p dist; bison p.y; ${CC:-gcc} -g $PWD/m.c -o m && tar -czf dist/m.tgz m p.tab.c'
    commit_all
    RECORD=$WORK/release/record.json
    rbpath run --record "$RECORD" -- sh build
}

in_record() {
    equal "$(jq -r "$1" "$RECORD" | xargs)" "$2"
}

# edited FILTER: ./bad.json is the record after that edit.
edited() {
    jq "$1" "$RECORD" >"$WORK/bad.json"
}

@test "the record is an in-toto statement with SLSA provenance" {
    release
    in_record '._type, .predicateType' 'https://in-toto.io/Statement/v1 https://slsa.dev/provenance/v1'
    in_record '.subject[] | .digest.sha256, .name' "$(sha256sum dist/m.tgz | xargs)"
    in_record '.predicate.buildDefinition.externalParameters | .command[], .epoch, (.pins | length)' 'sh build 1600000000 15'
    in_record '.predicate.buildDefinition.resolvedDependencies[0] | .digest.gitCommit, .annotations.clean' "$(git rev-parse HEAD) true"
    in_record '.predicate.buildDefinition.resolvedDependencies[] | select(.name == "/usr/bin/tar") | .digest.sha256, .annotations.package' \
        "$(sha256sum </usr/bin/tar | cut -c-64) tar"
    in_record '.predicate.runDetails.builder | .id, .version.rbcc' "urn:rbcc:rbpath-run $(rbpath --version | cut -d' ' -f3)"
}

@test "a second person, in a clone or a tarball, gets the same release and the same record" {
    release
    rm -r dist
    become_ordinary
    as_builder sh -c 'umask 002; rbpath run --record ../second.json -- sh build'
    cmp ../second.json "$RECORD"
    as_builder sh -ec 'mkdir ../unpacked; git archive HEAD | tar -xC ../unpacked'
    cd ../unpacked
    run -0 as_builder rbpath verify --against ../second.json -- sh build
    contains "${lines[0]}" 'this tree is no checkout'
    equal "${lines[1]}" 'identical to the record: 1 file'
    [[ ! -e dist ]]
}

@test "it holds no path, secret or other variable of the builder" {
    release
    DEPLOY_TOKEN=hunter2hunter2 OTHER=unlisted CFLAGS="-I$ROOT/x -I$HOME/y" rbpath run --record "$RECORD" -- \
        sh "$ROOT/build" API_KEY=abc123 --password swordfish 'A_TOKEN="quoted one"' https://me:pw@example.org/ x-hunter2hunter2 2>/dev/null
    for text in "$WORK" hunter2 unlisted abc123 swordfish quoted me:pw; do lacks "$text" "$RECORD"; done
    in_record '.predicate.buildDefinition.externalParameters | .command[1], (.variables[] | select(startswith("CFLAGS")))' './build CFLAGS=-I$ROOT/x -I$HOME/y'
}

@test "a difference names the tool, the source and the command first, and explains the released file" {
    need clang
    release
    mv dist/m.tgz "$WORK/release"
    echo >>p.y
    CC=clang run -1 rbpath verify --against "$RECORD" -- sh ./build
    [[ $output == *'not committed'*'clang was used only here'*"used only by the record's build"*'command: '*'CC=clang'*'dist/m.tgz has another hash'*'m.tgz!m differs'*compiler* ]] || fail "$output"
}

@test "a subject that is not made is no pass, even if it lies in the tree" {
    release
    run -1 rbpath verify --against "$RECORD" -- true
    contains "$output" 'dist/m.tgz was not made'
    run -1 rbpath verify --json --against "$RECORD" -- sh -c 'mkdir -p dist; ln -s "$0" dist/m.tgz' "$WORK/elsewhere"
    equal "$(jq -r '.identical, .missing[]' <<<"$output" | xargs)" 'false dist/m.tgz'
}

@test "a record from a stranger runs nothing, leads nowhere, and is refused if it is damaged" {
    release
    checks() { refuses "$1" rbpath verify --against "$WORK/bad.json" -- sh build; }
    edited '.predicate.buildDefinition.externalParameters += {command: ["touch", "'"$WORK"'/ran"], variables: ["CC=false"]}'
    rbpath verify --against "$WORK/bad.json" -- sh build
    [[ ! -e $WORK/ran ]]
    edited '.subject[0].name = "../x"' && checks 'lies outside the tree'
    edited '.subject[0].name = "/etc/passwd"' && checks 'lies outside the tree'
    edited '.subject = []' && checks 'no subject'
    edited '.subject[0].digest.sha256 = "12"' && checks 'no valid SHA-256'
    edited '.predicate.buildDefinition.externalParameters.pins = ["moon"]' && checks "'moon' is not a pin"
    edited '.predicate.buildDefinition.buildType = "urn:rbcc:release-record:3"' && checks 'a record of version 3'
    head -c 99 "$RECORD" >"$WORK/bad.json" && checks 'it is damaged'
    : >"$WORK/bad.json" && checks 'it is empty'
    { printf '\xef\xbb\xbf' && sed 's/$/\r/' "$RECORD"; } >"$WORK/bad.json"
    rbpath verify --against "$WORK/bad.json" -- sh build
}

@test "no record is written of what could not be checked" {
    refuses 'name that with --artifact' rbpath run --record r.json -- true
    refuses 'use --pin path in place of --at' rbpath run --at /a/b --artifact x --record r.json -- true
    run -2 rbpath run --artifact ../x --record r.json -- touch ../x
    contains "$output" 'lies outside the root'
    run -2 rbpath run --artifact x --record r.json -- true
    contains "$output" 'no record is written without every artifact'
    [[ ! -e r.json ]]
}

@test "odd names come through" {
    local build='mkdir -p dist; echo x >"$(printf "dist/a [1]{b,c}\n\351*")"'
    rbpath run --artifact 'dist/*' --record "$WORK/r.json" -- sh -c "$build"
    rbpath verify --against "$WORK/r.json" -- sh -c "$build"
}

@test "a stored record of version 1 still verifies" {
    unset SOURCE_DATE_EPOCH
    rbpath verify --against "$BATS_TEST_DIRNAME/fixtures/record-1.json" -- \
        sh -c 'mkdir dist; { date; id -un; uname -nr; pwd; } >dist/seen'
}

@test "a file that the command did not make is neither recorded nor passed" {
    need git
    echo old >o
    sleep 0.05
    run -2 rbpath run --artifact o --record ../r.json -- true
    contains "$output" 'the command did not make o'
    rbpath run --artifact o --record ../r.json -- sh -c 'echo old >o'
    commit_all
    run -1 rbpath verify --against ../r.json -- true
    contains "$output" 'o was not made'
    cp "$(type -P true)" fixture
    rbpath verify --against ../r.json -- sh -c 'echo old >o'
}
