// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <lzo/lzo1x.h>
#include <unistd.h>

#include "import/bounds.h"
#include "import/lzop.h"
#include "util/io.h"

#define FLAG_ADLER		BIT(0)
#define FLAG_PACKED_ADLER	BIT(1)
#define FLAG_EXTRA_FIELD	BIT(6)
#define FLAG_CRC		BIT(8)
#define FLAG_PACKED_CRC		BIT(9)
#define FLAG_FILTER		BIT(11)
#define PACKED_SUMS		(FLAG_PACKED_ADLER | FLAG_PACKED_CRC)

#define FIRST_VERSION	0x0940		/* of 1997: the header has been the same since */
#define LAST_LZO1X	3		/* of the methods */
#define CUT_SHORT	"it is cut short"

struct lzop {
	struct input *input;
	bool cut;
	u32 flags;
	struct bytes block;
	u64 unpacked;
};

static u32 take_number(struct lzop *lzop, size_t size)
{
	const u8 *bytes = input_take(lzop->input, size);
	u32 value = 0;

	lzop->cut |= !bytes;
	for (size_t i = 0; bytes && i < size; i++)
		value = value << 8 | bytes[i];
	return value;
}

static void skip(struct lzop *lzop, u64 size)
{
	lzop->cut |= !input_skip(lzop->input, size);
}

/* These return NULL, or what is wrong. */
static const char *read_header(struct lzop *lzop)
{
	const u8 *magic = input_take(lzop->input, sizeof(LZOP_MAGIC) - 1);
	u32 version, method;

	if (!magic || memcmp(magic, LZOP_MAGIC, sizeof(LZOP_MAGIC) - 1))
		return "something else follows its end";
	version = take_number(lzop, 2);
	skip(lzop, 4);			/* the library's version, and the one needed */
	method = take_number(lzop, 1);
	skip(lzop, 1);			/* the level */
	lzop->flags = take_number(lzop, 4);
	skip(lzop, 12);			/* the mode and the time */
	skip(lzop, take_number(lzop, 1) + 4);	/* the name and a checksum */
	if (lzop->flags & FLAG_EXTRA_FIELD)
		skip(lzop, take_number(lzop, 4) + 4ULL);
	if (lzop->cut)
		return CUT_SHORT;
	if (version < FIRST_VERSION || !method || method > LAST_LZO1X || lzop->flags & FLAG_FILTER)
		return "it uses an unknown method or a filter";
	return NULL;
}

/* Leaves the block empty at the end of a member. */
static const char *read_block(struct lzop *lzop)
{
	u32 size = take_number(lzop, 4), packed_size, adler = 0, crc = 0;
	lzo_uint got = size;
	const u8 *packed;

	lzop->block.count = 0;
	if (!size)
		return lzop->cut ? CUT_SHORT : NULL;
	packed_size = take_number(lzop, 4);
	if (size > IMPORT_MAX_LZOP_BLOCK || packed_size > size)
		return "a block claims more than the limit of 16 MiB, or than it holds";
	if (lzop->flags & FLAG_ADLER)
		adler = take_number(lzop, 4);
	if (lzop->flags & FLAG_CRC)
		crc = take_number(lzop, 4);
	if (packed_size < size)
		skip(lzop, 4 * __builtin_popcount(lzop->flags & PACKED_SUMS));
	packed = input_take(lzop->input, packed_size);
	if (!packed || lzop->cut)
		return CUT_SHORT;
	lzop->unpacked += size;
	if (lzop->unpacked > IMPORT_FREE_GROWTH + lzop->input->offset * IMPORT_MAX_LZOP_GROWTH)
		return "it decompresses to over 100 times its size";

	vec_extend(&lzop->block, size);
	if (packed_size == size)
		memcpy(lzop->block.items, packed, size);
	else if (lzo1x_decompress_safe(packed, packed_size, lzop->block.items, &got, NULL) ||
		 got != size)
		return "a block does not decompress";
	if ((lzop->flags & FLAG_ADLER && adler != lzo_adler32(1, lzop->block.items, size)) ||
	    (lzop->flags & FLAG_CRC && crc != lzo_crc32(0, lzop->block.items, size)))
		return "a block has the wrong checksum";
	return NULL;
}

int lzop_unpack(struct input *input, const char *path, struct error *error)
{
	struct lzop lzop = { input };
	const char *wrong = lzo_init() ? "the LZO library does not start" : NULL;
	int fd = create_nameless_file(), status = fd < 0;

	/* Members may follow each other, as "lzop -c >>" leaves them. */
	while (!wrong && !status && input_left(input)) {
		wrong = read_header(&lzop);
		while (!wrong && !status) {
			wrong = read_block(&lzop);
			if (wrong || !lzop.block.count)
				break;
			status = write_all(fd, lzop.block.items, lzop.block.count);
		}
	}
	if (wrong)
		error_set(error, "%s is damaged at byte %llu: %s; copy it again, or try lzop -d",
			  path, input->offset, wrong);
	else if (status)
		error_errno(error, "cannot unpack %s to a temporary file in $TMPDIR", path);
	vec_free(&lzop.block);
	if (!wrong && !status)
		return fd;
	if (fd >= 0)
		close(fd);
	return -1;
}
