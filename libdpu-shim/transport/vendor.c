// SPDX-License-Identifier: MIT
/* The paths through the vendor's ioctls: one for each commit and update, and plain buffers only. */
#include "libdpu-shim/transport/hardware.h"
#include "uapi/dpu_vendor.h"

/* Bytes of each DPU that are staged at a time, when its blocks are not one buffer. */
#define STAGE_SIZE 0x10000

static int exchange(struct dpu_port *port, unsigned long request, const u64 *words)
{
	struct dpu_transport *transport = dpu_transport_of(port);

	transport->usage.command_ioctls++;
	return dpu_device_ioctl(dpu_device_of(transport), request, (void *)words);
}

static int commit(struct dpu_port *port, const u64 words[DPU_NR_CIS])
{
	return exchange(port, DPU_VENDOR_COMMIT_COMMANDS, words);
}

static int update(struct dpu_port *port, u64 words[DPU_NR_CIS])
{
	return exchange(port, DPU_VENDOR_UPDATE_COMMANDS, words);
}

void dpu_use_vendor_control(struct dpu_transport *transport)
{
	dpu_use_port(transport, "ioctl", (struct dpu_port){ commit, update });
}

int dpu_vendor_describe_slices(struct dpu_transport *transport)
{
	struct dpu_vendor_slice slices[DPU_NR_CIS] = {};

	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
		slices[ci].enabled_dpus = dpu_members_on(transport->link.enabled, ci);
		slices[ci].all_enabled = slices[ci].enabled_dpus == DPU_ALL_MEMBERS;
	}
	return dpu_device_ioctl(dpu_device_of(transport), DPU_VENDOR_SLICE_INFO, slices);
}

static int send_matrix(struct dpu_device *device, bool to_mram, struct dpu_vendor_matrix *matrix)
{
	device->transport.usage.transfer_ioctls++;
	return dpu_device_ioctl(device,
				to_mram ? DPU_VENDOR_WRITE_TO_RANK : DPU_VENDOR_READ_FROM_RANK,
				matrix);
}

/* Returns false unless each DPU's bytes are in one piece. */
static bool point_at_buffers(struct dpu_vendor_matrix *matrix, const struct dpu_transfer *transfer)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, transfer->dpus) {
		struct dpu_cursor cursor = transfer->cursors[dpu];
		struct dpu_block piece = dpu_cursor_take(&cursor, matrix->length);

		if (piece.length < matrix->length)
			return false;
		matrix->buffers[dpu_matrix_index(dpu)] = (uintptr_t)piece.data;
	}
	return true;
}

/* Gathers into the stage before a write, or scatters from it after a read. */
static void copy_stage(u8 *stages, struct dpu_transfer *transfer, u32 size)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, transfer->dpus) {
		u8 *stage = stages + dpu * STAGE_SIZE;
		struct dpu_block piece;
		u32 done;

		dpu_for_each_piece(piece, done, &transfer->cursors[dpu], size) {
			if (transfer->to_mram)
				memcpy(stage + done, piece.data, piece.length);
			else
				memcpy(piece.data, stage + done, piece.length);
		}
		memset(stage + done, 0, size - done);
	}
}

static int vendor_transfer(struct dpu_transport *transport, struct dpu_transfer *transfer,
			   u32 address, u32 size)
{
	struct dpu_vendor_matrix matrix = { .mram_address = address, .length = size };
	struct dpu_device *device = dpu_device_of(transport);
	unsigned int dpu;
	int status = 0;

	if (point_at_buffers(&matrix, transfer))
		return send_matrix(device, transfer->to_mram, &matrix);

	if (!dpu_device_reserve(device, DPU_NR_DPUS * STAGE_SIZE))
		return -ENOMEM;
	dpu_for_each_bit(dpu, transfer->dpus)
		matrix.buffers[dpu_matrix_index(dpu)] = (uintptr_t)device->scratch +
							dpu * STAGE_SIZE;

	for (u32 done = 0; !status && done < size; done += matrix.length) {
		matrix.mram_address = address + done;
		matrix.length = min_t(u32, STAGE_SIZE, size - done);
		if (transfer->to_mram)
			copy_stage(device->scratch, transfer, matrix.length);
		status = send_matrix(device, transfer->to_mram, &matrix);
		if (!status && !transfer->to_mram)
			copy_stage(device->scratch, transfer, matrix.length);
	}
	return status;
}

const struct dpu_data_path dpu_vendor_data = {
	.name = "ioctl",
	.transfer = vendor_transfer,
	.ignores_keep = true,
};
