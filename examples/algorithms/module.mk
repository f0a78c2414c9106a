noinst_PROGRAMS += %D%/sorting %D%/matrix

%C%_sorting_LDADD = libppamltracer.la
%C%_sorting_LDFLAGS = $(NO_WRAPPER)
%C%_matrix_LDADD = libppamltracer.la
%C%_matrix_LDFLAGS = $(NO_WRAPPER)

# Each has one thread, so TSan could find nothing in its loops and would only make them slow.
ALGORITHM_OBJECTS = $(%C%_sorting_OBJECTS) $(%C%_matrix_OBJECTS)
$(ALGORITHM_OBJECTS): SANITIZER_FLAGS := $(filter-out -fsanitize=thread,$(SANITIZER_FLAGS))
