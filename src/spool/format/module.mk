libspool_la_SOURCES += \
	%D%/decoder.c %D%/decoder.h \
	%D%/records.h \
	%D%/files.c %D%/files.h \
	%D%/journal.c %D%/journal.h
