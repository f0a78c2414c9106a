noinst_LTLIBRARIES += libcalls.la
libcalls_la_SOURCES = \
	%D%/communicators.c %D%/communicators.h \
	%D%/description.c %D%/description.h \
	%D%/findings.c %D%/findings.h \
	%D%/gauges.c %D%/gauges.h \
	%D%/job.h \
	%D%/lanes.c %D%/lanes.h \
	%D%/layout.c %D%/layout.h \
	%D%/nesting.c %D%/nesting.h \
	%D%/properties.c %D%/properties.h \
	%D%/replay.c %D%/replay.h \
	%D%/sink.h \
	%D%/spans.c %D%/spans.h \
	%D%/timeline/events.c %D%/timeline/events.h \
	%D%/timeline/playback.c %D%/timeline/playback.h \
	%D%/timeline/shelf.c %D%/timeline/shelf.h \
	%D%/timeline/timeline.c %D%/timeline/timeline.h \
	%D%/totals/catch_up.c %D%/totals/catch_up.h \
	%D%/totals/fold.c %D%/totals/fold.h \
	%D%/totals/frames.c %D%/totals/frames.h \
	%D%/totals/histogram.c %D%/totals/histogram.h \
	%D%/totals/section.c %D%/totals/section.h \
	%D%/totals/span_totals.c %D%/totals/span_totals.h \
	%D%/totals/summary.c %D%/totals/summary.h \
	%D%/totals/summing.c %D%/totals/summing.h \
	%D%/totals/totals.c %D%/totals/totals.h \
	%D%/totals/fold_state.h %D%/totals/ledger.c \
	%D%/traits.h \
	%D%/unmatched.c %D%/unmatched.h
