check_PROGRAMS += %D%/codec
%C%_codec_CFLAGS = $(AM_CFLAGS) -Wno-unused-parameter
%C%_codec_LDADD = libevt.la libbase.la $(OTF2_LIBS)
TESTS += %D%/test_codec.py
EXTRA_DIST += %D%/test_codec.py
