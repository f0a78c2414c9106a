noinst_LTLIBRARIES += libcalls.la
libcalls_la_SOURCES = \
	%D%/description.c %D%/description.h \
	%D%/findings.c %D%/findings.h \
	%D%/lanes.c %D%/lanes.h \
	%D%/layout.c %D%/layout.h \
	%D%/marks.h \
	%D%/nesting.c %D%/nesting.h \
	%D%/properties.c %D%/properties.h \
	%D%/replay.c %D%/replay.h \
	%D%/sink.h \
	%D%/unmatched.c %D%/unmatched.h
