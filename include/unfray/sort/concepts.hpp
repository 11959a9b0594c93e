#pragma once

#include <type_traits>
#include <unfray/core/concepts.hpp>

// What the sorts ask of their Views.
namespace unfray {

/// A View whose rows can be moved as bytes.
template <class T, class Exec>
concept ValuesFor = WritableView<T> && (T::rank() > 0) && ReachableFrom<T, Exec> &&
                    std::is_trivially_destructible_v<typename T::value_type>;

/// A Kokkos::Experimental::DynamicView of such values. It is known by its members, which saves its header.
template <class T, class Exec>
concept DynamicValuesFor = requires(T values) {
  values.chunk_size();
  values(0) = values(0);
} && ReachableFrom<T, Exec> && std::is_trivially_destructible_v<typename T::value_type>;

template <class T, class Exec>
concept BinValuesFor = ValuesFor<T, Exec> || DynamicValuesFor<T, Exec>;

template <class T, class Out>
concept RowsLike = AnyView<T> && (T::rank() == Out::rank()) &&
                   std::is_same_v<typename T::non_const_value_type, typename Out::value_type>;

template <class T, class Exec>
concept KeysFor = RankOneView<T> && ReachableFrom<T, Exec> && std::is_trivially_destructible_v<typename T::value_type>;

template <class T, class Exec>
concept IndicesFor = IntegerView<T> && ReachableFrom<T, Exec> && (sizeof(typename T::value_type) <= 8);

/// Kokkos Kernels' CrsMatrix, or anything with the same members.
template <class T, class Exec>
concept CrsMatrixFor = IndicesFor<decltype(T::graph.row_map), Exec> && IndicesFor<decltype(T::graph.entries), Exec> &&
                       WritableView<decltype(T::graph.entries)> && ValuesFor<decltype(T::values), Exec>;

}  // namespace unfray
