noinst_LTLIBRARIES += liboutput.la
liboutput_la_SOURCES = \
	%D%/call_table.c %D%/call_table.h \
	%D%/csv.c %D%/csv.h \
	%D%/diff.c %D%/diff.h \
	%D%/export.h \
	%D%/export_csv.c \
	%D%/export_folded.c \
	%D%/export_perfetto.c \
	%D%/file.c %D%/file.h \
	%D%/json.c %D%/json.h \
	%D%/picture.c %D%/picture.h \
	%D%/plot.c %D%/plot.h \
	%D%/readable.c %D%/readable.h \
	%D%/report/cells.c %D%/report/cells.h \
	%D%/report/columns.c %D%/report/columns.h \
	%D%/report/report.c %D%/report/report.h %D%/report/state.h \
	%D%/scaling.c %D%/scaling.h \
	%D%/document.c %D%/document.h %D%/top.c %D%/top.h \
	%D%/waits.c %D%/waits.h \
	%D%/speedup.c %D%/speedup.h \
	%D%/table.c %D%/table.h \
	%D%/table_aligned.c \
	%D%/terminal.c %D%/terminal.h \
	%D%/thread_id.c %D%/thread_id.h
liboutput_la_LIBADD = $(ZLIB_LIBS) -lm
