#pragma once

#include <concepts>
#include <unfray/combinations/tuple_function.hpp>

namespace unfray {

/// Leaves out the tuples for which the predicate is false. The consumer's function is not called for them.
template <FunctionObject Predicate>
detail::tuples::Where<Predicate> where(Predicate const& predicate) {
  return {{}, predicate};
}

/// The result of where(predicate), or the default that keeps every tuple.
template <class T, class Groups, class Elements>
concept TupleFilter =
    std::same_as<T, detail::tuples::Everywhere> || TuplePredicate<decltype(T::predicate), Groups, Elements>;

}  // namespace unfray
