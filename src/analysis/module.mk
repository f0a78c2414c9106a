noinst_LTLIBRARIES += libanalysis.la
libanalysis_la_SOURCES = \
	%D%/advice.c %D%/advice.h \
	%D%/compare.c %D%/compare.h \
	%D%/definitions.c %D%/definitions.h \
	%D%/distribution.c %D%/distribution.h \
	%D%/event_file.c %D%/event_file.h \
	%D%/events.c %D%/events.h \
	%D%/fit.c %D%/fit.h \
	%D%/keymap.c %D%/keymap.h \
	%D%/notes.c %D%/notes.h \
	%D%/origin.c \
	%D%/pass.c %D%/pass.h \
	%D%/profile.c %D%/profile.h \
	%D%/properties.c \
	%D%/rates.c %D%/rates.h \
	%D%/reader.c %D%/reader.h \
	%D%/row.c %D%/row.h \
	%D%/row_order.c %D%/row_order.h \
	%D%/scaling.c %D%/scaling.h \
	%D%/sensor.c %D%/sensor.h \
	%D%/stack.c %D%/stack.h \
	%D%/student.c %D%/student.h \
	%D%/trace.c %D%/trace.h
# libotf2's callbacks take many parameters that the analysis has no use for.
libanalysis_la_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
libanalysis_la_LIBADD = $(OTF2_LIBS) -lm

nobase_dist_doc_DATA += doc/analysis.md
