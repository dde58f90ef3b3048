/* SPDX-License-Identifier: GPL-2.0 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM dpu

#if !defined(DPU_DRIVER_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define DPU_DRIVER_TRACE_H

#include <linux/tracepoint.h>

#include "common/geometry.h"
#include "uapi/dpu_rank.h"

/* clang-format off */
DECLARE_EVENT_CLASS(dpu_line,
		    TP_PROTO(unsigned int rank, const u64 *words),
		    TP_ARGS(rank, words),
		    TP_STRUCT__entry(__field(unsigned int, rank)
				     __array(u64, words, DPU_NR_CIS)),
		    TP_fast_assign(__entry->rank = rank;
				   memcpy(__entry->words, words, sizeof(__entry->words));),
		    TP_printk("rank=%u words=%s", __entry->rank,
			      __print_array(__entry->words, 8, 8)));

DEFINE_EVENT(dpu_line, dpu_command,
	     TP_PROTO(unsigned int rank, const u64 *words),
	     TP_ARGS(rank, words));

DEFINE_EVENT(dpu_line, dpu_result,
	     TP_PROTO(unsigned int rank, const u64 *words),
	     TP_ARGS(rank, words));

TRACE_EVENT(dpu_transfer,
	    TP_PROTO(unsigned int rank, const struct dpu_rank_transfer *request, bool dma,
		     int error),
	    TP_ARGS(rank, request, dma, error),
	    TP_STRUCT__entry(__field(unsigned int, rank)
			     __field(bool, to_mram)
			     __field(bool, dma)
			     __field(u64, dpus)
			     __field(u32, address)
			     __field(u32, length)
			     __field(int, error)),
	    TP_fast_assign(__entry->rank = rank;
			   __entry->to_mram = request->flags & DPU_RANK_TRANSFER_TO_MRAM;
			   __entry->dma = dma;
			   __entry->dpus = request->dpus;
			   __entry->address = request->mram_address;
			   __entry->length = request->length;
			   __entry->error = error;),
	    TP_printk("rank=%u to_mram=%d dma=%d dpus=0x%016llx address=0x%x length=%u error=%d",
		      __entry->rank, __entry->to_mram, __entry->dma, __entry->dpus,
		      __entry->address, __entry->length, __entry->error));

TRACE_EVENT(dpu_state,
	    TP_PROTO(unsigned int rank, const char *state),
	    TP_ARGS(rank, state),
	    TP_STRUCT__entry(__field(unsigned int, rank)
			     __array(char, state, 12)),
	    TP_fast_assign(__entry->rank = rank;
			   strscpy_pad(__entry->state, state, sizeof(__entry->state));),
	    TP_printk("rank=%u state=%s", __entry->rank, __entry->state));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#undef TRACE_INCLUDE_FILE
/* clang-format off */
/* checkpatch-ignore: SPACING (this is a path) */
#define TRACE_INCLUDE_PATH driver/rank
/* clang-format on */
#define TRACE_INCLUDE_FILE trace
#include <trace/define_trace.h>
