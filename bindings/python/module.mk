PYTHON_PACKAGE = %D%/ppamltracer/__init__.py %D%/ppamltracer/_counters.py \
	%D%/ppamltracer/_cost.py %D%/ppamltracer/_decorator.py %D%/ppamltracer/_default.py \
	%D%/ppamltracer/_errors.py %D%/ppamltracer/_load.py \
	%D%/ppamltracer/_settings.py %D%/ppamltracer/_tracer.py %D%/ppamltracer/_native.pyi \
	%D%/ppamltracer/__main__.py %D%/ppamltracer/py.typed
EXTRA_DIST += $(PYTHON_PACKAGE) %D%/locate.py %D%/pyproject.toml %D%/setup.py

if BINDING_PYTHON
PYTHON_CPPFLAGS = $(BINDING_CPPFLAGS) -isystem $(PYTHON_INCLUDE)
pyexecpackagedir = $(pythondir)/ppamltracer
pyexecpackage_DATA = $(PYTHON_PACKAGE)
pyexecpackage_LTLIBRARIES = %D%/_native.la
%C%__native_la_SOURCES = %D%/native/native.h %D%/native/module.c %D%/native/tracer.c \
	%D%/native/phase.c %D%/native/cost.c %D%/native/counters.c %D%/native/span.c \
	%D%/native/annotations.c %D%/native/profiler.c
%C%__native_la_CPPFLAGS = $(PYTHON_CPPFLAGS) -DPPAML_BINDIR='"$(bindir)"'
%C%__native_la_CFLAGS = $(AM_CFLAGS) -fno-plt -shared
%C%__native_la_LDFLAGS = -module -avoid-version -shared
%C%__native_la_LIBADD = libppamltracer.la

# Installing relinks the extension against the installed library. Naming the target through a
# variable adds to Automake's rule, where naming it directly would replace the rule.
install_python_extension = install-pyexecpackageLTLIBRARIES
$(install_python_extension): install-libLTLIBRARIES

# Left behind, the folder would still import, as an empty package.
PYTHON_UNINSTALL = uninstall-python-folder
uninstall-python-folder: uninstall-pyexecpackageDATA uninstall-pyexecpackageLTLIBRARIES
	rm -rf '$(DESTDIR)$(pyexecpackagedir)/__pycache__'
	-rmdir '$(DESTDIR)$(pyexecpackagedir)'

# The package as it is installed, for PYTHONPATH=BUILD/%D%/site.
PYTHON_SITE = %D%/site/stamp
$(PYTHON_SITE): %D%/_native.la Makefile
	$(AM_V_GEN)rm -rf %D%/site && $(MKDIR_P) %D%/site/ppamltracer && \
	for file in $(PYTHON_PACKAGE); do \
		ln -s '$(abs_srcdir)'/$$file %D%/site/ppamltracer || exit; \
	done && ln -s ../../.libs/_native.so %D%/site/ppamltracer && touch $@
endif

.PHONY: uninstall-python-folder clean-python-site
all-local: $(PYTHON_SITE)
uninstall-local: $(PYTHON_UNINSTALL)
clean-local: clean-python-site
clean-python-site:
	rm -rf %D%/site
