#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <memory>
#include <string_view>
#include <unfray/combinations/count_tuples.hpp>
#include <unfray/combinations/workspace.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {

/// A set of tuples within lists: a plan that stores a number for each list, and no tuple. Copies share that storage.
template <class Exec, class Pattern, class... Sources>
class Tuples {
 public:
  using execution_space = Exec;
  using memory_space = typename Exec::memory_space;
  using Offsets = Kokkos::View<std::int64_t*, memory_space>;
  using Set = detail::tuples::TupleSet<Pattern, memory_space, Sources...>;
  using Survey = detail::tuples::Survey<Set::sources>;

  /// Users call combinations, permutations or cartesian instead.
  Tuples(char const* call, Exec const& exec, Pattern const& pattern, Sources const&... lists)
      : exec_(exec), set_{pattern, {{lists}...}} {
    plan(call, exec, lists...);
  }

  /// The number of tuples, of slots in a tuple, and of lists.
  std::int64_t size() const { return set_.window.size(); }
  int n() const { return set_.pattern.n; }
  std::int64_t list_count() const { return set_.list_count; }

  /// Where each list's tuples start, and their total. A slice computes these anew on each call.
  Offsets offsets() const {
    if (size() == survey_.tuples.value()) {
      return Kokkos::subview(set_.offsets, Kokkos::pair<std::int64_t, std::int64_t>(0, list_count() + 1));
    }
    constexpr char const* call = "unfray::Tuples::offsets";
    constexpr char const* label = "unfray::combinations::slice_offsets";
    detail::Region const region(call);
    auto const out = detail::allocate<Offsets>(call, label, exec_, list_count() + 1);
    detail::for_each_index(label, exec_, list_count() + 1, detail::tuples::WriteSliceOffsets<Set>{set_, out});
    exec_.fence(label);  // the caller named no instance, and may read them on any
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
    result.set_.window = {set_.window.first + first, set_.window.first + last};
    return result;
  }

  /// Becomes the whole set for other lists, in the same storage if that is large enough and no copy shares it.
  /// After an error it has no lists.
  void update(Exec const& exec, Sources const&... lists) { plan("unfray::Tuples::update", exec, lists...); }

  // For the library's own calls.
  Set const& set() const { return set_; }
  Survey const& survey() const { return survey_; }
  detail::tuples::Workspace<Exec>& workspace() const { return *workspace_; }

 private:
  [[gnu::noinline]] void plan(char const* call, Exec const& exec, Sources const&... lists) {
    detail::Region const region(call);
    bool const is_input = ((lists.bounds().overlaps(set_.offsets)) || ...);
    if (workspace_.use_count() != 1 || is_input) {
      workspace_ = std::make_shared<detail::tuples::Workspace<Exec>>();
      set_.offsets = set_.element_offsets = Offsets();
    }
    exec_ = exec;
    set_.lists = {{lists}...};
    set_.list_count = 0;
    set_.window = {0, 0};
    survey_ = Survey();

    std::int64_t const count = detail::tuples::item<0>(set_.lists).size();
    for (std::int64_t const other : {lists.size()...}) {
      if (other == count) continue;
      detail::fail(call, {"all Lists must hold equally many lists, but the first has ", count, " and another ", other});
    }
    if (count == detail::int64_max) detail::fail(call, {"the offsets of ", count, " lists are larger than memory"});
    detail::reserve(call, "unfray::combinations::offsets", exec, set_.offsets, count + 1);
    if constexpr (!Set::first_is_adjacent) {
      detail::reserve(call, "unfray::combinations::element_offsets", exec, set_.element_offsets, count + 1);
    }
    auto const survey = detail::tuples::count_tuples(exec, set_, count);
    int source = 0;
    (survey.checks[source++].require_valid(call, exec, lists), ...);
    if (survey.tuples.overflowed()) {
      detail::fail(call, {"the count of tuples does not fit 64 bits: n is ", n(), " and the longest list has ",
                          survey.longest, " elements"});
    }
    survey_ = survey;
    set_.list_count = count;
    set_.window = {0, survey.tuples.value()};
  }

  Exec exec_;
  Set set_;
  Survey survey_;
  std::shared_ptr<detail::tuples::Workspace<Exec>> workspace_;
};

/// A set of tuples whose reductions give an answer for each element of its first Lists, not for each list.
template <class Plan>
struct PerElement {
  Plan tuples;

  /// The number of answers.
  std::int64_t size() const {
    detail::Count const elements = tuples.survey().first_elements;
    if (elements.overflowed()) detail::fail("unfray::per_element", {"the count of elements does not fit 64 bits"});
    return elements.value();
  }
};

namespace detail::tuples {

template <class T, class Exec>
inline constexpr bool is_plan_for = false;
template <class Exec, class Pattern, class... Sources>
inline constexpr bool is_plan_for<Tuples<Exec, Pattern, Sources...>, Exec> = true;

template <class T>
inline constexpr bool is_per_element = false;
template <class Plan>
inline constexpr bool is_per_element<PerElement<Plan>> = true;

template <class Groups>
auto const& plan_of(Groups const& groups) {
  if constexpr (is_per_element<Groups>) {
    return groups.tuples;
  } else {
    return groups;
  }
}

template <class Groups>
using PlanOf = std::remove_cvref_t<decltype(plan_of(std::declval<Groups const&>()))>;

template <class Groups>
std::int64_t answer_count(Groups const& groups) {
  if constexpr (is_per_element<Groups>) {
    return groups.size();
  } else {
    return groups.list_count();
  }
}

template <class Groups>
inline constexpr int fixed_n_of = PlanOf<Groups>::Set::Pattern::fixed_n;

/// A run-time n, checked before it is narrowed.
inline Arity<run_time_n> checked_arity(std::string_view call, std::int64_t n) {
  if (n < 1 || n > max_n) fail(call, {"n must be from 1 to ", max_n, ", but is ", n});
  return {static_cast<int>(n)};
}

}  // namespace detail::tuples

/// A set of tuples that was planned on this type of execution space.
template <class T, class Exec>
concept TuplesFor = detail::tuples::is_plan_for<T, Exec>;

/// The same with n fixed at compile time, as every call that takes a function needs.
template <class T, class Exec>
concept FixedTuplesFor = TuplesFor<T, Exec> && (detail::tuples::fixed_n_of<T> > 0);

/// Such a set, or per_element of one.
template <class T, class Exec>
concept TupleGroupsFor = FixedTuplesFor<detail::tuples::PlanOf<T>, Exec>;

template <int N>
concept TupleWidth = N >= 1 && N <= detail::tuples::max_n;

template <class Exec, class Pattern, class... Sources>
  requires(Pattern::fixed_n >= 2)
PerElement<Tuples<Exec, Pattern, Sources...>> per_element(Tuples<Exec, Pattern, Sources...> const& tuples) {
  return {tuples};
}

}  // namespace unfray
