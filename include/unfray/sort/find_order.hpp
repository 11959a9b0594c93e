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

/// Gives the codes of the fields [First, End) of the key at a position, side by side in one word.
template <class Key, class Projection, std::size_t First, std::size_t End>
struct FieldCodes {
  using Tuple = Projected<Projection, Key>;
  using Bits = UnsignedOfSize<Fields<Tuple>::bytes>;
  using Code = CodeFor<Bits>;
  static constexpr bool sorts_first = End == field_count<Tuple>;
  Items<Key const> keys;
  By<Projection> by;

  KOKKOS_FORCEINLINE_FUNCTION Code operator()(std::int64_t position) const {
    return append<First>(0, by.projection(keys[position]));
  }

  template <std::size_t Field>
  KOKKOS_FORCEINLINE_FUNCTION Code append(Code code, Tuple const& tuple) const {
    using Value = typename Fields<Tuple>::template Type<Field>;
    using ValueBits = UnsignedOfSize<sizeof(Value)>;
    if constexpr (Field > First) code <<= 8 * sizeof(Value);
    code |= Codec<ValueBits, true>::template of<Value>(by.descends)
                .encode(Kokkos::bit_cast<ValueBits>(sorting::field<Field>(tuple)));
    if constexpr (Field + 1 < End) return append<Field + 1>(code, tuple);
    return code;
  }
};

/// Writes the codes by which the next sort goes. The first sort starts the order, and the others follow it.
template <class Codes>
struct LoadCodes {
  Codes codes;
  Records<typename Codes::Bits, true> to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t slot, std::int64_t start, std::int64_t index) const {
    if constexpr (Codes::sorts_first) {
      to.values.store(slot, index);
    } else {
      index = static_cast<std::int64_t>(to.values.load(slot));
    }
    to.keys.store(slot, static_cast<typename Codes::Bits>(codes(start + index)));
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

/// Calls `function` with the FieldCodes for each word of the fields before End, from the last word to the first.
template <std::size_t End, class Key, class Projection, class Function>
void for_each_word(Items<Key const> keys, By<Projection> const& by, Function const& function) {
  constexpr std::size_t first = Fields<Projected<Projection, Key>>::first_in_word(End);
  function(FieldCodes<Key, Projection, first, End>{keys, by});
  if constexpr (first > 0) sorting::for_each_word<first>(keys, by, function);
}

/// A stable sort of `values` by a word of codes, for which it takes room.
template <class Tuple, class Call, class Bits = UnsignedOfSize<Fields<Tuple>::bytes>>
Job<Bits, true> job_for_codes(Call const& call, Census const& census, AnyColumn values) {
  Bits* const codes = call.workspace.items.template get<Bits>(call.name, call.exec, census.keys.value());
  return {{}, {Column<Bits>::at(codes), values}, {}};
}

/// One stable sort for each word of fields.
template <class Call, class Lists, class Key, class Projection>
void find_order(Call const& call, Packing<Call, Lists> const& packing, Census const& census, By<Projection> const& by,
                Items<Key const> keys, AnyColumn order) {
  using Tuple = Projected<Projection, Key>;
  if constexpr (Fields<Tuple>::bytes <= 8 && is_lists<Lists>) {
    if (census.longest <= Call::Tuning::short_list) {
      using Task = WriteIndexAtRank<FieldCodes<Key, Projection, 0, field_count<Tuple>>>;
      return rank_short_lists(call, Task{{keys, by}, packing.offsets(), order}, packing.lists());
    }
  }
  auto const job = job_for_codes<Tuple>(call, census, order);
  InPlaceSort in_place(call, job, census);
  sorting::for_each_word<field_count<Tuple>>(keys, by, [&]<class Codes>(Codes const& codes) {
    packing.for_each_key("unfray::sort::load", LoadCodes<Codes>{codes, job.home});
    in_place.run(packing.packed());
  });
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
