#!/usr/bin/env bats
# The pin `source` builds in a clean copy of the commit, and only the artifacts come back.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

project() {
    need git
    put .rbcc.conf 'pin = all, source' 'artifact = out'
    put .gitignore out '*.o' vendor
    put src/a.txt one two
    script tool true
    ln -s src/a.txt link
    commit_all
}

# seen SCRIPT: what it prints in the copy.
seen() {
    rbpath run -- sh -ec "{ $1; } >out" && xargs <out
}

state_of_tree() {
    find . -mindepth 1 ! -name out -printf '%p %m %s %C@\n' | sort
}

@test "a copy has what is committed, with even modes, dates and line ends, and nothing of the clone's own" {
    project
    git tag -a v1 -m v1 2>/dev/null || git -c user.name=n -c user.email=n@example.org tag -a v1 -m v1
    (umask 077 && git clone -q -c core.autocrlf=true -c core.abbrev=12 . ../untidy)
    cd ../untidy
    git switch -qc mine
    touch old.o
    local before
    before=$(state_of_tree)
    equal "$(seen 'stat -c "%a:%Y" src src/a.txt tool; stat -c %Y link; wc -c <src/a.txt; git describe --long --dirty; git remote
        git rev-parse --abbrev-ref HEAD; git diff-index --name-only HEAD; git log --format=%ct')" \
        "755:1700000000 644:1700000000 755:1700000000 1700000000 8 v1-0-g$(git rev-parse --short=7 HEAD) HEAD 1600000000"
    equal "$(state_of_tree)" "$before"
}

@test "uncommitted edits are taken along, said, and noted in the record" {
    project
    rm tool link
    mkdir link
    put link/new x
    put 'src/a.txt' edited
    git add link
    run -0 rbpath run --record ../r.json -- sh -c 'cat src/a.txt link/new >out; [ ! -e tool ] && git describe --always --dirty | grep -q dirty'
    contains "$output" 'the copy takes along what is not committed: link, and 3 more'
    equal "$(xargs <out)" 'edited x'
    equal "$(jq -r '.predicate.buildDefinition.resolvedDependencies[0].annotations | .clean, .edited[]' ../r.json | xargs)" \
        'false link link/new src/a.txt tool'
}

@test "an untracked file, or one above the tree, is left out, and named if the build looks for it" {
    project
    put local.mk x
    put src/scratch.txt x
    put src/ignored.o x
    put ../site.mk x
    equal "$(rbpath run -- touch out 2>&1)" ''
    run -0 rbpath run -- sh -c '[ ! -e local.mk ] && [ ! -e ../site.mk ] && ls src >out'
    equal "$(<out)" a.txt
    [[ $output == *'2 files that the clean copy lacks:'*local.mk*src/scratch.txt*'1 file above the tree'*../site.mk* ]] || fail "$output"
}

@test "an input that git ignores is copied, and the record holds its hash" {
    project
    put vendor/lib.txt downloaded
    RBCC_INPUT='vendor/*' rbpath run --record ../r.json -- cp vendor/lib.txt out
    holds "$(sha256sum <vendor/lib.txt | cut -c-64)" ../r.json
    rbpath verify --against ../r.json -- cp vendor/lib.txt out
    put vendor/lib.txt other
    run -1 rbpath verify --against ../r.json -- cp vendor/lib.txt out
    contains "$output" "the input vendor/lib.txt has another hash"
    RBCC_INPUT=gone refuses "the input 'gone' matches no file" rbpath run -- true
}

@test "submodules and large files come from the checkout, also in a worktree, and nothing is fetched" {
    need git-lfs
    git config --global protocol.file.allow always
    git lfs install --skip-repo
    put ../lib/l.txt library
    (cd ../lib && commit_all)
    git init -q
    git submodule -q add "$WORK/lib" sub
    put .gitattributes '*.bin filter=lfs -text'
    seq 3 >big.bin
    project
    local look='cat sub/l.txt big.bin; stat -c %Y sub sub/l.txt big.bin | uniq; git submodule -q update --init; git diff-index --name-only HEAD'
    equal "$(seen "$look" 2>&1)" 'library 1 2 3 1700000000'
    git worktree add -q "$WORK/far/away"
    cd "$WORK/far/away"
    contains "$(seen true 2>&1)" 'the copy lacks a submodule or a large file that this checkout has not fetched: sub'
    git submodule -q update --init
    equal "$(seen "$look" 2>&1)" 'library 1 2 3 1700000000'
}

