#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# How often the timer engine finds an address in real programs, and whether it agrees with IBS.
# shellcheck source=rows.sh
. "$(dirname "$0")/rows.sh"

PATH=$BUILD/examples:$PATH
examples=(remote-after-allocation alternating concurrent-read-mostly concurrent-written
	false-sharing matrices healthy)
# "make setup" leaves PostgreSQL out, since its package starts a server.
postgres=$(find /usr/lib/postgresql -name pg_ctl -printf '%h\n' 2>/dev/null | sort -V | tail -n 1) || :
declare -p examples postgres >settings

cat >script.sh <<'END'
. ./settings
[ ! -d /usr/lib/debug ] || mount -t tmpfs none /usr/lib/debug
echo 40000 >/sys/kernel/memprof/min_timer_period
ticks() {
	memprofctl stat --engine timer -c 100000 --format json -o "$1.json" -- "${@:2}" >/dev/null
}
ticks sysbench sysbench memory --memory-block-size=1M --memory-total-size=1G run
ticks cache_bench cache_bench -threads=1 -ops_per_thread=50000 -cache_size=$((16 << 20))
if [ "$postgres" ]; then
	as_user=(setpriv --reuid 65534 --regid 65534 --clear-groups env -C /tmp)
	"${as_user[@]}" "$postgres/initdb" -N --no-locale -D /tmp/db >/dev/null 2>&1
	ticks PostgreSQL "${as_user[@]}" "$postgres/postgres" --single -F -D /tmp/db \
		-c log_checkpoints=off postgres <<-SQL
		create table t as select g, md5(g::text) as h from generate_series(1, 50000) g
		create index on t (h)
		select count(distinct a.h) from t a join t b using (g)
	SQL
fi
for example in "${examples[@]}"; do
	memprofctl record -q --all-user -c 2048 -o "$example.ibs" -- "$example"
	memprofctl record -q --engine timer -c 40000 -o "$example.timer" -- "$example"
done
END
"$TOP/tools/vm/run" --icount -- bash -e script.sh

# resolved WHAT <JSON: at most 20% may give no address.
resolved() {
	local share

	share=$(jq -s 'map(.summary.unresolved_percent) | max')
	row "Ticks with no address, of 100: $1" "$share" 100 0.2
}

for program in sysbench cache_bench ${postgres:+PostgreSQL}; do
	resolved "$program" <"$program.json"
done
[ "$postgres" ] || echo "PostgreSQL was not measured: install postgresql"
for example in "${examples[@]}"; do
	memprofctl report -i "$example.timer" --by cpu --format json
done | resolved "the worst example"

# leader TRACE: the site and pattern of the object with the most samples, and its share of them.
leader() {
	memprofctl report -i "$1" --by object --order samples --format json |
		jq -r '"\(.rows[0].site):\(.rows[0].pattern) \(100 * .rows[0].samples / .summary.samples)"'
}

for example in "${examples[@]}"; do
	read -r ours our_share < <(leader "$example.timer")
	read -r peer peer_share < <(leader "$example.ibs")
	row "Leading object's share, %: $example" "$our_share" "$peer_share"
	[ "$ours" = "$peer" ] || echo "  MISSED: the timer gives $ours, and IBS $peer"
done
