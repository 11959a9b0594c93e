#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/overlap.hpp>
#include <unfray/core/team/overrun.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/segments.hpp>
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

  /// copy(elements, shift, part) for each argument's part of `piece`. The joined list starts at item `origin`, and an
  /// item lies at position item + shift.
  KOKKOS_FORCEINLINE_FUNCTION void split(std::int64_t list, std::int64_t origin, Range piece, auto const& copy) const {
    std::int64_t const border = origin + first.length(list);
    bool const is_cut = border < piece.first || border > piece.last;  // seldom, so this is well predicted
    first.split(list, origin, {piece.first, is_cut ? Kokkos::min(border, piece.last) : border}, copy);
    rest.split(list, border, {is_cut ? Kokkos::max(border, piece.first) : border, piece.last}, copy);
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

  KOKKOS_FORCEINLINE_FUNCTION void split(std::int64_t list, std::int64_t origin, Range piece, auto const& copy) const {
    copy(elements, lists.start(list) - origin, piece);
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
  using T = typename Source::value_type;
  static constexpr int step = divide_up(cache_line_bytes / 2, sizeof(T));
  static constexpr int ahead = 64 * step;
  static constexpr int tile_size = CoreTuning<hardware_of<Exec>>::items_per_tile;
  Source source;
  Array<std::int64_t, Exec> offsets;
  Array<T, Exec> out;
  std::int64_t total;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const tile = tile_range(team.tile(), tile_size, total);
    auto const copy_piece = [&](std::int64_t list, Range piece) UNFRAY_INLINED {
      auto const copy_part = [&](auto const& elements, std::int64_t shift, Range part) UNFRAY_INLINED {
        // Only a View is known to have elements beyond a list. Running on copies short lists 1.8 times as fast.
        std::int64_t limit = 0;
        if constexpr (AnyView<std::remove_cvref_t<decltype(elements)>> && step > 1) {
          limit = Kokkos::min(tile.last, static_cast<std::int64_t>(elements.extent(0)) - shift);
          prefetch_entry(elements, shift + part.first + ahead);
          prefetch_entry<true>(out, part.first + ahead);
        }
        write_with_overrun<step>(team, part, limit, [&](std::int64_t item) UNFRAY_INLINED {
          out(item) = static_cast<T>(element_at(elements, list, shift + item));
        });
      };
      source.split(list, offsets(list), piece, copy_part);
    };
    for_each_piece(team, offsets, source.size(), tile, copy_piece);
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
