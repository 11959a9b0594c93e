#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <cstdint>
#include <limits>
#include <unfray/core/overlap.hpp>
#include <unfray/sort/detail/binning.hpp>
#include <unfray/sort/detail/checks.hpp>

namespace unfray::detail::sorting {

template <class View>
View first_entries(View const& view, std::size_t size) {
  return Kokkos::subview(view, Kokkos::pair<std::size_t, std::size_t>(0, size));
}

/// What a BinSort keeps, and the checks of its calls. The Views may be longer than the keys and bins of today need.
template <class Space, class Index>
struct BinState {
  using Memory = typename Space::memory_space;
  Kokkos::View<Index*, Space> order, offsets;
  Kokkos::View<int*, Space> counts;
  Kokkos::View<std::int64_t*, Memory> positions;
  SortWorkspace<Memory> workspace;
  Range key_rows = {};
  int bins = 0;
  std::int64_t clamped = 0;
  bool is_binned = false;

  template <class Exec, class Keys, class Op>
  void prepare(char const* call, Exec const& exec, Keys const& keys, Range rows, Op& op) {
    require_range(call, "keys", rows, keys.extent(0));
    if (rows.last > INT_MAX || static_cast<std::uint64_t>(rows.last) > std::numeric_limits<Index>::max()) {
      fail(call, {"the keys must end below 2^31, and within the size type, but they end at ", rows.last});
    }
    if constexpr (is_bin_op_3d<Op>) {
      if (keys.extent(1) < 3) fail(call, {"BinOp3D needs keys with 3 columns, but they have ", keys.extent(1)});
    }
    int const wanted = op.max_bins();
    if (wanted < 1) fail(call, {"the operator must have at least one bin, but has ", wanted});
    require_apart_from(call, reads("keys", keys));
    is_binned = false;
    reserve(call, "unfray::sort::bin_order", exec, order, rows.size());
    reserve(call, "unfray::sort::bin_offsets", exec, offsets, wanted);
    reserve(call, "unfray::sort::bin_counts", exec, counts, wanted);
    reserve(call, "unfray::sort::bin_positions", exec, positions, std::int64_t{wanted} + 1);
    key_rows = rows;
    bins = wanted;
  }

  template <class Exec, class Keys, class Op>
  void bin(char const* call, Exec const& exec, Keys const& keys, Op const& op, bool sort_within_bins) {
    BinnedKeys<Keys, Op> const binned{keys, op, static_cast<int>(key_rows.first), static_cast<int>(key_rows.size())};
    BinTables<Index> const tables{order.data(), offsets.data(), counts.data(), positions.data(), bins};
    clamped = bin_keys(SortCall<Exec, Memory>{call, exec, workspace}, binned, tables, sort_within_bins);
    is_binned = true;
  }

  /// The rows that the keys have, or all of an array that has just one for each key.
  Range rows_in(std::int64_t size) const { return size == key_rows.size() ? Range{0, size} : key_rows; }

  /// How `rows` of an array of `size` rows move.
  Permutation moves_of(char const* call, Range rows, std::size_t size) const {
    if (rows.first != rows.last) require_range(call, "values", rows, size);
    if (rows.size() != key_rows.size()) {
      fail(call, {"there must be one value for each binned key, but there are ", rows.size(), " values for a range of ",
                  key_rows.size()});
    }
    if (rows.size() > 0) require_binned(call);
    return {AnyColumn::of(order), rows.size(), rows.first, rows.first - key_rows.first};
  }

  template <class Exec, class Out, class Values>
  void sort_into(char const* call, Exec const& exec, Out const& out, Values const& values) const {
    Range const rows = rows_in(values.extent(0));
    Permutation const moves = moves_of(call, rows, values.extent(0));
    require_range(call, "rows of out", rows, out.extent(0));
    for (std::size_t axis = 1; axis < Out::rank(); ++axis) {
      if (out.extent(axis) == values.extent(axis)) continue;
      fail(call, {"out must have rows like those of values, but along axis ", axis, " it has ", out.extent(axis),
                  " entries for ", values.extent(axis)});
    }
    require_apart_from(call, writes("out", out), reads("values", values));
    sorting::move_rows<true>(exec, out, values, moves);
  }

  void require_binned(char const* call) const {
    if (!is_binned) fail(call, {"the keys must be binned first, by create_permute_vector or rebin"});
  }

  void require_apart_from(char const* call, auto const&... arguments) const {
    require_apart(call, arguments..., writes("the permute vector", order),
                  writes("the bins' tables", offsets, counts, positions));
  }
};

}  // namespace unfray::detail::sorting
