// SPDX-License-Identifier: MIT
/* Barriers, semaphores and handshakes hold a tasklet back until its turn, and then wake it. */
#include <errno.h>
#include <handshake.h>
#include <mutex.h>
#include <sem.h>

#include "test.h"

#define ROUNDS 10
#define SEATS 3

BARRIER_INIT(first_two, 2);
BARRIER_INIT(alone, 1);
SEMAPHORE_INIT(seats, SEATS);
SEMAPHORE_INIT(tickets, 0);
MUTEX_INIT(lock);

static uint32_t round_of[NR_TASKLETS], running_total[NR_TASKLETS], seated, most_seated, issued;

static void barriers(void)
{
	for (uint32_t round = 1; round <= ROUNDS; round++) {
		dawdle(round + me());
		round_of[me()] = round;
		barrier_wait(&alone);
		if (me() < 2) {
			barrier_wait(&first_two);
			assert(round_of[1 - me()] == round);
		}
		meet();
		for (uint32_t other = 0; other < NR_TASKLETS; other++)
			assert(round_of[other] == round);
		meet();
	}
}

static void take_a_seat(void)
{
	sem_take(&seats);
	mutex_lock(lock);
	if (++seated > most_seated)
		most_seated = seated;
	mutex_unlock(lock);
	for (uint32_t i = 0; i < 8 * SEATS; i++)
		dawdle(i);
	mutex_lock(lock);
	seated--;
	mutex_unlock(lock);
	sem_give(&seats);
}

static void semaphores(void)
{
	for (uint32_t round = 0; round < 3; round++)
		take_a_seat();
	meet();
	assert(most_seated == SEATS && seats.count == SEATS);

	/* All the others fall asleep before tasklet 0 lets them go. */
	if (me() == 0) {
		for (bool all_asleep = false; !all_asleep;) {
			mutex_lock((mutex_id_t)tickets.lock);
			all_asleep = tickets.count == 1 - NR_TASKLETS;
			mutex_unlock((mutex_id_t)tickets.lock);
		}
		issued = 1;
		for (uint32_t other = 1; other < NR_TASKLETS; other++)
			sem_give(&tickets);
	} else {
		sem_take(&tickets);
		assert(issued);
	}
}

/* A prefix sum passes along the tasklets. Either side of a handshake may come first. */
static void handshakes(void)
{
	for (uint32_t round = 0; round < ROUNDS; round++) {
		uint32_t total = 0;

		dawdle(round * me());
		if (me() > 0) {
			assert(handshake_wait_for(me() - 1) == 0);
			total = running_total[me() - 1];
		}
		running_total[me()] = total + round;

		for (uint32_t i = 0; i < (round + me()) % 3 * 8; i++)
			dawdle(i);
		if (me() < NR_TASKLETS - 1)
			handshake_notify();
		assert(total == round * me());
		meet();
	}
}

/* Tasklets 1 and 2 both wait for 0, which notifies once the later one has been refused. */
static void second_waiter(void)
{
	if (me() == 0) {
		sem_take(&tickets);
		handshake_notify();
	} else if (me() <= 2) {
		int result = handshake_wait_for(0);

		assert(result == 0 || result == EALREADY);
		assert(errno == result);
		if (result)
			sem_give(&tickets);
	}
	meet();
	assert(me() == 1 || me() == 2 || errno == 0);
}

int main(void)
{
	barriers();
	semaphores();
	handshakes();
	second_waiter();
	return finish();
}
