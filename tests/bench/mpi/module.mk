BENCH_NEEDS += tests/mpi/rank$(EXEEXT)
if WITH_MPI
BENCH_NEEDS += tests/mpi/scenario$(EXEEXT)
endif
EXTRA_DIST += %D%/section.py
