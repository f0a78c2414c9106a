AC_ARG_ENABLE([automatic], [AS_HELP_STRING([--enable-automatic=auto|yes|no],
    [the libraries for record --functions and --openmp (auto: if elfutils is found)])],
    [], [enable_automatic=auto])

automatic_obstacle=
AS_CASE([$enable_automatic],
    [no], [automatic_obstacle="--disable-automatic was given"],
    [auto | yes], [AS_IF(
        [test -n "$SANITIZER"], [automatic_obstacle="this is a sanitizer build"],
        [test "$enable_shared" = no], [automatic_obstacle="--disable-shared was given"],
        [automatic_obstacle="elfutils was not found; install it (Debian: libdw-dev)"
         AC_CHECK_HEADER([elfutils/libdw.h],
            [AC_CHECK_LIB([dw], [dwarf_get_units], [automatic_obstacle=], [], [-lelf])])])],
    [AC_MSG_ERROR([--enable-automatic cannot be '$enable_automatic'; write auto, yes or no])])

AS_IF([test -z "$automatic_obstacle"], [AUTOMATIC_SUMMARY=yes],
    [test "$enable_automatic" = yes],
    [AC_MSG_ERROR([cannot build the libraries for --functions and --openmp: $automatic_obstacle])],
    [AUTOMATIC_SUMMARY="no: $automatic_obstacle"])

AM_CONDITIONAL([WITH_AUTOMATIC], [test -z "$automatic_obstacle"])
AM_CONDITIONAL([WITH_PMPI], [test -z "$mpi_obstacle" && test "$enable_shared" != no])
