# autoreconf -i
# mkdir build && cd build && ../configure CC=rbcc && make install DESTDIR="$PWD/stage"
#
# Compare the installed files: libtool links those in the build tree to run from there.
AC_INIT([greet], [1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
LT_INIT([disable-static])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
