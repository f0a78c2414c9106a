noinst_LTLIBRARIES += libcounters.la
libcounters_la_SOURCES =
ppamlinclude_HEADERS += include/ppaml/counters.h
