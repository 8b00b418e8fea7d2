# shellcheck shell=bash
# Sourced by every suite. Each test starts in $ROOT, an empty project, with a clean environment.
bats_require_minimum_version 1.5.0
source "$BATS_TEST_DIRNAME/toolchains.bash"

setup() {
    common_setup
}

common_setup() {
    unset "${!RBCC_@}" "${!CCACHE_@}" BUILD_PATH_PREFIX_MAP MAKEFLAGS MAKELEVEL MFLAGS CC CXX FC CFLAGS CXXFLAGS \
        CPPFLAGS LDFLAGS BISON YACC FLEX LEX M4 srctree objtree abs_srctree abs_objtree O XDG_STATE_HOME
    BIN=${BUILD:?run the tests with make check}/bin
    WORK=$(cd "$BATS_TEST_TMPDIR" && pwd -P)
    ROOT=$WORK/project
    # The search for roots ends at HOME, so nothing around the test's directory counts.
    export PATH=$BIN:${PATH#"$BIN":} HOME=$WORK TMPDIR=$WORK/tmp LC_ALL=C
    mkdir "$ROOT" "$TMPDIR"
    cd "$ROOT" || return
}

# bats ignores the status of `! command`, so negative checks go through functions that call this.
fail() {
    printf '%s\n' "$@" >&2
    return 1
}

lacking() {
    [[ ${CI-} != true ]] || fail "$1 is missing, and CI=true"
    skip "$1 is missing"
}

# need TOOL...: skips the test unless all are there, and leaves the last one's path in $TOOL.
need() {
    local name
    for name; do
        TOOL=$(find_tool "$name") || lacking "$name"
    done
}

# use VARIABLE TOOL: makes it the real tool behind a wrapper.
use() {
    need "$2"
    export "$1=$TOOL"
}

# put FILE [LINE]...: writes the lines, or else stdin.
put() {
    mkdir -p "$(dirname "$1")"
    if (($# > 1)); then printf '%s\n' "${@:2}"; else cat; fi >"$1"
}

# script FILE LINE...
script() {
    put "$1" '#!/bin/sh' "${@:2}"
    chmod +x "$1"
}

equal() {
    [[ $1 == "$2" ]] || fail "got:      $1" "expected: $2"
}

contains() {
    [[ $1 == *"$2"* ]] || fail "no '$2' in:" "$1"
}

# holds TEXT FILE...
holds() {
    local file
    for file in "${@:2}"; do
        grep -qaF -e "$1" "$file" || fail "no '$1' in $file" || return
    done
}

# lacks TEXT FILE...: a missing file fails too.
lacks() {
    local file
    for file in "${@:2}"; do
        [[ -s $file ]] || fail "$file is missing or empty" || return
        if grep -qaF -e "$1" "$file"; then
            fail "'$1' is in $file:" "$(strings "$file" | grep -F -m3 -e "$1")" || return
        fi
    done
}

# clean FILE...: no trace of the test's directory, not even as bison's include guards spell it.
clean() {
    local guard=${WORK^^}
    lacks "$WORK" "$@" && lacks "${guard//[^A-Z0-9]/_}" "$@"
}

# refuses CAUSE COMMAND...: it fails, not by a signal, with one line on stderr that names the cause.
refuses() {
    local code=0 message
    message=$("${@:2}" 2>&1 >"$WORK/refusal") || code=$?
    ((code > 0 && code < 128)) || fail "status $code: $message" || return
    [[ $message != *$'\n'* && ! -s $WORK/refusal ]] || fail "more than one line: $message" || return
    contains "$message" "$1"
}

# twice COMMAND...: runs it in two copies of the project, whose names differ in length, $ONE and $TWO.
twice() {
    local copy
    ONE=$WORK/a/one TWO=$WORK/further/down/number-two
    rm -rf "$WORK/a" "$WORK/further"
    for copy in "$ONE" "$TWO"; do
        mkdir -p "${copy%/*}"
        cp -a "$ROOT" "$copy"
        cd "$copy" || return
        "$@"
    done
    cd "$ROOT" || return
}

# agree FILE...: after twice.
agree() {
    local file
    for file; do
        clean "$ONE/$file" && cmp "$ONE/$file" "$TWO/$file" || return
    done
}

# A program that prints __FILE__ of its source and of its header.
c_project() {
    put Makefile '# A build file marks the root.'
    put include/where.h 'static const char *header(void) { return __FILE__; }'
    put src/main.c '#include "where.h"' 'int printf(const char *, ...);' \
        'int main(void) { printf("%s %s\n", __FILE__, header()); return 0; }'
}

# build_c COMPILER...: makes ./main from c_project, with absolute paths.
build_c() {
    "$@" -g -I"$PWD/include" "$PWD/src/main.c" -o main
}

# The sources and makefile of examples/calc.
calc_project() {
    cp "$BATS_TEST_DIRNAME"/../examples/calc/{Makefile,*.[cly]} .
}

# grammar FILE [DECLARATION]...
grammar() {
    put "$1" "${@:2}" '%{' 'int yylex(void);' 'void yyerror(const char *);' '%}' '%token WORD' \
        '%%' 'all: WORD { (void)0; };' '%%' '/* The end. */'
}

# scanner FILE [DECLARATION]...
scanner() {
    put "$1" '%option noyywrap' "${@:2}" '%%' '. { return 1; }' '%%'
}

# A program of two files with no path in its loaded strings. It prints 42.
debug_project() {
    put Makefile '# A build file marks the root.'
    put include/pair.h '#define START 40' 'struct pair { int first; double second; };' 'int next(int);'
    put next.c '#include "pair.h"' 'static int add(struct pair *p) { return p->first + (int)p->second; }' \
        'int next(int n) { struct pair p = {n, 1}; return add(&p); }'
    put main.c '#include "pair.h"' 'int printf(const char *, ...);' \
        'int main(int n, char **v) { struct pair p = {START + n, 0}; printf("%d\n", next(p.first)); return !v; }'
}

# build_debug OUTPUT COMPILER...: links debug_project with absolute paths, and with no map.
build_debug() {
    "${@:2}" -g -I"$PWD/include" "$PWD/main.c" "$PWD/next.c" -o "$1"
}

# compile_debug NAME COMPILER...: the same for one object, NAME.o from NAME.c.
compile_debug() {
    "${@:2}" -g -I"$PWD/include" -c "$PWD/$1.c" -o "$1.o"
}

# rewrite ARGUMENT...: with the working directory as the root.
rewrite() {
    rbpath rewrite --root "$PWD" "$@"
}

build_id() {
    readelf -wN -n "$1" 2>/dev/null | awk '/Build ID/ {print $NF}'
}

# detach PROGRAM: moves its debug data to PROGRAM.debug.
detach() {
    objcopy --only-keep-debug "$1" "$1.debug"
    objcopy --strip-debug --add-gnu-debuglink="$1.debug" "$1"
}

# debuggable PROGRAM: gdb finds debug_project's types and source, and has no complaint.
debuggable() {
    local said
    said=$(gdb -nx -batch -ex 'list next' -ex 'ptype struct pair' "./$1" 2>&1)
    [[ $said != *[Ww]arning* ]] || fail "$said" || return
    contains "$said" 'return add(&p)' && contains "$said" 'double second'
}
