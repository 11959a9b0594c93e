#pragma once

#include <type_traits>
#include <unfray/combinations/detail/sets.hpp>
#include <unfray/combinations/per_slot.hpp>
#include <unfray/core/concepts.hpp>

// The concepts of a consumer's arguments.
namespace unfray {
namespace detail::tuples {

template <class F, class Groups, class Elements>
using ResultOf = std::remove_cvref_t<typename CallResult<F, SlotsOf<Elements>, Upto<fixed_n_of<Groups>>>::Result::type>;

/// Extremes, BestTuples or RankedTuples of what `F` gives.
template <template <class, class> class Best, class Exec, class Groups, class Elements, class F>
using BestOf = Best<ResultOf<F, Groups, Elements>, typename Exec::memory_space>;

}  // namespace detail::tuples

/// A set of tuples that was planned on this type of execution space, a Selection that knows its n, or Lists, as tuples
/// of one.
template <class T, class Exec>
concept TuplesFor = detail::tuples::is_tuples_for<T, Exec>;

/// Such a set with n fixed at compile time, as every call that takes a function needs.
template <class T, class Exec>
concept FixedTuplesFor = TuplesFor<T, Exec> && (detail::tuples::fixed_n_of<T> > 0);

/// Such a set, or per_element of one.
template <class T, class Exec>
concept TupleGroupsFor = detail::tuples::is_groups_for<T, Exec> && (detail::tuples::fixed_n_of<T> > 0);

/// Elements for every slot of the tuples, or per_slot with one entry a slot.
template <class T, class Exec, class Groups>
concept SlotElementsFor = detail::tuples::SlotTraits<T>::template fits<Exec, detail::tuples::fixed_n_of<Groups>>;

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
