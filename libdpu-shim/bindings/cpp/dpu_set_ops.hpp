// SPDX-License-Identifier: MIT
// Part of <dpu>: symbols, and the copies and launch that DpuSet and DpuSetAsync share.
#ifndef DPU_SET_OPS_HPP
#define DPU_SET_OPS_HPP

#include <algorithm>
#include <type_traits>
#include <utility>
#include <vector>

#include "dpu_allocation.hpp"

namespace dpu
{

namespace detail
{
struct Place;
}

/// A range of DPU memory, with its address as executables give it.
class DpuSymbol
{
public:
	DpuSymbol(unsigned Address, unsigned Size) : symbol{ Address, Size }
	{
	}

private:
	friend struct detail::Place;
	dpu_symbol_t symbol;
};

namespace detail
{

/// The DPU's side of a copy: a name or a DpuSymbol.
struct Place {
	Place(const std::string &Name) : name(Name.c_str()), symbol()
	{
	}

	Place(const char *Name) : name(Name), symbol()
	{
		if (!Name)
			throw DpuError(DPU_ERR_UNKNOWN_SYMBOL, "the symbol's name is null");
	}

	Place(const DpuSymbol &Symbol) : name(nullptr), symbol(Symbol.symbol)
	{
	}

	const char *name;
	dpu_symbol_t symbol;
};

using BlockFunction = std::function<bool(sg_block_info *, uint32_t, uint32_t)>;

/// The host's side of a scatter-gather copy: a get_block_t, or anything callable like one.
struct Blocks {
	Blocks(get_block_t &Raw) : raw(&Raw)
	{
	}

	template <class F, class = decltype(std::declval<F &>()(std::declval<sg_block_info *>(),
								uint32_t(), uint32_t()))>
	Blocks(F Function) : raw(nullptr)
	{
		// Shared, so that a function which can only be moved fits in a std::function.
		auto shared = std::make_shared<F>(std::move(Function));

		function = [shared](sg_block_info *Out, uint32_t Dpu, uint32_t Block) -> bool {
			return (*shared)(Out, Dpu, Block);
		};
	}

	get_block_t *raw;
	BlockFunction function;
};

/// The host's side of a plain copy: one buffer for all DPUs, or one for each.
struct Buffers {
	template <class T> Buffers(const std::vector<T> &One) : each(false)
	{
		add(One);
	}

	template <class T> Buffers(const std::vector<std::vector<T>> &Many) : each(true)
	{
		for (const auto &buffer : Many)
			add(buffer);
	}

	/// Takes a temporary over, since an asynchronous copy outlives it.
	template <class T>
	Buffers(std::vector<T> &&Temporary)
	    : Buffers(std::make_shared<std::vector<T>>(std::move(Temporary)))
	{
	}

	bool each;
	std::vector<void *> pointers;
	std::vector<size_t> sizes;
	std::shared_ptr<void> owned;

private:
	template <class T> explicit Buffers(const std::shared_ptr<T> &Kept) : Buffers(*Kept)
	{
		owned = Kept;
	}

	template <class T> void add(const std::vector<T> &Buffer)
	{
		pointers.push_back(Buffer.empty() ? nullptr : const_cast<T *>(Buffer.data()));
		sizes.push_back(Buffer.size() * sizeof(T));
	}
};

struct Deduced {
};

/// What is sent. A caller may name the type T of its elements, and then list them in braces.
template <class T> struct Source : Buffers {
	using Buffers::Buffers;
	using Undeduced = Source;

	Source(std::initializer_list<T> Elements) : Buffers(std::vector<T>(Elements))
	{
	}
};

} // namespace detail

/// Sizes and offsets are in bytes. Without a Size, a copy moves whole buffers.
class DpuSetOps
{
	using Place = detail::Place;
	using Blocks = detail::Blocks;
	using Buffers = detail::Buffers;
	template <class T> using Source = typename detail::Source<T>::Undeduced;
	template <class T> using Vectors = std::vector<std::vector<T>>;

public:
	/// To the DPUs: one vector to all, or a vector of vectors, one to each.
	template <class T = detail::Deduced>
	void copy(Place Dst, unsigned Offset, const Source<T> &Src, unsigned Size)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Src, &Size);
	}

	template <class T = detail::Deduced>
	void copy(Place Dst, unsigned Offset, const Source<T> &Src)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Src, nullptr);
	}

	template <class T = detail::Deduced>
	void copy(Place Dst, const Source<T> &Src, unsigned Size)
	{
		transfer(DPU_XFER_TO_DPU, Dst, 0, Src, &Size);
	}

	template <class T = detail::Deduced> void copy(Place Dst, const Source<T> &Src)
	{
		transfer(DPU_XFER_TO_DPU, Dst, 0, Src, nullptr);
	}

	/// From the DPUs, into one vector for each.
	template <class T> void copy(Vectors<T> &Dst, unsigned Size, Place Src, unsigned Offset = 0)
	{
		transfer(DPU_XFER_FROM_DPU, Src, Offset, Buffers(Dst), &Size);
	}

	template <class T> void copy(Vectors<T> &Dst, Place Src, unsigned Offset = 0)
	{
		transfer(DPU_XFER_FROM_DPU, Src, Offset, Buffers(Dst), nullptr);
	}

	/// Gathers blocks into MRAM, as dpu_push_sg_xfer() does.
	void copyScatterGather(Place Dst, unsigned Offset, Blocks Src, unsigned Size,
			       bool LengthCheck = true)
	{
		scatter(DPU_XFER_TO_DPU, Dst, Offset, std::move(Src), Size, LengthCheck);
	}

	void copyScatterGather(Place Dst, Blocks Src, unsigned Size, bool LengthCheck = true)
	{
		scatter(DPU_XFER_TO_DPU, Dst, 0, std::move(Src), Size, LengthCheck);
	}

	/// Scatters MRAM into blocks.
	void copyScatterGather(Blocks Dst, unsigned Size, Place Src, unsigned Offset,
			       bool LengthCheck = true)
	{
		scatter(DPU_XFER_FROM_DPU, Src, Offset, std::move(Dst), Size, LengthCheck);
	}

	void copyScatterGather(Blocks Dst, unsigned Size, Place Src, bool LengthCheck = true)
	{
		scatter(DPU_XFER_FROM_DPU, Src, 0, std::move(Dst), Size, LengthCheck);
	}

	/// Runs the loaded program.
	void exec()
	{
		Use use(*allocation);

		allocation->check(dpu_launch(cSet, queued ? DPU_ASYNCHRONOUS : DPU_SYNCHRONOUS));
	}

