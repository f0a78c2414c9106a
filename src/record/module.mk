ppamlinclude_HEADERS += include/ppaml/tracer.h

noinst_LTLIBRARIES += librecord.la
librecord_la_SOURCES = \
	%D%/adoption.c %D%/adoption.h \
	%D%/annotations.c %D%/annotations.h \
	%D%/calibrate.c %D%/calibrate.h \
	%D%/client.h %D%/client_services.c \
	%D%/closing.c %D%/closing.h \
	%D%/defaults.c %D%/defaults.h \
	%D%/describe.c %D%/describe.h \
	%D%/entry.h \
	%D%/extras.c %D%/extras.h \
	%D%/family.c %D%/family.h \
	%D%/filter.c %D%/filter.h \
	%D%/folding.c %D%/folding.h \
	%D%/interface.c \
	%D%/joins.c %D%/joins.h \
	%D%/messages.c %D%/messages.h \
	%D%/named_interface.c \
	%D%/names.c %D%/names.h \
	%D%/opening.c %D%/opening.h \
	%D%/owner.c %D%/owner.h \
	%D%/phases.c %D%/phases.h \
	%D%/process.c %D%/process.h \
	%D%/process_lock.c %D%/process_lock.h \
	%D%/recorder.c %D%/recorder.h \
	%D%/registry.c %D%/registry.h \
	%D%/team.h %D%/team_services.c \
	%D%/threads.c %D%/threads.h \
	%D%/throttle.c %D%/throttle.h \
	%D%/tracer.c %D%/tracer.h \
	%D%/transition.c %D%/transition.h

nobase_dist_doc_DATA += doc/robustness.md
