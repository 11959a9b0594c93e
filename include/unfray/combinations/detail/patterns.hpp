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

template <class Index, class Other, int Size>
KOKKOS_FUNCTION Slots<Index, Size> converted(Slots<Other, Size> const& slots) {
  Slots<Index, Size> result;
  UNFRAY_UNROLL_SLOTS
  for (int slot = 0; slot < Size; ++slot) result[slot] = static_cast<Index>(slots[slot]);
  return result;
}

template <class Pattern, class Index = std::int64_t>
using Tuple = Slots<Index, Pattern::capacity>;

template <class Pattern, class Index = std::int64_t>
using Lengths = Slots<Index, Pattern::sources>;

// A "role" is neighbouring slots whose indices rise by at least `gap`. These say where a slot's role starts and ends.

template <int Gap>
struct OneRole {
  static constexpr int gap = Gap;
  KOKKOS_FUNCTION static constexpr int first(int /*slot*/) { return 0; }
  KOKKOS_FUNCTION static constexpr int end(int /*slot*/, int n) { return n; }
};

struct RoleForEachSlot {
  static constexpr int gap = 1;
  KOKKOS_FUNCTION static constexpr int first(int slot) { return slot; }
  KOKKOS_FUNCTION static constexpr int end(int slot, int /*n*/) { return slot + 1; }
};

template <int... Sizes>
struct RolesOfSizes {
  static constexpr int gap = 1;

  KOKKOS_FUNCTION static constexpr int first(int slot) {
    int end = 0;
    int result = 0;
    ((end += Sizes, result = end <= slot ? end : result), ...);
    return result;
  }

  KOKKOS_FUNCTION static constexpr int end(int slot, int /*n*/) {
    int result = 0;
    ((result += result <= slot ? Sizes : 0), ...);
    return result;
  }
};

/// Each role chooses among the indices that earlier roles left. Tuples are stepped as digits: a slot's digit counts
/// those indices below its own.
template <int N, class Roles>
struct Choice : Arity<N> {
  static constexpr int sources = 1;
  template <int M>
  using WithN = Choice<M, Roles>;
  using Arity<N>::n;

  KOKKOS_FUNCTION Count count(Lengths<Choice> const& lengths) const {
    return times_later_roles(choices(lengths[0], 0), lengths[0]);
  }

  KOKKOS_FUNCTION int least_length() const { return 1 + gap * (n - 1); }

  KOKKOS_FUNCTION std::int64_t count_before(Lengths<Choice> const& lengths, std::int64_t head) const {
    if (lengths[0] < least_length()) return 0;
    Count const earlier(choices(lengths[0], 0).value() - choices(lengths[0] - head, 0).value());
    return times_later_roles(earlier, lengths[0]).value();
  }

