#!/usr/bin/env bats
# rbpath verify builds twice, and names the first causes of what differs.
# shellcheck disable=SC2016 # The builds expand their own variables.
source "$BATS_TEST_DIRNAME/audit.bash"

@test "a build under rbcc passes, and leaves nothing behind" {
    c_project
    before=$(find . -printf '%p %s %T@\n')
    run -0 rbpath verify -- sh -c 'rbcc gcc -g -I"$PWD/include" "$PWD/src/main.c" -o main'
    equal "$output" $'varied: path\nidentical: 1 file'
    equal "$(find . -printf '%p %s %T@\n')" "$before"
    equal "$(ls -A "$TMPDIR")" ''
}

@test "a plain build gives the object, section, string and cure, and not the build id" {
    text_program
    verifies 1 'gcc -DTEXT=__FILE__ -c "$PWD/main.c"; gcc -Wl,--build-id main.o -o main'
    field '.version, .identical, .files' '1 false 2'
    field '.differences[0] | .file, (.causes[] | .kind, .section, .string[-7:], .cure)' \
        'main.o file-macro .rodata /main.c build with CC=rbcc'
    field '.differences[1] | .file, .objects[], (.causes[].kind | select(. != "file-macro"))' 'main main.o'
}

@test "without -g, the macro is named from a script or the log" {
    text_program
    script build.sh 'gcc -DTEXT="\"$PWD\"" main.c -o one'
    put Makefile 'two: ; gcc -DTEXT=\"$(abspath data)\" main.c -o $@'
    verifies 1 './build.sh; make'
    field '.differences[].causes[].macro' 'TEXT TEXT'
    RBCC_DEFINES=TEXT report 0 verify -- rbpath run -- sh -ec './build.sh; make'
}

@test "without -g, the macro is named from the command" {
    text_program
    verifies 1 'gcc -DTEXT="\"$PWD\"" main.c -o main'
    field '.differences[].causes[].macro' TEXT
    report 1 verify -- gcc -DTEXT="\"$ROOT\"" main.c -o main
    field '.differences[].causes[].macro' TEXT
}

@test "without -g, the macro is named in a silent build" {
    text_program
    put Makefile 'main: ; @$(CC) -DTEXT=\"$(abspath data)\" main.c -o $@'
    verifies 1 make
    field '.differences[].causes[].macro' TEXT
}

@test "order, dates, seeds, modes and files that one build lacks" {
    text_program
    put x.c 'int x;'
    verifies 1 "mkdir '$WORK/ran' && first=1 || first=
        seq 9 | sort \${first:+-r} >rows
        touch mode; chmod 64\${first:-0} mode
        touch only\$first
        gcc -DTEXT=__TIME__ main.c -o dated
        tar cf dated.tar rows --mode=644 mode
        gcc -flto -c x.c"
    causes rows order
    causes mode mode
    causes only1 missing
    causes dated date
    causes dated.tar 'date order'
    field '.differences[] | select(.file == "x.o") | any(.causes[]; .kind == "random-seed")' true
}

@test "a leak does not hide a second cause" {
    verifies 1 "mkdir '$WORK/ran' && first=1 || first=
        { pwd; seq 9 | sort \${first:+-r}; } >rows
        echo \"\$PWD \$(date)\" >dated"
    causes rows 'order other'
    causes dated 'date other'
}

@test "bookkeeping does not count, unless --artifact selects it" {
    build='mkdir .deps; pwd | tee build.log x.d .deps/x.Po config.status >/dev/null; echo >product'
    verifies 0 "$build"
    field .files 1
    verifies 1 "$build" --artifact '*.log'
    field '.differences[].file' build.log
}

@test "a CMake build under rbcc passes" {
    need cmake ninja
    text_program
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.15)' 'project(x C)' 'add_executable(main main.c)'
    CC=rbcc CFLAGS='-g -DTEXT=__FILE__' verifies 0 'cmake -G Ninja -B build; cmake --build build'
    field .files 2
}

@test "untracked files are copied, changed ones are compared, and --keep leaves both trees" {
    need git
    git init -q
    put sub/untracked text
    cd sub
    verifies 1 'pwd >>untracked' --keep
    field '.differences[].file' sub/untracked
    equal "$(<untracked)" text
    mapfile -t trees < <(jq -r '.trees[]' "$WORK/report")
    [[ $(<"${trees[0]}/sub/untracked") == text$'\n'*/1/first/sub ]]
    [[ $(<"${trees[1]}/sub/untracked") == text$'\n'*/of-the-source/sub ]]
}

@test "the original is not reached through the command, the environment or a link" {
    mkdir sub
    ln -s "$ROOT/sub" link
    OUT=$ROOT/sub verifies 0 "touch '$ROOT/sub/a' \$OUT/b link/c"
    field .files 3
    equal "$(ls sub)" ''
}

@test "the original is not reached through another name for it" {
    mkdir sub
    ln -s "$ROOT" "$WORK/alias"
    ln -s "$WORK/alias/sub" link
    verifies 0 'touch link/a product'
    equal "$(ls sub)" ''
}

@test "the index of a git worktree is not touched" {
    need git
    git init -q
    git -c user.name=x -c user.email=x@example.org commit -q --allow-empty -m x
    git worktree add -q "$WORK/linked"
    cd "$WORK/linked"
    touch new
    verifies 0 'git add new; touch product'
    equal "$(git status --short)" '?? new'
}

@test "a product that neither build made again is no pass, unless it is source" {
    need git
    text_program
    put Makefile 'all: main other' 'main: main.c ; gcc -g -DTEXT=__FILE__ main.c -o $@' 'other: ; touch $@'
    make main
    refuses 'did not make main again' rbpath verify -- make
    put dist/old.tar stale
    refuses 'did not make dist/old.tar again' rbpath verify --artifact 'dist/*' -- touch dist/new
    git init -q
    git add main Makefile
    rbpath verify -- make
}

@test "a build directory beside the source is compared" {
    verifies 1 'mkdir -p ../objects; pwd >../objects/product'
    field '.differences[].causes[].kind' other
}

@test "a failed build shows the end of its log" {
    run -2 rbpath verify -- sh -c 'seq 100; echo broken >&2; exit 3'
    contains "${lines[0]}" 'status 3'
    equal "${lines[-1]}" '  | broken'
    ((${#lines[@]} < 30))
    equal "$(ls -A "$TMPDIR")" ''
    verifies 2 false
    field '.identical, .error' 'false the build failed with status 1'
}

@test "nothing to compare is an error" {
    refuses 'no command' rbpath verify
    refuses 'cannot run' rbpath verify -- ./gone
    refuses 'nothing to compare' rbpath verify -- true
    refuses --artifact rbpath verify --artifact typo -- touch product
}
