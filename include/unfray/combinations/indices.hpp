#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/write_indices.hpp>
#include <unfray/combinations/tuple_function.hpp>

namespace unfray {

/// A View of integers with a row for each tuple and a column for each slot, that kernels on `Exec` can write.
template <class T, class Exec>
concept IndexTableFor =
    AnyView<T> && (T::rank() == 2) && WritableView<T> && Integer<typename T::value_type> && ReachableFrom<T, Exec>;

/// which(tuple, slot), counted from the start of the element's list.
template <ExecutionSpace Exec, TuplesFor<Exec> AnyTuples>
Kokkos::View<std::int64_t**, typename Exec::memory_space> indices(Exec const& exec, AnyTuples const& tuples) {
  using namespace detail::tuples;
  return make_indices("unfray::indices", exec, tuples, CountFrom::list);
}

template <ExecutionSpace Exec, TuplesFor<Exec> AnyTuples, IndexTableFor<Exec> Out>
void indices(Exec const& exec, AnyTuples const& tuples, Out const& out) {
  using namespace detail::tuples;
  detail::Region const region("unfray::indices");
  write_indices("unfray::indices", exec, plan_of("unfray::indices", exec, tuples), out, CountFrom::list, false);
}

/// The same, counted from the start of the content.
template <ExecutionSpace Exec, TuplesFor<Exec> AnyTuples>
Kokkos::View<std::int64_t**, typename Exec::memory_space> positions(Exec const& exec, AnyTuples const& tuples) {
  using namespace detail::tuples;
  return make_indices("unfray::positions", exec, tuples, CountFrom::content);
}

template <ExecutionSpace Exec, TuplesFor<Exec> AnyTuples, IndexTableFor<Exec> Out>
void positions(Exec const& exec, AnyTuples const& tuples, Out const& out) {
  using namespace detail::tuples;
  detail::Region const region("unfray::positions");
  write_indices("unfray::positions", exec, plan_of("unfray::positions", exec, tuples), out, CountFrom::content, false);
}

}  // namespace unfray
