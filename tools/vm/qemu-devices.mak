# SPDX-License-Identifier: GPL-2.0
# The only devices that the test machine's QEMU is built with.
CONFIG_Q35=y
CONFIG_SERIAL_ISA=y
CONFIG_VIRTIO_PCI=y
CONFIG_VIRTIO_9P=y
CONFIG_VIRTIO_SERIAL=y
