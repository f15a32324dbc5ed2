#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A short seeded pass of the trace fuzzer.
. "$(dirname "$0")/../lib/tap.sh"
. "$TOP/tools/tests/lib/fuzz.sh"

mkdir corpus
mktrace corpus/seed <<'END'
machine nodes=0,2 cpus=4
process pid=100
variable name=table size=4k
note lack=nothing
module id=1 kind=jit
symbol module=1 name=hot addr=0x9000 size=16
map addr=0x100000 size=1M
map addr=0x300000 size=1M prot=rws inode=5 path=/dev/shm/a
map addr=0x400000,0x410000 size=64k path=[heap] n=2
map addr=0x7ff00000 size=64k path=[stack]
map addr=0xf0000 size=2M prot=rwm
touch addr=0x100000,0x300000 node=2 fn=main:3 n=2
alloc addr=0x100000+4000 size=100,5000,300k chain=malloc;make:12;main:4 n=6
alloc addr=0x100010 size=16 pool=rows
fork pid=101
fork pid=100 tid=102
sample n=12 pid=100,101 fn=work:5 addr=0x100000~32k,0x300000,@table sp=0x7ff00100 cpu=0..4 node=0|2
free addr=0x100000+4000 pid=100,101 n=4
remap from=0x100000 old_size=1M addr=0x900000 size=2M
unmap addr=0x900000 size=4k
exec pid=101 comm=next
exit
sample t=2s n=4 ip=0x9000 addr=0x100010 phys=0x5010 ibs1=7 chain=main:4 latency=1..900
END

fuzz trace 3000 -max_len=16384
finish
