#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/team/counter.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/scan.hpp>
#include <unfray/core/team/thread_items.hpp>

// A BinScatter lives in scratch, and appends batches of items to bins. A batch has up to `Steps` items for each thread,
// as for_each_held deals them out.
// `move` stores items[step] at the cursor of bin bin_of(step) in `to`, and advances that cursor. If `Stable`, the items
// of one bin keep their order. The batch's items in any further arrays go the same way. It does not end with a barrier.
// Arrays have load(index), store(index, item) and address(index).
namespace unfray::detail {

template <class Array>
struct FromTo {
  Array from;
  Array to;
};

/// Such an array has with_known_width(to, from, function), which calls function(to, from) with arrays of one width.
template <class Array>
concept HasRunTimeWidth = requires(Array array) { array.width; };

/// One thread appends each item to its bin.
template <int Steps, int MaxBins>
class SoloBinScatter {
 public:
  static_assert(Steps % 4 == 0);
  std::int64_t cursors[MaxBins];

  template <class Item, class BinOf, class To, class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION void move(SoloTeam const& /*team*/, int size, int /*bins*/, BinOf const& bin_of,
                                        Item const (&items)[Steps], To const to, FromTo<Arrays> const... further) {
    auto const move_all = [&](auto const... arrays) UNFRAY_INLINED {
      auto const move_one = [&](int step, std::uint32_t bin, std::int64_t position) UNFRAY_INLINED {
        cursors[bin] = position + 1;
        append(to, position, items[step]);
        (append(arrays.to, position, arrays.from.load(step)), ...);
      };
      int step = 0;
      // Where neighbours share a bin, as in nearly sorted keys, each item would wait for the cursor that the last one
      // stored. Loading four cursors before storing any is twice as fast there.
      if (size == Steps && (bin_of(0) == bin_of(Steps / 2) || bin_of(Steps / 4) == bin_of(Steps - 1))) {
        std::uint32_t bins[Steps];
        for (int index = 0; index < Steps; ++index) bins[index] = bin_of(index);
        for (; step < Steps; step += 4) {
          std::int64_t positions[4];
          UNFRAY_UNROLL(4)
          for (int item = 0; item < 4; ++item) {
            positions[item] = cursors[bins[step + item]];
            UNFRAY_UNROLL(4)
            for (int other = 0; other < item; ++other) positions[item] += bins[step + other] == bins[step + item];
          }
          UNFRAY_UNROLL(4)
          for (int item = 0; item < 4; ++item) move_one(step + item, bins[step + item], positions[item]);
        }
      }
      UNFRAY_UNROLL(4)
      for (; step < size; ++step) {
        std::uint32_t const bin = bin_of(step);
        move_one(step, bin, cursors[bin]);
      }
    };
    // An array's width then leaves the loop. A wide team has no registers for a copy of its code for each width.
    if constexpr (sizeof...(Arrays) == 1 && (HasRunTimeWidth<Arrays> && ...)) {
      with_known_width(further.to..., further.from..., [&]<class Known>(Known target, Known source) UNFRAY_INLINED {
        move_all(FromTo<Known>{source, target});
      });
    } else {
      move_all(further...);
    }
  }

 private:
  template <class To, class Item>
  KOKKOS_FORCEINLINE_FUNCTION static void append(To const& to, std::int64_t position, Item item) {
    to.store(position, item);
    // There are too many streams for the processor to follow by itself.
    prefetch<true>(to.address(position), cache_line_bytes / 2);
  }
};

/// A team orders the batch by bin in scratch, so that neighbouring threads write neighbouring items.
template <int TeamSize, int Steps, int MaxBins, bool Stable>
class WideBinScatter {
  /// Two small numbers in one register. At first they are an item's counter, and how many items came to it earlier.
  /// In the end they are the bin of the item that a thread writes, and the turn in the batch of the item that it read.
  struct Route {
    std::uint32_t bits = 0;

    KOKKOS_FUNCTION static Route of(std::uint32_t counter, std::uint32_t turn) { return {counter << 16 | turn}; }
    KOKKOS_FUNCTION int counter() const { return static_cast<int>(bits >> 16); }
    KOKKOS_FUNCTION int turn() const { return static_cast<int>(bits & 0xffff); }
  };

  using Routes = Route[Steps];
  static constexpr int capacity = TeamSize * Steps;
  static_assert(capacity <= 32768 && MaxBins <= 65536);

