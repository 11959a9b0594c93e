#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/binomial.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/vector/lanes.hpp>

// A pattern knows the tuples of one list, in the order of Python's itertools, from the length of each source: the one
// Lists of most patterns, or one Lists a slot for a product. A "run" is neighbouring tuples that differ only in the
// last slot, which rises by one; a "head" is an index in the first slot. Each pattern has these members:
//
//   count(lengths)                the number of tuples; the others need it not to overflow
//   least_length()                a list has tuples if it is this long in every source
//   count_before(lengths, head)   the number of tuples with an earlier head
//   start(head, tuple)            moves to the first tuple with that head
//   seek(lengths, rank, tuple)    moves to any tuple, without a walk
//   run_end(lengths, tuple)       where the last slot stops in this run
//   next_run(lengths, tuple)      moves to the start of the next run, which must exist
//   furthest(tuple)               its greatest index into the last source
//
// A tuple's "rank" is its number within its list. `tuple` is a Tuple, or a pointer to its indices.
namespace unfray::detail::tuples {

inline constexpr int run_time_n = -1;
inline constexpr int max_n = 128;

template <int N>
struct Arity {
  static constexpr int fixed_n = N;
  static constexpr int capacity = N;
  static constexpr int n = N;
};

template <>
struct Arity<run_time_n> {
  static constexpr int fixed_n = run_time_n;
  static constexpr int capacity = max_n;
  int n = 1;
};

template <class Index, int Size>
struct Slots {
  Index items[Size];

  KOKKOS_FUNCTION Index& operator[](int slot) { return items[slot]; }
  KOKKOS_FUNCTION Index const& operator[](int slot) const { return items[slot]; }
};

template <class Index, int Size>
KOKKOS_FUNCTION Slots<Index, Size> narrowed(Slots<std::int64_t, Size> const& wide) {
  Slots<Index, Size> result;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < Size; ++slot) result[slot] = static_cast<Index>(wide[slot]);
  return result;
}

template <class Pattern, class Index = std::int64_t>
using Tuple = Slots<Index, Pattern::capacity>;

template <class Pattern, class Index = std::int64_t>
using Lengths = Slots<Index, Pattern::sources>;

/// Indices that rise by at least Gap from slot to slot: combinations (1), or those with replacement (0).
template <int N, int Gap>
struct Rising : Arity<N> {
  static constexpr int sources = 1;
  template <int M>
  using WithN = Rising<M, Gap>;
  using Arity<N>::n;

  KOKKOS_FUNCTION Count count(Lengths<Rising> const& lengths) const { return binomial(pool(lengths[0]), n); }
  KOKKOS_FUNCTION int least_length() const { return 1 + Gap * (n - 1); }

  KOKKOS_FUNCTION std::int64_t count_before(Lengths<Rising> const& lengths, std::int64_t head) const {
    return count(lengths).value() - count({lengths[0] - head}).value();
  }

  template <class Index>
  KOKKOS_FUNCTION void start(Index head, auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) tuple[slot] = head + Gap * slot;
  }

  /// Counted from the end, a rank is a sum of one binomial a slot, each as large as fits.
  KOKKOS_FUNCTION void seek(Lengths<Rising> const& lengths, std::int64_t rank, auto& tuple) const {
    auto const size = static_cast<std::int64_t>(pool(lengths[0]));
    std::int64_t after = count(lengths).value() - 1 - rank;
    std::int64_t limit = size;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) {
      int const k = n - slot;
      std::int64_t top = k == 1 ? after : k - 1;
      for (std::int64_t choices = k == 1 ? 1 : limit - top; choices > 1; choices -= choices / 2) {
        Count const below = binomial(top + choices / 2, k);
        top += !below.overflowed() && below.value() <= after ? choices / 2 : 0;
      }
      after -= binomial(top, k).value();
      limit = top;
      tuple[slot] = size - 1 - top - (1 - Gap) * slot;
    }
  }

  template <class Index>
  KOKKOS_FUNCTION Index run_end(Lengths<Rising, Index> const& lengths, auto const& /*tuple*/) const {
    return lengths[0];
  }

  template <class Index>
  KOKKOS_FUNCTION void next_run(Lengths<Rising, Index> const& lengths, auto& tuple) const {
    // No slot is chosen by a variable index, which would take the tuple out of registers.
    int moving = -1;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n - 1; ++slot) moving += tuple[slot] + 1 + Gap * (n - 1 - slot) < lengths[0] ? 1 : 0;
    tuple[0] += moving == 0 ? 1 : 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 1; slot < n; ++slot) {
      tuple[slot] = slot > moving ? tuple[slot - 1] + Gap : tuple[slot] + (slot == moving ? 1 : 0);
    }
  }

  template <class Index>
  KOKKOS_FUNCTION Index furthest(Tuple<Rising, Index> const& tuple) const {
    return tuple[n - 1];
  }

 private:
  /// Adding its slot to each index turns a tuple with replacement into a combination from this many.
  KOKKOS_FUNCTION std::uint64_t pool(std::int64_t length) const {
    return static_cast<std::uint64_t>(length) + (1 - Gap) * (n - 1);
  }
};

