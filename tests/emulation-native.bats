#!/usr/bin/env bats
# A new compiler that is made to look old gives the code and data that its own flag gives, or padded names.
source "$BATS_TEST_DIRNAME/emulation.bash"

# describe NAME: writes NAME.txt, the bytes and relocations of NAME.o without its debug information.
describe() {
    objcopy --strip-debug "$1.o" bare.o
    objdump -s -r bare.o >"$1.txt"
}

# like_native COMPILER SOURCE FLAG...: the source is named absolutely from the root and from below it, and then
# relatively, and last it is a generated one. Each of these takes another method.
like_native() {
    local native old source=$2 flags=("${@:3}" -I"$ROOT/$TREE/include")
    need "$1"
    native=$TOOL
    aged "$1"
    old=$TOOL
    compare() {
        "$native" "${flags[@]}" -ffile-prefix-map="$S/=./" -ffile-prefix-map="$ROOT/out/=./build/" -c "$1" -o native.o
        rbcc "$old" "${flags[@]}" -c "$1" -o emulated.o
        describe native
        describe emulated
        diff native.txt emulated.txt || fail "for $1 in $PWD"
    }
    enter "$TREE/obj"
    compare "$S/src/$source"
    cd "$S"
    compare "src/$source"
    cd "$ROOT"
    enter out
    cp "$S/src/$source" .
    compare "$PWD/$source"
}

macros() {
    put "$TREE/include/deep/inner.h" 'const char inner[] = __FILE__, base[] = __BASE_FILE__;'
    put "$TREE/include/outer.h" '#pragma once' '#include "deep/inner.h"' '#define HERE __FILE__ ":" TEXT(__LINE__)' \
        '#define QUOTE(x) #x' '#define TEXT(x) QUOTE(x)' 'const char *outer = HERE;'
    put "$TREE/src/macros.c" <<END
#include <assert.h>
#include <string.h>
#include "outer.h"
#include "outer.h"
const char *here = HERE, *quoted = TEXT(__FILE__), *tail = __FILE__ + 2;
const char *literal = "$ROOT/$TREE/src/macros.c", *directory = "$ROOT/$TREE/include";
char room[sizeof __FILE__] = {1};
#if __COUNTER__ == 0
int counter = __COUNTER__;
#endif
#pragma push_macro("HERE")
#undef HERE
#pragma pop_macro("HERE")
#pragma pack(1)
struct packed { char a; int b; } packed = {1, 2};
const char *builtin(void) { return __builtin_FILE(); }
int copy(char *to) { assert(to); strcpy(to, __FILE__); return strlen(HERE); }
#line 70 "grammar.y"
const char *renamed = HERE;
END
    like_native "$1" macros.c "${@:2}"
}
@test "gcc: C macros" { macros gcc -g; }
@test "gcc: C macros, optimised" { macros gcc -O2; }
@test "clang: C macros" { macros clang -g; }
@test "clang: C macros, optimised" { macros clang -O2; }

templates() {
    put "$TREE/include/place.hh" <<'END'
template <unsigned long N> constexpr unsigned hash(const char (&text)[N], unsigned at = 0)
{
    return at == N ? 0 : text[at] + 31 * hash(text, at + 1);
}
inline const char *caller(const char *file = __builtin_FILE()) { return file; }
template <class T> struct Named { static const char *name() { return __FILE__; } };
END
    put "$TREE/src/templates.cc" <<'END'
#include "place.hh"
extern const unsigned sum = hash(__FILE__);
const char *raw = R"(a "raw"
# literal, __FILE__)";
const char *call() { return caller(); }
const char *name() { return Named<int>::name(); }
void raise() { throw __FILE__; }
END
    like_native "$1" templates.cc -O1
}
@test "gcc: C++ templates and constants" { templates gcc; }
@test "clang: C++ templates and constants" { templates clang; }

@test "a header's name as a wide string" {
    put "$TREE/include/wide.h" 'const void *wide = L"" __FILE__;'
    put "$TREE/src/wide.c" '#include "wide.h"'
    like_native gcc wide.c
}

# padded SOURCE NAME...: these are the object's strings, once each run of slashes is one.
padded() {
    aged gcc
    enter out
    run -0 rbcc "$TOOL" -I"$S/include" -c "$S/src/$1" -o padded.o
    equal "$output" ''
    equal "$(strings padded.o | grep -F ./ | tr -s /)" "$(printf '%s\n' "${@:2}")"
}

@test "a header that is included by its absolute name is padded" {
    put "$TREE/include/far.h" 'const char *far = __FILE__;'
    put "$TREE/src/unity.c" "#include \"$ROOT/$TREE/include/far.h\""
    padded unity.c ./include/far.h
}

@test "an absolute #line whose file is not there is padded" {
    put "$TREE/src/parser.c" "#line 7 \"$ROOT/$TREE/src/parser.y\"" 'const char *name = __FILE__;'
    padded parser.c ./src/parser.y
}

@test "assembly with macros is padded" {
    put "$TREE/include/name.h" '.asciz __FILE__'
    put "$TREE/src/name.S" .data '#include "name.h"' '.asciz __FILE__'
    padded name.S ./include/name.h ./src/name.S
}
