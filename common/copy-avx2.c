// SPDX-License-Identifier: GPL-2.0 OR MIT
#define VECTOR_ENGINE dpu_engine_avx2
#define NARROWER_ENGINE dpu_engine_scalar
#define VECTOR_SIZE 32
#define __vector_target __dpu_avx2
#define EACH_CELL(f, x) f(0, x), f(1, x)

#include "common/copy-vector.h"