/// Distinct indices in any order. They are stepped as digits: a slot's digit counts the free indices below its own.
template <int N>
struct Distinct : Arity<N> {
  static constexpr int sources = 1;
  template <int M>
  using WithN = Distinct<M>;
  using Arity<N>::n;

  KOKKOS_FUNCTION Count count(Lengths<Distinct> const& lengths) const { return arrangements(lengths[0], 0); }
  KOKKOS_FUNCTION int least_length() const { return n; }

  KOKKOS_FUNCTION std::int64_t count_before(Lengths<Distinct> const& lengths, std::int64_t head) const {
    return head * arrangements(lengths[0], 1).value();
  }

  template <class Index>
  KOKKOS_FUNCTION void start(Index head, auto& tuple) const {
    tuple[0] = head;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 1; slot < n; ++slot) tuple[slot] = slot - (slot <= head ? 1 : 0);
  }

  KOKKOS_FUNCTION void seek(Lengths<Distinct> const& lengths, std::int64_t rank, auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = n - 1; slot > 0; --slot) {
      tuple[slot] = rank % (lengths[0] - slot);
      rank /= lengths[0] - slot;
    }
    tuple[0] = rank;
    digits_to_indices(tuple);
  }

  template <class Index>
  KOKKOS_FUNCTION Index run_end(Lengths<Distinct, Index> const& lengths, auto const& tuple) const {
    Index end = lengths[0];
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n - 1; ++slot) end = tuple[slot] > tuple[n - 1] && tuple[slot] < end ? tuple[slot] : end;
    return end;
  }

  template <class Index>
  KOKKOS_FUNCTION void next_run(Lengths<Distinct, Index> const& lengths, auto& tuple) const {
    tuple[n - 1] = run_end(lengths, tuple) - 1;
    indices_to_digits(tuple);
    bool carry = true;
    UNFRAY_UNROLL_SLOTS
    for (int slot = n - 1; slot >= 0; --slot) {
      tuple[slot] += carry ? 1 : 0;
      carry = tuple[slot] == lengths[0] - slot;
      tuple[slot] = carry ? 0 : tuple[slot];
    }
    digits_to_indices(tuple);
  }

  template <class Index>
  KOKKOS_FUNCTION Index furthest(Tuple<Distinct, Index> const& tuple) const {
    Index result = 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) result = tuple[slot] > result ? tuple[slot] : result;
    return result;
  }

 private:
  KOKKOS_FUNCTION Count arrangements(std::int64_t length, int first_slot) const {
    Count result(length >= n ? 1 : 0);
    UNFRAY_UNROLL_SLOTS
    for (int slot = first_slot; slot < n; ++slot) result = result * Count(length > slot ? length - slot : 0);
    return result;
  }

  KOKKOS_FUNCTION void digits_to_indices(auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = n - 2; slot >= 0; --slot) {
      UNFRAY_UNROLL_SLOTS
      for (int later = 1; later < n; ++later) tuple[later] += later > slot && tuple[later] >= tuple[slot] ? 1 : 0;
    }
  }

  KOKKOS_FUNCTION void indices_to_digits(auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n - 1; ++slot) {
      UNFRAY_UNROLL_SLOTS
      for (int later = 1; later < n; ++later) tuple[later] -= later > slot && tuple[later] > tuple[slot] ? 1 : 0;
    }
  }
};

/// One index into each of N sources.
template <int N>
struct Product : Arity<N> {
  static constexpr int sources = N;

  KOKKOS_FUNCTION Count count(Lengths<Product> const& lengths) const {
    Count result(lengths[0]);
    UNFRAY_UNROLL_SLOTS
    for (int slot = 1; slot < N; ++slot) result = result * Count(lengths[slot]);
    return result;
  }

  KOKKOS_FUNCTION static int least_length() { return 1; }

  KOKKOS_FUNCTION std::int64_t count_before(Lengths<Product> lengths, std::int64_t head) const {
    lengths[0] = head;
    return count(lengths).value();
  }

  template <class Index>
  KOKKOS_FUNCTION void start(Index head, Tuple<Product, Index>& tuple) const {
    tuple = {head};
  }

  KOKKOS_FUNCTION void seek(Lengths<Product> const& lengths, std::int64_t rank, Tuple<Product>& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = N - 1; slot > 0; --slot) {
      tuple[slot] = rank % lengths[slot];
      rank /= lengths[slot];
    }
    tuple[0] = rank;
  }

  template <class Index>
  KOKKOS_FUNCTION Index run_end(Lengths<Product, Index> const& lengths, Tuple<Product, Index> const& /*tuple*/) const {
    return lengths[N - 1];
  }

  template <class Index>
  KOKKOS_FUNCTION void next_run(Lengths<Product, Index> const& lengths, Tuple<Product, Index>& tuple) const {
    tuple[N - 1] = 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = N - 2; slot >= 0; --slot) {
      if (++tuple[slot] < lengths[slot]) return;
      tuple[slot] = 0;
    }
  }

  template <class Index>
  KOKKOS_FUNCTION Index furthest(Tuple<Product, Index> const& tuple) const {
    return tuple[N - 1];
  }
};

}  // namespace unfray::detail::tuples
