# SPDX-License-Identifier: GPL-2.0
# Builds memprofctl and libmemprof inside the kernel tree, into $(O)/build.
#
# build.mk must see memprof's ABI header and none of the kernel's other headers,
# so it runs in a folder of links to just what it needs.

O ?= out
KERNEL := $(abspath ../..)

.PHONY: all tools install clean
all: tools

tools install:
	@mkdir -p $(O)/include/uapi/linux $(O)/drivers
	@ln -sfn $(KERNEL)/include/uapi/linux/memprof.h $(O)/include/uapi/linux/memprof.h
	@ln -sfn $(KERNEL)/drivers/memprof $(O)/drivers/memprof
	@ln -sfn $(KERNEL)/Documentation/admin-guide/memprof $(O)/Documentation
	@ln -sfn $(CURDIR) $(O)/tools
	@$(MAKE) -C $(O) -f tools/build.mk $@

clean:
	rm -rf $(addprefix $(O)/,build include drivers Documentation tools)
