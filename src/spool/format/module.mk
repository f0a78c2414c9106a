libspool_la_SOURCES += \
	%D%/files.c %D%/files.h \
	%D%/journal.c %D%/journal.h
