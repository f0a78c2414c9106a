include %D%/base/module.mk
include %D%/counters/module.mk
include %D%/stats/module.mk
include %D%/spool/module.mk
include %D%/evt/module.mk
include %D%/calls/module.mk
include %D%/archive/module.mk
include %D%/record/module.mk
include %D%/analysis/module.mk
include %D%/output/module.mk
include %D%/output/html/module.mk
include %D%/cli/module.mk

lib_LTLIBRARIES += libppamltracer.la
libppamltracer_la_SOURCES =
libppamltracer_la_LIBADD = librecord.la libarchive.la libevt.la libcalls.la libspool.la libcounters.la \
	libstats.la libbase.la
# nodelete: thread-exit destructors and fork handlers must outlive dlclose.
libppamltracer_la_LDFLAGS = -version-info $(LIBRARY_VERSION) -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/%D%/libppamltracer.map
EXTRA_libppamltracer_la_DEPENDENCIES = %D%/libppamltracer.map
EXTRA_DIST += %D%/libppamltracer.map

include %D%/mpi/module.mk
include %D%/automatic/module.mk
include %D%/packaging/module.mk
