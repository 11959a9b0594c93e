#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>
#include <unfray/core/overlap.hpp>
#include <unfray/sort/concepts.hpp>
#include <unfray/sort/detail/checks.hpp>
#include <unfray/sort/detail/find_order.hpp>
#include <unfray/sort/detail/permute.hpp>
#include <unfray/sort/direction.hpp>

// From a public call to the kernels: telling its arguments apart, checking them, and choosing a route by their types.
// The arguments are an order if any, Lists if any, the keys, and then further Views.
namespace unfray::detail::sorting {

template <class T>
concept GivenLists = is_lists<T> || std::same_as<T, Whole>;

/// Calls function(order, lists, keys, views...), with defaults for the order and the lists.
template <class Function, class First, class... Rest>
auto with_defaults(Function const& function, First const& first, Rest const&... rest) {
  if constexpr (AnyView<First> || is_lists<First> || sizeof...(Rest) == 0) {
    return sorting::with_defaults(function, ascending, first, rest...);
  } else if constexpr (GivenLists<std::tuple_element_t<0, std::tuple<Rest...>>>) {
    return function(first, rest...);
  } else {
    return function(first, Whole{}, rest...);
  }
}

/// The types of a call's arguments, told apart.
template <class GivenOrder, class GivenLists, class GivenKeys = void, class... Views>
struct Parsed {
  using Order = GivenOrder;
  using Lists = GivenLists;
  using Keys = GivenKeys;
  static constexpr std::size_t view_count = sizeof...(Views);
  template <class Exec>
  static constexpr bool are_values = (ValuesFor<Views, Exec> && ...);
  template <class Exec>
  static constexpr bool are_writable_indices = ((IndicesFor<Views, Exec> && WritableView<Views>) && ...);
};

struct Parse {
  template <class... Arguments>
  Parsed<Arguments...> operator()(Arguments const&... /*arguments*/) const {
    return {};
  }
};

template <class... Arguments>
using ParsedFrom = decltype(sorting::with_defaults(Parse{}, std::declval<Arguments const&>()...));

template <class Parsed, class Exec>
concept CanOrder = KeysFor<typename Parsed::Keys, Exec> && ReachableFrom<typename Parsed::Lists, Exec> &&
                   OrderOf<typename Parsed::Order, typename Parsed::Keys::non_const_value_type>;

template <class Parsed, class Exec>
concept CanSort = CanOrder<Parsed, Exec> && WritableView<typename Parsed::Keys> && Parsed::template are_values<Exec>;

/// Any order as a By whose fields can all be encoded, or else as a comparator.
template <class Key, class Order>
auto normal_order(Order const& order) {
  if constexpr (std::is_same_v<Order, Direction>) {
    return sorting::normal_order<Key>(order(Itself{}));
  } else if constexpr (ComparatorOf<Order, Key>) {  // NOLINT(bugprone-branch-clone): the types differ
    return order;
  } else if constexpr (!is_by<Order>) {
    return sorting::normal_order<Key>(ascending(order));
  } else if constexpr (Fields<Projected<decltype(order.projection), Key>>::are_encodable) {
    return order;
  } else {
    return CompareFields<decltype(order.projection)>{order};
  }
}

/// Whether the values are none, or one scalar for each key, and so can move with it.
template <class... Values>
inline constexpr bool can_ride_along = sizeof...(Values) == 0;
template <RankOneView Values>
inline constexpr bool can_ride_along<Values> =
    sizeof(typename Values::value_type) <= 8 &&
    alignof(typename Values::value_type) == sizeof(typename Values::value_type);

/// Numbers are sorted where they are. Where the values cannot ride along, an index does, and they follow it.
/// The keys then need no gather, which makes a sort with two Views of values 1.3 times as fast.
template <class Call, class Lists, class Keys, class... Values>
void sort_numbers(Call const& call, bool descends, Lists const& lists, ListTotals const& totals, Keys const& keys,
                  Values const&... values) {
  using Key = typename Keys::value_type;
  using Bits = UnsignedOfSize<sizeof(Key)>;
  constexpr bool stable = sizeof...(Values) > 0;
  SortBuffers<Bits, stable> buffers{Codec<Bits, stable>::template of<Key>(descends), {Column<Bits>::of(keys), {}}};
  if constexpr (can_ride_along<Values...>) {
    ((buffers.home.values = AnyColumn::of(values)), ...);
    SegmentSort(call, buffers, totals).run(lists);
  } else {
    static_assert(Lists::adjacent, "there is an index for each position that the lists span");
    Permutation const permutation = take_permutation<Lists>(call, totals);
    take_row_buffer(call, permutation.size, values...);
    buffers.home.values = permutation.sources.from(-permutation.first);
    SegmentSort sorter(call, buffers, totals);
    for_each_index("unfray::sort::identity", call.exec, permutation.size, WriteSeries{permutation.sources, 0, 1});
    sorter.run(lists);
    sorting::permute(call, permutation, values...);
  }
}

struct SortRecords {
  template <class Call, class Order, class Lists, class Keys, class... Values>
  void operator()(Call const& call, Order const& given_order, Lists const& lists, Keys const& keys,
                  Values const&... values) const {
    using Key = typename Keys::value_type;
    auto const order = sorting::normal_order<Key>(given_order);
    if constexpr (sizeof...(Values) > 0) require_lengths(call.name, "keys", keys.extent(0), {values.extent(0)...});
    require_apart(call.name, reads("lists", lists), writes("keys", keys), writes("values", values...));
    ListTotals const totals = checked_totals(call, lists, keys.extent(0));
    require_disjoint(call, lists, totals);
    if (totals.longest < 2) return;

    constexpr bool is_alone = !is_lists<Lists> && sizeof...(Values) == 0;
    constexpr bool is_comparator = !is_by<std::remove_const_t<decltype(order)>>;
    if constexpr (std::is_same_v<Order, Direction> && Encodable<Key> &&
                  (can_ride_along<Values...> || Lists::adjacent)) {
      sort_numbers(call, order.descends, lists, totals, keys, values...);
    } else if constexpr (is_alone && !is_comparator && can_ride_along<Keys>) {
      // Numbers that are sorted by a projection, such as their magnitude, need no gather: 1.4 times as fast.
      find_order(call, lists, totals, order, Column<Key const>::of(keys), AnyColumn::of(keys), true);
    } else if constexpr (is_alone && is_comparator) {
      require_weak_order(call, Column<Key>::of(keys), totals.longest, order);
      merge_sort(call, Column<Key>::of(keys), pack_lists(call, lists, totals), totals.longest, order);
    } else {
      Permutation const permutation = take_permutation<Lists>(call, totals);
      [[maybe_unused]] auto const packed =
          sorting::find_order(call, lists, totals, order, Column<Key const>::of(keys), permutation.sources);
      if constexpr (is_lists<Lists>) {
        for_each_key("unfray::sort::positions", call, lists, packed,
                     WritePermutation{permutation.sources, permutation});
      }
      sorting::permute(call, permutation, keys, values...);
    }
  }
};

struct Argsort {
  template <class Call, class Order, class Lists, class Keys>
  auto operator()(Call const& call, Order const& order, Lists const& lists, Keys const& keys) const {
    ListTotals const totals = checked_totals(call, lists, keys.extent(0));
    using Out = Array<std::int64_t, typename Call::Exec>;
    auto out = allocate<Out>(call.name, "unfray::sort::order", call.exec, totals.keys);
    write(call, order, lists, totals, keys, out);
    return out;
  }

