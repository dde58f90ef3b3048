/* SPDX-License-Identifier: MIT */
/* The part of the C library's stdlib.h that a DPU has. For memory, see alloc.h. */
#ifndef __DPU_STDLIB_H
#define __DPU_STDLIB_H

#include <attributes.h>
#include <stddef.h>

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

/* Ends the calling tasklet, as if its main() had returned @__status. The others go on. */
__NO_RETURN void exit(int __status);
/* Halts the whole DPU with a fault. */
__NO_RETURN void abort(void);
/* There is no environment, so this returns NULL. */
char *getenv(const char *__name);

int atoi(const char *__text);
long atol(const char *__text);

int abs(int __number);
long labs(long __number);
long long llabs(long long __number);

typedef struct {
	int quot, rem;
} div_t;
div_t div(int __dividend, int __divisor);

typedef struct {
	long quot, rem;
} ldiv_t;
ldiv_t ldiv(long __dividend, long __divisor);

typedef struct {
	long long quot, rem;
} lldiv_t;
lldiv_t lldiv(long long __dividend, long long __divisor);

#endif
