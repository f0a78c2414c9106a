libspool_la_SOURCES += \
	%D%/budget.c %D%/budget.h \
	%D%/catalog.c %D%/catalog.h \
	%D%/claim.c %D%/claim.h \
	%D%/death.c %D%/death.h \
	%D%/drop_advice.c %D%/drop_advice.h \
	%D%/folder.c %D%/folder.h \
	%D%/holder.c %D%/holder.h \
	%D%/lane.c %D%/lane.h \
	%D%/lane_ends.c %D%/lane_ends.h \
	%D%/lane_reader.c %D%/lane_reader.h \
	%D%/lock.c %D%/lock.h \
	%D%/mapping.c %D%/mapping.h \
	%D%/presence.c %D%/presence.h \
	%D%/process_file.c %D%/process_file.h \
	%D%/spooled_process.c %D%/spooled_process.h
