#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short seeded pass of the fuzzer of unmarshalling.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/fuzz.sh"

fuzz marshal 100000 -max_len=512
finish
