// SPDX-License-Identifier: MIT
/*
 * clang checks the names of registers against ARM's, which end at r15. ARM also has s0 to s31, so
 * where an asm statement names one of r16 to r23 as a whole string, that becomes s16 to s23.
 */
#include "tools/dpu-cc/driver/driver.h"

/* The tokens that matter: strings, characters, the keyword, and brackets. */
#define TOKENS                                                  \
	"\"(?:[^\"\\\\\n]|\\\\.)*+\"|'(?:[^'\\\\\n]|\\\\.)*+'|" \
	"\\b(?:asm|__asm|__asm__)\\b|[()]"

void rename_high_registers(char *source)
{
	g_autoptr(GRegex) tokens = g_regex_new(TOKENS, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	bool is_in_asm = false;
	int depth = 0, start;

	for (g_regex_match(tokens, source, 0, &match); g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *token = g_match_info_fetch(match, 0);

		g_match_info_fetch_pos(match, 0, &start, NULL);
		if (*token == '_' || *token == 'a') {
			is_in_asm = true;
			depth = 0;
		} else if (*token == '(') {
			depth++;
		} else if (*token == ')') {
			is_in_asm &= --depth > 0;
		} else if (is_in_asm && depth == 1 &&
			   g_regex_match_simple("^\"%?r(1[6-9]|2[0-3])\"$", token, G_REGEX_RAW,
						0)) {
			*strchr(source + start, 'r') = 's';
		}
	}
}
