#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/contraction/detail/pass.hpp>
#include <unfray/core/bounds_check.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/team/rows.hpp>
#include <utility>

// Bringing a panel of a matrix product's operand from wherever its strides put it into scratch.
namespace unfray::detail {

/// The rows, the columns or the depth of a panel, as one array holds them.
struct AxisOffsets {
  std::int64_t const* offsets;
  int size;
  int contiguous;  // in runs of this length
  /// A last pack that would reach beyond the end starts this much sooner, and so needs no gather. That makes a batch
  /// of 10 by 10 matrices 1.6 times as fast.
  int overlap = 0;

  KOKKOS_FORCEINLINE_FUNCTION int start_of(int first, int count) const {
    return first + count > size ? first - overlap : first;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_contiguous(int first, int count) const {
    int const last = first + count;
    return last <= size && (last <= contiguous || (count <= contiguous && first % contiguous + count <= contiguous));
  }

  /// Beyond its end an axis repeats its last entry, so that padding holds ordinary numbers.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t operator[](int entry) const { return offsets[Kokkos::min(entry, size - 1)]; }
};

template <class T>
struct PanelBuffer {
  T* first;
  int block_stride;
  int term_stride;
};

/// A panel of a or b. Its lanes are the rows of a, or the columns of b. In scratch each `Block` of them lie side by
/// side, so that every change of order that a contraction needs happens in this copy.
template <class T, Hardware hardware, int Block>
struct PanelCopy {
  using Wide = WidePack<T, hardware>;
  static constexpr int side = Wide::size;

  T const* data;
  BoundsCheck check;
  AxisOffsets lanes;
  AxisOffsets depth;
  Digit unit;  // lanes that are unit.divisor apart are neighbours in memory, up to unit.extent of them
  bool conjugated;

  /// Pads the lanes to a multiple of `granule`.
  template <class Team>
  UNFRAY_OUT_OF_LINE_ON_CPU KOKKOS_FUNCTION void operator()(Team const& team, int granule,
                                                            PanelBuffer<T> const buffer) const {
    constexpr int neighbours = 8;
    PanelCopy const own = *this;  // which no store can alias
    int const padded_lanes = (lanes.size + granule - 1) / granule * granule;
    int const packs = (padded_lanes + side - 1) / side;
    int const stretch = (depth.size * packs / team.size() / side + 1) * side;
    auto const copy = [&](int number, auto threads) UNFRAY_INLINED {
      for (int pack = threads.rank; pack < packs; pack += threads.count) {
        own.copy_pack(buffer, pack * side, number * stretch, Kokkos::min((number + 1) * stretch, own.depth.size),
                      std::make_integer_sequence<int, side>{});
      }
    };
    share_rows<T, hardware>(team, (depth.size - 1) / stretch + 1, Kokkos::min(team.size(), +neighbours), copy);
  }

  /// One pack of lanes, for the terms of the sum from `term` to `last`.
  template <int... Lane>
  KOKKOS_FORCEINLINE_FUNCTION void copy_pack(PanelBuffer<T> const& buffer, int place, int term, int last,
                                             std::integer_sequence<int, Lane...> /*all*/) const {
    auto const target = [&](int of)
                            UNFRAY_INLINED { return buffer.first + of / Block * buffer.block_stride + of % Block; };
    T* const to = target(place);
    int const lane = lanes.start_of(place, side);
    auto const load = [&](T const* from) UNFRAY_INLINED { return Wide::load(check(from, side), 1); };
    auto const store = [&](T* first, int at, Wide const& pack) UNFRAY_INLINED {
      (is_complex<T> && conjugated ? pack.conjugate() : pack).store(first + at * buffer.term_stride, 1);
    };
    if (lanes.is_contiguous(lane, side)) {
      T const* const from = data + lanes.offsets[lane];
      for (; term < last; ++term) store(to, term, load(from + depth.offsets[term]));
      return;
    }
    std::int64_t const offsets[] = {lanes[lane + Lane]...};
    // Where memory runs across packs, the first of them fills all. Gathers would load each cache line many times, which
    // is half as fast where the strides are multiples of a large power of two.
    if (unit.extent >= side) {
      int const apart = static_cast<int>(unit.divisor);
      int const digit = lane / apart % static_cast<int>(unit.extent);
      int const later = side - 1 - digit % side;
      if (digit + later < static_cast<int>(unit.extent) && lane + later * apart < lanes.size) {
        for (; term < last && digit % side == 0; ++term) {
          Wide square[] = {load(data + depth.offsets[term] + offsets[Lane])...};
          transpose_square(square);
          (store(target(place + Lane * apart), term, square[Lane]), ...);
        }
        return;
      }
    }
    while (term < last) {
      // A square at the end overlaps the one before.
      int const first = Kokkos::min(term, last - side);
      if (first >= 0 && last - term > 1 && depth.is_contiguous(first, side)) {
        T const* const from = data + depth.offsets[first];
        Wide square[] = {load(from + offsets[Lane])...};
        transpose_square(square);
        (store(to, first + Lane, square[Lane]), ...);
        term += side;
        continue;
      }
      for (int const stop = depth.contiguous < side ? last : Kokkos::min(term + side, last); term < stop; ++term) {
        T const* const from = data + depth.offsets[term];
        store(to, term, Wide::generate([&](int i) UNFRAY_INLINED { return *check(from + offsets[i]); }));
      }
    }
  }
};

/// Prefetches the next panel a few cache lines at a time, while the sums of this one keep the processor busy.
/// Products of tensors that are larger than the cache gain up to 1.9 times.
template <class T>
class PanelPrefetch {
 public:
  KOKKOS_FUNCTION PanelPrefetch(T const* data, std::int64_t const* run_starts, int runs, int run_items, int calls)
      : data_(data),
        next_run_(run_starts),
        last_run_(run_starts + runs),
        run_bytes_(run_items * static_cast<int>(sizeof(T))),
        share_(runs * (run_bytes_ / cache_line_bytes + 1) / calls + 1) {}

  KOKKOS_FORCEINLINE_FUNCTION void fetch_share() {
    for (int line = 0; line < share_; ++line, byte_ += cache_line_bytes) {
      if (byte_ >= last_byte_) {
        if (next_run_ == last_run_) return;
        byte_ = *next_run_++ * std::int64_t{sizeof(T)};
        last_byte_ = byte_ + run_bytes_;
        byte_ -= static_cast<std::int64_t>((reinterpret_cast<std::uintptr_t>(data_) + byte_) % cache_line_bytes);
      }
      prefetch(data_, byte_);
    }
  }

 private:
  T const* data_;
  std::int64_t const* next_run_;
  std::int64_t const* last_run_;
  int run_bytes_;
  int share_;
  std::int64_t byte_ = 0;
  std::int64_t last_byte_ = 0;
};

}  // namespace unfray::detail
