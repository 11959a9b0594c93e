#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/bin_ops.hpp>
#include <unfray/sort/detail/merge_sort.hpp>
#include <unfray/sort/detail/permute.hpp>
#include <unfray/sort/detail/segment_sort.hpp>

// BinSort's work: a stable sort by bin number, the bins' bounds, and a merge sort within them if it is asked for.
namespace unfray::detail::sorting {

/// The keys of a BinSort, from number `first` on, and its operator. It compares two of them by their indices.
template <class Keys, class Op>
struct BinnedKeys {
  Keys keys;
  Op op;
  int first;
  int size;

  // Operators take their indices by reference, and not always a const one.
  template <class Index>
  KOKKOS_FUNCTION bool operator()(Index a, Index b) const {
    auto one = static_cast<int>(a);
    auto other = static_cast<int>(b);
    return op(keys, one, other);
  }
};

/// Where the results go. `positions` are the offsets as Lists want them: 64-bit, from the first key, and with an end.
template <class Index>
struct BinTables {
  Index* order;
  Index* offsets;
  int* counts;
  std::int64_t* positions;
  int bins;
};

struct BinCheck {
  std::int64_t clamped = 0;
  LeastIndex stray;

  KOKKOS_FUNCTION BinCheck& operator+=(BinCheck const& other) {
    return *this = {clamped + other.clamped, stray += other.stray};
  }
};

/// Writes what each key is sorted by: its bin in the high bits and its index in the low ones. ByKey, it is the key
/// itself, and its index rides along.
template <class Keys, class Op, class Index, class Bits, bool ByKey, int Step>
struct LoadBins {
  static constexpr int items_per_index = Step / 8;
  BinnedKeys<Keys, Op> binned;
  BinTables<Index> tables;
  int index_bits;
  Bits* sort_keys;

  UNFRAY_INLINE_CALLEES KOKKOS_FUNCTION void operator()(std::int64_t step, BinCheck& check) const {
    Range const mine = tile_range(step, Step, binned.size);
    // Kokkos 5 may pad rows. A compiler that knows their stride loads whole vectors, which is twice as fast.
    if constexpr (entries_at_once<Keys> > 1) {
      Keys const dense(binned.keys.data(), binned.keys.extent(0), entries_at_once<Keys>);
      if (binned.keys.stride(0) == dense.stride(0)) return load(dense, mine, check);
    }
    load(binned.keys, mine, check);
  }

  UNFRAY_LANE_FUNCTION void load(Keys const& keys, Range mine, BinCheck& check) const {
    // With these copies in registers, the loop can become vector code.
    auto const op = binned.op;
    int const first = binned.first + static_cast<int>(mine.first);
    auto const size = static_cast<int>(mine.size());
    [[maybe_unused]] Index* const indices = tables.order + mine.first;
    Bits* const bits = sort_keys + mine.first;
    int clamped = 0;
    int first_stray = size;
    UNFRAY_INDEPENDENT_LANES
    for (int offset = 0; offset < size; ++offset) {
      int const index = first + offset;
      if constexpr (requires { op.is_clamped(keys, index); }) clamped += op.is_clamped(keys, index) ? 1 : 0;
      if constexpr (ByKey) {
        bits[offset] = Kokkos::bit_cast<Bits>(keys(index));
        indices[offset] = static_cast<Index>(index);
      } else {
        auto const bin = static_cast<std::uint32_t>(op.bin(keys, index));
        bits[offset] = Bits{bin} << index_bits | index;
        first_stray = Kokkos::min(first_stray, bin < static_cast<std::uint32_t>(tables.bins) ? +size : +offset);
      }
    }
    check += {clamped, {first_stray < size ? mine.first + first_stray : int64_max}};
  }
};

/// Takes the order from the sorted keys, and writes where each bin with keys ends, in the place of its count.
template <class Op, class Index, class Bits, bool ByKey, int Step>
struct MarkBinEnds {
  static constexpr int items_per_index = Step / 8;
  Op op;
  Bits const* sort_keys;
  int size;
  int index_bits;
  BinTables<Index> tables;

  KOKKOS_FUNCTION int bin_at(std::int64_t entry) const {
    if constexpr (ByKey) {
      auto const key_at = [&](std::int64_t at) { return Kokkos::bit_cast<typename Op::key_type>(sort_keys[at]); };
      return op.bin(key_at, entry);
    }
    return static_cast<int>(std::uint64_t{sort_keys[entry]} >> index_bits);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t step) const {
    MarkBinEnds const self = *this;  // which stays in registers across the stores
    std::int64_t const first = step * Step;
    auto count = static_cast<int>(Kokkos::min<std::int64_t>(size - first, +Step));
    std::uint32_t const index_mask = (1U << index_bits) - 1;
    int bins[Step] = {};
    for (int key = 0; key < count; ++key) {
      bins[key] = self.bin_at(first + key);
      if (!ByKey) self.tables.order[first + key] = static_cast<Index>(self.sort_keys[first + key] & index_mask);
    }
    // A bin that goes on into the next step is left to the step in which it ends, so no two threads write one entry.
    int const unfinished = first + count < size ? bin_at(first + count) : -1;
    while (count > 0 && bins[count - 1] == unfinished) --count;
    UNFRAY_UNROLL(4)
    for (int key = 0; key < count; ++key) self.tables.counts[bins[key]] = static_cast<int>(first + key + 1);
  }
};

struct LastEnd {
  int entry = 0;

