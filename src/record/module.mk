ppamlinclude_HEADERS += include/ppaml/tracer.h

noinst_LTLIBRARIES += librecord.la
librecord_la_SOURCES = \
	%D%/calibrate.c %D%/calibrate.h \
	%D%/closing.c %D%/closing.h \
	%D%/describe.c %D%/describe.h \
	%D%/filter.c %D%/filter.h \
	%D%/interface.c \
	%D%/opening.c %D%/opening.h \
	%D%/phases.c \
	%D%/process.c %D%/process.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/team.c %D%/team.h \
	%D%/threads.c %D%/threads.h \
	%D%/tracer.c %D%/tracer.h \
	%D%/transition.c

nobase_dist_doc_DATA += doc/robustness.md
