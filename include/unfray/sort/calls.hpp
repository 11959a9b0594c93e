#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <unfray/sort/find_order.hpp>
#include <unfray/sort/permute.hpp>

// Each public call, once its arguments are told apart: its checks, and the route that its types take.
namespace unfray::detail::sorting {

/// Room for `size` indices below `size`, in the narrower of two widths that holds them.
inline AnyColumn take_indices(Arena& arena, std::int64_t size) {
  int const width = size <= std::int64_t{1} << 32 ? 4 : 8;
  return {static_cast<char*>(arena.take_bytes(size, width)), width, width};
}

struct WriteIdentity {
  AnyColumn order;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { order.store(index, index); }
};

/// Turns an order by slot into one by position, counted from `first`.
struct UnpackOrder {
  AnyColumn by_slot;
  AnyColumn by_position;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t slot, std::int64_t start, std::int64_t index) const {
    by_position.store(start - first + index, start - first + by_slot.load(slot));
  }
};

template <class... Values>
inline constexpr bool rides_along = sizeof...(Values) == 0;

template <class Values>
inline constexpr bool rides_along<Values> = Values::rank() == 1 && fits_a_word<typename Values::value_type>;

/// Numbers are sorted where they are. One small value rides along; otherwise an index does, and the values follow it.
template <class Call, class Lists, class Keys, class... Values>
void sort_numbers(Call const& call, bool descends, Lists const& lists, Census const& census, Keys const& keys,
                  Values const&... values) {
  using Key = typename Keys::value_type;
  using Bits = UnsignedOfSize<sizeof(Key)>;
  using ThisJob = Job<Bits, (sizeof...(Values) > 0)>;
  ThisJob job{Codec<Bits, ThisJob::stable>::template of<Key>(descends), {}, {}};
  job.home.keys = Column<Bits>::at(keys.data(), static_cast<std::int64_t>(keys.stride(0)));
  if constexpr (rides_along<Values...>) {
    ((job.home.values = AnyColumn::of(values)), ...);
    InPlaceSort<Call, ThisJob>(call, job, census).run(lists);
  } else {
    Range const range = census.range();
    AnyColumn order;
    call.workspace.orders.divide(call.name, call.exec,
                                 [&](Arena& arena) { order = take_indices(arena, range.size()); });
    permutation_buffer(call, range.size(), {Rows::of(values)...});
    // Only positions within the range are ever used.
    job.home.values = order.from(-range.first);
    InPlaceSort<Call, ThisJob> in_place(call, job, census);
    for_each_index("unfray::sort::identity", call.exec, range.size(), WriteIdentity{order});
    in_place.run(lists);
    sorting::permute(call, {order, range.size(), range.first, range.first}, values...);
  }
}

template <class Codes>
struct StoreCodes {
  Codes codes;
  Column<typename Codes::Bits> to;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    to.store(index, static_cast<typename Codes::Bits>(codes(index)));
  }
};

/// A key that fits a word rides along with the codes of its projection, and so needs no gather.
template <class Call, class Projection, class Keys>
void sort_beside_codes(Call const& call, By<Projection> const& by, Census const& census, Keys const& keys) {
  using Key = typename Keys::value_type;
  using Tuple = Projected<Projection, Key>;
  auto const job = job_for_codes<Tuple>(call, census, AnyColumn::of(keys));
  InPlaceSort in_place(call, job, census);
  sorting::for_each_word<field_count<Tuple>>(Items<Key const>::of(keys), by, [&]<class Codes>(Codes const& codes) {
    for_each_index("unfray::sort::load", call.exec, census.longest, StoreCodes<Codes>{codes, job.home.keys});
    in_place.run(Whole{});
  });
}

/// Finds the order first, and then moves keys and values alike.
template <class Call, class Order, class Lists, class Keys, class... Values>
void sort_through_order(Call const& call, Order const& order, Lists const& lists, Census const& census,
                        Keys const& keys, Values const&... values) {
  constexpr bool is_whole = std::is_same_v<Lists, Whole>;
  Range const range = census.range();
  UnpackOrder orders{{}, {}, range.first};
  call.workspace.orders.divide(call.name, call.exec, [&](Arena& arena) {
    orders.by_slot = take_indices(arena, census.keys.value());
    orders.by_position = is_whole ? orders.by_slot : take_indices(arena, range.size());
  });
  Packing<Call, Lists> const packing(call, lists, census);
  sorting::find_order(call, packing, census, order, Items<typename Keys::const_value_type>::of(keys), orders.by_slot);
  if constexpr (!is_whole) {
    for_each_index("unfray::sort::identity", call.exec, range.size(), WriteIdentity{orders.by_position});
    packing.for_each_key("unfray::sort::unpack", orders);
  }
  sorting::permute(call, {orders.by_position, range.size(), range.first, range.first}, keys, values...);
}

