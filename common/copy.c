// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A transfer is cut at the ends of runs, where the address must be computed anew. Within a run,
 * members m and m + 4 fill alternate lines, so they move together as a group, and the window is
 * swept in order. If each lane of a group stays within one block, the engine gets the caller's
 * pointers and nothing more is done. Otherwise the lists are walked: a group still goes straight
 * to the engine for as long as every lane is contiguous, and only a lane that is about to cross
 * into its next block is staged.
 */
#include "common/copy.h"

#include "common/cache.h"
#include "common/copy-engine.h"

#define NR_GROUPS 4
#define GROUP_SIZE (DPU_NR_MEMBERS / NR_GROUPS)
#define GROUP_MEMBERS 0x11

/* A multiple of every engine's step, and small enough for the kernel's stack. */
#define STAGE_SIZE 64

/* Up to this much of each lane, a transfer's time is all in setting up and waiting. */
#define SHORT_PART DPU_LINE_SIZE

/* The CPU's own prefetcher gets going only in blocks longer than this. */
#define SHORT_BLOCK 1024
/* Nor does it follow 16 lists of blocks that are read an entry at a time. */
#define LIST_LOOKAHEAD 6

/**
 * struct lane - a cursor, in the form that is quickest to advance
 * @data: the next byte, or NULL at the end of the list
 * @room: bytes from there to the end of its block; never 0 between two moves
 * @next: the block after that one
 * @end: of the list
 */
struct lane {
	u8 *data;
	u32 room;
	const struct dpu_block *next;
	const struct dpu_block *end;
};

/* One or two neighbouring members, within one run. Lanes that take no part have empty lists. */
struct group {
	struct dpu_strip strips[GROUP_SIZE];
	struct lane lanes[GROUP_SIZE][DPU_NR_CIS];
	unsigned int count;
};

/* Steps over @size bytes, at most @lane->room, and then over empty blocks. */
static inline void lane_advance(struct lane *lane, u32 size)
{
	if (size < lane->room) {
		lane->data = lane->data ? lane->data + size : NULL;
		lane->room -= size;
		return;
	}
	do {
		if (lane->next == lane->end) {
			lane->data = NULL;
			lane->room = U32_MAX;
			return;
		}
		__builtin_prefetch(lane->next + LIST_LOOKAHEAD);
		lane->data = lane->next->data;
		lane->room = lane->next++->length;
	} while (!lane->room);
}

static void lane_from_cursor(struct lane *lane, const struct dpu_cursor *cursor)
{
	*lane = (struct lane){ NULL, 0, cursor->block, cursor->end };
	if (lane->next != lane->end) {
		lane->data = lane->next->data;
		lane->room = lane->next++->length;
	}
	lane_advance(lane, cursor->offset);
}

static void lane_to_cursor(const struct lane *lane, struct dpu_cursor *cursor)
{
	cursor->block = lane->data ? lane->next - 1 : lane->end;
	cursor->offset = lane->data ? cursor->block->length - lane->room : 0;
}

static void lane_copy(struct lane *lane, u8 *stage, u32 size, bool to_stage)
{
	while (size && lane->data) {
		u32 part = min_t(u32, size, lane->room);

		memcpy(to_stage ? stage : lane->data, to_stage ? lane->data : stage, part);
		lane_advance(lane, part);
		stage += part;
		size -= part;
	}
	if (to_stage)
		memset(stage, 0, size);
}

/* 0xff in byte c if the DPU of chip c in line @member is one of @dpus. */
static u64 lane_bytes(u64 dpus, unsigned int member)
{
	return (dpus >> member & dpu_lines(1)) * 0xff;
}

static u8 first_group(u8 members)
{
	return members ? members & GROUP_MEMBERS << __ffs64(members | members >> NR_GROUPS) : 0;
}

#define for_each_group(group, members) \
	for (u8 left = (members), group; ((group) = first_group(left)); left &= ~(group))

static u8 *lines_of(const struct dpu_window *window, u8 group, u32 address)
{
	return window->base + dpu_window_offset(__ffs64(group), address);
}

static u32 stride_of(u8 group)
{
	return group & (group - 1) ? DPU_LINE_SIZE : DPU_RUN_STRIDE;
}

static void flush_lines(const struct dpu_window *window, u8 members, u32 address, u32 size)
{
	for_each_group(group, members)
		window->engine->flush(lines_of(window, group, address),
				      DPU_SPAN(size) / stride_of(group), stride_of(group));
}