  KOKKOS_FUNCTION LastEnd& operator+=(LastEnd other) { return *this = {Kokkos::max(entry, other.entry)}; }
};

/// Fills the tables from the ends in `counts`. An empty bin has none, and ends where the one before it does.
template <class Index>
struct ScanBinEnds {
  BinTables<Index> tables;
  std::int64_t first_key;

  KOKKOS_FUNCTION void operator()(std::int64_t bin, LastEnd& end, bool is_final) const {
    int const start = end.entry;
    end += {tables.counts[bin]};
    if (!is_final) return;
    tables.offsets[bin] = static_cast<Index>(start);
    tables.counts[bin] = end.entry - start;
    tables.positions[bin + 1] = first_key + end.entry;
    if (bin == 0) tables.positions[0] = first_key;
  }
};

/// Orders the keys and fills the tables. Gives the count of clamped keys.
template <bool ByKey, class Call, class Keys, class Op, class Index>
std::int64_t sort_into_bins(Call const& call, BinnedKeys<Keys, Op> const& binned, BinTables<Index> const& tables) {
  using Sorted = std::conditional_t<ByKey, typename Keys::non_const_value_type, std::uint64_t>;
  using Bits = UnsignedOfSize<sizeof(Sorted)>;
  constexpr int step = Call::Tuning::keys_per_step;
  Bits* const sort_keys = call.workspace.keys.template get<Bits>(call.name, call.exec, binned.size);
  int const index_bits = significant_bits(binned.first + binned.size);
  SortBuffers<Bits, ByKey> const buffers{Codec<Bits, ByKey>::template of<Sorted>(false),
                                         {{sort_keys}, ByKey ? AnyColumn::at(tables.order) : AnyColumn{}},
                                         {},
                                         ByKey ? 0 : index_bits};
  ListTotals const totals = checked_totals(call, Whole{}, binned.size);
  SegmentSort sorter(call, buffers, totals);

  LoadBins<Keys, Op, Index, Bits, ByKey, step> const load{binned, tables, index_bits, sort_keys};
  auto const check = reduce_indices<BinCheck>("unfray::sort::load_bins", call.exec, divide_up(binned.size, step), load);
  if (check.stray.found()) {
    Bits stray = 0;
    copy_to_host<typename Call::Memory>(call.exec, &stray, sort_keys + check.stray.index, 1);
    fail(call.name, {"the operator must give a bin from 0 to ", tables.bins - 1, ", but gives ",
                     static_cast<int>(stray >> index_bits), " for key ", binned.first + check.stray.index});
  }
  sorter.run(Whole{});

  for_each_index("unfray::sort::clear_bins", call.exec, tables.bins, WriteSeries{AnyColumn::at(tables.counts), 0, 0});
  for_each_index("unfray::sort::bin_ends", call.exec, divide_up(binned.size, step),
                 MarkBinEnds<Op, Index, Bits, ByKey, step>{binned.op, sort_keys, binned.size, index_bits, tables});
  scan_indices<LastEnd>("unfray::sort::bin_tables", call.exec, tables.bins, ScanBinEnds<Index>{tables, binned.first});
  return check.clamped;
}

template <class Op>
inline constexpr bool is_bin_op_3d = false;
template <class View>
inline constexpr bool is_bin_op_3d<BinOp3D<View>> = true;

/// Where the bins rise with the keys, one sort ByKey orders both the bins and the keys within them. With few bins that
/// is many times as fast as a merge sort.
template <class Op, class Key>
inline constexpr bool bins_rise_with_keys = false;
template <class View, Encodable Key>
inline constexpr bool bins_rise_with_keys<BinOp1D<View>, Key> = std::is_same_v<typename BinOp1D<View>::key_type, Key>;

template <class Call, class Keys, class Op, class Index>
std::int64_t bin_keys(Call const& call, BinnedKeys<Keys, Op> const& binned, BinTables<Index> const& tables,
                      bool sort_within_bins) {
  if (!sort_within_bins) return sort_into_bins<false>(call, binned, tables);
  constexpr bool by_key = bins_rise_with_keys<Op, typename Keys::non_const_value_type>;
  std::int64_t const clamped = sort_into_bins<by_key>(call, binned, tables);
  if constexpr (!by_key) {
    Lists const bins(Kokkos::View<std::int64_t*, typename Call::Memory>(tables.positions, tables.bins + 1U));
    ListTotals const totals = checked_totals(call, bins, int64_max);
    merge_sort(call, Column<Index>{tables.order}, pack_lists(call, bins, totals), totals.longest, binned);
  }
  return clamped;
}

}  // namespace unfray::detail::sorting
