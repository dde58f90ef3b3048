// SPDX-License-Identifier: MIT
// DPUs from C++11 and later. docs/cpp.md is the guide.
#ifndef DPU_HPP
#define DPU_HPP

// Programs written for the vendor's header count on it for the first three.
#include <atomic>
#include <climits>
#include <cstdarg>
#include <ostream>
#include <thread>

#include <dpu_log_internals.h>
#include <dpu_management.h>
#include <dpu_program.h>

#include "dpu_set_ops.hpp"

namespace dpu
{

const unsigned ALLOCATE_ALL = DPU_ALLOCATE_ALL;

/// The symbols of a loaded program. It stays valid when the program is replaced.
class DpuProgram
{
public:
	DpuProgram() = default;

	DpuSymbol get(const std::string &SymbolName) const
	{
		dpu_symbol_t symbol;

		if (!program)
			throw DpuError(DPU_ERR_NO_PROGRAM_LOADED, "this DpuProgram is empty");
		detail::check(dpu_get_symbol(program.get(), SymbolName.c_str(), &symbol));
		return DpuSymbol(symbol.address, symbol.size);
	}

private:
	friend class DpuSet;

	explicit DpuProgram(dpu_program_t *Loaded)
	{
		dpu_take_program_ref(Loaded);
		program.reset(Loaded, dpu_free_program);
	}

	std::shared_ptr<dpu_program_t> program;
};

class DpuSet;

using CallbackFn = std::function<void(DpuSet &, unsigned)>;

/// A view of a set whose calls are queued, and return at once.
class DpuSetAsync : public DpuSetOps
{
public:
	/// Calls back once for each rank, or once for the whole set. The queue waits if IsBlocking.
	void call(const CallbackFn &Callback, bool IsBlocking, bool SingleCall);

	void call(const CallbackFn &Callback)
	{
		call(Callback, true, false);
	}

	/// Waits for all that is queued, and throws its first failure.
	void sync()
	{
		Use use(*allocation);

		allocation->check(dpu_sync(cSet), true);
	}

private:
	friend class DpuSet;

	DpuSetAsync(const std::shared_ptr<detail::Allocation> &Shared, dpu_set_t Set,
		    DpuSet *Viewed)
	    : DpuSetOps(Shared, Set, true), viewed(Viewed)
	{
	}

	DpuSet *viewed;
};

/// An allocation, one of its ranks or one of its DPUs. The DPUs are freed by close(), or with the
/// last copy of the object that allocate() or allocateRanks() gave.
class DpuSet : public DpuSetOps
{
public:
	static DpuSet allocate(unsigned NrDpus = ALLOCATE_ALL, const std::string &Profile = "")
	{
		return allocateWith(dpu_alloc, NrDpus, Profile);
	}

	static DpuSet allocateRanks(unsigned NrRanks = ALLOCATE_ALL,
				    const std::string &Profile = "")
	{
		return allocateWith(dpu_alloc_ranks, NrRanks, Profile);
	}

	DpuSet(const DpuSet &) = default;
	DpuSet &operator=(const DpuSet &) = default;

	/// Waits for queued work, frees the DPUs, and throws a failure that no call has thrown. Without
	/// it, such a failure ends the program when the set is destroyed.
	void close()
	{
		if (!owner)
			throw DpuError(DPU_ERR_INVALID_DPU_SET,
				       "only a whole allocation can be freed");
		allocation->close();
	}

	/// The pointers are valid until the last copy of the allocation is destroyed.
	std::vector<DpuSet *> &dpus()
	{
		Use use(*allocation);

		return allDpus;
	}

	/// Of a DPU, this is its rank.
	std::vector<DpuSet *> &ranks()
	{
		Use use(*allocation);

		return allRanks;
	}

	DpuProgram load(const std::string &Executable)
	{
		Use use(*allocation);
		dpu_program_t *program;

		allocation->check(dpu_load(cSet, Executable.c_str(), &program));
		return DpuProgram(program);
	}