 public:
  std::int64_t cursors[MaxBins];

  template <class Team, class Item, class BinOf, class To, class... Arrays>
  KOKKOS_FORCEINLINE_FUNCTION void move(Team const& team, int size, int bins, BinOf const& bin_of,
                                        Item const (&items)[Steps], To const to, FromTo<Arrays> const... further) {
    Routes routes;
    auto const each = [&](auto const& visit) { for_each_held<Steps>(team, size, visit); };
    clear_table(team, starts_, bins + 1);
    each([&](int step, int /*index*/) { routes[step] = join_queue(team, starts_, bin_of(step)); });
    scan_in_place(team, starts_, bins + 1);
    for (int bin = team.rank(); bin < bins; bin += team.size()) cursors[bin] += starts_[bin + 1] - starts_[bin];
    if constexpr (Stable) {
      order_stably(team, size, bin_of, routes);
    } else {
      each([&](int step, int /*index*/) { routes[step].bits += starts_[routes[step].counter()]; });
    }
    each([&](int step, int /*index*/) { staged_[routes[step].turn()] = routes[step].counter(); });
    team.barrier();
    each([&](int step, int index) { routes[step] = Route::of(staged_[index], routes[step].turn()); });
    write(team, size, items, to, routes);
    (move_likewise(team, size, further.from, further.to, routes), ...);
  }

 private:
  template <class Team, class From, class To>
  KOKKOS_FORCEINLINE_FUNCTION void move_likewise(Team const& team, int size, From const from, To const to,
                                                 Routes const& routes) {
    decltype(from.load(0)) items[Steps] = {};
    for_each_held<Steps>(team, size, [&](int step, int index) { items[step] = from.load(index); });
    write(team, size, items, to, routes);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Route join_queue(Team const& team, int* counters, std::uint32_t counter) {
    return Route::of(counter, count_one(team, counters[counter]));
  }

  template <class Team, class Item, class To>
  KOKKOS_FORCEINLINE_FUNCTION void write(Team const& team, int size, Item const (&items)[Steps], To const to,
                                         Routes const& routes) {
    team.barrier();
    for_each_held<Steps>(team, size, [&](int step, int /*index*/) { staged_[routes[step].turn()] = items[step]; });
    team.barrier();
    for_each_held<Steps>(team, size, [&](int step, int index) {
      int const bin = routes[step].counter();
      to.store(cursors[bin] + (index - starts_[bin + 1]), static_cast<Item>(staged_[index]));
    });
  }

  /// A bin gets a bucket for each of its items, and each bucket an equal stretch of the indices. So most buckets hold
  /// one or two items, and none more than about the root of a batch. Each item counts those before it in its bucket.
  template <class Team, class BinOf>
  KOKKOS_FORCEINLINE_FUNCTION void order_stably(Team const& team, int size, BinOf const& bin_of, Routes& routes) {
    int* const buckets = ordering_.buckets;
    clear_table(team, buckets, size + 1);
    for_each_held<Steps>(team, size, [&](int step, int index) {
      int const* const bin = starts_ + routes[step].counter();
      routes[step] = join_queue(team, buckets, bin[0] + (bin[1] - bin[0]) * index / capacity);
    });
    scan_in_place(team, buckets, size + 1);
    for_each_held<Steps>(team, size, [&](int step, int index) {
      ordering_.indices[buckets[routes[step].counter()] + routes[step].turn()] = static_cast<std::uint16_t>(index);
    });
    team.barrier();
    for_each_held<Steps>(team, size, [&](int step, int index) {
      int const* const bucket = buckets + routes[step].counter();
      int turn = bucket[0];
      UNFRAY_UNROLL(1)
      for (int other = bucket[0]; other < bucket[1]; ++other) turn += ordering_.indices[other] < index ? 1 : 0;
      routes[step] = Route::of(bin_of(step), turn);
    });
    team.barrier();
  }

  struct Ordering {
    int buckets[capacity + 1];
    std::uint16_t indices[capacity];
  };

  union {
    std::uint64_t staged_[capacity];
    Ordering ordering_;
  };
  int starts_[MaxBins + 1];
};

template <int TeamSize, int Steps, int MaxBins, bool Stable>
using BinScatter =
    std::conditional_t<TeamSize == 1, SoloBinScatter<Steps, MaxBins>, WideBinScatter<TeamSize, Steps, MaxBins, Stable>>;

}  // namespace unfray::detail
