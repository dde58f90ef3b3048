// SPDX-License-Identifier: MIT
/* Every kind of lock keeps a counter whole, and locks that are distinct do not block each other. */
#include <atomic_bit.h>
#include <mutex.h>
#include <mutex_pool.h>
#include <vmutex.h>

#include "test.h"

#define ROUNDS 8
#define NR_ITEMS 8
#define NR_VIRTUAL 100

MUTEX_INIT(plain);
MUTEX_INIT(tried);
ATOMIC_BIT_INIT(bit);
ATOMIC_BIT_INIT(other_bit);
MUTEX_POOL_INIT(pool, 4)
VMUTEX_INIT(many, NR_VIRTUAL, 2)

static uint32_t under_plain, under_tried, under_bit, under_pool[NR_ITEMS], under_many[NR_ITEMS];

static void count(uint32_t item)
{
	mutex_lock(plain);
	slowly_increment(&under_plain);
	mutex_unlock(MUTEX_GET(plain));

	while (!mutex_trylock(tried))
		;
	slowly_increment(&under_tried);
	mutex_unlock(tried);

	ATOMIC_BIT_ACQUIRE(bit);
	slowly_increment(&under_bit);
	ATOMIC_BIT_RELEASE(bit);

	mutex_pool_lock(&pool, item);
	slowly_increment(&under_pool[item]);
	mutex_pool_unlock(&pool, item);

	vmutex_lock(&many, NR_VIRTUAL - 1 - 3 * item);
	slowly_increment(&under_many[item]);
	vmutex_unlock(&many, NR_VIRTUAL - 1 - 3 * item);
}

static void hold_locks_side_by_side(void)
{
	vmutex_lock(&many, me());
	if (me() < 4)
		mutex_pool_lock(&pool, 100 + me());
	if (me() == 0)
		assert(mutex_trylock(plain));
	meet();
	assert(!mutex_trylock(plain));
	meet();
	if (me() == 0)
		mutex_unlock(plain);
	if (me() < 4)
		mutex_pool_unlock(&pool, 100 + me());
	vmutex_unlock(&many, me());
	meet();
}

int main(void)
{
	assert(ATOMIC_BIT_INDEX(bit) != ATOMIC_BIT_INDEX(other_bit));
	assert(ATOMIC_BIT_INDEX(bit) >= 0 && ATOMIC_BIT_INDEX(bit) < DPU_NR_ATOMIC_BITS);
	hold_locks_side_by_side();

	for (uint32_t round = 0; round < ROUNDS; round++)
		count((round + me()) % NR_ITEMS);
	meet();
	assert(under_plain == ROUNDS * NR_TASKLETS);
	assert(under_tried == ROUNDS * NR_TASKLETS);
	assert(under_bit == ROUNDS * NR_TASKLETS);
	for (uint32_t item = 0; item < NR_ITEMS; item++) {
		assert(under_pool[item] == ROUNDS * NR_TASKLETS / NR_ITEMS);
		assert(under_many[item] == ROUNDS * NR_TASKLETS / NR_ITEMS);
	}
	return finish();
}
