# `make fuzz` runs each libFuzzer target for FUZZ_SECONDS. The corpus grows in the build folder, and
# an input that fails is kept beside it.
FUZZ_CC = clang
FUZZ_SECONDS = 10
# 0 is a new one each time.
FUZZ_SEED = 0
FUZZ_COMPILE = $(MKDIR_P) $(@D) && $(FUZZ_CC) -std=gnu11 -O1 -g -fno-sanitize-recover=all \
	-fsanitize=fuzzer,address,undefined -I. $(AM_CPPFLAGS) -o $@ $(filter %.c,$^) \
	$(OTF2_LIBS) $(ZLIB_LIBS) -lm

%D%/settings: %D%/settings.c $(libbase_la_SOURCES)
	$(AM_V_CCLD)$(FUZZ_COMPILE)

%D%/decoder: %D%/decoder.c src/spool/format/decoder.c src/spool/format/decoder.h
	$(AM_V_CCLD)$(FUZZ_COMPILE)

%D%/evt: %D%/evt.c src/evt/reader.c src/evt/reader.h src/evt/format.h
	$(AM_V_CCLD)$(FUZZ_COMPILE)
%D%/spool %D%/summary: %: %.c $(libbase_la_SOURCES) $(libspool_la_SOURCES) \
		$(libevt_la_SOURCES) $(libcalls_la_SOURCES) $(libarchive_la_SOURCES) $(libanalysis_la_SOURCES)
	$(AM_V_CCLD)$(FUZZ_COMPILE)

.PHONY: fuzz fuzz-decoder fuzz-evt fuzz-settings fuzz-spool fuzz-summary
fuzz: fuzz-decoder fuzz-evt fuzz-settings fuzz-spool fuzz-summary
fuzz-settings: FUZZ_OPTIONS = -dict=$(srcdir)/%D%/settings.dict
fuzz-decoder fuzz-evt fuzz-settings fuzz-spool fuzz-summary: fuzz-%: %D%/%
	$(MKDIR_P) $<.corpus
	$< $(FUZZ_OPTIONS) -max_total_time=$(FUZZ_SECONDS) -seed=$(FUZZ_SEED) -timeout=60 \
		-len_control=20 -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=$<. $<.corpus

CLEANFILES += %D%/decoder %D%/evt %D%/settings %D%/spool %D%/summary
EXTRA_DIST += %D%/decoder.c %D%/evt.c %D%/settings.c %D%/settings.dict %D%/spool.c %D%/summary.c
