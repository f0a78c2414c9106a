bin_PROGRAMS += ppaml-trace
ppaml_trace_SOURCES = \
	%D%/main.c %D%/commands.h \
	%D%/analyse.c %D%/analyse.h \
	%D%/automatic.c %D%/automatic.h \
	%D%/comparing.c %D%/comparing.h \
	%D%/finishing.c %D%/finishing.h %D%/gate.c %D%/gate.h \
	%D%/job.c %D%/job.h \
	%D%/options.c %D%/options.h \
	%D%/other_hosts.c %D%/other_hosts.h \
	%D%/progress.c %D%/progress.h \
	%D%/runs.c %D%/runs.h \
	%D%/scaling_over.c %D%/scaling_over.h \
	%D%/supervise.c %D%/supervise.h \
	%D%/sweeper.c %D%/sweeper.h \
	%D%/trace_input.c %D%/trace_input.h \
	%D%/calls.c %D%/check.c %D%/compare.c %D%/diff.c %D%/events.c %D%/export.c %D%/html.c \
	%D%/record.c %D%/recover.c %D%/report.c %D%/scaling.c %D%/top.c %D%/waits.c
ppaml_trace_LDADD = libhtml.la liboutput.la libanalysis.la libarchive.la libevt.la libcalls.la \
	libspool.la libcounters.la libbase.la -lm
ppaml_trace_CPPFLAGS = $(AM_CPPFLAGS) -DPPAML_LIBDIR='"$(libdir)"'
