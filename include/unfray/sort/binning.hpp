#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/bin_ops.hpp>
#include <unfray/sort/calls.hpp>

// BinSort's work: a stable sort by bin number, the bins' bounds, and a merge sort within them if it is asked for.
namespace unfray::detail::sorting {

/// The keys of a BinSort, from number `first` on, and its operator.
template <class Keys, class Op>
struct BinnedKeys {
  Keys keys;
  Op op;
  int first;
  int size;

  KOKKOS_FUNCTION int bin(int const index) const { return op.bin(keys, index); }

  KOKKOS_FUNCTION bool is_clamped([[maybe_unused]] int const index) const {
    if constexpr (requires { op.is_clamped(keys, index); }) {
      return op.is_clamped(keys, index);
    } else {
      return false;
    }
  }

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
  FirstIndex stray;

  KOKKOS_FUNCTION BinCheck& operator+=(BinCheck const& other) {
    clamped += other.clamped;
    stray += other.stray;
    return *this;
  }
};

/// Writes what each key is sorted by, which is its bin or else the key itself, beside its index.
template <class Binned, class Index, class Bits, bool ByKey, int Step>
struct LoadBins {
  Binned binned;
  int bins;
  Index* order;
  Bits* sort_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t step, BinCheck& check) const {
    Range const slots = tile_range(step, Step, binned.size);
    load(binned, binned.first + static_cast<int>(slots.first), static_cast<int>(slots.size()), order + slots.first,
         sort_keys + slots.first, check);
  }

  // With nothing written that could be read again, a CPU can vectorise the loop.
  KOKKOS_FUNCTION void load(Binned const& from, int first, int size, Index* __restrict indices, Bits* __restrict bits,
                            BinCheck& check) const {
    int clamped = 0;
    int first_stray = size;
    for (int offset = 0; offset < size; ++offset) {
      int const index = first + offset;
      clamped += from.is_clamped(index) ? 1 : 0;
      if constexpr (ByKey) {
        bits[offset] = Kokkos::bit_cast<Bits>(from.keys(index));
      } else {
        bits[offset] = static_cast<Bits>(from.bin(index));
        first_stray = Kokkos::min(first_stray, bits[offset] < static_cast<Bits>(bins) ? +size : +offset);
      }
      indices[offset] = static_cast<Index>(index);
    }
    check += {clamped, {first_stray < size ? first - from.first + first_stray : int64_max}};
  }
};

struct StoredBin {
  std::uint32_t const* bins;

  KOKKOS_FUNCTION int operator()(std::int64_t slot) const { return static_cast<int>(bins[slot]); }
};

template <class Op, class Bits>
struct BinOfStoredKey {
  Op op;
  Bits const* keys;

  KOKKOS_FUNCTION int operator()(std::int64_t slot) const {
    return op.bin_of(Kokkos::bit_cast<typename Op::key_type>(keys[slot]));
  }
};

/// Finds where a tile of bins lies among the sorted keys: by counting where they are sparse, else by bisection.
template <class BinAt, class Index, class Tuning>
struct FindBinBounds {
  struct Scratch {
    int starts[Tuning::bins_per_tile + 1];
    int bins[Tuning::batch];
  };
  BinAt bin_at;
  int first_key;
  int size;
  BinTables<Index> tables;

  KOKKOS_FUNCTION std::int64_t first_slot_from(std::int64_t bin, Range slots) const {
    if (slots.size() == 0 || bin_at(slots.first) >= bin) return slots.first;
    return find_segment(bin_at, slots, bin - 1) + 1;
  }

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const bins = tile_range(team.tile(), Tuning::bins_per_tile, tables.bins);
    Range const slots{first_slot_from(bins.first, {0, size}), first_slot_from(bins.last, {0, size})};
    int const count = static_cast<int>(bins.size());
    if (slots.size() <= 32 * count) {
      BinAt const bin_of = bin_at;
      clear_counts(team, scratch.starts, count + 1);
      // Apart from the counting, a CPU can vectorise the finding of bins.
      for (std::int64_t first = slots.first; first < slots.last; first += Tuning::batch) {
        auto const batch = static_cast<int>(Kokkos::min<std::int64_t>(slots.last - first, +Tuning::batch));
        int* __restrict const found = scratch.bins;
        for (int index = team.rank(); index < batch; index += team.size()) found[index] = bin_of(first + index);
        for (int index = team.rank(); index < batch; index += team.size()) {
          count_one(team, scratch.starts[found[index] - bins.first]);
        }
      }
      scan_in_place(team, scratch.starts, count + 1);
    } else {
      for (int bin = team.rank(); bin <= count; bin += team.size()) {
        scratch.starts[bin] = static_cast<int>(first_slot_from(bins.first + bin, slots) - slots.first);
      }
      team.barrier();
    }
    BinTables<Index> const to = tables;
    std::int64_t const first_position = first_key + slots.first;
    for (int bin = team.rank(); bin < count; bin += team.size()) {
      int const start = scratch.starts[bin];
      int const stop = scratch.starts[bin + 1];
      to.offsets[bins.first + bin] = static_cast<Index>(slots.first + start);
      to.counts[bins.first + bin] = stop - start;
      to.positions[bins.first + bin] = first_position + start;
    }
    if (team.rank() == 0 && bins.last == tables.bins) tables.positions[tables.bins] = first_key + slots.last;
  }
};

