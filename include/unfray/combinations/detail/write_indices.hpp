#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <limits>
#include <string_view>
#include <type_traits>
#include <unfray/combinations/detail/arguments.hpp>
#include <unfray/combinations/detail/in_order.hpp>
#include <unfray/combinations/detail/sets.hpp>
#include <unfray/combinations/detail/tiling.hpp>
#include <unfray/core/team/row_writer.hpp>

// The one writer of indices and positions. Its integers have no sign, so that Views of one width share their kernels.
namespace unfray::detail::tuples {

/// The tuples of a list of each length up to `longest`, from which the indices of such lists are copied. On lists of
/// about 7 that is two to three times as fast as stepping through their short runs. For a product, the length is that
/// of every source but the first, which has `longest`: with a shorter first list, a product has the first of those
/// tuples.
template <class Pattern, class T>
struct IndexLookup {
  int longest = 0;
  int* first_rows = nullptr;
  StridedMatrix<T> rows = {};

  KOKKOS_FUNCTION Lengths<Pattern> lengths_for(int length) const {
    Lengths<Pattern> lengths{longest};
    for (int source = Pattern::sources > 1 ? 1 : 0; source < Pattern::sources; ++source) lengths[source] = length;
    return lengths;
  }

  KOKKOS_FUNCTION Count rows_before(Pattern const& pattern, int length) const {
    Count total;
    for (int shorter = 0; shorter < length; ++shorter) total += pattern.count(lengths_for(shorter));
    return total;
  }

  UNFRAY_LANE_FUNCTION bool holds(Lengths<Pattern> const& lengths) const {
    std::int64_t const length = lengths[Pattern::sources - 1];
    bool is_held = Kokkos::max(lengths[0], length) <= longest;
    for (int source = 1; source < Pattern::sources - 1; ++source) is_held &= lengths[source] == length;
    return is_held;
  }
};

/// Room in scratch for the cursors of a team, if they have a run-time number of slots.
template <class Tuning, class Pattern>
struct CursorRoom {
  static constexpr bool is_needed = !TupleCursor<Pattern>::is_fixed;
  static constexpr int size = is_needed ? std::min(Tuning::team_size * (max_n + 1), Tuning::scratch_bytes / 10) : 1;
  std::int64_t indices[size];

  /// How many threads have room. An odd spacing spreads them over the banks of scratch.
  KOKKOS_FUNCTION static int threads(int team_size, int n) {
    return is_needed ? Kokkos::min(team_size, size / (n | 1)) : team_size;
  }

  KOKKOS_FUNCTION TupleCursor<Pattern> cursor(Pattern const& pattern, [[maybe_unused]] int thread) {
    TupleCursor<Pattern> result{pattern};
    if constexpr (is_needed) result.tuple = indices + Kokkos::min(thread * (pattern.n | 1), int{size});
    return result;
  }
};

/// Each team writes the tuples of one length.
template <class Tuning, class Pattern, class T>
struct FillIndexLookup {
  using Scratch = CursorRoom<Tuning, Pattern>;
  Pattern pattern;
  IndexLookup<Pattern, T> lookup;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    auto const length = static_cast<int>(team.tile());
    auto const first_row = static_cast<int>(lookup.rows_before(pattern, length).value());
    if (team.rank() == 0) lookup.first_rows[length] = first_row;
    int const threads = Scratch::threads(team.size(), pattern.n);
    if (team.rank() >= threads) return;
    auto cursor = scratch.cursor(pattern, team.rank());
    cursor.start(lookup.lengths_for(length));
    for (std::int64_t rank = team.rank(), count = pattern.count(cursor.lengths).value(); rank < count;
         rank += threads) {
      cursor.move_to(rank);
      UNFRAY_UNROLL_SLOTS
      for (int slot = 0; slot < pattern.n; ++slot)
        lookup.rows(first_row + rank, slot) = static_cast<T>(cursor.tuple[slot]);
    }
  }
};

enum class CountFrom { list, content };

template <class T>
struct IndexOutput {
  StridedMatrix<T> rows;
  CountFrom from;
  bool bypass_cache;
};

