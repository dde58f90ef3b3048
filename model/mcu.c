// SPDX-License-Identifier: MIT
/* The microcontroller of a DIMM that has one rank. It answers what the drivers ask. */
#include <stdio.h>

#include "model/rank.h"

#define EC_VERSION 3
#define EC_HEADER_SIZE 8
#define MAX_DATA (DPU_MCU_MAX_MESSAGE - EC_HEADER_SIZE)
#define BUILD_INFO "drdimm_v2.0.0-emulated"
#define LARGEST_DIVIDER 8
#define NAME_OF_DEVICE 1

enum ec_result {
	EC_SUCCESS = 0,
	EC_INVALID_COMMAND = 1,
	EC_INVALID_PARAMETER = 3,
	EC_INVALID_CHECKSUM = 7,
	EC_INVALID_HEADER = 12,
};

struct request {
	u8 version;
	u8 checksum;
	u16 command;
	u16 command_version;
	u16 size;
	u32 arguments[MAX_DATA / sizeof(u32)];
};

struct response {
	u8 version;
	u8 checksum;
	u16 result;
	u16 size;
	u16 reserved;
	u8 data[MAX_DATA];
};

static u8 sum_of(const void *message, size_t size)
{
	u8 sum = 0;

	for (size_t i = 0; i < size; i++)
		sum += ((const u8 *)message)[i];
	return sum;
}

static enum ec_result reply(struct response *response, const void *data, size_t size)
{
	memcpy(response->data, data, size);
	response->size = size;
	return EC_SUCCESS;
}

/* A real VPD has both kinds of entry, so odd members need a repair and even ones are disabled. */
static struct dpu_vpd_rank defects(const struct dpu_model *model)
{
	return (struct dpu_vpd_rank){
		.disabled = model->config.dead_dpus & dpu_lines(0x55),
		.wram_repaired = model->config.dead_dpus & dpu_lines(0xaa),
	};
}

static enum ec_result read_flash(const struct dpu_model *model, u32 offset, u32 size,
				 struct response *response)
{
	struct dpu_vpd_header header = {
		.magic = DPU_VPD_MAGIC,
		.version = DPU_VPD_VERSION,
		.size = sizeof(header),
		/* The vendor's tools leave this at 0. */
		.nr_ranks = !model->config.strict,
		.ranks = { defects(model) },
	};
	u8 vpd[DPU_VPD_MAX_SIZE];
	unsigned int dpu;

	offset -= DPU_VPD_FLASH_OFFSET;
	if (size > MAX_DATA || offset > sizeof(vpd) - size)
		return EC_INVALID_PARAMETER;

	memset(vpd, 0xff, sizeof(vpd));
	dpu_for_each_bit(dpu, header.ranks[0].wram_repaired) {
		const struct dpu_vpd_repair repair = {
			.wram = 1,
			.ci = dpu_ci_of(dpu),
			.member = dpu_member_of(dpu),
			.bad_bits = 1,
		};

		memcpy(vpd + sizeof(header) + header.nr_repairs++ * sizeof(repair), &repair,
		       sizeof(repair));
	}
	if (model->condition.vpd == DPU_MODEL_VPD_UNTESTED)
		header.nr_repairs = DPU_VPD_NEVER_TESTED;
	if (model->condition.vpd != DPU_MODEL_VPD_DAMAGED)
		memcpy(vpd, &header, sizeof(header));
	return reply(response, vpd + offset, size);
}

static enum ec_result report_clock(const struct dpu_clock *clock, struct response *response)
{
	const struct {
		u16 current, minimum, maximum;
		u8 smallest_divider, largest_divider;
	} data = { clock->fck_mhz, clock->fck_mhz, clock->fck_mhz, clock->divider,
		   LARGEST_DIVIDER };

	return reply(response, &data, sizeof(data));
}

static enum ec_result report_rank(const struct dpu_model *model, struct response *response)
{
	struct {
		u8 index, count, pad[6];
		struct dpu_vpd_rank defects;
	} data = { .count = 1, .defects = defects(model) };

	/* The vendor's software never looks at these, so nobody knows that they are kept right. */
	if (model->config.strict)
		memset(&data.defects, 0xff, sizeof(data.defects));
	return reply(response, &data, sizeof(data));
}

