#!/usr/bin/env bats
# rbpath run and rbpath explain.
source "$BATS_TEST_DIRNAME/helpers.bash"

@test "run makes an unchanged makefile reproducible" {
    need flex bison-3.0.4
    calc_project
    PATH=${TOOL%/*}:$PATH twice rbpath run -- make
    agree calc parser.c parser.h scanner.c
    holds 'Bison 3.0.4' "$ONE/parser.c"
    equal "$(echo '6 * 7' | "$ONE/calc")" 42
}

@test "run exports the map, after any earlier one" {
    equal "$(rbpath run -- printenv BUILD_PATH_PREFIX_MAP)" ".=$ROOT"
    equal "$(BUILD_PATH_PREFIX_MAP=a=/b rbpath run -- printenv BUILD_PATH_PREFIX_MAP)" "a=/b:.=$ROOT"
}

@test "--root names the root" {
    c_project
    rbpath run --root src -- cc -Iinclude "$ROOT/src/main.c" -o main
    contains "$(./main)" "./main.c "
}

@test "versioned and cross names are wrapped" {
    c_project
    for name in gcc-99 riscv64-linux-gnu-gcc; do
        script "$WORK/tools/$name" "exec $(type -P gcc) \"\$@\""
        PATH=$WORK/tools:$PATH build_c rbpath run -- "$name"
        clean main
    done
}

@test "a compiler named by its path in CC is wrapped" {
    c_project
    CC=$(type -P gcc) build_c rbpath run -- sh -c '$CC "$@"' sh
    clean main
}

@test "run nests, and changes nothing the second time" {
    c_project
    equal "$(rbpath run -- rbpath run -- printenv PATH BUILD_PATH_PREFIX_MAP)" \
        "$(rbpath run -- printenv PATH BUILD_PATH_PREFIX_MAP)"
    build_c rbpath run -- rbpath run -- rbcc
    equal "$(./main)" "./src/main.c ./include/where.h"
}

@test "the links are in the same place for every project, outside it" {
    where() { rbpath run -- sh -c 'command -v cc' >place; }
    twice where
    cmp "$ONE/place" "$TWO/place"
    [[ $(<"$ONE/place") -ef $BIN/rbcc ]]
}

@test "a directory configured in one run builds in a later one" {
    need cmake
    c_project
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.10)' 'project(p C)' 'include_directories(include)' \
        'add_executable(main src/main.c)'
    rbpath run -- cmake -B out -DCMAKE_BUILD_TYPE=Debug
    rbpath run -- cmake --build out
    clean out/main
}

@test "run passes on stdin and the status" {
    equal "$(echo text | rbpath run -- cat)" text
    run -42 rbpath run -- sh -c 'exit 42'
    run -127 rbpath run -- no-such-command
    contains "$output" no-such-command
}

@test "explain shows the root, the reason and the command, and builds nothing" {
    c_project
    mkdir .git
    cd src
    run -0 rbpath explain -- rbcc gcc -g -c main.c
    contains "$output" "$ROOT  (the enclosing checkout)"
    contains "$output" "-prefix-map=$ROOT/=./"
    equal "$(ls)" main.c
}

@test "help and version" {
    contains "$(rbpath --help)" explain
    contains "$(rbpath run --help)" --root
    contains "$(rbpath --version)" rbpath
}

@test "run says at the end which calls it had to leave unmapped" {
    need clang
    put Makefile ''
    put x.c 'int add(int a, int b) { return a + b; }'
    put list 'src:*/other.c'
    # shellcheck disable=SC2016 # For the inner shell.
    run -0 rbpath run -- sh -c 'clang -fsanitize=undefined -fsanitize-ignorelist=list -c $PWD/x.c; rm x.o; echo done'
    equal "$output" "done
rbpath: 1 call could not be made to repeat:
  x.o keeps the path $ROOT/x.c: an option needs the sources' real names"
}

@test "a compiler that is named by its path keeps its neighbours, whatever HOME is called" {
    c_project
    script "$WORK/sdk/bin/gcc" "exec $(type -P gcc) \"\$@\""
    script "$WORK/sdk/bin/pack" 'echo packed'
    put "$WORK/sdk/share/note" found
    # shellcheck disable=SC2016 # For make.
    put Makefile 'all: ; @$(CC) -Iinclude $(CURDIR)/src/main.c -o main && $(dir $(CC))pack && cat $(dir $(CC))../share/note'
    for home in plain 'Jo Doe' 'a:b'; do
        mkdir "$WORK/$home"
        equal "$(HOME=$WORK/$home rbpath run -- make CC="$WORK/sdk/bin/gcc" | xargs)" 'packed found'
        clean main
    done
}

@test "a build that traps a signal has the last word" {
    # shellcheck disable=SC2016 # For the inner shell.
    run -7 sh -c 'exec rbpath run -- sh -c "trap \"exit 7\" TERM; kill $$; while :; do sleep 0.01; done"'
}

@test "a tool's path that the build looked up is the real one in a -D, and audit reports it elsewhere" {
    put x.c 'const char *tool = TOOL;'
    # shellcheck disable=SC2016 # For the inner shell.
    CC=$(type -P gcc) rbpath run -- sh -c 'cc -DTOOL="\"$(command -v cc)\"" -c x.c; command -v cc >found; echo $CC >given'
    equal "$(strings x.o | grep /cc) $(<given)" "$(type -P cc) gcc"
    run -1 rbpath audit --root /elsewhere found
    contains "$output" 'the path of a link that rbpath run put on PATH'
}
