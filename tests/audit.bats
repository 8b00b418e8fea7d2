#!/usr/bin/env bats
# What rbpath audit finds, what it says about it, and its options.
source "$BATS_TEST_DIRNAME/audit.bash"

# guesses STATUS FILE...: from a directory that gives no hint of a root.
guesses() {
    (cd / && report "$1" audit "${@:2}")
}

@test "a finding gives its place, string, unit, attribute and cure" {
    put x.c 'int x;'
    gcc -g -gdwarf-4 -c x.c
    ar rc libx.a x.o
    finds debug-info libx.a
    field '.version, .clean, .files, .roots[]' "1 false 1 $ROOT"
    field '.findings[] | .file, .member, .section, .string, .unit, .attribute' \
        "libx.a x.o .debug_str $ROOT x.c DW_AT_comp_dir"
    objcopy --dump-section .debug_str=strings x.o
    field '.findings[].offset' "$(grep -abo "$ROOT" strings | cut -d: -f1)"
    run -1 rbpath audit --root "$ROOT" libx.a
    contains "$output" "\"$ROOT\" (DW_AT_comp_dir, unit x.c)"
    contains "$output" 'cure: build with CC=rbcc, or run rbpath rewrite'
}

@test "the symbol that holds a string is named" {
    put x.c "const char where[] = \"$ROOT/data\";"
    gcc -c x.c
    finds loaded-string x.o
    field '.findings[].symbol' where
}

@test "a clean tree passes in silence, and is not changed" {
    c_project
    build_c rbcc gcc
    tar czf all.tgz main src
    before=$(find "$ROOT" "$TMPDIR" -printf '%p %s %T@\n')
    run -0 rbpath audit --root "$ROOT" .
    equal "$output" ''
    equal "$(find "$ROOT" "$TMPDIR" -printf '%p %s %T@\n')" "$before"
}

@test "compressed sections and .gnu_debugdata are searched" {
    need xz
    put x.c 'int x;'
    gcc -g3 -c x.c
    for method in zlib zlib-gnu zstd; do
        objcopy --compress-debug-sections=$method x.o packed.o
        finds debug-info packed.o
    done
    xz -k x.o
    objcopy -g --add-section .gnu_debugdata=x.o.xz x.o mini.o
    lacks "$ROOT" mini.o
    finds debug-info mini.o
    field '.findings[].member' .gnu_debugdata
}

@test "clang's coverage mapping is searched" {
    need clang
    put x.c 'int f(void) { return 0; }'
    clang -fprofile-instr-generate -fcoverage-mapping -c x.c
    report 1 audit --root "$ROOT" x.o
    field '.findings[0].section' __llvm_covmap
}

@test "text files and links have kinds of their own" {
    put out/a.pc "Cflags: -I$ROOT/include"
    put out/b.la "dependency_libs=' -L$ROOT/lib'"
    put out/c.cmake "set(X \"$ROOT\")"
    put out/d.txt "Built in $ROOT."
    ln -s "$ROOT/gone" out/e
    report 1 audit --root "$ROOT" out
    field '.findings[].kind' 'pkg-config libtool cmake other symlink'
}

@test "a link that is named on the command line is checked too" {
    ln -s "$ROOT/Makefile" link
    finds symlink link
}

@test "wide strings, in both byte orders" {
    for encoding in 16LE 16BE 32LE 32BE; do
        echo "in $ROOT/x.txt" | iconv -t "UTF-$encoding" >wide
        report 1 audit --root "$ROOT" wide
        field '.findings[] | .spelling, .string' "utf-${encoding:0:2} $ROOT/x.txt"
    done
}

@test "wide strings match by whole components" {
    echo "/mnt$ROOT/x.c ${ROOT}2" | iconv -t UTF-16LE >wide
    passes wide
    echo "Built in $ROOT. Enjoy" | iconv -t UTF-16LE >wide
    finds other wide
}

@test "gcc's mangled profile names" {
    put x.c 'int f(void) { return 0; }'
    gcc -fprofile-generate=/var/profiles -c x.c
    finds profile-name x.o
    field '.findings[].spelling' hashes
}

@test "the symbols of an embedded file" {
    ld -r -b binary "$ROOT/Makefile" -o blob.o
    report 1 audit --root "$ROOT" blob.o
    contains "$(<"$WORK/report")" _project_Makefile_
}

@test "the pieces of an inlined strcpy" {
    for path in /home/alice/src/project-1.0{/data/file.txt,/d,} /home/al/src/proj /srv/bld/proj; do
        put x.c "void f(char *out) { __builtin_strcpy(out, \"$path\"); }"
        gcc -O2 -c x.c
        report 1 audit --root "${path%/d*}" x.o
    done
}

@test "__FILE__ inside a message is still __FILE__" {
    put x.c 'const char *a = "error in " __FILE__ " at line", *b = __FILE__ "(12)";'
    gcc -c "$ROOT/x.c"
    finds file-macro x.o
}

@test "matches respect whole components" {
    put no "${ROOT}x" "$ROOT.old" "$ROOT-1/a" "/mnt$ROOT/a" "${ROOT%/*}"
    passes no
    put yes "-I$ROOT" "file://$ROOT/a" "a:$ROOT:b" "\"$ROOT\"" "${ROOT//\////}/a" "-ffile-prefix-map=$ROOT=."
    finds other yes
    field '.findings[].count' 6
}

@test "a path is found right after code" {
    text_program
    gcc -DTEXT='"/build/x.c"' -c main.c
    report 1 audit --root /build main.o
    field '.findings[].string' /build/x.c
}

