// SPDX-License-Identifier: MIT
/*
 * A context's arrays, and its form as bytes. That form is the vendor's, so that core dumps load:
 * a header, then the fields that fields_of() lists, with no padding.
 */
#include "libdpu-shim/executable/executable.h"

#define MAGIC 0xfabddbaf
#define CHIP_VERSION 18
#define FORMAT_VERSION 3
#define NR_FIELDS 17

/* The size of a memory is 0 if it was not saved. */
struct header {
	u32 magic;
	u32 chip_version;
	u32 format_version;
	u32 reserved;
	u32 nr_threads;
	u32 nr_registers;
	u32 nr_atomic_bits;
	u32 iram_size;
	u32 mram_size;
	u32 wram_size;
};

struct fields {
	struct field {
		void *data;
		size_t size;
		bool boolean;
	} list[NR_FIELDS];
};

static struct header header_of(const struct dpu_context_t *context)
{
	return (struct header){
		.magic = MAGIC,
		.chip_version = CHIP_VERSION,
		.format_version = FORMAT_VERSION,
		.reserved = MAGIC,
		.nr_threads = context->info.nr_threads,
		.nr_registers = context->info.nr_registers,
		.nr_atomic_bits = context->info.nr_atomic_bits,
		.iram_size = context->iram ? context->info.iram_size : 0,
		.mram_size = context->mram ? context->info.mram_size : 0,
		.wram_size = context->wram ? context->info.wram_size : 0,
	};
}

static struct fields fields_of(struct dpu_context_t *context, const struct header *header)
{
	size_t threads = header->nr_threads;

	return (struct fields){ {
		{ context->iram, header->iram_size * sizeof(*context->iram), false },
		{ context->mram, header->mram_size, false },
		{ context->wram, header->wram_size * sizeof(*context->wram), false },
		{ context->registers, threads * header->nr_registers * sizeof(u32), false },
		{ context->pcs, threads * sizeof(*context->pcs), false },
		{ context->atomic_register, header->nr_atomic_bits, true },
		{ context->zero_flags, threads, true },
		{ context->carry_flags, threads, true },
		{ &context->nr_of_running_threads, 1, false },
		{ context->scheduling, threads, false },
		{ &context->bkp_fault, 1, true },
		{ &context->dma_fault, 1, true },
		{ &context->mem_fault, 1, true },
		{ &context->bkp_fault_thread_index, 1, false },
		{ &context->dma_fault_thread_index, 1, false },
		{ &context->mem_fault_thread_index, 1, false },
		{ &context->bkp_fault_id, sizeof(context->bkp_fault_id), false },
	} };
}

static size_t size_of(const struct header *header)
{
	struct fields fields = fields_of(&(struct dpu_context_t){}, header);
	size_t size = sizeof(*header);

	for (size_t i = 0; i < NR_FIELDS; i++)
		size += fields.list[i].size;
	return size;
}

static void *zeroed(bool wanted, size_t count, size_t size, bool *failed)
{
	void *array = wanted ? calloc(count, size) : NULL;

	*failed |= wanted && !array;
	return array;
}

dpu_error_t dpu_context_allocate(struct dpu_context_t *context, unsigned int flags)
{
	size_t threads = context->info.nr_threads;
	bool failed = false;

	context->iram = zeroed(flags & DPU_CHECKPOINT_IRAM, context->info.iram_size,
			       sizeof(*context->iram), &failed);
	context->mram = zeroed(flags & DPU_CHECKPOINT_MRAM, context->info.mram_size, 1, &failed);
	context->wram = zeroed(flags & DPU_CHECKPOINT_WRAM, context->info.wram_size,
			       sizeof(*context->wram), &failed);
	context->registers = zeroed(true, threads * context->info.nr_registers, sizeof(u32),
				    &failed);
	context->pcs = zeroed(true, threads, sizeof(*context->pcs), &failed);
	context->atomic_register = zeroed(true, context->info.nr_atomic_bits, 1, &failed);
	context->zero_flags = zeroed(true, threads, 1, &failed);
	context->carry_flags = zeroed(true, threads, 1, &failed);
	context->scheduling = zeroed(true, threads, 1, &failed);
	if (!failed)
		return DPU_OK;
	dpu_checkpoint_free(context);
	return dpu_out_of_memory();
}

