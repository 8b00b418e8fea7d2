#!/usr/bin/env bats
# rbpath rewrite --text: each kind of installed file stays valid for the program that reads it.
# shellcheck disable=SC2016 # The files hold variables of their own.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    STAGE=$ROOT/stage
    mkdir stage
}

clean_tree() {
    rbpath rewrite --text --destdir "$STAGE" --root "$ROOT" "$@" "$STAGE"
}

# becomes: stdin has pairs of lines, as written and as rewritten, with @R for the root and @D for the stage.
becomes() {
    local old new
    while IFS= read -r old && IFS= read -r new; do
        old=${old//@R/$ROOT}
        printf '%s\n' "${old//@D/$STAGE}" >>stage/file
        printf '%s\n' "$new" >>expected
    done
    clean_tree
    diff expected stage/file
}

@test "a flag that names the build tree goes whole, and its neighbours stay" {
    becomes <<'END'
CFLAGS = -O2 -I@R/include -g -ffile-prefix-map=@R=. -DX
CFLAGS = -O2 -g -DX
CFLAGS=-I@R -L@R/lib -g
CFLAGS= -g
CPATH=-I@R make
CPATH= make
flags="-isystem @R/a -I "@R/b c" --sysroot=@D -g"
flags="-g"
#define FLAGS "-g -I\"@R/a\" -I@R/$(sub dir)/x"
#define FLAGS "-g"
ONLY='-I@R/a'
ONLY=''
gcc "-I@R/a" x.c
gcc x.c
$CC "-I@R/a" -c x.c
$CC -c x.c
    inc => '-I@R/a',
    inc => '',
return "-I@R/a";
return "";
./configure CPPFLAGS=-I@R/a --enable-x
./configure CPPFLAGS= --enable-x
Libs: -Wl,-R -Wl,@R/lib -R @R/lib -Wl,-rpath @R/lib -lx
Libs: -lx
OPTIONS "LINKER:-rpath,@R/lib;-g"
OPTIONS "-g"
LDFLAGS = -Wl,-rpath,@R/lib -Wl,-rpath -Wl,@R/lib -Xlinker -rpath -Xlinker @R/lib -lm
LDFLAGS = -lm
-Wl,-z,now,-rpath,@R/lib,--as-needed -Wl,-rpath=@R,-z,relro
-Wl,-z,now,--as-needed -Wl,-z,relro
-Wl,-rpath,/opt/lib:@R/lib -Wl,-rpath,@R/lib:/opt/lib -Wl,-rpath,@R/a:@R/b -g
-Wl,-rpath,/opt/lib -Wl,-rpath,/opt/lib -g
	-I@R/a \
	\
END
}

@test "a staging directory is cut off" {
    becomes <<'END'
data=@D/usr/share/x
data=/usr/share/x
Libs: -L@D/usr/lib/x -Wl,-rpath,@D/usr/lib/x
Libs: -L/usr/lib/x -Wl,-rpath,/usr/lib/x
END
}

@test "any other path is mapped" {
    becomes <<'END'
#line 3 "@R/src/x.y"
#line 3 "./src/x.y"
chmod -R @R/doc; find -L @R -name x
chmod -R /nonexistent/doc; find -L /nonexistent -name x
run(["cc", "-I@R/a"])
run(["cc", "-I/nonexistent/a"])
    "-I@R/a",
    "-I/nonexistent/a",
s = t + "-I@R/a"
s = t + "-I/nonexistent/a"
LIBS=x; if [ -L @R/lib ]; then
LIBS=x; if [ -L /nonexistent/lib ]; then
gcc -I@R/`uname` -I@R/'a b' x
gcc -I/nonexistent/`uname` -I/nonexistent/'a b' x
case $x in -I@R/a) ;; esac
case $x in -I/nonexistent/a) ;; esac
<p>Built in @R.</p>
<p>Built in /nonexistent.</p>
cc -Xclang -I@R/a -g
cc -Xclang -I/nonexistent/a -g
END
}

