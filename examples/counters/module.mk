noinst_PROGRAMS += %D%/counter_set %D%/histogram %D%/rates

%C%_counter_set_LDADD = libppamltracer.la
%C%_counter_set_LDFLAGS = $(NO_WRAPPER)
%C%_histogram_LDADD = libppamltracer.la
%C%_histogram_LDFLAGS = $(NO_WRAPPER)
%C%_rates_LDADD = libppamltracer.la
%C%_rates_LDFLAGS = $(NO_WRAPPER)
