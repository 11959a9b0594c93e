#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/overlap.hpp>
#include <unfray/core/team/segments.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/lists/detail/offsets.hpp>
#include <unfray/lists/elements.hpp>

namespace unfray::detail {

template <class Exec, class... Arguments>
inline constexpr bool are_lists_and_elements = sizeof...(Arguments) == 0;

template <class Exec, class Lists, class Elements, class... Rest>
inline constexpr bool are_lists_and_elements<Exec, Lists, Elements, Rest...> =
    ListsFor<Lists, Exec> && ElementsFor<Elements, Exec> && are_lists_and_elements<Exec, Rest...>;

/// The arguments of concatenate, seen as one set of longer lists. `Rest` is more pairs of lists and elements.
template <class Lists, class Elements, class... Rest>
struct Joined {
  using value_type = std::common_type_t<ElementOf<Elements>, typename Joined<Rest...>::value_type>;
  static constexpr bool adjacent = Lists::adjacent && Joined<Rest...>::adjacent;
  Joined<Lists, Elements> first;
  Joined<Rest...> rest;

  Joined(Lists const& lists, Elements const& elements, Rest const&... more) : first{lists, elements}, rest{more...} {}

  KOKKOS_FUNCTION std::int64_t size() const { return first.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return first.length(list) + rest.length(list); }
  KOKKOS_FUNCTION friend std::int64_t length_before(Joined const& joined, std::int64_t list) {
    return length_before(joined.first, list) + length_before(joined.rest, list);
  }

  /// Copies the share in `piece` of the joined list, which starts at out(origin).
  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, std::int64_t origin, Range piece, Out const& out) const {
    std::int64_t const split = origin + first.length(list);
    first.copy(list, origin, {piece.first, split < piece.last ? split : piece.last}, out);
    rest.copy(list, split, {split > piece.first ? split : piece.first, piece.last}, out);
  }

  Count check(std::string_view call, auto const& exec, auto const& out) const {
    if (first.size() != rest.size()) {
      fail(call, {"all Lists must hold equally many lists, but one has ", first.size(), " and the next ", rest.size()});
    }
    Count total = first.check(call, exec, out);
    return total += rest.check(call, exec, out);
  }
};

template <class Lists, class Elements>
struct Joined<Lists, Elements> {
  using value_type = ElementOf<Elements>;
  static constexpr bool adjacent = Lists::adjacent;
  Lists lists;
  Elements elements;

  KOKKOS_FUNCTION std::int64_t size() const { return lists.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return lists.length(list); }
  KOKKOS_FUNCTION friend std::int64_t length_before(Joined const& joined, std::int64_t list) {
    return length_before(joined.lists, list);
  }

  template <class Out>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, std::int64_t origin, Range piece, Out const& out) const {
    std::int64_t const shift = lists.start(list) - origin;
    for (std::int64_t item = piece.first; item < piece.last; ++item) {
      out(item) = static_cast<typename Out::value_type>(element_at(elements, list, shift + item));
    }
  }

  Count check(std::string_view call, auto const& exec, auto const& out) const {
    require_apart(call, writes("out", out), reads("lists", lists), reads("elements", elements));
    ListsCheck const checked = check_lists(call, exec, lists);
    require_elements_reach(call, elements, checked.reach);
    return Count(checked.elements);
  }
};

template <class Exec, class Source>
struct CopyJoined {
  static constexpr int tile_size = CoreTuning<hardware_of<Exec>>::items_per_tile;
  Source source;
  Array<std::int64_t, Exec> offsets;
  Array<typename Source::value_type, Exec> out;
  std::int64_t total;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    for_each_piece(team, offsets, source.size(), tile_range(team.tile(), tile_size, total),
                   [&](std::int64_t list, Range piece) { source.copy(list, offsets(list), piece, out); });
  }
};

template <class Exec, class Storage, class Source>
void concatenate_lists(char const* call, Exec const& exec, Storage& out, Source const& source) {
  using Copy = CopyJoined<Exec, Source>;
  Region const region(call);
  Count const total = source.check(call, exec, out);
  require_countable(call, total);
  out.resize(call, exec, source.size(), total.value());
  write_offsets(exec, source, out.offsets);
  for_each_tile<CoreTuning<hardware_of<Exec>>::team_size>("unfray::lists::concatenate", exec,
                                                          divide_up(total.value(), Copy::tile_size),
                                                          Copy{source, out.offsets, out.elements, total.value()});
}

}  // namespace unfray::detail
