#!/usr/bin/env bats
# rbpath audit as a gate: baselines, exceptions, SARIF, the builder's names, and no pass without reading.
source "$BATS_TEST_DIRNAME/audit.bash"

# A stage with two leaks, from the working directory.
stage() {
    put src/x.c 'const char *where = __FILE__;'
    put doc/notes "${1-}see $PWD/doc"
    mkdir -p stage
    gcc -c "$PWD/src/x.c" -o stage/x.o
    tar cf stage/notes.tar doc/notes
}

@test "a baseline is sorted text with no path and no offset, as it was first stored" {
    stage
    run -0 rbpath audit --root "$ROOT" --write-baseline accepted stage
    cmp accepted "$BATS_TEST_DIRNAME/fixtures/format-1/baseline"
}

@test "a baseline serves in another directory, counts what it hides, and fails on a new finding" {
    local baseline=$BATS_TEST_DIRNAME/fixtures/format-1/baseline
    ROOT=$WORK/some/other-place
    mkdir -p "$ROOT"
    cd "$ROOT"
    stage 'moved along: '
    passes --baseline "$baseline" stage
    field .allowed 2
    stage "$ROOT/new "
    finds other --baseline "$baseline" stage
    field '.allowed, .findings[].count' '2 1'
}

@test "a baseline as editors save it" {
    stage
    { printf '\357\273\277# Accepted.\r\n\r\n' && sed 's/$/ \r/' "$BATS_TEST_DIRNAME/fixtures/format-1/baseline"; } >edited
    passes --baseline edited stage
    iconv -t UTF-16 "$BATS_TEST_DIRNAME/fixtures/format-1/baseline" >wide
    refuses 'not UTF-16' rbpath audit --baseline wide stage
    put later 'rbcc-baseline 2'
    refuses 'a later format' rbpath audit --baseline later stage
    refuses 'not a baseline' rbpath audit --baseline src/x.c stage
}

@test "a baseline is not written from an audit that is incomplete" {
    stage
    put accepted 'rbcc-baseline 1'
    run -2 rbpath audit --root "$ROOT" --write-baseline accepted stage gone
    contains "$output" 'not written'
    equal "$(<accepted)" 'rbcc-baseline 1'
}

@test "--allow hides one path and not its neighbour" {
    put notes "$ROOT/harmless $ROOT/secret"
    finds other --allow /harmless notes
    field '.allowed, .findings[].string' "1 $ROOT/secret"
}

@test "--allow selects a kind, or what cannot be read" {
    stage
    finds other --allow kind:file-macro stage
    printf 'Rar!\032\007\000' >x.rar
    passes --allow kind:unreadable x.rar
    field .allowed 1
    passes --allow '\.rar$' x.rar
    refuses 'there is no such kind' rbpath audit --allow kind:file-macros stage
}

@test "SARIF has a rule, a place and a steady fingerprint for each finding" {
    stage
    mv stage/x.o 'stage/x {1}.o'
    twice eval 'stage && { rbpath audit --root "$PWD" --sarif stage >sarif || [[ $? == 1 ]]; }'
    cp "$ONE/sarif" "$WORK/report"
    field '.version, .runs[0].invocations[0].executionSuccessful' '2.1.0 true'
    field '.runs[0] | .tool.driver.rules[].id, (.results[] | .ruleId, .level)' 'other file-macro other error file-macro error'
    field '.runs[0].results[].locations[0].physicalLocation.artifactLocation.uri' 'stage/notes.tar stage/x.o'
    field '.runs[0].results[].partialFingerprints[]' "$(jq -r '.runs[0].results[].partialFingerprints[]' "$TWO/sarif" | xargs)"
    run -2 --separate-stderr rbpath audit --root "$ROOT" --sarif 'stage/x {1}.o' gone
    echo "$output" >"$WORK/report"
    field '.runs[0] | .invocations[0].executionSuccessful, .results[].locations[0].physicalLocation.artifactLocation.uri' \
        'false stage/x%20%7B1%7D.o'
    refuses 'choose one of' rbpath audit --json --sarif stage
}

@test "--personal finds the home, the user and the host, as whole words" {
    export HOME=/home/lovelace USER=lovelace
    put home 'cache=/home/lovelace/.cache'
    put user 'built by lovelace on Monday'
    put others 'lovelaces /home/lovelace2 unlovelace'
    tar cf owner.tar --owner=lovelace:1000 Makefile
    passes home user owner.tar
    finds 'home-directory user-name' --personal home
    finds user-name --personal user owner.tar
    passes --personal others
    unshare -Uru true || lacking 'a user namespace'
    put host 'on engine-number-9.example.org'
    run -1 unshare -Uru sh -c 'hostname engine-number-9 && rbpath audit --root /srv/x --personal host'
    contains "$output" 'host: host-name'
}

@test "--personal does not drown in the name root" {
    put notes 'the root of the tree' /root/.profile
    tar cf x.tar --owner=root --group=root notes
    HOME=/root USER=root LOGNAME=root passes --personal x.tar
    put notes /root/src/project/x.c
    HOME=/root USER=root finds home-directory --personal notes
}

@test "nothing to read is no pass" {
    mkdir empty
    ln -s gone dangling
    gives_up 'nothing to audit' empty
    gives_up dangling dangling
    gives_up gone Makefile gone
}

@test "a clean run on a terminal says what it read, and elsewhere nothing" {
    need script
    tar cf x.tar Makefile
    run -0 "$TOOL" -qec 'rbpath audit --root /srv/x x.tar Makefile' "$WORK/typescript"
    contains "$output" 'clean: 2 files and 1 member, searched for /srv/x'
    run -0 rbpath audit --root /srv/x x.tar
    equal "$output" ''
}

@test "a pattern survives a long line" {
    { head -c 100000 /dev/zero | tr '\0' a && echo secret; } >long
    finds match --match '(a|b)+secret' long
}

@test "allowing another path on the line does not hide the root" {
    put after "$ROOT/secret.c:/opt/sdk/lib"
    put before "cc -I/opt/sdk/include $ROOT/secret.c"
    finds other --allow /opt/sdk after
    finds other --allow /opt/sdk before
    passes --allow '/secret\.c$' after before
}

@test "a baseline tells apart paths that differ after a space" {
    put notes "$ROOT/my docs/a.c"
    rbpath audit --root "$ROOT" --write-baseline "$WORK/accepted" notes
    passes --baseline "$WORK/accepted" notes
    put notes "$ROOT/my secret/b.c"
    finds other --baseline "$WORK/accepted" notes
}

@test "no pattern excuses an argument that is missing" {
    gives_up 'No such file' --allow kind:unreadable --allow absent absent
}

@test "the home directory is found when escaped, and in UTF-16" {
    local file
    put url '%2Fhome%2Fadalove%2Fx'
    put json '\/home\/adalove\/x'
    echo /home/adalove/x/y | iconv -t UTF-16LE >wide
    for file in url json wide; do
        HOME=/home/adalove finds home-directory --personal "$file"
    done
}

@test "a root after an escape or a drive, and as the start of a name" {
    local root text
    while read -r root text; do
        put file "$text"
        report 1 audit --root "$root" file
    done <<'END'
/home/ada/proj #ifndef HOME_ADA_PROJ_CONFIG_H
/build "cc\n/build/src/a.c"
C:\Users\Ada\proj c:/users/ada/proj/a.c
C:\Users\Ada\proj /c/Users/Ada/proj/a.c
END
    put file 'int home_ada_proj, myhome_ada_proj_x; /HOME/ada/proj/x'
    report 0 audit --root /home/ada/proj file
}