template <class Lists, class... Views>
void require_apart([[maybe_unused]] char const* call, [[maybe_unused]] Lists const& lists,
                   [[maybe_unused]] Views const&... written) {
  if constexpr (is_lists<Lists>) {
    if ((lists.bounds().overlaps(written) || ...))
      fail(call, {"the Views that are written must not overlap those of the lists"});
  }
}

template <class Call, class Order, class Lists, class Keys, class... Values>
void sort_records(Call const& call, Order const& given_order, Lists const& lists, Keys const& keys,
                  Values const&... values) {
  using Key = typename Keys::value_type;
  auto const order = sorting::normal_order<Key>(given_order);
  if constexpr (sizeof...(Values) > 0) require_matching(call.name, "keys", Rows::of(keys), {Rows::of(values)...});
  require_apart(call.name, lists, keys, values...);
  Census const census = take_census(call, lists, keys.extent(0));
  require_disjoint(call, lists, census);
  if (census.longest < 2) return;

  constexpr bool is_projection = is_by<std::remove_const_t<decltype(order)>>;
  constexpr bool is_alone = std::is_same_v<Lists, Whole> && sizeof...(Values) == 0;
  if constexpr (std::is_same_v<Order, Direction> && Encodable<Key>) {
    sort_numbers(call, order.descends, lists, census, keys, values...);
  } else if constexpr (is_alone && is_projection && fits_a_word<Key>) {
    sort_beside_codes(call, order, census, keys);
  } else if constexpr (is_alone && !is_projection) {
    MergeSort<Call, Key>(call, census.longest)
        .run(Items<Key>::of(keys), {nullptr, 1, census.longest}, census.longest, order);
  } else {
    sort_through_order(call, order, lists, census, keys, values...);
  }
}

template <class Call, class Order, class Lists, class Keys, class Out>
void argsort_checked(Call const& call, Order const& order, Lists const& lists, Census const& census, Keys const& keys,
                     Out const& out) {
  using Key = typename Keys::non_const_value_type;
  sorting::find_order(call, Packing<Call, Lists>(call, lists, census), census, sorting::normal_order<Key>(order),
                      Items<Key const>::of(keys), AnyColumn::of(out));
}

template <class Call, class Order, class Lists, class Keys>
auto argsort_keys(Call const& call, Order const& order, Lists const& lists, Keys const& keys) {
  Census const census = take_census(call, lists, keys.extent(0));
  using Out = Array<std::int64_t, typename Call::Exec>;
  auto out = allocate<Out>(call.name, "unfray::sort::order", call.exec, census.keys.value());
  argsort_checked(call, order, lists, census, keys, out);
  return out;
}

template <class Call, class Order, class Lists, class Keys, class Out>
void argsort_keys(Call const& call, Order const& order, Lists const& lists, Keys const& keys, Out const& out) {
  Census const census = take_census(call, lists, keys.extent(0));
  if (static_cast<std::int64_t>(out.extent(0)) != census.keys.value()) {
    fail(call.name, {"out must have one entry for each key, but has ", out.extent(0), " for ", census.keys.value()});
  }
  constexpr auto greatest = static_cast<std::uint64_t>(std::numeric_limits<typename Out::value_type>::max());
  if (census.longest > 0 && static_cast<std::uint64_t>(census.longest - 1) > greatest) {
    fail(call.name, {"the type of out must hold index ", census.longest - 1, ", but ends at ", greatest});
  }
  if (Rows::of(out).overlaps(Rows::of(keys))) fail(call.name, {"out must not overlap keys, but it does"});
  require_apart(call.name, lists, out);
  argsort_checked(call, order, lists, census, keys, out);
}

struct FirstIndex {
  std::int64_t index = int64_max;

  KOKKOS_FUNCTION FirstIndex& operator+=(FirstIndex other) {
    index = Kokkos::min(index, other.index);
    return *this;
  }
};

template <class Index>
struct FindStrayIndex {
  Items<Index const> order;
  std::uint64_t size;

  KOKKOS_FUNCTION void operator()(std::int64_t index, FirstIndex& first) const {
    first += {static_cast<std::uint64_t>(order[index]) < size ? int64_max : index};
  }
};

template <class Call, class Order, class... Views>
void permute_checked(Call const& call, Order const& order, Views const&... views) {
  using Index = typename Order::non_const_value_type;
  auto const size = static_cast<std::int64_t>(order.extent(0));
  require_matching(call.name, "order", Rows::of(order), {Rows::of(views)...});
  FindStrayIndex<Index> const find{Items<Index const>::of(order), order.extent(0)};
  std::int64_t const stray = reduce_indices<FirstIndex>("unfray::sort::check_order", call.exec, size, find).index;
  if (stray != int64_max) {
    fail(call.name, {"order must hold indices from 0 to ", size - 1, ", but order(", stray, ") is ",
                     read_on_host(call.exec, order, stray)});
  }
  sorting::permute(call, {AnyColumn::of(order), size}, views...);
}

}  // namespace unfray::detail::sorting
