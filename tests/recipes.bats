#!/usr/bin/env bats
# The recipes in docs/build-systems.md, run as they stand there.
source "$BATS_TEST_DIRNAME/helpers.bash"

setup() {
    export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}
    common_setup
    mkdir .git
}

# follow HEADING: in two directories, whose sources differ in date.
follow() {
    local recipe
    recipe=$(awk -v name="## $1" '/^## / {inside = $0 == name} inside && /^    /' "$BATS_TEST_DIRNAME/../docs/build-systems.md")
    contains "$recipe" 'rbpath run'
    cook() {
        find . -type f -exec touch -d "2024-01-01 +${#PWD} days" {} +
        sh -ec "$recipe"
    }
    twice cook
}

@test "firmware" {
    need cmake arm-none-eabi-gcc
    put arm.cmake 'set(CMAKE_SYSTEM_NAME Generic)' "set(CMAKE_C_COMPILER $TOOL)" 'set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)'
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(f C)' 'add_executable(firmware main.c)' \
        'target_link_libraries(firmware -nostdlib)'
    put main.c 'const char *_start(void) { return __FILE__; }'
    follow 'Firmware with a toolchain file'
    agree build/firmware firmware.bin
}

@test "Cargo" {
    need cargo
    put Cargo.toml '[package]' 'name = "tally"' 'version = "0.1.0"' 'edition = "2021"' '[profile.release]' 'debug = true'
    put src/main.rs 'fn main() {}'
    follow Cargo
    agree target/release/tally
}

@test "Go" {
    need go
    put go.mod 'module tally' 'go 1.19'
    put main.go 'package main' 'func main() {}'
    GOCACHE=$WORK/go GOFLAGS=-buildvcs=false follow Go
    agree tally
}

@test "a Python wheel" {
    need /usr/bin/python3-config
    put setup.py 'from setuptools import Extension, setup' 'import os' \
        'setup(name="tally", version="1", ext_modules=[Extension("tally", [os.path.abspath("tally.c")], extra_compile_args=["-g"])], py_modules=[])'
    put tally.c 'const char *name = __FILE__;'
    PATH=$BIN:/usr/bin:/bin follow 'A Python wheel'
    cmp "$ONE"/dist/*.whl "$TWO"/dist/*.whl
}

@test "Qt" {
    need cmake qmake
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(q CXX)' 'set(CMAKE_AUTOMOC ON)' 'set(CMAKE_AUTORCC ON)' \
        'find_package(Qt5 REQUIRED Core)' 'add_executable(app main.cpp a.h q.qrc)' 'target_link_libraries(app Qt5::Core)'
    put a.h '#include <QtCore/qobject.h>' 'class A : public QObject { Q_OBJECT };'
    put main.cpp 'int main() {}'
    put q.qrc '<RCC><qresource><file>a.h</file></qresource></RCC>'
    follow Qt
    agree build/app
}