@test "a directory of the whole system is cut only in a file whose kind is known" {
    put stage/x.pc "prefix=$STAGE/usr"
    cp stage/x.pc stage/file
    run -1 clean_tree
    equal "$(<stage/x.pc)" prefix=/usr
    equal "$(<stage/file)" "prefix=$STAGE/usr"
}

@test "a path that only looks like the root stays" {
    put stage/file "-I${ROOT}s/a" "/other$ROOT/x"
    cp stage/file before
    run -0 clean_tree
    cmp before stage/file
}

@test "the tail of another path, and the stage alone in a command, are reported and stay" {
    put stage/file 'include $(top)/build/rules.mk ${p}/build/x "$d"/build/y */build/*' "rm -rf $STAGE/* '$STAGE'"
    cp stage/file before
    run -1 clean_tree --root /build
    cmp before stage/file
}

@test "in a CMake export, only the items of the list itself go" {
    put stage/t.cmake "p(INTERFACE_INCLUDE_DIRECTORIES $ROOT/a)" \
        "p(INTERFACE_INCLUDE_DIRECTORIES \"$ROOT/a\" IMPORTED_LOCATION \"$ROOT/b\")" \
        "p(INTERFACE_LINK_LIBRARIES \"-L$ROOT/a;m;$ROOT/libdep.a\")"
    clean_tree
    equal "$(<stage/t.cmake)" 'p(INTERFACE_INCLUDE_DIRECTORIES /nonexistent/a)
p(INTERFACE_INCLUDE_DIRECTORIES "" IMPORTED_LOCATION "/nonexistent/b")
p(INTERFACE_LINK_LIBRARIES "m;-ldep")'
}

@test "an archive that a thin one points into is refused" {
    debug_project
    compile_debug next gcc
    ar rc stage/inner.a next.o
    (cd stage && ar rcT thin.a inner.a)
    refuses 'points into it' clean_tree
    gcc -Iinclude main.c stage/thin.a -o main
}

@test "a link that is named is mended too, and one that leaves the stage is not cut" {
    ln -s "$STAGE/usr/x" stage/named
    ln -s "$STAGE/../../x" stage/out
    run -1 rewrite --text --destdir stage stage/named stage/out
    equal "$(readlink stage/named stage/out | xargs)" "/usr/x $STAGE/../../x"
}

@test "line ends, encodings, gzip's header and the mode stay" {
    printf '\xef\xbb\xbf-I%s/a -g\r\nx=\xe9 %s/b\r\nlast' "$ROOT" "$ROOT" >stage/crlf
    printf '\xff\xfe' >stage/wide
    printf 'x=%s/b\r\n' "$ROOT" | iconv -t UTF-16LE >>stage/wide
    script stage/script "echo $STAGE/usr"
    put stage/page.1 "see $ROOT/doc"
    touch -d @1000000 stage/page.1
    gzip stage/page.1
    head -c 17 stage/page.1.gz >header
    clean_tree
    cmp stage/crlf <(printf '\xef\xbb\xbf-g\r\nx=\xe9 /nonexistent/b\r\nlast')
    equal "$(iconv -f UTF-16 -t UTF-8 stage/wide)" $'x=/nonexistent/b\r'
    equal "$(stage/script)" /usr
    equal "$(gzip -dc stage/page.1.gz)" 'see /nonexistent/doc'
    cmp -n 17 header stage/page.1.gz
}

@test "a root with a space is found plain, quoted and escaped" {
    put file "-I/w/my\\ tree/a -I'/w/my tree/b' -g /w/my tree/c"
    rbpath rewrite --text --root '/w/my tree' file
    equal "$(cat file)" '-g /nonexistent/c'
}

