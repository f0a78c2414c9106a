dnl PAPI is a peer in `make bench` and is used nowhere else.
AC_CHECK_LIB([papi], [PAPI_read], [have_papi=yes], [have_papi=no])
AM_CONDITIONAL([HAVE_PAPI], [test "$have_papi" = yes])
