#!/usr/bin/env bats
# The examples of build systems: each repeats, works, and rebuilds when it should and only then.
source "$BATS_TEST_DIRNAME/helpers.bash"

example() {
    cp -R "$BATS_TEST_DIRNAME/../examples/$1/." .
}

# tracks HEADER PRODUCT COMMAND...: the command writes nothing, until the header is touched. Then it makes the
# same product again.
tracks() {
    local header=$1 product=$2
    shift 2
    cp "$product" "$WORK/before"
    touch "$WORK/stamp"
    "$@"
    equal "$(find . -type f -newer "$WORK/stamp" ! -name '.ninja_*' ! -name 'compiler_depend.*')" ''
    until [[ $header -nt $WORK/stamp ]]; do touch "$header"; done
    "$@"
    [[ $product -nt $WORK/stamp ]] || fail "$product was not rebuilt"
    cmp "$product" "$WORK/before"
}

@test "make" {
    need bison flex
    local make=(make CC=rbcc BISON=rbbison FLEX=rbflex)
    example calc
    twice "${make[@]}"
    agree calc
    cd "$ONE"
    equal "$(./calc <<<'6 * 7')" 42
    tracks parser.y calc "${make[@]}"
}

configure_and_install() {
    mkdir build
    (cd build && "$OLDPWD/configure" -q CC=rbcc && make -s install DESTDIR="$OLDPWD/../stage")
}

@test "autoconf with libtool" {
    need autoreconf automake libtoolize
    example autoconf
    autoreconf -i
    twice configure_and_install
    agree ../stage/usr/local/{bin/hello,lib/libgreet.so,lib/libgreet.la}
    cd "$ONE/build"
    equal "$(./hello)" './greet.c greets ./main.c'
    tracks ../greet.h .libs/libgreet.so make
}

cmake_and_build() {
    cmake -B build -DCMAKE_BUILD_TYPE=Debug "$@"
    cmake --build build
}

with_cmake() {
    need cmake ninja
    example cmake
    twice cmake_and_build "$@"
    agree build/{hello,libgreet.so}
    cd "$ONE" || return
    equal "$(build/hello)" './greet.c greets ./main.c'
    tracks greet.h build/libgreet.so cmake --build build
}

@test "cmake, as the compiler" { with_cmake -G 'Unix Makefiles' -DCMAKE_C_COMPILER=rbcc; }
@test "cmake, as the launcher" { with_cmake -G Ninja -DCMAKE_C_{COMPILER,LINKER}_LAUNCHER=rbcc; }

@test "meson" {
    need meson ninja
    example meson
    CC=rbcc twice sh -c 'meson setup build && ninja -C build'
    agree build/{hello,libgreet.so}
    cd "$ONE"
    contains "$(build/hello)" 'greet.c greets'
    tracks greet.h build/libgreet.so ninja -C build
}

@test "a cross compiler" {
    need aarch64-linux-gnu-gcc qemu-aarch64
    example cross
    twice rbpath run -- make
    agree hello
    make CC='rbcc aarch64-linux-gnu-gcc'
    cmp hello "$ONE/hello"
    equal "$(qemu-aarch64 hello)" './greet.c greets ./main.c'
    cd "$ONE"
    tracks greet.h hello rbpath run -- make
}

@test "old bison" {
    use RBCC_BISON bison-3.0.4
    example old-bison
    twice make
    agree nesting nesting.{c,h}
    cd "$ONE"
    holds 'Bison 3.0.4' nesting.c
    equal "$(./nesting <<<'()((()))')" 3
    tracks depth.h nesting make
}

@test "the gate passes a pinned release, and fails a tarball that would differ" {
    need faketime
    example ci-gate
    export SOURCE_DATE_EPOCH=1700000000 ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0
    ./gate
    put .rbcc.conf 'artifact = dist/*'
    run -1 ./gate
    contains "$output" 'pin = archives'
    rbpath run -- make
    tracks where.h where rbpath run -- make
}
