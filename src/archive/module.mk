noinst_LTLIBRARIES += libarchive.la
libarchive_la_SOURCES = \
	%D%/definitions.c %D%/definitions.h \
	%D%/events.c %D%/events.h \
	%D%/finish.c %D%/finish.h \
	%D%/writer.c %D%/writer.h
libarchive_la_LIBADD = $(OTF2_LIBS)
