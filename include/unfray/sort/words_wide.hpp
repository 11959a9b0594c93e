#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/sort/codec.hpp>
#include <unfray/sort/words_solo.hpp>

namespace unfray::detail::sorting {

/// A team sorts unsigned words in scratch. Atomics group the words by slot, in any order, and each word then counts
/// those in its slot that precede it. A tile with a crowded slot goes through a sorting network instead.
template <class Word, class Tuning>
class WideWordSort {
 public:
  KOKKOS_FUNCTION Word* input() { return input_; }
  KOKKOS_FUNCTION Word* output() { return output_; }

  /// Begins and ends with a barrier.
  template <class Team>
  KOKKOS_FUNCTION void sort(Team const& team, int size, Bounds<Word> bounds, Hints const& /*hints*/) {
    int const shift = shift_below(bounds.span(), Kokkos::min(size + 2, +Tuning::slots));
    int const slot_count = static_cast<int>(bounds.span() >> shift) + 1;
    auto const slot_of = [&](Word word) { return static_cast<int>((word - bounds.low) >> shift); };

    if (team.rank() == 0) crowded_slots_ = 0;
    clear_counts(team, slots_, slot_count);
    for (int index = team.rank(); index < size; index += team.size()) {
      output_[index] = input_[index];
      if (count_one(team, slots_[slot_of(input_[index])]) == Tuning::crowd) count_one(team, crowded_slots_);
    }
    scan_in_place(team, slots_, slot_count);
    if (shift > 0 && crowded_slots_ > 0) return sort_by_network(team, size);

    for (int index = team.rank(); index < size; index += team.size()) {
      input_[count_one(team, slots_[slot_of(output_[index])])] = output_[index];
    }
    team.barrier();
    for (int index = team.rank(); index < size; index += team.size()) {
      int const slot = slot_of(input_[index]);
      int const first = slot == 0 ? 0 : slots_[slot - 1];
      output_[shift == 0 ? index : first + count_preceding(input_, first, slots_[slot], index)] = input_[index];
    }
    team.barrier();
  }

 private:
  /// A bitonic network whose exchanges all point one way, so that those beyond `size` can be left out.
  template <class Team>
  KOKKOS_FUNCTION void sort_by_network(Team const& team, int size) {
    for (int half = 1; half < size; half *= 2) {
      for (int gap = half; gap > 0; gap /= 2) {
        team.barrier();
        for (int pair = team.rank();; pair += team.size()) {
          int const low = 2 * pair - (pair & (gap - 1));
          int const high = gap == half ? low ^ (2 * half - 1) : low + gap;
          if (low >= size) break;
          if (high < size && output_[high] < output_[low]) Kokkos::kokkos_swap(output_[low], output_[high]);
        }
      }
    }
    team.barrier();
  }

  Word input_[Tuning::tile];
  Word output_[Tuning::tile];
  int slots_[Tuning::slots];
  int crowded_slots_;
};

template <class Word, class Tuning>
using WordSort = std::conditional_t<Tuning::team_size == 1, SoloWordSort<Word, Tuning>, WideWordSort<Word, Tuning>>;

}  // namespace unfray::detail::sorting
