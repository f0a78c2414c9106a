noinst_LTLIBRARIES += liboutput.la
liboutput_la_SOURCES =