@test "a target that would need quoting is reported, not written" {
    put file "x=$ROOT/a"
    run -1 rbpath rewrite --text --map "$ROOT=/a b" file
    contains "$output" "\"$ROOT/a\""
    equal "$(cat file)" "x=$ROOT/a"
}

@test "pkg-config reads what is left" {
    need pkg-config
    put stage/t.pc "prefix=$STAGE/opt" 'Name: t' 'Description: t' 'Version: 1' \
        "Cflags: -I$ROOT/src -I\${prefix}/include" "Libs: -L$ROOT/.libs -lt"
    clean_tree
    equal "$(PKG_CONFIG_PATH=stage pkg-config --cflags --libs t | xargs)" '-I/opt/include -lt'
}

@test "libtool links against what is left" {
    need libtoolize autoreconf
    put configure.ac 'AC_INIT([t],[1]) AC_CONFIG_AUX_DIR([aux]) LT_INIT AC_OUTPUT'
    autoreconf -i >/dev/null 2>&1
    ./configure >/dev/null
    put t.c 'int t(void) { return 0; }'
    put main.c 'int t(void); int main(void) { return t(); }'
    ./libtool --silent --mode=compile gcc -c t.c
    ./libtool --silent --mode=link gcc t.lo -o libt.la -static -rpath "$STAGE"
    ./libtool --silent --mode=install cp libt.la "$STAGE"
    sed -i "s|^dependency_libs=.*|dependency_libs=' -L$ROOT/gone $ROOT/gone/libm.la'|" stage/libt.la
    rbpath rewrite --text --root "$ROOT/gone" stage
    holds "dependency_libs=' -lm'" stage/libt.la
    ./libtool --silent --mode=link gcc main.c stage/libt.la -o main
    ./main
}

@test "CMake imports what is left" {
    need cmake
    put stage/t.cmake 'add_library(t INTERFACE IMPORTED)' 'set_target_properties(t PROPERTIES' \
        "  INTERFACE_INCLUDE_DIRECTORIES \"$ROOT/gone;/usr/include;$ROOT/gone too\"" \
        "  INTERFACE_COMPILE_OPTIONS \"-I$ROOT/a;-DX=0;-I$ROOT/b\"" ')'
    clean_tree
    holds '_DIRECTORIES "/usr/include"' stage/t.cmake
    put main.c 'int main(void) { return X; }'
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(u C)' 'include(stage/t.cmake)' \
        'add_executable(u main.c)' 'target_link_libraries(u t)'
    cmake -B b >/dev/null
    cmake --build b >/dev/null
    b/u
}

@test "bison's header and parser become those of any other directory, and compile" {
    need bison
    grammar p.y
    generate() {
        bison --header="$PWD/p.h" -o "$PWD/p.c" "$PWD/p.y"
        rewrite --text p.c p.h
        gcc -c p.c
    }
    twice generate
    agree p.c p.h
}

@test "Python loads its bytecode, and names the installed source" {
    need python3
    put m.py 'class A:' '    def f(self, n=10**30, x=1.5, s=frozenset({1j})): return lambda: n' \
        'print(A.f.__code__.co_filename)'
    byte_compile() {
        mkdir -p stage/lib
        cp m.py stage/lib
        SOURCE_DATE_EPOCH=1 python3 -m compileall -q -b "$PWD/stage/lib"
        rewrite --text --destdir stage stage
    }
    twice byte_compile
    agree stage/lib/m.pyc
    equal "$(python3 "$ONE/stage/lib/m.pyc")" /lib/m.py
}

@test "a constant in bytecode is reported and stays, and damaged bytecode is refused" {
    need python3
    put m.py "print('$ROOT/data')"
    python3 -m compileall -q -b "$ROOT/m.py"
    head -c -3 m.pyc >cut.pyc
    run -1 rewrite --text m.pyc
    contains "$output" "$ROOT/data"
    equal "$(python3 m.pyc)" "$ROOT/data"
    refuses 'damaged Python bytecode' rewrite --text cut.pyc
}

