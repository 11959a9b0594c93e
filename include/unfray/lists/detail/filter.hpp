#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/overlap.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/team/segments.hpp>
#include <unfray/lists/context.hpp>
#include <unfray/lists/detail/elements.hpp>
#include <unfray/lists/detail/jagged_storage.hpp>
#include <unfray/lists/detail/offsets.hpp>

// An "item" numbers the elements of all lists, laid back to back. Tiles of items balance the work.
namespace unfray::detail {

template <class Keep, class Element>
inline constexpr bool takes_context = !std::is_invocable_v<Keep const&, Element>;
template <AnyView Mask, class Element>
inline constexpr bool takes_context<Mask, Element> = false;

/// What the steps of a filter share.
template <class Exec, class Lists, class Elements, bool NeedsContext>
struct FilterItems {
  static constexpr int tile_size = CoreTuning<hardware_of<Exec>>::items_per_tile;
  static_assert(tile_size <= UINT16_MAX);
  static constexpr bool needs_context = NeedsContext;
  /// Then all items are one segment, which on lists of a few elements is four times as fast.
  static constexpr bool is_flat =
      Lists::adjacent && !NeedsContext && (AnyView<Elements> || std::is_invocable_v<Elements const&, std::int64_t>);

  Lists lists;
  Elements elements;
  std::int64_t count;
  std::int64_t* first_items = nullptr;  // of each list, unless flat
  std::int64_t* kept_before_tile = nullptr;
  std::uint16_t* kept_before_item = nullptr;  // within its tile

  KOKKOS_FUNCTION std::int64_t kept_before(std::int64_t item) const {
    if (item == count) return kept_before_tile[divide_up(count, tile_size)];
    return kept_before_tile[item / tile_size] + kept_before_item[item];
  }

  /// visit(list, piece, origin) for the pieces of a tile, whose items lie at positions origin + item.
  template <class Team, class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void for_each_piece_of(Team const& team, Range tile, Visit const& visit) const {
    auto const first_item = [&](std::int64_t list) { return is_flat ? list * count : first_items[list]; };
    for_each_piece(team, first_item, is_flat ? 1 : lists.size(), tile,
                   [&](std::int64_t list, Range piece) { visit(list, piece, lists.start(list) - first_item(list)); });
  }
};

/// Asks the predicate or the mask once for each item, and ranks those of each tile that stay.
template <class Items, class Keep>
struct RankKept {
  struct Scratch {
    std::uint16_t kept[Items::tile_size + 1];
  };

  Items items;
  Keep keep;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const tile = tile_range(team.tile(), Items::tile_size, items.count);
    items.for_each_piece_of(team, tile, [&](std::int64_t list, Range piece, std::int64_t origin) {
      for (std::int64_t item = piece.first; item < piece.last; ++item) {
        scratch.kept[item - tile.first] = stays(list, item, origin + item) ? 1 : 0;
      }
    });
    auto const size = static_cast<int>(tile.size());
    scan_with_total(team, scratch.kept, size);
    std::uint16_t* const ranks = items.kept_before_item + tile.first;
    for (int item = team.rank(); item < size; item += team.size()) ranks[item] = scratch.kept[item];
    if (team.rank() == 0) items.kept_before_tile[team.tile() + 1] = scratch.kept[size];
  }

  KOKKOS_FUNCTION bool stays([[maybe_unused]] std::int64_t list, [[maybe_unused]] std::int64_t item,
                             std::int64_t position) const {
    if constexpr (AnyView<Keep>) {
      return keep(position);
    } else if constexpr (Items::needs_context) {
      std::int64_t const index = item - items.first_items[list];
      return static_cast<bool>(
          keep(Context(list, item, &index, &position), element_at(items.elements, list, position)));
    } else {
      return static_cast<bool>(keep(element_at(items.elements, list, position)));
    }
  }
};

template <class Items, class Offsets>
struct WriteKeptOffsets {
  Items items;
  Offsets offsets;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const {
    offsets(list) = items.kept_before(Items::is_flat ? length_before(items.lists, list) : items.first_items[list]);
  }
};

