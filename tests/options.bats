#!/usr/bin/env bats
# rbcc and the compilers agree on which options take the next word.
source "$BATS_TEST_DIRNAME/helpers.bash"

# takes_value OPTION: for rbcc, the word after it is no source, so nothing has a __FILE__ to map.
takes_value() {
    [[ $(rbpath explain -- rbcc gcc -c "$1" value.c) != *-fmacro-prefix-map* ]]
}

# agrees MINIMUM: reads the options that take a value.
agrees() {
    local option count=0 missed=()
    while read -r option; do
        takes_value "$option" || missed+=("$option")
        ((++count))
    done
    equal "${missed[*]}" ''
    ((count >= $1)) || fail "only $count options were found"
}

# gcc turns each -f, -m and -W option into a long one, which adds nothing.
gcc_options() {
    "$1" --completion=- | grep -v -e = -e '^-[fmW]' -e '^--\(warn-\|machine-\|no-\|param\)' |
        grep -vxFf <("$1" --completion=-f | sed 's/^-f/--/')
    "$1" --help=separate | awk '/^  -[^ =<]* / {print $1}'
}

# Alone, such an option lacks its value. With one, there is no input.
gcc_agrees() {
    local option
    need "$1"
    while read -r option; do
        [[ $("$TOOL" -### "$option" 2>&1) == *missing* ]] || continue
        [[ $("$TOOL" -### "$option" value.c 2>&1) != *@(missing|cc1)* ]] || continue
        echo "$option"
    done < <(gcc_options "$TOOL" | sort -u | grep .) | agrees 50
}
@test "gcc's options with a separate value" { gcc_agrees gcc; }
@test "gcc 16's options with a separate value" { gcc_agrees gcc-16; }

# clang names each input that is missing, so one call shows which of many words were taken for values.
clang_agrees() {
    need "$1"
    { "$TOOL" --autocomplete=- | cut -f1; "$TOOL" --help-hidden | awk '/^  -/ {print $1}'; } |
        grep -x -e '-[-A-Za-z0-9_+]*' | sed 's/^-*//' | grep -v '^\(W\|print-\|help\|version\|dump[mv]\|config\|$\)' |
        sort -u | awk '{print "-" $0; print "--" $0}' >options
    awk '{print; print "marker" NR ".c"}' options | xargs -n 400 "$TOOL" -### 2>said || true
    grep -o "directory: 'marker[0-9]*" said | tr -dc '0-9\n' >inputs
    awk 'NR == FNR {seen[$0]; next} !(FNR in seen)' inputs options | agrees 50
}
@test "clang's options with a separate value, with one dash and with two" { clang_agrees clang; }
@test "clang 22's options with a separate value, with one dash and with two" { clang_agrees clang-22; }

@test "an option without a value leaves the source alone" {
    run ! takes_value -O2
    run ! takes_value --novel
}

@test "long spellings act as the short ones do" {
    put x.c 'int f(int a) { return a + 1; }'
    touch x.h
    rbcc gcc --sanitize=undefined --imacros x.h --write-dependencies --compile "$PWD/x.c"
    clean x.o
    holds "$PWD/x.c" x.d
}

@test "clang's inputs may follow --" {
    need clang
    put x.c 'int f(int a) { return a + 1; }'
    rbcc clang -g -fsanitize=undefined -c -- "$PWD/x.c"
    clean x.o
}
