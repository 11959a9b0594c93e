#pragma once

#include <mutex>
#include <unfray/sort/concepts.hpp>
#include <unfray/sort/detail/calls.hpp>
#include <unfray/sort/direction.hpp>

namespace unfray {

/// [order,] [lists,] keys
template <class Exec, class... Arguments>
concept SortArguments = detail::sorting::CanSort<detail::sorting::ParsedFrom<Arguments...>, Exec> &&
                        (detail::sorting::ParsedFrom<Arguments...>::view_count == 0);

/// [order,] [lists,] keys, values...
template <class Exec, class... Arguments>
concept SortByKeyArguments = detail::sorting::CanSort<detail::sorting::ParsedFrom<Arguments...>, Exec>;

/// [order,] [lists,] keys [, out]
template <class Exec, class... Arguments>
concept ArgsortArguments = detail::sorting::CanOrder<detail::sorting::ParsedFrom<Arguments...>, Exec> &&
                           (detail::sorting::ParsedFrom<Arguments...>::view_count <= 1) &&
                           detail::sorting::ParsedFrom<Arguments...>::template are_writable_indices<Exec>;

/// Sorts on one execution space instance, and keeps its buffers from call to call. Host threads take turns in it.
template <ExecutionSpace Exec>
class Sorter {
 public:
  explicit Sorter(Exec const& exec) : exec_(exec) {}

  /// A copy starts without buffers, so that two Sorters never share one.
  Sorter(Sorter const& other) : exec_(other.exec_) {}
  Sorter(Sorter&& other) noexcept : exec_(other.exec_) { std::swap(workspace_, other.workspace_); }
  Sorter& operator=(Sorter other) noexcept {
    exec_ = other.exec_;
    workspace_ = other.workspace_;
    return *this;
  }

  /// sort([order,] [lists,] keys)
  template <class... Arguments>
    requires SortArguments<Exec, Arguments...>
  void sort(Arguments const&... arguments) {
    run("unfray::sort", detail::sorting::SortRecords{}, arguments...);
  }

  /// sort_by_key([order,] [lists,] keys, values...) is stable.
  template <class... Arguments>
    requires SortByKeyArguments<Exec, Arguments...>
  void sort_by_key(Arguments const&... arguments) {
    run("unfray::sort_by_key", detail::sorting::SortRecords{}, arguments...);
  }

  /// argsort([order,] [lists,] keys [, out]) gives the stable order, list after list, counted from each list's start.
  template <class... Arguments>
    requires ArgsortArguments<Exec, Arguments...>
  auto argsort(Arguments const&... arguments) {
    return run("unfray::argsort", detail::sorting::Argsort{}, arguments...);
  }

  /// Row i of each View becomes what row order(i) was.
  template <IndicesFor<Exec> Order, ValuesFor<Exec>... Views>
  void apply_permutation(Order const& order, Views const&... views) {
    run("unfray::apply_permutation", detail::sorting::ApplyPermutation{}, order, views...);
  }

  /// The same within each list, by an order such as argsort gives for those lists.
  template <ListsFor<Exec> Lists, IndicesFor<Exec> Order, ValuesFor<Exec>... Views>
  void apply_permutation(Lists const& lists, Order const& order, Views const&... views) {
    run("unfray::apply_permutation", detail::sorting::ApplyPermutation{}, lists, order, views...);
  }

  /// Sorts each row of a sparse matrix by column, stably.
  template <CrsMatrixFor<Exec> Matrix>
  void sort_rows(Matrix const& matrix) {
    run("unfray::sort_rows", detail::sorting::SortRecords{}, Lists(matrix.graph.row_map), matrix.graph.entries,
        matrix.values);
  }

 private:
  template <class Work, class... Arguments>
  auto run(char const* name, Work const& work, Arguments const&... arguments) {
    std::lock_guard const lock(mutex_);
    detail::Region const region(name);
    detail::sorting::SortCall<Exec> const call{name, exec_, workspace_};
    return detail::sorting::with_defaults([&](auto const&... all) { return work(call, all...); }, arguments...);
  }

  Exec exec_;
  detail::sorting::SortWorkspace<typename Exec::memory_space> workspace_;
  std::mutex mutex_;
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

template <ExecutionSpace Exec, ListsFor<Exec> Lists, IndicesFor<Exec> Order, ValuesFor<Exec>... Views>
void apply_permutation(Exec const& exec, Lists const& lists, Order const& order, Views const&... views) {
  Sorter(exec).apply_permutation(lists, order, views...);
}

template <ExecutionSpace Exec, CrsMatrixFor<Exec> Matrix>
void sort_rows(Exec const& exec, Matrix const& matrix) {
  Sorter(exec).sort_rows(matrix);
}

}  // namespace unfray
