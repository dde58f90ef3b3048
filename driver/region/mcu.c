// SPDX-License-Identifier: GPL-2.0
/* One request to a DIMM's microcontroller, and its answer. common/mcu.h has the framing. */
#include <linux/delay.h>
#include <linux/mutex.h>
#include <linux/platform_data/cros_ec_commands.h>
#include <linux/random.h>

#include "driver/debug.h"
#include "driver/region/dimm.h"

/* The microcontroller looks at the control interfaces about every 10 ms. */
#define POLL_US 1000
#define CHUNK_TIMEOUT_MS 500
#define RETRY_DELAY_MS 200

/* The ranks of a DIMM share its microcontroller, and only it knows which ranks those are. */
static DEFINE_MUTEX(mcu_lock);

struct message {
	u32 id;
	size_t size;
	union {
		struct ec_host_response response;
		u8 bytes[DPU_MCU_MAX_MESSAGE];
	};
};

static u8 checksum(const u8 *bytes, size_t size)
{
	u8 sum = 0;

	while (size--)
		sum += *bytes++;
	return sum;
}

static int send_chunk(struct dpu_region *region, const struct dpu_mcu_chunk *chunk)
{
	u64 words[DPU_NR_CIS];

	dpu_mcu_pack(chunk, words);
	return region->port.commit(&region->port, words);
}

static int receive_chunk(struct dpu_region *region, u32 id, struct dpu_mcu_chunk *chunk)
{
	/* Counts polls, not time, so that a stalled CPU does not look like a silent DIMM. */
	for (unsigned int poll = 0; poll < CHUNK_TIMEOUT_MS * USEC_PER_MSEC / POLL_US; poll++) {
		u64 words[DPU_NR_CIS];
		int err = dpu_region_checkpoint(region);

		if (err)
			return err;
		err = region->port.update(&region->port, words);
		if (err)
			return err;
		if (dpu_mcu_unpack(chunk, words) && !chunk->from_host && chunk->id == id &&
		    chunk->size != DPU_MCU_ACK)
			return 0;
		usleep_range(POLL_US, 2 * POLL_US);
	}
	return -ETIMEDOUT;
}

static bool is_complete(const struct message *answer)
{
	return answer->size >= sizeof(answer->response) &&
	       answer->size >= sizeof(answer->response) + answer->response.data_len;
}

static int receive(struct dpu_region *region, struct message *answer)
{
	const struct dpu_mcu_chunk ack = { .from_host = true,
					   .id = answer->id,
					   .size = DPU_MCU_ACK };
	struct dpu_mcu_chunk chunk;

	for (;;) {
		int err = receive_chunk(region, answer->id, &chunk);

		if (err)
			return err;
		if (chunk.size > sizeof(answer->bytes) - answer->size)
			return -EIO;
		memcpy(answer->bytes + answer->size, chunk.data, chunk.size);
		answer->size += chunk.size;
		if (chunk.size < DPU_MCU_CHUNK_SIZE)
			break;
		err = send_chunk(region, &ack);
		if (err)
			return err;
		/* The longest message has no empty chunk after it. */
		if (answer->size == DPU_MCU_MAX_MESSAGE)
			break;
	}

	if (!is_complete(answer) || answer->response.struct_version != EC_HOST_RESPONSE_VERSION ||
	    checksum(answer->bytes, sizeof(answer->response) + answer->response.data_len))
		return -EIO;
	return 0;
}

static int attempt(struct dpu_region *region, struct dpu_mcu_chunk *request, struct message *answer)
{
	request->id = get_random_u32();
	answer->id = request->id;
	answer->size = 0;
	return send_chunk(region, request) ?: receive(region, answer);
}

/* Every request that the driver makes fits in one short chunk. */
static int make_request(struct dpu_mcu_chunk *chunk, enum dpu_mcu_command command, const void *data,
			size_t size)
{
	struct ec_host_request header = {
		.struct_version = EC_HOST_REQUEST_VERSION,
		.command = command,
		.data_len = size,
	};

	if (size >= DPU_MCU_CHUNK_SIZE - sizeof(header))
		return -EMSGSIZE;
	header.checksum = -(checksum((const u8 *)&header, sizeof(header)) + checksum(data, size));
	*chunk = (struct dpu_mcu_chunk){ .from_host = true, .size = sizeof(header) + size };
	memcpy(chunk->data, &header, sizeof(header));
	memcpy(chunk->data + sizeof(header), data, size);
	return 0;
}

int dpu_mcu_call(struct dpu_region *region, enum dpu_mcu_command command, const void *request,
		 size_t request_size, void *answer, size_t answer_size)
{
	struct dpu_mcu_chunk chunk;
	struct message message;
	int err = dpu_try(make_request(&chunk, command, request, request_size));

	if (err)
		return err;
	if (mutex_lock_killable(&mcu_lock))
		return -EINTR;
	err = attempt(region, &chunk, &message);
	if (err == -ETIMEDOUT || err == -EIO) {
		msleep(RETRY_DELAY_MS);
		err = attempt(region, &chunk, &message);
	}
	mutex_unlock(&mcu_lock);
	if (err)
		return err;
	if (message.response.result != EC_RES_SUCCESS)
		return -EIO;

	answer_size = min_t(size_t, answer_size, message.response.data_len);
	memcpy(answer, message.bytes + sizeof(message.response), answer_size);
	return answer_size;
}
