noinst_LTLIBRARIES += libevt.la
libevt_la_SOURCES = \
	%D%/format.h \
	%D%/outlet.c %D%/outlet.h \
	%D%/reader.c %D%/reader.h \
	%D%/writer.c %D%/writer.h
