#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The HTML report, as Chromium shows it.
# Functions are called through trace(), and what is in single quotes is for the browser.
# shellcheck disable=SC2016,SC2317
# shellcheck source=tools/tests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=tools/tests/lib/verdict.sh
. "$TOP/tools/tests/lib/verdict.sh"

# browse PAGE: runs the script on standard input after the page's own, and prints what it says.
browse() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
		--disable-background-networking --disable-component-update --disable-dev-shm-usage)

	[ "$(id -u)" = 0 ] && flags+=(--no-sandbox)
	{
		cat "$1"
		echo '<script>const said = [], all = query => [...document.querySelectorAll(query)];'
		echo 'const say = (key, ...values) => said.push(`said ${key}: ${values.join(" ")}`);'
		cat
		printf '%s\n' 'document.documentElement.textContent = `\n${said.join("\n")}\n`;</script>'
	} >probe.html
	HOME=$PWD timeout 300 chromium "${flags[@]}" --user-data-dir="$PWD/profile" \
		--dump-dom "file://$PWD/probe.html" 2>browser.log
}

said() {
	sed -n "s/^said $1: //p" <<<"$answers"
}

HOSTILE='</title></script><img src=x onerror=document.title=1>\"&amp;\x1b\xff'
FIRST="addr=0x7f1000000000~8M" SECOND="addr=0x7f2000000000~8M" THIRD="addr=0x7f3000000000~8M"
trace t "begin command=\"$HOSTILE\"" "comm tid=101 comm=\"$HOSTILE\"" \
	"alloc addr=0x7f1000000000 size=8M chain=handed" \
	"alloc addr=0x7f2000000000 size=8M chain=turns" \
	"alloc addr=0x7f3000000000 size=8M chain=shared" \
	"alloc addr=$BLOCK size=8M pool=\"$HOSTILE\"" \
	"sample $FIRST $FROM_0 op=store n=500" "sample $FIRST $FROM_1 n=9000" \
	"sample $SECOND $FROM_0 n=2000" "sample $SECOND $FROM_1 n=2000" \
	"sample $SECOND $FROM_0 n=2000" "sample $SECOND $FROM_1 n=2000" \
	"sample $THIRD $FROM_BOTH n=4000" "sample $ANYWHERE $FROM_1 n=900"
check "a page is written" memprofctl report -i t --format html --by level -o page.html
check "it is UTF-8" iconv -f utf-8 -t utf-8 -o /dev/null page.html
answers=$(browse page.html <<'SCRIPT'
say('verdicts', ...all('article.fault h3').slice(0, 3).map(h => h.textContent));
say('sections', ...all('h2').map(h => h.textContent + ';'));
say('foreign', all('img, [src], [href], [onerror]').length, all('script').length,
	performance.getEntriesByType('resource').length);
say('hostile', all('article.fault h3')[3].textContent);

const cells = all('.heat')[0].querySelectorAll('td');
say('heat', ...[...cells].map(cell => cell.title),
	new Set([...cells].map(cell => getComputedStyle(cell).backgroundColor)).size);

const table = all('.sortable')[0], heads = [...table.tHead.rows[0].cells];
const column = heads.findIndex(head => head.textContent.trim() == 'Samples');
const values = () => [...table.tBodies].map(body => body.rows[0].cells[column].dataset.value);
heads[column].querySelector('button').click();
say('down', ...values());
heads[column].querySelector('button').click();
say('up', ...values());

// From left to right, how often the colour of a plot changes, in 40 strips.
const strips = svg => {
	const colours = Array.from({ length: 40 }, () => new Set());

	for (const path of svg.querySelectorAll('path.lane'))
		for (const [, x] of path.getAttribute('d').matchAll(/M(\d+)/g))
			colours[Math.floor((x - 76) / 949 * 40)].add(getComputedStyle(path).stroke);
	const pure = colours.filter(set => set.size == 1).map(set => [...set][0]);

	return pure.filter((colour, i) => colour != pure[i - 1]).length;
};
say('bands', ...all('svg').slice(0, 3).map(strips));
const stroke = () => getComputedStyle(all('path.remote')[0]).stroke, before = stroke();
all('label[for=by-place]')[0].click();
say('locality', before != stroke(), stroke());
SCRIPT
)
equal "the verdicts" \
	"handed#1: remote-after-allocation turns#2: alternating shared#3: concurrent-read-mostly" \
	"$(said verdicts)"
equal "the tables" "Verdicts; By object; By site; By level; By function; By thread;" \
	"$(said sections)"
equal "nothing is loaded, and no name became an element" "0 2 0" "$(said foreign)"
matches "a hostile name stays text" '&lt;img src=x onerror=document.title=1&gt;"&amp;amp;\\x1b\\xff' \
	"$(said hostile)"
equal "the heat map" "6500 samples 0 samples 15900 samples 0 samples 3" "$(said heat)"
equal "a click sorts by number" "9500 8000 4000 900" "$(said down)"
equal "another reverses it" "900 4000 8000 9500" "$(said up)"
equal "the patterns show as 2, 4 and no bands of one colour" "2 4 0" "$(said bands)"
equal "the colours switch to locality" "true rgb(213, 94, 0)" "$(said locality)"

crowd() {
	local name

	name=$(printf '<%.0s' {1..3000})
	echo "machine nodes=$(seq -s, 0 99) cpus=100"
	echo "process pid=100"
	for ((i = 100; i < 400; i++)); do
		echo "comm tid=$i comm=\"$name\""
		echo "alloc addr=0x7f${i}0000000 size=8M pool=\"$i$name\""
		echo "sample addr=0x7f${i}0000000~8M tid=$i cpu=1 node=0 n=$((i < 112 ? 10000 : 300))" \
			"op=store"
	done
}
trace crowd crowd
between "long names and many nodes stay under 5 MB" 100000 5000000 \
	"$(memprofctl report -i crowd --format html --limit 0 | wc -c)"
trace empty begin
matches "an empty trace gives a page with a warning" "too few samples" \
	"$(memprofctl report -i empty --format html)"

finish
