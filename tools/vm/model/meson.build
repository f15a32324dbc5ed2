# SPDX-License-Identifier: GPL-2.0
i386_softmmu_ss.add(files(
  'access.c',
  'caches.c',
  'device.c',
  'hostile.c',
  'msr.c',
  'opcode.c',
  'sample.c',
  'translate.c',
  'unit.c',
  'withheld.c',
))
