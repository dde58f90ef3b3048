/* SPDX-License-Identifier: MIT */
/* Strings and blocks of memory, as in the C library. */
#ifndef __DPU_STRING_H
#define __DPU_STRING_H

#include <stddef.h>

/* These three also take pointers to MRAM, at any address and size. */
void *memcpy(void *__restrict __to, const void *__restrict __from, size_t __size);
void *memmove(void *__to, const void *__from, size_t __size);
void *memset(void *__to, int __byte, size_t __size);

void *memchr(const void *__block, int __byte, size_t __size);
int memcmp(const void *__a, const void *__b, size_t __size);

size_t strlen(const char *__text);
size_t strnlen(const char *__text, size_t __limit);
int strcmp(const char *__a, const char *__b);
int strncmp(const char *__a, const char *__b, size_t __limit);
int strcoll(const char *__a, const char *__b);
size_t strxfrm(char *__to, const char *__from, size_t __size);

char *strcpy(char *__to, const char *__from);
char *stpcpy(char *__to, const char *__from);
char *strncpy(char *__to, const char *__from, size_t __size);
char *stpncpy(char *__to, const char *__from, size_t __size);
char *strcat(char *__to, const char *__from);
char *strncat(char *__to, const char *__from, size_t __limit);

char *strchr(const char *__text, int __character);
char *strrchr(const char *__text, int __character);
char *strstr(const char *__text, const char *__part);
char *strpbrk(const char *__text, const char *__set);
size_t strspn(const char *__text, const char *__set);
size_t strcspn(const char *__text, const char *__set);
char *strsep(char **__rest, const char *__separators);
char *strtok_r(char *__text, const char *__separators, char **__rest);

/* Each changes @__text in place and returns it: to lower case, to upper case, or reversed. */
char *strlwr(char *__text);
char *strupr(char *__text);
char *strrev(char *__text);

/* It has words for the errors that C and this runtime report. */
char *strerror(int __error);

#endif
