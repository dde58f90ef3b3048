// SPDX-License-Identifier: MIT
#include <dpu>
#include <future>
#include <sstream>
#include <sys/wait.h>

extern "C" {
#include "selftests/harness/test.h"
}

using namespace dpu;
using Words = std::vector<uint32_t>;
using Table = std::vector<Words>;

static const char *const program = BUILD_DIR "/selftests/bindings/increment.v1A.dpu";
static const char *const profile = "backend=simulator,simRanks=2,sgXferEnable=true";
static const unsigned nrDpus = 66;

static DpuSet loaded()
{
	DpuSet set = DpuSet::allocate(nrDpus, profile);

	set.load(program);
	return set;
}

static Table numbered(uint32_t first)
{
	Table table;

	for (uint32_t i = 0; i < nrDpus; i++)
		table.push_back({ first + i, 7 });
	return table;
}

template <class Symbol> static Table fetch(DpuSet &set, const Symbol &symbol, unsigned offset = 0)
{
	Table table(set.dpus().size(), Words(2));

	set.copy(table, symbol, offset);
	return table;
}

static std::string messageOf(const std::function<void()> &run)
{
	try {
		run();
	} catch (const std::exception &error) {
		return error.what();
	}
	return "nothing was thrown";
}

#define assert_throws(statement, part)                            \
	do {                                                      \
		std::string text = messageOf([&] { statement; }); \
		if (text.find(part) == std::string::npos)         \
			fail_msg("%s", text.c_str());             \
	} while (0)

TEST(allocations_list_their_ranks_and_dpus)
{
	{
		DpuSet set = DpuSet::allocate(nrDpus, profile);
		DpuSet *last = set.dpus().back();

		assert_int_equal(set.dpus().size(), nrDpus);
		assert_int_equal(set.ranks().size(), 2);
		assert_ptr_equal(last->ranks()[0], set.ranks()[1]);
		assert_ptr_equal(set.ranks()[1]->dpus().back(), last);
		assert_throws(DpuSet::allocateRanks(1, profile), "allocation error");
	}
	assert_int_equal(DpuSet::allocateRanks(ALLOCATE_ALL, profile).dpus().size(), 128);
	assert_throws(DpuSet::allocate(1, "regionMode=fast"), "fast");
}

template <class Symbol> static void checkCopies(DpuSet &set, Symbol data)
{
	const Words one = { 1, 2, 3, 4 };
	const Table each = numbered(100);
	Table wide(nrDpus, Words(4, 9));

	set.copy(data, one);
	assert_true(fetch(set, data, 8) == Table(nrDpus, Words({ 3, 4 })));
	set.copy(data, 8, one, 8);
	assert_true(fetch(set, data, 8) == Table(nrDpus, Words({ 1, 2 })));
	set.copy(data, 16, one);
	set.copy(data, Words({ 5, 6, 7, 8 }), 8);
	assert_true(fetch(set, data, 24) == Table(nrDpus, Words({ 3, 4 })));
	assert_true(fetch(set, data) == Table(nrDpus, Words({ 5, 6 })));

	set.copy(data, each);
	set.copy(data, 8, numbered(200));
	set.copy(data, 16, each, 8);
	assert_true(fetch(set, data) == each);
	assert_true(fetch(set, data, 8) == numbered(200));
	set.copy(data, numbered(300), 8);
	set.copy(wide, 8, data, 16);
	assert_true(wide[65] == Words({ 165, 7, 9, 9 }));
	set.copy(wide, 8, data);
	assert_true(wide[65] == Words({ 365, 7, 9, 9 }));
	set.copy(wide, data);
	assert_true(wide[1] == Words({ 301, 7, 201, 7 }));
}

TEST(every_copy_by_name_and_by_symbol)
{
	DpuSet set = DpuSet::allocate(nrDpus, profile);
	DpuProgram symbols = set.load(program);

	checkCopies(set, "data");
	checkCopies(set, std::string("data"));
	checkCopies(set, symbols.get("data"));
	checkCopies(set, DpuSymbol(0x08000000 + 4096, 64));
	set.load(program);
	assert_throws(symbols.get("missing"), "missing");
}

