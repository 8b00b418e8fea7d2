#!/usr/bin/env bats
# What a pinned build sees, and that it still works.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

VALUES='pwd; date +%s; date -r .rbcc.conf -u +%F; id; echo $USER $LOGNAME $HOME ~builder $HOSTNAME; uname -nrv; umask
    echo $SOURCE_DATE_EPOCH $LC_ALL $TZ $PYTHONHASHSEED $PERL_HASH_SEED; hostname -f'
SEEN='/pinned/source-tree
1700000000
2023-11-14
uid=1000(builder) gid=1000(builder) groups=1000(builder)
builder builder /home/builder /home/builder build
build 5.10.0 #1 SMP
0022
1700000000 C.UTF-8 UTC 0 0
build'

@test "the values are those of the contract, for root and for an ordinary user, and in a run inside a run" {
    equal "$(pinned "$VALUES" 2>&1)" "$SEEN"
    equal "$(rbpath run --pin all -- rbpath run --pin all -- sh -c "$VALUES" 2>&1)" "$SEEN"
    equal "$(rbpath run --pin clock,user -- rbpath run --pin all -- sh -c "$VALUES" 2>&1)" "$SEEN"
    become_ordinary
    equal "$(as_builder rbpath run --pin all -- sh -c "$VALUES" 2>&1 | sed 's/,65534(nogroup)//g')" "$SEEN"
}

@test "no source is touched, stat tells the truth, and an edit is rebuilt but nothing else" {
    put m.c 'int main(void) { return 1; }'
    chmod 664 m.c
    local before
    before=$(stat -c '%.9Y %a' m.c)
    equal "$(pinned 'make -s m; stat -c "%.9Y %a" m.c' 2>&1)" "$before"
    equal "$(stat -c %u m)" "$EUID"
    pinned 'make -q m'
    touch -d '1 minute ago' m
    put m.c 'int main(void) { return 0; }'
    pinned 'make -s m'
    ./m
}

@test "the real home is there, with git's settings, and randomness is real" {
    need git
    git config --global user.name 'Own Name'
    equal "$(pinned 'git config user.name; touch ~/made')" 'Own Name'
    [[ -e $WORK/made ]]
    local dice='mktemp -u; cat /proc/sys/kernel/random/uuid; od -N8 /dev/urandom'
    equal "$({ pinned "$dice" && pinned "$dice"; } | sort | uniq -d)" 0000010
    equal "$(HOME=/nonexistent pinned 'echo ~; ls -A ~')" /home/builder
}

@test "date is pinned by its full path and without an environment, and a date that is asked for stays" {
    local names='for name in date tar gzip; do command -v $name; done'
    equal "$(pinned "$names")" "$(sh -c "$names")"
    equal "$(pinned 'env -i /bin/date -uIs; date -d @86400 +%F; date --date=now +%s' | xargs)" '2023-11-14T22:13:20+00:00 1970-01-02 1700000000'
    run -1 pinned 'date -r gone'
    contains "$output" 'date: gone: No such file'
    touch -d @5 old
    equal "$(rbpath run --pin clock -- date -r old +%s)" 5
}

@test "a script that waits for date to advance is let go, and named" {
    run -0 pinned 'now() { date +%s; }; end=$(($(now) + 1)); while [ "$(now)" -lt $end ]; do sleep 0.2; done'
    contains "$output" 'waited for date to advance, so its clock ran on from the epoch'
}

@test "the date macros hold with gcc and clang, under any warnings" {
    put d.c '#include <stdio.h>' 'int main(void) { return puts(__DATE__ " " __TIME__ " " __TIMESTAMP__) < 0; }'
    for compiler in gcc gcc-7 clang clang-9; do
        need "$compiler"
        equal "$(pinned 'rbcc "$0" -Wall -Werror -Wbuiltin-macro-redefined d.c -o d; ./d' "$TOOL" 2>&1)" \
            'Nov 14 2023 22:13:20 Tue Nov 14 22:13:20 2023'
    done
}

@test "a listing is sorted and whole: when large, after a seek, and while it is emptied" {
    mkdir many
    (cd many && seq -f 'file-%06g' 12000 | shuf | xargs touch)
    put walk.pl 'opendir D, "many"; readdir D for 1 .. 5000; $at = telldir D; $next = readdir D; readdir D for 1 .. 5000;' \
        'seekdir D, $at; readdir D eq $next or die "seekdir"; rewinddir D;' \
        'while ($name = readdir D) { unlink "many/$name"; $n++ % 1000 or system "ls many >/dev/null" } rmdir "many" or die "left"'
    equal "$(pinned 'ls -U many' | cksum)" "$(seq -f 'file-%06g' 12000 | cksum)"
    pinned 'perl walk.pl'
}

@test "static, 32-bit and Go programs, threads and the older call are served too" {
    need go
    mkdir d
    touch d/{q,B,é,a,z,-}
    local sorted='. .. - B a q z é'
    gcc -static -pthread "$BATS_TEST_DIRNAME/fixtures/list.c" -o static
    equal "$(pinned ./static)" "$sorted 5.10.0"
    put list.go 'package main' 'import ("fmt"; "os")' 'func main() { d, _ := os.Open("d"); n, _ := d.Readdirnames(0); fmt.Println(n) }'
    GOCACHE=$XDG_CACHE_HOME/go go build -o gopher list.go
    equal "$(pinned ./gopher)" '[- B a q z é]'
    [[ $(uname -m) == x86_64 ]] || skip 'the rest needs x86-64'
    equal "$(pinned './static older')" "$sorted 5.10.0"
    GOARCH=386 GOCACHE=$XDG_CACHE_HOME/go go build -o narrow list.go
    ./narrow >/dev/null || skip 'this kernel runs no 32-bit program'
    equal "$(pinned './narrow; setarch i686 uname -m' | xargs)" '[- B a q z é] i686'
}

