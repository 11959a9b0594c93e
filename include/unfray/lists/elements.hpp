#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>
#include <unfray/core/concepts.hpp>
#include <unfray/lists/detail/elements.hpp>

namespace unfray {

template <class T>
concept ElementFunction = !detail::ViewLike<T> && (std::is_invocable_v<T const&, std::int64_t> ||
                                                   std::is_invocable_v<T const&, std::int64_t, std::int64_t>);

/// The content of Lists: a rank-one View, or a function of (position) or of (list, position).
template <class T, class Exec>
concept ElementsFor = (RankOneView<T> && ReachableFrom<T, Exec>) || ElementFunction<T>;

/// A View of bool that says what to keep. A View of integers is never a mask, since it could as well hold ids.
template <class T, class Exec>
concept MaskFor = RankOneView<T> && std::same_as<typename T::non_const_value_type, bool> && ReachableFrom<T, Exec>;

}  // namespace unfray
