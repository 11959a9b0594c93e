#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/arguments.hpp>
#include <unfray/combinations/index_copies.hpp>
#include <unfray/combinations/index_runs.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>

namespace unfray {

/// A View of integers with a row for each tuple and a column for each slot, that kernels on `Exec` can write.
template <class T, class Exec>
concept IndexTableFor =
    AnyView<T> && (T::rank() == 2) && WritableView<T> && Integer<typename T::value_type> && ReachableFrom<T, Exec>;

namespace detail::tuples {

enum class From { list, content };
/// Memory fresh from the system is in the cache as it is first touched, so stores should not bypass that.
enum class Memory { fresh, used };

/// use(set) with a compile-time n, if the set's n is at most MaxN. Says whether it was.
template <int MaxN, class Set, class Use>
bool with_compiled_n(Set const& set, Use const& use) {
  if constexpr (constexpr int n = Set::Pattern::fixed_n; n == run_time_n) {
    for_each_constant(Upto<MaxN>{}, [&](auto below) {
      constexpr int number = decltype(below)::value + 1;
      if (set.pattern.n == number) use(set.template with_n<number>());
    });
  } else if constexpr (n <= MaxN) {
    use(set);
  }
  return set.pattern.n <= MaxN;
}

template <class Layout, class Exec, class Set, class Word>
void launch_indices(std::string_view call, Exec const& exec, Set const& set, IndexOutput<Word> const& out,
                    Memory memory) {
  constexpr Hardware hardware = hardware_of<Exec>;
  using Tuning = CombinationsTuning<hardware>;
  constexpr char const* label = "unfray::combinations::indices";
  std::int64_t const rows = set.window.size();
  std::int64_t const teams = std::max(concurrency_of(exec) / Tuning::team_size, 1);
  Tiling const tiling(call, set.list_count, rows, Tuning::index_lists_per_tile,
                      std::max(rows / (teams * Tuning::index_tiles_per_team), Tuning::min_index_rows));

  auto const step = [&]<class AnySet>(AnySet const& any) {
    using Write = std::conditional_t<Tuning::team_size == 1, WriteIndexRuns<AnySet, Word>,
                                     WriteIndexRounds<Tuning, AnySet, Word>>;
    for_each_tile<Tuning::team_size, Tuning::resident_teams>(label, exec, tiling.tiles(), Write{any, tiling, out});
  };
  if constexpr (Tuning::max_table_n > 0 && !std::is_same_v<Layout, Kokkos::LayoutStride>) {
    constexpr bool row_major = std::is_same_v<Layout, Kokkos::LayoutRight>;
    int const n = set.pattern.n;
    bool const streaming =
        memory == Memory::used && rows >= Tuning::min_streaming_bytes / (n * std::int64_t{sizeof(Word)});
    auto const copy = [&]<class Fixed>(Fixed const& fixed) {
      using Copy = CopyIndexTables<hardware, Fixed, RowFormat<Word, Fixed::Pattern::fixed_n, row_major>>;
      for_each_tile<1>(label, exec, tiling.tiles(), Copy{fixed, tiling, out, streaming});
    };
    if (out.row_stride == (row_major ? n : 1) && with_compiled_n<Tuning::max_table_n>(set, copy)) return;
  } else {
    if (with_compiled_n<Tuning::max_compiled_n>(set, step)) return;
  }
  step(set);
}

template <class Exec, class Plan, class Out>
void write_indices(std::string_view call, Exec const& exec, Plan const& plan, Out const& out, From from,
                   Memory memory) {
  using Value = typename Out::value_type;
  using Word = std::make_unsigned_t<Value>;
  require_table(call, "out", out, plan.size(), plan.n());
  if (plan.size() == 0) return;
  std::int64_t const greatest = (from == From::list ? plan.survey().longest : plan.survey().reach()) - 1;
  if (static_cast<std::uint64_t>(greatest) > static_cast<std::uint64_t>(std::numeric_limits<Value>::max())) {
    fail(call,
         {"out is too narrow: its type must hold ", greatest, ", but ends at ", +std::numeric_limits<Value>::max()});
  }
  require_apart(call, "out", plan, out);

  IndexOutput<Word> const words{reinterpret_cast<Word*>(out.data()), static_cast<std::int64_t>(out.stride(0)),
                                static_cast<std::int64_t>(out.stride(1)), from == From::content};
  launch_indices<typename Out::array_layout>(call, exec, plan.set(), words, memory);
}

template <class Exec>
using IndexTable = Kokkos::View<std::int64_t**, typename Exec::memory_space>;

template <class Exec, class Plan>
IndexTable<Exec> make_indices(char const* call, Exec const& exec, Plan const& plan, From from) {
  Region const region(call);
  auto out = allocate<IndexTable<Exec>>(call, "unfray::combinations::indices", exec, plan.size(), plan.n());
  write_indices(call, exec, plan, out, from, Memory::fresh);
  return out;
}

}  // namespace detail::tuples

/// which(tuple, slot), counted from the start of the element's list.
template <ExecutionSpace Exec, TuplesFor<Exec> Plan>
Kokkos::View<std::int64_t**, typename Exec::memory_space> indices(Exec const& exec, Plan const& tuples) {
  return detail::tuples::make_indices("unfray::indices", exec, tuples, detail::tuples::From::list);
}

template <ExecutionSpace Exec, TuplesFor<Exec> Plan, IndexTableFor<Exec> Out>
void indices(Exec const& exec, Plan const& tuples, Out const& out) {
  using namespace detail::tuples;
  detail::Region const region("unfray::indices");
  write_indices("unfray::indices", exec, tuples, out, From::list, Memory::used);
}

/// The same, counted from the start of the content.
template <ExecutionSpace Exec, TuplesFor<Exec> Plan>
Kokkos::View<std::int64_t**, typename Exec::memory_space> positions(Exec const& exec, Plan const& tuples) {
  return detail::tuples::make_indices("unfray::positions", exec, tuples, detail::tuples::From::content);
}

template <ExecutionSpace Exec, TuplesFor<Exec> Plan, IndexTableFor<Exec> Out>
void positions(Exec const& exec, Plan const& tuples, Out const& out) {
  using namespace detail::tuples;
  detail::Region const region("unfray::positions");
  write_indices("unfray::positions", exec, tuples, out, From::content, Memory::used);
}

}  // namespace unfray
