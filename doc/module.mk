# A page about one module is listed in that module's module.mk.
nobase_dist_doc_DATA += %D%/architecture.md %D%/migrating.md %D%/performance.md %D%/trace-format.md %D%/tutorial.md \
	%D%/viewers.md
dist_man_MANS += %D%/man/ppaml-trace.1 %D%/man/ppaml-tracer.3 %D%/man/ppamltracer.7
dist_doc_DATA = README.md