template <class Items, class Out>
struct CopyKept {
  struct Scratch {
    std::uint16_t order[Items::tile_size];  // the items that stay, then the others
  };

  Items items;
  Out out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team, Scratch& scratch) const {
    Range const tile = tile_range(team.tile(), Items::tile_size, items.count);
    std::int64_t const first_rank = items.kept_before_tile[team.tile()];
    auto const kept = static_cast<int>(items.kept_before_tile[team.tile() + 1] - first_rank);
    auto const last = static_cast<int>(tile.size() - 1);
    std::uint16_t const* const ranks = items.kept_before_item + tile.first;
    for (int item = team.rank(); item <= last; item += team.size()) {
      // The others get places too, since a branch would be mispredicted.
      int const if_dropped = (item < last ? ranks[item + 1] : kept) - ranks[item] - 1;
      scratch.order[ranks[item] + ((last - item) & if_dropped)] = static_cast<std::uint16_t>(item);
    }
    // A thread gets the same items again, and so reads only the places that it wrote.
    items.for_each_piece_of(team, tile, [&](std::int64_t list, Range piece, std::int64_t origin) {
      std::int64_t const last_rank = items.kept_before(piece.last);
      for (std::int64_t rank = items.kept_before(piece.first); rank < last_rank; ++rank) {
        out(rank) = element_at(items.elements, list, origin + tile.first + scratch.order[rank - first_rank]);
      }
    });
  }
};

template <class Exec, class T, class Space, class Lists, class Elements, class Keep>
void filter_lists(char const* call, Exec const& exec, JaggedStorage<T, Space>& out, Buffer<Space>& workspace,
                  Lists const& lists, Elements const& elements, Keep const& keep) {
  using Items = FilterItems<Exec, Lists, Elements, takes_context<Keep, ElementOf<Elements>>>;
  using Offsets = Array<std::int64_t, Exec>;
  constexpr int team_size = CoreTuning<hardware_of<Exec>>::team_size;
  Region const region(call);
  require_apart(call, writes("out", out), reads("lists", lists), reads("elements", elements), reads("mask", keep));
  ListsCheck const check = check_lists(call, exec, lists);
  require_elements_reach(call, elements, check.reach);
  if constexpr (AnyView<Keep>) require_reach(call, "mask", keep.extent(0), check.reach);
  if constexpr (AnyView<Keep> && AnyView<Elements>) {
    if (keep.size() > elements.size()) {
      fail(call, {"mask must have one entry for each of the ", elements.size(), " elements, but has ", keep.size()});
    }
  }

  Items items{lists, elements, static_cast<std::int64_t>(check.elements)};
  std::int64_t const tiles = divide_up(items.count, Items::tile_size);
  workspace.divide(call, exec, [&](Arena& arena) {
    items.first_items = arena.take<std::int64_t>(Items::is_flat ? 0 : lists.size() + 1);
    items.kept_before_tile = arena.take<std::int64_t>(tiles + 1);
    items.kept_before_item = arena.take<std::uint16_t>(items.count);
  });
  if constexpr (!Items::is_flat) write_offsets(exec, lists, Offsets(items.first_items, lists.size() + 1));
  for_each_tile<team_size>("unfray::lists::rank_kept", exec, tiles, RankKept<Items, Keep>{items, keep});
  auto const kept = scan_indices<std::int64_t>("unfray::lists::count_kept", exec, tiles + 1,
                                               ScanTileCounts<Offsets>{Offsets(items.kept_before_tile, tiles + 1)});
  out.resize(call, exec, lists.size(), kept);
  for_each_index("unfray::lists::kept_offsets", exec, lists.size() + 1,
                 WriteKeptOffsets<Items, Offsets>{items, out.offsets});
  for_each_tile<team_size>("unfray::lists::copy_kept", exec, tiles,
                           CopyKept<Items, Array<T, Exec>>{items, out.elements});
}

}  // namespace unfray::detail
