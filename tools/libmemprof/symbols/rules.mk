# SPDX-License-Identifier: GPL-2.0
# zlib has the checksum that ties a binary without a build id to its debug file.
TRACE_LIBS += -lz
