libspool_la_SOURCES += \
	%D%/budget.c %D%/budget.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/claim.c %D%/claim.h \
	%D%/folder.c %D%/folder.h \
	%D%/lane.c %D%/lane.h \
	%D%/lane_reader.c %D%/lane_reader.h \
	%D%/mapping.c %D%/mapping.h \
	%D%/presence.c %D%/presence.h \
	%D%/process_file.c %D%/process_file.h \
	%D%/skim.c %D%/skim.h
