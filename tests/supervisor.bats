#!/usr/bin/env bats
# The supervisor serves every program as the kernel would, and the verdict names what it cannot reach.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

await() {
    for _ in {1..1000}; do [[ -e $1 ]] && return; sleep 0.01; done
    fail "$1 never came"
}

@test "threads that list under a storm of signals never get a short listing" {
    mkdir d
    (cd d && seq -f 'file-%05g' 3000 | xargs touch)
    gcc -O1 -pthread "$BATS_TEST_DIRNAME/fixtures/storm.c" -o storm
    equal "$(rbpath run --pin order,kernel -- ./storm 3002)" 'every listing was whole and sorted, under signals'
}

@test "a signal arrives once, whether it is sent to the group or to the run, with pins and without" {
    local pins target count='$SIG{TERM} = sub { $n++ }; open F, ">ready"; select undef, undef, undef, 0.01 until $n;
        select undef, undef, undef, 0.05 for 1 .. 4; print $n'
    for pins in all -all; do
        for target in -1 1; do
            rm -f ready
            run -0 perl -e '$sign = shift; $p = fork or do { setpgrp; exec @ARGV }; select undef, undef, undef, 0.01 until -e "ready";
                kill TERM => $sign * $p; wait; exit $? >> 8' -- $target rbpath run --pin $pins -- perl -e "$count"
            equal "$pins $target $output" "$pins $target 1"
        done
    done
}

@test "a job that is stopped stays stopped, and goes on when it is told to" {
    equal "$(pinned 'perl -e "\$p = fork or do { kill STOP => \$\$; exit 7 }; waitpid \$p, 2; print \${^CHILD_ERROR_NATIVE} >> 8;
        select undef, undef, undef, 0.1; print q( ), waitpid(\$p, 1), q( ); kill CONT => \$p; wait; print \$? >> 8"')" '19 0 7'
}

@test "the build dies with its supervisor, and leaves no mount point" {
    pinned 'echo $PPID >id; mv id supervisor; (until [ -e go ]; do sleep 0.05; done; touch later) & wait' 2>said 3>&- &
    await supervisor
    kill -KILL "$(<supervisor)"
    run ! wait $!
    touch go
    sleep 0.3
    holds 'the process that watched the build was killed' said
    [[ ! -e later && ! -e ../source-tree ]]
}

@test "a server is ended under the path pin, and one that was writing an artifact fails the record" {
    run -0 pinned 'setsid sh -c "trap \"\" TERM; exec sleep 60" >/dev/null 2>&1 3>&- & echo $! >server'
    contains "$output" 'ended what the build left running, since no server may keep this tree at the pinned place: sleep'
    run ! kill -0 "$(<server)"
    run -2 rbpath run --artifact out --record ../r.json -- sh -c 'exec >out; sleep 60 2>&- 3>&- &'
    contains "$output" 'was still writing out'
    [[ ! -e ../r.json && ! -e out ]]
}

@test "without the path pin a server stays, holds nothing up, and still lists" {
    mkfifo go said
    equal "$(rbpath run --pin order,kernel -- sh -c 'setsid sh -c "read -r _ <go; { ls; uname -r; } >said" </dev/null >/dev/null 2>&1 3>&- & echo over')" over
    echo >go
    equal "$(xargs <said)" 'go said 5.10.0'
}

@test "each run has a compile server of its own" {
    export SCCACHE_SERVER_PORT=4226
    [[ $(pinned 'echo $SCCACHE_SERVER_PORT') =~ ^[0-9]{5}$ ]]
    equal "$(rbpath run -- sh -c 'echo $SCCACHE_SERVER_PORT')" 4226
}

@test "no tool is covered, and a cleared home or environment changes nothing" {
    put a.c 'const char *day = __DATE__;'
    pinned 'rm -rf ~/.local ~/.cache "$TMPDIR"; cp /bin/tar /bin/date .; env -i PATH=/usr/bin:/bin gcc -c a.c; env -i /bin/tar -czf a.tgz a.c'
    cmp tar /bin/tar
    cmp date /bin/date
    holds 'Nov 14 2023' a.o
    contains "$(tar -tvf a.tgz)" 2023-11-1
}

@test "in a sandbox that lacks rbcc, the tools work, date is pinned, and a packer is named" {
    need bwrap
    local box='bwrap --ro-bind /usr /usr --ro-bind /bin /bin --ro-bind /lib /lib --ro-bind-try /lib64 /lib64'
    run -0 pinned "$box date +%s; $box tar --version >/dev/null"
    equal "${lines[0]}" 1700000000
    contains "$output" 'the pins did not reach tar, which was started where rbcc cannot be'
}