	/// Writes each DPU's log under a heading.
	void log(std::ostream &LogStream)
	{
		Use use(*allocation);

		for (DpuSet *dpu : allDpus)
			LogStream << dpu->readLog();
	}

	DpuSetAsync async()
	{
		Use use(*allocation);

		return DpuSetAsync(allocation, cSet, member);
	}

private:
	friend class DpuSetAsync;

	DpuSet(const std::shared_ptr<detail::Allocation> &Shared, dpu_set_t Set)
	    : DpuSetOps(Shared, Set, false), member(this)
	{
	}

	/// A set that lives as long as the allocation, whatever becomes of the caller's copies.
	static DpuSet *newMember(const std::shared_ptr<detail::Allocation> &Shared, dpu_set_t Set)
	{
		std::shared_ptr<DpuSet> created(new DpuSet(Shared, Set));

		Shared->members.push_back(created);
		return created.get();
	}

	/// A destructor that may throw would not compile in a class with a virtual destructor.
	static void release(const std::shared_ptr<detail::Allocation> &Shared) noexcept
	{
		// A callback may hold the last copy, and cannot wait for its own end.
		if (detail::Allocation::calledBack() == Shared.get()) {
			std::thread(release, Shared).detach();
			return;
		}
		try {
			if (!Shared->isInherited())
				Shared->close();
		} catch (...) {
			// An exception that is on its way already says that the work is incomplete.
			if (!detail::isUnwinding())
				std::terminate();
		}
		Shared->members.clear();
	}

	static DpuSet allocateWith(dpu_error_t (*Allocate)(uint32_t, const char *, dpu_set_t *),
				   unsigned Count, const std::string &Profile)
	{
		dpu_set_t set, cRank, cDpu;

		detail::check(Allocate(Count, Profile.c_str(), &set));
		auto shared = std::make_shared<detail::Allocation>(set);
		std::shared_ptr<void> ownership(shared.get(),
						[shared](void *) { release(shared); });
		DpuSet *whole = newMember(shared, set);

		DPU_RANK_FOREACH(set, cRank) {
			DpuSet *rank = newMember(shared, cRank);

			rank->allRanks = { rank };
			whole->allRanks.push_back(rank);
			DPU_FOREACH(cRank, cDpu) {
				DpuSet *dpu = newMember(shared, cDpu);

				dpu->allDpus = { dpu };
				dpu->allRanks = { rank };
				rank->allDpus.push_back(dpu);
				whole->allDpus.push_back(dpu);
			}
		}

		DpuSet owning(*whole);

		owning.owner = ownership;
		return owning;
	}

	std::string readLog()
	{
		char *text = nullptr;
		size_t size = 0;
		FILE *memory = open_memstream(&text, &size);

		if (!memory)
			throw std::bad_alloc();
		dpu_error_t error = dpu_log_read(cSet, memory);

		fclose(memory);
		std::unique_ptr<char, void (*)(void *)> owned(text, free);

		detail::check(error);
		return std::string(text, size);
	}

	DpuSet *member;
	std::vector<DpuSet *> allDpus, allRanks;
	std::shared_ptr<void> owner;
};

inline void DpuSetAsync::call(const CallbackFn &Callback, bool IsBlocking, bool SingleCall)
{
	Use use(*allocation);
	bool whole = SingleCall || cSet.kind == DPU_SET_DPU;
	DpuSet *set = viewed;

	if (!Callback)
		throw DpuError(DPU_ERR_INTERNAL, "the callback is empty");
	allocation->call(
		cSet,
		[=](unsigned Index) { Callback(whole ? *set : *set->allRanks[Index], Index); },
		DPU_CALLBACK_ASYNC | (IsBlocking ? 0 : DPU_CALLBACK_NONBLOCKING) |
			(SingleCall ? DPU_CALLBACK_SINGLE_CALL : 0));
}

} // namespace dpu

#endif
