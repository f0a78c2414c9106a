# The section is called "page", because a Python package named html loses to the standard one.
BENCH_NEEDS += tests/html/workload$(EXEEXT)
EXTRA_DIST += tests/bench/page/section.py
