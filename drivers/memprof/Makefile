# SPDX-License-Identifier: GPL-2.0
obj-y := init.o syscall.o marshal.o marshal_tables.o settings.o rights.o \
	 context.o control.o cpu.o engine.o ibs.o ibs_calibrate.o sample.o \
	 callers.o user_pages.o ring.o ringset.o members.o memlock.o events.o

obj-$(CONFIG_MEMPROF_VIRTUAL)		+= virtual.o overflow.o
obj-$(CONFIG_MEMPROF_GLOBAL)		+= global.o
obj-$(CONFIG_MEMPROF_TIMER)		+= timer.o predict/decode.o predict/execute.o \
					   predict/arithmetic.o predict/memory.o
obj-$(CONFIG_MEMPROF_INIT_TESTS)	+= init_tests.o
obj-$(CONFIG_MEMPROF_KUNIT_TEST)	+= marshal_kunit.o ring_kunit.o

ccflags-y += -D'pr_fmt(fmt)="memprof: " fmt'

ifneq ($(shell grep 'perf_allow_cpu.struct' $(srctree)/include/linux/perf_event.h),)
CFLAGS_rights.o += -DPERF_CHECKS_TAKE_ATTR
endif
ifneq ($(shell grep perf_mlock $(srctree)/include/linux/sched/user.h),)
CFLAGS_memlock.o += -DUSER_HAS_PERF_MLOCK
endif
