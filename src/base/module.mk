ppamlinclude_HEADERS += include/ppaml/common.h

noinst_LTLIBRARIES += libbase.la
libbase_la_SOURCES = \
	%D%/array.c %D%/array.h \
	%D%/clock.c %D%/clock.h \
	%D%/compiler.h \
	%D%/error.c %D%/error.h \
	%D%/file.c %D%/file.h \
	%D%/intern.c %D%/intern.h \
	%D%/launcher.c %D%/launcher.h \
	%D%/message.h \
	%D%/notice.c %D%/notice.h \
	%D%/origin.h \
	%D%/packing.c %D%/packing.h \
	%D%/pages.c %D%/pages.h \
	%D%/patterns.c %D%/patterns.h \
	%D%/settings.c %D%/settings.h \
	%D%/shield.c %D%/shield.h \
	%D%/tags.c %D%/tags.h \
	%D%/text.c %D%/text.h \
	%D%/trace_names.h \
	%D%/words.h \
	%D%/workers.c %D%/workers.h
