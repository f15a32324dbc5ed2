// SPDX-License-Identifier: GPL-2.0
/*
 * The AMD IBS op engine. perf's driver has set up the interrupt; this file owns
 * the op MSRs while the unit is claimed.
 */

#include <linux/delay.h>
#include <linux/hash.h>
#include <linux/memprof.h>
#include <linux/random.h>
#include <asm/perf_event.h>

#include "engine.h"
#include "ibs.h"
#include "ibs_decode.h"
#include "sample.h"
#include "settings.h"

#define MSR_IBS_OP_CTL2		0xc001103e

#define MEAN_RANDOM_COUNT	64
#define LATENCY_STEP		128
#define MAX_LATENCY		(16 * LATENCY_STEP)
#define MAX_LATE_NMIS		4
#define NMI_GRACE_US		5

/* The context whose count is in the hardware. It is all that the NMI trusts. */
static DEFINE_PER_CPU(struct memprof_context *, owner);

/*
 * How many of our NMIs may still arrive and find no sample: one for each stop,
 * and one if somebody else's NMI has made us take a sample early.
 */
static DEFINE_PER_CPU(unsigned int, late_nmis);

/*
 * perf can leave a valid sample behind, and firmware anything. A CPU clears its
 * unit when it first uses it under a claim, which spares the others an IPI.
 */
static DEFINE_PER_CPU(unsigned long, cleared_for);
static unsigned long nr_claims __read_mostly;

static struct ibs_model model __ro_after_init;
static struct ibs_nmi_cost nmi_cost __read_mostly;

static u32 max_period(void)
{
	return model.caps & IBS_CAP_WIDE_COUNT ? WIDE_MAX_PERIOD : NARROW_MAX_PERIOD;
}

static __always_inline void disable(u64 ctl)
{
	if (unlikely(model.errata & MEMPROF_ERRATUM_420))
		write_msr(MSR_AMD64_IBSOPCTL, ctl & (CTL_ENABLE | CTL_COUNT_OPS));
	write_msr(MSR_AMD64_IBSOPCTL, 0);
}

static __always_inline void enable(u64 ctl)
{
	if (unlikely(model.errata & MEMPROF_ERRATUM_718))
		write_msr(MSR_AMD64_IBSOPDATA3, 0);
	write_msr(MSR_AMD64_IBSOPCTL, ctl);
}

/* Where a period starts on average, once the NMI has returned. */
static u32 fresh_count(const struct memprof_context *ctx)
{
	return period_of(ctx->hardware) - ctx->control.period;
}

/* Returns false if the address is the kernel's and the context may not see that. */
static __always_inline bool read_access(struct memprof_record_sample *sample, u32 flags)
{
	u64 data3 = sample->data[2];

	if (data3 & IBS_DATA3_ADDR_VALID) {
		sample->addr = read_msr(MSR_AMD64_IBSDCLINAD);
		sample->flags |= MEMPROF_SAMPLE_ADDR;
		if ((s64)sample->addr < 0 && !(flags & MEMPROF_F_KERNEL))
			return false;
	}
	if (data3 & IBS_DATA3_PHYS_VALID) {
		u64 phys = read_msr(MSR_AMD64_IBSDCPHYSAD) & __PHYSICAL_MASK;

		sample->node = memprof_pfn_node(PHYS_PFN(phys));
		if (flags & MEMPROF_F_PHYS) {
			sample->phys = phys;
			sample->flags |= MEMPROF_SAMPLE_PHYS;
		}
	}
	if (ibs_data2_valid(&model, data3))
		sample->data[1] = ibs_clean_data2(&model, data3, read_msr(MSR_AMD64_IBSOPDATA2));
	ibs_decode_access(&model, sample);
	return true;
}

/* Privilege is judged by the recorded address: the NMI may land anywhere. */
static noinline void read_sample(struct memprof_context *ctx, u64 data3)
{
	struct memprof_record_sample sample;
	u32 flags = ctx->control.flags;
	u64 data;

	sample.ip = read_msr(MSR_AMD64_IBSOPRIP);
	if ((s64)sample.ip < 0 && !(flags & MEMPROF_F_KERNEL))
		goto filtered;

	data = ibs_clean_data(&model, read_msr(MSR_AMD64_IBSOPDATA));
	memprof_begin_sample(&sample, MEMPROF_SAMPLE_IBS | MEMPROF_SAMPLE_IP);
	sample.data[0] = data;
	sample.data[2] = ibs_clean_data3(&model, data3);
	if (unlikely(data & IBS_DATA_RIP_INVALID)) {
		if (!(flags & MEMPROF_F_KERNEL))
			goto filtered;
		sample.ip = 0;
		sample.flags = MEMPROF_SAMPLE_IBS;
	} else if ((s64)sample.ip < 0) {
		sample.flags |= MEMPROF_SAMPLE_KERNEL;
	}
	if (sample.data[2] && !read_access(&sample, flags))
		goto filtered;
	memprof_submit(ctx, &sample);
	return;

filtered:
	ctx->sum.filtered++;
}

