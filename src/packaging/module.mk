pkgconfigdir = $(libdir)/pkgconfig
cmakedir = $(libdir)/cmake/ppamltracer
completiondir = $(datadir)/bash-completion/completions

pkgconfig_DATA = %D%/ppamltracer.pc
cmake_DATA = %D%/ppamltracerConfig.cmake %D%/ppamltracerConfigVersion.cmake
completion_DATA = %D%/ppaml-trace

# Resolved, and in link order: OTF2 may have no pkg-config file, and Debian's leaves out -lm.
STATIC_LIBS = $(OTF2_STATIC_LIBS) $(ZLIB_LIBS) $(PFM_LIBS) -lm -pthread

# Made by make, since configure leaves the folders' names unexpanded.
PACKAGE_FILES = %D%/ppamltracer.pc $(cmake_DATA)
$(PACKAGE_FILES): %: %.in Makefile
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(SED) \
		-e 's|[@]VERSION@|$(VERSION)|' -e 's|[@]STATIC_LIBS@|$(strip $(STATIC_LIBS))|' \
		-e 's|[@]prefix@|$(prefix)|' -e 's|[@]includedir@|$(includedir)|' \
		-e 's|[@]libdir@|$(libdir)|' -e 's|[@]cmakedir@|$(cmakedir)|' $< >$@

%D%/ppaml-trace: %D%/completion.bash
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@

CLEANFILES += $(PACKAGE_FILES) $(completion_DATA)
EXTRA_DIST += $(PACKAGE_FILES:=.in) %D%/completion.bash