struct FullestBin {
  int count = 0;

  KOKKOS_FUNCTION FullestBin& operator+=(FullestBin other) {
    count = Kokkos::max(count, other.count);
    return *this;
  }
};

struct FindFullestBin {
  int const* counts;

  KOKKOS_FUNCTION void operator()(std::int64_t bin, FullestBin& fullest) const { fullest += {counts[bin]}; }
};

/// Orders the keys by bin, or by Key if that is not void, and fills the tables. Gives the count of clamped keys.
template <class Key, class Call, class Binned, class Index>
std::int64_t sort_into_bins(Call const& call, Binned const& binned, BinTables<Index> const& tables) {
  constexpr bool by_key = !std::is_void_v<Key>;
  using Sorted = std::conditional_t<by_key, Key, std::uint32_t>;
  using Bits = UnsignedOfSize<sizeof(Sorted)>;
  using Tuning = typename Call::Tuning;
  Census const census = take_census(call, Whole{}, binned.size);
  Bits* const sort_keys = call.workspace.items.template get<Bits>(call.name, call.exec, binned.size);
  AnyColumn const order{reinterpret_cast<char*>(tables.order), sizeof(Index), sizeof(Index)};
  Job<Bits, true> const job{Codec<Bits, true>::template of<Sorted>(false), {Column<Bits>::at(sort_keys), order}, {}};
  InPlaceSort<Call, Job<Bits, true>> in_place(call, job, census);

  LoadBins<Binned, Index, Bits, by_key, Tuning::keys_per_step> const load{binned, tables.bins, tables.order, sort_keys};
  auto const check = reduce_indices<BinCheck>("unfray::sort::load_bins", call.exec,
                                              divide_up(binned.size, Tuning::keys_per_step), load);
  if (check.stray.index != int64_max) {
    Bits bin = 0;
    copy_to_host<typename Call::Memory>(call.exec, &bin, sort_keys + check.stray.index, 1);
    fail(call.name, {"the operator must give a bin from 0 to ", tables.bins - 1, ", but gives ", static_cast<int>(bin),
                     " for key ", binned.first + check.stray.index});
  }
  in_place.run(Whole{});

  auto const find_bounds = [&]<class BinAt>(BinAt const& bin_at) {
    for_each_tile<Tuning::team_size>("unfray::sort::bin_bounds", call.exec,
                                     divide_up(tables.bins, Tuning::bins_per_tile),
                                     FindBinBounds<BinAt, Index, Tuning>{bin_at, binned.first, binned.size, tables});
  };
  if constexpr (by_key) {
    find_bounds(BinOfStoredKey<decltype(binned.op), Bits>{binned.op, sort_keys});
  } else {
    find_bounds(StoredBin{sort_keys});
  }
  return check.clamped;
}

template <class Op, class Key>
inline constexpr bool bins_rise_with_keys = false;
template <class View, Encodable Key>
inline constexpr bool bins_rise_with_keys<BinOp1D<View>, Key> = std::is_same_v<typename BinOp1D<View>::key_type, Key>;

template <class Call, class Keys, class Op, class Index>
std::int64_t bin_keys(Call const& call, BinnedKeys<Keys, Op> const& binned, BinTables<Index> const& tables,
                      bool sort_within_bins) {
  using Key = typename Keys::non_const_value_type;
  if (!sort_within_bins) return sort_into_bins<void>(call, binned, tables);
  if constexpr (bins_rise_with_keys<Op, Key>) {
    return sort_into_bins<Key>(call, binned, tables);
  } else {
    std::int64_t const clamped = sort_into_bins<void>(call, binned, tables);
    int const fullest =
        reduce_indices<FullestBin>("unfray::sort::fullest_bin", call.exec, tables.bins, FindFullestBin{tables.counts})
            .count;
    PackedOffsets const offsets{tables.positions, tables.bins, binned.size, binned.first};
    MergeSort<Call, Index>(call, binned.size).run({tables.order}, offsets, fullest, binned);
    return clamped;
  }
}

}  // namespace unfray::detail::sorting
