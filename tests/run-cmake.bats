#!/usr/bin/env bats
# CMake under rbpath run records the real compilers, and every call of them is wrapped.
# shellcheck disable=SC2016 # CMake's own variables.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    common_setup
    need cmake ninja
    c_project
    put lib.c 'int lib(void) { return 0; }'
}

# project FILE LINE...
project() {
    put "$1" 'cmake_minimum_required(VERSION 3.16)' 'project(p C)' "${@:2}"
}

program() {
    project CMakeLists.txt "$@" 'set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)' 'include_directories(include)' 'add_library(lib SHARED lib.c)' \
        'add_executable(main src/main.c)' 'target_link_libraries(main lib)'
}

build() {
    rbpath run -- sh -ec 'cmake -B out -DCMAKE_BUILD_TYPE=Debug "$@"; cmake --build out' sh "$@" >log 2>said || fail "$(cat log said)"
    equal "$(<said)" ''
}

@test "the compiler that is recorded is the real one" {
    program 'add_compile_options(-flto)' 'add_link_options(-flto)' 'file(WRITE out/cc ${CMAKE_C_COMPILER})'
    twice build -GNinja
    agree out/main out/liblib.so
    equal "$(<"$ONE/out/cc")" "$(type -P cc)"
    CC=$(type -P clang) twice build
    equal "$(<"$ONE/out/cc")" "$(type -P clang)"
}

@test "the user's choices win" {
    program
    put own.cmake 'file(WRITE ${CMAKE_BINARY_DIR}/included yes)'
    build -DCMAKE_PROJECT_INCLUDE_BEFORE="$PWD/own.cmake"
    equal "$(<out/included) $(out/main)" 'yes ./src/main.c ./include/where.h'
}

@test "the project's launchers still run" {
    need ccache
    export CCACHE_DIR=$WORK/ccache
    script "$WORK/launcher" "echo \"\$1\" >>'$WORK/calls'" 'exec "$@"'
    program 'set_property(GLOBAL PROPERTY RULE_LAUNCH_COMPILE ccache)'
    twice build
    agree out/main
    [[ $(ccache --print-stats | awk '/_cache_hit/ {sum += $2} END {print sum}') -eq 2 ]]
    program
    twice build -DCMAKE_C_COMPILER_LAUNCHER="$WORK/launcher"
    agree out/main
    equal "$(grep -c '/cc$' "$WORK/calls")" 4
}

@test "a toolchain file's compiler is wrapped for C, assembly and links" {
    need arm-none-eabi-gcc
    put arm.cmake 'set(CMAKE_SYSTEM_NAME Generic)' "set(CMAKE_C_COMPILER $TOOL)" 'set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)'
    put start.S '.globl _start' '_start: bl lib'
    project CMakeLists.txt 'enable_language(ASM)' 'add_library(lib STATIC lib.c)' 'add_executable(firmware start.S)' \
        'target_link_libraries(firmware lib -nostdlib)'
    twice build -DCMAKE_TOOLCHAIN_FILE=arm.cmake
    agree out/firmware out/liblib.a
}

@test "ExternalProject and FetchContent" {
    program
    mkdir inner fetched
    mv CMakeLists.txt src include lib.c inner
    project fetched/CMakeLists.txt 'add_library(fetched STATIC f.c)'
    put fetched/f.c 'const char *name = __FILE__;'
    project CMakeLists.txt 'include(ExternalProject)' 'include(FetchContent)' \
        'ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner INSTALL_COMMAND ""' \
        '    CMAKE_ARGS -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER} -DCMAKE_BUILD_TYPE=Debug)' \
        'FetchContent_Declare(fetched URL ${CMAKE_SOURCE_DIR}/fetched)' 'FetchContent_MakeAvailable(fetched)'
    twice build -Wno-dev
    agree out/inner/main out/_deps/fetched-build/libfetched.a
}

@test "a cmake that is called by its full path still gets a launcher" {
    program
    twice rbpath run -- sh -ec '"$0" -B out -DCMAKE_C_COMPILER="$1" && make -C out' "$(type -P cmake)" "$(type -P gcc)"
    equal "$("$ONE/out/main")" './src/main.c ./include/where.h'
}

@test "a hook that an included file sets is kept" {
    put own.cmake 'message(STATUS OWN-HOOK)'
    put cm/set.cmake 'set(CMAKE_PROJECT_INCLUDE_BEFORE ${CMAKE_SOURCE_DIR}/own.cmake CACHE FILEPATH "")'
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'include(cm/set.cmake)' 'project(p C)'
    build
    holds OWN-HOOK log
}

@test "a target's or a directory's own launch rule is joined too" {
    program 'set_property(DIRECTORY PROPERTY RULE_LAUNCH_COMPILE env)'
    echo 'set_target_properties(lib PROPERTIES RULE_LAUNCH_COMPILE nice)' >>CMakeLists.txt
    twice build -GNinja
    agree out/main out/liblib.so
}

@test "a program keeps its real run path in the build tree, and is the same once it is installed" {
    put app.c 'int lib(void); int main(void) { return lib(); }'
    project CMakeLists.txt 'add_library(lib SHARED lib.c)' 'add_executable(app app.c)' 'add_executable(kept app.c)' \
        'target_link_libraries(app lib)' 'target_link_libraries(kept lib -Wl,-rpath,/opt/own)' \
        'set_target_properties(kept PROPERTIES INSTALL_RPATH /opt/lib)' 'install(TARGETS app kept lib)'
    twice rbpath run --artifact stage -- sh -ec 'cmake -B out -DCMAKE_BUILD_TYPE=Debug; DESTDIR=$PWD/stage make -C out install'
    agree stage/usr/local/bin/{app,kept}
    cp "$ONE/out/app" copy
    ./copy
    cd "$ONE"
    cmake -B plain
    make -C plain
    equal "$(chrpath out/kept | cut -d= -f2)" "$(chrpath plain/kept | cut -d= -f2 | sed 's/plain/out/')"
}

@test "a build directory outlives the cache, and gives the same bytes without run" {
    need git
    git init -q
    project cmake/CMakeLists.txt 'include_directories(../include)' 'add_executable(main ../src/main.c)'
    export XDG_CACHE_HOME=$WORK/own-cache
    build -S cmake
    cp out/main first
    rm -r "$XDG_CACHE_HOME"
    touch cmake/CMakeLists.txt
    PATH=${PATH#"$BIN":} cmake --build out --clean-first
    cmp first out/main
    [[ -f $(addr2line -e first "$(nm first | awk '/ T main$/ {print $1}')" | cut -d: -f1) ]]
}

@test "debug names lead to a file with CMakeLists.txt in a subfolder and rbcc as the launcher" {
    need git
    git init -q
    project cmake/CMakeLists.txt 'include_directories(../include)' 'add_executable(main ../src/main.c)'
    cmake -S cmake -B out -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER_LAUNCHER=rbcc
    make -C out
    cd cmake
    [[ -f $(addr2line -e ../out/main "$(nm ../out/main | awk '/ T main$/ {print $1}')" | cut -d: -f1) ]]
}
