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

static void print_owner(const json_t *owner)
{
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

	printf("  %-5s  %-4s", numbers, string_of(rank, "chip"));
	print_number(rank, "clock_mhz", 4);
	print_number(rank, "numa_node", 4);
	print_number(rank, "working_dpus", 4);
	printf("  %-16s  %s", *modes ? modes : "-", string_of(rank, "state"));
	print_owner(json_object_get(rank, "owner"));
	putchar('\n');

	json_array_foreach(dead, i, item) {
		int dpu = json_integer_value(item);

		printf("%s %d.%d%s",
		       i ? "" : "         dead DPUs (CI.member):", dpu / DPU_NR_MEMBERS,
		       dpu % DPU_NR_MEMBERS, i + 1 == json_array_size(dead) ? "\n" : "");
	}
	if (member_is(rank, "state", "offline"))
		puts("         it has stopped answering: `dmesg | grep dpu` says how");
	if (string_of(rank, "no_access"))
		printf("         %s: %s\n", string_of(rank, "path"), string_of(rank, "no_access"));
}

static bool are_alike(json_t *rank, json_t *next)
{
	json_t *renumbered = json_copy(rank);
	bool alike;

	put(renumbered, "rank", json_integer(number_of(next, "rank")));
	alike = json_equal(renumbered, next);
	json_decref(renumbered);
	return alike;
}

static void print_rank_table(const json_t *facts)
{
	const json_t *ranks = json_object_get(facts, "ranks");
	long long nr_dpus = 0;
	size_t i, first = 0;
	json_t *rank;

	json_array_foreach(ranks, i, rank)
		nr_dpus += number_of(rank, "working_dpus");
	printf("\n%s: %zu, with %lld working DPUs\n",
	       member_is(facts, "backend", "hw") ? "Ranks" : "Simulated ranks",
	       json_array_size(ranks), nr_dpus);
	puts("  RANK   CHIP   MHZ  NODE  DPUS  MODES             STATE");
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
