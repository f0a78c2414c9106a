# `make bench` runs the usual sections; `make bench BENCH="name ..."` runs those named.
# A section is %D%/NAME/section.py, and adds what it needs to BENCH_NEEDS.
include %D%/recording/module.mk
include %D%/shapes/module.mk
include %D%/named/module.mk
include %D%/bounded/module.mk
include %D%/growth/module.mk
include %D%/counters/module.mk
include %D%/analysis/module.mk
include %D%/gate/module.mk
include %D%/page/module.mk
include %D%/bindings/module.mk
include %D%/automatic/module.mk
include %D%/mpi/module.mk

EXTRA_DIST += %D%/run.py %D%/harness.py %D%/ranks/section.py
CLEANFILES += $(EXTRA_PROGRAMS)

.PHONY: bench
bench: all $(BENCH_NEEDS)
	@$(TOOL_ENVIRONMENT) '$(TEST_PYTHON)' $(srcdir)/%D%/run.py $(BENCH)
