noinst_LTLIBRARIES += libspool.la
libspool_la_SOURCES = \
	%D%/format.c %D%/format.h \
	%D%/budget.c %D%/budget.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/claim.c %D%/claim.h \
	%D%/folder.c %D%/folder.h \
	%D%/journal.c %D%/journal.h \
	%D%/lane.c %D%/lane.h \
	%D%/lane_reader.c %D%/lane_reader.h \
	%D%/mapping.c %D%/mapping.h \
	%D%/member.c %D%/member.h \
	%D%/presence.c %D%/presence.h \
	%D%/skim.c %D%/skim.h
libspool_la_LIBADD = $(ZLIB_LIBS)

nobase_dist_doc_DATA += doc/spool-format.md
