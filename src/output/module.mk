noinst_LTLIBRARIES += liboutput.la
liboutput_la_SOURCES = \
	%D%/csv.c %D%/csv.h \
	%D%/json.c %D%/json.h \
	%D%/table.c %D%/table_aligned.c %D%/table.h \
	%D%/terminal.c %D%/terminal.h