@test "a thin archive gets relative names, and still links" {
    debug_project
    archive() {
        compile_debug next gcc
        mv next.o stage
        ar rcsDT "$PWD/stage/libn.a" "$PWD/stage/next.o"
        rewrite --text stage
        gcc -Iinclude main.c stage/libn.a -o main
    }
    twice archive
    agree stage/libn.a
    equal "$("$ONE/main")" 42
}

@test "a link into the stage is cut, and one into the build tree is reported" {
    ln -s "$STAGE/usr/lib/libx.so.1" stage/libx.so
    ln -s "$ROOT/built" stage/out
    run -1 clean_tree
    equal "$(readlink stage/libx.so)" /usr/lib/libx.so.1
    contains "$output" 'stage/out: symlink: '
}

@test "the link that rbpath run recorded becomes the real tool" {
    need bison
    rbpath run -- sh -c 'echo "YACC = $(command -v bison) -y"' >stage/Makefile
    holds /links- stage/Makefile
    clean_tree
    equal "$(cat stage/Makefile)" "YACC = $TOOL -y"
}

@test "--check shows the lines, and changes nothing" {
    put stage/x.pc 'Name: x' "Cflags: -I$ROOT -g"
    run -1 clean_tree --check
    equal "$output" "$STAGE/x.pc: would be rewritten
$STAGE/x.pc:2: -Cflags: -I$ROOT -g
$STAGE/x.pc:2: +Cflags: -g"
    holds "$ROOT" stage/x.pc
}

@test "without --text, text stays and is reported with its cure" {
    put stage/x.pc "prefix=$ROOT"
    run -1 rewrite stage
    contains "$output" 'cure: run rbpath rewrite --text'
    holds "$ROOT" stage/x.pc
}

@test "what cannot be rewritten is reported, and stays" {
    printf 'MZ\0\0%s/m.c\0' "$ROOT" >stage/m.exe
    printf '%%PDF-1.4\n(%s/m.tex)\n' "$ROOT" >stage/m.pdf
    echo "$ROOT/m.c" | xz >stage/m.xz
    mkdir -p "stage$ROOT/lib"
    cp -a stage before
    run -1 clean_tree
    for name in m.exe m.pdf m.xz "${ROOT#/}: file-name"; do contains "$output" "stage/$name"; done
    diff -r before stage
}

@test "--keep-times, --quiet and --list-sources" {
    debug_project
    build_debug stage/main gcc
    put stage/x.pc "prefix=$ROOT"
    touch -d @1000 stage/*
    run -0 clean_tree --keep-times --quiet --list-sources sources
    equal "$output$(stat -c %Y stage/* | xargs)" '1000 1000'
    clean stage/*
    equal "$(xargs -0 <sources)" 'include/pair.h main.c next.c'
    clean_tree -l again
    cmp sources again
}

@test "a compressed member of an ar archive is audited" {
    debug_project
    gcc -g -Iinclude -c next.c
    seq 500 | gzip >packed.gz
    ar rc mixed.a next.o packed.gz
    rbpath rewrite --root "$ROOT" mixed.a
    { seq 500 && pwd; } | gzip >packed.gz
    ar r mixed.a packed.gz
    run -1 rbpath rewrite --root "$ROOT" mixed.a
    contains "$output" packed.gz
    run -1 rbpath rewrite --text --root "$ROOT" mixed.a
    contains "$output" packed.gz
}

@test "--exclude passes over the files that match" {
    put stage/fixtures/kept "$ROOT/x"
    put stage/mended "$ROOT/x"
    head -c 300 "$(type -P ls)" >stage/fixtures/cut
    rbpath rewrite --text --root "$ROOT" --exclude '*/fixtures/*' stage
    equal "$(cat stage/fixtures/kept stage/mended)" "$ROOT/x"$'\n/nonexistent/x'
}
