// SPDX-License-Identifier: MIT
/* string.h, on every pair of some texts. */
#include <string.h>

#include "portable.h"

static const char *const texts[] = {
	"", "a", "ab", "abc", "abd", "b,", ",,a,,bc, d", "aab aaab", "aaab", "\xe9t\xe9", ", ",
};

static int sign(int number)
{
	return (number > 0) - (number < 0);
}

static int place(const char *found, const char *text)
{
	return found ? found - text : -1;
}

static void compare_and_search(const char *a, const char *b)
{
	printf("'%s' '%s': %d %d %d, %zu %zu %zu %zu, %d %d %d %d\n", a, b, sign(strcmp(a, b)),
	       sign(strncmp(a, b, 2)), sign(strcoll(a, b)), strlen(a), strnlen(a, strlen(b)),
	       strspn(a, b), strcspn(a, b), place(strchr(a, *b), a), place(strrchr(a, *b), a),
	       place(strstr(a, b), a), place(strpbrk(a, b), a));
}

static void copy(const char *a, const char *b)
{
	size_t limit = strlen(b);
	char to[48];

	for (int call = 0; call < 7; call++) {
		char *result;

		memset(to, '#', sizeof(to));
		memcpy(to, "x", 2);
		if (call == 0)
			result = strcpy(to, a);
		else if (call == 1)
			result = stpcpy(to, a);
		else if (call == 2)
			result = strncpy(to, a, limit);
		else if (call == 3)
			result = stpncpy(to, a, limit);
		else if (call == 4)
			result = strcat(strcat(to, a), b);
		else if (call == 5)
			result = strncat(to, a, limit);
		else
			result = to + strxfrm(to, a, sizeof(to));
		printf("'%s' '%s' %d: %d %x\n", a, b, call, place(result, to),
		       hash_of(to, sizeof(to), 0));
	}
}

static void split(const char *a, const char *b)
{
	char text[16], *rest = strcpy(text, a), *token;

	while ((token = strsep(&rest, b)))
		printf("'%s' '%s' field %d '%s'\n", a, b, place(token, text), token);
	for (token = strtok_r(strcpy(text, a), b, &rest); token; token = strtok_r(NULL, b, &rest))
		printf("'%s' '%s' token %d '%s'\n", a, b, place(token, text), token);
}

static void test(unsigned int tasklet)
{
	for (unsigned int i = tasklet; i < COUNT(texts); i += NR_TASKLETS) {
		for (unsigned int j = 0; j < COUNT(texts); j++) {
			compare_and_search(texts[i], texts[j]);
			copy(texts[i], texts[j]);
			split(texts[i], texts[j]);
		}
	}
}
