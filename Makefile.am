# One non-recursive build: each folder's module.mk adds to the lists below.
ACLOCAL_AMFLAGS = -I .build-aux
ARFLAGS = cr
AR_FLAGS = cr

AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/src $(OTF2_CFLAGS) $(ZLIB_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden $(WARNING_FLAGS) $(SANITIZER_FLAGS)

bin_PROGRAMS =
noinst_PROGRAMS =
check_PROGRAMS =
EXTRA_PROGRAMS =
lib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
nobase_dist_doc_DATA =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE bootstrap .autom4te.cfg
TESTS =
# What `make check-full` runs, besides the TESTS that have a larger volume.
FULL_TESTS =
# What `make bench` builds first.
BENCH_NEEDS =

ppamlincludedir = $(includedir)/ppaml
ppamlinclude_HEADERS =

AM_DISTCHECK_CONFIGURE_FLAGS = --disable-slow-tests

include src/module.mk
include bindings/module.mk
include examples/module.mk
include tests/module.mk
include doc/module.mk
