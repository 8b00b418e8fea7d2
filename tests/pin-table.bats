#!/usr/bin/env bats
# For each row of the table: the variation changes a build, and the pin cancels it.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/pins.bash"

# cancels PIN VARIATIONS SCRIPT: for whoever runs the tests, and for an ordinary user too if that is root.
cancels() {
    local builder
    for builder in present ordinary; do
        [[ $builder == present ]] || become_ordinary
        run -1 as_builder rbpath verify --no-cure --vary "$2" -- sh -ec "$3"
        run -0 as_builder rbpath verify --vary "$2" -- rbpath run --pin "$1" -- sh -ec "$3"
    done
}

@test "path" {
    cancels path path 'pwd >out'
}

@test "clock" {
    need faketime
    cancels clock clock 'date +%Y >out'
}

@test "dates" {
    cancels dates dates 'date -r .rbcc.conf >out'
}

@test "home" {
    cancels home home 'echo ~ >out'
}

@test "user" {
    cancels user user 'id -u >out; echo $USER >>out'
}

@test "host" {
    cancels host host 'uname -n >out'
}

@test "umask" {
    cancels umask umask 'umask >out'
}

@test "locale" {
    cancels locale locale 'printf "a\nB\nc\n" | sort >out'
}

@test "timezone" {
    cancels timezone timezone 'date -d @0 >out'
}

@test "order" {
    mkdir parts && touch parts/{a..k}
    cancels order order 'find parts >out'
}

@test "kernel" {
    cancels kernel kernel 'uname -r >out'
}

@test "seeds" {
    cancels seeds seeds 'perl -e "%h = map {\$_, 1} a..z; print keys %h" >out'
}

@test "git" {
    need git
    commit_all
    cancels git git 'git log -1 --format="%h %ad" >out'
}

@test "source" {
    need git
    commit_all
    put stray ''
    rbpath run --pin source --artifact out -- sh -c 'ls -A >out'
    equal "$(xargs <out)" '.git .rbcc.conf out'
}

@test "cpus" {
    (($(nproc) > 1)) || skip 'there is one processor'
    cancels cpus cpus 'nproc >out'
}

@test "archives" {
    cancels archives dates,user,umask 'tar -czf out .rbcc.conf'
}

@test "frozen-clock" {
    need faketime
    cancels frozen-clock clock 'perl -e "print 1900 + (gmtime)[5]" >out'
    equal "$(FAKETIME_NO_CACHE=1 TZ=EAST-9 rbpath run --pin frozen-clock -- bash -c 'date +%s; :')" 1700000000
}

@test "every row has a test above, and all of them hold at once" {
    local name
    for name in $(rbpath explain --pin all,source,cpus,frozen-clock | sed -n 's/^pin: *\([a-z-]*\):.*/\1/p'); do
        holds "@test \"$name\"" "$BATS_TEST_FILENAME"
    done
    mkdir parts && touch parts/{a..k}
    run -0 rbpath verify --vary all -- rbpath run --pin all -- \
        sh -ec '{ pwd; date; id; uname -a; umask; echo ~; find parts; } >out; tar -czf out.tgz out parts'
}
