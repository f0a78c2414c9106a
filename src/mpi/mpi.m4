dnl PPAML_MPI_FLAGS(PREFIX, wrapper)
dnl Automake has one C compiler, so the wrapper only says what it would add to it.
AC_DEFUN([PPAML_MPI_FLAGS], [
    $1_CFLAGS= $1_LIBS=
    for word in `$2 -show 2>&AS_MESSAGE_LOG_FD`; do
        AS_CASE([$word],
            [-I/usr/include], [],
            [-I*], [$1_CFLAGS="$$1_CFLAGS -isystem ${word@%:@-I}"],
            [-D*], [$1_CFLAGS="$$1_CFLAGS $word"],
            [-L* | -l* | -Wl,*], [$1_LIBS="$$1_LIBS $word"])
    done])

dnl PPAML_MPI_LINKS(PREFIX, if so, if not)
AC_DEFUN([PPAML_MPI_LINKS], [
    saved_CPPFLAGS=$CPPFLAGS saved_LIBS=$LIBS
    CPPFLAGS="$CPPFLAGS $$1_CFLAGS" LIBS="$$1_LIBS $LIBS"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]],
        [[MPI_Request request; return MPI_Ibarrier(MPI_COMM_WORLD, &request);]])], [$2], [$3])
    CPPFLAGS=$saved_CPPFLAGS LIBS=$saved_LIBS])

AC_ARG_ENABLE([mpi],
    [AS_HELP_STRING([--enable-mpi=auto|yes|no], [libppamltracer-mpi (auto: if MPI is found)])],
    [], [enable_mpi=auto])
AC_ARG_WITH([mpi-suffix], [AS_HELP_STRING([--with-mpi-suffix=NAME],
    [call it libppamltracer-mpi-NAME, to install one for each MPI])])
AC_ARG_VAR([MPICC], [the C compiler wrapper of the MPI to build for (default: mpicc)])
AC_ARG_VAR([MPI_CFLAGS], [compiler flags for MPI, in place of asking MPICC])
AC_ARG_VAR([MPI_LIBS], [linker flags for MPI, in place of asking MPICC])
AC_ARG_VAR([MPIEXEC], [its launcher, for the tests (default: the mpiexec beside MPICC)])

AS_CASE([$with_mpi_suffix],
    ['' | no], [MPI_SUFFIX=],
    [yes | *[[!A-Za-z0-9_-]]*],
    [AC_MSG_ERROR([--with-mpi-suffix needs a name of letters, digits, - and _, such as mpich])],
    [MPI_SUFFIX=-${with_mpi_suffix@%:@-}])
AC_SUBST([MPI_SUFFIX])

mpi_wanted=no mpi_obstacle=
AS_CASE([$enable_mpi],
    [no], [mpi_obstacle="--disable-mpi was given"],
    [auto | yes], [AS_IF(
        [test -n "$SANITIZER"], [mpi_obstacle="this is a sanitizer build"],
        [test "$cross_compiling.$enable_mpi" = yes.auto], [mpi_obstacle="this is a cross build"],
        [mpi_wanted=yes])],
    [AC_MSG_ERROR([--enable-mpi cannot be '$enable_mpi'; write auto, yes or no])])
AS_IF([test "$mpi_wanted" = yes], [
    : "${MPICC:=mpicc}"
    AC_MSG_CHECKING([for MPI 3])
    AS_IF([test -z "$MPI_CFLAGS$MPI_LIBS"], [PPAML_MPI_FLAGS([MPI], [$MPICC])])
    PPAML_MPI_LINKS([MPI], [AC_MSG_RESULT([yes])], [
        AC_MSG_RESULT([no])
        mpi_obstacle="no MPI 3 was found; install one (Debian: libopenmpi-dev), or set MPICC"])])
AS_IF([test -z "$mpi_obstacle"], [MPI_SUMMARY="libppamltracer-mpi$MPI_SUFFIX, with$MPI_LIBS"],
    [test "$enable_mpi" = yes], [AC_MSG_ERROR([cannot build libppamltracer-mpi: $mpi_obstacle])],
    [MPI_SUMMARY="no: $mpi_obstacle"])

# The tests also use the other of Debian's two MPIs, where it is installed.
mpi_other=
AS_IF([test -z "$mpi_obstacle"], [
    : "${MPIEXEC:=`echo "$MPICC" | sed 's|mpicc\(@<:@^/@:>@*\)$|mpiexec\1|'`}"
    AS_CASE([$MPI_LIBS], [*mpich*], [mpi_other=openmpi], [mpi_other=mpich])
    PPAML_MPI_FLAGS([OTHER_MPI], [mpicc.$mpi_other])
    AS_IF([test -z "$OTHER_MPI_LIBS"], [mpi_other=],
        [PPAML_MPI_LINKS([OTHER_MPI], [OTHER_MPIEXEC=mpiexec.$mpi_other], [mpi_other=])])])
AC_SUBST([OTHER_MPI_CFLAGS])
AC_SUBST([OTHER_MPI_LIBS])
AC_SUBST([OTHER_MPIEXEC])
AC_OPENMP

AM_CONDITIONAL([MPI_WANTED], [test "$mpi_wanted" = yes])
AM_CONDITIONAL([WITH_MPI], [test -z "$mpi_obstacle"])
AM_CONDITIONAL([WITH_OTHER_MPI], [test -n "$mpi_other"])
