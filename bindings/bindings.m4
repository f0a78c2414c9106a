dnl PPAML_BINDING(option, Name, checks)
dnl Adds --enable-option=auto|yes|no and the conditional BINDING_OPTION. The checks set `obstacle`
dnl to what stands in the binding's way.
AC_DEFUN([PPAML_BINDING], [
    AC_ARG_ENABLE([$1],
        [AS_HELP_STRING([--enable-$1=auto|yes|no], [the $2 binding (auto: if its tools are found)])],
        [], [enable_$1=auto])
    obstacle=
    AS_CASE([$enable_$1],
        [no], [obstacle="--disable-$1 was given"],
        [auto | yes], [AS_IF(
            [test -n "$SANITIZER"], [obstacle="this is a sanitizer build"],
            [test "$cross_compiling.$enable_$1" = yes.auto], [obstacle="this is a cross build"],
            [$3])],
        [AC_MSG_ERROR([--enable-$1 cannot be '$enable_$1'; write auto, yes or no])])
    AS_IF([test -z "$obstacle"], [BINDINGS_SUMMARY="$BINDINGS_SUMMARY $2"],
        [test "$enable_$1" = yes], [AC_MSG_ERROR([cannot build the $2 binding: $obstacle])],
        [AC_MSG_NOTICE([leaving out the $2 binding: $obstacle])])
    AM_CONDITIONAL([BINDING_]m4_toupper([$1]), [test -z "$obstacle"])])

dnl PPAML_NEED_SHARED(checks): for a binding that an interpreter loads.
AC_DEFUN([PPAML_NEED_SHARED],
    [AS_IF([test "$enable_shared" = no], [obstacle="it needs --enable-shared"], [$1])])

AC_PROG_CXX
AC_PROG_FC

PPAML_BINDING([cxx], [C++], [
    AC_LANG_PUSH([C++])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string>]], [[auto text = std::to_string(11);]])], [],
        [obstacle="no C++11 compiler was found; install one (Debian: g++) or set CXX"])
    AC_LANG_POP([C++])])
# The header needs no compiler until it is used.
AM_CONDITIONAL([INSTALL_CXX_HEADER], [test "$enable_cxx" != no])

PPAML_BINDING([fortran], [Fortran], [
    AC_LANG_PUSH([Fortran])
    saved_srcext=$ac_ext
    ac_ext=f90
    AC_COMPILE_IFELSE([[
module conftest
  interface
    module subroutine separate()
    end subroutine
  end interface
end module]], [],
        [obstacle="no Fortran 2008 compiler was found; install one (Debian: gfortran) or set FC"])
    ac_ext=$saved_srcext
    AS_IF([test -z "$obstacle"], [AC_OPENMP])
    rm -f conftest.mod conftest.smod
    AC_LANG_POP([Fortran])])
AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [
    FORTRAN_FLAGS="-std=f2008 -Wall -Wextra -fno-plt"
    AS_IF([test "$enable_werror" = yes], [FORTRAN_FLAGS="$FORTRAN_FLAGS -Werror"])])
AC_SUBST([FORTRAN_FLAGS])

AC_ARG_VAR([PYTHON], [the Python, 3.10 or later, for which the binding is installed])
AC_ARG_WITH([pythondir], [AS_HELP_STRING([--with-pythondir=DIR],
    [where the Python package goes (default: Python's own folder under the prefix)])])
PPAML_BINDING([python], [Python], [PPAML_NEED_SHARED([
    AC_PATH_PROG([PYTHON], [python3], [python3])
    AS_IF([PYTHON_INCLUDE=`"$PYTHON" "$srcdir/bindings/python/locate.py" headers 2>&AS_MESSAGE_LOG_FD`], [
        python_prefix=$exec_prefix
        test "$python_prefix" = NONE && python_prefix=$prefix
        test "$python_prefix" = NONE && python_prefix=$ac_default_prefix
        pythondir='${exec_prefix}'/`"$PYTHON" "$srcdir/bindings/python/locate.py" site "$python_prefix"`
        AS_CASE([$with_pythondir], [''], [], [/* | '$'*], [pythondir=$with_pythondir],
            [AC_MSG_ERROR([--with-pythondir needs an absolute path])])],
        [obstacle="no Python 3.10 with headers was found; install it (Debian: python3-dev) or set PYTHON"])])])
AC_SUBST([PYTHON_INCLUDE])
AC_SUBST([pythondir])

AC_ARG_VAR([JAVA_HOME], [the JDK, 17 or later (default: that of the javac on PATH)])
PPAML_BINDING([java], [Java], [PPAML_NEED_SHARED([
    AC_MSG_CHECKING([for a JDK])
    AS_IF([test -z "$JAVA_HOME"],
        [JAVA_HOME=`javac -J-XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p'`])
    AC_MSG_RESULT([${JAVA_HOME:-no}])
    AS_IF([test -f "$JAVA_HOME/include/jni.h" &&
           "$JAVA_HOME/bin/javac" --release 17 -version >&AS_MESSAGE_LOG_FD 2>&1], [],
        [obstacle="no JDK 17 was found; install one (Debian: default-jdk-headless) or set JAVA_HOME"])])])

AC_SUBST([BINDINGS_SUMMARY])
# Whether an interpreter on this machine can load the library.
AM_CONDITIONAL([LIBRARY_IS_LOADABLE],
    [test "$enable_shared" != no && test -z "$SANITIZER" && test "$cross_compiling" != yes])
