#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <unfray/sort/in_place.hpp>
#include <unfray/sort/merge_sort.hpp>
#include <unfray/sort/order.hpp>
#include <unfray/sort/packing.hpp>

// The stable order of keys, which are only read: for each slot, the index within its list of the key that goes there.
namespace unfray::detail::sorting {

/// Writes the code of one field of each key. The last field starts the order, and the others follow it.
template <class Key, class Projection, std::size_t Field, class Bits>
struct LoadField {
  using Tuple = Projected<Projection, Key>;
  using Value = typename Fields<Tuple>::template Type<Field>;
  using ValueBits = UnsignedOfSize<sizeof(Value)>;

  Items<Key const> keys;
  Projection projection;
  Codec<ValueBits, true> codec;
  Records<Bits, true> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t slot, std::int64_t start, std::int64_t index) const {
    if constexpr (Field + 1 == field_count<Tuple>) {
      to.values.store(slot, index);
    } else {
      index = static_cast<std::int64_t>(to.values.load(slot));
    }
    Value const value = sorting::field<Field>(projection(keys[start + index]));
    to.keys.store(slot, static_cast<Bits>(codec.encode(Kokkos::bit_cast<ValueBits>(value))));
  }
};

/// One stable sort for each field, from the last to the first.
template <class Call, class Lists, class Key, class Projection>
void find_order(Call const& call, Packing<Call, Lists> const& packing, Census const& census, By<Projection> const& by,
                Items<Key const> keys, AnyColumn order) {
  using Tuple = Projected<Projection, Key>;
  using Bits = UnsignedOfSize<Fields<Tuple>::widest>;
  Job<Bits, true> job{};
  job.home = {Column<Bits>::at(call.workspace.items.template get<Bits>(call.name, call.exec, census.keys.value())),
              order};
  InPlaceSort<Call, Job<Bits, true>> in_place(call, job, census);

  auto const sort_by = [&]<std::size_t Field>(std::integral_constant<std::size_t, Field>) {
    using Load = LoadField<Key, Projection, Field, Bits>;
    auto const codec = Codec<typename Load::ValueBits, true>::template of<typename Load::Value>(by.descends);
    packing.for_each_key("unfray::sort::load", Load{keys, by.projection, codec, job.home});
    in_place.run(packing.packed());
  };
  [&]<std::size_t... FromLast>(std::index_sequence<FromLast...>) {
    (sort_by(std::integral_constant<std::size_t, field_count<Tuple> - 1 - FromLast>{}), ...);
  }(std::make_index_sequence<field_count<Tuple>>{});
}

template <class Key>
struct Indexed {
  Key key;
  std::int64_t index;
};

template <class Less>
struct CompareIndexed {
  Less less;

  template <class Key>
  KOKKOS_FUNCTION bool operator()(Indexed<Key> const& a, Indexed<Key> const& b) const {
    return less(a.key, b.key);
  }
};

template <class Key>
struct LoadIndexed {
  Items<Key const> keys;
  Indexed<Key>* items;

  KOKKOS_FUNCTION void operator()(std::int64_t slot, std::int64_t start, std::int64_t index) const {
    items[slot] = {keys[start + index], index};
  }
};

template <class Key>
struct StoreIndices {
  Indexed<Key> const* items;
  AnyColumn order;

  KOKKOS_FUNCTION void operator()(std::int64_t slot) const { order.store(slot, items[slot].index); }
};

/// Each key travels with its index, so that a comparison never waits for a random read.
template <class Call, class Lists, class Key, class Less>
void find_order(Call const& call, Packing<Call, Lists> const& packing, Census const& census, Less const& less,
                Items<Key const> keys, AnyColumn order) {
  std::int64_t const size = census.keys.value();
  auto* const items = call.workspace.items.template get<Indexed<Key>>(call.name, call.exec, size);
  MergeSort<Call, Indexed<Key>> const merge_sort(call, size);
  packing.for_each_key("unfray::sort::load", LoadIndexed<Key>{keys, items});
  merge_sort.run({items}, packing.offsets(), census.longest, CompareIndexed<Less>{less});
  for_each_index("unfray::sort::store_order", call.exec, size, StoreIndices<Key>{items, order});
}

}  // namespace unfray::detail::sorting