/*
 * Makes the next loads of these lines reach the DIMM. A prefetch may have cached them at any
 * time, so this cannot be left to the flush after the last read. The first fence keeps the
 * flushes behind whatever told the caller that the DPUs had let go of their MRAM.
 */
static void invalidate(const struct dpu_window *window, u8 members, u32 address, u32 size)
{
	if (window->coherent || !members)
		return;
	dpu_fence();
	flush_lines(window, members, address, size);
	dpu_fence();
}

static void fetch_lines(const struct dpu_window *window, u8 members, u32 address, u32 size)
{
	for_each_group(group, members) {
		const u8 *lines = lines_of(window, group, address);

		for (u32 done = 0; done < DPU_SPAN(size); done += stride_of(group))
			dpu_prefetch(lines + done);
	}
}

#define for_each_lane(group, i, ci)                       \
	for (unsigned int i = 0; i < (group)->count; i++) \
		for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)

static void place_strip(struct dpu_strip *strip, const struct dpu_window *window,
			const struct dpu_transfer *transfer, unsigned int member, u32 address)
{
	strip->lines = window->base + dpu_window_offset(member, address);
	strip->keep = lane_bytes(transfer->keep & ~transfer->dpus, member);
	strip->prefetch = false;
}

static void init_group(struct group *group, const struct dpu_window *window,
		       const struct dpu_transfer *transfer, u8 members, u32 address)
{
	static const struct dpu_cursor empty;
	unsigned int member;

	group->count = 0;
	dpu_for_each_bit(member, members) {
		struct lane *lanes = group->lanes[group->count];

		place_strip(&group->strips[group->count++], window, transfer, member, address);
		for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++) {
			unsigned int dpu = dpu_number(ci, member);

			lane_from_cursor(&lanes[ci], transfer->dpus >> dpu & 1 ?
							     &transfer->cursors[dpu] :
							     &empty);
		}
	}
}

static void return_cursors(const struct group *group, struct dpu_transfer *transfer, u8 members)
{
	unsigned int dpu;

	dpu_for_each_bit(dpu, transfer->dpus & dpu_lines(members)) {
		bool second = members & (BIT(dpu_member_of(dpu)) - 1);

		lane_to_cursor(&group->lanes[second][dpu_ci_of(dpu)], &transfer->cursors[dpu]);
	}
}

/*
 * Advances the lanes by @moved bytes, and points the strips at them. Returns how much of @size is
 * contiguous in all of them.
 */
static u32 aim_group(struct group *group, u32 moved, u32 size)
{
	u32 room = U32_MAX;

	for (unsigned int i = 0; i < group->count; i++) {
		struct dpu_strip *strip = &group->strips[i];

		unrolled_for(ci, DPU_NR_CIS) {
			struct lane *lane = &group->lanes[i][ci];

			lane_advance(lane, moved);
			strip->host[ci] = lane->data;
			strip->ahead[ci] = lane->next != lane->end ? lane->next->data : (u8 *)lane;
			room = min_t(u32, room, lane->room);
		}
	}
	for (unsigned int i = 0; i < group->count; i++)
		group->strips[i].prefetch = room <= SHORT_BLOCK && room < size;
	return min_t(u32, room, size);
}

/* Moves @size bytes of each lane, and leaves the strips at the lines that follow. */
static void run_engine(const struct dpu_copy_engine *engine, enum dpu_move move,
		       struct dpu_strip *strips, unsigned int count, u32 size)
{
	for (u32 from = 0, to; from < size; from = to, engine = engine->narrower) {
		to = size & -engine->step;
		if (from < to)
			engine->move[move](strips, count, from, to);
	}
	for (unsigned int i = 0; i < count; i++)
		strips[i].lines += DPU_SPAN(size);
}

/* Moves at most STAGE_SIZE bytes, in which the block of some lane ends. */
static void move_staged(const struct dpu_copy_engine *engine, enum dpu_move move,
			struct group *group, u32 size)
{
	u8 stage[GROUP_SIZE][DPU_NR_CIS][STAGE_SIZE];

	for_each_lane(group, i, ci) {
		struct lane *lane = &group->lanes[i][ci];

		if (lane->room >= size) {
			lane_advance(lane, size);
			continue;
		}
		group->strips[i].host[ci] = stage[i][ci];
		if (move == DPU_MOVE_WRITE)
			lane_copy(lane, stage[i][ci], size, true);
	}
	run_engine(engine, move, group->strips, group->count, size);
	for_each_lane(group, i, ci)
		if (move == DPU_MOVE_READ && group->strips[i].host[ci] == stage[i][ci])
			lane_copy(&group->lanes[i][ci], stage[i][ci], size, false);
}

