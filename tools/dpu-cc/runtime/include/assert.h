/* SPDX-License-Identifier: MIT */
/* A failed assertion halts the DPU. Like C's own, this header can be included again. */
#include <dpufault.h>
#include <macro_utils.h>

#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) ((condition) ? (void)0 : __dpu_fault(__FAULT_ASSERT_FAILED__))
#endif

#ifndef static_assert
#define static_assert _Static_assert
#endif