@test "the supervisor's memory does not grow with the build" {
    [[ $(ldd "$BIN/rbpath") != *libasan* ]] || export ASAN_OPTIONS=$ASAN_OPTIONS:quarantine_size_mb=1
    mkdir d
    touch d/a-rather-long-name-{1..2000}
    run -0 rbpath run --pin order -- perl -e 'for $round (1, 2) { for (1 .. 400) { opendir D, "d"; @all = readdir D; closedir D }
        print `grep VmRSS /proc/@{[getppid]}/status` =~ /(\d+)/, "\n" }'
    ((lines[1] - lines[0] < 4000))
}

@test "a host name that the build sets for itself is its own" {
    equal "$(pinned 'unshare -Uru sh -c "hostname inner; uname -nr"')" 'inner 5.10.0'
}

@test "where the path is not pinned, a server that is left behind holds nothing up, and still lists" {
    mkfifo go said
    equal "$(rbpath run --pin all,-path -- sh -c 'setsid sh -c "read -r _ <go; { ls; uname -n; } >said" </dev/null >/dev/null 2>&1 3>&- & echo over')" over
    echo >go
    equal "$(xargs <said)" 'go said build'
}

@test "status, signals, the terminal and the jobserver pass through, and a failure gets one line" {
    run -42 pinned 'exit 42'
    equal "${output%%; it is not root*}" 'rbpath: the build failed under pins; if it works without one of them, add --pin -WORD to leave that out'
    run -143 pinned 'kill $$'
    put Makefile 'all: ; +@rbpath run --pin all -- $(MAKE) -s inner' 'inner: ; @echo $(MAKEFLAGS)'
    contains "$(make -s -j2)" --jobserver-auth
    "$(type -P script)" -qec "rbpath run --pin all -- sh -c 'test -t 0 && test -t 1'" "$WORK/typescript"
}

@test "a pin that cannot be had is refused before the build, and the others work there" {
    jail
    run -2 "$WORK/jail" rbpath run --pin all -- touch built
    [[ $output == 'rbpath: cannot pin path, home, user, host: '*'--pin all,-path,-home,-user,-host' && ! -e built ]]
    equal "$("$WORK/jail" rbpath run --pin all,-path,-home,-user,-host -- sh -c 'date +%s; umask; uname -r' | xargs)" '1700000000 0022 5.10.0'
    run -2 "$WORK/jail" --no-ptrace rbpath run --pin all -- touch built
    [[ $output == 'rbpath: cannot pin clock, dates, order, kernel, archives: '* && ! -e built ]] || fail "$output"
}

@test "a container that supplies the path, user, home and host needs no privilege, and gives the same bytes" {
    jail
    put m.c 'const char *made = __FILE__ " " __DATE__;'
    local build='cc -g -c $PWD/m.c; { id -un; echo ~; uname -nr; } >who; tar -czf out.tgz m.o who'
    pinned "$build"
    mv out.tgz outside.tgz
    rbpath run --pin path,user,home,host -- env -u RBCC_ROOT -u BUILD_PATH_PREFIX_MAP PATH="$PATH" \
        "$WORK/jail" rbpath run --pin all -- sh -ec "$build"
    cmp out.tgz outside.tgz
}

@test "root builds in a tree of another owner" {
    ((EUID == 0)) || skip 'it needs root'
    chown -R 4321:4321 "$ROOT"
    pinned 'touch made'
    equal "$(stat -c %u:%g made)" 0:0
}

@test "explain gives each value and the epoch's origin, and the file may choose pins but no place" {
    need git
    unset SOURCE_DATE_EPOCH
    put .rbcc.conf 'pin = all, -order'
    contains "$(pinned true 2>&1)" 'the epoch is 1980-02-01'
    commit_all
    run -0 rbpath explain
    contains "$output" 'pin:      host: build'
    contains "$output" 'epoch:    1600000000, 2020-09-13 12:26:40 UTC  (the commit)'
    [[ $output != *order* ]]
    put .rbcc.conf 'at = /etc/x'
    refuses "unknown key 'at'" rbpath run -- true
}

@test "a glob loses no file while background jobs end" {
    need dash
    mkdir d
    touch d/{1..50}
    equal "$(rbpath run --pin order -- dash -c 'for i in $(seq 800); do /bin/true & set -- d/*; echo $#; done; wait' | uniq)" 50
}

@test "a listing outlives the thread that began it" {
    need /usr/bin/python3
    mkdir d
    (cd d && seq 5000 | xargs touch)
    equal "$(pinned '/usr/bin/python3 -c "import os, threading
entries = os.scandir(\"d\"); first = threading.Thread(target=lambda: next(entries)); first.start(); first.join()
for i in range(40): os.listdir(\"d\")
print(len(list(entries)))"')" 4999
}

@test "a build may remove a home that lies in its tree" {
    mkdir home
    equal "$(HOME=$PWD/home pinned 'rm -rf home/.local home/.cache; date +%s')" 1700000000
}

@test "git sees no edit in files that only seem to have a new owner, and still sees a real one" {
    need git
    put a one
    touch -d 2001-01-01 a .rbcc.conf
    commit_all
    pinned 'git diff-index --quiet HEAD'
    put a two
    run -1 pinned 'git diff-index --quiet HEAD'
}
