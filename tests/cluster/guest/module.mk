# Real NFS and Slurm in an emulated guest. It takes minutes, so only `make check-cluster` runs it.
EXTRA_PROGRAMS += %D%/traced %D%/traced-mpi
%C%_traced_LDADD = libppamltracer.la
%C%_traced_LDFLAGS = $(NO_WRAPPER)
%C%_traced_mpi_SOURCES = %D%/traced.c
%C%_traced_mpi_CFLAGS = $(AM_CFLAGS) $(MPI_CFLAGS) -DTRACED_WITH_MPI
%C%_traced_mpi_LDADD = $(MPI_LIBRARY) libppamltracer.la $(MPI_LIBS)
%C%_traced_mpi_LDFLAGS = $(NO_WRAPPER)

CLUSTER_GUEST_NEEDS = %D%/traced
if WITH_MPI
CLUSTER_GUEST_NEEDS += %D%/traced-mpi
endif

.PHONY: check-cluster
check-cluster: all
	$(MAKE) $(AM_MAKEFLAGS) $(CLUSTER_GUEST_NEEDS)
	$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS=%D%/test_guest.py

CLEANFILES += $(CLUSTER_GUEST_NEEDS)
EXTRA_DIST += %D%/cases.sh %D%/cluster.sh %D%/run-in-cluster-guest.sh %D%/slurm.conf \
	%D%/test_guest.py tests/support/guest.sh

mostlyclean-local: %C%_remove_results
.PHONY: %C%_remove_results
%C%_remove_results:
	rm -rf %D%/results
