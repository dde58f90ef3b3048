// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "common/dram.h"

/* Refresh has to start with this member. */
#define FIRST_REFRESHED 4

/* Durations in tenths of a nanosecond. */
#define REFRESH_ACTIVATE_TIME 512
#define REFRESH_PRECHARGE_TIME 269
#define REFRESH_MARGIN_TIME 140
#define REFRESH_CYCLE_NS 255

/* For each signal: rise, fall, and the enable and disable counts at divider 2. */
static const u8 waveforms[][4] = {
	{ 0x00, 0x39, 1, 1 }, /* MCBAB */
	{ 0x33, 0x39, 1, 3 }, /* RCYCLKB */
	{ 0x31, 0x00, 2, 3 }, /* WCYCLKB */
	{ 0x31, 0x00, 1, 2 }, /* DWCLKB */
	{ 0x31, 0x08, 2, 4 }, /* DWAEB */
	{ 0x33, 0x39, 1, 3 }, /* DRAPB */
	{ 0x31, 0x39, 3, 4 }, /* DRAOB */
	{ 0x3c, 0x3e, 1, 3 }, /* DWBSB_EN */
};

/* For dividers 2, 3 and 4. */
static const struct {
	u8 access[4];
	u8 sampling[5];
} by_divider[] = {
	{ { 0x09, 0x03, 0x03, 0x0b }, { 1, 1, 1, 1, 2 } },
	{ { 0x0f, 0x05, 0x05, 0x0b }, { 1, 1, 1, 1, 2 } },
	{ { 0x14, 0x07, 0x07, 0x0b }, { 2, 2, 1, 1, 2 } },
};

/* In cycles of half the chip's clock, but @dma_accesses, which is the DMA engine's own unit. */
struct refresh {
	int activate;
	int precharge;
	int total;
	int dma_accesses;
};

static int half_cycles(int fck_mhz, int time)
{
	return DIV_ROUND_UP(time * (fck_mhz / 20), 1000);
}

static struct refresh refresh_timing(int fck_mhz, int divider)
{
	struct refresh refresh = {
		.activate = half_cycles(fck_mhz, REFRESH_ACTIVATE_TIME) - 1,
		.precharge = half_cycles(fck_mhz, REFRESH_PRECHARGE_TIME) - 1,
		.dma_accesses = REFRESH_CYCLE_NS * fck_mhz / (4000 * divider) - 1,
	};

	/* A refresh must fit in the time for which the DMA engine stands aside. */
	while (2 * divider * (refresh.dma_accesses + 1) <=
	       2 * (refresh.activate + refresh.precharge) + 11) {
		refresh.activate--;
		refresh.precharge--;
	}
	refresh.total = 2 * refresh.activate + refresh.precharge + 6 +
			half_cycles(fck_mhz, REFRESH_MARGIN_TIME);
	return refresh;
}

static void write_registers(struct dpu_link *link, u8 address, const u8 *values, size_t count)
{
	for (size_t i = 0; i < count; i++)
		dpu_link_register(link, DPU_REGS_DMA, address + i, values[i]);
}

static void write_dma_timing(struct dpu_link *link, const struct refresh *refresh, int divider)
{
	u64 timing = (u64)(refresh->dma_accesses & 0x7f) << 36 | (u64)(11 - divider) << 32 |
		     0x7c << 22 | 0x76 << 15 | 9 << 10 | 18 << 5;

	for (unsigned int i = 0; i < 6; i++)
		dpu_link_register(link, DPU_REGS_DMA, DPU_DMA_TIMING + i, dpu_ci_byte(timing, i));
	dpu_link_register(link, DPU_REGS_DMA, DPU_DMA_CLOCK_GATING, 0x07);
	dpu_link_apply_registers(link);
}

static void write_wiring(struct dpu_link *link)
{
	const struct dpu_wiring *wiring = &link->wiring;
	const u8 values[] = { wiring->to_cpu >> 8, wiring->to_cpu & 0xff, wiring->to_dpu >> 8,
			      wiring->to_dpu & 0xff, wiring->swap ? 0xff : 0 };

	write_registers(link, DPU_DMA_WIRING, values, sizeof(values));
	dpu_link_apply_registers(link);
}

static void write_waveforms(struct dpu_link *link, const struct refresh *refresh, int divider)
{
	const u8 timing[] = { 2, refresh->activate, refresh->precharge, 2 };
	const u8 control[] = { refresh->total & 0xff, 0x01 | (refresh->total >> 8 & 1) << 7, 0x06 };
	unsigned int slower = divider - 2;

	for (size_t i = 0; i < ARRAY_SIZE(waveforms); i++) {
		const u8 *signal = waveforms[i];
		const u8 values[] = { signal[0], signal[1], signal[2] + slower,
				      signal[3] + slower };

		write_registers(link, DPU_DMA_WAVEFORMS + i * sizeof(values), values,
				sizeof(values));
	}
	write_registers(link, DPU_DMA_ACCESS_TIMING, by_divider[slower].access,
			sizeof(by_divider->access));
	write_registers(link, DPU_DMA_REFRESH_TIMING, timing, sizeof(timing));
	write_registers(link, DPU_DMA_SAMPLING, by_divider[slower].sampling,
			sizeof(by_divider->sampling));
	write_registers(link, DPU_DMA_REFRESH_CONTROL, control, sizeof(control));
}

void dpu_dram_configure(struct dpu_link *link, const struct dpu_clock *clock)
{
	int divider = clock->divider == 3 || clock->divider == 4 ? clock->divider : 2;
	struct refresh refresh = refresh_timing(clock->fck_mhz, divider);

	dpu_link_select(link, DPU_ALL_DPUS);
	write_dma_timing(link, &refresh, divider);
	write_wiring(link);
	write_waveforms(link, &refresh, divider);

	for (unsigned int i = 0; i < DPU_NR_MEMBERS; i++) {
		dpu_link_select_line(link, DPU_ALL_DPUS, (FIRST_REFRESHED + i) % DPU_NR_MEMBERS);
		dpu_link_register(link, DPU_REGS_DMA, DPU_DMA_REFRESH_ENABLE, 1);
		dpu_link_apply_registers(link);
	}
}
