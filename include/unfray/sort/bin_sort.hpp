#pragma once

#include <Kokkos_Core.hpp>
#include <climits>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/core/overlap.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/sort/bin_ops.hpp>
#include <unfray/sort/concepts.hpp>
#include <unfray/sort/detail/binning.hpp>
#include <unfray/sort/detail/checks.hpp>
#include <unfray/sort/detail/permute.hpp>

namespace unfray {

/// Groups keys by the bin that an operator gives them, keeping their order within a bin unless asked to sort there.
/// It is used as Kokkos::BinSort is.
template <class KeyViewType, class BinSortOp, class Space = typename KeyViewType::device_type,
          class SizeType = typename KeyViewType::memory_space::size_type>
class BinSort {
 public:
  using exec_space = typename Space::execution_space;
  using memory_space = typename Space::memory_space;
  using bin_op_type = BinSortOp;
  using size_type = SizeType;
  using value_type = size_type;
  using offset_type = Kokkos::View<size_type*, Space>;
  using bin_count_type = Kokkos::View<int const*, Space>;
  using bin_count_atomic_type = Kokkos::View<int*, Space, Kokkos::MemoryTraits<Kokkos::Atomic>>;
  using const_key_view_type = typename KeyViewType::const_type;
  using const_rnd_key_view_type =
      std::conditional_t<AnyView<KeyViewType>,
                         Kokkos::View<typename KeyViewType::const_data_type, typename KeyViewType::array_layout,
                                      typename KeyViewType::device_type, Kokkos::MemoryTraits<Kokkos::RandomAccess>>,
                         const_key_view_type>;
  using non_const_key_scalar = typename KeyViewType::non_const_value_type;
  using const_key_scalar = typename KeyViewType::const_value_type;

  BinSortOp bin_op;
  offset_type bin_offsets;
  bin_count_atomic_type bin_count_atomic;
  bin_count_type bin_count_const;
  offset_type sort_order;
  int range_begin = 0;
  int range_end = 0;
  bool sort_within_bins = false;

  BinSort() = default;

  template <ExecutionSpace Exec>
    requires ReachableFrom<Space, Exec> && ReachableFrom<KeyViewType, Exec>
  BinSort(Exec const& exec, const_key_view_type keys, std::int64_t begin, std::int64_t end, BinSortOp op,
          bool sorts_within_bins = false)
      : bin_op(op), sort_within_bins(sorts_within_bins) {
    detail::Region const region("unfray::BinSort");
    take_keys("unfray::BinSort", exec, keys, begin, end, op.max_bins());
  }

  template <ExecutionSpace Exec>
  BinSort(Exec const& exec, const_key_view_type keys, BinSortOp op, bool sorts_within_bins = false)
      : BinSort(exec, keys, 0, keys.extent(0), op, sorts_within_bins) {}

  BinSort(const_key_view_type keys, std::int64_t begin, std::int64_t end, BinSortOp op, bool sorts_within_bins = false)
      : BinSort(exec_space{}, keys, begin, end, op, sorts_within_bins) {}

  BinSort(const_key_view_type keys, BinSortOp op, bool sorts_within_bins = false)
      : BinSort(exec_space{}, keys, op, sorts_within_bins) {}

  /// Bins the keys as they are now.
  template <ExecutionSpace Exec>
    requires ReachableFrom<Space, Exec> && ReachableFrom<KeyViewType, Exec>
  void create_permute_vector(Exec const& exec) {
    bool const is_first = !is_binned_;
    rebin_as("unfray::BinSort::create_permute_vector", exec, keys_, range_begin, range_end, bin_op);
    // Most programs bin only once, and the buffers of `sort` can then take this memory's place.
    if (is_first) workspace_ = {};
  }

  void create_permute_vector() {
    detail::sorting::on_default_instance<exec_space>([&](auto const& exec) { this->create_permute_vector(exec); });
  }

