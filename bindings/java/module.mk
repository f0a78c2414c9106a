JAVA_PACKAGE = %D%/com/galois/ppaml/tracer
JAVA_SOURCE_FILES = \
	$(JAVA_PACKAGE)/BindingCost.java \
	$(JAVA_PACKAGE)/CWrapper.java \
	$(JAVA_PACKAGE)/ClockAcquisitionException.java \
	$(JAVA_PACKAGE)/ConfigurationException.java \
	$(JAVA_PACKAGE)/DefaultTracer.java \
	$(JAVA_PACKAGE)/EnvironmentConfiguredTracer.java \
	$(JAVA_PACKAGE)/ExplicitlyConfiguredTracer.java \
	$(JAVA_PACKAGE)/Native.java \
	$(JAVA_PACKAGE)/NativeOutOfMemoryError.java \
	$(JAVA_PACKAGE)/OTFException.java \
	$(JAVA_PACKAGE)/OTFManagerException.java \
	$(JAVA_PACKAGE)/OTFManagerInitializationException.java \
	$(JAVA_PACKAGE)/OTFWriterCloseException.java \
	$(JAVA_PACKAGE)/OTFWriterEntryException.java \
	$(JAVA_PACKAGE)/OTFWriterException.java \
	$(JAVA_PACKAGE)/OTFWriterExitException.java \
	$(JAVA_PACKAGE)/OTFWriterInitializationException.java \
	$(JAVA_PACKAGE)/OTFWriterPhaseDefinitionException.java \
	$(JAVA_PACKAGE)/OTFWriterProcessDefinitionException.java \
	$(JAVA_PACKAGE)/OTFWriterResolutionException.java \
	$(JAVA_PACKAGE)/Phase.java \
	$(JAVA_PACKAGE)/Span.java \
	$(JAVA_PACKAGE)/TimingException.java \
	$(JAVA_PACKAGE)/Tracer.java \
	$(JAVA_PACKAGE)/TracerCWrapper.java \
	$(JAVA_PACKAGE)/UndefinedTracerBasePathException.java \
	$(JAVA_PACKAGE)/UnexpectedReturnValueError.java \
	$(JAVA_PACKAGE)/package-info.java
EXTRA_DIST += $(JAVA_SOURCE_FILES) %D%/checkstyle.xml

if BINDING_JAVA
JAVA_COMPILE = '$(JAVA_HOME)/bin/javac' --release 17 -encoding UTF-8 $(JAVACFLAGS)
JAVA_JAR = %D%/ppamltracer.jar
jardir = $(datadir)/java
jar_DATA = $(JAVA_JAR)

# This also writes the header that holds native.c to Native.java's signatures.
$(JAVA_JAR): $(JAVA_SOURCE_FILES)
	$(AM_V_GEN)rm -rf %D%/classes && $(MKDIR_P) %D%/classes && \
	$(JAVA_COMPILE) -d %D%/classes -h . $(JAVA_SOURCE_FILES:%=$(srcdir)/%) && \
	echo 'Automatic-Module-Name: com.galois.ppaml.tracer' > %D%/manifest && \
	'$(JAVA_HOME)/bin/jar' --create --file $@ --manifest %D%/manifest -C %D%/classes . && \
	rm -rf %D%/classes %D%/manifest
CLEANFILES += $(JAVA_JAR) com_galois_ppaml_tracer_Native.h

lib_LTLIBRARIES += libppamltracer_java.la
libppamltracer_java_la_SOURCES = %D%/native.c
libppamltracer_java_la_CPPFLAGS = $(BINDING_CPPFLAGS) \
	-isystem '$(JAVA_HOME)/include' -isystem '$(JAVA_HOME)/include/linux'
libppamltracer_java_la_LDFLAGS = -module -avoid-version -shared
libppamltracer_java_la_LIBADD = libppamltracer.la
$(libppamltracer_java_la_OBJECTS): $(JAVA_JAR)
endif
