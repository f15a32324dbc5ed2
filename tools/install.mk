# SPDX-License-Identifier: GPL-2.0
# "make install", included by build.mk. It comes in the three parts that are packaged apart.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
RST2MAN ?= rst2man
MANUAL ?= Documentation

MAN_PAGES := $(patsubst $(MANUAL)/man/%.rst,$(B)/man/%,$(wildcard $(MANUAL)/man/*.rst))
root = "$(DESTDIR)$(abspath $(PREFIX))"
libraries = "$(DESTDIR)$(abspath $(LIBDIR))"
install_man = install -D -m 644 -t $(root)/share/man/man$(1) $(filter %.$(1),$(MAN_PAGES))

.PHONY: install install-programs install-libraries install-development

$(B)/man/%: $(MANUAL)/man/%.rst
	$(call say,MAN)
	@$(RST2MAN) --halt=warning $< $@

install: install-programs install-libraries install-development

# memprofctl finds the tracker in ../lib, whatever LIBDIR is.
install-programs: tools $(MAN_PAGES)
	install -D -t $(root)/bin $(B)/bin/memprofctl
	install -D -m 644 -t $(root)/lib $(B)/lib/libmemprof-heap.so
	install -D -m 644 tools/memprofctl/completion.bash \
		$(root)/share/bash-completion/completions/memprofctl
	$(call install_man,1)

install-libraries: tools
	install -D -m 644 -t $(libraries) $(addsuffix .1,$(LIBRARIES))

install-development: tools $(MAN_PAGES)
	install -D -m 644 -t $(root)/include/memprof tools/libmemprof/include/memprof/*.h
	install -D -m 644 -t $(root)/include/linux include/uapi/linux/memprof.h
	install -d $(libraries)/pkgconfig
	for name in memprof memprof-trace; do \
		ln -sf lib$$name.so.1 $(libraries)/lib$$name.so && \
		sed -e 's|@PREFIX@|$(abspath $(PREFIX))|; s|@LIBDIR@|$(abspath $(LIBDIR))|' \
		    -e "s|@VERSION@|$(VERSION)|; s|@NAME@|$$name|" \
			tools/libmemprof/memprof.pc.in >$(libraries)/pkgconfig/$$name.pc || exit; \
	done
	$(call install_man,2)
	$(call install_man,3)