  /// Bins other keys, or by another operator. It allocates only for more keys or more bins than an earlier rebin had.
  template <ExecutionSpace Exec>
    requires ReachableFrom<Space, Exec> && ReachableFrom<KeyViewType, Exec>
  void rebin(Exec const& exec, const_key_view_type keys, std::int64_t begin, std::int64_t end, BinSortOp op) {
    rebin_as("unfray::BinSort::rebin", exec, keys, begin, end, op);
    bin_op = op;
  }

  /// Reorders rows [begin, end) of `values` as the keys were binned.
  template <ExecutionSpace Exec, BinValuesFor<Exec> Values>
    requires ReachableFrom<Space, Exec>
  void sort(Exec const& exec, Values const& values, std::int64_t begin, std::int64_t end) const {
    namespace sorting = detail::sorting;
    constexpr char const* name = "unfray::BinSort::sort";
    detail::Region const region(name);
    if (values.extent(0) == 0) return;
    sorting::Permutation const moves = moves_of_rows(name, begin, end, values.extent(0));
    require_apart_from_tables(name, detail::writes("values", values));
    // A buffer of its own lets several instances reorder their arrays at once.
    sorting::SortWorkspace<typename Exec::memory_space> workspace;
    sorting::permute(sorting::SortCall<Exec>{name, exec, workspace}, moves, values);
  }

  /// Reorders the rows that the binned keys have, or all rows if there is just one for each of those keys.
  template <ExecutionSpace Exec, BinValuesFor<Exec> Values>
  void sort(Exec const& exec, Values const& values) const {
    detail::Range const rows = binned_rows(values.extent(0));
    sort(exec, values, rows.first, rows.last);
  }

  template <BinValuesFor<exec_space> Values, std::convertible_to<std::int64_t>... Bounds>
  void sort(Values const& values, Bounds... begin_and_end) const {
    detail::sorting::on_default_instance<exec_space>(
        [&](auto const& exec) { this->sort(exec, values, begin_and_end...); });
  }

  /// Writes to the same rows of `out` what sort(exec, values) would leave in `values`. It allocates nothing.
  template <ExecutionSpace Exec, ValuesFor<Exec> Out, RowsLike<Out> Values>
    requires ReachableFrom<Space, Exec> && ReachableFrom<Values, Exec>
  void sort_into(Exec const& exec, Out const& out, Values const& values) const {
    constexpr char const* name = "unfray::BinSort::sort_into";
    detail::Region const region(name);
    if (values.extent(0) == 0) return;
    detail::Range const rows = binned_rows(values.extent(0));
    auto const moves = moves_of_rows(name, rows.first, rows.last, values.extent(0));
    detail::sorting::require_range(name, "rows of out", rows.first, rows.last, out.extent(0));
    for (std::size_t axis = 1; axis < Out::rank(); ++axis) {
      if (out.extent(axis) == values.extent(axis)) continue;
      detail::fail(name, {"out must have rows like those of values, but along axis ", axis, " it has ",
                          out.extent(axis), " entries for ", values.extent(axis)});
    }
    require_apart_from_tables(name, detail::writes("out", out), detail::reads("values", values));
    detail::sorting::move_rows<true>(exec, out, values, moves);
  }

  KOKKOS_FUNCTION offset_type get_permute_vector() const { return sort_order; }
  KOKKOS_FUNCTION offset_type get_bin_offsets() const { return bin_offsets; }
  KOKKOS_FUNCTION bin_count_type get_bin_count() const { return bin_count_const; }

  /// How many keys lay outside the operator's range, or were NaN, when they were last binned.
  std::int64_t clamped_count() const { return clamped_; }

  /// One list for each bin, of positions in arrays that `sort` has reordered.
  OffsetLists<memory_space> lists() const {
    require_binned("unfray::BinSort::lists");
    return OffsetLists<memory_space>(front(positions_, bin_offsets.extent(0) + 1));
  }

 private:
  template <class View>
  static View front(View const& view, std::size_t size) {
    return Kokkos::subview(view, Kokkos::pair<std::size_t, std::size_t>(0, size));
  }

