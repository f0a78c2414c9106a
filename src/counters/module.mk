ppamlinclude_HEADERS += include/ppaml/counters.h

noinst_LTLIBRARIES += libcounters.la
libcounters_la_SOURCES = \
	%D%/advice.c %D%/advice.h \
	%D%/event.c %D%/event.h \
	%D%/flops.c %D%/flops.h \
	%D%/generic.c %D%/generic.h \
	%D%/kernel.c %D%/kernel.h \
	%D%/limits.h \
	%D%/list.c %D%/list.h \
	%D%/machine.c %D%/machine.h \
	%D%/meter.c %D%/meter.h \
	%D%/native.c %D%/native.h \
	%D%/page.h \
	%D%/plan.c %D%/plan.h \
	%D%/probe.c %D%/probe.h \
	%D%/rate.c %D%/rate.h \
	%D%/resolve.c %D%/resolve.h \
	%D%/sandbox.c %D%/sandbox.h \
	%D%/set.c \
	%D%/shortcuts.c %D%/shortcuts.h \
	%D%/survey.c %D%/survey.h \
	%D%/trial.c %D%/trial.h \
	%D%/workloads.c %D%/workloads.h
libcounters_la_LIBADD = $(PFM_LIBS)

nobase_dist_doc_DATA += doc/counters.md
dist_man_MANS += doc/man/ppaml-counters.3
