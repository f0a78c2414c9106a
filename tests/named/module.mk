# The default tracer, spans, and the program's own numbers.
check_PROGRAMS += %D%/words %D%/queue %D%/first_use %D%/opening
%C%_words_LDADD = libppamltracer.la
%C%_words_LDFLAGS = $(NO_WRAPPER)
%C%_first_use_LDADD = libppamltracer.la
%C%_first_use_LDFLAGS = $(NO_WRAPPER)
%C%_opening_LDADD = libppamltracer.la
%C%_opening_LDFLAGS = $(NO_WRAPPER)
%C%_queue_LDADD = libppamltracer.la
%C%_queue_LDFLAGS = $(NO_WRAPPER)

NAMED_TESTS = %D%/test_default.py %D%/test_spans.py %D%/test_compare.py \
	%D%/test_calls.py %D%/test_numbers.py
TESTS += $(NAMED_TESTS)
EXTRA_DIST += $(NAMED_TESTS) %D%/conftest.py %D%/speaking.py