  template <class Index>
  KOKKOS_FUNCTION void start(Index head, auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < n; ++slot) {
      int const later = slot - end(0);
      tuple[slot] = later < 0 ? head + gap * slot : later < head ? later : slot;
    }
  }

  /// A rank has a digit for each role. Counted from the end, that is a sum of one binomial a slot, each as large as
  /// fits.
  KOKKOS_FUNCTION void seek(Lengths<Choice> const& lengths, std::int64_t rank, auto& tuple) const {
    std::int64_t per_choice = count(lengths).value();
    std::int64_t after = 0;
    std::int64_t limit = 0;
    UNFRAY_UNROLL(6)
    for (int slot = 0; slot < n; ++slot) {
      auto const size = static_cast<std::int64_t>(pool(lengths[0], slot));
      int const k = end(slot) - slot;
      if (slot == Roles::first(slot)) {
        std::int64_t const own = choices(lengths[0], slot).value();
        per_choice = end(slot) == n ? 1 : per_choice / own;
        after = own - 1 - rank / per_choice;
        rank %= per_choice;
        limit = size;
      }
      std::int64_t top = k == 1 ? after : k - 1;
      for (std::int64_t options = k == 1 ? 1 : limit - top; options > 1; options -= options / 2) {
        Count const below = binomial(top + options / 2, k);
        top += !below.overflowed() && below.value() <= after ? options / 2 : 0;
      }
      after -= binomial(top, k).value();
      limit = top;
      tuple[slot] = size - 1 - top - (1 - gap) * slot;
    }
    digits_to_indices(tuple);
  }

  template <class Index>
  KOKKOS_FUNCTION Index run_end(Lengths<Choice, Index> const& lengths, auto const& tuple) const {
    Index stop = lengths[0];
    int const last_role = Roles::first(n - 1);
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < last_role; ++slot) {
      stop = tuple[slot] > tuple[n - 1] && tuple[slot] < stop ? tuple[slot] : stop;
    }
    return stop;
  }

  template <class Index>
  KOKKOS_FUNCTION void next_run(Lengths<Choice, Index> const& lengths, auto& tuple) const {
    tuple[n - 1] = run_end(lengths, tuple) - 1;
    indices_to_digits(tuple);
    // No slot is chosen by a variable index, which would take the tuple out of registers.
    int moving = 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 1; slot < n; ++slot) {
      moving = tuple[slot] + 1 + gap * (end(slot) - 1 - slot) < lengths[0] - Roles::first(slot) ? slot : moving;
    }
    tuple[0] += moving == 0 ? 1 : 0;
    UNFRAY_UNROLL_SLOTS
    for (int slot = 1; slot < n; ++slot) {
      Index const least = slot == Roles::first(slot) ? 0 : tuple[slot - 1] + gap;
      tuple[slot] = slot > moving ? least : tuple[slot] + (slot == moving ? 1 : 0);
    }
    digits_to_indices(tuple);
  }

  template <class Index>
  KOKKOS_FUNCTION Index furthest(Tuple<Choice, Index> const& tuple) const {
    Index result = tuple[n - 1];
    int const last_role = Roles::first(n - 1);
    UNFRAY_UNROLL_SLOTS
    for (int slot = 0; slot < last_role; ++slot) result = tuple[slot] > result ? tuple[slot] : result;
    return result;
  }

 private:
  static constexpr int gap = Roles::gap;

  KOKKOS_FUNCTION int end(int slot) const { return Roles::end(slot, n); }

  /// How many indices a slot's role chooses from. Adding its slot to each index turns a tuple with replacement into a
  /// combination from more.
  KOKKOS_FUNCTION std::uint64_t pool(std::int64_t length, int slot) const {
    int const taken = Roles::first(slot);
    return static_cast<std::uint64_t>(taken > 0 && taken > length ? 0 : length - taken) + (1 - gap) * (n - 1);
  }

  KOKKOS_FUNCTION Count choices(std::int64_t length, int first_slot) const {
    return binomial(pool(length, first_slot), end(first_slot) - first_slot);
  }

  KOKKOS_FUNCTION Count times_later_roles(Count count, std::int64_t length) const {
    UNFRAY_UNROLL_SLOTS
    for (int slot = end(0); slot < n; ++slot)
      count = slot == Roles::first(slot) ? count * choices(length, slot) : count;
    return count;
  }

  /// The roles are undone from the last, and digits skip a role's indices from the least on.
  KOKKOS_FUNCTION void digits_to_indices(auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int step = n - 2; step >= 0; --step) shift_later_roles(tuple, step, 1);
  }

  KOKKOS_FUNCTION void indices_to_digits(auto& tuple) const {
    UNFRAY_UNROLL_SLOTS
    for (int step = 0; step < n - 1; ++step) shift_later_roles(tuple, step, -1);
  }

  /// Makes room in later roles for one index, or closes its gap. Steps count a role's slots from its end.
  UNFRAY_LANE_FUNCTION void shift_later_roles(auto& tuple, int step, int shift) const {
    if (end(step) == n) return;
    auto const taken = tuple[Roles::first(step) + end(step) - 1 - step];
    UNFRAY_UNROLL_SLOTS
    for (int later = 1; later < n; ++later) tuple[later] += later >= end(step) && tuple[later] >= taken ? shift : 0;
  }
};

/// Combinations (1), or those with replacement (0); and permutations.
template <int N, int Gap>
using Rising = Choice<N, OneRole<Gap>>;
template <int N>
using Distinct = Choice<N, RoleForEachSlot>;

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
