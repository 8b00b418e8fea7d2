#!/usr/bin/env bats
# Assemblers, linkers, Rust, Go and dpkg under rbpath run.
# shellcheck disable=SC2016 # Commands for another shell.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
    common_setup
    export CARGO_HOME=$WORK/cargo GOCACHE=$BATS_SUITE_TMPDIR/go GOFLAGS=-buildvcs=false GOPROXY=off
    put Makefile ''
}

build() {
    rbpath run -- sh -ec "$1" 2>said || fail "$(<said)"
}

@test "as, nasm and yasm" {
    need nasm yasm
    put one.s .text 'one: ret'
    put two.asm 'section .text' 'two: ret'
    twice build 'as -g $PWD/one.s -o one.o; nasm -felf64 -g -Fdwarf $PWD/two.asm; yasm -felf64 -gdwarf2 -oy.o $PWD/two.asm'
    agree one.o two.o y.o
    equal "$(<"$ONE/said")" ''
}

@test "an assembler's output that is not ELF is reported" {
    need nasm
    put two.asm 'section .text' 'two: ret'
    build 'nasm -fmacho64 -g $PWD/two.asm -o two.o; nasm -fobj $PWD/two.asm -o two.obj'
    holds "two.obj keeps the path $PWD/two.asm: it is not an ELF file" said
}

embedding() {
    put data 42
    put main.c 'extern const char START[];' 'int putchar(int);' 'int main(void) { return putchar(START[0]) < 0; }'
    EMBED='ld -r -b binary -z noexecstack $PWD/data -o data.o; start=_binary_$(printf %s $PWD/data | tr -c A-Za-z0-9 _)_start'
}

@test "the symbols of an embedded file are mapped after the link" {
    embedding
    twice build "$EMBED"'; cc -g -DSTART=$start main.c data.o -o main; ld -e $start data.o -o bare'
    agree main bare
    contains "$(nm "$ONE/main")" _binary___data_start
    equal "$("$ONE/main")" 4
}

@test "but not if they are exported" {
    embedding
    build "$EMBED"'; cc -shared data.o -o lib.so; echo $start >name'
    contains "$(nm -D lib.so)" "$(<name)"
}

crate() {
    put Cargo.toml '[package]' 'name = "tally"' 'version = "0.1.0"' '[profile.release]' 'debug = true'
    put build.rs 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "fn made() -> &'"'"'static str { file!() }").unwrap(); }'
    put src/main.rs 'include!(concat!(env!("OUT_DIR"), "/made.rs"));' 'fn main() { println!("{} {}", made(), cfg!(own)); }'
}

@test "cargo, with a target directory outside the root, and the user's flags and wrapper" {
    need cargo
    crate
    script "$WORK/wrapper" "echo >>'$WORK/calls'" 'exec "$@"'
    export RUSTFLAGS='--cfg own -Aunknown_lints -Aunexpected_cfgs' RUSTC_WRAPPER=$WORK/wrapper
    twice build 'cargo build -q --offline --release --target-dir $PWD-target; cp $PWD-target/release/tally .'
    agree tally
    [[ $("$ONE/tally") == ./build/release/*/made.rs\ true && -s $WORK/calls ]]
}

@test "a crate in cargo's home" {
    need rustc
    put "$CARGO_HOME/registry/src/x/lib.rs" 'pub fn place() -> &'"'"'static str { file!() }'
    build 'rustc -g --crate-type=lib --emit=obj $CARGO_HOME/registry/src/x/lib.rs'
    holds /cargo/registry/src/x/lib.rs lib.o
    clean lib.o
}

@test "rustc's messages name the real file" {
    need rustc
    put main.rs 'fn main() { missing() }'
    run -1 rbpath run -- rustc "$PWD/main.rs"
    equal "$output" "$(rustc "$PWD/main.rs" 2>&1)"
}

module() {
    put go.mod 'module tally' 'go 1.19'
    put inc/h.h 'static const char *where(void) { return __FILE__; }'
    put main.go 'package main' '// #cgo CFLAGS: -I${SRCDIR}/inc' '// #include <h.h>' 'import "C"' 'var version string' \
        'func main() { println(C.GoString(C.where()), version) }'
}

@test "go with cgo, after a plain build has filled its cache, and with the user's flags" {
    need go
    module
    export GOFLAGS="$GOFLAGS -ldflags=-X=main.version=7"
    twice sh -ec 'go build -trimpath -o plain; rbpath run -- go build -o tally; rbpath run -- go build -ldflags "-X main.version=8" -o own'
    agree tally own
    contains "$("$ONE/tally" 2>&1)" 'inc/h.h 7'
    contains "$("$ONE/own" 2>&1)" 'inc/h.h 8'
}

@test "a quoted flag in GOFLAGS is one flag" {
    need go
    # go before 1.20 refuses quotes there, so only the plan is looked at.
    put go.mod 'module tally' 'go 1.19'
    script "$WORK/bin/go" "printf '%s\n' \"'-ldflags=-s -X main.v=1' -v\" -I$PWD"
    contains "$(PATH=$WORK/bin:$PATH rbpath explain -- go build)" "'-ldflags=-s -X main.v=1 -buildid='"
}

@test "rustc behind sccache is mapped" {
    need cargo
    crate
    script "$WORK/bin/sccache" 'exec "$@"'
    PATH=$WORK/bin:$PATH RUSTC_WRAPPER=sccache build 'cargo build -q --offline 2>/dev/null'
    clean target/debug/tally
}

@test "plain go keeps its build ID, and go test its paths" {
    need go
    put go.mod 'module tally' 'go 1.19'
    put main.go 'package main' 'func main() {}'
    twice build 'go build -o tally'
    agree tally
    [[ $(go tool buildid "$ONE/tally") == */* ]]
    contains "$(rbpath explain -- go test ./...)" untouched
}

@test "dpkg's flag stays in the flags, for a build that clears its environment" {
    need dpkg-buildflags
    put debian/rules ''
    put main.c 'const char *name = __FILE__;'
    twice build 'env -i PATH=/usr/bin:/bin gcc $(dpkg-buildflags --get CFLAGS) -c $PWD/main.c'
    agree main.o
}

@test "a build directory with a random name is ./build, inside the root and outside" {
    put main.c 'const char *name = __FILE__;'
    twice build 'for place in $PWD/.pack-XXXXXXXX $TMPDIR/tmpXXXXXXXX; do
        top=$PWD; cd $(mktemp -d $place); cp $top/main.c .; cc -g -c $PWD/main.c; cat main.o >>$top/both; cd $top; done'
    agree both
    holds ./build/main.c "$ONE/both"
    mkdir build-release
    build 'cd build-release; cp ../main.c .; cc -c $PWD/main.c'
    holds ./build-release/main.c build-release/main.o
}
