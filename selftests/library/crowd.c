// SPDX-License-Identifier: MIT
/*
 * Several threads make random calls on three ranks, and each keeps a plain model of what it is
 * owed. Until one of its calls on a rank returns an error, every job that it has queued there must
 * take effect, and no job that is bound to fail may pass unnoticed. If no queued job can fail, no
 * call may fail but by its own fault.
 */
#include <unistd.h>

#include "selftests/library/subject.h"

#define NR_THREADS 4
#define NR_EPISODES 60
/* A rank soon keeps an error if jobs can fail, so those episodes are short. */
#define NR_FAILING_STEPS 40
#define NR_STEPS 300
#define SECONDS_TO_DEADLOCK 120
/* Only a synchronous callback returns this, so it never stands for a lost job. */
#define OWN_ERROR DPU_ERR_LOG_FORMAT

struct promises {
	bool has_written;
	u32 written;
	atomic_uint *nr_calls;
	unsigned int nr_calls_due;
	bool failure_due;
	bool has_crashed;
};

struct user {
	pthread_t thread;
	u32 number;
	u64 generator;
	struct dpu_set_t whole;
	bool may_fail;
	struct promises ranks[FIXTURE_NR_RANKS];
	u32 values[NR_STEPS];
	/* A call that was thought lost may still be made, so each error starts new counters. */
	atomic_uint counters[NR_STEPS + 1][FIXTURE_NR_RANKS];
	unsigned int nr_checks;
	const char *complaint;
};

/* What a callback is to do. */
struct errand {
	struct dpu_set_t other;
	atomic_uint *counters[FIXTURE_NR_RANKS];
	struct dpu_set_t whole;
	unsigned int nests;
	useconds_t pause;
	dpu_error_t result;
};

static u32 first_of(struct dpu_set_t set, struct dpu_set_t whole)
{
	return set.list.ranks - whole.list.ranks;
}

#define for_each_rank(i, set, whole) \
	for (u32 i = first_of(set, whole); i < first_of(set, whole) + (set).list.nr_ranks; i++)

static struct dpu_set_t random_ranks(struct user *user)
{
	struct dpu_set_t set = user->whole;
	u32 first = random_below(&user->generator, FIXTURE_NR_RANKS);

	set.list.ranks += first;
	set.list.nr_ranks = 1 + random_below(&user->generator, FIXTURE_NR_RANKS - first);
	return set;
}

static dpu_error_t sync_other(struct dpu_set_t set, u32 index, void *arg)
{
	dpu_sync(*(struct dpu_set_t *)arg);
	return DPU_OK;
}

static dpu_error_t run_errand(struct dpu_set_t set, u32 index, void *arg)
{
	struct errand *errand = arg;

	if (errand->pause)
		usleep(errand->pause);
	if (errand->nests)
		dpu_callback(errand->other, sync_other, errand->nests & 1 ? &errand->whole : &set,
			     errand->nests & 2 ? DPU_CALLBACK_SINGLE_CALL : 0);
	else if (errand->other.list.nr_ranks)
		dpu_sync(errand->other);
	for_each_rank(i, set, errand->whole) {
		if (errand->counters[i])
			++*errand->counters[i];
	}
	return errand->result;
}

static dpu_error_t call_back(struct user *user, struct dpu_set_t set, struct errand *errand)
{
	unsigned int flags = random_below(&user->generator, 16);
	bool single = flags & DPU_CALLBACK_SINGLE_CALL, fails = !random_below(&user->generator, 12);
	bool blocks = !(flags & DPU_CALLBACK_NONBLOCKING), async;
	dpu_error_t error;

	flags |= blocks ? 0 : DPU_CALLBACK_ASYNC;
	async = flags & DPU_CALLBACK_ASYNC;
	*errand = (struct errand){ .whole = user->whole };
	if (random_below(&user->generator, 2)) {
		errand->other = random_ranks(user);
		errand->nests = random_below(&user->generator, 5);
		errand->pause = 50 * random_below(&user->generator, 3);
	}
	if (fails && (user->may_fail || !async))
		errand->result = async ? DPU_ERR_CORRUPTED_MEMORY : OWN_ERROR;
	/* A single call that one rank discards is missed by the others, and told of on that one. */
	for_each_rank(i, set, user->whole) {
		if (blocks && async && !(single && user->may_fail))
			errand->counters[i] = user->ranks[i].nr_calls;
	}

	error = dpu_callback(set, run_errand, errand, flags);
	if (!async && errand->result && !error)
		user->complaint = "a synchronous callback's error was lost";
	for_each_rank(i, set, user->whole) {
		if (error || !errand->counters[i])
			continue;
		user->ranks[i].nr_calls_due++;
		user->ranks[i].failure_due |= errand->result != DPU_OK;
	}
	return error;
}

static dpu_error_t queue_write(struct user *user, struct dpu_set_t set, u32 step)
{
	dpu_error_t error;

	user->values[step] = step + 1;
	error = dpu_broadcast_to(set, "words", 4 * user->number, &user->values[step], 4,
				 DPU_XFER_ASYNC);
	for_each_rank(i, set, user->whole) {
		user->ranks[i].has_written = true;
		user->ranks[i].written = step + 1;
	}
	return error;
}

static dpu_error_t write_badly(struct user *user, struct dpu_set_t set, bool async)
{
	dpu_error_t error = dpu_broadcast_to(set, "buffer", 0, user->values, 12,
					     async ? DPU_XFER_ASYNC : DPU_XFER_DEFAULT);

	if (!async && !error)
		user->complaint = "a bad argument was accepted";
	for_each_rank(i, set, user->whole)
		user->ranks[i].failure_due |= async;
	return !user->may_fail && error == DPU_ERR_INVALID_MRAM_ACCESS ? OWN_ERROR : error;
}

