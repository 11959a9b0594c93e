#pragma once

#include <type_traits>
#include <unfray/combinations/per_slot.hpp>
#include <unfray/core/concepts.hpp>

namespace unfray {
namespace detail::tuples {

template <class F, class Groups, class Elements>
using ResultOf = std::remove_cvref_t<typename CallResult<F, SlotsOf<Elements>, Upto<fixed_n_of<Groups>>>::Result::type>;

}  // namespace detail::tuples

/// A lambda or a struct. A View can be called too, as can Kokkos's other arrays, but it would take an element for an
/// index.
template <class F>
concept FunctionObject = std::is_object_v<F> && !detail::ViewLike<F>;

/// Takes one element a slot, with or without a Context before them.
template <class F, class Groups, class Elements>
concept TupleFunction = FunctionObject<F> && requires { typename detail::tuples::ResultOf<F, Groups, Elements>; };

/// It may be left out only for elements of bool.
template <class F, class Groups, class Elements>
concept TuplePredicate = TupleFunction<F, Groups, Elements> &&
                         std::is_constructible_v<bool, detail::tuples::ResultOf<F, Groups, Elements>> &&
                         (!std::is_base_of_v<detail::tuples::Itself, F> ||
                          std::is_same_v<detail::tuples::ResultOf<F, Groups, Elements>, bool>);

/// A rank-one View that kernels on `Exec` can write a Value into.
template <class T, class Exec, class Value>
concept ValuesOutputFor = RankOneView<T> && WritableView<T> && ReachableFrom<T, Exec> &&
                          std::is_constructible_v<typename T::value_type, Value>;

}  // namespace unfray
