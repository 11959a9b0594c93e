#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <optional>
#include <unfray/mpi/detail/cuts.hpp>
#include <unfray/mpi/detail/merge.hpp>
#include <unfray/sort/detail/calls.hpp>

// Each rank sorts its keys, the ranks find the cuts and exchange the pieces, and each puts what it got in order.
namespace unfray::detail::collective {

/// One round of a CutSearch. codes(position) rises along `order`, or along the keys themselves where that is null.
template <class Codes>
struct FindDigits {
  Codes codes;
  sorting::AnyColumn order;
  std::int64_t* table;
  int shift;

  KOKKOS_FUNCTION void operator()(std::int64_t entry) const {
    std::int64_t* const row = table + entry / (CutSearch::digits - 1) * CutSearch::row_size;
    auto const digit = static_cast<unsigned>(entry % (CutSearch::digits - 1) + 1);
    row[digit] = sorting::first_not_below({row[0], row[CutSearch::digits]}, [&](std::int64_t place) {
      std::int64_t const position = order.data == nullptr ? place : static_cast<std::int64_t>(order.load(place));
      return (codes(position) >> shift) % CutSearch::digits < digit;
    });
  }
};

template <class Exec, class Codes>
void add_code(Call<Exec> const& call, CutSearch& search, Codes const& codes, sorting::AnyColumn order) {
  using Memory = typename Exec::memory_space;
  std::int64_t const borders = call.ranks.size - 1;
  std::int64_t* const table = call.table(borders * CutSearch::row_size);
  search.add_code(8 * sizeof(typename Codes::Bits), [=, &call](std::span<std::int64_t> on_host, int shift) {
    copy_from_host<Memory>(call.exec, table, on_host.data(), std::ssize(on_host));
    for_each_index("unfray::mpi::find_digits", call.exec, borders * (CutSearch::digits - 1),
                   FindDigits<Codes>{codes, order, table, shift});
    copy_to_host<Memory>(call.exec, on_host.data(), table, std::ssize(on_host));
  });
}

template <class Buffers>
struct HomeCodes {
  using Bits = typename Buffers::Bits;
  decltype(Buffers::codec) codec;
  sorting::Column<Bits> keys;

