/* SPDX-License-Identifier: MIT */
/* Preprocessor helpers. Programs use the first four, so their names are fixed. */
#ifndef DPU_MACRO_UTILS_H
#define DPU_MACRO_UTILS_H

#define _XSTR(text) #text
#define _STR(macro) _XSTR(macro)
#define _CONCAT_X(left, right) left##right
#define _CONCAT(left, right) _CONCAT_X(left, right)

/*
 * The for header behind every FOREACH macro. @kind names an iterator: struct KIND_t, KIND_from()
 * and KIND_next(). The variable arguments are the element and, if wanted, the index.
 */
#define _DPU_LOOP(kind, over, ...) \
	_DPU_LOOP_AS(_CONCAT(_dpu_loop_, __LINE__), kind, over, __VA_ARGS__)
#define _DPU_LOOP_AS(it, kind, over, ...)                                               \
	for (struct kind##_t it = kind##_from(over);                                    \
	     _DPU_THIRD(__VA_ARGS__, _DPU_TAKE_INDEXED, _DPU_TAKE, ~)(it, __VA_ARGS__), \
			     it.has_next;                                               \
	     kind##_next(&it))
#define _DPU_THIRD(first, second, third, ...) third
#define _DPU_TAKE(it, element) (element) = it.next
#define _DPU_TAKE_INDEXED(it, element, index) (index) = it.count, (element) = it.next

/* Marks functions that a loop calls for each DPU. Skipping the PLT speeds up small transfers. */
#if __has_attribute(__noplt__)
#define _DPU_PER_DPU __attribute__((__noplt__))
#else
#define _DPU_PER_DPU
#endif

#endif
