#pragma once

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <unfray/core/balance.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <unfray/sort/records.hpp>
#include <unfray/sort/rows.hpp>
#include <unfray/sort/team_steps.hpp>
#include <unfray/sort/workspace.hpp>

namespace unfray::detail::sorting {

/// Row `first + i` of a View becomes what row `origin + order[i]` was, for each i below `size`.
struct Permutation {
  AnyColumn order;
  std::int64_t size;
  std::int64_t first = 0;
  std::int64_t origin = 0;
};

/// Copies past a CPU's cache, which saves it from first reading the lines that it overwrites.
inline void stream_bytes(void* target, void const* source, std::size_t bytes) {
  auto* const to = static_cast<char*>(target);
  auto const* const from = static_cast<char const*>(source);
  std::size_t done = std::min<std::size_t>(bytes, -reinterpret_cast<std::uintptr_t>(to) % cache_line_bytes);
  std::memcpy(to, from, done);
  for (; done + cache_line_bytes <= bytes; done += cache_line_bytes) stream_line(to + done, from + done);
  std::memcpy(to + done, from + done, bytes - done);
  finish_streaming_lines();
}

/// Gathers rows into a buffer in their new order, or copies them back. Counts and strides are in Words.
template <class Word, class Tuning>
struct MoveRows {
  static constexpr int rows_ahead = 256;
  Aliased<Word>* data;
  Aliased<Word>* buffer;
  Permutation permutation;
  std::int64_t row_stride;
  std::int64_t run;
  Rows::Axis repeats;
  std::int64_t rows_per_tile;
  bool gathers;
  /// Whether the rows are too many for a CPU's cache.
  bool streams;

  template <class Team>
  KOKKOS_FUNCTION void operator()(Team const& team) const {
    Range const mine = tile_range(team.tile(), rows_per_tile, permutation.size);
    for (std::int64_t repeat = 0; repeat < repeats.extent; ++repeat) {
      Aliased<Word>* const rows = data + repeat * repeats.stride;
      Aliased<Word>* const packed = buffer + repeat * permutation.size * run;
      if (!gathers && row_stride == run) {
        copy_words(team, rows + (permutation.first + mine.first) * run, packed + mine.first * run, mine.size() * run);
      } else if (run == 1) {
        move(team, *this, rows, packed, mine, std::integral_constant<int, 1>{});
      } else {
        move(team, *this, rows, packed, mine, run);
      }
    }
  }

  template <class Team>
  KOKKOS_FUNCTION void copy_words(Team const& team, Aliased<Word>* __restrict to, Aliased<Word> const* __restrict from,
                                  std::int64_t words) const {
    if constexpr (Team::max_size == 1) {
      KOKKOS_IF_ON_HOST((if (streams) return stream_bytes(to, from, words * sizeof(Word));))
    }
    for (std::int64_t word = team.rank(); word < words; word += team.size()) to[word].bits = from[word].bits;
  }

  template <class Team, class Run>
  KOKKOS_FUNCTION static void move(Team const& team, MoveRows const self, Aliased<Word>* rows, Aliased<Word>* packed,
                                   Range mine, Run words_in_run) {
    std::int64_t words = 1;
    if constexpr (std::is_integral_v<Run>) words = words_in_run;
    // Neighbouring threads share a long run.
    int lane_bits = 0;
    while ((2 << lane_bits) <= team.size() && (1 << lane_bits) < words) ++lane_bits;
    auto const for_each_word = [&](auto const& each) {
      for (std::int64_t row = mine.first + (team.rank() >> lane_bits); row < mine.last;
           row += team.size() >> lane_bits) {
        for (std::int64_t word = team.rank() & ((1 << lane_bits) - 1); word < words; word += 1 << lane_bits)
          each(row, word);
      }
    };
    Permutation const& moves = self.permutation;
    if (self.gathers) {
      moves.order.with_known_width(team, [&](auto const order) {
        auto const source_of = [&](std::int64_t row) {
          return rows + (moves.origin + static_cast<std::int64_t>(order.load(row))) * self.row_stride;
        };
        for_each_word([&](std::int64_t row, std::int64_t word) {
          if (Team::max_size == 1 && row + rows_ahead < moves.size) {
            read_ahead(order.address(row + rows_ahead));
            read_ahead(source_of(row + rows_ahead) + word, 0);
          }
          packed[row * words + word].bits = source_of(row)[word].bits;
        });
      });
    } else {
      for_each_word([&](std::int64_t row, std::int64_t word) {
        rows[(moves.first + row) * self.row_stride + word].bits = packed[row * words + word].bits;
      });
    }
  }
};

/// Room for `size` rows of the widest of the Views, as far as one launch moves them.
template <class Call>
void* permutation_buffer(Call const& call, std::int64_t size, std::initializer_list<Rows> views) {
  std::int64_t row_bytes = 0;
  for (Rows const& view : views) row_bytes = std::max(row_bytes, view.run * view.axes[0].extent);
  void* buffer = nullptr;
  call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) { buffer = arena.take_bytes(size, row_bytes); });
  return buffer;
}

