#pragma once

#include <Kokkos_Core.hpp>
#include <unfray/core/concepts.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/sort/arguments.hpp>
#include <unfray/sort/calls.hpp>

namespace unfray {

/// Sorts on one execution space instance, and keeps its buffers from call to call. It serves one host thread at a time.
template <ExecutionSpace Exec>
class Sorter {
 public:
  explicit Sorter(Exec const& exec) : exec_(exec) {}

  /// A copy starts without buffers, so that two Sorters never share one.
  Sorter(Sorter const& other) : exec_(other.exec_) {}
  Sorter(Sorter&&) noexcept = default;
  Sorter& operator=(Sorter other) noexcept {
    exec_ = other.exec_;
    workspace_ = other.workspace_;
    return *this;
  }

  /// sort([order,] [lists,] keys)
  template <class... Arguments>
    requires SortArguments<Exec, Arguments...>
  void sort(Arguments const&... arguments) {
    sort_in_place("unfray::sort", arguments...);
  }

  /// sort_by_key([order,] [lists,] keys, values...) is stable.
  template <class... Arguments>
    requires SortByKeyArguments<Exec, Arguments...>
  void sort_by_key(Arguments const&... arguments) {
    sort_in_place("unfray::sort_by_key", arguments...);
  }

  /// argsort([order,] [lists,] keys [, out]) gives the stable order, list after list, counted from each list's start.
  template <class... Arguments>
    requires ArgsortArguments<Exec, Arguments...>
  auto argsort(Arguments const&... arguments) {
    Call const call{"unfray::argsort", exec_, workspace_};
    detail::Region const region(call.name);
    return detail::sorting::with_defaults(
        [&](auto const&... all) { return detail::sorting::argsort_keys(call, all...); }, arguments...);
  }

  /// Row i of each View becomes what row order(i) was.
  template <IndicesFor<Exec> Order, ValuesFor<Exec>... Views>
  void apply_permutation(Order const& order, Views const&... views) {
    Call const call{"unfray::apply_permutation", exec_, workspace_};
    detail::Region const region(call.name);
    detail::sorting::permute_checked(call, order, views...);
  }

  /// Sorts each row of a sparse matrix by column, stably.
  template <CrsMatrixFor<Exec> Matrix>
  void sort_rows(Matrix const& matrix) {
    sort_in_place("unfray::sort_rows", Lists(matrix.graph.row_map), matrix.graph.entries, matrix.values);
  }

 private:
  using Call = detail::sorting::Call<Exec>;

  template <class... Arguments>
  void sort_in_place(char const* name, Arguments const&... arguments) {
    Call const call{name, exec_, workspace_};
    detail::Region const region(call.name);
    detail::sorting::with_defaults([&](auto const&... all) { detail::sorting::sort_records(call, all...); },
                                   arguments...);
  }

  Exec exec_;
  detail::sorting::Workspace<typename Exec::memory_space> workspace_;
};

// The same calls, with buffers that last for the one call.

template <ExecutionSpace Exec, class... Arguments>
  requires SortArguments<Exec, Arguments...>
void sort(Exec const& exec, Arguments const&... arguments) {
  Sorter(exec).sort(arguments...);
}

template <ExecutionSpace Exec, class... Arguments>
  requires SortByKeyArguments<Exec, Arguments...>
void sort_by_key(Exec const& exec, Arguments const&... arguments) {
  Sorter(exec).sort_by_key(arguments...);
}

template <ExecutionSpace Exec, class... Arguments>
  requires ArgsortArguments<Exec, Arguments...>
auto argsort(Exec const& exec, Arguments const&... arguments) {
  return Sorter(exec).argsort(arguments...);
}

template <ExecutionSpace Exec, IndicesFor<Exec> Order, ValuesFor<Exec>... Views>
void apply_permutation(Exec const& exec, Order const& order, Views const&... views) {
  Sorter(exec).apply_permutation(order, views...);
}

template <ExecutionSpace Exec, CrsMatrixFor<Exec> Matrix>
void sort_rows(Exec const& exec, Matrix const& matrix) {
  Sorter(exec).sort_rows(matrix);
}

}  // namespace unfray
