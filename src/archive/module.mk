noinst_LTLIBRARIES += libarchive.la
libarchive_la_SOURCES = \
	%D%/convert.c %D%/convert.h \
	%D%/definitions.c %D%/definitions.h \
	%D%/findings.c %D%/findings.h \
	%D%/finish.c %D%/finish.h \
	%D%/nesting.c %D%/nesting.h \
	%D%/layout.c %D%/layout.h \
	%D%/properties.c %D%/tables.h \
	%D%/replay.c %D%/replay.h \
	%D%/writer.c %D%/writer.h
# It calls libotf2 for every event.
libarchive_la_CFLAGS = $(AM_CFLAGS) -fno-plt
libarchive_la_LIBADD = $(OTF2_LIBS)
