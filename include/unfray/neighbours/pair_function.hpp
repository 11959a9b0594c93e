#pragma once

#include <concepts>
#include <type_traits>
#include <unfray/neighbours/detail/question.hpp>
#include <unfray/neighbours/neighbours.hpp>

namespace unfray {

/// Clang forms the parameter types of the overloads for tuples before it checks their constraints, and asks for this.
template <class T, int D, class Exec>
inline constexpr int detail::tuples::fixed_n_of<Neighbours<T, D, Exec>> = 0;

/// Elements for the particles and their neighbours alike, or per_slot of one for each.
template <class Elements, class Exec>
concept PairElementsFor = detail::tuples::SlotTraits<Elements>::template fits<Exec, 2>;

/// Takes a Separation, and two elements if the call has any, with or without a Context before them.
template <class F, class Pairs, class Elements>
concept PairFunction = FunctionObject<F> && requires { typename detail::particles::ResultOf<F, Pairs, Elements>; };

template <class F, class Pairs, class Elements>
concept PairPredicate =
    PairFunction<F, Pairs, Elements> && std::is_constructible_v<bool, detail::particles::ResultOf<F, Pairs, Elements>>;

/// The arguments `[elements,] f, [where(predicate)]`, with that many others after f.
template <class Asked, class Exec, class Pairs, int Extras = 0>
concept PairQuestion =
    PairElementsFor<typename Asked::Elements, Exec> &&
    PairFunction<typename Asked::F, Pairs, typename Asked::Elements> && (Asked::extra_count == Extras) &&
    (std::same_as<typename Asked::Filter, detail::tuples::Everywhere> ||
     PairPredicate<decltype(Asked::Filter::predicate), Pairs, typename Asked::Elements>);

template <class Exec, class Pairs, class... Arguments>
concept AsksPairs = PairQuestion<detail::particles::Question<Arguments...>, Exec, Pairs>;

}  // namespace unfray
