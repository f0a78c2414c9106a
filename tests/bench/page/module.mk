BENCH_NEEDS += tests/html/workload$(EXEEXT)
EXTRA_DIST += %D%/section.py
