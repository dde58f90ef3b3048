// SPDX-License-Identifier: MIT
/* The ranks, the limits and the profile, as text. */
#include "tools/dpu-info/info.h"

static void print_number(const json_t *rank, const char *key, int width)
{
	if (json_is_null(json_object_get(rank, key)))
		printf("  %*s", width, "-");
	else
		printf("  %*lld", width, number_of(rank, key));
}

/* That of the hottest chip. */
static void print_temperature(const json_t *rank)
{
	json_int_t hottest = -1;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(rank, "temperatures_c"), i, item)
		if (json_is_integer(item) && json_integer_value(item) > hottest)
			hottest = json_integer_value(item);
	if (hottest < 0)
		printf("  %5s", "-");
	else
		printf("  %3lld C", hottest);
}

static void print_owner(const json_t *rank)
{
	const json_t *owner = json_object_get(rank, "owner");

	if (json_is_object(owner) && !member_is(rank, "state", "owned"))
		printf(", still held");
	if (string_of(owner, "user"))
		printf(" by %s", string_of(owner, "user"));
	else if (json_is_integer(json_object_get(owner, "uid")))
		printf(" by uid %lld", number_of(owner, "uid"));
	if (number_of(owner, "pid"))
		printf(", pid %lld", number_of(owner, "pid"));
	if (string_of(owner, "command"))
		printf(" (%s)", string_of(owner, "command"));
	if (string_of(owner, "mode"))
		printf(", in %s mode", string_of(owner, "mode"));
}

static bool has_usual_path(const json_t *rank)
{
	char usual[48];

	sprintf(usual, "/dev/dpu_rank%lld", number_of(rank, "rank"));
	return member_is(rank, "path", usual);
}

/* One row for the ranks from @rank to the one numbered @last, which are all alike. */
static void print_row(const json_t *rank, long long last)
{
	const json_t *dead = json_object_get(rank, "dead_dpus"), *item;
	char numbers[48], modes[32] = "";
	size_t i;

	if (last == number_of(rank, "rank"))
		sprintf(numbers, "%lld", last);
	else
		sprintf(numbers, "%lld-%lld", number_of(rank, "rank"), last);
	json_array_foreach(json_object_get(rank, "modes"), i, item)
		sprintf(modes + strlen(modes), "%s%s", i ? "," : "", json_string_value(item));

	printf("  %-5s  %-4s", numbers, string_of(rank, "chip") ?: "-");
	print_number(rank, "clock_mhz", 4);
	print_number(rank, "numa_node", 4);
	print_number(rank, "working_dpus", 4);
	print_temperature(rank);
	printf("  %-16s  %s", *modes ? modes : "-", string_of(rank, "state"));
	print_owner(rank);
	putchar('\n');

	json_array_foreach(dead, i, item) {
		int dpu = json_integer_value(item);

		printf("%s %d.%d%s",
		       i ? "" : "         dead DPUs (CI.member):", dpu / DPU_NR_MEMBERS,
		       dpu % DPU_NR_MEMBERS, i + 1 == json_array_size(dead) ? "\n" : "");
	}
	if (string_of(rank, "reason"))
		printf("         %s\n", string_of(rank, "reason"));
	if (string_of(rank, "no_access"))
		printf("         %s: %s\n", string_of(rank, "path") ?: "its node",
		       string_of(rank, "no_access"));
	else if (string_of(rank, "path") && !has_usual_path(rank))
		printf("         its node here is %s\n", string_of(rank, "path"));
}

static bool are_alike(json_t *rank, json_t *next)
{
	json_t *renumbered = json_copy(rank);
	bool alike;

	put(renumbered, "rank", json_integer(number_of(rank, "rank") + 1));
	alike = json_equal(renumbered, next);
	json_decref(renumbered);
	return alike;
}

static void print_totals(const json_t *facts)
{
	const json_t *ranks = json_object_get(facts, "ranks"), *rank;
	size_t i, nr_offline = 0;
	long long nr_dpus = 0;
	bool counted = true;

	json_array_foreach(ranks, i, rank) {
		nr_dpus += number_of(rank, "working_dpus");
		if (member_is(rank, "state", "offline"))
			nr_offline++;
		else if (json_is_null(json_object_get(rank, "working_dpus")))
			counted = false;
	}
	printf("\n%s: %zu", member_is(facts, "backend", "hw") ? "Ranks" : "Simulated ranks",
	       json_array_size(ranks));
	if (nr_offline)
		printf(" (%zu offline)", nr_offline);
	if (counted)
		printf(", with %lld working DPUs\n", nr_dpus);
	else
		puts("; the vendor's interface tells only a rank's owner which DPUs work "
		     "(--check counts them)");
}

static void print_rank_table(const json_t *facts)
{
	const json_t *ranks = json_object_get(facts, "ranks");
	size_t i, first = 0;
	json_t *rank;

	print_totals(facts);
	puts("  RANK   CHIP   MHZ  NODE  DPUS   TEMP  MODES             STATE");
	json_array_foreach(ranks, i, rank) {
		if (are_alike(rank, json_array_get(ranks, i + 1)))
			continue;
		print_row(json_array_get(ranks, first), number_of(rank, "rank"));
		first = i + 1;
	}
}

static void print_limits(json_t *limits)
{
	static const char *const multiples[] = { "KiB", "MiB", "GiB" };
	const char *name;
	json_t *limit;

	printf("\n  %-18s %-21s %s\n", "LIMIT", "VALUE", "SET BY");
	json_object_foreach(limits, name, limit) {
		const char *unit = string_of(limit, "unit");
		long long value = number_of(limit, "value");
		bool bytes = member_is(limit, "unit", "bytes");
		char amount[64];

		for (size_t i = 0; bytes && i < ARRAY_SIZE(multiples) && value % 1024 == 0; i++) {
			value /= 1024;
			unit = multiples[i];
		}
		snprintf(amount, sizeof(amount), "%lld %s", value, unit);
		printf("  %-18s %-21s %s\n", name, amount, string_of(limit, "set_by"));
	}
}

static void print_profile(json_t *profile)
{
	const char *key;
	json_t *setting;

	printf("\n  %-22s %-17s %s\n", "PROFILE KEY", "VALUE", "FROM");
	json_object_foreach(profile, key, setting) {
		printf("  %-22s %-17s %s\n", key, string_of(setting, "value"),
		       string_of(setting, "from"));
	}
}

void print_ranks(const json_t *facts)
{
	printf("libdpu-shim %s\n", string_of(facts, "version"));
	if (string_of(facts, "no_hardware"))
		printf("Hardware: %s\n", string_of(facts, "no_hardware"));
	else if (member_is(facts, "backend", "simulator"))
		puts("Hardware: present, but the profile asks for the simulator");

	if (json_array_size(json_object_get(facts, "ranks"))) {
		print_rank_table(facts);
		print_limits(json_object_get(facts, "limits"));
	}
	print_profile(json_object_get(facts, "profile"));
}
