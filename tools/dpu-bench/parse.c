// SPDX-License-Identifier: MIT
#include <ctype.h>

#include "tools/dpu-bench/plan.h"
#include "tools/dpu-bench/transfer.h"

#define MAX_FILE_SIZE (1 << 20)
#define MAX_THREADS 1024
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WORD_SIZE 32

struct parser {
	const struct plan *plan;
	struct test *test;
	const char *next;
};

static char peek(struct parser *parser)
{
	parser->next += strspn(parser->next, " \t\f\v");
	return *parser->next;
}

__attribute__((noreturn)) static void expected(struct parser *parser, const char *what)
{
	int length = 0;

	if (!peek(parser))
		plan_error(parser->plan, parser->test, "expected %s before the end of the line",
			   what);
	while (length < 16 && isgraph((u8)parser->next[length]))
		length++;
	if (!length)
		plan_error(parser->plan, parser->test,
			   "expected %s, but found the byte %#04x, which is not plain ASCII text",
			   what, (u8)*parser->next);
	plan_error(parser->plan, parser->test, "expected %s, but found '%.*s'", what, length,
		   parser->next);
}

/* Steps over @token if it comes next, and is not just the start of a longer word. */
static bool take(struct parser *parser, const char *token)
{
	size_t length = strlen(token);

	peek(parser);
	if (strncasecmp(parser->next, token, length) ||
	    (isalpha((u8)*token) && isalnum((u8)parser->next[length])))
		return false;
	parser->next += length;
	return true;
}

static void demand(struct parser *parser, const char *token, const char *what)
{
	if (!take(parser, token))
		expected(parser, what);
}

static u32 parse_number(struct parser *parser, const char *what, u32 min, u32 max)
{
	const char *end;
	u64 number;

	peek(parser);
	end = scan_unsigned(parser->next, &number);
	if (!end)
		expected(parser, what);
	if (number < min || number > max)
		plan_error(parser->plan, parser->test, "%s is %.*s, but must be from %u to %u",
			   what, min_t(int, end - parser->next, WORD_SIZE), parser->next, min, max);
	parser->next = end;
	return number;
}

static bool is_memory(char letter)
{
	letter = toupper((u8)letter);
	return letter == MEMORY_HOST || letter == MEMORY_MRAM || letter == MEMORY_WRAM;
}

static struct place parse_place(struct parser *parser)
{
	struct place place = { .memory = toupper((u8)peek(parser)) };

	if (!is_memory(place.memory))
		expected(parser, "a place (H<node>, M<rank> or W<rank>)");
	parser->next++;
	if (place.memory == MEMORY_HOST)
		place.number = parse_number(parser, "the node's number", 0, MAX_NODES - 1);
	else if (take(parser, "*"))
		place.number = ANY_RANK;
	else
		place.number = parse_number(parser, "the rank's number", 0, MAX_RANKS - 1);
	return place;
}

static const struct executor *parse_executor(struct parser *parser)
{
	char choices[128] = "an executor (";

	for (const struct executor *executor = executors; executor->name; executor++) {
		size_t used = strlen(choices);

		if (take(parser, executor->name))
			return executor;
		snprintf(choices + used, sizeof(choices) - used, "%s%s", executor->name,
			 executor[1].name ? ", " : ")");
	}
	expected(parser, choices);
}

/* 0 leaves the size to the command line. */
static u32 parse_route_size(struct parser *parser)
{
	char word[WORD_SIZE] = "";
	u64 size;

	peek(parser);
	for (size_t i = 0; i < sizeof(word) - 1 && isalnum((u8)parser->next[i]); i++)
		word[i] = parser->next[i];
	if (!parse_size(word, &size) || size % DPU_MRAM_ALIGN || size > DPU_MRAM_SIZE)
		expected(parser, "a multiple of 8 up to 64M");
	parser->next += strlen(word);
	return size;
}

static const char *parse_simd(struct parser *parser)
{
	for (size_t i = 0; i < ARRAY_SIZE(simd_names); i++)
		if (take(parser, simd_names[i]))
			return simd_names[i];
	expected(parser, "none, avx2 or avx512");
}

static bool take_key(struct parser *parser, const char *key)
{
	if (!take(parser, key))
		return false;
	demand(parser, "=", "'='");
	return true;
}

static bool take_shape(struct parser *parser, struct route *route)
{
	for (enum shape shape = SHAPE_PLAIN + 1; shape < NR_SHAPES; shape++) {
		if (!take(parser, shape_names[shape]))
			continue;
		if (route->shape != SHAPE_PLAIN)
			plan_error(parser->plan, parser->test, "%s cannot follow %s",
				   shape_names[shape], shape_names[route->shape]);
		route->shape = shape;
		return true;
	}
	return false;
}

static u32 parse_threads(struct parser *parser)
{
	return parse_number(parser, "the number of threads", 1, MAX_THREADS);
}

static bool take_option(struct parser *parser, struct route *route)
{
	if (take_key(parser, "bytes"))
		route->size = parse_route_size(parser);
	else if (take_key(parser, "threads"))
		route->threads = parse_threads(parser);
	else if (take_key(parser, "ranks"))
		route->ranks = parse_number(parser, "the number of ranks", 1, MAX_RANKS);
	else if (take_key(parser, "simd"))
		route->simd = parse_simd(parser);
	else
		return take_shape(parser, route);
	return true;
}

