#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/sort/census.hpp>

namespace unfray::detail::sorting {

/// The offsets of lists that lie back to back from slot 0. One list needs none in memory.
struct PackedOffsets {
  std::int64_t const* data;
  std::int64_t lists;
  std::int64_t slots;
  /// What `data` holds for slot 0.
  std::int64_t origin = 0;

  KOKKOS_FUNCTION std::int64_t operator()(std::int64_t list) const {
    return data != nullptr ? data[list] - origin : list * slots;
  }

  // What a sort in place asks of Lists.
  KOKKOS_FUNCTION std::int64_t size() const { return lists; }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return (*this)(list); }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return (*this)(list + 1); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return stop(list) - start(list); }
};

template <class Lists, class Visit, class Tuning>
struct VisitKeys {
  Lists lists;
  PackedOffsets offsets;
  Visit visit;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), Tuning::items_per_tile, offsets.slots);
    Visit const each = visit;
    if constexpr (std::is_same_v<Lists, Whole>) {
      for (std::int64_t slot = mine.first + team.rank(); slot < mine.last; slot += team.size()) each(slot, 0, slot);
    } else if constexpr (Team::max_size == 1) {
      SegmentCursor<PackedOffsets> cursor(offsets, offsets.lists, mine);
      for (std::int64_t slot = mine.first; slot < mine.last;) {
        std::int64_t const list = cursor.advance_to(slot);
        std::int64_t const start = lists.start(list);
        std::int64_t const offset = offsets(list);
        for (std::int64_t const last = Kokkos::min(offsets(list + 1), mine.last); slot < last; ++slot)
          each(slot, start, slot - offset);
      }
    } else {
      SegmentCursor<PackedOffsets> cursor(offsets, offsets.lists, mine);
      for (std::int64_t slot = mine.first + team.rank(); slot < mine.last; slot += team.size()) {
        std::int64_t const list = cursor.advance_to(slot);
        each(slot, lists.start(list), slot - offsets(list));
      }
    }
  }
};

/// Gives the keys of checked lists a slot each, list after list, wherever and however often they lie in the content.
template <class Call, class Lists>
class Packing {
 public:
  Packing(Call const& call, Lists const& lists, Census const& census)
      : call_(call), lists_(lists), offsets_{nullptr, 1, census.keys.value()} {
    if constexpr (!std::is_same_v<Lists, Whole>) {
      auto& offsets = call.workspace.offsets;
      reserve(call.name, "unfray::sort::offsets", call.exec, offsets, lists.size() + 1);
      write_offsets(call.exec, lists, offsets);
      offsets_.data = offsets.data();
      offsets_.lists = lists.size();
    }
  }

  Lists const& lists() const { return lists_; }
  PackedOffsets const& offsets() const { return offsets_; }

  /// The lists of slots.
  auto packed() const {
    if constexpr (std::is_same_v<Lists, Whole>) {
      return Whole{};
    } else {
      return offsets_;
    }
  }

  /// visit(slot, start of its list in the content, index in its list).
  template <class Visit>
  void for_each_key(char const* label, Visit const& visit) const {
    using Tuning = CoreTuning<hardware_of<Exec>>;
    for_each_tile<Tuning::team_size>(label, call_.exec, divide_up(offsets_.slots, Tuning::items_per_tile),
                                     VisitKeys<Lists, Visit, Tuning>{lists_, offsets_, visit});
  }

 private:
  using Exec = typename Call::Exec;

  Call const& call_;
  Lists lists_;
  PackedOffsets offsets_;
};

}  // namespace unfray::detail::sorting
