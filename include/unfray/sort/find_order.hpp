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

/// Gives the code of one field of the key at a position.
template <class Key, class Projection, std::size_t Field>
class FieldCodes {
  using Value = typename Fields<Projected<Projection, Key>>::template Type<Field>;
  using Bits = UnsignedOfSize<sizeof(Value)>;

 public:
  using Code = CodeFor<Bits>;

  FieldCodes(Items<Key const> keys, By<Projection> const& by)
      : keys_(keys), projection_(by.projection), codec_(Codec<Bits, true>::template of<Value>(by.descends)) {}

  KOKKOS_FORCEINLINE_FUNCTION Code operator()(std::int64_t position) const {
    return codec_.encode(Kokkos::bit_cast<Bits>(sorting::field<Field>(projection_(keys_[position]))));
  }

 private:
  Items<Key const> keys_;
  Projection projection_;
  Codec<Bits, true> codec_;
};

/// Writes the codes by which the next sort goes. The first sort starts the order, and the others follow it.
template <class Codes, class Bits, bool StartsOrder>
struct LoadCodes {
  Codes codes;
  Records<Bits, true> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t slot, std::int64_t start, std::int64_t index) const {
    if constexpr (StartsOrder) {
      to.values.store(slot, index);
    } else {
      index = static_cast<std::int64_t>(to.values.load(slot));
    }
    to.keys.store(slot, static_cast<Bits>(codes(start + index)));
  }
};

/// The task of short lists whose order is all that is wanted: the keys need no copy.
template <class Codes>
struct WriteIndexAtRank {
  using Code = typename Codes::Code;
  Codes codes;
  PackedOffsets offsets;
  AnyColumn order;

  template <int Size>
  struct Held {};

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION Code load(Held<Size>& /*held*/, int /*index*/, std::int64_t position) const {
    return codes(position);
  }

  template <int Size>
  KOKKOS_FORCEINLINE_FUNCTION void store(Held<Size> const& /*held*/, int /*index*/, Ranked const& key) const {
    order.store(offsets(key.list) + key.rank, key.index);
  }
};

/// One stable sort for each field, from the last to the first.
template <class Call, class Lists, class Key, class Projection>
void find_order(Call const& call, Packing<Call, Lists> const& packing, Census const& census, By<Projection> const& by,
                Items<Key const> keys, AnyColumn order) {
  using Tuple = Projected<Projection, Key>;
  using Bits = UnsignedOfSize<Fields<Tuple>::widest>;
  constexpr std::size_t last = field_count<Tuple> - 1;
  if constexpr (last == 0 && is_lists<Lists>) {
    if (census.longest <= Call::Tuning::short_list) {
      using Task = WriteIndexAtRank<FieldCodes<Key, Projection, 0>>;
      return rank_short_lists(call, Task{{keys, by}, packing.offsets(), order}, packing.lists());
    }
  }
  Job<Bits, true> job{};
  job.home = {Column<Bits>::at(call.workspace.items.template get<Bits>(call.name, call.exec, census.keys.value())),
              order};
  InPlaceSort<Call, Job<Bits, true>> in_place(call, job, census);
  auto const sort_by = [&](auto const& load) {
    packing.for_each_key("unfray::sort::load", load);
    in_place.run(packing.packed());
  };
  [&]<std::size_t... Round>(std::index_sequence<Round...>) {
    (sort_by(LoadCodes < FieldCodes<Key, Projection, last - Round>, Bits, Round == 0 > {{keys, by}, job.home}), ...);
  }(std::make_index_sequence<last + 1>{});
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
