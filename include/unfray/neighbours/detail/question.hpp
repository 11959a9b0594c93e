#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <unfray/combinations/axes.hpp>
#include <unfray/combinations/where.hpp>

// The arguments of a consumer that follow its neighbours: [elements,] f, [a reducer or axes,] [where(predicate)].
namespace unfray::detail::particles {

/// Stands for the elements of a call whose functions take only a Separation.
struct NoElements {
  KOKKOS_FUNCTION char operator()(std::int64_t /*particle*/) const { return 0; }
};

/// A function takes the Separation, and then the elements of the particle and its neighbour if the call has any.
template <class Slots>
inline constexpr int argument_count = std::is_same_v<Slots, tuples::PerSlot<NoElements>> ? 1 : 3;

template <class Pair, class Slots>
struct PairArguments {
  template <int Number>
  using Element = std::conditional_t<Number == 0, Pair, typename Slots::template Element<(Number == 2 ? 1 : 0)>>;
};

template <class T>
inline constexpr bool is_where = false;
template <class Predicate>
inline constexpr bool is_where<tuples::Where<Predicate>> = true;

template <class T>
inline constexpr bool follows_function = is_where<T> || Kokkos::is_reducer_v<T> || Axis<T>;

template <class... Arguments>
struct Question {
  static constexpr int count = sizeof...(Arguments);
  template <int Number>
  using Nth = std::tuple_element_t<Number, std::tuple<Arguments..., tuples::Everywhere, tuples::Everywhere>>;
  static constexpr int function_at = count > 1 && !follows_function<Nth<1>> ? 1 : 0;
  static constexpr int filter_at = (is_where<Arguments> || ...) ? count - 1 : count;
  static constexpr int extra_count = filter_at - function_at - 1;

  using Elements = std::conditional_t<function_at == 1, std::decay_t<Nth<0>>, NoElements>;
  using F = Nth<function_at>;
  using Filter = Nth<filter_at>;
  template <int Number>
  using Extra = Nth<function_at + 1 + Number>;

  std::tuple<NoElements, Arguments const&..., tuples::Everywhere> all;

  explicit Question(Arguments const&... arguments) : all({}, arguments..., {}) {}

  auto const& elements() const { return std::get<function_at>(all); }
  auto const& f() const { return std::get<1 + function_at>(all); }
  auto const& filter() const { return std::get<1 + filter_at>(all); }

  template <int Number>
  auto const& extra() const {
    return std::get<2 + function_at + Number>(all);
  }
};

template <class F, class Pairs, class Elements, class Slots = tuples::SlotsOf<Elements>>
using ResultOf =
    std::remove_cvref_t<typename tuples::CallResult<F, PairArguments<typename Pairs::separation_type, Slots>,
                                                    tuples::Upto<argument_count<Slots>>>::Result::type>;

/// What the function of a call gives.
template <class Pairs, class... Arguments>
using ValueOf = ResultOf<typename Question<Arguments...>::F, Pairs, typename Question<Arguments...>::Elements>;

}  // namespace unfray::detail::particles
