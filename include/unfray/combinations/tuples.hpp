#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/plan.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {
namespace detail::tuples {
struct TuplesAccess;
}

/// A set of tuples within lists: a plan that stores two or three numbers for each list, and no tuple. It stays the set
/// of the lists as they were when it was planned. Copies share its storage.
template <class Exec, class Pattern, class... Sources>
class Tuples {
 public:
  using execution_space = Exec;
  using memory_space = typename Exec::memory_space;
  using Offsets = Kokkos::View<std::int64_t const*, memory_space>;

  /// The number of tuples, of slots in a tuple, and of lists.
  std::int64_t size() const { return plan_.size(); }
  int n() const { return plan_.set.pattern.n; }
  std::int64_t list_count() const { return plan_.set.list_count; }

  /// Where each list's tuples start, and their total. A slice computes these anew on each call.
  Offsets offsets() const {
    if (size() == plan_.totals.tuples.value() && plan_.set.tuple_offsets != nullptr) {
      return Kokkos::subview(plan_.memory->arrays[0], Kokkos::pair<std::int64_t, std::int64_t>(0, list_count() + 1));
    }
    using Out = detail::Array<std::int64_t, Exec>;
    constexpr char const* call = "unfray::Tuples::offsets";
    constexpr char const* label = "unfray::combinations::slice_offsets";
    detail::Region const region(call);
    auto const out = detail::allocate<Out>(call, label, plan_.exec, list_count() + 1);
    detail::for_each_index(label, plan_.exec, list_count() + 1,
                           detail::tuples::WriteSliceOffsets<Pattern, Out>{plan_.set, out});
    plan_.exec.fence(label);  // the caller named no instance, and may read them on any
    return out;
  }

  /// The tuples as Lists of their own, over content such as the result of transform.
  OffsetLists<memory_space> lists() const { return OffsetLists<memory_space>(offsets()); }

  /// The same lists with only tuples `first` to `last` - 1, which it numbers from 0.
  Tuples slice(std::int64_t first, std::int64_t last) const {
    if (first < 0 || last < first || last > size()) {
      detail::fail("unfray::Tuples::slice", {"first and last must lie in order within the ", size(),
                                             " tuples, but they are ", first, " and ", last});
    }
    Tuples result = *this;
    result.plan_.set.slice = {plan_.set.slice.first + first, plan_.set.slice.first + last};
    return result;
  }

  /// Becomes the whole set for other lists, in the same storage if that is large enough and no copy shares it.
  /// After an error it has no lists.
  void update(Exec const& exec, Sources const&... lists) { make("unfray::Tuples::update", exec, lists...); }

 private:
  friend detail::tuples::TuplesAccess;
  friend auto const& internals_of(Tuples const& tuples) { return tuples.plan_; }

  Tuples(char const* call, Exec const& exec, Pattern const& pattern, Sources const&... lists) : plan_{exec, {pattern}} {
    make(call, exec, lists...);
  }

  void make(char const* call, Exec const& exec, Sources const&... lists) {
    detail::Region const region(call);
    plan_.make(call, exec, lists...);
  }

  detail::tuples::Plan<Exec, Pattern, Sources...> plan_;
};

namespace detail::tuples {

struct TuplesAccess {
  template <class Exec, class Pattern, class... Sources>
  static Tuples<Exec, Pattern, Sources...> make(char const* call, Exec const& exec, Pattern const& pattern,
                                                Sources const&... lists) {
    return {call, exec, pattern, lists...};
  }
};

/// A run-time n, checked before it is narrowed.
inline Arity<run_time_n> checked_arity(char const* call, std::int64_t n) {
  if (n < 1 || n > max_n) fail(call, {"n must be from 1 to ", max_n, ", but is ", n});
  return {static_cast<int>(n)};
}

}  // namespace detail::tuples

template <int N>
concept TupleWidth = N >= 1 && N <= detail::tuples::max_n;

// The calls that plan a set. Within a list, the order is that of Python's itertools.

/// Each choice of N different elements of a list, with rising indices.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
auto combinations(Exec const& exec, Source const& lists) {
  using namespace detail::tuples;
  return TuplesAccess::make("unfray::combinations", exec, Rising<N, 1>{}, lists);
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
auto combinations(Exec const& exec, Source const& lists, std::int64_t n) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::combinations";
  return TuplesAccess::make(call, exec, Rising<run_time_n, 1>{checked_arity(call, n)}, lists);
}

/// Each choice of N elements of a list, with indices that never fall.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
auto combinations_with_replacement(Exec const& exec, Source const& lists) {
  using namespace detail::tuples;
  return TuplesAccess::make("unfray::combinations_with_replacement", exec, Rising<N, 0>{}, lists);
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
auto combinations_with_replacement(Exec const& exec, Source const& lists, std::int64_t n) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::combinations_with_replacement";
  return TuplesAccess::make(call, exec, Rising<run_time_n, 0>{checked_arity(call, n)}, lists);
}

/// Each arrangement of N different elements of a list.
template <int N, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires TupleWidth<N>
auto permutations(Exec const& exec, Source const& lists) {
  using namespace detail::tuples;
  return TuplesAccess::make("unfray::permutations", exec, Distinct<N>{}, lists);
}

template <ExecutionSpace Exec, ListsFor<Exec> Source>
auto permutations(Exec const& exec, Source const& lists, std::int64_t n) {
  using namespace detail::tuples;
  constexpr char const* call = "unfray::permutations";
  return TuplesAccess::make(call, exec, Distinct<run_time_n>{checked_arity(call, n)}, lists);
}

/// Each way to give different elements of a list to roles of these sizes. Within a role, indices rise.
template <int... Sizes, ExecutionSpace Exec, ListsFor<Exec> Source>
  requires((TupleWidth<Sizes> && ...) && TupleWidth<(0 + ... + Sizes)>)
auto assignments(Exec const& exec, Source const& lists) {
  using namespace detail::tuples;
  return TuplesAccess::make("unfray::assignments", exec, Choice<(0 + ... + Sizes), RolesOfSizes<Sizes...>>{}, lists);
}

/// Each choice of one element from the list of the same number in each of two or more Lists.
template <ExecutionSpace Exec, ListsFor<Exec>... Sources>
  requires(sizeof...(Sources) >= 2)
auto cartesian(Exec const& exec, Sources const&... lists) {
  using namespace detail::tuples;
  return TuplesAccess::make("unfray::cartesian", exec, Product<sizeof...(Sources)>{}, lists...);
}

}  // namespace unfray
