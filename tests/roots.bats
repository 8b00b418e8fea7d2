#!/usr/bin/env bats
# Finding the source and build roots with nothing set.
source "$BATS_TEST_DIRNAME/helpers.bash"

# Compiles from the working directory, and prints what __FILE__ became.
seen_from_here() {
    rbcc -g -I"$ROOT/include" "$ROOT/src/main.c" -o main && clean main && ./main
}
MAPPED="./src/main.c ./include/where.h"

@test "a checkout, from a subdirectory" {
    need git
    c_project
    rm Makefile
    git init -q .
    cd src
    equal "$(seen_from_here)" "$MAPPED"
}

@test "a tarball: the top of the chain of build files" {
    c_project
    put src/Makefile ''
    put src/deep/Makefile ''
    cd src/deep
    equal "$(seen_from_here)" "$MAPPED"
}

@test "a gap ends the chain" {
    put Makefile ''
    mkdir -p gap/inner
    cd gap/inner
    ROOT=$PWD
    c_project
    equal "$(seen_from_here)" "$MAPPED"
}

@test "no evidence: the working directory" {
    c_project
    rm Makefile
    equal "$(seen_from_here)" "$MAPPED"
}

# __FILE__ of a source in the working directory.
generated_name() {
    put made.c __FILE__
    rbcc -E -P -I"$ROOT/include" "$PWD/made.c" | tr -d '"'
}

@test "a build directory outside the tree becomes ./build" {
    c_project
    mkdir "$WORK/out"
    cd "$WORK/out"
    equal "$(seen_from_here)" "$MAPPED"
    equal "$(generated_name)" ./build/made.c
}

@test ".rbcc.conf beats the checkout, and RBCC_ROOT beats both" {
    c_project
    mkdir .git
    put src/.rbcc.conf ''
    cd src
    contains "$(seen_from_here)" "./main.c "
    equal "$(RBCC_ROOT=$ROOT seen_from_here)" "$MAPPED"
}

@test "BUILD_PATH_PREFIX_MAP beats RBCC_ROOT" {
    c_project
    contains "$(RBCC_ROOT=$ROOT BUILD_PATH_PREFIX_MAP=/x=$ROOT seen_from_here)" "/x/src/main.c"
}

@test "kbuild's srctree and O" {
    c_project
    rm Makefile
    mkdir -p "$WORK/out/sub"
    cd "$WORK/out/sub"
    equal "$(srctree=$ROOT O=$WORK/out seen_from_here)" "$MAPPED"
    equal "$(srctree=$ROOT O=$WORK/out generated_name)" ./build/sub/made.c
}

@test "/, HOME and /tmp are never guessed" {
    put "$HOME/Makefile" ''
    for place in / /tmp "$HOME"; do
        cd "$place"
        contains "$(rbpath explain -- rbcc -g -c x.c)" "root:     none"
    done
}

# Configures beside the source, in a directory whose name differs between the copies.
out_of_tree() {
    build() {
        mkdir "$PWD-out"
        (cd "$PWD-out" && CC=rbcc sh -ec "$1" sh "$OLDPWD")
        cp "$PWD-out/main" .
    }
    twice build "$1"
    agree main
    equal "$("$ONE/main")" "$MAPPED"
}

@test "CMake, out of tree" {
    need cmake
    c_project
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.10)' 'project(p C)' 'include_directories(include)' \
        'add_executable(main src/main.c)'
    out_of_tree 'cmake -DCMAKE_BUILD_TYPE=Debug "$1" && make'
    equal "$("$ONE/main")" "$MAPPED"
}

@test "Meson's record names both roots" {
    need meson ninja
    c_project
    put meson.build "project('p', 'c')" "executable('main', 'src/main.c', include_directories: 'include')"
    CC=rbcc meson setup "$WORK/out"
    ninja -C "$WORK/out"
    clean "$WORK/out/main"
    cd "$WORK/out/main.p"
    contains "$(rbpath explain -- rbcc -c x.c)" "$ROOT  (meson-info"
}

@test "autoconf, out of tree" {
    need autoconf
    c_project
    rm Makefile
    put configure.ac 'AC_INIT([p], [1])' 'AC_SUBST([CC])' 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT
    put Makefile.in 'main: ; @CC@ -g -I@srcdir@/include @srcdir@/src/main.c -o main'
    autoconf
    out_of_tree '"$1/configure" && make'
    cd "$ONE-out"
    contains "$(rbpath explain -- rbcc -c x.c)" "$ONE  (config.status)"
}

@test ".rbcc.conf marks the root that -I leads into" {
    c_project
    mv Makefile .rbcc.conf
    mkdir "$WORK/out"
    cd "$WORK/out"
    equal "$(generated_name)" ./build/made.c
}

@test "a sibling in the checkout is mapped when CMake's source directory is narrower" {
    mkdir -p .git binding/build
    put core/core.h __FILE__
    put binding/main.c "#include \"$ROOT/core/core.h\""
    put binding/build/CMakeCache.txt '' "CMAKE_HOME_DIRECTORY:INTERNAL=$ROOT/binding"
    cd binding/build
    equal "$(rbcc -E -P "$ROOT/binding/main.c")" '"../core/core.h"'
}

@test "a project that merely lies in a checkout is a root of its own, with every form of git's index" {
    need git
    put Makefile ''
    put lib/Makefile ''
    put lib/x.c ''
    put app-1.0/Makefile ''
    put app-1.0/src/Makefile ''
    root_from() { (cd "$1" && rbpath explain -- rbcc -c x.c | awk '/^root:/ {print $2}'); }
    for format in sha1 sha256; do
        rm -rf .git
        git init -q --object-format=$format
        git add Makefile lib/Makefile
        git add -N lib/x.c
        for version in 3 4; do
            git update-index --index-version $version
            equal "$(root_from app-1.0/src) $(root_from lib)" "$ROOT/app-1.0 $ROOT"
        done
    done
    rm -r Makefile .git
    git init -q
    equal "$(root_from app-1.0/src)" "$ROOT/app-1.0"
}

@test "a name that leaves the root and comes back loses the root's name" {
    c_project
    through_parent() { rbcc -g -I"../${PWD##*/}/include" "$PWD/../${PWD##*/}/src/main.c" -o main; }
    twice through_parent
    agree main
    equal "$("$ONE/main")" './src/main.c ./include/where.h'
}
