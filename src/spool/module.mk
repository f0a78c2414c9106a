noinst_LTLIBRARIES += libspool.la
libspool_la_SOURCES =
libspool_la_LIBADD = $(ZLIB_LIBS)

include %D%/format/module.mk
include %D%/run/module.mk

nobase_dist_doc_DATA += doc/spool-format.md