static enum ec_result report_identity(const struct dpu_model *model, struct response *response)
{
	struct {
		char part_number[20], serial[10], device_name[32], label[16];
	} data = { .part_number = "EMULATED-DIMM" };

	memcpy(data.device_name, model->mcu.device_name, sizeof(data.device_name));
	snprintf(data.serial, sizeof(data.serial), "%08X", model->config.serial);
	return reply(response, &data, sizeof(data));
}

/* The vendor's driver gives up on a DIMM that does not take the name of its node. */
static enum ec_result set_name(struct dpu_mcu *mcu, const struct request *request)
{
	const u8 *data = (const u8 *)request->arguments;

	if (data[0] != NAME_OF_DEVICE)
		return EC_INVALID_PARAMETER;
	memcpy(mcu->device_name, data + 1, sizeof(mcu->device_name) - 1);
	return EC_SUCCESS;
}

static enum ec_result serve(struct dpu_model *model, struct response *response)
{
	struct dpu_mcu *mcu = &model->mcu;
	struct request request = {};

	memcpy(&request, mcu->request, mcu->request_size);
	if (request.version != EC_VERSION ||
	    EC_HEADER_SIZE + (size_t)request.size != mcu->request_size)
		return EC_INVALID_HEADER;
	if (sum_of(&request, mcu->request_size))
		return EC_INVALID_CHECKSUM;

	switch (request.command) {
	case DPU_MCU_BUILD_INFO:
		return reply(response, BUILD_INFO, sizeof(BUILD_INFO));
	case DPU_MCU_FLASH_READ:
		return read_flash(model, request.arguments[0], request.arguments[1], response);
	case DPU_MCU_CLOCK:
		/* Anything but 0 would set the clock. */
		if (request.arguments[0])
			return EC_INVALID_PARAMETER;
		return report_clock(&model->config.clock, response);
	case DPU_MCU_LED:
		return request.size ? EC_SUCCESS : EC_INVALID_PARAMETER;
	case DPU_MCU_RANK:
		return report_rank(model, response);
	case DPU_MCU_IDENTITY:
		return report_identity(model, response);
	case DPU_MCU_SET_NAME:
		return set_name(mcu, &request);
	default:
		return EC_INVALID_COMMAND;
	}
}

static void prepare_response(struct dpu_model *model)
{
	struct response response = { .version = EC_VERSION };
	struct dpu_mcu *mcu = &model->mcu;

	response.result = serve(model, &response);
	mcu->response_size = EC_HEADER_SIZE + response.size;
	response.checksum = -sum_of(&response, mcu->response_size);
	memcpy(mcu->response, &response, mcu->response_size);
	mcu->response_sent = 0;
	mcu->request_size = 0;
}

static void next_chunk(struct dpu_mcu *mcu, struct dpu_mcu_chunk *chunk)
{
	chunk->size = min_t(size_t, mcu->response_size - mcu->response_sent, DPU_MCU_CHUNK_SIZE);
	memcpy(chunk->data, mcu->response + mcu->response_sent, chunk->size);
	mcu->response_sent += chunk->size;
	mcu->responding = chunk->size == DPU_MCU_CHUNK_SIZE;
}

bool dpu_mcu_receive(struct dpu_model *model, u64 words[DPU_NR_CIS])
{
	struct dpu_mcu *mcu = &model->mcu;
	struct dpu_mcu_chunk chunk;

	if (!dpu_mcu_unpack(&chunk, words) || !chunk.from_host)
		return false;

	if (chunk.size == DPU_MCU_ACK) {
		/* The vendor's driver does not put the message's id in these. */
		if (!mcu->responding)
			return false;
		chunk.id = mcu->id;
		next_chunk(mcu, &chunk);
	} else {
		/* A new id abandons the message before it, and so does one that is too long. */
		if (chunk.id != mcu->id || mcu->request_size + chunk.size > sizeof(mcu->request))
			mcu->request_size = 0;
		mcu->id = chunk.id;
		mcu->responding = false;
		memcpy(mcu->request + mcu->request_size, chunk.data, chunk.size);
		mcu->request_size += chunk.size;
		if (chunk.size == DPU_MCU_CHUNK_SIZE) {
			chunk.size = DPU_MCU_ACK;
		} else {
			prepare_response(model);
			next_chunk(mcu, &chunk);
		}
	}
	chunk.from_host = false;
	dpu_mcu_pack(&chunk, words);
	return true;
}