@test "after a failure nothing comes back, the copy is named, and the next run clears it" {
    project
    put out old
    run -3 rbpath run -- sh -c 'echo new >out; echo why >log; exit 3'
    [[ $output =~ the\ clean\ copy\ stays\ in\ ([^ ]+) ]]
    local copy=${BASH_REMATCH[1]}
    equal "$(<"$copy/log") $(<out)" 'why old'
    rbpath run -- sh -c 'echo new >out; touch "$0/stray"' "$ROOT"
    [[ ! -e $copy && ! -e stray && $(<out) == new ]]
    RBCC_ARTIFACT=out,gone run -2 rbpath run -- sh -c 'echo newer >out'
    equal "$(<out)" new
}

@test "an artifact replaces a link in its way, and what that led to stays" {
    project
    put ../precious kept
    ln -s ../precious out
    rbpath run -- sh -c 'echo made >out; chmod 755 out'
    equal "$(<../precious) $(<out) $(stat -c %a out)" 'kept made 755'
}

@test "a tree without git is copied whole, and an old product in it is named" {
    put m.c 'int main(void) { return 0; }'
    touch -d @5 m.c
    gcc -c m.c
    run -0 rbpath run --pin source --artifact m -- sh -c '[ $(stat -c %Y m.c) = 5 ] && gcc m.o -o m'
    [[ $output == *'the build used 1 old product that lay in the tree:'*m.o* ]] || fail "$output"
    refuses 'name them with --artifact' rbpath run --pin source -- true
}

@test "the git pin gives git's own output, and credentials and proxies stay" {
    project
    git config --global core.abbrev 12
    git config --global log.date iso
    git config --global http.proxy proxy.example.org
    git config --global credential.helper store
    equal "$(rbpath run --pin -all,git -- sh -c 'git log -1 --format="%h %ad"; git config http.proxy; git config credential.helper' | xargs)" \
        "$(git rev-parse --short=7 HEAD) Sun Sep 13 12:26:40 2020 +0000 proxy.example.org store"
}

@test "the check cancels a missing or a later tag, and says before the build what it cannot cancel" {
    project
    git config --global user.name n
    git config --global user.email n@example.org
    git tag -a v1 -m v1
    git commit -q --allow-empty -m two
    git remote add origin https://ada:hunter2@example.org/p.git
    local build=(sh -c 'git describe --always >out')
    rbpath run --record ../r.json -- "${build[@]}"
    equal "$(jq -r '.predicate.buildDefinition.resolvedDependencies[0] | .uri, .annotations.tags[].name' ../r.json | xargs)" 'https://example.org/p.git v1'
    git clone -q --no-tags . ../other
    git clone -q --depth 1 "file://$ROOT" ../shallow
    cd ../other
    git tag -a later -m later
    equal "$(rbpath verify --against ../r.json -- "${build[@]}" 2>&1)" 'identical to the record: 1 file'
    equal "$(git tag)" later
    cd ../shallow
    run -1 rbpath verify --against ../r.json -- "${build[@]}"
    equal "${lines[0]}" "rbpath: before the build: source: this clone lacks the history of the record's tags: v1"
}

