#!/usr/bin/env bats
# The environment and .rbcc.conf.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    c_project
}

@test "RBCC_MAP=debug leaves __FILE__ alone" {
    RBCC_MAP=debug build_c rbcc
    equal "$(./main)" "$ROOT/src/main.c $ROOT/include/where.h"
    readelf --debug-dump=info main >dump
    clean dump
}

@test "RBCC_MAP=macro leaves debug information alone" {
    RBCC_MAP=macro build_c rbcc
    equal "$(./main)" "./src/main.c ./include/where.h"
    holds "$ROOT" main
}

@test "RBCC_EXCLUDE compiles matching sources untouched" {
    build_c cc
    mv main plain
    RBCC_EXCLUDE='none.c, src/*.c' build_c rbcc
    cmp main plain
    RBCC_EXCLUDE='tests/*' build_c rbcc
    clean main
}

@test "RBCC_DEFINES maps the macros it names, and none by default" {
    put x.c 'DATA_DIR OTHER'
    defines=(-E -P x.c -DDATA_DIR="\"$ROOT/data\"" -D OTHER="\"$ROOT\"")
    equal "$(rbcc "${defines[@]}")" "\"$ROOT/data\" \"$ROOT\""
    equal "$(RBCC_DEFINES='*_DIR' rbcc "${defines[@]}")" "\"./data\" \"$ROOT\""
}

@test "RBCC_DEFINES reaches into response files" {
    put x.c DIR
    put flags "'-DDIR=\"$ROOT/a b\"'"
    equal "$(RBCC_DEFINES=DIR rbcc -E -P x.c @flags)" '"./a b"'
    holds "$ROOT" flags
}

@test "RBCC_DISABLE runs the real tool, even with broken settings" {
    build_c cc
    mv main plain
    put .rbcc.conf nonsense
    RBCC_DISABLE=1 build_c rbcc
    cmp main plain
}

@test "RBCC_LOG is appended to" {
    put log earlier
    RBCC_LOG=$ROOT/log build_c rbcc
    holds earlier log
    holds "$ROOT/src/main.c" log
}

@test "the file is found from a subdirectory, and the environment wins" {
    put .rbcc.conf '# A comment.' 'exclude = src/main.c'
    cd src
    rbcc -I../include "$PWD/main.c" -o main
    contains "$(./main)" "$ROOT/src/main.c"
    RBCC_EXCLUDE='' rbcc -I../include "$PWD/main.c" -o main
    contains "$(./main)" ./src/main.c
}

@test "the file may have a byte order mark, CRLF and long lines" {
    printf '\xef\xbb\xbfmap = both\r\nexclude = %s,src/main.c\r\n' "$(seq -s, 500)" >.rbcc.conf
    build_c rbcc
    contains "$(./main)" "$ROOT/src/main.c"
}

@test "each wrapper's variable names its real tool" {
    script "$WORK/tool" 'echo "called with $*"'
    for pair in CC:rbcc CXX:rbc++ FC:rbfc BISON:rbbison YACC:rbyacc FLEX:rbflex; do
        equal "$(env "RBCC_${pair%:*}=$WORK/tool" "${pair#*:}" --version)" "called with --version"
    done
}

@test "items are separated by commas, spaces or semicolons, and may be quoted" {
    local list
    for list in 'none.c src/*' 'none.c; src/*' "$ROOT/src/*" 'src/{main,other}.c' "'none.c' 'src/*'" 'src/**/*.c' \
        '"none.c, src/*"' '[rs]rc/*.[ch]'; do
        put .rbcc.conf "exclude = $list"
        contains "$list $(rbpath explain -- rbcc -c src/main.c)" untouched
    done
    put x.c DIR
    for list in 'OTHER DIR' 'OTHER;DIR' "'DIR'"; do
        put .rbcc.conf "defines = $list"
        equal "$list $(rbcc -E -P x.c -DDIR="$ROOT/doc")" "$list ./doc"
    done
}

@test "any other spelling is answered with the right one" {
    answers() { put .rbcc.conf "$1" && refuses "$2" rbcc -c src/main.c; }
    answers 'exclude = ["none.c", "src/*"]' 'a list has no brackets; write: "none.c", "src/*"'
    answers 'defines = [OTHER, DIR]' 'write: OTHER, DIR'
    answers 'exclude = “src/*”' 'a curly quote or a no-break space; write: exclude = "src/*"'
    answers $'exclude =\xc2\xa0src/*' 'write: exclude = src/*'
    answers 'exclude = src\*.c' 'has a backslash; write: src/*.c'
}

@test "a glob may hold a space" {
    local list
    put 'old src/x.c' ''
    for list in 'old src/*' '"old src/*"' 'none/* "old src/*"' 'old src/* # not “src”'; do
        put .rbcc.conf "exclude = $list"
        contains "$list $(rbpath explain -- rbcc -c 'old src/x.c')" untouched
        rbpath explain -- rbcc -c src/main.c >plan
        lacks untouched plan
    done
}

@test "an item that could match nothing is an error" {
    RBCC_EXCLUDE='!src/*' refuses "'!src/*' is not a glob relative to the root" rbcc -c src/main.c
    RBCC_DEFINES=-DDIR refuses "'-DDIR' is not a macro's name" rbcc -c src/main.c
    RBCC_DEFINES=DIR=x refuses "'DIR=x' is not a macro's name" rbcc -c src/main.c
}

@test "the file can name only a new log, or rbcc's own" {
    put .git/config '[core]'
    touch empty.py
    names() { put .rbcc.conf "log = $1" && refuses "$2" rbcc -c src/main.c; }
    names .git/config 'cannot name a log in .git'
    names .git/new 'cannot name a log in .git'
    names ../notes 'only inside its own directory'
    names Makefile "exists, and is not a log of rbcc's"
    names empty.py "exists, and is not a log of rbcc's"
    put .rbcc.conf 'log = calls'
    build_c rbcc
    build_c rbcc
    equal "$(grep -c 'run: ' calls)" 2
}

@test "a relative source in the file's map starts from the file's directory" {
    c_project
    put .rbcc.conf 'build_path_prefix_map = /usr/src/x=.'
    build_c rbcc
    equal "$(./main)" '/usr/src/x/src/main.c /usr/src/x/include/where.h'
}