@test "date counts from the epoch, however it is asked" {
    equal "$(pinned 'date -d "+1 year" +%F; date -d yesterday +%F; date -d "next friday" +%F; date -d 10:00 +%FT%R; date +%N
        echo tomorrow | date -f - +%F; SOURCE_DATE_EPOCH=86400 date +%F' | xargs)" \
        '2024-11-14 2023-11-13 2023-11-17 2023-11-14T10:00 000000000 2023-11-15 1970-01-02'
    equal "$(pinned 'for i in $(seq 30); do date +%s; perl -e "select undef, undef, undef, 0.04"; done' | uniq)" 1700000000
    need faketime
    equal "$(faketime -f +400d rbpath run --pin clock -- sh -c 'date +%s; faketime -f +1d date +%s' | xargs)" '1700000000 1700086400'
}

@test "a shell that waits for date gets a clock that runs on from the epoch, and no record" {
    local wait='was=$(date +%T); while [ "$(date +%T)" = "$was" ]; do sleep 0.02; done; echo $(($(date +%s) / 100)); /bin/true; date +%s >out'
    run -0 pinned "$wait"
    equal "${lines[0]} $(cut -c-8 out)" '17000000 17000000'
    contains "$output" 'waited for date to advance'
    run -2 rbpath run --pin all --artifact out --record ../r.json -- sh -c "$wait"
    contains "$output" 'no record is written over a pin that has failed'
    RBCC_STRICT=1 run -1 pinned "$wait"
}

@test "date -r in seconds tells the truth outside a clean copy, and says so" {
    touch -d @5 old
    run -0 pinned 'date -r old +%s'
    equal "${lines[0]}" 5
    contains "$output" "'date -r' gave the true date in seconds"
    equal "$(rbpath run --pin all,source --artifact out -- sh -c 'date -r old +%s | tee out' 2>&1)" 1700000000
}

@test "Fortran, tcc and re2c get the epoch, and so does a macro that only names __DATE__, with the maps on or off" {
    need gfortran tcc clang re2c
    put a.F90 'print *, __DATE__' 'print *, __TIME__' 'end'
    put a.c 'const char *built = BUILT;'
    put a.re 'int x;'
    local setting
    for setting in RBCC_MAP=both RBCC_DISABLE=1 'RBCC_EXCLUDE=a.*'; do
        env "$setting" rbpath run --pin all -- sh -ec 'gfortran -Werror -c a.F90 -o f.o; tcc -DBUILT=__DATE__ -c a.c -o t.o
            clang -DBUILT=__DATE__ -c a.c -o c.o; re2c a.re -o r.c'
        holds 'Nov 14 2023' f.o t.o c.o
        lacks "$(date +%Y)" r.c
    done
}

@test "the leak checker works, and is no finding" {
    put m.c '#include <stdlib.h>' 'int main(int n, char **v) { if (n > 1) { char *volatile lost = malloc(9); lost = 0; } return !v; }'
    gcc -fsanitize=address m.c -o m
    RBCC_STRICT=1 run -0 pinned 'env -u ASAN_OPTIONS ./m'
    equal "$output" ''
    run -1 pinned 'env -u ASAN_OPTIONS ./m leak'
    contains "$output" 'detected memory leaks'
}

@test "gdb and strace work, are named, and the cure that is printed lets their program list" {
    need gdb strace
    put m.c 'int main(void) { return 0; }'
    gcc -g m.c -o m
    contains "$(pinned 'gdb -q -batch -ex "break main" -ex run -ex continue ./m' 2>&1)" 'exited normally'
    run pinned 'strace -o trace ls'
    [[ $output =~ rbpath:\ strace\ took.*or\ with\ --pin\ ([a-z,-]+) ]] || fail "$output"
    equal "$(rbpath run --pin "${BASH_REMATCH[1]}" -- strace -o trace ls m.c . 2>&1 | grep -c m.c)" 2
}

@test "a program that shuts others out of its memory is named" {
    put l.c '#include <sys/prctl.h>' '#include <dirent.h>' 'int main(void) { prctl(PR_SET_DUMPABLE, 0); return !readdir(opendir(".")); }'
    gcc l.c -o l
    become_ordinary
    run -1 as_builder env RBCC_STRICT=1 rbpath run --pin order -- ./l
    contains "$output" 'the pins did not reach l, which shuts other programs out of its memory'
}

