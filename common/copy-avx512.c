// SPDX-License-Identifier: GPL-2.0 OR MIT
#define VECTOR_ENGINE dpu_engine_avx512
#define NARROWER_ENGINE dpu_engine_avx2
#define VECTOR_SIZE 64
#define __vector_target __dpu_avx512
#define EACH_CELL(f, x) f(0, x), f(1, x), f(2, x), f(3, x)

#include "common/copy-vector.h"

__vector_target void dpu_stream_line_avx512(u8 *to, const void *line)
{
	word_vector v = *(const host_vector *)line;

	dpu_stream_vector(to, &v);
}
