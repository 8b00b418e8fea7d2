# shellcheck shell=bash disable=SC2154,SC2016 # bench/run sets $bench; CMake expands its own variables.
# Configuring and building a CMake project under rbpath run.
have cmake make gcc || return 0

cp -r "$bench"/../{common,formats,profile} .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(parts C)
file(GLOB_RECURSE sources common/*.c)
add_library(parts SHARED ${sources})
target_compile_definitions(parts PRIVATE _GNU_SOURCE)
target_compile_options(parts PRIVATE "SHELL:-iquote ${CMAKE_SOURCE_DIR}" -I/usr/include/libdwarf)
END
steps='rm -rf out && cmake -B out -DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build out -j2'
measure 5 rbpath run -- sh -c "$steps" ::: sh -c "$steps"
row time "run: a CMake build" "the plain build" 1.03x 1.01x
