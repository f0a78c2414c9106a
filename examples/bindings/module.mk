# Built by tests/bindings/test_installed.py, against an installed copy, as the manual says to.
nobase_dist_doc_DATA += %D%/recursion.c %D%/recursion.cpp %D%/recursion.f90 %D%/recursion.py \
	%D%/Recursion.java
