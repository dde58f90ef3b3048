/* SPDX-License-Identifier: MIT */
/* The atomic bits that every kind of lock is built on. */
#ifndef __DPU_ATOMIC_BIT_H
#define __DPU_ATOMIC_BIT_H

#include <attributes.h>
#include <macro_utils.h>
#include <stdint.h>

/* The variable behind a bit. ATOMIC_BIT_INIT(name)[4] defines four bits. */
#define ATOMIC_BIT_GET(name) __CONCAT(__atomic_bit_, name)
#define ATOMIC_BIT_INIT(name) __atomic_bit uint8_t ATOMIC_BIT_GET(name)
#define ATOMIC_BIT_EXTERN(name) extern ATOMIC_BIT_INIT(name)
#define ATOMIC_BIT_INDEX(name) ((int)(uintptr_t)&ATOMIC_BIT_GET(name))

/* Spins until the bit was clear and is now set; clears it. */
#define ATOMIC_BIT_ACQUIRE(name) \
	__asm__ volatile("acquire zero, %0, nz, ." : : "i"(&ATOMIC_BIT_GET(name)) : "memory")
#define ATOMIC_BIT_RELEASE(name) \
	__asm__ volatile("release zero, %0, nz, . + 1" : : "i"(&ATOMIC_BIT_GET(name)) : "memory")

/* The same for the bit whose number is @variable + @constant. */
#define __ATOMIC_BIT_ACQUIRE(variable, constant) \
	__asm__ volatile("acquire %0, %1, nz, ." : : "r"(variable), "i"(constant) : "memory")
#define __ATOMIC_BIT_RELEASE(variable, constant) \
	__asm__ volatile("release %0, %1, nz, . + 1" : : "r"(variable), "i"(constant) : "memory")

#endif
