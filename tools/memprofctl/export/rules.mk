# SPDX-License-Identifier: GPL-2.0
# The pprof export's messages are generated, and compressed with zlib.

CTL_OBJ += $(B)/obj/gen/pprof.pb-c.o
CTL_LIBS += -lprotobuf-c -lz

$(B)/gen/pprof.pb-c.c $(B)/gen/pprof.pb-c.h &: tools/memprofctl/export/pprof.proto
	$(call say,PROTO)
	@protoc-c --proto_path=$(<D) --c_out=$(B)/gen $(<F)

$(B)/obj/gen/pprof.pb-c.o: $(B)/gen/pprof.pb-c.c
	$(call say,CC)
	@$(CC) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(B)/obj/tools/memprofctl/export/pprof.o: $(B)/gen/pprof.pb-c.h