dpu_error_t dpu_checkpoint_free(struct dpu_context_t *context)
{
	void *arrays[] = {
		context->iram,	     context->mram,	   context->wram,
		context->registers,  context->pcs,	   context->atomic_register,
		context->zero_flags, context->carry_flags, context->scheduling,
	};

	for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
		free(arrays[i]);
	*context = (struct dpu_context_t){};
	return DPU_OK;
}

uint32_t dpu_checkpoint_get_serialized_context_size(struct dpu_context_t *context)
{
	struct header header = header_of(context);

	return size_of(&header);
}

dpu_error_t dpu_checkpoint_serialize(struct dpu_context_t *context, uint8_t **bytes, uint32_t *size)
{
	struct header header = header_of(context);
	struct fields fields = fields_of(context, &header);
	u32 needed = size_of(&header);
	u8 *next;

	if (*bytes && *size < needed)
		return dpu_fail(DPU_ERR_INVALID_BUFFER_SIZE,
				"the checkpoint takes %u bytes, and the buffer has %u", needed,
				*size);
	if (!*bytes)
		*bytes = malloc(needed);
	if (!*bytes)
		return dpu_out_of_memory();

	next = mempcpy(*bytes, &header, sizeof(header));
	for (size_t i = 0; i < NR_FIELDS; i++)
		if (fields.list[i].size)
			next = mempcpy(next, fields.list[i].data, fields.list[i].size);
	*size = needed;
	return DPU_OK;
}

static const char *read_header(const u8 *bytes, u32 size, struct header *header)
{
	if (size < sizeof(*header))
		return "it has no header";
	memcpy(header, bytes, sizeof(*header));
	if (header->magic != MAGIC)
		return "it does not start as one";
	if (header->chip_version != CHIP_VERSION || header->format_version != FORMAT_VERSION)
		return "it is of another version";
	if (!header->nr_threads || header->nr_threads > DPU_MAX_THREADS ||
	    header->nr_registers != DPU_NR_REGISTERS || !header->nr_atomic_bits ||
	    header->nr_atomic_bits > DPU_MAX_ATOMIC_BITS || header->iram_size > DPU_MAX_IRAM_SIZE ||
	    header->mram_size > DPU_MRAM_SIZE ||
	    header->wram_size > DPU_MAX_WRAM_SIZE / sizeof(u32))
		return "no DPU has the sizes that it gives";
	return size == size_of(header) ? NULL : "its length is not the one that it gives";
}

static void read_field(const struct field *field, const u8 *bytes)
{
	if (field->boolean)
		for (size_t i = 0; i < field->size; i++)
			((bool *)field->data)[i] = bytes[i];
	else if (field->size)
		memcpy(field->data, bytes, field->size);
}

dpu_error_t dpu_checkpoint_deserialize(const uint8_t *bytes, uint32_t size,
				       struct dpu_context_t *context)
{
	struct header header;
	const char *cause = read_header(bytes, size, &header);
	struct fields fields;
	dpu_error_t error;

	*context = (struct dpu_context_t){};
	if (cause)
		return dpu_fail(DPU_ERR_INVALID_BUFFER_SIZE, "this is not a checkpoint: %s", cause);

	context->info.nr_threads = header.nr_threads;
	context->info.nr_registers = header.nr_registers;
	context->info.nr_atomic_bits = header.nr_atomic_bits;
	context->info.iram_size = header.iram_size;
	context->info.mram_size = header.mram_size;
	context->info.wram_size = header.wram_size;
	error = dpu_context_allocate(context, (header.iram_size ? DPU_CHECKPOINT_IRAM : 0) |
						      (header.mram_size ? DPU_CHECKPOINT_MRAM : 0) |
						      (header.wram_size ? DPU_CHECKPOINT_WRAM : 0));
	if (error)
		return error;

	fields = fields_of(context, &header);
	bytes += sizeof(header);
	for (size_t i = 0; i < NR_FIELDS; bytes += fields.list[i++].size)
		read_field(&fields.list[i], bytes);
	return DPU_OK;
}