template <class Tuning, class Pattern, class T, class Layout>
struct WriteIndices {
  using Writer = RowWriter<Tuning::team_size, T, Pattern::fixed_n, Layout>;

  struct Scratch {
    typename Writer::Scratch writer;
    ListsWithTuples<Tuning::lists_per_index_chunk> picked;
    CursorRoom<Tuning, Pattern> room;
  };

  TupleSet<Pattern> set;
  IndexLookup<Pattern, T> lookup;
  IndexOutput<T> out;

  KOKKOS_FUNCTION auto const& tuple_set() const { return set; }

  template <class Team>
  UNFRAY_INLINE_CALLEES UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void operator()(Team const& team,
                                                                                  Scratch& __restrict scratch,
                                                                                  Tile const tile) const {
    if (tile.tuples.size() == 0) return;
    // Copies, since for all the compiler knows a store could change the members.
    auto const own_lookup = lookup;
    std::int64_t const start_mask = out.from == CountFrom::content ? -1 : 0;
    Writer writer(scratch.writer, out.rows, set.pattern.n, tile.tuples, out.bypass_cache);
    auto cursor = scratch.room.cursor(set.pattern, team.rank());

    auto const write = [&](ListFacts<Pattern> const& list, std::int64_t rank, std::int64_t most, bool is_spare) {
      if (is_spare) return 1;
      auto const base = [&](int slot) { return list.starts[source_of<Pattern>(slot)] & start_mask; };
      int const count = step_size<Tuning::tuples_per_step>(most);
      if (own_lookup.holds(list.lengths)) {
        int const first_row = own_lookup.first_rows[list.lengths[Pattern::sources - 1]] + static_cast<int>(rank);
        writer.copy(list.tuples.first + rank, count, own_lookup.rows, first_row, base);
        return count;
      }
      cursor.move_to(rank);
      cursor.template for_each<Each::run>(rank + count, [&](std::int64_t size) {
        auto const first_row = [&](int slot) { return base(slot) + cursor.tuple[slot]; };
        writer.count_up(list.tuples.first + cursor.rank, static_cast<int>(size), first_row);
      });
      return count;
    };
    for (std::int64_t first = tile.touched.first; first < tile.touched.last; first += Tuning::lists_per_index_chunk) {
      Range const lists{first, Kokkos::min(first + Tuning::lists_per_index_chunk, tile.touched.last)};
      take_in_order(team, scratch.room.threads(team.size(), set.pattern.n), set, scratch.picked, lists,
                    overlap(tile.tuples, set.tuples_of(lists)), cursor, write);
    }
    writer.finish();
  }
};

template <class Layout, class Exec, class AnyPlan, class Pattern, class T>
void launch_indices(std::string_view call, Exec const& exec, AnyPlan const& plan, TupleSet<Pattern> const& set,
                    IndexOutput<T> const& out) {
  using Tuning = typename AnyPlan::Tuning;
  Tiling const tiling = tiling_of(call, plan, 0);
  int const n = set.pattern.n;
  IndexLookup<Pattern, T> lookup;
  typename InstanceBuffers<Exec>::Loan loan;
  if (set.list_count >= Tuning::min_lists_for_lookup) {
    // The lookup should cost less than it saves.
    std::int64_t const most_rows = std::min<std::int64_t>(Tuning::max_lookup_indices / n, plan.size() / 8);
    while (lookup.longest < std::min<std::int64_t>(plan.totals.longest, Tuning::max_lookup_length)) {
      Count const rows = IndexLookup<Pattern, T>{lookup.longest + 1}.rows_before(set.pattern, lookup.longest + 2);
      if (rows.overflowed() || rows.value() > most_rows) break;
      ++lookup.longest;
    }
    // Its room is always the same, so that a later call allocates nothing.
    std::int64_t const rows = Tuning::max_lookup_indices / n + spare_source_rows;
    bool const row_major = std::is_same_v<Layout, Kokkos::LayoutRight>;
    loan = plan.memory->workspace.lend(exec);
    loan.buffer->divide(call, exec, [&](Arena& arena) {
      lookup.first_rows = arena.take<int>(Tuning::max_lookup_length + 1);
      lookup.rows = {arena.take<T>(rows * n), row_major ? n : 1, row_major ? 1 : rows};
    });
    for_each_tile<Tuning::team_size>("unfray::combinations::index_lookup", exec, lookup.longest + 1,
                                     FillIndexLookup<Tuning, Pattern, T>{set.pattern, lookup});
  }
  launch_tiles<Tuning, Tuning::team_size>("unfray::combinations::indices", exec, tiling,
                                          WriteIndices<Tuning, Pattern, T, Layout>{set, lookup, out});
}