protected:
	using Keep = detail::Allocation::Keep;
	using Use = detail::Allocation::Use;

	DpuSetOps(std::shared_ptr<detail::Allocation> Shared, dpu_set_t Set, bool Queued)
	    : allocation(std::move(Shared)), cSet(Set), queued(Queued)
	{
	}

	// With no move, no object is ever left empty.
	DpuSetOps(const DpuSetOps &) = default;
	DpuSetOps &operator=(const DpuSetOps &) = default;

	std::shared_ptr<detail::Allocation> allocation;
	dpu_set_t cSet;

private:
	/// Spare vectors are left alone. With a Size, so is a DPU whose vector is empty.
	size_t lengthOf(const Buffers &Host, const unsigned *Size) const
	{
		size_t shortest = SIZE_MAX, longest = 0;
		uint32_t count = 1;

		if (Host.each)
			detail::check(dpu_get_nr_dpus(cSet, &count));
		if (Host.sizes.size() < count)
			refuse(std::to_string(Host.sizes.size()) + " buffers for " +
			       std::to_string(count) + " DPUs");
		for (uint32_t i = 0; i < count; i++) {
			if (Host.sizes[i] || !Host.each || !Size)
				shortest = std::min(shortest, Host.sizes[i]);
			longest = std::max(longest, Host.sizes[i]);
		}
		if (!Size && shortest != longest)
			refuse("buffers differ in size, from " + std::to_string(shortest) + " to " +
			       std::to_string(longest) + " bytes");
		if (Size && *Size > std::min(shortest, longest))
			refuse("a buffer has " + std::to_string(std::min(shortest, longest)) +
			       " bytes, not " + std::to_string(*Size));
		return Size ? *Size : shortest;
	}

	static void refuse(const std::string &Cause)
	{
		throw DpuError(DPU_ERR_INVALID_MEMORY_TRANSFER, Cause);
	}

	void transfer(dpu_xfer_t Direction, Place At, unsigned Offset, const Buffers &Host,
		      const unsigned *Size)
	{
		Use use(*allocation);
		dpu_xfer_flags_t flags = queued ? DPU_XFER_ASYNC : DPU_XFER_DEFAULT;
		size_t length = lengthOf(Host, Size);
		void *const *data = Host.pointers.data();
		Keep keep(*allocation, queued ? Host.owned : nullptr);

		if (Host.each)
			allocation->check(dpu_shim_transfer(cSet, Direction, At.name, At.symbol,
							    Offset, length, data, flags));
		else if (At.name)
			allocation->check(
				dpu_broadcast_to(cSet, At.name, Offset, *data, length, flags));
		else
			allocation->check(dpu_broadcast_to_symbol(cSet, At.symbol, Offset, *data,
								  length, flags));
	}

	struct BlockSource {
		detail::Allocation *allocation;
		detail::BlockFunction function;
	};

	static bool getBlock(sg_block_info *Out, uint32_t Dpu, uint32_t Block, void *Argument)
	{
		BlockSource &source = *static_cast<BlockSource *>(Argument);
		bool found = false;

		source.allocation->contain([&] { found = source.function(Out, Dpu, Block); });
		return found;
	}

	void scatter(dpu_xfer_t Direction, Place At, unsigned Offset, Blocks Host, unsigned Size,
		     bool LengthCheck)
	{
		Use use(*allocation);
		auto flags = static_cast<dpu_sg_xfer_flags_t>(
			(queued ? DPU_SG_XFER_ASYNC : 0) |
			(LengthCheck ? 0 : DPU_SG_XFER_DISABLE_LENGTH_CHECK));
		auto source = std::make_shared<BlockSource>(
			BlockSource{ allocation.get(), std::move(Host.function) });
		// With no size, the library passes the argument on instead of copying its bytes.
		get_block_t wrapped = { getBlock, source.get(), 0 };
		get_block_t *blocks = Host.raw ? Host.raw : &wrapped;
		Keep keep(*allocation, queued ? source : nullptr);

		allocation->check(At.name ? dpu_push_sg_xfer(cSet, Direction, At.name, Offset, Size,
							     blocks, flags) :
					    dpu_push_sg_xfer_symbol(cSet, Direction, At.symbol,
								    Offset, Size, blocks, flags),
				  !queued);
	}

	bool queued;
};

} // namespace dpu

#endif
