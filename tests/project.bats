#!/usr/bin/env bats
# The demo, installation, help and completion.
source "$BATS_TEST_DIRNAME/helpers.bash"
SOURCE=${BATS_TEST_DIRNAME%/*}

@test "the demo shows hashes that differ and then agree" {
    need bison flex
    run -0 "$SOURCE/examples/demo" "$BIN"
    contains "$output" "hashes differ"
    contains "$output" "hashes agree, and the program works: 2 * (3 + 18) = 42"
    contains "$output" 'identical to the record: 1 file'
}

@test "the demo works where namespaces are refused, and says what it left out" {
    need bison flex
    gcc "$BATS_TEST_DIRNAME/fixtures/jail.c" -lseccomp -o jail
    run -0 ./jail "$SOURCE/examples/demo" "$BIN"
    contains "$output" 'left out: path home user.'
    contains "$output" 'hashes agree'
}

@test "make install honours DESTDIR and PREFIX, and the tree can be moved" {
    make -C "$SOURCE" -o all install BUILD="$BUILD" DESTDIR="$WORK/stage" PREFIX=/opt/x
    mv "$WORK/stage/opt/x" "$WORK/moved"
    equal "$(ls -I "dh_*" "$WORK/moved/bin")" "$(ls "$BIN")"
    c_project
    # Its links lead to this copy, which the other tests must not see.
    XDG_CACHE_HOME=$WORK/cache PATH=${PATH#"$BIN":} build_c "$WORK/moved/bin/rbpath" run -- cc
    clean main
}

@test "make install takes every example that git knows, and nothing that was built there" {
    need git flex bison
    git -C "$SOURCE" rev-parse || skip 'not a checkout'
    cp -R "$SOURCE"/{Makefile,LICENSE,README.md,CHANGELOG.md,CONTRIBUTING.md,common,completions,docs,examples,man,packaging} .
    make -C examples/calc
    make -o all install BUILD="$BUILD" PREFIX="$WORK/usr"
    cd "$WORK/usr/share/doc/rbcc"
    equal "$(find examples -type f | LC_ALL=C sort)" "$(git -C "$SOURCE" ls-files examples)"
    [[ -x examples/demo ]]
}

@test "a copy of rbpath in the place of rbpath-full is an error" {
    cp "$BIN/rbpath" rbpath-full
    refuses 'is a copy of rbpath; install rbcc again' ./rbpath-full audit Makefile
}

@test "make uninstall removes all that was installed, and nothing else" {
    local make=(make -C "$SOURCE" -o all BUILD="$BUILD" DESTDIR="$WORK/stage")
    put "$WORK/stage/usr/local/bin/other" kept
    "${make[@]}" install
    [[ -x $WORK/stage/usr/local/bin/rbc++ ]]
    "${make[@]}" uninstall
    equal "$(find "$WORK/stage" ! -type d)" "$WORK/stage/usr/local/bin/other"
}

@test "make dist packs the last commit under the version's name" {
    need git
    local release
    release=rbcc-$(rbpath --version | awk '{print $NF}')
    cp "$SOURCE/Makefile" .
    mkdir -p common/base
    cp "$SOURCE/common/base/version.h" common/base
    git init -q
    git add .
    git -c user.name=test -c user.email=test@example.org commit -qm test
    put untracked no
    make dist
    equal "$(tar -tf "build/$release.tar.gz" | xargs)" "$(echo "$release"/{,Makefile,common/,common/base/,common/base/version.h})"
}

subcommands() {
    rbpath --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'
}

@test "each subcommand has examples in --help, and its options in its part of the manual page" {
    local name option part count=0
    for name in $(subcommands); do
        run -0 rbpath "$name" --help
        contains "$output" Example
        part=$(awk -v name="$name" '/^\.S[sh] / {inside = $2 == name} inside {printf "%s ", $0}' "$SOURCE/man/rbpath.1")
        [[ $part ]] || fail "the manual page lacks $name"
        while read -r option; do
            contains "$part" " ${option#-} "
            ((++count))
        done < <(grep -oE -e '(^  |-., )--[a-z][a-z-]*' <<<"$output" | grep -o -e '--.*')
    done
    ((count > 25))
}

@test "a mistyped subcommand gets a suggestion, if one is near" {
    refuses "did you mean 'audit'?" rbpath adit
    refuses "did you mean 'rewrite'?" rbpath rewirte
    refuses "see 'rbpath --help'" rbpath frobnicate
}

bash_offers() {
    # shellcheck disable=SC2016 # For the inner shell.
    bash -c 'source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _rbpath; echo "${COMPREPLY[*]}"' \
        "$SOURCE/completions/rbpath.bash" rbpath "$@"
}

@test "bash completes subcommands, options and commands" {
    equal "$(bash_offers r)" 'run rewrite'
    equal "$(bash_offers audit --j)" '--json --jobs'
    equal "$(bash_offers profile '')" 'record diff'
    equal "$(bash_offers run -- rbbi)" rbbison
    equal "$(bash_offers audit '')" ''
}

# Types the line and a tab into an interactive zsh, and prints what the line has become.
zsh_completes() {
    timeout 60 zsh -f -s "$SOURCE/completions" "$1" <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; bindkey -e"
zpty -w shell 'report() { print -r -- $BUFFER >line; print DO""NE; }; zle -N report; bindkey "^T" report; print REA""DY'
zpty -r shell said '*READY*'
zpty -w -n shell "$2"$'\t\C-t'
zpty -r shell said '*DONE*'
zpty -d shell
END
    sed 's/ $//' line
}

@test "zsh completes subcommands, options and commands" {
    need zsh
    equal "$(zsh_completes 'rbpath rew')" 'rbpath rewrite'
    equal "$(zsh_completes 'rbpath audit --verb')" 'rbpath audit --verbose'
    equal "$(zsh_completes 'rbpath run -- rbbi')" 'rbpath run -- rbbison'
}

@test "rbcc built with itself is the same in two directories" {
    cp -R "$SOURCE"/{Makefile,audit,cli,common,formats,machine,profile,release,rewriter,run,verify,wrappers} .
    twice make -s -j2 BUILD=build CC=rbcc CFLAGS='-O0 -g'
    agree build/bin/{rbcc,rbpath,rbpath-full}
    equal "$("$TWO/build/bin/rbpath" --version)" "$(rbpath --version)"
}

@test "rbpath loads no library for packages, and says so if the program that does is missing" {
    readelf -d "$BIN/rbpath" >dynamic
    lacks libarchive dynamic
    cp "$BIN/rbpath" .
    refuses "cannot run $ROOT/rbpath-full, which is a part of rbpath" ./rbpath audit .
}

@test "--help and completion have every option that a subcommand takes" {
    need zsh
    local name option count=0
    for name in $(subcommands); do
        while read -r option; do
            contains " $(bash_offers "$name" --) " " --$option "
            ((++count))
        done < <(grep -oE '\{"[a-z-]+", (no|required)_argument' "$SOURCE/cli/$name.c" | cut -d '"' -f 2 |
            grep -v '^for-') # Those are between our own programs.
    done
    ((count > 40))
    equal "$(zsh_completes 'rbpath rewrite --list-s')" 'rbpath rewrite --list-sources'
}

@test "the manual pages have every setting that the docs have" {
    local name count=0
    while read -r name; do
        grep -qw "$name" "$SOURCE"/man/rbcc.{1,conf.5} || fail "the manual pages lack $name"
        ((++count))
    done < <(grep -oE 'RBCC_[A-Z_]+' "$SOURCE/docs/settings.md" | sort -u)
    ((count > 10))
}
