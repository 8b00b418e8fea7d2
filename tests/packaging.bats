#!/usr/bin/env bats
# The debhelper sequence and the rpm macros, under the real packaging tools.
source "$BATS_TEST_DIRNAME/helpers.bash"

# A program with debug paths, and a pkg-config file that names the build and the staging directory.
setup() {
    common_setup
    make -s -C "${BATS_TEST_DIRNAME%/*}" -o all install BUILD="$BUILD" PREFIX="$WORK/usr"
    export PATH=$PATH:$WORK/usr/bin PERL5LIB=$WORK/usr/share/perl5 SOURCE_DATE_EPOCH=1700000000
    debug_project
    put Makefile <<'END'
main:
	gcc -g -Iinclude $(LEAK) $(CURDIR)/main.c $(CURDIR)/next.c -o main
install:
	install -D main "$(DESTDIR)/usr/bin/pair"
	mkdir -p "$(DESTDIR)/usr/share/pkgconfig"
	echo 'Cflags: -I$(CURDIR)/include -I$(DESTDIR)/usr/include/pair' >"$(DESTDIR)/usr/share/pkgconfig/pair.pc"
END
}

leak_a_string() {
    echo 'const char *where = __FILE__;' >>next.c
}

debian_package() {
    need dh dpkg-buildpackage
    put debian/control 'Source: pair' 'Maintainer: Tests <tests@example.org>' 'Rules-Requires-Root: no' \
        'Build-Depends: debhelper-compat (= 13), dh-sequence-rbpath' '' 'Package: pair' 'Architecture: any' \
        'Description: a test'
    put debian/changelog 'pair (1) unstable; urgency=low' '' '  * Test.' '' \
        ' -- Tests <tests@example.org>  Tue, 14 Nov 2023 22:13:20 +0000'
    put debian/rules '#!/usr/bin/make -f' '%:' $'\tdh $@'
    chmod +x debian/rules
}

build_deb() {
    dpkg-buildpackage -b -d -us -uc
}

@test "dh-sequence-rbpath makes a package and its debug symbols the same in two directories" {
    debian_package
    twice build_deb
    cmp "$ONE"/../pair_1_*.deb "$TWO"/../pair_1_*.deb
    cmp "$ONE"/../pair-dbgsym_1_*deb "$TWO"/../pair-dbgsym_1_*deb
    dpkg-deb -x "$ONE"/../pair_1_*.deb unpacked
    dpkg-deb -x "$ONE"/../pair-dbgsym_1_*deb unpacked
    equal "$(<unpacked/usr/share/pkgconfig/pair.pc)" 'Cflags: -I/usr/include/pair'
    equal "$(unpacked/usr/bin/pair)" 42
    run -0 gdb -nx -batch -iex "set debug-file-directory $PWD/unpacked/usr/lib/debug" \
        -ex "set substitute-path /usr/src/pair $PWD" -ex 'list next' unpacked/usr/bin/pair
    contains "$output" 'return add(&p)'
}

@test "a path that stays stops the Debian build, until it is allowed" {
    debian_package
    leak_a_string
    run ! build_deb
    contains "$output" 'dh_rbpath_audit: error: not known to be free of the build directory: pair'
    put debian/pair.rbpath-allow '/next\.c$'
    build_deb
}

@test "dh_rbpath can rewrite the archives that a package holds" {
    debian_package
    tar -czf data.tar.gz include
    put debian/pair.install 'data.tar.gz usr/share'
    printf 'override_dh_rbpath:\n\tdh_rbpath -- --archives\n' >>debian/rules
    build_deb
    contains "$(tar -tvf debian/pair/usr/share/data.tar.gz)" 2023-11-1
    clean debian/pair/usr/share/pkgconfig/pair.pc
}

@test "a script's path does not come to depend on the caller's directory" {
    debian_package
    put run '#!/bin/sh' ". $ROOT/lib.sh"
    put debian/pair.install 'run usr/bin'
    build_deb
    holds '. /usr/src/pair/lib.sh' debian/pair/usr/bin/run
}

@test "-X exempts files by name from both commands, and no path by its text" {
    debian_package
    head -c 300 "$(type -P ls)" >'cut[1]'
    put kept "$ROOT/x"
    put debian/pair.install 'cut* usr/share/pair' 'kept usr/share/pair'
    run ! build_deb
    contains "$output" 'dh_rbpath: error: rbpath rewrite returned exit code 2'
    printf '%s\n' 'override_dh_rbpath override_dh_rbpath_audit:' \
        $'\t$(@:override_%=%) "-Xcut[1]" -Xkept -Xnext' 'override_dh_strip override_dh_dwz override_dh_makeshlibs override_dh_shlibdeps:' >>debian/rules
    build_deb
    cmp kept debian/pair/usr/share/pair/kept
    leak_a_string
    rm main
    run ! build_deb
    contains "$output" 'dh_rbpath_audit: error'
}