/* How many whole blocks of @length every lane is at the start of, up to @limit. */
static u32 count_even_blocks(const struct group *group, u32 length, u32 limit)
{
	for_each_lane(group, i, ci) {
		const struct lane *lane = &group->lanes[i][ci];
		u32 count = 1;

		if (lane->room != length || lane->next[-1].length != length)
			return 0;
		limit = min_t(size_t, limit, lane->end - lane->next + 1);
		while (count < limit && lane->next[count - 1].length == length)
			count++;
		limit = count;
	}
	return limit;
}

/*
 * Most lists are blocks of one length, which an engine can walk by itself. Moves all but the last
 * of those that fit in @size, and leaves the group aimed at that one. Returns the bytes moved.
 */
static u32 move_even_blocks(const struct dpu_copy_engine *engine, enum dpu_move move,
			    struct group *group, u32 length, u32 size)
{
	u32 count = engine->move_blocks[move] ? count_even_blocks(group, length, size / length) : 0;

	if (count-- < 2)
		return 0;
	for_each_lane(group, i, ci) {
		struct lane *lane = &group->lanes[i][ci];

		group->strips[i].blocks[ci] = lane->next - 1;
		lane->next += count;
		lane->data = lane->next[-1].data;
	}
	engine->move_blocks[move](group->strips, group->count, count);
	for (unsigned int i = 0; i < group->count; i++)
		group->strips[i].lines += DPU_SPAN(count * length);
	aim_group(group, 0, size);
	return count * length;
}

/* No copy of MRAM stays cached. A non-temporal store evicts by itself. */
static bool must_flush(const struct dpu_window *window, const struct dpu_transfer *transfer)
{
	return !transfer->to_mram && !window->coherent;
}

static void walk_lists(const struct dpu_window *window, struct dpu_transfer *transfer, u8 members,
		       u32 address, u32 size)
{
	enum dpu_move move = transfer->to_mram ? DPU_MOVE_WRITE : DPU_MOVE_READ;
	const struct dpu_copy_engine *engine = window->engine;
	struct group group;
	u32 part;

	init_group(&group, window, transfer, members, address);
	part = aim_group(&group, 0, size);
	/* The widest vectors would have to stage blocks that the next widest can walk. */
	if (part % engine->step && engine->narrower && engine->narrower->move_blocks[move])
		engine = engine->narrower;
	while (size) {
		u32 direct = part < size ? part & -engine->step : size;

		if (direct == part && direct < size)
			size -= move_even_blocks(engine, move, &group, direct, size);
		part = direct ?: min_t(u32, size, STAGE_SIZE);
		if (direct)
			run_engine(engine, move, group.strips, group.count, part);
		else
			move_staged(engine, move, &group, part);
		size -= part;
		part = aim_group(&group, direct, size);
	}
	return_cursors(&group, transfer, members);
}

/* Points @strip at the next @size bytes of each lane, unless those of one are in two blocks. */
static bool aim_strip(struct dpu_strip *strip, const struct dpu_transfer *transfer,
		      unsigned int member, u32 size)
{
	unrolled_for(ci, DPU_NR_CIS) {
		unsigned int dpu = dpu_number(ci, member);
		const struct dpu_cursor *cursor = &transfer->cursors[dpu];

		strip->host[ci] = NULL;
		if (!(transfer->dpus >> dpu & 1))
			continue;
		if (cursor->block == cursor->end || cursor->block->length - cursor->offset < size)
			return false;
		strip->host[ci] = cursor->block->data + cursor->offset;
	}
	return true;
}

static inline void aim_at_buffers(struct dpu_strip *strip, const struct dpu_transfer *transfer,
				  unsigned int member, u32 done)
{
	u8 lanes = dpu_lanes_of(transfer->dpus, member);
	void *const *buffers = transfer->buffers + member;

	if (lanes == DPU_ALL_CIS) {
		unrolled_for(ci, DPU_NR_CIS)
			strip->host[ci] = (u8 *)buffers[dpu_number(ci, 0)] + done;
		return;
	}
	for (unsigned int ci = 0; ci < DPU_NR_CIS; ci++)
		strip->host[ci] = lanes & BIT(ci) ? (u8 *)buffers[dpu_number(ci, 0)] + done : NULL;
}