template <class Word, class Exec>
void permute_rows(Exec const& exec, Permutation const& permutation, Rows const& view, void* buffer) {
  using Tuning = CoreTuning<hardware_of<Exec>>;
  constexpr std::int64_t bytes = sizeof(Word);
  if (view.run == 0 || permutation.size == 0) return;
  MoveRows<Word, Tuning> move{nullptr,
                              static_cast<Aliased<Word>*>(buffer),
                              permutation,
                              view.rows.stride / bytes,
                              view.run / bytes,
                              {view.axes[0].extent, view.axes[0].stride / bytes},
                              divide_up(Tuning::items_per_tile, view.run / bytes),
                              true,
                              permutation.size * view.row_bytes() >= SortTuning<hardware_of<Exec>>::min_streamed_bytes};
  // Only a strided View of rank three or more has further axes. Each of their slices is moved on its own.
  std::int64_t const slices = view.row_bytes() / (view.run * view.axes[0].extent);
  for (std::int64_t slice = 0; slice < slices; ++slice) {
    char* data = view.data;
    std::int64_t rest = slice;
    for (int axis = 1; rest > 0; rest /= view.axes[axis++].extent)
      data += rest % view.axes[axis].extent * view.axes[axis].stride;
    move.data = reinterpret_cast<Aliased<Word>*>(data);
    for (bool const gathers : {true, false}) {
      move.gathers = gathers;
      for_each_tile<Tuning::team_size>(gathers ? "unfray::sort::gather" : "unfray::sort::copy_back", exec,
                                       divide_up(permutation.size, move.rows_per_tile), move);
    }
  }
}

/// Reorders the Views one after another, through one buffer.
template <class Call, class... Views>
void permute(Call const& call, Permutation const& permutation, Views const&... views) {
  [[maybe_unused]] void* const buffer = permutation_buffer(call, permutation.size, {Rows::of(views)...});
  (permute_rows<UnsignedOfSize<alignof(typename Views::value_type)>>(call.exec, permutation, Rows::of(views), buffer),
   ...);
}

/// MoveRows for values that are not laid out by strides, and so are reached through their own operator().
template <class Values>
struct MoveItems {
  Values values;
  typename Values::value_type* buffer;
  Permutation permutation;
  bool gathers;

  KOKKOS_FUNCTION void operator()(std::int64_t row) const {
    if (gathers) {
      buffer[row] = values(permutation.origin + static_cast<std::int64_t>(permutation.order.load(row)));
    } else {
      values(permutation.first + row) = buffer[row];
    }
  }
};

template <class Call, class Values>
void permute_items(Call const& call, Permutation const& permutation, Values const& values) {
  auto* const buffer =
      call.workspace.spare.template get<typename Values::value_type>(call.name, call.exec, permutation.size);
  for (bool const gathers : {true, false}) {
    for_each_index(gathers ? "unfray::sort::gather" : "unfray::sort::copy_back", call.exec, permutation.size,
                   MoveItems<Values>{values, buffer, permutation, gathers});
  }
}

}  // namespace unfray::detail::sorting
