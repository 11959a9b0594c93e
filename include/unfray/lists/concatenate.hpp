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

namespace unfray {
namespace detail {

/// The arguments of concatenate, seen as one set of longer lists. `Rest` is more pairs of lists and elements.
template <class Lists, class Elements, class... Rest>
struct Joined {
  using First = Joined<Lists, Elements>;
  using value_type = std::common_type_t<typename First::value_type, typename Joined<Rest...>::value_type>;
  First first;
  Joined<Rest...> rest;

  Joined(Lists const& lists, Elements const& elements, Rest const&... more) : first(lists, elements), rest(more...) {}

  KOKKOS_FUNCTION std::int64_t size() const { return first.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return first.length(list) + rest.length(list); }

  /// Copies those of the joined list's elements whose indices are in `part` to out[index].
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, Range part, T* out) const {
    std::int64_t const split = first.length(list);
    first.copy(list, {part.first, Kokkos::min(part.last, split)}, out);
    rest.copy(list, {Kokkos::max(part.first, split) - split, part.last - split}, out + split);
  }

  template <class Exec, class Storage>
  Count check(std::string_view call, Exec const& exec, Storage const& out) const {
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
  Lists lists;
  Elements elements;

  Joined(Lists const& own_lists, Elements const& own_elements) : lists(own_lists), elements(own_elements) {}

  KOKKOS_FUNCTION std::int64_t size() const { return lists.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return lists.length(list); }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, Range part, T* out) const {
    std::int64_t const start = lists.start(list);
    for (std::int64_t index = part.first; index < part.last; ++index) {
      out[index] = static_cast<T>(element_at(elements, list, start + index));
    }
  }

  template <class Exec, class Storage>
  Count check(std::string_view call, Exec const& exec, Storage const& out) const {
    out.require_apart_from(call, lists, elements);
    ListsSurvey const survey = survey_lists(call, exec, lists);
    require_elements_reach(call, elements, survey.check.reach);
    return survey.elements;
  }
};

template <class Exec, class... Arguments>
inline constexpr bool are_lists_and_elements = sizeof...(Arguments) == 0;

template <class Exec, class Lists, class Elements, class... Rest>
inline constexpr bool are_lists_and_elements<Exec, Lists, Elements, Rest...> =
    ListsFor<Lists, Exec> && ElementsFor<Elements, Exec> && are_lists_and_elements<Exec, Rest...>;

template <int TileSize, class Source, class Space>
struct CopyJoined {
  Source source;
  Kokkos::View<std::int64_t*, Space> offsets;
  Kokkos::View<typename Source::value_type*, Space> out;
  std::int64_t total;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const tile = tile_range(team.tile(), TileSize, total);
    SegmentCursor cursor(offsets, source.size(), tile);
    // A lone thread takes a whole list at a time. In a team, neighbours take neighbouring elements.
    for (std::int64_t item = tile.first + team.rank(); item < tile.last; item += team.size() - 1) {
      std::int64_t const list = cursor.advance_to(item);
      std::int64_t const origin = offsets(list);
      std::int64_t const last = Team::max_size == 1 ? Kokkos::min(tile.last, offsets(list + 1)) : item + 1;
      source.copy(list, {item - origin, last - origin}, out.data() + origin);
      item = last;
    }
  }
};

template <class Exec, class Storage, class Source>
void concatenate_lists(char const* call, Exec const& exec, Storage& out, Source const& source) {
  using Tuning = CoreTuning<hardware_of<Exec>>;
  using Copy = CopyJoined<Tuning::items_per_tile, Source, typename Exec::memory_space>;
  Region const region(call);
  Count const total = source.check(call, exec, out);
  require_countable(call, total);
  out.resize(call, exec, source.size(), total.value());
  write_offsets(exec, source, out.offsets);
  for_each_tile<Tuning::team_size>("unfray::lists::concatenate", exec, divide_up(total.value(), Tuning::items_per_tile),
                                   Copy{source, out.offsets, out.elements, total.value()});
}

}  // namespace detail

/// Two or more pairs of Lists and their elements.
template <class Exec, class... Arguments>
concept PairsOfListsAndElements = sizeof...(Arguments) >= 4 && detail::are_lists_and_elements<Exec, Arguments...>;

/// concatenate(exec, lists, elements, more_lists, more_elements, ...) joins the lists that have the same number.
template <ExecutionSpace Exec, class... Arguments>
  requires PairsOfListsAndElements<Exec, Arguments...>
auto concatenate(Exec const& exec, Arguments const&... arguments) {
  using Source = detail::Joined<Arguments...>;
  Jagged<typename Source::value_type, typename Exec::memory_space> out;
  detail::concatenate_lists("unfray::concatenate", exec, out.storage(), Source(arguments...));
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow.
template <ExecutionSpace Exec, class T, class... Arguments>
  requires PairsOfListsAndElements<Exec, Arguments...> &&
           std::same_as<T, typename detail::Joined<Arguments...>::value_type>
void concatenate_into(Exec const& exec, Jagged<T, typename Exec::memory_space>& out, Arguments const&... arguments) {
  detail::concatenate_lists("unfray::concatenate_into", exec, out.storage(),
                            detail::Joined<Arguments...>(arguments...));
}

}  // namespace unfray
