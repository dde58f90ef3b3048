// SPDX-License-Identifier: MIT
/* Loading: an executable is checked against every rank of the set before any is written. */
#include "libdpu-shim/api/transfer.h"
#include "libdpu-shim/debug/debug.h"
#include "libdpu-shim/executable/executable.h"

struct load {
	struct dpu_program_t *program;
	struct dpu_image image;
};

static struct dpu_range clock_range(const struct dpu_program_t *program)
{
	return dpu_range_at(dpu_program_details(program)->clock_address, sizeof(u32));
}

static dpu_error_t check_chip(const struct dpu_program_t *program, const struct dpu_rank_t *rank)
{
	const struct dpu_chip *chip = dpu_program_details(program)->chip;
	char advice[32] = "build it again for that chip";

	if (chip->v1b == rank->chip->v1b)
		return DPU_OK;
	if (rank->transport->backend->any_chip)
		sprintf(advice, "put chipId=%s in the profile", chip->v1b ? "0x42" : "0x2");
	return dpu_fail(DPU_ERR_INTERNAL, "%s was built for %s, but rank %u is %s: %s",
			dpu_program_name(program), chip->name, dpu_rank_number(rank),
			rank->chip->name, advice);
}

static dpu_error_t check_load(const struct load *load, struct dpu_set_t set)
{
	const struct dpu_program_details *details = dpu_program_details(load->program);
	const char *name = dpu_program_name(load->program);
	u32 nr_tasklets = details->layout.nr_tasklets;
	dpu_error_t error = DPU_OK;

	for (u32 i = 0; i < dpu_set_nr_ranks(set) && !error; i++)
		error = check_chip(load->program, dpu_set_rank(set, i));
	if (error)
		return error;

	if (!nr_tasklets)
		return dpu_fail(DPU_ERR_TOO_MANY_TASKLETS, "%s does not define NR_TASKLETS", name);
	if (nr_tasklets > details->chip->nr_threads)
		return dpu_fail(DPU_ERR_TOO_MANY_TASKLETS,
				"%s has %u tasklets, and a %s DPU runs %u", name, nr_tasklets,
				details->chip->name, details->chip->nr_threads);

	if (details->clock_address != DPU_NO_ADDRESS &&
	    dpu_range_check(details->chip, clock_range(load->program)))
		return dpu_invalid_executable(load->program,
					      "CLOCKS_PER_SEC is not a word of WRAM");

	if (!load->image.context.registers)
		return DPU_OK;
	if (set.kind != DPU_SET_DPU)
		return dpu_fail(DPU_ERR_INVALID_DPU_SET, "%s is a core dump, of a single DPU",
				name);
	return dpu_context_check(&load->image.context, details->chip, DPU_CHECKPOINT_INTERNAL);
}

static dpu_error_t write_segment(struct dpu_rank_t *rank, u64 dpus,
				 const struct dpu_segment *segment)
{
	struct dpu_range data = segment->range, zeros = segment->range;
	dpu_error_t error = DPU_OK;

	data.size = segment->data_size;
	zeros.offset += data.size;
	zeros.size -= data.size;
	if (data.size)
		error = dpu_rank_broadcast(rank, dpus, data, segment->data);
	if (zeros.size && !error)
		error = dpu_rank_broadcast(rank, dpus, zeros, NULL);
	return error;
}

static dpu_error_t write_image(struct dpu_rank_t *rank, u64 dpus, const struct dpu_image *image)
{
	/* MRAM goes first, since it alone can be busy. */
	static const enum dpu_memory order[] = { DPU_MEMORY_MRAM, DPU_MEMORY_IRAM,
						 DPU_MEMORY_WRAM };
	dpu_error_t error = DPU_OK;

	for (size_t memory = 0; memory < ARRAY_SIZE(order); memory++)
		for (size_t i = 0; i < image->nr_segments && !error; i++)
			if (image->segments[i].range.memory == order[memory])
				error = write_segment(rank, dpus, &image->segments[i]);
	return error;
}

static dpu_error_t load_dpus(struct dpu_rank_t *rank, u64 dpus, const struct load *load)
{
	u32 hertz = (u64)rank->clock.fck_mhz * 1000000 / rank->clock.divider;
	dpu_error_t error = write_image(rank, dpus, &load->image);
	unsigned int number;

	if (!error && dpu_program_details(load->program)->clock_address != DPU_NO_ADDRESS)
		error = dpu_rank_broadcast(rank, dpus, clock_range(load->program), &hertz);
	if (error)
		return error;

	dpu_for_each_bit(number, dpus) {
		struct dpu_t *dpu = &rank->dpus[number];

		dpu_take_program_ref(load->program);
		dpu_free_program(dpu->program);
		dpu->program = load->program;
		dpu_watch_loaded(dpu);
	}
	dpu_compare_programs(rank);
	return DPU_OK;
}

static dpu_error_t load_rank(const struct dpu_task *task)
{
	return load_dpus(task->rank, task->dpus, task->args);
}

static dpu_error_t load_one(struct dpu_t *dpu, const struct load *load)
{
	dpu_error_t error;

	dpu_lock_rank(dpu->rank);
	error = load_dpus(dpu->rank, BIT_ULL(dpu->number), load);
	if (!error && load->image.context.registers)
		error = dpu_context_write(dpu, &load->image.context, DPU_CHECKPOINT_INTERNAL,
					  false);
	return dpu_leave(dpu->rank, error);
}

static dpu_error_t load_from(struct dpu_set_t set, const struct dpu_source *source,
			     struct dpu_program_t **program)
{
	struct load load;
	const struct dpu_job job = {
		.kind = DPU_JOB_LOAD,
		.flags = DPU_JOB_HEAVY,
		.run = load_rank,
		.args = &load,
	};
	dpu_error_t error = dpu_set_check(set);

	if (error)
		return error;
	load.program = calloc(1, sizeof(*load.program));
	if (!load.program)
		return dpu_out_of_memory();
	dpu_take_program_ref(load.program);

	error = dpu_executable_read(source, DPU_MRAM_SIZE, load.program, &load.image);
	if (!error)
		error = check_load(&load, set);
	if (!error && set.kind == DPU_SET_DPU)
		error = load_one(set.dpu, &load);
	else if (!error)
		error = dpu_job_submit(set, &job);
	if (!error && program)
		*program = load.program;

	dpu_image_clear(&load.image);
	dpu_free_program(load.program);
	return error;
}

dpu_error_t dpu_load(struct dpu_set_t set, const char *path, struct dpu_program_t **program)
{
	return load_from(set, &(struct dpu_source){ .path = path }, program);
}

dpu_error_t dpu_load_from_memory(struct dpu_set_t set, uint8_t *bytes, size_t size,
				 struct dpu_program_t **program)
{
	return load_from(set, &(struct dpu_source){ NULL, bytes, size }, program);
}

dpu_error_t dpu_load_from_incbin(struct dpu_set_t set, struct dpu_incbin_t *embedded,
				 struct dpu_program_t **program)
{
	const struct dpu_source source = { embedded->path, embedded->buffer, embedded->size };

	return load_from(set, &source, program);
}