  KOKKOS_FUNCTION auto operator()(std::int64_t position) const { return codec.encode(keys.load(position)); }
};

/// Makes the checks and allocations of a sort on all ranks.
template <class Exec, class Projection, class Prepare, class Keys, class... Values>
void agree_to_sort(Call<Exec> const& call, sorting::By<Projection> const& by, Prepare const& prepare, Keys const& keys,
                   Values const&... values) {
  call.ranks.agree(call.name, [&] {
    sorting::require_lengths(call.name, "keys", keys.extent(0), {values.extent(0)...});
    require_apart(call.name, writes("keys", keys), writes("values", values...));
    call.reserve(keys.extent(0), keys.extent(0), keys, values...);
    prepare();
    std::string const projection =
        std::is_same_v<Projection, sorting::Itself> ? "" : phrase({" by ", name_of(typeid(Projection))});
    return phrase(
        {by.descends ? "descending" : "ascending", projection, ", of", describe_rows(keys), describe_rows(values)...});
  });
}

/// Numbers with at most one number beside each are sorted where they are, and need one spare copy and no order.
template <class Exec, class Keys, class... Values>
void sort_numbers(Call<Exec> const& call, sorting::By<sorting::Itself> const& by, Keys const& keys,
                  Values const&... values) {
  using namespace sorting;
  using Bits = UnsignedOfSize<sizeof(typename Keys::value_type)>;
  using Buffers = SortBuffers<Bits, sizeof...(Values) != 0>;
  auto const size = static_cast<std::int64_t>(keys.extent(0));
  Buffers buffers{decltype(Buffers::codec)::template of<typename Keys::value_type>(by.descends),
                  {Column<Bits>::of(keys), {}}};
  ((buffers.home.values = AnyColumn::of(values)), ...);
  ListTotals const totals = checked_totals(call.local, Whole{}, size);
  std::optional<SegmentSort<SortCall<Exec>, Buffers>> sorter;
  CutSearch search(call.ranks, size);
  auto const prepare = [&] {
    buffers.take_spare(call.local, size);
    sorter.emplace(call.local, buffers, totals);
    collective::add_code(call, search, HomeCodes<Buffers>{buffers.codec, buffers.home.keys}, {});
  };
  collective::agree_to_sort(call, by, prepare, keys, values...);

  sorter->run(Whole{});  // NOLINT(bugprone-unchecked-optional-access): the ranks agreed
  if (call.ranks.size == 1) return;
  Shipment shipment = search.run();
  buffers.take_spare(call.local, size);
  auto const send = [&](auto const& view, void* to) {
    void const* const from = call.pack(view, size, [&](std::int64_t bytes) { return call.packed(bytes); });
    call.exchange(from, shipment.sent, to, shipment.received, row_bytes_of(view));
  };
  send(keys, buffers.spare.keys.data);
  (send(values, buffers.spare.values.data), ...);

  Numbers& starts = shipment.received;
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  if (starts.size() <= max_merged_runs + 1 && (is_packed(keys) && ... && is_packed(values))) {
    return merge_runs<typename Keys::value_type, typename Values::value_type...>(call.exec, buffers, by.descends,
                                                                                 starts);
  }
  move_rows<false>(call.exec, keys, packed_like(keys, buffers.spare.keys.data, size), {{}, size});
  (move_rows<false>(call.exec, values, packed_like(values, buffers.spare.values.data, size), {{}, size}), ...);
  sorter->run(Whole{});  // NOLINT(bugprone-unchecked-optional-access)
}

/// Any other rows follow an order to their ranks, and another order there.
template <class Exec, class Projection, class Keys, class... Values>
void sort_rows(Call<Exec> const& call, sorting::By<Projection> const& by, Keys const& keys, Values const&... values) {
  using namespace sorting;
  using Key = typename Keys::value_type;
  auto const column = Column<Key const>::of(keys);
  ListTotals const totals = checked_totals(call.local, Whole{}, keys.extent(0));
  Permutation order{};
  auto const order_keys = [&] { sorting::find_order(call.local, Whole{}, totals, by, column, order.sources); };
  CutSearch search(call.ranks, totals.keys);
  auto const prepare = [&] {
    order = take_permutation<Whole>(call.local, totals);
    take_row_buffer(call.local, totals.keys, keys, values...);
    order_keys();
    sorting::for_each_code<field_count<Projected<Projection, Key>>>(
        column, by, [&](auto const& codes) { collective::add_code(call, search, codes, order.sources); });
  };
  collective::agree_to_sort(call, by, prepare, keys, values...);

  if (call.ranks.size > 1) {
    Shipment const shipment = search.run();
    call.ship(keys, keys, order.sources, shipment);
    (call.ship(values, values, order.sources, shipment), ...);
    order_keys();
  }
  sorting::permute(call.local, order, keys, values...);
}

template <class Exec, class... Arguments>
void sort(Call<Exec> const& call, Arguments const&... arguments) {
  auto const run = [&]<class Order, class Keys, class... Values>(Order const& order, sorting::Whole /*lists*/,
                                                                 Keys const& keys, Values const&... values) {
    using Key = typename Keys::value_type;
    if constexpr (std::is_same_v<Order, Direction> && sorting::Encodable<Key> && sorting::can_ride_along<Values...>) {
      collective::sort_numbers(call, sorting::normal_order<Key>(order), keys, values...);
    } else {
      collective::sort_rows(call, sorting::normal_order<Key>(order), keys, values...);
    }
  };
  sorting::with_defaults(run, arguments...);
}

}  // namespace unfray::detail::collective
