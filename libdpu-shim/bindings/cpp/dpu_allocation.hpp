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

#include <unistd.h>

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

inline bool isUnwinding()
{
#ifdef __cpp_lib_uncaught_exceptions
	return std::uncaught_exceptions();
#else
	return std::uncaught_exception();
#endif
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

	/// Whether this process is a child that fork() gave a copy of the allocation.
	bool isInherited() const
	{
		return process != getpid();
	}

	/// Frees the DPUs after their queued work, and throws a failure that no call has thrown.
	void close()
	{
		if (calledBack() == this)
			throw DpuError(DPU_ERR_INVALID_DPU_SET,
				       "a callback cannot free its own DPUs");
		std::unique_lock<std::mutex> guard(lock);

		if (closing)
			return;
		closing = true;
		unused.wait(guard, [this] { return !nrUses; });
		guard.unlock();
		check(dpu_free(set), true);
	}

	/// Runs the user's code on a thread of the library, where an exception must not escape.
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

	/// Throws the call's error. What the user's code threw takes the place of an error that it may
	/// have caused, and of success after a wait.
	void check(dpu_error_t Error, bool Waited = false)
	{
		unsigned code = Error & ((1U << DPU_ERROR_ASYNC_JOB_TYPE_SHIFT) - 1);
		bool caused = code == DPU_ERR_INTERNAL || code == DPU_ERR_SG_LENGTH_MISMATCH;
		std::exception_ptr thrown;

		if ((caused || (Waited && Error == DPU_OK)) && calledBack() != this) {
			std::lock_guard<std::mutex> guard(lock);

			std::swap(thrown, failure);
		}
		if (thrown)
			std::rethrow_exception(thrown);
		detail::check(Error);
	}

	/// Keeps a resource until the jobs that are queued in this scope have ended or been discarded.
	class Keep
	{
	public:
		Keep(Allocation &User, const std::shared_ptr<void> &Resource) : active(Resource)
		{
			if (!active)
				return;
			std::unique_ptr<Kept> kept(new Kept{ User, Resource });

			detail::check(dpu_shim_set_release(release, kept.get()));
			kept.release();
		}

		Keep(const Keep &) = delete;

		~Keep()
		{
			if (active)
				dpu_shim_set_release(nullptr, nullptr);
		}

	private:
		struct Kept {
			Allocation &user;
			std::shared_ptr<void> resource;
		};

		static void release(void *Argument) noexcept
		{
			Kept *kept = static_cast<Kept *>(Argument);

			kept->user.contain([kept] { delete kept; });
		}

		const bool active;
	};

	/// Queues Body, and keeps all that it captures for as long as it may be called.
	void call(dpu_set_t On, Function Body, unsigned Flags)
	{
		auto callback = std::make_shared<Callback>(Callback{ *this, std::move(Body) });
		Keep keep(*this, callback);

		check(dpu_callback(On, dispatch, callback.get(),
				   static_cast<dpu_callback_flags_t>(Flags)));
	}

	/// The objects behind dpus() and ranks().
	std::list<std::shared_ptr<void>> members;

private:
	struct Callback {
		Allocation &allocation;
		Function body;
	};

	static dpu_error_t dispatch(dpu_set_t, uint32_t Index, void *Argument) noexcept
	{
		Callback &callback = *static_cast<Callback *>(Argument);
		bool returned = callback.allocation.contain([&] { callback.body(Index); });

		return returned ? DPU_OK : DPU_ERR_INTERNAL;
	}

	const dpu_set_t set;
	const pid_t process = getpid();
	std::mutex lock;
	std::condition_variable unused;
	unsigned nrUses = 0;
	bool closing = false;
	std::exception_ptr failure;
};

} // namespace detail
} // namespace dpu

#endif