/* Most ops are neither loads nor stores, and one MSR tells. */
static __always_inline void take_sample(struct memprof_context *ctx)
{
	if (likely(memprof_wants_current(ctx))) {
		u64 data3 = read_msr(MSR_AMD64_IBSOPDATA3);

		if ((data3 & IBS_DATA3_MEMORY) || ctx->control.keep == MEMPROF_KEEP_ALL) {
			read_sample(ctx, data3);
			return;
		}
	} else {
		ctx->sum.foreign++;
	}
	ctx->sum.filtered++;
}

/* Returns 1 if the NMI was ours. */
int memprof_ibs_nmi(void)
{
	struct memprof_context *ctx = this_cpu_read(owner);
	u64 start = rdtsc(), ctl = ctx ? read_msr(MSR_AMD64_IBSOPCTL) : 0;

	if (unlikely(!(ctl & CTL_VALID))) {
		if (!this_cpu_read(late_nmis))
			return 0;
		this_cpu_dec(late_nmis);
		return 1;
	}

	this_cpu_or(late_nmis, 1);
	take_sample(ctx);
	if (unlikely(!memprof_sample_done(ctx, start - nmi_cost.cycles))) {
		this_cpu_write(owner, NULL);
		ctx->count = fresh_count(ctx);
		disable(ctl);
		return 1;
	}

	/* The hardware's random bits keep a loop from aliasing with the period. */
	ctl = model.caps & IBS_CAP_COUNT_RW ? ctl & CTL_RANDOM_COUNT : 0;
	ctx->count = ctl >> CTL_COUNT_SHIFT;
	enable(ctx->hardware | ctl);
	return 1;
}

static noinline void clear_unit(void)
{
	write_msr(MSR_AMD64_IBSOPCTL, 0);
	if (model.caps & IBS_CAP_CTL2_DISABLE)
		write_msr(MSR_IBS_OP_CTL2, 0);
	this_cpu_write(cleared_for, nr_claims);
}

static void ibs_start(struct memprof_context *ctx)
{
	u64 ctl = ctx->hardware;

	if (unlikely(this_cpu_read(cleared_for) != nr_claims))
		clear_unit();
	if (likely(model.caps & IBS_CAP_COUNT_RW)) {
		ctl |= ctx->count << CTL_COUNT_SHIFT;
	} else {
		/* No count to restore: a random first period still samples brief threads. */
		u32 first = reciprocal_scale(hash_64(rdtsc(), 32), ctx->control.period);

		ctl = (ctl & ~(CTL_PERIOD_LOW | CTL_PERIOD_HIGH)) | ctl_period(max(first, 0x100U));
	}

	/* An NMI between these two finds CTL at 0, which is how every stop leaves it. */
	this_cpu_write(owner, ctx);
	enable(ctl);
}

static void ibs_stop(struct memprof_context *ctx)
{
	u64 ctl;

	if (!this_cpu_read(owner))
		return;
	if (this_cpu_read(late_nmis) < MAX_LATE_NMIS)
		this_cpu_inc(late_nmis);
	/* From here on an NMI is claimed, and neither takes a sample nor re-arms. */
	if (!this_cpu_xchg(owner, NULL))
		return;

	/* The count is undefined once the unit is off, so read it first. */
	ctl = read_msr(MSR_AMD64_IBSOPCTL);
	if (unlikely(ctl & CTL_VALID)) {
		take_sample(ctx);
		ctx->count = fresh_count(ctx);
	} else {
		ctx->count = min_t(u32, (ctl & CTL_COUNT) >> CTL_COUNT_SHIFT,
				   period_of(ctx->hardware) - 1);
	}
	disable(ctl);
}

/* Erratum 1285, on Zen 3 and perhaps elsewhere: a sample with no NMI. */
static bool ibs_stalled(void)
{
	if (!this_cpu_read(owner) || likely(!(read_msr(MSR_AMD64_IBSOPCTL) & CTL_VALID)))
		return false;
	udelay(NMI_GRACE_US);
	return read_msr(MSR_AMD64_IBSOPCTL) & CTL_VALID;
}