  detail::Range binned_rows(std::int64_t rows) const {
    return rows == range_end - range_begin ? detail::Range{0, rows} : detail::Range{range_begin, range_end};
  }

  detail::sorting::Permutation moves_of_rows(char const* call, std::int64_t begin, std::int64_t end,
                                             std::size_t rows) const {
    if (begin != end) detail::sorting::require_range(call, "values", begin, end, rows);
    if (end - begin != range_end - range_begin) {
      detail::fail(call, {"there must be one value for each binned key, but there are ", end - begin,
                          " values for a range of ", range_end - range_begin});
    }
    if (begin != end) require_binned(call);
    return {detail::sorting::AnyColumn::of(sort_order), end - begin, begin, begin - range_begin};
  }

  void require_binned(char const* call) const {
    if (!is_binned_) detail::fail(call, {"the keys must be binned first, by create_permute_vector or rebin"});
  }

  void require_apart_from_tables(char const* call, auto const&... arguments) const {
    detail::require_apart(call, arguments..., detail::writes("the permute vector", order_),
                          detail::writes("the bins' tables", offsets_, counts_, positions_));
  }

  template <class Exec>
  void take_keys(char const* call, Exec const& exec, const_key_view_type keys, std::int64_t begin, std::int64_t end,
                 int bins) {
    detail::sorting::require_range(call, "keys", begin, end, keys.extent(0));
    if (end > INT_MAX || static_cast<std::uint64_t>(end) > std::numeric_limits<size_type>::max()) {
      detail::fail(call, {"the keys must end below 2^31, and within the size type, but they end at ", end});
    }
    if constexpr (std::is_same_v<BinSortOp, BinOp3D<KeyViewType>>) {
      if (keys.extent(1) < 3) detail::fail(call, {"BinOp3D needs keys with 3 columns, but they have ", keys.extent(1)});
    }
    if (bins < 1) detail::fail(call, {"the operator must have at least one bin, but has ", bins});
    require_apart_from_tables(call, detail::reads("keys", keys));
    is_binned_ = false;
    detail::reserve(call, "unfray::sort::bin_order", exec, order_, end - begin);
    detail::reserve(call, "unfray::sort::bin_offsets", exec, offsets_, bins);
    detail::reserve(call, "unfray::sort::bin_counts", exec, counts_, bins);
    detail::reserve(call, "unfray::sort::bin_positions", exec, positions_, std::int64_t{bins} + 1);
    keys_ = keys;
    range_begin = static_cast<int>(begin);
    range_end = static_cast<int>(end);
    sort_order = front(order_, end - begin);
    bin_offsets = front(offsets_, bins);
    bin_count_atomic = front(counts_, bins);
    bin_count_const = front(counts_, bins);
  }

  template <class Exec>
  void rebin_as(char const* name, Exec const& exec, const_key_view_type keys, std::int64_t begin, std::int64_t end,
                BinSortOp op) {
    namespace sorting = detail::sorting;
    detail::Region const region(name);
    int const bins = op.max_bins();
    take_keys(name, exec, keys, begin, end, bins);
    sorting::BinnedKeys<const_key_view_type, BinSortOp> const binned{keys, op, range_begin, range_end - range_begin};
    sorting::BinTables<size_type> const tables{order_.data(), offsets_.data(), counts_.data(), positions_.data(), bins};
    clamped_ = sorting::bin_keys(sorting::SortCall<Exec, memory_space>{name, exec, workspace_}, binned, tables,
                                 sort_within_bins);
    is_binned_ = true;
  }

  const_key_view_type keys_;
  /// The storage of the public Views, which may be shorter.
  offset_type order_;
  offset_type offsets_;
  Kokkos::View<int*, Space> counts_;
  Kokkos::View<std::int64_t*, memory_space> positions_;
  detail::sorting::SortWorkspace<memory_space> workspace_;
  std::int64_t clamped_ = 0;
  bool is_binned_ = false;
};

}  // namespace unfray
