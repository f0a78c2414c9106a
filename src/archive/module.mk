noinst_LTLIBRARIES += libarchive.la
libarchive_la_SOURCES = \
	%D%/communicators.c %D%/communicators.h \
	%D%/definitions.c %D%/definitions.h \
	%D%/events.c %D%/events.h \
	%D%/finish.c %D%/finish.h \
	%D%/tables.c %D%/tables.h \
	%D%/writer.c %D%/writer.h
libarchive_la_LIBADD = $(OTF2_LIBS)
