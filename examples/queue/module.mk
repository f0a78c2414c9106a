noinst_PROGRAMS += %D%/work_queue

%C%_work_queue_LDADD = libppamltracer.la
%C%_work_queue_LDFLAGS = $(NO_WRAPPER)
