// SPDX-License-Identifier: MIT
// Part of <dpu>: symbols, and the copies and launch that DpuSet and DpuSetAsync share.
#ifndef DPU_SET_OPS_HPP
#define DPU_SET_OPS_HPP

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
	template <class T> explicit Buffers(const std::vector<T> &One) : each(false)
	{
		add(One);
	}

	template <class T> explicit Buffers(const std::vector<std::vector<T>> &Many) : each(true)
	{
		for (const auto &buffer : Many)
			add(buffer);
	}

	/// Takes a temporary over, since an asynchronous copy outlives it.
	template <class T> static Buffers owning(std::vector<T> &&Temporary)
	{
		auto kept = std::make_shared<std::vector<T>>(std::move(Temporary));
		Buffers buffers(*kept);

		buffers.owned = kept;
		return buffers;
	}

	template <class T> void add(const std::vector<T> &Buffer)
	{
		size_t bytes = Buffer.size() * sizeof(T);

		pointers.push_back(const_cast<T *>(Buffer.data()));
		shortest = bytes < shortest ? bytes : shortest;
		longest = bytes > longest ? bytes : longest;
	}

	bool each;
	std::vector<void *> pointers;
	size_t shortest = SIZE_MAX, longest = 0;
	std::shared_ptr<void> owned;
};

} // namespace detail

/// Sizes and offsets are in bytes. Without a Size, a copy moves whole buffers.
class DpuSetOps
{
	using Place = detail::Place;
	using Blocks = detail::Blocks;
	using Buffers = detail::Buffers;
	template <class T> using Vectors = std::vector<std::vector<T>>;

public:
	/// To the DPUs: one vector to all, or a vector of vectors, one to each.
	template <class T>
	void copy(Place Dst, unsigned Offset, const std::vector<T> &Src, unsigned Size)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Buffers(Src), &Size);
	}

	template <class T>
	void copy(Place Dst, unsigned Offset, std::vector<T> &&Src, unsigned Size)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Buffers::owning(std::move(Src)), &Size);
	}

	template <class T> void copy(Place Dst, unsigned Offset, const std::vector<T> &Src)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Buffers(Src), nullptr);
	}

	template <class T> void copy(Place Dst, unsigned Offset, std::vector<T> &&Src)
	{
		transfer(DPU_XFER_TO_DPU, Dst, Offset, Buffers::owning(std::move(Src)), nullptr);
	}

	template <class T> void copy(Place Dst, const std::vector<T> &Src, unsigned Size)
	{
		copy(Dst, 0, Src, Size);
	}

	template <class T> void copy(Place Dst, std::vector<T> &&Src, unsigned Size)
	{
		copy(Dst, 0, std::move(Src), Size);
	}

	template <class T> void copy(Place Dst, const std::vector<T> &Src)
	{
		copy(Dst, 0, Src);
	}

	template <class T> void copy(Place Dst, std::vector<T> &&Src)
	{
		copy(Dst, 0, std::move(Src));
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
	size_t lengthOf(const Buffers &Host, const unsigned *Size) const
	{
		uint32_t nrDpus;

		detail::check(dpu_get_nr_dpus(cSet, &nrDpus));
		if (Host.each && Host.pointers.size() != nrDpus)
			refuse(std::to_string(Host.pointers.size()) + " buffers for " +
			       std::to_string(nrDpus) + " DPUs");
		if (!Size && Host.shortest != Host.longest)
			refuse("buffers differ in size, from " + std::to_string(Host.shortest) +
			       " to " + std::to_string(Host.longest) + " bytes");
		if (Size && *Size > Host.shortest)
			refuse("a buffer has " + std::to_string(Host.shortest) + " bytes, not " +
			       std::to_string(*Size));
		return Size ? *Size : Host.shortest;
	}

	static void refuse(const std::string &Cause)
	{
		throw DpuError(DPU_ERR_INVALID_MEMORY_TRANSFER, Cause);
	}

	void keepUntilDone(const std::shared_ptr<void> &Resource)
	{
		if (queued && Resource)
			allocation->call(
				cSet, [Resource](unsigned) {}, DPU_CALLBACK_ASYNC);
	}

	void transfer(dpu_xfer_t Direction, Place At, unsigned Offset, const Buffers &Host,
		      const unsigned *Size)
	{
		Use use(*allocation);
		dpu_xfer_flags_t flags = queued ? DPU_XFER_ASYNC : DPU_XFER_DEFAULT;
		size_t length = lengthOf(Host, Size);
		void *const *data = Host.pointers.data();

		if (Host.each)
			allocation->check(dpu_shim_transfer(cSet, Direction, At.name, At.symbol,
							    Offset, length, data, flags));
		else if (At.name)
			allocation->check(
				dpu_broadcast_to(cSet, At.name, Offset, *data, length, flags));
		else
			allocation->check(dpu_broadcast_to_symbol(cSet, At.symbol, Offset, *data,
								  length, flags));
		keepUntilDone(Host.owned);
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

		allocation->check(At.name ? dpu_push_sg_xfer(cSet, Direction, At.name, Offset, Size,
							     blocks, flags) :
					    dpu_push_sg_xfer_symbol(cSet, Direction, At.symbol,
								    Offset, Size, blocks, flags),
				  !queued);
		keepUntilDone(source);
	}

	bool queued;
};

} // namespace dpu

#endif