/* Moves the first group of @members. @done bytes of the transfer lie before @address. */
static void move_group(const struct dpu_window *window, struct dpu_transfer *transfer, u8 members,
		       u32 address, u32 size, u32 done)
{
	enum dpu_move move = transfer->to_mram ? DPU_MOVE_WRITE : DPU_MOVE_READ;
	u8 group = first_group(members), next = first_group(members & ~group);
	struct dpu_strip strips[GROUP_SIZE];
	unsigned int count = 0, member, dpu;

	dpu_for_each_bit(member, group) {
		if (transfer->buffers) {
			aim_at_buffers(&strips[count], transfer, member, done);
		} else if (!aim_strip(&strips[count], transfer, member, size)) {
			walk_lists(window, transfer, group, address, size);
			if (must_flush(window, transfer))
				flush_lines(window, group, address, size);
			return;
		}
		place_strip(&strips[count++], window, transfer, member, address);
	}
	if (must_flush(window, transfer))
		move = DPU_MOVE_READ_AND_FLUSH;
	strips->next_lines = NULL;
	if (next && stride_of(next) == stride_of(group))
		strips->next_lines = lines_of(window, next, address);
	run_engine(window->engine, move, strips, count, size);
	dpu_for_each_bit(dpu, transfer->buffers ? 0 : transfer->dpus & dpu_lines(group))
		transfer->cursors[dpu].offset += size;
}

/* One call of the engine serves all groups. Its frame stays off the stack of the other paths. */
static __attribute__((__noinline__)) void write_short(const struct dpu_window *window,
						      const struct dpu_transfer *transfer,
						      u8 members, u32 address, u32 size, u32 done)
{
	struct dpu_strip strips[DPU_NR_MEMBERS];
	unsigned int count = 0, member;

	dpu_for_each_bit(member, members) {
		aim_at_buffers(&strips[count], transfer, member, done);
		place_strip(&strips[count++], window, transfer, member, address);
	}
	run_engine(window->engine, DPU_MOVE_WRITE, strips, count, size);
}

void dpu_window_transfer(const struct dpu_window *window, struct dpu_transfer *transfer, u8 members,
			 u32 address, u32 size)
{
	u8 loaded;

	members &= dpu_members_of(transfer->dpus);
	loaded = members;
	if (transfer->to_mram)
		loaded &= dpu_members_of(transfer->keep & ~transfer->dpus);

	for (u32 done = 0, part; done < size; done += part, address += part) {
		part = dpu_run_part(address, size - done);
		invalidate(window, loaded, address, part);
		/* Otherwise each group would wait for its own few lines, one miss after another. */
		if (part <= SHORT_PART)
			fetch_lines(window, loaded, address, part);
		if (part <= SHORT_PART && transfer->to_mram && transfer->buffers) {
			write_short(window, transfer, members, address, part, done);
			continue;
		}
		for (u8 left = members; left; left &= ~first_group(left)) {
			if (part > SHORT_PART)
				fetch_lines(window, loaded & first_group(left), address,
					    min_t(u32, part, DPU_READ_AHEAD));
			move_group(window, transfer, left, address, part, done);
		}
	}
	dpu_fence();
}

void dpu_window_broadcast(const struct dpu_window *window, u64 dpus, u64 keep, u32 address,
			  const void *data, u32 size)
{
	struct dpu_strip strips[DPU_NR_MEMBERS];
	u8 members = dpu_members_of(dpus);

	keep &= ~dpus;
	for (u32 done = 0, part; members && done < size; done += part) {
		struct dpu_strip *strip = strips;

		for (unsigned int i = 0; i < DPU_NR_MEMBERS; i++) {
			unsigned int member = i / GROUP_SIZE + i % GROUP_SIZE * NR_GROUPS;

			if (!(members & BIT(member)))
				continue;
			strip->lines = window->base + dpu_window_offset(member, address + done);
			strip->send = lane_bytes(dpus, member);
			strip->keep = lane_bytes(keep, member);
			strip++;
		}
		strips->host[0] = data ? (u8 *)data + done : NULL;
		part = dpu_run_part(address + done, size - done);
		invalidate(window, members & dpu_members_of(keep), address + done, part);
		run_engine(window->engine, DPU_MOVE_BROADCAST, strips, strip - strips, part);
	}
	dpu_fence();
}
