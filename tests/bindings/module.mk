TOOL_ENVIRONMENT += PPAML_BINDINGS='$(BINDINGS_SUMMARY)' PPAML_JDK='$(JAVA_HOME)' \
	CXX='$(CXX)' FC='$(FC)'
EXTRA_DIST += %D%/conftest.py %D%/outline.py %D%/test_ffi.py %D%/test_cxx.py %D%/test_fortran.py \
	%D%/test_python.py %D%/test_python_processes.py %D%/pool.py %D%/test_java.py %D%/Cases.java \
	%D%/Host.java %D%/static_tls.py %D%/test_python_cost.py %D%/test_python_named.py %D%/test_python_builds.py \
	%D%/test_python_main.py %D%/test_installed.py %D%/test_configure.py

if LIBRARY_IS_LOADABLE
TESTS += %D%/test_ffi.py
if SLOW_TESTS
TESTS += %D%/test_installed.py
FULL_TESTS += %D%/test_configure.py
# Last and alone: while libtool relinks a library to install it, the build's own copy is missing.
installing_test_log = %D%/test_installed.log
$(installing_test_log): | $(filter-out $(installing_test_log),$(TEST_LOGS))
endif
endif

if BINDING_CXX
TESTS += %D%/test_cxx.py
check_PROGRAMS += %D%/cxx_cases
%C%_cxx_cases_SOURCES = %D%/cxx_cases.cpp
%C%_cxx_cases_LDADD = libppamltracer.la
%C%_cxx_cases_LDFLAGS = $(NO_WRAPPER)
endif

if BINDING_FORTRAN
if LIBRARY_IS_LOADABLE
TESTS += %D%/test_fortran.py
endif
check_PROGRAMS += %D%/fortran_cases
%C%_fortran_cases_SOURCES = %D%/fortran_cases.f90
%C%_fortran_cases_FCFLAGS = $(AM_FCFLAGS) $(OPENMP_FCFLAGS)
%C%_fortran_cases_LDADD = libppamltracer-fortran.la libppamltracer.la
%C%_fortran_cases_LDFLAGS = $(NO_WRAPPER)
$(%C%_fortran_cases_OBJECTS): $(FORTRAN_MODULE)
endif

if BINDING_PYTHON
TESTS += %D%/test_python.py %D%/test_python_processes.py %D%/test_python_cost.py %D%/test_python_named.py %D%/test_python_main.py
if SLOW_TESTS
FULL_TESTS += %D%/test_python_builds.py
endif
check_LTLIBRARIES += %D%/extension.la
%C%_extension_la_CPPFLAGS = $(PYTHON_CPPFLAGS)
# Without -rpath, libtool makes no shared object of what is not installed.
%C%_extension_la_LDFLAGS = -module -avoid-version -shared -rpath $(abs_builddir)
%C%_extension_la_LIBADD = libppamltracer.la
endif

if BINDING_JAVA
TESTS += %D%/test_java.py
endif
