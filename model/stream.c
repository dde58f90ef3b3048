// SPDX-License-Identifier: MIT
/* Decodes the stream that a frame and the latest structure spell, and tracks the selection. */
#include "model/rank.h"

struct stream {
	u64 frame;
	u64 structure;
	unsigned int position;
};

static bool at_data(const struct stream *stream)
{
	return stream->position < DPU_CI_STREAM_SIZE && stream->structure & BIT(stream->position);
}

static u8 take_byte(struct stream *stream)
{
	unsigned int i = stream->position++;

	return i < DPU_CI_FRAME_SIZE ? dpu_ci_byte(stream->frame, i) :
				       dpu_ci_byte(stream->structure, 2 + i - DPU_CI_FRAME_SIZE);
}

/* These are followed by their one byte of data; the others come after theirs. */
static bool takes_next_byte(u8 opcode)
{
	switch (opcode) {
	case DPU_CI_COMMAND_DURATION:
	case DPU_CI_COMMAND_SAMPLING:
	case DPU_CI_SELECT_GROUP:
	case DPU_CI_SELECT_DPU:
	case DPU_CI_JOIN_GROUP:
	case DPU_CI_REPAIR_AB_HIGH ... DPU_CI_REPAIR_CD_LOW:
	case DPU_CI_REPAIR_EVEN_COLUMN:
	case DPU_CI_REPAIR_ODD_COLUMN:
		return true;
	default:
		return false;
	}
}

static bool is_selection(u8 opcode)
{
	return opcode == DPU_CI_SELECT_ALL || opcode == DPU_CI_SELECT_GROUP ||
	       opcode == DPU_CI_SELECT_DPU;
}

static void take_operation(struct stream *stream, struct dpu_operation *operation)
{
	*operation = (struct dpu_operation){ .opcode = DPU_CI_END };
	while (at_data(stream))
		operation->data[operation->size++] = take_byte(stream);
	if (stream->position < DPU_CI_STREAM_SIZE)
		operation->opcode = take_byte(stream);
	if (takes_next_byte(operation->opcode) && at_data(stream)) {
		operation->data[0] = take_byte(stream);
		operation->size = 1;
	}
}

static u8 members_in_group(const struct dpu_model *model, unsigned int ci, u8 group)
{
	u8 members = 0;

	for (unsigned int member = 0; member < DPU_NR_MEMBERS; member++)
		if (model->units[dpu_number(ci, member)].group == group)
			members |= BIT(member);
	return members;
}

static bool operate_on_selected(struct dpu_model *model, unsigned int ci,
				const struct dpu_operation *operation, u32 *payload)
{
	unsigned int member;
	bool decoded = true;

	dpu_for_each_bit(member, model->interfaces[ci].selected) {
		struct dpu_unit *unit = &model->units[dpu_number(ci, member)];

		dpu_unit_lock(unit);
		decoded &= dpu_unit_operate(unit, operation, payload);
		if (dpu_unit_unlock(unit))
			model->started |= BIT_ULL(unit->number);
	}
	return decoded;
}

static bool run_operation(struct dpu_model *model, unsigned int ci,
			  const struct dpu_operation *operation, u32 *payload)
{
	u8 *selected = &model->interfaces[ci].selected;

	if (takes_next_byte(operation->opcode) && operation->size != 1)
		return false;

	switch (operation->opcode) {
	case DPU_CI_NO_RESULT:
		return true;
	case DPU_CI_SELECT_ALL:
		*selected = DPU_ALL_MEMBERS;
		return true;
	case DPU_CI_SELECT_GROUP:
		*selected = members_in_group(model, ci, operation->data[0]);
		return true;
	case DPU_CI_SELECT_DPU:
		*selected = operation->data[0] < DPU_NR_MEMBERS ? BIT(operation->data[0]) : 0;
		return true;
	case DPU_CI_READ_RUNNING:
		*payload |= dpu_members_on(atomic_load(&model->running), ci) & *selected;
		return true;
	case DPU_CI_READ_FAULT_STATE:
		*payload |= dpu_members_on(atomic_load(&model->halted), ci) & *selected;
		return true;
	default:
		return operate_on_selected(model, ci, operation, payload);
	}
}

bool dpu_stream_run(struct dpu_model *model, unsigned int ci, u64 frame, u32 *payload)
{
	struct stream stream = { .frame = frame, .structure = model->interfaces[ci].structure };
	struct dpu_operation operation;
	/* No software for v1B follows a selection with an operation in one stream. */
	bool selects_alone = model->config.strict && model->chip->v1b, selected = false;

	for (;;) {
		take_operation(&stream, &operation);
		if (operation.opcode == DPU_CI_END)
			return true;
		if (selects_alone && selected && operation.opcode != DPU_CI_NO_RESULT)
			return false;
		selected |= is_selection(operation.opcode);
		if (!run_operation(model, ci, &operation, payload))
			return false;
	}
}
