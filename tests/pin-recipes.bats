#!/usr/bin/env bats
# The commands in docs/pins.md and docs/record.md, run as they stand there.
# shellcheck disable=SC2016 # Text for other programs.
source "$BATS_TEST_DIRNAME/pins.bash"
DOCS=$BATS_TEST_DIRNAME/../docs
export RUSTUP_HOME=${RUSTUP_HOME:-$HOME/.rustup}

# follow HEADING ARTIFACT: under every variation but the clock, whose faketime some of these tools do not bear.
follow() {
    local recipe
    recipe=$(awk -v name="### $1" '/^#/ {inside = $0 == name} inside && /^    /' "$DOCS/pins.md")
    contains "$recipe" 'rbpath run --pin all'
    rbpath verify --no-cure --vary path,dates,home,user,host,umask,locale,timezone,order,kernel,seeds --artifact "$2" -- sh -ec "$recipe"
}

program() {
    put main.c 'int main(void) { return *__FILE__ + *__TIMESTAMP__; }'
}

@test "Automake" {
    need automake
    program
    put configure.ac 'AC_INIT([x], [1])' 'AM_INIT_AUTOMAKE([foreign dist-xz])' AC_PROG_CC 'AC_CONFIG_FILES([Makefile])' AC_OUTPUT
    put Makefile.am 'bin_PROGRAMS = x' 'x_SOURCES = main.c'
    follow Automake 'x-1.tar.*'
}

@test "CMake with CPack" {
    need cmake
    program
    put CMakeLists.txt 'cmake_minimum_required(VERSION 3.16)' 'project(x C)' 'add_executable(x main.c)' 'install(TARGETS x)' 'include(CPack)'
    follow 'CMake with CPack' 'build/x-*.tar.gz'
}

@test "Meson" {
    need meson git
    put meson.build "project('x', version: '1')"
    commit_all
    follow Meson 'build/meson-dist/*'
    rbpath run --pin all --artifact 'build/meson-dist/*' -- sh -c 'meson setup build && meson dist -C build --no-tests'
    (cd build/meson-dist && sha256sum -c ./*.sha256sum)
}

@test "Python" {
    need /usr/bin/python3
    put tiny.py ''
    put setup.py 'import setuptools; setuptools.setup(name="tiny", version="1", py_modules=["tiny"])'
    PATH=$BIN:/usr/bin:/bin follow Python 'dist/*'
}

@test "Go" {
    need go
    put go.mod 'module tally' 'go 1.19'
    put main.go 'package main' 'func main() {}'
    GOCACHE=$WORK/go follow Go tally.tar.gz
}

@test "Cargo" {
    need cargo
    put Cargo.toml '[package]' 'name = "tally"' 'version = "0.1.0"' 'edition = "2021"' '[profile.release]' 'debug = true'
    put src/main.rs 'fn main() {}'
    follow Cargo target/release/tally
}

@test "a Debian package" {
    need dh fakeroot
    program
    put Makefile 'main:' 'install: ; install -D main $(DESTDIR)/usr/bin/x'
    put debian/control 'Source: pair' 'Maintainer: Tests <tests@example.org>' 'Build-Depends: debhelper-compat (= 13)' '' \
        'Package: pair' 'Architecture: any' 'Description: a test'
    put debian/changelog 'pair (1) unstable; urgency=low' '' '  * Test.' '' ' -- Tests <tests@example.org>  Tue, 14 Nov 2023 22:13:20 +0000'
    put debian/rules '#!/usr/bin/make -f' '%:' $'\tdh $@'
    chmod +x debian/rules
    follow 'A Debian package' '../*.deb'
}

@test "a firmware image" {
    need fakeroot cpio
    program
    put Makefile 'rootfs/init: ; mkdir -p rootfs/etc && $(CC) -g main.c -o $@'
    follow 'A firmware image' initrd.gz
}

@test "the way from a build that differs to a signed record that someone else checks" {
    need git faketime ssh-keygen
    unset SOURCE_DATE_EPOCH
    cp "$BATS_TEST_DIRNAME"/../examples/ci-gate/{Makefile,main.c,where.h} .
    git config --global user.name n
    git config --global user.email n@example.org
    commit_all
    run -0 sh -ec "$(sed -n '/^```/,/^```/d; /^    /p' "$DOCS/record.md")"
    contains "$output" "$(sed -n '/^```/,/^```/{/^```/!p}' "$DOCS/record.md")"
    contains "$output" 'Good "release" signature'
    contains "$output" 'identical to the record: 1 file'
}