template <class AnyPlan, class Out>
void check_index_table(std::string_view call, AnyPlan const& plan, Out const& out, CountFrom from) {
  constexpr auto most = std::numeric_limits<typename Out::value_type>::max();
  require_table(call, "out", out, plan.size(), plan.n());
  if (plan.size() == 0) return;
  std::int64_t const greatest = (from == CountFrom::list ? plan.index_end() : plan.position_end()) - 1;
  if (static_cast<std::uint64_t>(greatest) > static_cast<std::uint64_t>(most)) {
    fail(call, {"out is too narrow: its type must hold ", greatest, ", but ends at ", +most});
  }
  require_apart_from_inputs(call, plan, nullptr, writes("out", out));
}

template <class Table, class Out>
struct CopyRows {
  Table table;
  Out out;
  int n;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    for (int slot = 0; slot < n; ++slot) out(row, slot) = static_cast<typename Out::value_type>(table(row, slot));
  }
};

template <class Exec, int N, class Space, class Out>
void write_indices(std::string_view call, Exec const& exec, SelectionPlan<N, Exec, Space> const& plan, Out const& out,
                   CountFrom from, bool /*is_fresh*/) {
  check_index_table(call, plan, out, from);
  auto const& table = from == CountFrom::list ? plan.tables.indices : plan.tables.positions;
  for_each_index("unfray::combinations::indices", exec, plan.size(),
                 CopyRows<decltype(plan.tables.indices), Out>{table, out, N});
}

/// Memory that `is_fresh` from the system is in the cache as it is first touched, so stores should not bypass that.
template <class Exec, class AnyPlan, class Out>
void write_indices(std::string_view call, Exec const& exec, AnyPlan const& plan, Out const& out, CountFrom from,
                   bool is_fresh) {
  using Tuning = typename AnyPlan::Tuning;
  using T = std::make_unsigned_t<typename Out::value_type>;
  using Layout = typename Out::array_layout;
  int const n = plan.n();
  check_index_table(call, plan, out, from);
  if (plan.size() == 0) return;

  StridedMatrix<T> const rows{reinterpret_cast<T*>(out.data()), static_cast<std::int64_t>(out.stride(0)),
                              static_cast<std::int64_t>(out.stride(1)), BoundsCheck(out)};
  bool const is_large = plan.size() >= Tuning::min_streaming_bytes / (n * std::int64_t{sizeof(T)});
  IndexOutput<T> const output{rows, from, is_large && !is_fresh};
  bool const is_dense = rows.row_stride == (std::is_same_v<Layout, Kokkos::LayoutRight> ? n : 1);
  auto const launch = [&](auto const& set) { launch_indices<Layout>(call, exec, plan, set, output); };
  if (is_dense && with_compiled_n<Tuning::max_compiled_n>(plan.set, launch)) return;
  launch_indices<Kokkos::LayoutStride>(call, exec, plan, plan.set, output);
}

template <class Exec, class AnyTuples>
auto make_indices(char const* call, Exec const& exec, AnyTuples const& tuples, CountFrom from) {
  using Out = Kokkos::View<std::int64_t**, typename Exec::memory_space>;
  Region const region(call);
  auto const& plan = plan_of(call, exec, tuples);
  auto out = allocate<Out>(call, "unfray::combinations::indices", exec, plan.size(), plan.n());
  write_indices(call, exec, plan, out, from, true);
  return out;
}

}  // namespace unfray::detail::tuples
