#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string>
#include <unfray/mpi/detail/call.hpp>
#include <unfray/sort/detail/calls.hpp>

namespace unfray::detail::collective {

/// As a reduction it finds the first destination that is no rank, and as a loop where each rank's rows start.
template <class Index>
struct SplitByRank {
  sorting::Column<Index const> destinations;
  std::uint64_t ranks;
  std::int64_t rows;
  std::int64_t const* order;
  std::int64_t* starts;

  KOKKOS_FUNCTION void operator()(std::int64_t row, sorting::LeastIndex& stray) const {
    stray += {static_cast<std::uint64_t>(+destinations[row]) < ranks ? int64_max : row};
  }

  KOKKOS_FUNCTION void operator()(std::int64_t rank) const {
    starts[rank] = sorting::first_not_below(
        {0, rows}, [&](std::int64_t place) { return static_cast<std::int64_t>(+destinations[order[place]]) < rank; });
  }
};

template <class Memory>
struct RoutePlan {
  mpi::Comm comm;
  /// The rows that leave, by destination.
  Kokkos::View<std::int64_t*, Memory> order = {};
  Shipment shipment = {};
  /// Which of the Comm's routes this is.
  std::int64_t number = 0;

  template <class Exec, class Destinations>
  void make(Call<Exec> const& call, Destinations const& destinations) {
    using namespace sorting;
    using Index = typename Destinations::non_const_value_type;
    int const ranks = call.ranks.size;
    auto const rows = static_cast<std::int64_t>(destinations.extent(0));
    Numbers sent(ranks + 1);
    shipment = {sent, sent};
    number = 0;
    call.ranks.agree(call.name, [&] {
      if (order.use_count() > 1) order = {};
      reserve(call.name, "unfray::mpi::route", call.exec, order, rows);
      SplitByRank<Index> const split{Column<Index const>::of(destinations), static_cast<std::uint64_t>(ranks), rows,
                                     order.data(), call.table(ranks + 1)};
      if (auto const stray = reduce_indices<LeastIndex>("unfray::mpi::check", call.exec, rows, split); stray.found()) {
        fail(call.name, {"destinations must be ranks from 0 to ", ranks - 1, ", but destinations(", stray.index,
                         ") is ", read_on_host(call.exec, destinations, stray.index)});
      }
      sorting::find_order(call.local, Whole{}, checked_totals(call.local, Whole{}, rows), ascending(Itself{}),
                          split.destinations, AnyColumn::of(order));
      for_each_index("unfray::mpi::split", call.exec, ranks + 1, split);
      copy_to_host<typename Exec::memory_space>(call.exec, sent.data(), split.starts, ranks + 1);
      return std::string();
    });
    shipment = call.ranks.announce(std::move(sent));
    number = ++call.ranks.routes_made;
  }

  /// Sends `view` along the route, or Back. `out` gets its memory from make_out(rows), if it needs any.
  template <bool Back, class Exec, class Out, class View, class MakeOut>
  void send(Call<Exec> const& call, Out const& out, View const& view, MakeOut const& make_out) const {
    auto const leaving = static_cast<std::size_t>((Back ? shipment.received : shipment.sent).back());
    auto const arriving = static_cast<std::size_t>((Back ? shipment.sent : shipment.received).back());
    std::int64_t const row_bytes = row_bytes_of(view);
    call.ranks.agree(call.name, [&] {
      if (view.extent(0) != leaving) {
        fail(call.name, {"the View must have the ", leaving, " rows that leave this rank, but has ", view.extent(0)});
      }
      make_out(arriving);
      if (out.extent(0) < arriving || describe_rows(out) != describe_rows(view)) {
        fail(call.name, {"out must hold the ", arriving, " rows of", describe_rows(view), " that arrive, but has ",
                         out.extent(0), " of", describe_rows(out)});
      }
      require_apart(call.name, writes("out", out), reads("the View", view));
      if (!Back || !is_packed(view)) call.spare(leaving * row_bytes);
      if (Back) call.packed(arriving * row_bytes);
      call.reserve(leaving, arriving, out);
      return phrase({"along route ", number, ", of", describe_rows(view)});
    });
    if constexpr (Back) {
      void const* const from = call.pack(view, leaving, [&](std::int64_t bytes) { return call.spare(bytes); });
      call.unpack(out, arriving, sorting::AnyColumn::of(order),
                  [&](void* to) { call.exchange(from, shipment.received, to, shipment.sent, row_bytes); });
    } else {
      call.ship(out, view, sorting::AnyColumn::of(order), shipment);
    }
  }

  template <bool Back, class Exec, class View>
  auto send(Call<Exec> const& call, View const& view) const {
    using Layout = std::conditional_t<std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
                                      typename Exec::array_layout, typename View::array_layout>;
    using Out = Kokkos::View<typename View::non_const_data_type, Layout, typename Exec::memory_space>;
    Out out;
    send<Back>(call, out, view, [&](std::int64_t rows) {
      out = allocate_view<Out>(call.name, "unfray::mpi::arrived", call.exec, extents_with_rows<Out>(view, rows));
    });
    return out;
  }
};

}  // namespace unfray::detail::collective
