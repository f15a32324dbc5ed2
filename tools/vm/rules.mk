# SPDX-License-Identifier: GPL-2.0
# The two ends of the link between tools/vm/run and its guest. Only that script needs them.

LINK_OBJ := $(call objects,tools/vm/link/frame.c $(addprefix tools/libmemprof/util/,io.c alloc.c))

.PHONY: vm-link
vm-link: $(B)/vm/host $(B)/vm/guest
	@:

# Static, because the guest's end starts in the initramfs.
$(B)/vm/%: $(B)/obj/tools/vm/link/%.o $(LINK_OBJ)
	$(call say,LD)
	@$(CC) $(CFLAGS) -static -o $@ $^
