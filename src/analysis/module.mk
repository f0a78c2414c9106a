noinst_LTLIBRARIES += libanalysis.la
libanalysis_la_SOURCES = \
	%D%/across.c %D%/across.h \
	%D%/advice.c %D%/advice.h \
	%D%/call_list.c %D%/call_list.h \
	%D%/clock_order.c %D%/clock_order.h \
	%D%/compare.c %D%/compare.h \
	%D%/consumer.h \
	%D%/coverage.c %D%/coverage.h \
	%D%/distribution.c %D%/distribution.h \
	%D%/exchanges.c %D%/exchanges.h \
	%D%/fit.c %D%/fit.h \
	%D%/keymap.c %D%/keymap.h \
	%D%/matching.c %D%/matching.h \
	%D%/notes.c %D%/notes.h \
	%D%/open_calls.c %D%/open_calls.h \
	%D%/pass.c %D%/pass.h \
	%D%/paths.c %D%/paths.h \
	%D%/profile.c %D%/profile.h \
	%D%/properties.c %D%/properties.h \
	%D%/rates.c %D%/rates.h \
	%D%/row.c %D%/row.h \
	%D%/row_order.c %D%/row_order.h \
	%D%/rows.c %D%/rows.h \
	%D%/scaling.c %D%/scaling.h \
	%D%/speedup.c %D%/speedup.h \
	%D%/stack.c %D%/stack.h \
	%D%/student.c %D%/student.h \
	%D%/tag_changes.c %D%/tag_changes.h \
	%D%/tally.c %D%/tally.h \
	%D%/totals.c %D%/totals.h \
	%D%/trace.c %D%/trace.h \
	%D%/unmatched.c %D%/unmatched.h \
	%D%/waits.c %D%/waits.h \
	%D%/window.c %D%/window.h \
	%D%/otf2/anchor.c %D%/otf2/anchor.h \
	%D%/otf2/callbacks.c %D%/otf2/callbacks.h \
	%D%/otf2/definitions.c %D%/otf2/definitions.h \
	%D%/otf2/event_file.c %D%/otf2/event_file.h \
	%D%/otf2/events.c %D%/otf2/events.h \
	%D%/otf2/markers.c %D%/otf2/markers.h \
	%D%/otf2/origin.c %D%/otf2/origin.h \
	%D%/otf2/own_file.c %D%/otf2/own_file.h \
	%D%/otf2/reader.c %D%/otf2/reader.h \
	%D%/otf2/sensor.c %D%/otf2/sensor.h \
	%D%/otf2/source.c %D%/otf2/source.h \
	%D%/spool/sinks.c %D%/spool/sinks.h \
	%D%/spool/source.c %D%/spool/source.h
# libotf2's callbacks take many parameters that the analysis has no use for.
libanalysis_la_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
libanalysis_la_LIBADD = $(OTF2_LIBS) -lm

nobase_dist_doc_DATA += doc/analysis.md
