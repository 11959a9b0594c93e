#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/bin_map.hpp>
#include <unfray/sort/team_steps.hpp>

namespace unfray::detail::sorting {

/// Each thread holds a few records of a batch, which the team orders by bin in scratch. So neighbouring threads read
/// neighbouring records, and write them too.
template <class Job, class Tuning>
class WidePartition {
 public:
  using Map = BinMap<typename Job::Code>;
  using Bits = typename Job::Bits;
  using Side = typename Job::Side;

  template <class Team>
  KOKKOS_FUNCTION static void count(Team const& team, Job const& job, Map const map, Column<Bits> const keys, int size,
                                    int* counts, Side const* /*target*/ = nullptr) {
    for_each_loaded(team, keys, size,
                    [&](int /*index*/, Bits key) { count_one(team, counts[map.bin_of(job.codec.encode(key))]); });
  }

  /// Appends each record to its bin, at that bin's cursor.
  template <class Team>
  KOKKOS_FUNCTION void scatter(Team const& team, Job const& job, Map const map, Side const to, Side const from,
                               int size, std::int64_t* cursors, int bins) {
    if (team.rank() == 0) {
      from_ = from;
      to_ = to;
    }
    team.barrier();
    int const batch = Kokkos::min(+Tuning::batch, held * team.size());
    for (int first = 0; first < size; first += batch) {
      move_batch(team, job, map, first, Kokkos::min(size - first, batch), cursors, bins);
    }
    team.barrier();
  }

 private:
  static constexpr int held = Tuning::held_records;

  /// A counter, and how many came to it earlier, in one register. Later, `place` is the record's in the ordered batch.
  struct Ticket {
    std::uint32_t bits = 0;

    KOKKOS_FUNCTION static Ticket of(std::uint32_t counter, std::uint32_t place) { return {counter << 16 | place}; }
    KOKKOS_FUNCTION int counter() const { return static_cast<int>(bits >> 16); }
    KOKKOS_FUNCTION int place() const { return static_cast<int>(bits & 0xffff); }
  };

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void move_batch(Team const& team, Job const& job, Map const& map, int first, int size,
                                              std::int64_t* cursors, int bins) {
    auto const each = [&](auto const& visit) { for_each_held<held>(team, size, visit); };
    auto const bin_of = [&](Staged key) { return map.bin_of(job.codec.encode(static_cast<Bits>(key))); };
    Staged items[held] = {};
    Ticket tickets[held] = {};
    // Widening a signed index would cost a register for each step.
    auto const target = [&](int step, std::uint32_t index) { return cursors[tickets[step].counter()] + index; };
    each([&](int step, int index) { items[step] = from_.keys.load(first + index); });
    clear_counts(team, starts_, bins + 1);
    each([&](int step, int /*index*/) { tickets[step] = take_ticket(team, starts_, bin_of(items[step])); });
    scan_in_place(team, starts_, bins + 1);
    // For the while of this batch, a cursor is where the batch's first record would go if it were in that bin.
    for (int bin = team.rank(); bin < bins; bin += team.size()) cursors[bin] -= starts_[bin];
    if constexpr (Job::stable) {
      place_stably(team, size, tickets);
    } else {
      // Any order within a bin will do, since the bin is sorted later and equal codes mean equal bits.
      each([&](int step, int /*index*/) { tickets[step].bits += starts_[tickets[step].counter()]; });
    }

    each([&](int step, int index) {
      staged_[tickets[step].place()] = items[step];
      if constexpr (Job::stable) items[step] = from_.values.load(first + index);
    });
    team.barrier();
    each([&](int step, int index) {
      tickets[step] = Ticket::of(bin_of(staged_[index]), tickets[step].place());
      to_.keys.store(target(step, index), static_cast<Bits>(staged_[index]));
    });
    team.barrier();
    if constexpr (Job::stable) {
      each([&](int step, int /*index*/) { staged_[tickets[step].place()] = items[step]; });
      team.barrier();
      each([&](int step, int index) { to_.values.store(target(step, index), staged_[index]); });
      team.barrier();
    }
    for (int bin = team.rank(); bin < bins; bin += team.size()) cursors[bin] += starts_[bin + 1];
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION static Ticket take_ticket(Team const& team, int* counters, std::uint32_t counter) {
    return Ticket::of(counter, count_one(team, counters[counter]));
  }

  /// A bin gets a slot for each of its records, and each slot an equal stretch of the indices. So most slots hold one
  /// or two records, and none more than about the root of a batch. Each record counts those before it in its slot.
  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void place_stably(Team const& team, int size, Ticket (&tickets)[held]) {
    int* const slots = ranking_.slots;
    clear_counts(team, slots, size + 1);
    for_each_held<held>(team, size, [&](int step, int index) {
      int const* const bin = starts_ + tickets[step].counter();
      tickets[step] = take_ticket(team, slots, bin[0] + (bin[1] - bin[0]) * index / Tuning::batch);
    });
    scan_in_place(team, slots, size + 1);
    for_each_held<held>(team, size, [&](int step, int index) {
      ranking_.indices[slots[tickets[step].counter()] + tickets[step].place()] = static_cast<std::uint16_t>(index);
    });
    team.barrier();
    for_each_held<held>(team, size, [&](int step, int index) {
      int const* const slot = slots + tickets[step].counter();
      int place = slot[0];
      UNFRAY_UNROLL(1)
      for (int other = slot[0]; other < slot[1]; ++other) place += ranking_.indices[other] < index ? 1 : 0;
      tickets[step] = Ticket::of(0, place);
    });
    team.barrier();
  }

  using Staged = std::conditional_t<Job::stable, std::uint64_t, typename Job::Code>;
  struct Ranking {
    int slots[Job::stable ? Tuning::batch + 1 : 1];
    std::uint16_t indices[Job::stable ? Tuning::batch : 1];
  };

  static_assert(Tuning::batch <= 32768 && Tuning::team_bins <= Tuning::max_bins);
  union {
    Staged staged_[Tuning::batch];
    Ranking ranking_;
  };
  int starts_[Tuning::max_bins + 1];
  /// Kept here, these take no registers until they are needed.
  Side from_;
  Side to_;
};

}  // namespace unfray::detail::sorting
