if INSTALL_CXX_HEADER
ppamlinclude_HEADERS += include/ppaml/tracer.hpp
endif
AM_CXXFLAGS = -std=c++11 -pthread $(WARNING_FLAGS) $(SANITIZER_FLAGS)

# The bindings see the public headers only.
BINDING_CPPFLAGS = -I$(srcdir)/include

include %D%/fortran/module.mk
include %D%/python/module.mk
include %D%/java/module.mk
include examples/bindings/module.mk

nobase_dist_doc_DATA += doc/cxx.md doc/fortran.md doc/python.md doc/java.md
