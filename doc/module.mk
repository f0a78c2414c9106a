# A page about one module is listed in that module's module.mk.
nobase_dist_doc_DATA += %D%/architecture.md %D%/clusters.md %D%/long-runs.md \
	%D%/marking.md %D%/migrating.md %D%/performance.md \
	%D%/summary-format.md %D%/trace-format.md %D%/tutorial.md %D%/viewers.md
dist_man_MANS += %D%/man/ppaml-trace.1 %D%/man/ppaml-tracer.3 %D%/man/ppamltracer.7
dist_doc_DATA = README.md

# `man ppaml_phase_start` leads to the page whose synopsis has it.
FOR_EACH_FUNCTION_PAGE = for page in $(srcdir)/%D%/man/*.3; do \
	for name in `sed -n '/^\.SH SYNOPSIS/,/^\.fi/p' $$page | grep -io 'ppaml_[a-z_]*(' | tr -d '('`; do \
	stub="$(DESTDIR)$(mandir)/man3/$$name.3";
install-data-hook:
	@$(FOR_EACH_FUNCTION_PAGE) \
	    page=`basename $$page`; test ! -f "$(DESTDIR)$(mandir)/man3/$$page" || \
	    echo ".so man3/$$page" >"$$stub"; done; done
uninstall-hook:
	@$(FOR_EACH_FUNCTION_PAGE) rm -f "$$stub"; done; done
