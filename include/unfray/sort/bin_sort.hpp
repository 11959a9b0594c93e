#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <cstdint>
#include <type_traits>
#include <unfray/lists/lists.hpp>
#include <unfray/sort/bin_ops.hpp>
#include <unfray/sort/concepts.hpp>
#include <unfray/sort/detail/bin_state.hpp>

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

  // Kokkos::BinSort has these members, and programs read them.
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
    take_keys("unfray::BinSort", exec, keys, {begin, end}, op);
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
    bool const is_first = !state_.is_binned;
    rebin_as("unfray::BinSort::create_permute_vector", exec, keys_, {range_begin, range_end}, bin_op);
    // Most programs bin only once, and the buffers of `sort` can then take this memory's place.
    if (is_first) state_.workspace = {};
  }

  void create_permute_vector() {
    detail::sorting::on_default_instance<exec_space>([&](auto const& exec) { this->create_permute_vector(exec); });
  }

  /// Bins other keys, or by another operator. It allocates only for more keys or more bins than an earlier rebin had.
  template <ExecutionSpace Exec>
    requires ReachableFrom<Space, Exec> && ReachableFrom<KeyViewType, Exec>
  void rebin(Exec const& exec, const_key_view_type keys, std::int64_t begin, std::int64_t end, BinSortOp op) {
    rebin_as("unfray::BinSort::rebin", exec, keys, {begin, end}, op);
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
    sorting::Permutation const moves = state_.moves_of(name, {begin, end}, values.extent(0));
    state_.require_apart_from(name, detail::writes("values", values));
    // A buffer of its own lets several instances reorder their arrays at once.
    sorting::SortWorkspace<typename Exec::memory_space> workspace;
    sorting::permute(sorting::SortCall<Exec>{name, exec, workspace}, moves, values);
  }

  /// Reorders the rows that the binned keys have, or all rows if there is just one for each of those keys.
  template <ExecutionSpace Exec, BinValuesFor<Exec> Values>
  void sort(Exec const& exec, Values const& values) const {
    detail::Range const rows = state_.rows_in(values.extent(0));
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
    if (values.extent(0) > 0) state_.sort_into(name, exec, out, values);
  }

  KOKKOS_FUNCTION offset_type get_permute_vector() const { return sort_order; }
  KOKKOS_FUNCTION offset_type get_bin_offsets() const { return bin_offsets; }
  KOKKOS_FUNCTION bin_count_type get_bin_count() const { return bin_count_const; }

  /// How many keys lay outside the operator's range, or were NaN, when they were last binned.
  std::int64_t clamped_count() const { return state_.clamped; }

  /// One list for each bin, of positions in arrays that `sort` has reordered.
  OffsetLists<memory_space> lists() const {
    state_.require_binned("unfray::BinSort::lists");
    return OffsetLists<memory_space>(detail::sorting::first_entries(state_.positions, state_.bins + 1U));
  }

 private:
  void take_keys(char const* call, auto const& exec, const_key_view_type keys, detail::Range rows, BinSortOp& op) {
    using detail::sorting::first_entries;
    state_.prepare(call, exec, keys, rows, op);
    keys_ = keys;
    range_begin = static_cast<int>(rows.first);
    range_end = static_cast<int>(rows.last);
    sort_order = first_entries(state_.order, rows.size());
    bin_offsets = first_entries(state_.offsets, state_.bins);
    bin_count_atomic = first_entries(state_.counts, state_.bins);
    bin_count_const = first_entries(state_.counts, state_.bins);
  }

  void rebin_as(char const* call, auto const& exec, const_key_view_type keys, detail::Range rows, BinSortOp op) {
    detail::Region const region(call);
    take_keys(call, exec, keys, rows, op);
    state_.bin(call, exec, keys, op, sort_within_bins);
  }

  const_key_view_type keys_;
  detail::sorting::BinState<Space, size_type> state_;
};

}  // namespace unfray