@test "a counted string ends at a byte that is not text" {
    printf '%s\332\1' "$ROOT" >counted
    finds other counted
    put accented "${ROOT}é"
    passes accented
}

@test "property: every planted path is found once, at its offset, however it is packed" {
    need zstd
    RANDOM=${AUDIT_SEED:-1}
    packers=(cat 'gzip -1' 'zstd -1') encodings=(UTF-8 UTF-8 UTF-16LE UTF-32LE)
    for round in 0 1 2 3 4 5; do
        root=/r$RANDOM/$(printf "%0$((RANDOM % 40 + 1))d" "$round") offsets=()
        : >plain
        # Around the multiples of 16 KiB, where the blocks of the search and the windows of the reader meet.
        for ((block = 1; block <= 18; block++)); do
            offset=$((block * 16384 - RANDOM % 64))
            truncate -s "$offset" plain
            if ((RANDOM % 4)); then text=$root/a offsets+=("$offset"); else text=${root}0/a; fi
            printf %s "$text" | iconv -t "${encodings[RANDOM % 4]}" >>plain
        done
        ${packers[round % 3]} <plain >packed
        report 1 audit -v --root "$root" packed
        field '[.findings[].places[].offset] | sort[]' "${offsets[*]}"
    done
}

@test "a thousand hits are one entry, and -v lists them" {
    seq -f "$ROOT/%g" 1000 >many
    run -1 rbpath audit --root "$ROOT" many
    contains "${lines[0]}" '(1000 places)'
    equal "${#lines[@]}" 4
    run -1 rbpath audit -v --root "$ROOT" many
    equal "${#lines[@]}" 1003
}

@test "the report is the same with any number of threads" {
    for name in {1..40}; do echo "$ROOT/$name" >"file$name"; done
    run -1 rbpath audit -j1 --root "$ROOT" .
    serial=$output
    run -1 rbpath audit -j8 --root "$ROOT" .
    equal "$output" "$serial"
}

@test "without --root: the map, DW_AT_comp_dir, and well-known directories" {
    text_program
    put mapped /srv/ci/job/x
    BUILD_PATH_PREFIX_MAP=.=/srv/ci/job guesses 1 "$ROOT/mapped"
    gcc -g -DTEXT='"/srv/ci/job/data"' -fdebug-prefix-map="$ROOT=/srv/ci/job" -c main.c
    guesses 1 "$ROOT/main.o"
    field '[.findings[].kind] | unique[]' 'debug-info loaded-string'
    for directory in /home/alice/x /tmp/tmp.a1b2 /build/x-1.0 /builddir/build/BUILD/x; do
        gcc -DTEXT="\"$directory/x.c\"" -c main.c
        guesses 1 "$ROOT/main.o"
        field '.findings[].kind' file-macro
    done
}

@test "without --root: system headers, run-time paths and prose are no leak" {
    put x.c '#include <stdio.h>' 'FILE *f;' \
        'const char *paths[] = {"/tmp/x.XXXXXX", "/home/%s/.x/rc", "/tmp/.X11-unix/X0", "/usr/share/x/x.c"};'
    rbcc gcc -g3 -c x.c
    put README 'Unpack it in /home/alice/src/x, and edit /home/alice/src/x/x.c.'
    guesses 0 "$ROOT/x.o" "$ROOT/README"
}

@test "without --root: the target of the map is no leak" {
    put x.c 'int x;'
    export BUILD_PATH_PREFIX_MAP=/usr/src/calc=$ROOT
    rbcc gcc -g -c x.c
    report 0 audit x.o
}

@test "--match and --allow, also from files" {
    put notes "$ROOT/data" 'host builder-17'
    finds 'match other' --match 'builder-\d+' notes
    finds match --match 'builder-\d+' --allow '/data$' notes
    put "$WORK/match" '# Hosts.' 'builder-\d+'
    put "$WORK/allow" '' '/data$' '-17$'
    finds 'match other' --match-file "$WORK/match" notes
    passes --match-file "$WORK/match" --allow-file "$WORK/allow" notes
}

@test "allowing a string does not excuse the files that are stored under that path" {
    put data/notes "$ROOT/src/x.c"
    finds other --allow "^$ROOT/data" "$ROOT/data"
}

@test "any bytes give valid JSON and harmless text" {
    name=$'a\e[2J\n\xff'
    put "$name" "$ROOT/"$'\e[31m\xc2\x9b\xfe"\\'
    finds other "$name"
    iconv -f ASCII "$WORK/report" >/dev/null
    field '.findings[].file' $'a\e[2J\n\\xff'
    run -1 rbpath audit --root "$ROOT" "$name"
    equal "$(tr -d '[:print:]\n' <<<"$output")" ''
}

@test "colour only on a terminal" {
    need script
    put notes "$ROOT"
    export TERM=xterm NO_COLOR=
    run -1 "$TOOL" -qec "rbpath audit --root '$ROOT' notes" /dev/null
    contains "$output" $'\e[31mother'
    run -1 rbpath audit --root "$ROOT" notes
    contains "$output" 'notes: other'
}

@test "a closed stdin hides nothing" {
    put notes "$ROOT"
    # shellcheck disable=SC2016 # For the inner shell.
    run -1 sh -c 'exec rbpath audit --root "$1" notes <&-' sh "$ROOT"
}

@test "bad options" {
    refuses 'no file' rbpath audit
    refuses "pattern '('" rbpath audit --match '(' .
    refuses gone rbpath audit --allow-file gone .
    refuses --root rbpath audit --root / .
    refuses --max-size rbpath audit --max-size lots .
}