@test "where ptrace is forbidden, the run refuses before the build, and the pins that it names work" {
    jail
    run -2 "$WORK/jail" --no-ptrace rbpath run --pin all -- touch built
    contains "$output" 'cannot pin clock, dates, order, kernel, archives: the system forbids ptrace'
    [[ ! -e built && $output =~ by\ --pin\ ([a-z,-]+)$ ]]
    equal "$("$WORK/jail" --no-ptrace rbpath run --pin "${BASH_REMATCH[1]}" -- sh -c 'pwd; uname -n' | xargs)" '/pinned/source-tree build'
}

@test "a run inside a run adds its pins and its epoch, and both hear of a failure" {
    run -0 rbpath run --pin kernel -- sh -c 'SOURCE_DATE_EPOCH=86400 rbpath run --pin clock,dates -- sh -c "uname -r; env -i /bin/date -u +%F; date -r . +%s >&2"
        date +%Y'
    equal "${lines[0]} ${lines[1]}" '5.10.0 1970-01-02'
    equal "$(grep -c 'gave the true date' <<<"$output")" 2
    contains "$output" "$(date +%Y)"
}

@test "a file can be renamed and linked between the tree, its parent, the home and TMPDIR" {
    pinned 'touch "$TMPDIR/a"; perl -e "rename qq(\$ENV{TMPDIR}/a), q(b) and link q(b), q(../c) and rename q(b), qq(\$ENV{HOME}/d) or die \$!"'
    [[ $WORK/c -ef $WORK/d && ! -e b ]]
}

@test "find lists a large directory by name" {
    mkdir many
    (cd many && seq -f 'file-%05g' 10100 | shuf | xargs touch)
    pinned 'find many' | sort -c
}

@test "the command's words and the builder's variables are not edited" {
    equal "$(PREFIX=$HOME/.local rbpath run --pin all -- sh -c 'echo $PREFIX $0 $1 $HOME' "$HOME/x" "$ROOT/y")" \
        "$HOME/.local $HOME/x $ROOT/y /home/builder"
    equal "$(COLUMNS=190 LINES=9 pinned 'echo ${COLUMNS-none} ${LINES-none}')" 'none none'
}

@test "the place gets into none of git's own files" {
    need git
    git config --global protocol.file.allow always
    put ../lib/a ''
    (cd ../lib && commit_all)
    git init -q
    git submodule -q add "$WORK/lib" sub
    commit_all
    git tag v1
    pinned 'git worktree add -q ../added'
    git -C ../added status -s
    lacks /pinned ../added/.git .git/worktrees/added/gitdir
    git worktree add -q "$WORK/far/away"
    cd "$WORK/far/away"
    equal "$(pinned 'git submodule -q update --init; git describe --tags --dirty; git rev-parse --show-toplevel' 2>&1 | xargs)" 'v1 /pinned/source-tree'
    equal "$(git status -s 2>&1)" ''
}

@test "root is told what the pinned user cannot do" {
    ((EUID == 0)) || skip 'it needs root'
    touch su
    chmod 4755 su
    tar -cf base.tar su
    contains "$(pinned 'mkdir x; tar -C x -xf base.tar' 2>&1)" 'tar dropped the setuid, setgid and sticky bits in base.tar'
    equal "$(pinned 'tar -C x -xpf base.tar' 2>&1; stat -c %a x/su)" 4755
    run -1 pinned 'install -o root su y'
    contains "$output" 'use fakeroot or --pin -user'
}

@test "a loop that polls until a deadline ends" {
    run -0 pinned 'end=$(($(date +%s) + 1)); until grep -q ready .rbcc.conf || [ $(date +%s) -ge $end ]; do sleep 0.05; done'
    contains "$output" 'waited for date to advance'
}

@test "a date in the tree is named, and so is each way to ask for a file's seconds" {
    cp "$(type -P date)" .
    contains "$(pinned ./date 2>&1)" 'these ran without pins: date'
    contains "$(pinned 'date -r .rbcc.conf +%-s' 2>&1)" "'date -r' gave the true date"
    equal "$(pinned 'date --debug -r .rbcc.conf +%Y')" 2023
}

@test "a repository that the build makes works after the run" {
    need git
    commit_all
    pinned 'git clone -q --shared . ../borrower; git init -q --separate-git-dir=$PWD/store sub'
    git -C ../borrower fetch -q
    git -C ../borrower log --oneline
    git -C sub status
}
