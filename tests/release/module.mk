EXTRA_DIST += %D%/consumer/build-and-run.sh %D%/consumer/consumer.c %D%/consumer/CMakeLists.txt

installcheck-local:
	CC='$(CC)' $(SHELL) $(srcdir)/%D%/consumer/build-and-run.sh '$(bindir)' '$(libdir)'
