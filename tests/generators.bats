#!/usr/bin/env bats
# flex, byacc, re2c and gperf, which have no flag for this.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    put Makefile ''
}

link_as() {
    need "$1"
    mkdir "$WORK/links"
    ln -s "$BIN/rbcc" "$WORK/links/$1"
    PATH=$WORK/links:$PATH
}

@test "flex: named, default and standard outputs" {
    need flex
    scanner s.l '%top{' '/* First. */' '}'
    sed 's/$/\r/' s.l >crlf.l
    build() {
        rbflex --header-file="$PWD/s.h" -o "$PWD/s.c" "$PWD/s.l"
        rbflex "$PWD/s.l"
        rbflex -Pmy "$PWD/s.l"
        rbflex -+ "$PWD/s.l"
        rbflex -t "$PWD/s.l" >stdout.c
        rbflex --noline -o noline.c "$PWD/s.l"
        rbflex -o "$PWD/stdin.c" <s.l
        rbflex -o crlf.c "$PWD/crlf.l"
    }
    twice build
    agree s.{c,h} lex.{yy.c,my.c,yy.cc} {stdout,noline,stdin,crlf}.c
    holds '"./s.l"' "$ONE/s.c"
    cc -fsyntax-only "$ONE"/{s,crlf}.c
}

@test "flex: outputs named in the scanner, and no other file" {
    need flex
    scanner s.l '%option outfile="named.c" header-file="named.h"'
    put lex.yy.c "#line 1 \"$ROOT/s.l\""
    put lex.yy.cc "#line 1 \"$ROOT/s.l\""
    rbflex "$ROOT/s.l"
    clean named.c named.h
    holds "$ROOT" lex.yy.c lex.yy.cc
}

@test "flex: a file that this call might have written, but did not, stays" {
    need flex
    scanner s.l
    put lex.yy.cc "#line 1 \"$ROOT/s.l\""
    rbflex "$ROOT/s.l"
    clean lex.yy.c
    holds "$ROOT" lex.yy.cc
}

@test "flex: only the paths that flex wrote change" {
    need flex
    scanner s.l '%{' "const char *data = \"$ROOT/data\";" "#line 7 \"$ROOT/mine.l\"" '%}'
    flex -t "$ROOT/s.l" | sed "s|$ROOT/s.l|./s.l|" >expected
    rbflex -t "$ROOT/s.l" | diff expected -
}

@test "an output is replaced, not written over, and keeps its mode" {
    scanner s.l
    # The second name holds on to what the tool wrote, as an open reader would.
    script "$WORK/flex" "echo '#line 1 \"$ROOT/s.l\"' >s.c" 'chmod 640 s.c' 'ln s.c reader'
    RBCC_FLEX=$WORK/flex rbflex -o s.c s.l
    equal "$(<s.c)" '#line 1 "./s.l"'
    equal "$(<reader)" "#line 1 \"$ROOT/s.l\""
    equal "$(stat -c %a s.c)" 640
    equal "$(ls -A)" $'Makefile\nreader\ns.c\ns.l'
}

@test "a full stdout is an error" {
    need flex
    scanner s.l
    refuses stdout sh -c 'rbflex -t s.l >/dev/full'
}

@test "byacc, through rbyacc" {
    use RBCC_YACC byacc
    grammar p.y '%union { int n; }'
    build() {
        rbyacc -d "$PWD/p.y"
        rbyacc -d -b "$PWD/stem" "$PWD/p.y"
        rbyacc -d -o "$PWD/p.c" --file-prefix-map== "$PWD/p.y"
    }
    twice build
    agree {y.tab,stem.tab,p}.{c,h}
    holds '"./p.y"' "$ONE/p.c"
}

@test "bison as yacc" {
    need bison-3.0.4
    grammar p.y
    RBCC_YACC="$TOOL -y" rbyacc -d "$ROOT/p.y"
    clean y.tab.c y.tab.h
}

@test "re2c, through a link, and without a date" {
    link_as re2c
    put s.re 'int f(const char *YYCURSOR) {' '/*!re2c' 're2c:define:YYCTYPE = char; re2c:yyfill:enable = 0;' \
        '* { return 0; }' '*/' '}'
    build() {
        re2c -o "$PWD/s.c" "$PWD/s.re"
        re2c "$PWD/s.re" >stdout.c
    }
    twice build
    agree s.c stdout.c
    run -1 grep -E '[0-9]{2}:[0-9]{2}:[0-9]{2}' "$ONE/s.c"
}

@test "gperf, through a link" {
    link_as gperf
    put k.gperf '%{' '#include <string.h>' '%}' '%%' one two
    build() {
        gperf --output-file="$PWD/k.c" "$PWD/k.gperf"
        gperf "$PWD/k.gperf" >stdout.c
    }
    twice build
    agree k.c stdout.c
}