  template <class Call, class Order, class Lists, class Keys, class Out>
  void operator()(Call const& call, Order const& order, Lists const& lists, Keys const& keys, Out const& out) const {
    require_apart(call.name, writes("out", out), reads("keys", keys), reads("lists", lists));
    ListTotals const totals = checked_totals(call, lists, keys.extent(0));
    if (static_cast<std::int64_t>(out.extent(0)) != totals.keys) {
      fail(call.name, {"out must have one entry for each key, but has ", out.extent(0), " for ", totals.keys});
    }
    constexpr auto greatest = static_cast<std::uint64_t>(std::numeric_limits<typename Out::value_type>::max());
    if (totals.longest > 0 && static_cast<std::uint64_t>(totals.longest - 1) > greatest) {
      fail(call.name, {"the type of out must hold index ", totals.longest - 1, ", but ends at ", greatest});
    }
    write(call, order, lists, totals, keys, out);
  }

  template <class Call, class Order, class Lists, class Keys, class Out>
  static void write(Call const& call, Order const& order, Lists const& lists, ListTotals const& totals,
                    Keys const& keys, Out const& out) {
    using Key = typename Keys::non_const_value_type;
    sorting::find_order(call, lists, totals, sorting::normal_order<Key>(order), Column<Key const>::of(keys),
                        AnyColumn::of(out));
  }
};

struct ApplyPermutation {
  template <class Call, class Lists, class Order, class... Views>
  void operator()(Call const& call, Direction /*unused*/, Lists const& lists, Order const& order,
                  Views const&... views) const {
    auto const size = static_cast<std::int64_t>(order.extent(0));
    require_apart(call.name, writes("values", views...), reads("order", order), reads("lists", lists));
    if constexpr (is_lists<Lists>) {
      ListTotals const totals = checked_totals(call, lists, int64_max);
      (require_reach(call.name, "values", views.extent(0), totals.check.reach), ...);
      if (size != totals.keys) {
        fail(call.name, {"order must have one entry for each row in the lists, but has ", size, " for ", totals.keys});
      }
      require_disjoint(call, lists, totals);
      PackedLists const packed = pack_lists(call, lists, totals);
      require_permutation(call, order, packed);
      Permutation const permutation = take_permutation<Lists>(call, totals);
      for_each_key("unfray::sort::positions", call, lists, packed, WritePermutation{AnyColumn::of(order), permutation});
      sorting::permute(call, permutation, views...);
    } else {
      require_lengths(call.name, "order", order.extent(0), {views.extent(0)...});
      require_permutation(call, order, {nullptr, 1, size});
      sorting::permute(call, {AnyColumn::of(order), size}, views...);
    }
  }
};

}  // namespace unfray::detail::sorting
