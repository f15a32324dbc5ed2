#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Global mode while thousands of processes come and go, which takes the emulator over a minute.
MEMPROF_FORKS=2000 exec "$(dirname "$0")/../guest/record-targets.sh"
