# SPDX-License-Identifier: GPL-2.0
# The entry points. tools/build.mk builds user space; scripts/ does the rest.

MAKEFLAGS += --no-print-directory
JOBS ?= $(shell nproc)
TOOLS_MAKE = $(MAKE) -j$(JOBS) -f tools/build.mk

export KSRC KCONFIG

.PHONY: tools setup test-programs machine test lint demo docs install series deb \
	bench soak check-release clean

tools:
	@$(TOOLS_MAKE) tools

# FOR="tools kernel" installs only those groups of scripts/packages.
setup:
	@scripts/setup $(FOR)

test-programs:
	@$(TOOLS_MAKE) tools test-programs

machine:
	@tools/vm/build-qemu >/dev/null
	@tools/vm/build-kernel release >/dev/null

# TESTS="host/report guest/" runs the tests whose names begin so.
test: setup
	@$(MAKE) test-programs
	@scripts/run-tests $(TESTS)

lint: setup
	@scripts/lint

demo: setup
	@$(MAKE) tools
	@scripts/demo

docs:
	@sphinx-build -q -W -b html Documentation build/docs

# ROWS="kernel record" runs only those of tools/benchmarks.
bench: setup
	@$(MAKE) test-programs
	@scripts/bench $(ROWS)

# TIME is in seconds.
soak: setup
	@$(MAKE) test-programs
	@scripts/soak "$(TIME)" "$(SEED)" $(TESTS)

install:
	@$(TOOLS_MAKE) install

series:
	@scripts/setup series
	@packaging/make-series

# This one runs on servers, which should not get the tests' packages.
deb:
	@scripts/setup tools series kernel
	@$(MAKE) tools
	@packaging/make-debs

# What takes too long for "make test": the series, the packages and other kernel configurations.
check-release: setup
	@$(MAKE) test-programs machine
	@TEST_JOBS=1 TEST_TIMEOUT=14400 scripts/run-tests $(or $(TESTS),release/)

clean:
	rm -rf build