static dpu_error_t start_run(struct user *user, struct dpu_set_t set, bool async)
{
	dpu_error_t error = dpu_launch(set, async ? DPU_ASYNCHRONOUS : DPU_SYNCHRONOUS);

	for_each_rank(i, set, user->whole) {
		if (user->ranks[i].has_crashed && !async && !error)
			user->complaint = "a synchronous launch lost its fault";
		user->ranks[i].failure_due |= user->ranks[i].has_crashed && async;
	}
	return error;
}

static dpu_error_t arm_fault(struct user *user, struct dpu_set_t set)
{
	static const u32 yes = 1;
	dpu_error_t error = dpu_copy_to(set, "crash", 0, &yes, 4);

	for_each_rank(i, set, user->whole)
		user->ranks[i].has_crashed |= !error;
	return error;
}

static dpu_error_t check_rank(struct user *user, struct dpu_set_t rank)
{
	struct promises *promises = &user->ranks[first_of(rank, user->whole)];
	dpu_error_t error;
	u32 found;

	error = dpu_copy_from(dpu_set_dpu_iterator_from(&rank).next, "words", 4 * user->number,
			      &found, 4);
	if (error)
		return error;
	user->nr_checks++;
	if (promises->failure_due)
		user->complaint = "a queued job failed, and its thread was not told";
	if (promises->has_written && found != promises->written)
		user->complaint = "a write was lost, and its thread was not told";
	if (*promises->nr_calls != promises->nr_calls_due)
		user->complaint = "a callback was lost, and its thread was not told";
	return DPU_OK;
}

static dpu_error_t take_step(struct user *user, struct dpu_set_t *set, u32 step,
			     struct errand *errand)
{
	u32 choice = random_below(&user->generator, 100);
	bool done, fault = false;
	dpu_error_t error;

	if (choice < (user->may_fail ? 20 : 5))
		return queue_write(user, *set, step);
	if (choice < 50)
		return call_back(user, *set, errand);
	if (choice < 60)
		return start_run(user, *set, choice % 2);
	if (choice < 66)
		return write_badly(user, *set, user->may_fail && choice == 65);
	if (choice < 67 && user->may_fail)
		return arm_fault(user, *set);
	if (choice < 75) {
		error = dpu_status(*set, &done, &fault);
		return error ?: fault ? DPU_ERR_DPU_FAULT : DPU_OK;
	}
	set->list.nr_ranks = 1;
	return check_rank(user, *set);
}

static void *act(void *arg)
{
	static struct errand errands[NR_THREADS][NR_STEPS];
	struct user *user = arg;

	for (u32 step = 0; step < (user->may_fail ? NR_FAILING_STEPS : NR_STEPS); step++) {
		struct dpu_set_t set = random_ranks(user);
		dpu_error_t error = take_step(user, &set, step, &errands[user->number][step]);

		if (!error || error == OWN_ERROR)
			continue;
		if (!user->may_fail)
			user->complaint = "a call failed, though no queued job did";
		for_each_rank(i, set, user->whole)
			user->ranks[i] = (struct promises){
				.nr_calls = &user->counters[step + 1][i],
				.has_crashed = user->ranks[i].has_crashed,
			};
	}
	return NULL;
}

static unsigned int run_episode(u32 episode, u64 *generator)
{
	static struct user users[NR_THREADS];
	unsigned int nr_checks = 0;
	struct dpu_set_t set;
	dpu_error_t error;
	char profile[96];

	snprintf(profile, sizeof(profile),
		 "dispatchOnAllRanks=true,nrThreadsPerRank=%u,nrJobsPerRank=%u", 1 + episode % 2,
		 episode % 5 ? 16 : 2);
	alarm(SECONDS_TO_DEADLOCK);
	assert_ok(dpu_alloc(FIXTURE_NR_RANKS, profile, &set));
	load_program(set, SUBJECT);
	for (u32 i = 0; i < NR_THREADS; i++) {
		users[i] = (struct user){ .number = i,
					  .generator = random_u64(generator),
					  .whole = set,
					  .may_fail = episode % 3 };
		for (u32 rank = 0; rank < FIXTURE_NR_RANKS; rank++)
			users[i].ranks[rank].nr_calls = &users[i].counters[0][rank];
		assert_int_equal(pthread_create(&users[i].thread, NULL, act, &users[i]), 0);
	}
	for (u32 i = 0; i < NR_THREADS; i++)
		pthread_join(users[i].thread, NULL);
	error = dpu_free(set);
	alarm(0);

	if (!users[0].may_fail)
		assert_ok(error);
	for (u32 i = 0; i < NR_THREADS; i++) {
		if (users[i].complaint)
			fail_msg("episode %u, thread %u: %s", episode, i, users[i].complaint);
		nr_checks += users[i].may_fail ? users[i].nr_checks : 0;
	}
	return nr_checks;
}

LIBRARY_TEST(no_order_of_calls_loses_a_job_or_deadlocks)
{
	u64 generator = test_seed();
	unsigned int nr_checks = 0;

	for (u32 episode = 0; episode < NR_EPISODES; episode++)
		nr_checks += run_episode(episode, &generator);
	/* A rank that keeps an error is checked no more, so make sure that enough did not. */
	assert_in_range(nr_checks, NR_EPISODES, UINT_MAX);
}
