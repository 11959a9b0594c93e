#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/jagged.hpp>
#include <unfray/lists/offsets.hpp>

// An "item" numbers the elements of all lists, laid back to back. Tiles of items balance the work.
namespace unfray {
namespace detail {

template <class Lists, class Elements, class Space>
struct FilterSource {
  /// Then an item's position follows from its number, and no one asks for its list.
  static constexpr bool is_flat =
      Lists::adjacent && (AnyView<Elements> || std::is_invocable_v<Elements const&, std::int64_t>);
  using Offsets = Kokkos::View<std::int64_t*, Space>;

  Lists lists;
  Elements elements;
  FilterBuffers<Space> buffers;
  std::int64_t items;

  KOKKOS_FUNCTION std::int64_t first_item(std::int64_t list) const {
    return is_flat ? lists.start(list) - lists.start(0) : buffers.source_offsets(list);
  }

  /// Gives visit a function from the tile's items, which must rise, to their elements.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void with_reader([[maybe_unused]] Range tile, Visit const& visit) const {
    if constexpr (is_flat) {
      visit([&, origin = lists.start(0)](std::int64_t item) { return element_at(elements, 0, origin + item); });
    } else {
      SegmentCursor<Offsets> cursor(buffers.source_offsets, lists.size(), tile);
      visit([&](std::int64_t item) {
        std::int64_t const list = cursor.advance_to(item);
        return element_at(elements, list, lists.start(list) + (item - first_item(list)));
      });
    }
  }
};

/// Asks the predicate once for each item, and notes within each tile which items stay and how many precede each.
template <int TileSize, class Source, class Predicate>
struct MarkKept {
  Source source;
  Predicate predicate;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const tile = tile_range(team.tile(), TileSize, source.items);
    auto const& buffers = source.buffers;
    int kept = 0;
    source.with_reader(tile, [&](auto const& element) {
      for (std::int64_t round = tile.first; round < tile.last; round += team.size()) {
        std::int64_t const item = round + team.rank();
        bool const stays = item < tile.last && static_cast<bool>(predicate(element(item)));
        auto const ranks = team.scan(stays ? 1 : 0);
        if (item < tile.last) buffers.kept_before_item(item) = static_cast<std::uint16_t>(kept + ranks.before);
        // A lone thread writes always, since the next item overwrites a wrong entry and a branch would be mispredicted.
        if (Team::max_size == 1 || stays) {
          buffers.kept_items(tile.first + kept + ranks.before) = static_cast<std::uint16_t>(item - tile.first);
        }
        kept += ranks.total;
      }
    });
    if (team.rank() == 0) buffers.kept_before_tile(team.tile() + 1) = kept;
  }
};

template <int TileSize, class Source>
struct WriteKeptOffsets {
  Source source;
  typename Source::Offsets offsets;
  std::int64_t kept;

  KOKKOS_FUNCTION void operator()(std::int64_t list) const {
    std::int64_t const item = list < source.lists.size() ? source.first_item(list) : source.items;
    auto const& buffers = source.buffers;
    offsets(list) =
        item == source.items ? kept : buffers.kept_before_tile(item / TileSize) + buffers.kept_before_item(item);
  }
};

template <int TileSize, class Source, class Out>
struct CopyKept {
  Source source;
  Out out;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const tile = tile_range(team.tile(), TileSize, source.items);
    auto const& buffers = source.buffers;
    Range const kept{buffers.kept_before_tile(team.tile()), buffers.kept_before_tile(team.tile() + 1)};
    source.with_reader(tile, [&](auto const& element) {
      for (std::int64_t rank = team.rank(); rank < kept.size(); rank += team.size()) {
        out(kept.first + rank) = element(tile.first + buffers.kept_items(tile.first + rank));
      }
    });
  }
};

template <class Exec, class T, class Lists, class Elements, class Predicate>
void filter_lists(std::string_view call, Exec const& exec, JaggedStorage<T, typename Exec::memory_space>& out,
                  FilterBuffers<typename Exec::memory_space>& buffers, Lists const& lists, Elements const& elements,
                  Predicate const& predicate) {
  using Source = FilterSource<Lists, Elements, typename Exec::memory_space>;
  using Tuning = CoreTuning<hardware_of<Exec>>;
  constexpr int tile_size = Tuning::items_per_tile;
  static_assert(tile_size <= UINT16_MAX);

  ListsSurvey const survey = checked_survey(call, exec, lists);
  require_elements_reach(call, elements, survey.reach);
  auto const items = static_cast<std::int64_t>(survey.elements);
  std::int64_t const tiles = divide_up(items, tile_size);
  reserve(call, "unfray::lists::kept_before_item", exec, buffers.kept_before_item, items);
  reserve(call, "unfray::lists::kept_items", exec, buffers.kept_items, items);
  reserve(call, "unfray::lists::kept_before_tile", exec, buffers.kept_before_tile, tiles + 1);
  if constexpr (!Source::is_flat) {
    reserve(call, "unfray::lists::source_offsets", exec, buffers.source_offsets, lists.size() + 1);
    write_offsets(exec, lists, buffers.source_offsets);
  }

  Source const source{lists, elements, buffers, items};
  for_each_tile<Tuning::team_size>("unfray::lists::mark_kept", exec, tiles,
                                   MarkKept<tile_size, Source, Predicate>{source, predicate});
  auto const kept = scan_indices<std::int64_t>("unfray::lists::count_kept", exec, tiles + 1,
                                               ScanTileCounts<typename Source::Offsets>{buffers.kept_before_tile});
  out.resize(call, exec, lists.size(), kept);
  for_each_index("unfray::lists::kept_offsets", exec, lists.size() + 1,
                 WriteKeptOffsets<tile_size, Source>{source, out.offsets, kept});
  for_each_tile<Tuning::team_size>("unfray::lists::copy_kept", exec, tiles,
                                   CopyKept<tile_size, Source, Array<T, Exec>>{source, out.elements});
}

}  // namespace detail

/// Of each list, the elements for which predicate(element) holds, in their order.
template <ExecutionSpace Exec, ListsFor<Exec> Source, ElementsFor<Exec> Elements,
          std::predicate<detail::ElementOf<Elements>> Predicate>
Jagged<detail::ElementOf<Elements>, typename Exec::memory_space> filter(Exec const& exec, Source const& lists,
                                                                        Elements const& elements,
                                                                        Predicate const& predicate) {
  constexpr char const* call = "unfray::filter";
  detail::Region const region(call);
  Jagged<detail::ElementOf<Elements>, typename Exec::memory_space> out;
  detail::FilterBuffers<typename Exec::memory_space> buffers;
  detail::filter_lists(call, exec, out.storage(), buffers, lists, elements, predicate);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow.
template <ExecutionSpace Exec, ListsFor<Exec> Source, ElementsFor<Exec> Elements,
          std::predicate<detail::ElementOf<Elements>> Predicate>
void filter_into(Exec const& exec, Jagged<detail::ElementOf<Elements>, typename Exec::memory_space>& out,
                 Source const& lists, Elements const& elements, Predicate const& predicate) {
  constexpr char const* call = "unfray::filter_into";
  detail::Region const region(call);
  out.storage().require_apart_from(call, lists, elements);
  detail::filter_lists(call, exec, out.storage(), out.storage().filter, lists, elements, predicate);
}

}  // namespace unfray
