if WITH_AUTOMATIC
if SLOW_TESTS
TESTS += %D%/test_functions.py %D%/test_openmp.py
endif
endif
EXTRA_DIST += %D%/building.py %D%/test_functions.py %D%/test_openmp.py \
	%D%/programs/calls.c %D%/programs/second.c %D%/programs/plugin.c %D%/programs/marked.c \
	%D%/programs/exceptions.cpp %D%/programs/calls.f90 %D%/programs/regions.c \
	%D%/programs/loader.c %D%/programs/parallel_plugin.c %D%/programs/marked.cpp \
	%D%/programs/twins.c %D%/programs/marked_calls.c %D%/programs/hosts.c \
	%D%/programs/orphan.c %D%/programs/messages.c %D%/programs/messages.F90 %D%/programs/delays.c
