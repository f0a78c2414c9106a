noinst_PROGRAMS += %D%/sorting %D%/matrix

%C%_sorting_LDADD = libppamltracer.la
%C%_sorting_LDFLAGS = $(NO_WRAPPER)
%C%_matrix_LDADD = libppamltracer.la
%C%_matrix_LDFLAGS = $(NO_WRAPPER)
