#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <random>
#include <support/views.hpp>
#include <unfray/combinations.hpp>
#include <vector>

// Lists on the host, and their tuples by plain loops.
namespace oracle {

using support::Array;
using support::download;
using support::Exec;
using support::Integers;
using support::upload;

using Lists = unfray::OffsetLists<support::Memory>;
using LooseLists = unfray::StartStopLists<support::Memory>;

inline Lists lists_of(Integers const& offsets) { return unfray::Lists(upload(offsets)); }

struct HostLists {
  Integers starts;
  Integers stops;

  std::int64_t size() const { return std::ssize(starts); }
  std::int64_t length(std::int64_t list) const { return stops[list] - starts[list]; }
  std::int64_t reach() const { return stops.empty() ? 0 : std::ranges::max(stops); }

  LooseLists loose() const { return {upload(starts), upload(stops)}; }

  /// For lists that lie back to back.
  Lists adjacent() const {
    Integers offsets = starts;
    offsets.push_back(reach());
    return lists_of(offsets);
  }
};

inline HostLists back_to_back(Integers const& lengths, std::int64_t position = 0) {
  HostLists lists;
  for (std::int64_t const length : lengths) {
    lists.starts.push_back(position);
    lists.stops.push_back(position += length);
  }
  return lists;
}

/// The same lengths, with gaps and overlaps and in no order.
inline HostLists scattered(Integers const& lengths, std::mt19937& random) {
  HostLists lists;
  for (std::int64_t const length : lengths) {
    lists.starts.push_back(static_cast<std::int64_t>(random() % 500));
    lists.stops.push_back(lists.starts.back() + length);
  }
  return lists;
}

/// Lengths that reach each path of a walk: short lists in several tiles, a few longer ones, and one that tiles must
/// share.
inline Integers mixed_lengths(std::mt19937& random, int longest) {
  Integers lengths(2500);
  for (std::int64_t& length : lengths) length = static_cast<std::int64_t>(random() % 7);
  for (int medium = 0; medium < 12; ++medium) {
    lengths[random() % 100] = std::min(longest, 24) + static_cast<std::int64_t>(random() % 3);
  }
  lengths[random() % lengths.size()] = longest;
  return lengths;
}

enum class Kind { combinations, with_replacement, permutations, cartesian };

/// Tuples in order, as flat rows.
struct Tuples {
  int n = 0;
  Integers offsets{0};
  Integers lists;
  Integers indices;
  Integers positions;
  /// For each tuple, the number of its first element among all elements of the first Lists.
  Integers heads;
  std::int64_t head_count = 0;

  std::int64_t size() const { return std::ssize(lists); }

  Tuples slice(std::int64_t first, std::int64_t last) const {
    auto const rows = [&](Integers const& all, int width) {
      return Integers(all.begin() + first * width, all.begin() + last * width);
    };
    Tuples part{n, offsets, rows(lists, 1), rows(indices, n), rows(positions, n), rows(heads, 1), head_count};
    for (std::int64_t& offset : part.offsets) offset = std::clamp(offset, first, last) - first;
    return part;
  }
};

inline void extend(Tuples& all, Kind kind, std::vector<HostLists> const& slots, std::int64_t list, Integers& tuple) {
  if (tuple.size() == slots.size()) {
    all.lists.push_back(list);
    all.heads.push_back(all.head_count + tuple[0]);
    for (int slot = 0; slot < all.n; ++slot) {
      all.indices.push_back(tuple[slot]);
      all.positions.push_back(slots[slot].starts[list] + tuple[slot]);
    }
    return;
  }
  for (std::int64_t index = 0; index < slots[tuple.size()].length(list); ++index) {
    if (kind == Kind::combinations && !tuple.empty() && index <= tuple.back()) continue;
    if (kind == Kind::with_replacement && !tuple.empty() && index < tuple.back()) continue;
    if (kind == Kind::permutations && std::ranges::count(tuple, index) > 0) continue;
    tuple.push_back(index);
    extend(all, kind, slots, list, tuple);
    tuple.pop_back();
  }
}

inline Tuples tuples_of(Kind kind, std::vector<HostLists> const& slots) {
  Tuples all;
  all.n = static_cast<int>(slots.size());
  for (std::int64_t list = 0; list < slots[0].size(); ++list) {
    Integers tuple;
    extend(all, kind, slots, list, tuple);
    all.offsets.push_back(all.size());
    all.head_count += slots[0].length(list);
  }
  return all;
}

inline Tuples tuples_of(Kind kind, HostLists const& lists, int n) { return tuples_of(kind, std::vector(n, lists)); }

// Functions that several test files use, so that they share their kernels.

struct Total {
  template <class... T>
  KOKKOS_FUNCTION auto operator()(T const&... values) const -> std::decay_t<decltype((values + ...))> {
    return (values + ...);
  }
};

struct TotalBelow {
  float limit;

  KOKKOS_FUNCTION bool operator()(float a, float b) const { return a + b < limit; }
};

struct AddTo {
  Array<std::int64_t> visits;

  KOKKOS_FUNCTION void operator()(unfray::Context const& context, float /*a*/, float /*b*/) const {
    Kokkos::atomic_add(&visits(context.tuple), std::int64_t{1});
  }
};

}  // namespace oracle
