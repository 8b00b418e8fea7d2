#!/usr/bin/env bats
# Every version of bison gives clean output.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    put Makefile ''
    mkdir out
}

c_parser() {
    use RBCC_BISON "$1"
    grammar p.y
    sed 's/$/\r/' p.y >crlf.y
    build() {
        rbbison -d -v --graph --xml -o "$PWD/out/p.c" "$PWD/p.y"
        rbbison --defines="$PWD/out/crlf.h" --out="$PWD/out/crlf.c" "$PWD/crlf.y"
        rbbison -o /dev/stdout "$PWD/p.y" | cat >piped.c
        mv out/p.gv out/p.dot 2>/dev/null || true
    }
    twice build
    agree out/p.{c,h,dot,xml,output} out/crlf.{c,h} piped.c
    holds '"./p.y"' "$ONE"/{out/p.c,piped.c}
    holds YY_YY_OUT_P_H_INCLUDED "$ONE/out/p.h"
    cc -fsyntax-only "$ONE"/out/{p,crlf}.c
}
@test "3.0.4: C, reports, CRLF and stdout" { c_parser bison-3.0.4; }
@test "3.4: C, reports, CRLF and stdout" { c_parser bison-3.4; }
@test "current: C, reports, CRLF and stdout" { c_parser bison; }

cxx_parser() {
    use RBCC_BISON "$1"
    grammar p.yy '%skeleton "lalr1.cc"' %defines %locations
    build() { rbbison -o "$PWD/out/p.cc" "$PWD/p.yy"; }
    twice build
    agree out/{p.cc,{p,location,position,stack}.hh}
}
@test "3.0.4: C++ and its extra headers" { cxx_parser bison-3.0.4; }
@test "3.4: C++ and its extra headers" { cxx_parser bison-3.4; }
@test "current: C++ and its extra headers" { cxx_parser bison; }

named_inside() {
    use RBCC_BISON "$1"
    grammar p.y "%output \"$ROOT/out/named.c\"" "%defines \"$ROOT/out/other.h\""
    put p.tab.c "#line 1 \"$ROOT/p.y\""
    rbbison "$ROOT/p.y"
    clean out/other.h
    grep -v '^#include' out/named.c >rest
    clean rest
    holds "$ROOT" p.tab.c
}
@test "3.0.4: outputs named in the grammar, and no other file" { named_inside bison-3.0.4; }
@test "3.4: outputs named in the grammar, and no other file" { named_inside bison-3.4; }
@test "current: outputs named in the grammar, and no other file" { named_inside bison; }

own_flag() {
    use RBCC_BISON "$1"
    grammar p.y
    for flag in "--file-prefix-map=$ROOT=/theirs" "-M$ROOT=/theirs" "-dM $ROOT=/theirs"; do
        # shellcheck disable=SC2086 # The last is two words.
        rbbison $flag -o p.c "$ROOT/p.y"
        holds '"/theirs/p.y"' p.c
    done
    [[ -s p.h ]]
    rbbison --file-prefix-map== -o p.c "$ROOT/p.y"
    holds '"./p.y"' p.c
}
@test "3.0.4 accepts --file-prefix-map and -M" { own_flag bison-3.0.4; }
@test "3.4 accepts --file-prefix-map and -M" { own_flag bison-3.4; }
@test "current accepts --file-prefix-map and -M" { own_flag bison; }

@test "the user's own code is not changed" {
    use RBCC_BISON bison-3.0.4
    grammar p.y '%{' "const char *data = \"$ROOT/data\";" "#line 7 \"$ROOT/mine.y\"" "#include \"$ROOT/x.h\"" '%}'
    rbbison -o p.c "$ROOT/p.y"
    for kept in data mine.y x.h; do holds "\"$ROOT/$kept\"" p.c; done
    lacks "$ROOT/p.y" p.c
}

@test "a faulty grammar gives bison's own message, and earlier output stays" {
    use RBCC_BISON bison-3.0.4
    put p.y '%%' 'all: missing;'
    put p.c "#line 1 \"$ROOT/p.y\""
    run -1 rbbison -o p.c "$ROOT/p.y"
    equal "$output" "$("$TOOL" -o p.c "$ROOT/p.y" 2>&1)"
    holds "$ROOT" p.c
}

@test "explain tells the flag from emulation" {
    need bison bison-3.4
    grammar p.y
    contains "$(rbpath explain -- rbbison p.y)" "own flag"
    contains "$(RBCC_BISON=$TOOL rbpath explain -- rbbison p.y)" filter
}

# --graph makes the wrapper emulate even where bison has the flag.
like_native() {
    need bison
    bison --help | grep -q file-prefix-map || lacking "bison 3.8"
    grammar "sub/$1" "${@:3}"
    call=(--graph="$WORK/graph" -d -o "$PWD/out/$2" "$PWD/sub/$1")
    contains "$(rbpath explain -- rbbison "${call[@]}")" filter
    bison --file-prefix-map="$PWD/=./" "${call[@]}"
    mv out native
    mkdir out
    rbbison "${call[@]}"
    diff -r native out
    clean out/*
}
@test "emulation equals the native flag: yacc.c" {
    like_native p.y p.c '%union { int n; }' '%code requires {}'
}
@test "emulation equals the native flag: glr.c" {
    like_native p.y p.c %glr-parser '%define api.prefix {my_}'
}
@test "emulation equals the native flag: lalr1.cc" { like_native p.yy p.cc '%language "c++"' %locations; }
@test "emulation equals the native flag: glr.cc" { like_native p.yy p.cc '%skeleton "glr.cc"' %locations; }
@test "emulation equals the native flag: an awkward directory" {
    mkdir -p 'a b+é--c/out'
    cd 'a b+é--c'
    put .rbcc.conf ''
    like_native p.y p.c
}