static void ibs_prepare(struct memprof_context *ctx)
{
	const struct memprof_control *control = &ctx->control;
	bool ops = !(control->flags & MEMPROF_F_CYCLES);
	bool filters = (control->flags & MEMPROF_F_L3_MISS_ONLY) || control->min_latency;
	u32 period = control->period;

	/*
	 * Make up for what each period loses to its random start and to the NMI's
	 * return. Under a hardware filter, most periods begin without an NMI.
	 */
	if (model.caps & IBS_CAP_COUNT_RW)
		period += MEAN_RANDOM_COUNT + (ops && !filters ? nmi_cost.return_ops : 0);
	period = min(period, max_period());

	ctx->hardware = CTL_ENABLE | ctl_period(period) | (ops ? CTL_COUNT_OPS : 0);
	if (control->flags & MEMPROF_F_L3_MISS_ONLY)
		ctx->hardware |= CTL_L3_MISS_ONLY;
	if (control->min_latency) {
		u64 threshold = control->min_latency / LATENCY_STEP - 1;

		ctx->hardware |= CTL_LATENCY_FILTER | threshold << CTL_LATENCY_SHIFT;
		/* Zen 5's latency filter only works together with the other. */
		if (!(model.caps & IBS_CAP_CTL2_DISABLE))
			ctx->hardware |= CTL_L3_MISS_ONLY;
	}

	/* A random phase gives a thread that runs less than a period its fair chance. */
	ctx->count = fresh_count(ctx) + get_random_u32_below(control->period);
}

static int ibs_check(struct memprof_control *control)
{
	if (control->min_latency % LATENCY_STEP || control->min_latency > MAX_LATENCY)
		return -EINVAL;
	if (!model.caps)
		return -ENODEV;
	if (control->period < READ_ONCE(memprof_min_period) || control->period > max_period())
		return -ERANGE;
	if ((!(control->flags & MEMPROF_F_CYCLES) && !(model.caps & IBS_CAP_OP_COUNTING)) ||
	    ((control->flags & MEMPROF_F_L3_MISS_ONLY) && !(model.caps & IBS_CAP_ZEN4)) ||
	    (control->min_latency && !(model.caps & IBS_CAP_LATENCY_FILTER)))
		return -EOPNOTSUPP;
	control->period = round_down(control->period, 16);
	return 0;
}

/* A credit that is never used would swallow somebody else's NMI, perhaps days later. */
static void ibs_idle(void)
{
	if (!this_cpu_read(owner))
		this_cpu_write(late_nmis, 0);
}

static void ibs_reset_cpu(void)
{
	this_cpu_write(cleared_for, 0);
}

static int ibs_claim(void)
{
	int err = amd_ibs_op_claim();

	if (err)
		return err;
	if (!nr_claims++ && (model.caps & IBS_CAP_COUNT_RW) && (model.caps & IBS_CAP_OP_COUNTING))
		nmi_cost = memprof_ibs_calibrate();
	return 0;
}

static bool ibs_describe(struct memprof_info *info)
{
	if (!model.caps)
		return false;
	info->ibs_caps = model.caps;
	info->errata = model.errata;
	info->min_period = READ_ONCE(memprof_min_period);
	info->max_period = max_period();
	if (model.caps & IBS_CAP_OP_COUNTING)
		info->features |= MEMPROF_HAS_OP_COUNTING;
	if (model.caps & IBS_CAP_ZEN4)
		info->features |= MEMPROF_HAS_L3_MISS_FILTER;
	if (model.caps & IBS_CAP_LATENCY_FILTER)
		info->features |= MEMPROF_HAS_LATENCY_FILTER;
	if (amd_ibs_op_used_by_perf())
		info->busy |= MEMPROF_BUSY_PERF;
	return true;
}

const struct memprof_engine memprof_ibs_engine = {
	.describe = ibs_describe,
	.check = ibs_check,
	.claim = ibs_claim,
	.release = amd_ibs_op_release,
	.prepare = ibs_prepare,
	.start = ibs_start,
	.stop = ibs_stop,
	.stalled = ibs_stalled,
	.idle = ibs_idle,
	.reset_cpu = ibs_reset_cpu,
};

void __init memprof_ibs_init(void)
{
	u32 caps = get_ibs_caps();

	if (!(caps & IBS_CAPS_OPSAM)) {
		pr_info("this processor has no IBS, or hides it\n");
		return;
	}
	ibs_model_init(&model, boot_cpu_data.x86, boot_cpu_data.x86_model, caps);
	pr_info("IBS capabilities %#x, workarounds %#x\n", caps, model.errata);
}
