// SPDX-License-Identifier: MIT
/* The controller of one MRAM bank: its mux, its set-up and, on v1B, its counters. */
#include "model/rank.h"

#define COUNTER_BYTE_MASK 7
/* The bank is with the DPU, which may not write to it. */
#define MUX_STATUS_HALFWAY 0x01

/* Whether the DRAM has been given timings, waveforms and a refresh. Any values will do. */
static bool is_programmed(const u8 *registers)
{
	return registers[DPU_DMA_TIMING + 4] && registers[DPU_DMA_WAVEFORMS + 1] &&
	       registers[DPU_DMA_ACCESS_TIMING] && registers[DPU_DMA_REFRESH_TIMING] &&
	       registers[DPU_DMA_REFRESH_ENABLE] == 1;
}

/* The host's data crosses the board's wiring, which the DPU's DMA engine must undo. */
static bool knows_wiring(const u8 *registers, const struct dpu_wiring *wiring)
{
	const u8 *maps = registers + DPU_DMA_WIRING;

	return (maps[0] << 8 | maps[1]) == wiring->to_cpu &&
	       (maps[2] << 8 | maps[3]) == wiring->to_dpu && !!maps[4] == wiring->swap;
}

static bool is_with_dpu(const struct dpu_bank *bank)
{
	return bank->registers[DPU_DMA_MUX_BANK] & 1;
}

static void connect_mram(struct dpu_unit *unit)
{
	const u8 *registers = unit->bank.registers;
	struct dpu_model *model = unit->model;
	bool host_works = true, dpu_works = true;
	u64 bit = BIT_ULL(unit->number);

	if (model->config.strict) {
		host_works = is_programmed(registers) && !unit->bank.mux_stuck;
		dpu_works = host_works && knows_wiring(registers, &model->wiring);
	}
	if (model->config.dead_dpus & bit)
		dpu_works = false;

	dpu_core_connect_mram(unit->core, dpu_works && is_with_dpu(&unit->bank));
	if (host_works && !is_with_dpu(&unit->bank))
		atomic_fetch_or(&model->host_mrams, bit);
	else
		atomic_fetch_and(&model->host_mrams, ~bit);
}

/* The model has no rows and no refresh, so those events never happen. */
static u64 event_total(const struct dpu_unit *unit, unsigned int counter)
{
	struct dpu_core_counts counts;

	dpu_core_counts(unit->core, &counts);
	switch (unit->bank.registers[DPU_DMA_COUNTER_EVENT + counter]) {
	case BIT(DPU_BANK_LDMA):
		return counts.mram_reads;
	case BIT(DPU_BANK_SDMA):
		return counts.mram_writes;
	case BIT(DPU_BANK_READS):
		return counts.mram_read_bytes / sizeof(u64);
	case BIT(DPU_BANK_WRITES):
		return counts.mram_write_bytes / sizeof(u64);
	case BIT(DPU_BANK_CYCLES):
		return counts.cycles * unit->model->config.clock.divider / 2;
	default:
		return 0;
	}
}

static u64 counter_value(const struct dpu_unit *unit, unsigned int index)
{
	const struct dpu_bank_counter *counter = &unit->bank.counters[index];

	return counter->counting ? event_total(unit, index) - counter->start : counter->frozen;
}

static void stop_counters(struct dpu_unit *unit, u8 which)
{
	unsigned int index;

	dpu_for_each_bit(index, which & 3)
		unit->bank.counters[index] =
			(struct dpu_bank_counter){ .frozen = counter_value(unit, index) };
}

static void start_counter(struct dpu_unit *unit, unsigned int index)
{
	unit->bank.counters[index] = (struct dpu_bank_counter){
		.counting = unit->model->chip->v1b && unit->bank.registers[DPU_DMA_COUNTERS_ENABLE],
		.start = event_total(unit, index),
	};
}

static void follow_setup(struct dpu_unit *unit, u8 address)
{
	struct dpu_bank *bank = &unit->bank;

	if (address == DPU_DMA_TIMING)
		bank->setup |= DPU_SETUP_DMA;
	else if (address == DPU_DMA_REFRESH_ENABLE)
		bank->setup |= DPU_SETUP_REFRESH;
	else if (address == DPU_DMA_MUX_BANK && unit->model->config.strict)
		bank->mux_stuck |= bank->setup != DPU_SETUP_ALL;
}

void dpu_bank_write(struct dpu_unit *unit, u8 address, u8 value)
{
	follow_setup(unit, address);
	unit->bank.registers[address] = value;
	switch (address) {
	case DPU_DMA_COUNTERS_ENABLE:
		stop_counters(unit, value ? 0 : 3);
		break;
	case DPU_DMA_COUNTERS_STOP:
		stop_counters(unit, value);
		break;
	case DPU_DMA_COUNTER_EVENT:
	case DPU_DMA_COUNTER_EVENT + 1:
		start_counter(unit, address - DPU_DMA_COUNTER_EVENT);
		break;
	default:
		connect_mram(unit);
	}
}

static u8 counter_byte(const struct dpu_unit *unit)
{
	u8 select = unit->bank.registers[DPU_DMA_COUNTERS_SELECT];
	u64 both = counter_value(unit, 0);

	if (!(select & DPU_COUNTERS_64_BIT))
		both = (both & U32_MAX) | counter_value(unit, 1) << 32;
	return dpu_ci_byte(both, select & COUNTER_BYTE_MASK);
}

u8 dpu_bank_read(struct dpu_unit *unit)
{
	switch (unit->bank.registers[DPU_DMA_READ_SELECT]) {
	case DPU_DMA_READ_MUX:
		if (unit->bank.mux_stuck)
			return MUX_STATUS_HALFWAY;
		return is_with_dpu(&unit->bank) ? DPU_MUX_STATUS_DPU : DPU_MUX_STATUS_HOST;
	case DPU_DMA_READ_COUNTER:
		return counter_byte(unit);
	default:
		return 0;
	}
}
