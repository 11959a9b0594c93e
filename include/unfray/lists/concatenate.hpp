#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/jagged.hpp>
#include <unfray/lists/offsets.hpp>

namespace unfray {
namespace detail {

template <class Elements, class T>
concept SmallItemsInARow = AnyView<Elements> && std::is_same_v<typename Elements::non_const_value_type, T> &&
                           !std::is_same_v<typename Elements::array_layout, Kokkos::LayoutStride> &&
                           std::is_trivially_copyable_v<T> && sizeof(T) <= cache_line_bytes;

/// The arguments of concatenate, seen as one set of longer lists. `Rest` is more pairs of lists and elements.
template <class Lists, class Elements, class... Rest>
struct Joined {
  using First = Joined<Lists, Elements>;
  using value_type = std::common_type_t<typename First::value_type, typename Joined<Rest...>::value_type>;
  static constexpr bool adjacent = Lists::adjacent && Joined<Rest...>::adjacent;
  First first;
  Joined<Rest...> rest;

  Joined(Lists const& lists, Elements const& elements, Rest const&... more) : first(lists, elements), rest(more...) {}

  KOKKOS_FUNCTION std::int64_t size() const { return first.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return first.length(list) + rest.length(list); }
  KOKKOS_FUNCTION friend std::int64_t length_through(Joined const& joined, std::int64_t list) {
    return length_through(joined.first, list) + length_through(joined.rest, list);
  }

  /// Copies those of the joined list's elements whose indices are in `part` to out[index].
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, Range part, T* out) const {
    std::int64_t const split = first.length(list);
    first.copy(list, {part.first, Kokkos::min(part.last, split)}, out);
    rest.copy(list, {Kokkos::max(part.first, split) - split, part.last - split}, out + split);
  }

  /// Copies the whole list to `out`, and gives its end there. It may spoil up to a cache line after that.
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* append(std::int64_t list, T* out) const {
    return rest.append(list, first.append(list, out));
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
  static constexpr bool adjacent = Lists::adjacent;
  Lists lists;
  Elements elements;

  Joined(Lists const& own_lists, Elements const& own_elements) : lists(own_lists), elements(own_elements) {}

  KOKKOS_FUNCTION std::int64_t size() const { return lists.size(); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return lists.length(list); }
  KOKKOS_FUNCTION friend std::int64_t length_through(Joined const& joined, std::int64_t list) {
    return length_through(joined.lists, list);
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t list, Range part, T* out) const {
    std::int64_t const start = lists.start(list);
    for (std::int64_t index = part.first; index < part.last; ++index) {
      out[index] = static_cast<T>(element_at(elements, list, start + index));
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T* append(std::int64_t list, T* out) const {
    std::int64_t const length = lists.length(list);
    if constexpr (SmallItemsInARow<Elements, T>) {
      // Whole lines, since a loop as long as a short list would end in a mispredicted branch.
      constexpr std::int64_t line = cache_line_bytes / sizeof(T);
      constexpr int prefetch_bytes = 2048;
      if (lists.stop(list) <= static_cast<std::int64_t>(elements.extent(0)) - line) {
        T const* const from = elements.data() + lists.start(list);
        std::int64_t index = 0;
        do {
          prefetch(from + index, prefetch_bytes);
          prefetch<true>(out + index, prefetch_bytes);
          std::memcpy(out + index, from + index, line * sizeof(T));
        } while ((index += line) < length);
        return out + length;
      }
    }
    copy(list, {0, length}, out);
    return out + length;
  }

  template <class Exec, class Storage>
  Count check(std::string_view call, Exec const& exec, Storage const& out) const {
    out.require_apart_from(call, lists, elements);
    ListsSurvey const survey = checked_survey(call, exec, lists);
    require_elements_reach(call, elements, survey.reach);
    return Count(survey.elements);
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
      std::int64_t list = cursor.advance_to(item);
      if constexpr (Team::max_size == 1) {
        std::int64_t const last_with_room = tile.last - divide_up(cache_line_bytes, sizeof(*out.data()));
        if (item == offsets(list)) {
          for (; offsets(list + 1) <= last_with_room; ++list) source.append(list, out.data() + offsets(list));
          item = offsets(list);
        }
      }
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
