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

/// What a BinSort sorts by: the key itself, its bin, or a word that holds its bin above its index. Such a word carries
/// no value, which makes it quickest, and takes the index's own place where that has 8 bytes.
enum class SortBy { key, bin, word };

/// Writes what each key is sorted by, and its index.
template <class Binned, class Index, class Bits, SortBy Way, int Step>
struct LoadBins {
  Binned binned;
  int bins;
  int index_bits;
  Index* order;
  Bits* sort_keys;

  KOKKOS_FUNCTION void operator()(std::int64_t step, BinCheck& check) const {
    Range const slots = tile_range(step, Step, binned.size);
    load(binned, binned.first + static_cast<int>(slots.first), static_cast<int>(slots.size()),
         Way == SortBy::word ? nullptr : order + slots.first, sort_keys + slots.first, check);
  }

  // With nothing written that could be read again, a CPU can vectorise the loop.
  KOKKOS_FUNCTION void load(Binned const& from, int first, int size, Index* __restrict indices, Bits* __restrict bits,
                            BinCheck& check) const {
    int clamped = 0;
    int first_stray = size;
    for (int offset = 0; offset < size; ++offset) {
      int const index = first + offset;
      clamped += from.is_clamped(index) ? 1 : 0;
      if constexpr (Way == SortBy::key) {
        bits[offset] = Kokkos::bit_cast<Bits>(from.keys(index));
      } else {
        auto const bin = static_cast<std::uint32_t>(from.bin(index));
        bits[offset] = Way == SortBy::word ? Bits{bin} << index_bits | index : bin;
        first_stray = Kokkos::min(first_stray, bin < static_cast<std::uint32_t>(bins) ? +size : +offset);
      }
      if constexpr (Way != SortBy::word) indices[offset] = static_cast<Index>(index);
    }
    check += {clamped, {first_stray < size ? first - from.first + first_stray : int64_max}};
  }
};

template <class Bits>
struct StoredBin {
  Bits const* keys;
  int index_bits;

  KOKKOS_FUNCTION int operator()(std::int64_t slot) const { return static_cast<int>(keys[slot] >> index_bits); }
};

struct KeepIndex {
  std::uint64_t* words;
  std::uint64_t mask;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const { words[slot] &= mask; }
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
    if (slots.size() <= Tuning::max_counted_bin * count) {
      BinAt const bin_of = bin_at;
      clear_counts(team, scratch.starts, count + 1);
      // Apart from the counting, a CPU can vectorise the finding of bins.
      for (std::int64_t first = slots.first; first < slots.last; first += Tuning::batch) {
        auto const batch = static_cast<int>(Kokkos::min<std::int64_t>(slots.last - first, +Tuning::batch));
        if constexpr (Team::max_size == 1) read_ahead<Tuning::batch>(bin_of.keys + first);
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

/// Orders the keys and fills the tables. Gives the count of clamped keys.
template <SortBy Way, class Call, class Keys, class Op, class Index>
std::int64_t sort_into_bins(Call const& call, BinnedKeys<Keys, Op> const& binned, BinTables<Index> const& tables) {
  using Sorted = std::conditional_t<Way == SortBy::key, typename Keys::non_const_value_type,
                                    std::conditional_t<Way == SortBy::bin, std::uint32_t, std::uint64_t>>;
  using Bits = UnsignedOfSize<sizeof(Sorted)>;
  using ThisJob = Job<Bits, Way != SortBy::word>;
  using Tuning = typename Call::Tuning;
  Census const census = take_census(call, Whole{}, binned.size);
  ThisJob job{Codec<Bits, ThisJob::stable>::template of<Sorted>(false), {}, {}};
  Bits* sort_keys = nullptr;
  int index_bits = 0;
  if constexpr (Way == SortBy::word) {
    sort_keys = tables.order;
    index_bits = sorting::bit_width(binned.first + binned.size - 1U);
  } else {
    sort_keys = call.workspace.items.template get<Bits>(call.name, call.exec, binned.size);
    job.home.values = {reinterpret_cast<char*>(tables.order), sizeof(Index), sizeof(Index)};
  }
  job.home.keys = Column<Bits>::at(sort_keys);
  InPlaceSort in_place(call, job, census);

  LoadBins<BinnedKeys<Keys, Op>, Index, Bits, Way, Tuning::keys_per_step> const load{binned, tables.bins, index_bits,
                                                                                     tables.order, sort_keys};
  auto const check = reduce_indices<BinCheck>("unfray::sort::load_bins", call.exec,
                                              divide_up(binned.size, Tuning::keys_per_step), load);
  if (check.stray.index != int64_max) {
    Bits word = 0;
    copy_to_host<typename Call::Memory>(call.exec, &word, sort_keys + check.stray.index, 1);
    fail(call.name, {"the operator must give a bin from 0 to ", tables.bins - 1, ", but gives ",
                     static_cast<int>(word >> index_bits), " for key ", binned.first + check.stray.index});
  }
  in_place.run(Whole{});

  auto const find_bounds = [&]<class BinAt>(BinAt const& bin_at) {
    for_each_tile<Tuning::team_size>("unfray::sort::bin_bounds", call.exec,
                                     divide_up(tables.bins, Tuning::bins_per_tile),
                                     FindBinBounds<BinAt, Index, Tuning>{bin_at, binned.first, binned.size, tables});
  };
  if constexpr (Way == SortBy::key) {
    find_bounds(BinOfStoredKey<Op, Bits>{binned.op, sort_keys});
  } else {
    find_bounds(StoredBin<Bits>{sort_keys, index_bits});
  }
  if constexpr (Way == SortBy::word) {
    for_each_index("unfray::sort::keep_index", call.exec, binned.size,
                   KeepIndex{sort_keys, (Bits{1} << index_bits) - 1});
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
  constexpr SortBy by_bin = std::is_same_v<Index, std::uint64_t> ? SortBy::word : SortBy::bin;
  if (!sort_within_bins) return sort_into_bins<by_bin>(call, binned, tables);
  if constexpr (bins_rise_with_keys<Op, Key>) {
    return sort_into_bins<SortBy::key>(call, binned, tables);
  } else {
    std::int64_t const clamped = sort_into_bins<by_bin>(call, binned, tables);
    int const fullest =
        reduce_indices<FullestBin>("unfray::sort::fullest_bin", call.exec, tables.bins, FindFullestBin{tables.counts})
            .count;
    PackedOffsets const offsets{tables.positions, tables.bins, binned.size, binned.first};
    MergeSort<Call, Index>(call, binned.size).run({tables.order}, offsets, fullest, binned);
    return clamped;
  }
}

}  // namespace unfray::detail::sorting
