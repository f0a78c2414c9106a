RELEASE_TESTS = %D%/test_bootstrap.py %D%/test_interface.py %D%/test_layers.py %D%/test_manual.py
EXTRA_DIST += $(RELEASE_TESTS) %D%/test_install.py %D%/headers.py \
	%D%/consumer/build-and-run.sh %D%/consumer/consumer.c %D%/consumer/CMakeLists.txt
TOOL_ENVIRONMENT += PPAML_MPI_CFLAGS='$(MPI_CFLAGS)'

# They are about files and names, which a sanitizer does not check and only adds to.
if !SANITIZED
TESTS += $(RELEASE_TESTS)
endif
if SLOW_TESTS
FULL_TESTS += %D%/test_install.py
endif

installcheck-local:
	CC='$(CC)' $(SHELL) $(srcdir)/%D%/consumer/build-and-run.sh '$(bindir)' '$(libdir)'
