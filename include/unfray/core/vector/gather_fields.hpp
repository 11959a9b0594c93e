#pragma once

#include <Kokkos_Core.hpp>
#include <cstring>
#include <unfray/core/team/lane_array.hpp>
#include <unfray/core/vector/lanes.hpp>
#include <utility>

namespace unfray::detail {

#if UNFRAY_VECTOR_BYTES > 0
/// The four fields of each of the records from `first` on, side by side in one vector.
template <class Field, int... Entry>
[[gnu::always_inline]] inline auto load_records(auto const& record_of, int first,
                                                std::integer_sequence<int, Entry...> /*entries*/) {
  constexpr int width = sizeof...(Entry);
  if constexpr (width == 4) {
    return Lanes<Field, 4>::load(reinterpret_cast<Field const*>(&record_of(first)));
  } else {
    std::make_integer_sequence<int, width / 2> const half;
    return __builtin_shufflevector(load_records<Field>(record_of, first, half),
                                   load_records<Field>(record_of, first + width / 8, half), Entry...);
  }
}
#endif

/// Gives record_of(lane) for each lane, of a struct with four fields of one size. Loading whole records and transposing
/// them is three times as fast as the gather that a compiler makes of each field.
template <int Count, class Record, class RecordOf>
UNFRAY_LANE_FUNCTION void gather_fields(LaneArray<Record, Count>& out, RecordOf const& record_of) {
#if UNFRAY_VECTOR_BYTES > 0
  if constexpr (Count % 4 == 0 && sizeof(Record) <= UNFRAY_VECTOR_BYTES) {
    using Field = typename LaneArray<Record, Count>::Field;
    static_assert(sizeof(Record) == 4 * sizeof(Field));
    constexpr int width = Count < lane_count<Field> ? Count : lane_count<Field>;
    using Moves = Lanes<Field, width>;
    std::make_integer_sequence<int, width> const entries;
    UNFRAY_UNROLL(4)
    for (int first = 0; first < Count; first += width) {
      auto const a = load_records<Field>(record_of, first, entries);
      auto const b = load_records<Field>(record_of, first + width / 4, entries);
      auto const c = load_records<Field>(record_of, first + width / 2, entries);
      auto const d = load_records<Field>(record_of, first + width / 4 * 3, entries);
      Moves::store(&out.fields[0][first], Moves::evens(Moves::evens(a, b), Moves::evens(c, d)));
      Moves::store(&out.fields[1][first], Moves::evens(Moves::odds(a, b), Moves::odds(c, d)));
      Moves::store(&out.fields[2][first], Moves::odds(Moves::evens(a, b), Moves::evens(c, d)));
      Moves::store(&out.fields[3][first], Moves::odds(Moves::odds(a, b), Moves::odds(c, d)));
    }
    return;
  }
#endif
  for (int lane = 0; lane < Count; ++lane) out.set(lane, record_of(lane));
}

}  // namespace unfray::detail