static bool at_transfer(struct parser *parser)
{
	char first = peek(parser);

	return first == '(' || (is_memory(first) && !isalpha((u8)parser->next[1]));
}

/* Brackets and arrows are for the reader. A transfer that is @detailed has threads and a size. */
static void parse_route(struct parser *parser, struct route route, bool detailed)
{
	struct test *test = parser->test;
	bool bracketed;

	if (!at_transfer(parser))
		expected(parser, "a transfer, such as (H0->perf->M0)");
	bracketed = take(parser, "(");
	route.from = parse_place(parser);
	take(parser, "->");
	route.executor = parse_executor(parser);
	take(parser, "->");
	route.to = parse_place(parser);
	if (detailed) {
		route.threads = parse_threads(parser);
		route.size = parse_route_size(parser);
	}
	while (take_option(parser, &route))
		;
	if (bracketed)
		demand(parser, ")",
		       "')' or an option (bytes=, threads=, ranks=, simd=, broadcast, sg, interleaved)");

	if (test->nr_routes == MAX_ROUTES)
		plan_error(parser->plan, test, "a test has at most %d transfers", MAX_ROUTES);
	test->routes = reallocate(test->routes, test->nr_routes + 1, sizeof(route));
	test->routes[test->nr_routes++] = route;
}

static void parse_turn(struct parser *parser, unsigned int turn)
{
	struct route defaults = { .threads = 1, .ranks = 1, .turn = turn };
	bool detailed = take(parser, "-");
	u32 announced = 0, found = 0;

	if (detailed || isdigit((u8)peek(parser)))
		announced = parse_number(parser, "the number of transfers", 1, MAX_ROUTES);
	if (announced && !detailed)
		defaults.threads = parse_threads(parser);
	do {
		parse_route(parser, defaults, detailed);
		found++;
	} while (at_transfer(parser));
	if (announced && announced != found)
		plan_error(parser->plan, parser->test,
			   "the number of transfers is given as %u, but %u follow", announced,
			   found);
}

static void add_test(struct plan *plan, struct test test)
{
	plan->tests = reallocate(plan->tests, plan->nr_tests + 1, sizeof(test));
	plan->tests[plan->nr_tests++] = test;
}

static void add_title(struct plan *plan, const char *title)
{
	size_t size = strlen(title) + 1;

	add_test(plan, (struct test){ .title = memcpy(allocate(size, 1), title, size) });
}

/* Returns whether the line is a test. */
static bool parse_line(struct plan *plan, char *line, unsigned int number)
{
	struct test test = { .line = number };
	struct parser parser = { plan, &test, line };
	unsigned int turn = 0;

	if (peek(&parser) == '#' && parser.next[1] == '#')
		add_title(plan, parser.next);
	line[strcspn(line, "#")] = '\0';
	if (!peek(&parser))
		return false;
	test.latency = take(&parser, "latency");
	do
		parse_turn(&parser, turn++);
	while (take(&parser, "vs"));
	if (peek(&parser))
		expected(&parser, "a transfer, 'vs' or the end of the line");
	check_routes(plan, &test);
	add_test(plan, test);
	return true;
}

void plan_parse(struct plan *plan, char *text)
{
	bool has_test = false;

	for (unsigned int number = 1; *text; number++) {
		char *line = text;

		text += strcspn(text, "\r\n");
		text += !strncmp(text, "\r\n", 2) + !!*text;
		line[strcspn(line, "\r\n")] = '\0';
		/* On any line, since files get joined. */
		if (!strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
			line += strlen(BYTE_ORDER_MARK);
		has_test |= parse_line(plan, line, number);
	}
	if (!has_test)
		errx(EXIT_USAGE, "%s: there is no test in it", plan->source);
}

void plan_read(struct plan *plan, const char *path)
{
	FILE *file = strcmp(path, "-") ? fopen(path, "r") : stdin;
	char *text = allocate(MAX_FILE_SIZE + 1, 1);
	size_t size;

	if (!file)
		err(EXIT_USAGE, "'%s' is neither a preset (see --help) nor a file that can be read",
		    path);
	size = fread(text, 1, MAX_FILE_SIZE + 1, file);
	if (ferror(file))
		err(EXIT_USAGE, "cannot read %s", path);
	if (size > MAX_FILE_SIZE)
		errx(EXIT_USAGE, "%s: a file of tests has at most %d bytes", path, MAX_FILE_SIZE);
	if (strlen(text) != size)
		errx(EXIT_USAGE, "%s: it has NUL bytes; save it as UTF-8 or ASCII text", path);
	if (file != stdin)
		fclose(file);
	plan->source = path;
	plan_parse(plan, text);
	free(text);
}

void plan_free(struct plan *plan)
{
	for (unsigned int i = 0; i < plan->nr_tests; i++) {
		free(plan->tests[i].routes);
		free(plan->tests[i].title);
	}
	free(plan->tests);
}
