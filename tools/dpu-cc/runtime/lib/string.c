// SPDX-License-Identifier: MIT
/* The strings and characters of the C library. */
#include <ctype.h>
#include <errno.h>
#include <string.h>

#include "types.h"

static bool is_between(int character, char first, char last)
{
	return (u32)character - first <= (u32)(last - first);
}

int isdigit(int c)
{
	return is_between(c, '0', '9');
}

int islower(int c)
{
	return is_between(c, 'a', 'z');
}

int isupper(int c)
{
	return is_between(c, 'A', 'Z');
}

int isalpha(int c)
{
	return islower(c) || isupper(c);
}

int isalnum(int c)
{
	return isalpha(c) || isdigit(c);
}

int isxdigit(int c)
{
	return isdigit(c) || is_between(c, 'a', 'f') || is_between(c, 'A', 'F');
}

int isprint(int c)
{
	return is_between(c, ' ', '~');
}

int isgraph(int c)
{
	return is_between(c, '!', '~');
}

int ispunct(int c)
{
	return isgraph(c) && !isalnum(c);
}

int iscntrl(int c)
{
	return is_between(c, 0, ' ' - 1) || c == 0x7f;
}

int isblank(int c)
{
	return c == '\t' || c == ' ';
}

int isspace(int c)
{
	return c == ' ' || is_between(c, '\t', '\r');
}

int tolower(int c)
{
	return isupper(c) ? c - 'A' + 'a' : c;
}

int toupper(int c)
{
	return islower(c) ? c - 'a' + 'A' : c;
}

size_t strlen(const char *text)
{
	const char *end = text;

	while (*end)
		end++;
	return end - text;
}

size_t strnlen(const char *text, size_t limit)
{
	const char *end = memchr(text, 0, limit);

	return end ? (size_t)(end - text) : limit;
}

int strncmp(const char *a, const char *b, size_t limit)
{
	for (; limit; limit--, a++, b++)
		if (*a != *b || !*a)
			return (u8)*a - (u8)*b;
	return 0;
}

int strcmp(const char *a, const char *b)
{
	return strncmp(a, b, SIZE_MAX);
}

int strcoll(const char *a, const char *b)
{
	return strcmp(a, b);
}

size_t strxfrm(char *to, const char *from, size_t size)
{
	size_t length = strlen(from);

	if (length < size)
		strcpy(to, from);
	return length;
}

char *stpcpy(char *to, const char *from)
{
	for (; *from; from++)
		*to++ = *from;
	*to = 0;
	return to;
}

char *strcpy(char *to, const char *from)
{
	stpcpy(to, from);
	return to;
}

char *stpncpy(char *to, const char *from, size_t size)
{
	size_t length = strnlen(from, size);

	for (size_t i = 0; i < size; i++)
		to[i] = i < length ? from[i] : 0;
	return to + length;
}

char *strncpy(char *to, const char *from, size_t size)
{
	stpncpy(to, from, size);
	return to;
}

char *strcat(char *to, const char *from)
{
	stpcpy(to + strlen(to), from);
	return to;
}

char *strncat(char *to, const char *from, size_t limit)
{
	*stpncpy(to + strlen(to), from, strnlen(from, limit)) = 0;
	return to;
}

char *strchr(const char *text, int character)
{
	for (; *text != (char)character; text++)
		if (!*text)
			return NULL;
	return (char *)text;
}

char *strrchr(const char *text, int character)
{
	const char *found = NULL;

	do {
		if (*text == (char)character)
			found = text;
	} while (*text++);
	return (char *)found;
}

char *strstr(const char *text, const char *part)
{
	for (size_t length = strlen(part); strncmp(text, part, length); text++)
		if (!*text)
			return NULL;
	return (char *)text;
}

static size_t span(const char *text, const char *set, bool inside)
{
	size_t length = 0;

	while (text[length] && (bool)strchr(set, text[length]) == inside)
		length++;
	return length;
}

size_t strspn(const char *text, const char *set)
{
	return span(text, set, true);
}

size_t strcspn(const char *text, const char *set)
{
	return span(text, set, false);
}

char *strpbrk(const char *text, const char *set)
{
	text += strcspn(text, set);
	return *text ? (char *)text : NULL;
}

char *strsep(char **rest, const char *separators)
{
	char *token = *rest;

	if (token) {
		*rest = strpbrk(token, separators);
		if (*rest)
			*(*rest)++ = 0;
	}
	return token;
}

char *strtok_r(char *text, const char *separators, char **rest)
{
	char *token;

	if (text)
		*rest = text;
	do {
		token = strsep(rest, separators);
	} while (token && !*token);
	return token;
}

char *strlwr(char *text)
{
	for (char *at = text; *at; at++)
		*at = tolower(*at);
	return text;
}

char *strupr(char *text)
{
	for (char *at = text; *at; at++)
		*at = toupper(*at);
	return text;
}

char *strrev(char *text)
{
	for (char *low = text, *high = text + strlen(text); low + 1 < high; low++) {
		char moved = *--high;

		*high = *low;
		*low = moved;
	}
	return text;
}

char *strerror(int error)
{
	switch (error) {
	case 0:
		return "No error";
	case EALREADY:
		return "Another tasklet is waiting already";
	case EDOM:
		return "Argument outside the domain";
	case EILSEQ:
		return "Invalid sequence of bytes";
	case EINVAL:
		return "Invalid argument";
	case ENOMEM:
		return "Out of memory";
	case ERANGE:
		return "Result out of range";
	default:
		return "Unknown error";
	}
}