TEST(exec_runs_and_log_prints)
{
	DpuSet set = loaded();
	std::ostringstream log;

	set.copy("data", numbered(0));
	set.copy("step", Words{ 10 });
	set.exec();
	assert_true(fetch(set, "data") == numbered(10));
	set.dpus()[1]->log(log);
	assert_string_equal(log.str().c_str(), "=== DPU#0x1 ===\nsum 11\n");
	set.log(log);
	assert_true(log.str().find("sum 75\n") != std::string::npos);
}

static bool firstWord(sg_block_info *out, uint32_t dpu, uint32_t block, void *args)
{
	*out = { reinterpret_cast<uint8_t *>((**static_cast<Table **>(args))[dpu].data()), 4 };
	return !block;
}

static std::function<bool(sg_block_info *, uint32_t, uint32_t)> swappedWords(Table &table)
{
	return [&table](sg_block_info *out, uint32_t dpu, uint32_t block) {
		*out = { reinterpret_cast<uint8_t *>(&table[dpu][!block]), 4 };
		return block < 2;
	};
}

TEST(scatter_gather_takes_functions_and_get_block)
{
	DpuSet set = DpuSet::allocate(nrDpus, profile);
	DpuSymbol data = set.load(program).get("data");
	Table source = numbered(1), back(nrDpus, Words(2)), *pointer = &source;
	get_block_t raw = { firstWord, &pointer, sizeof(pointer) };

	set.copyScatterGather("data", swappedWords(source), 8);
	assert_true(fetch(set, data)[65] == Words({ 7, 66 }));
	set.copyScatterGather(swappedWords(back), 8, data);
	assert_true(back == source);

	assert_throws(set.copyScatterGather(data, 8, raw, 8), "mismatch");
	set.copyScatterGather(data, 8, raw, 8, false);
	set.async().copyScatterGather(swappedWords(back), 8, "data", 8U);
	set.async().sync();
	assert_true(back[65] == Words({ 0, 66 }));

	auto throwing = [](sg_block_info *, uint32_t, uint32_t) -> bool {
		throw std::runtime_error("no block");
	};
	assert_throws(set.copyScatterGather(data, throwing, 8, false), "no block");
}

TEST(queued_copies_outlive_their_temporaries)
{
	DpuSet set = loaded();
	DpuSetAsync queue = set.async();
	std::promise<void> gate;
	std::shared_future<void> opened = gate.get_future();
	Table result(nrDpus, Words(2));

	queue.call([opened](DpuSet &, unsigned) { opened.wait(); });
	queue.copy("data", numbered(0));
	queue.copy("step", Words{ 3 });
	queue.exec();
	queue.copy(result, "data");
	gate.set_value();
	queue.sync();
	assert_true(result == numbered(3));
}

TEST(callbacks_get_their_rank_or_the_whole_set)
{
	std::atomic<unsigned> perRank(0), whole(0), single(0), detached(0);
	{
		DpuSet set = loaded();

		set.async().call([&](DpuSet &rank, unsigned index) {
			if (&rank == set.ranks()[index])
				perRank += fetch(rank, "data").size();
		});
		set.async().call([&](DpuSet &all, unsigned) { whole += all.dpus().size(); }, true,
				 true);
		set.dpus()[3]->async().call(
			[&](DpuSet &dpu, unsigned) { single += dpu.dpus().size(); });
		set.async().sync();
		set.async().call([&](DpuSet &rank, unsigned) { detached += rank.ranks().size(); },
				 false, false);
	}
	assert_int_equal(perRank, nrDpus);
	assert_int_equal(whole, nrDpus);
	assert_int_equal(single, 1);
	assert_int_equal(detached, 2);
}

