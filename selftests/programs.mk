# SPDX-License-Identifier: GPL-2.0
# The programs of the suite. NAME_32 is NAME.c built for i386.

SELFTESTS := abi_test context_test samples_test threads_test rings_test events_test global_test \
	security_test invariants_test timer_test stress_test
SELFTESTS_32 := abi_test_32 samples_test_32
# These disturb the whole machine or need a debugging kernel, so run_tests leaves them out.
SELFTESTS_BY_NAME := lockdown_test suspend_test faults_test
SELFTEST_TARGETS := target target_32

SELFTEST_CFLAGS := -std=gnu11 -O1 -Wall -pthread -fno-omit-frame-pointer -fno-pie \
	-D_FILE_OFFSET_BITS=64
