#pragma once

#include <Kokkos_Core.hpp>
#include <concepts>
#include <type_traits>

// Public calls state their demands with these, so that a wrong argument is one error that names the demand.
namespace unfray {

template <class T>
concept ExecutionSpace = Kokkos::is_execution_space_v<T>;

template <class T>
concept AnyView = Kokkos::is_view_v<T>;

template <class T>
concept RankOneView = AnyView<T> && (T::rank() == 1);

template <class T>
concept WritableView = AnyView<T> && !std::is_const_v<typename T::value_type>;

template <class T>
concept Integer = std::integral<T> && !std::same_as<std::remove_cv_t<T>, bool>;

template <class T>
concept IntegerView = RankOneView<T> && Integer<typename T::non_const_value_type>;

/// Kernels on `Exec` can read T, which is a View or anything else that names a memory_space.
template <class T, class Exec>
concept ReachableFrom = bool(Kokkos::SpaceAccessibility<Exec, typename T::memory_space>::accessible);

}  // namespace unfray