TEST(a_fault_explains_itself)
{
	DpuSet set = loaded();

	set.dpus()[2]->copy("step", Words{ 0xffffffff });
	try {
		set.exec();
		fail_msg("nothing was thrown");
	} catch (const DpuError &error) {
		assert_int_equal(error.code(), DPU_ERR_DPU_FAULT);
		assert_non_null(strstr(error.what(), "division by zero"));
		assert_non_null(strstr(error.what(), "main+2"));
	}
}

TEST(bad_arguments_name_their_cause)
{
	DpuSet set = loaded();
	Table ragged = numbered(0), few(3, Words(2));

	ragged[5].resize(4);
	assert_throws(set.copy("data", ragged), "from 8 to 16 bytes");
	assert_throws(set.copy(ragged, "data"), "from 8 to 16 bytes");
	assert_throws(set.copy(ragged, 16, "data"), "has 8 bytes, not 16");
	assert_throws(set.copy("data", few), "3 buffers for 66 DPUs");
	assert_throws(set.copy("data", Table()), "0 buffers for 66 DPUs");
	assert_throws(set.copy("data", Words(2), 16), "has 8 bytes, not 16");
	assert_throws(set.copy("data", Words(18)), "64");
	assert_throws(set.copy("missing", Words(2)), "missing");
	assert_throws(set.copy(static_cast<const char *>(nullptr), Words(2)), "null");
	assert_throws(set.load("/no/such/file"), "/no/such/file");
	assert_throws(set.async().call(CallbackFn()), "empty");
}

TEST(what_a_callback_throws_reaches_the_caller)
{
	DpuSet set = loaded();

	set.async().call([](DpuSet &, unsigned) { throw std::runtime_error("my own"); }, true,
			 true);
	assert_throws(set.async().sync(), "my own");
}

TEST(a_view_that_outlives_its_dpus_throws)
{
	DpuSetAsync queue = loaded().async();
	DpuSet dpu = *loaded().dpus()[0];

	assert_throws(queue.exec(), "freed");
	assert_throws(queue.sync(), "freed");
	assert_throws(dpu.copy("step", Words{ 1 }), "freed");
	assert_throws(dpu.dpus(), "freed");
}

TEST(spare_buffers_and_braced_lists_are_accepted)
{
	DpuSet set = DpuSet::allocate(2, profile);
	Table in{ { 10, 1 }, { 20, 2 }, { 30, 3 }, { 40, 4 } }, out(4, Words(2));

	set.load(program);
	set.copy("data", in);
	set.copy(out, "data");
	assert_true(out == (Table{ { 10, 1 }, { 20, 2 }, { 0, 0 }, { 0, 0 } }));
	set.copy<uint32_t>("data", { 5, 6 });
	assert_true(fetch(set, "data") == (Table{ { 5, 6 }, { 5, 6 } }));
}

// Queues a run that faults and a job behind it, and makes no call that could see the failure.
static void queueAFailure(DpuSet &set, const std::shared_ptr<int> &held)
{
	auto gate = std::make_shared<std::promise<void>>();

	set.copy("step", Words{ 0xffffffff });
	set.async().call([gate](DpuSet &, unsigned) { gate->get_future().wait(); }, true, true);
	set.async().exec();
	set.async().call([held](DpuSet &, unsigned) { ++*held; });
	gate->set_value();
}

TEST(close_throws_a_failure_that_no_call_has_and_discarded_jobs_let_go)
{
	auto held = std::make_shared<int>(0);
	DpuSet set = loaded();

	queueAFailure(set, held);
	assert_throws(set.close(), "division by zero");
	assert_int_equal(*held, 0);
	assert_int_equal(held.use_count(), 1);
	assert_throws(set.exec(), "freed");
}

TEST(a_failure_that_reaches_the_destructor_ends_the_program)
{
	pid_t child = fork();
	int status;

	if (!child) {
		std::set_terminate([] { _exit(7); });
		{
			DpuSet set = loaded();

			queueAFailure(set, std::make_shared<int>(0));
		}
		_exit(0);
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(WEXITSTATUS(status), 7);
}
