noinst_LTLIBRARIES += libhtml.la
libhtml_la_SOURCES = \
	%D%/page.c %D%/page.h %D%/content.h %D%/template.h \
	%D%/parts.c %D%/parts.h %D%/summary.c %D%/phases.c %D%/paths.c %D%/bands.c \
	%D%/moments.c %D%/overhead.c %D%/packed.c %D%/waits.c \
	%D%/singles.c %D%/singles.h \
	%D%/timeline.c %D%/timeline.h \
	%D%/track.c %D%/track.h
nodist_libhtml_la_SOURCES = html-template.c

# Each module comes after those that it imports.
PAGE_MODULES = \
	%D%/page/data.js %D%/page/format.js %D%/page/dom.js %D%/page/names.js %D%/page/address.js \
	%D%/page/state.js %D%/page/intervals.js %D%/page/bands.js %D%/page/singles.js \
	%D%/page/summary.js %D%/page/table.js %D%/page/plot.js %D%/page/slowest.js \
	%D%/page/details.js %D%/page/flame.js %D%/page/canvas.js %D%/page/bars.js \
	%D%/page/rates.js %D%/page/moments.js %D%/page/legend.js %D%/page/cursor.js \
	%D%/page/messages.js %D%/page/waits.js %D%/page/timeline.js %D%/page/main.js
PAGE_FILES = %D%/embed.sh %D%/page/head.html %D%/page/style.css %D%/page/body.html $(PAGE_MODULES)

html-template.c: $(PAGE_FILES)
	$(AM_V_GEN)(cd $(srcdir) && $(SHELL) %D%/embed.sh %D%/page $(PAGE_MODULES)) >$@.tmp && mv $@.tmp $@

nobase_dist_doc_DATA += doc/html.md doc/html-page.png
CLEANFILES += html-template.c html-template.c.tmp
EXTRA_DIST += $(PAGE_FILES) \
	%D%/page/eslint.config.mjs %D%/page/tsconfig.json %D%/page/package.json \
	%D%/page/package-lock.json %D%/page/.npmrc
