// SPDX-License-Identifier: MIT
// Part of <dpu>: errors, and what all the sets of one allocation share.
#ifndef DPU_ALLOCATION_HPP
#define DPU_ALLOCATION_HPP

#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include <dpu_shim.h>

namespace dpu
{

/// A failure, with the library's text for it and then its cause.
class DpuError : public std::exception
{
public:
	DpuError(dpu_error_t Code, const std::string &Cause) : errorCode(Code)
	{
		std::unique_ptr<char, void (*)(void *)> text(
			const_cast<char *>(dpu_error_to_string(Code)), free);

		message = std::string(text ? text.get() : "") + (Cause.empty() ? "" : ": ") + Cause;
	}

	const char *what() const noexcept override
	{
		return message.c_str();
	}

	dpu_error_t code() const noexcept
	{
		return errorCode;
	}

private:
	dpu_error_t errorCode;
	std::string message;
};

namespace detail
{

inline void check(dpu_error_t Error)
{
	if (Error != DPU_OK)
		throw DpuError(Error, dpu_shim_last_error());
}

class Allocation
{
public:
	using Function = std::function<void(unsigned)>;

	explicit Allocation(dpu_set_t Set) : set(Set)
	{
	}

	/// Keeps the DPUs allocated during one call. Throws if they are not.
	class Use
	{
	public:
		explicit Use(Allocation &Used) : used(Used)
		{
			std::lock_guard<std::mutex> guard(used.lock);

			// Queued callbacks still run while the allocation is being freed.
			if (used.closing && calledBack() != &used)
				throw DpuError(DPU_ERR_INVALID_DPU_SET,
					       "these DPUs have been freed");
			used.nrUses++;
		}

		Use(const Use &) = delete;

		~Use()
		{
			std::lock_guard<std::mutex> guard(used.lock);

			if (!--used.nrUses)
				used.unused.notify_all();
		}

	private:
		Allocation &used;
	};

	/// The allocation whose callback this thread is in, if any.
	static Allocation *&calledBack()
	{
		static thread_local Allocation *current;

		return current;
	}

	void close()
	{
		std::unique_lock<std::mutex> guard(lock);
		std::list<Callback> neverCalled;

		closing = true;
		unused.wait(guard, [this] { return !nrUses; });
		guard.unlock();
		dpu_free(set);
		guard.lock();
		neverCalled.swap(callbacks);
		guard.unlock();
	}

	/// Runs user's code on a thread of the library, where an exception must not escape.
	template <class F> bool contain(F Run) noexcept
	{
		Allocation *outer = calledBack();
		bool returned = true;

		calledBack() = this;
		try {
			Run();
		} catch (...) {
			std::lock_guard<std::mutex> guard(lock);

			if (!failure)
				failure = std::current_exception();
			returned = false;
		}
		calledBack() = outer;
		return returned;
	}

	/// Throws what user's code threw, if this call failed or waited; else the call's own error.
	void check(dpu_error_t Error, bool Waited = false)
	{
		std::exception_ptr thrown;

		if ((Error != DPU_OK || Waited) && calledBack() != this) {
			std::lock_guard<std::mutex> guard(lock);

			std::swap(thrown, failure);
		}
		if (thrown)
			std::rethrow_exception(thrown);
		detail::check(Error);
	}

	/// Keeps Body, and all that it captures, until its last call or the end of the allocation.
	void call(dpu_set_t On, Function Body, unsigned Flags)
	{
		bool once = Flags & DPU_CALLBACK_SINGLE_CALL || On.kind == DPU_SET_DPU;
		std::unique_lock<std::mutex> guard(lock);
		auto entry = callbacks.insert(
			callbacks.end(),
			{ this, std::move(Body), once ? 1 : On.list.nr_ranks, {} });

		entry->self = entry;
		guard.unlock();
		check(dpu_callback(On, dispatch, &*entry,
				   static_cast<dpu_callback_flags_t>(Flags)));
	}

	/// The objects behind dpus() and ranks().
	std::list<std::shared_ptr<void>> members;

private:
	struct Callback {
		Allocation *allocation;
		Function body;
		unsigned callsLeft;
		std::list<Callback>::iterator self;
	};

	static dpu_error_t dispatch(dpu_set_t, uint32_t Index, void *Argument) noexcept
	{
		Callback &callback = *static_cast<Callback *>(Argument);
		Allocation &allocation = *callback.allocation;
		std::list<Callback> finished;
		bool returned = allocation.contain([&] { callback.body(Index); });

		allocation.contain([&] {
			std::unique_lock<std::mutex> guard(allocation.lock);

			if (!--callback.callsLeft)
				finished.splice(finished.end(), allocation.callbacks,
						callback.self);
			guard.unlock();
			finished.clear();
		});
		return returned ? DPU_OK : DPU_ERR_INTERNAL;
	}

	const dpu_set_t set;
	std::mutex lock;
	std::condition_variable unused;
	unsigned nrUses = 0;
	bool closing = false;
	std::exception_ptr failure;
	std::list<Callback> callbacks;
};

} // namespace detail
} // namespace dpu

#endif