# rpm_package [PREFIX OF THE BUILD'S COMMAND]
rpm_package() {
    need rpmbuild rpm2cpio cpio find-debuginfo
    mkdir SOURCES
    tar -cf SOURCES/pair.tar --transform 's,^,pair-1/,' Makefile ./*.c include
    put pair.spec 'Name: pair' 'Version: 1' 'Release: 1' 'Summary: A test' 'License: MIT' 'Source: pair.tar' \
        '%description' 'A test.' '%debug_package' '%prep' '%setup -q' '%build' "${1-} make" \
        '%install' '%make_install' '%rbpath_install' '%files' /usr/bin/pair /usr/share/pkgconfig/pair.pc
}

build_rpm() {
    rpmbuild -bb --load "$WORK/usr/lib/rpm/macros.d/macros.rbpath" -D "_topdir $PWD" -D "_tmppath $TMPDIR" \
        -D '_debugsource_packages 1' -D '_buildhost builder' -D 'use_source_date_epoch_as_buildtime 1' \
        -D 'clamp_mtime_to_source_date_epoch 1' "$@" pair.spec
}

unpack_rpms() {
    local package
    for package in "$1"/RPMS/*/*.rpm; do
        rpm2cpio "$package" | cpio -idu --quiet -D "$1/unpacked"
    done
}

same_rpms_with_sources() {
    unpack_rpms "$ONE"
    unpack_rpms "$TWO"
    diff -r --no-dereference "$ONE/unpacked" "$TWO/unpacked"
    rbpath audit --root "$WORK" "$ONE/unpacked"
    equal "$(<"$ONE/unpacked/usr/share/pkgconfig/pair.pc")" 'Cflags: -I/usr/include/pair'
    equal "$("$ONE/unpacked/usr/bin/pair")" 42
    run -0 rpm -qlp "$ONE"/RPMS/*/pair-debugsource-*.rpm
    contains "$output" /next.c
    contains "$output" /include/pair.h
}

@test "%rbpath_install cleans the tree, and the debugsource package keeps its files" {
    rpm_package
    twice build_rpm
    same_rpms_with_sources
    twice build_rpm --undefine _unique_debug_srcs
    same_rpms_with_sources
}

@test "%rbpath_run cures __FILE__, and the debugsource package keeps its files" {
    leak_a_string
    rpm_package %rbpath_run
    twice build_rpm
    same_rpms_with_sources
}

@test "a path that stays stops the rpm build, until it is allowed" {
    leak_a_string
    rpm_package
    run ! build_rpm
    contains "$output" "$ROOT/BUILD/pair-1/next.c"
    contains "$output" '(%install)'
    build_rpm -D "_rbpath_audit_options --allow '/next[.]c\$'"
}

@test "%rbpath_run takes a script, and cleans generated sources in a directory of any name" {
    need flex
    put scan.l '%option noyywrap' '%%' '. ;'
    sed -i 's|^\tgcc .* -o main|\tflex -o $(CURDIR)/scan.c $(CURDIR)/scan.l\n& $(CURDIR)/scan.c|' Makefile
    rpm_package "%rbpath_run sh -e <<'END'"$'\n'
    tar -rf SOURCES/pair.tar --transform 's,^,pair-1/,' scan.l
    sed -i 's/^%install$/END\n&/' pair.spec
    mkdir "$WORK/a=b:c"
    mv SOURCES pair.spec "$WORK/a=b:c"
    cd "$WORK/a=b:c"
    build_rpm
    rbpath audit --root "$PWD" RPMS
    unpack_rpms "$PWD"
    holds '"/usr/src/debug/pair-1-1.' unpacked/usr/src/debug/*/scan.c
}

@test "%rbpath_install takes a build directory beside the source, and a tree of only directories" {
    rpm_package
    sed -i 's|^ make$|mkdir ../out; cd ../out; gcc -g -I"$OLDPWD/include" "$OLDPWD"/*.c -o "$OLDPWD/main"|' pair.spec
    twice build_rpm
    same_rpms_with_sources
    put pair.spec 'Name: pair' 'Version: 1' 'Release: 1' 'Summary: A test' 'License: MIT' '%description' 'A test.' \
        '%install' 'mkdir -p %{buildroot}/srv/pair' '%rbpath_install' '%files' /srv/pair
    build_rpm
}

@test "a %doc file comes after %rbpath_install, and the audit of the packages finds it" {
    rpm_package 'pwd >NOTES;'
    echo '%doc NOTES' >>pair.spec
    build_rpm
    run -1 rbpath audit --root BUILD RPMS
    contains "$output" /NOTES
}