# as_container COMMAND...: runs it as root in a root directory of its own, with no right to make a namespace.
as_container() {
    mkdir -p "$WORK/top"
    unshare -m sh -ec 'top=$0; mount -t tmpfs -o mode=755 none "$top"; mkdir "$top/home"; cp -R "$1" "$top/rbcc"; shift
        for entry in /*; do
            case $entry in /home | /pinned) continue ;; esac
            if [ -L "$entry" ]; then cp -P "$entry" "$top"; elif [ -d "$entry" ]; then mkdir "$top$entry"; mount --rbind "$entry" "$top$entry"; fi
        done
        exec chroot "$top" env -C "$PWD" PATH=/rbcc:/usr/bin:/bin "$@"' "$WORK/top" "$BIN" "$WORK/jail" "$@"
}

@test "root without namespaces gets the same bytes, in turns, for a checkout that only its owner can read" {
    ((EUID == 0)) || skip 'it needs root'
    jail
    put m.c 'const char *made = __FILE__ __DATE__;'
    put build 'cc -g -c $PWD/m.c; { id; echo ~; uname -nr; cat /etc/hostname; git log --format=%s; ls -A ~ | grep -v ^[.] ; } >who; tar -cf out m.o who'
    project
    mkdir ../empty
    HOME=$WORK/empty rbpath run --record ../r.json -- sh build
    mv out ../expected
    chown -R 4321:4321 .
    chmod -R go= .
    run -0 as_container sh -ec 'rbpath run -- sh build & rbpath verify --against ../r.json -- sh build; wait $!; [ ! -e /pinned ] && [ ! -e /home/builder ]'
    cmp out ../expected
    equal "$(stat -c %u out)" 4321
    run -2 as_container setpriv --reuid=4321 --regid=4321 --clear-groups env -C /tmp HOME=/nonexistent RBCC_ROOT=/rbcc rbpath run --pin all -- true
    contains "$output" 'cannot pin path'
}

@test "root builds another user's checkout where it lies" {
    ((EUID == 0)) || skip 'it needs root'
    put a x
    chown -R 4321:4321 "$ROOT"
    equal "$(pinned 'id -un; echo more >>a; tar -cf a.tar a; tar --numeric-owner -tvf a.tar | cut -d" " -f2' | xargs)" 'builder 0/0'
}

@test "an edit that git's status does not show is taken along, and so is a filter's work" {
    need git
    git config --global filter.r.clean 'tr a-z n-za-m'
    git config --global filter.r.smudge 'tr a-z n-za-m'
    put .gitattributes 'locked filter=r'
    put locked hello
    put marked old
    commit_all
    git update-index --assume-unchanged marked
    put marked new
    run -0 rbpath run --pin source --artifact out -- sh -c 'cat locked marked >out'
    contains "$output" 'takes along what is not committed'
    equal "$(xargs <out)" 'hello new'
}

@test "an artifact does not replace what was written in the checkout meanwhile" {
    need git
    commit_all
    mkfifo "$WORK/tmp/started" "$WORK/tmp/edited"
    { read -r _ <"$WORK/tmp/started" && echo mine >out && echo >"$WORK/tmp/edited"; } 3>&- &
    run -2 rbpath run --pin source --artifact out -- sh -c 'echo >$0/started; read -r _ <$0/edited; echo built >out' "$WORK/tmp"
    contains "$output" 'out has changed while the build ran'
    equal "$(<out)" mine
}

@test "an untracked directory that the build writes into is named" {
    need git
    commit_all
    mkdir obj
    run -1 rbpath run --pin source --artifact out -- sh -c 'touch obj/o'
    contains "$output" $'that the clean copy lacks:\n  obj\n'
}

@test "an artifact replaces no directory, and then none comes back" {
    need git
    commit_all
    put z/kept mine
    run -2 rbpath run --pin source --artifact a --artifact z -- touch a z
    contains "$output" 'z: a directory is in the way'
    [[ -e z/kept && ! -e a ]]
}

@test "the copy cannot write the checkout's history, and a link leads no input out of it" {
    need git
    mkdir ../outside
    ln -s "$WORK/outside" link
    commit_all
    run -1 rbpath run --pin source --artifact out -- sh -c 'touch "$(cd .git/objects && realpath "$(cat info/alternates)")/planted"'
    contains "$output" 'Read-only file system'
    [[ ! -e .git/objects/planted ]]
    mkdir ../outside/empty
    run -2 rbpath run --pin source --artifact 'link/empty/*' -- true
    contains "$output" 'lies outside the tree, or behind a symbolic link'
}
