AC_PREREQ([2.69])
AC_INIT([ppamltracer], [1.1.0])
AC_CONFIG_SRCDIR([include/ppaml/tracer.h])
AC_CONFIG_AUX_DIR([.build-aux])
AC_CONFIG_MACRO_DIR([.build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall -Wno-portability tar-ustar])
AM_SILENT_RULES([yes])

# current:revision:age. Current minus age stays 0: the soname is libppamltracer.so.0.
AC_SUBST([LIBRARY_VERSION], [2:0:2])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG([], [PKG_CONFIG=])

# OTF2: distributions ship a pkg-config file, cluster modules only otf2-config.
AC_ARG_VAR([OTF2_CONFIG], [path of otf2-config, used when pkg-config does not know OTF2])
PKG_CHECK_MODULES([OTF2], [otf2 >= 3.0], [
    OTF2_STATIC_LIBS=`$PKG_CONFIG --static --libs otf2 2>/dev/null`], [
    AC_PATH_PROG([OTF2_CONFIG], [otf2-config])
    AS_IF([test -z "$OTF2_CONFIG"], [AC_MSG_ERROR([OTF2 3.0 or later was not found.
Install it (Debian: libopen-trace-format2-dev), load its module, or set OTF2_CONFIG.])])
    OTF2_CFLAGS=`"$OTF2_CONFIG" --cppflags`
    OTF2_LIBS="`"$OTF2_CONFIG" --ldflags` `"$OTF2_CONFIG" --libs`"])
AC_SUBST([OTF2_STATIC_LIBS], ["${OTF2_STATIC_LIBS:-$OTF2_LIBS}"])
saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
CPPFLAGS="$CPPFLAGS $OTF2_CFLAGS" LIBS="$OTF2_LIBS -lm $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <otf2/otf2.h>
#if OTF2_VERSION_MAJOR < 3
#error too old
#endif]], [[return OTF2_Archive_Close(0);]])], [],
    [AC_MSG_ERROR([the OTF2 that was found is older than 3.0, or does not link; see config.log.
Install a newer one, or set OTF2_CFLAGS and OTF2_LIBS.])])
CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS

PKG_CHECK_MODULES([ZLIB], [zlib], [], [AC_CHECK_LIB([z], [gzdopen], [ZLIB_LIBS=-lz],
    [AC_MSG_ERROR([zlib was not found; install it (Debian: zlib1g-dev)])])])
AC_CHECK_LIB([pfm], [pfm_initialize], [AC_SUBST([PFM_LIBS], [-lpfm])],
    [AC_MSG_ERROR([libpfm4 was not found; install it (Debian: libpfm4-dev)])])

# What the tests need is optional for building; `make check` names what is missing.
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_ARG_VAR([TEST_PYTHON], [a Python 3 with pytest and otf2, for the tests and benchmarks])
AC_CACHE_CHECK([for a Python with pytest and otf2], [ac_cv_path_TEST_PYTHON],
    [AC_PATH_PROGS_FEATURE_CHECK([TEST_PYTHON], [python3],
        [AS_IF(["$ac_path_TEST_PYTHON" -c 'import otf2, pytest' 2>/dev/null],
            [ac_cv_path_TEST_PYTHON=$ac_path_TEST_PYTHON ac_path_TEST_PYTHON_found=:])],
        [ac_cv_path_TEST_PYTHON=no])])
TEST_PYTHON=$ac_cv_path_TEST_PYTHON

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])])
WARNING_FLAGS="-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral"
AS_IF([test "$enable_werror" = yes], [WARNING_FLAGS="$WARNING_FLAGS -Werror"])
AC_SUBST([WARNING_FLAGS])

AC_ARG_ENABLE([sanitizer],
    [AS_HELP_STRING([--enable-sanitizer=LIST], [build with -fsanitize=LIST, for testing])])
AS_IF([test "${enable_sanitizer:-no}" != no], [
    SANITIZER=$enable_sanitizer
    SANITIZER_FLAGS="-fsanitize=$SANITIZER -fno-sanitize-recover=all -fno-omit-frame-pointer"])
AC_SUBST([SANITIZER])
AC_SUBST([SANITIZER_FLAGS])
AM_CONDITIONAL([SANITIZED], [test -n "$SANITIZER"])

AC_ARG_ENABLE([slow-tests], [AS_HELP_STRING([--disable-slow-tests],
    [leave out the tests that boot a guest, drive a browser or install a copy])])
AM_CONDITIONAL([SLOW_TESTS], [test "$enable_slow_tests" != no && test -z "$SANITIZER"])

m4_include([bindings/bindings.m4])
m4_include([src/mpi/mpi.m4])
m4_include([src/automatic/automatic.m4])
m4_include([tests/bench/peers.m4])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([ppamltracer $PACKAGE_VERSION
  prefix:    $prefix
  bindings: ${BINDINGS_SUMMARY:- none}
  MPI:       ${MPI_SUMMARY:-no}
  functions and OpenMP: $AUTOMATIC_SUMMARY
  tests:     Check: $have_check; Python with pytest and otf2: $TEST_PYTHON])
