#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <unfray/sort/detail/fields.hpp>
#include <unfray/sort/detail/merge_sort.hpp>
#include <unfray/sort/detail/segment_sort.hpp>

// The stable order of keys, which are only read: for each packed position, the index within its list of the key that
// goes there.
namespace unfray::detail::sorting {

/// Gives the fields [First, End) of the key at a position, side by side in one code.
template <class Key, class Projection, std::size_t First, std::size_t End>
struct FieldCodes {
  using Tuple = Projected<Projection, Key>;
  using Bits = UnsignedOfSize<Fields<Tuple>::bytes>;
  using Code = CodeFor<Bits>;
  static constexpr bool sorts_first = End == field_count<Tuple>;
  Column<Key const> keys;
  By<Projection> by;

  KOKKOS_FORCEINLINE_FUNCTION Code operator()(std::int64_t position) const {
    Tuple const& tuple = by.projection(keys[position]);
    // The Codec itself puts a lone NaN last.
    return field_count<Tuple> > 1 && Fields<Tuple>::has_nan(tuple) ? ~Code{0} : append<First>(0, tuple);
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

/// Calls `function` with the FieldCodes of the fields before End, as many at a time as fit a code, from the last
/// to the first.
template <std::size_t End, class Key, class Projection, class Function>
void for_each_code(Column<Key const> keys, By<Projection> const& by, Function const& function) {
  constexpr std::size_t first = Fields<Projected<Projection, Key>>::first_in_code(End);
  function(FieldCodes<Key, Projection, first, End>{keys, by});
  if constexpr (first > 0) sorting::for_each_code<first>(keys, by, function);
}

/// Writes the codes by which the next sort goes. The first sort starts the order, and the others follow it.
template <class Codes>
struct LoadCodes {
  Codes codes;
  Records<typename Codes::Bits, true> to;
  bool keys_ride;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t packed, std::int64_t start, std::int64_t index) const {
    if (!keys_ride && Codes::sorts_first) to.values.store(packed, index);
    if (!keys_ride && !Codes::sorts_first) index = static_cast<std::int64_t>(to.values.load(packed));
    to.keys.store(packed, codes(start + index));
  }
};

/// The Items of an argsort in which all lists are short, as in collider events. The keys then need no copy, which makes
/// it 1.5 times as fast.
template <class Codes>
struct IndicesOfKeys {
  using Code = typename Codes::Code;
  using Item = int;
  Codes codes;
  PackedLists packed;
  AnyColumn order;

  KOKKOS_FUNCTION std::int64_t first_output(std::int64_t list, std::int64_t /*start*/) const { return packed(list); }
  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t output, int index) const { order.store(output, index); }
  KOKKOS_FORCEINLINE_FUNCTION Code load(std::int64_t position, int index, int& item) const {
    item = index;
    return codes(position);
  }
};

/// One stable sort for each code that the fields fill. Gives the packed lists by which the order is laid out.
/// Where `keys_ride`, `order` is the keys themselves, which ride along with their codes in place of indices.
template <class Call, class Lists, class Key, class Projection>
PackedLists find_order(Call const& call, Lists const& lists, ListTotals const& totals, By<Projection> const& by,
                       Column<Key const> keys, AnyColumn order, bool keys_ride = false) {
  using Tuple = Projected<Projection, Key>;
  PackedLists const packed = pack_lists(call, lists, totals);
  if constexpr (Fields<Tuple>::bytes <= 8 && is_lists<Lists>) {
    using Items = IndicesOfKeys<FieldCodes<Key, Projection, 0, field_count<Tuple>>>;
    if (totals.long_lists == 0) {
      sort_short_lists(call, Items{{keys, by}, packed, order}, lists, totals.short_limit);
      return packed;
    }
  }
  using Bits = UnsignedOfSize<Fields<Tuple>::bytes>;
  Bits* const copies = call.workspace.keys.template get<Bits>(call.name, call.exec, packed.items);
  SortBuffers<Bits, true> const buffers{{}, {{copies}, order}};
  SegmentSort sorter(call, buffers, totals);
  sorting::for_each_code<field_count<Tuple>>(keys, by, [&]<class Codes>(Codes const& codes) {
    for_each_key("unfray::sort::load", call, lists, packed, LoadCodes<Codes>{codes, buffers.home, keys_ride});
    if constexpr (is_lists<Lists>) sorter.run(packed);
    if constexpr (!is_lists<Lists>) sorter.run(lists);
  });
  return packed;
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

/// Pairs each key with its index, and once they are sorted writes the indices as the order.
template <class Key>
struct IndexedKeys {
  Column<Key const> keys;
  Column<Indexed<Key>> items;
  AnyColumn order;

  KOKKOS_FUNCTION void operator()(std::int64_t packed, std::int64_t start, std::int64_t index) const {
    items[packed] = {keys[start + index], index};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t packed) const { order.store(packed, items[packed].index); }
};

/// Each key travels with its index, so that a comparison never waits for a random read.
template <class Call, class Lists, class Key, class Less>
PackedLists find_order(Call const& call, Lists const& lists, ListTotals const& totals, Less const& less,
                       Column<Key const> keys, AnyColumn order) {
  PackedLists const packed = pack_lists(call, lists, totals);
  Column<Indexed<Key>> const items{call.workspace.keys.template get<Indexed<Key>>(call.name, call.exec, packed.items)};
  for_each_key("unfray::sort::load", call, lists, packed, IndexedKeys<Key>{keys, items, order});
  require_weak_order(call, items, packed.items, CompareIndexed<Less>{less});
  merge_sort(call, items, packed, totals.longest, CompareIndexed<Less>{less});
  for_each_index("unfray::sort::store_order", call.exec, packed.items, IndexedKeys<Key>{keys, items, order});
  return packed;
}

}  // namespace unfray::detail::sorting
