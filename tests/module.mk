# Unit tests use Check and link the modules. Python tests drive programs that link the real library,
# and read their traces with tools other than ours.
TEST_EXTENSIONS = .py
PY_LOG_COMPILER = $(SHELL) $(srcdir)/%D%/support/run-pytest.sh
TOOL_ENVIRONMENT = \
	PPAML_BUILD='$(abs_builddir)' PPAML_SOURCE='$(abs_srcdir)' \
	PPAML_SANITIZER='$(SANITIZER)' TEST_PYTHON='$(TEST_PYTHON)' CC='$(CC)' \
	PYTHONPATH='$(abs_srcdir)/%D%/support' PYTHONDONTWRITEBYTECODE=1
AM_TESTS_ENVIRONMENT = export $(TOOL_ENVIRONMENT) CK_DEFAULT_TIMEOUT=120;

# -no-install gives real executables, not libtool's wrapper scripts.
NO_WRAPPER = -no-install
UNIT_TEST_LIBS = libunit.la $(CHECK_LIBS)

if HAVE_CHECK
check_LTLIBRARIES += libunit.la
libunit_la_SOURCES = %D%/support/unit.c %D%/support/unit.h
else
TESTS += %D%/support/check-is-missing.sh
endif

EXTRA_DIST += %D%/support/check-is-missing.sh %D%/support/run-pytest.sh \
	%D%/support/product.py %D%/support/otf2_print.py %D%/support/deadline.py \
	%D%/support/reading.py %D%/support/test_support.py
TESTS += %D%/support/test_support.py

# What `make check` leaves out to be quick: guests, further installs and the largest volumes.
VOLUME_TESTS = $(shell cd $(srcdir) && grep -lw volume $(filter %.py,$(TESTS)))
.PHONY: check-full
check-full:
	$(MAKE) $(AM_MAKEFLAGS) check PPAML_VOLUME=full \
		TESTS='$(strip $(FULL_TESTS) $(filter-out $(FULL_TESTS),$(VOLUME_TESTS)))'

include %D%/base/module.mk
include %D%/counters/module.mk
include %D%/evt/module.mk
include %D%/record/module.mk
include %D%/survival/module.mk
include %D%/bounded/module.mk
include %D%/named/module.mk
include %D%/analysis/module.mk
include %D%/html/module.mk
include %D%/bindings/module.mk
include %D%/automatic/module.mk
include %D%/mpi/module.mk
include %D%/cluster/module.mk
include %D%/hosts/module.mk
include %D%/release/module.mk
include %D%/bench/module.mk
