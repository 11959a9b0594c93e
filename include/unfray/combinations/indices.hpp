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

template <class Layout, class Exec, class Set, class Word>
void launch_indices(std::string_view call, Exec const& exec, Set const& set, IndexOutput<Word> const& out,
                    Memory memory) {
  constexpr Hardware hardware = hardware_of<Exec>;
  using Tuning = CombinationsTuning<hardware>;
  constexpr char const* label = "unfray::combinations::indices";
  constexpr int n = Set::Pattern::fixed_n;
  std::int64_t const rows = set.window.size();
  std::int64_t const teams = std::max(exec.concurrency() / Tuning::team_size, 1);
  Tiling const tiling(call, set.list_count, rows, Tuning::index_lists_per_tile,
                      std::max(rows / (teams * Tuning::index_tiles_per_team), Tuning::min_index_rows));

  if constexpr (n > 0 && n <= Tuning::max_table_n && !std::is_same_v<Layout, Kokkos::LayoutStride>) {
    constexpr bool row_major = std::is_same_v<Layout, Kokkos::LayoutRight>;
    if (out.row_stride == (row_major ? n : 1)) {
      bool const streaming =
          memory == Memory::used && rows >= Tuning::min_streaming_bytes / (n * std::int64_t{sizeof(Word)});
      CopyIndexTables<hardware, Set, RowFormat<Word, n, row_major>> const copy{set, tiling, out, streaming};
      return for_each_tile<1>(label, exec, tiling.tiles(), copy);
    }
  }
  using Write =
      std::conditional_t<Tuning::team_size == 1, WriteIndexRuns<Set, Word>, WriteIndexRounds<Tuning, Set, Word>>;
  for_each_tile<Tuning::team_size, Tuning::resident_teams>(label, exec, tiling.tiles(), Write{set, tiling, out});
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
  auto const launch = [&](auto const& set) {
    launch_indices<typename Out::array_layout>(call, exec, set, words, memory);
  };
  if constexpr (fixed_n_of<Plan> == run_time_n) {
    if constexpr (CombinationsTuning<hardware_of<Exec>>::team_size > 1) {
      if (plan.n() == 1) return launch(plan.set().template with_n<1>());
    }
    if (plan.n() == 2) return launch(plan.set().template with_n<2>());
    if (plan.n() == 3) return launch(plan.set().template with_n<3>());
    if (plan.n() == 4) return launch(plan.set().template with_n<4>());
  }
  launch(plan.set());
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
