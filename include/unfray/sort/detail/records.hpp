#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/core/bounds_check.hpp>
#include <unfray/core/team/thread_items.hpp>
#include <unfray/core/workspace.hpp>
#include <unfray/sort/detail/codec.hpp>

// Keys and values as the kernels see them: bits of some width, so that all types of one width share their code.
namespace unfray::detail::sorting {

/// Lets a T be read and written where the caller keeps an object of another type.
template <class T>
struct [[gnu::may_alias]] Aliased {
  T value;
};

/// A strided array: a rank-one View of the caller's, whose bounds checks see each access, or one in the workspace.
template <class T>
struct Column {
  T* data = nullptr;
  std::int64_t stride = 1;
  BoundsCheck check = {};

  /// The View's items need only be as large as a T.
  template <class View>
  static Column of(View const& view) {
    return {static_cast<T*>(const_cast<void*>(static_cast<void const*>(view.data()))),
            static_cast<std::int64_t>(view.stride(0)), BoundsCheck(view)};
  }

  KOKKOS_FUNCTION T* address(std::int64_t index) const { return data + index * stride; }
  KOKKOS_FUNCTION Column from(std::int64_t first) const { return {address(first), stride, check}; }
  KOKKOS_FUNCTION T& operator[](std::int64_t index) const { return *check(address(index)); }
  KOKKOS_FUNCTION T& operator()(std::int64_t index) const { return (*this)[index]; }
  KOKKOS_FUNCTION T load(std::int64_t index) const { return reinterpret_cast<Aliased<T>*>(&(*this)[index])->value; }
  KOKKOS_FUNCTION void store(std::int64_t index, std::uint64_t bits) const {
    reinterpret_cast<Aliased<T>*>(&(*this)[index])->value = static_cast<T>(bits);
  }
};

/// A Column whose width, of 1, 2, 4 or 8 bytes, is known only at run time. Loads fill the upper bits with zeros.
struct AnyColumn {
  char* data = nullptr;
  std::int64_t stride = 1;
  int width = 0;
  BoundsCheck check = {};

  template <class View>
  static AnyColumn of(View const& view) {
    auto const bytes = Column<char>::of(view);
    return {bytes.data, bytes.stride, sizeof(typename View::value_type), bytes.check};
  }

  template <class T>
  static AnyColumn at(T* items) {
    return {reinterpret_cast<char*>(items), 1, sizeof(T)};
  }

  template <class Bits>
  KOKKOS_FUNCTION Column<Bits> as() const {
    return {reinterpret_cast<Bits*>(data), stride, check};
  }

  KOKKOS_FUNCTION char* address(std::int64_t index) const { return data + index * stride * width; }
  KOKKOS_FUNCTION AnyColumn from(std::int64_t first) const { return {address(first), stride, width, check}; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t load(std::int64_t index) const {
    if (width == 8) return as<std::uint64_t>().load(index);
    if (width == 4) return as<std::uint32_t>().load(index);
    return width == 2 ? as<std::uint16_t>().load(index) : as<std::uint8_t>().load(index);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t index, std::uint64_t bits) const {
    if (width == 8) return as<std::uint64_t>().store(index, bits);
    if (width == 4) return as<std::uint32_t>().store(index, bits);
    width == 2 ? as<std::uint16_t>().store(index, bits) : as<std::uint8_t>().store(index, bits);
  }
};

/// Calls function(to, from) with two equally wide columns. The usual widths become types, and so leave the inner loop.
template <class Function>
KOKKOS_FORCEINLINE_FUNCTION void with_known_width(AnyColumn const to, AnyColumn const from, Function const& function) {
  if (to.width == 8) return function(to.as<std::uint64_t>(), from.as<std::uint64_t>());
  if (to.width == 4) return function(to.as<std::uint32_t>(), from.as<std::uint32_t>());
  function(to, from);
}

/// Writes first, first + step, and so on.
struct WriteSeries {
  AnyColumn to;
  std::int64_t first;
  std::int64_t step;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const { to.store(index, first + index * step); }
};

/// Keys, and one value for each where the sort is Stable.
template <class Bits, bool Stable>
struct Records {
  Column<Bits> keys;
  AnyColumn values;

  KOKKOS_FUNCTION Records from(std::int64_t first) const {
    return {keys.from(first), Stable ? values.from(first) : values};
  }

  KOKKOS_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    auto const swap_in = [&](auto const& column) {
      auto const item = column.load(a);
      column.store(a, column.load(b));
      column.store(b, item);
    };
    swap_in(keys);
    if constexpr (Stable) swap_in(values);
  }
};

template <class Team, class Bits, bool Stable>
KOKKOS_FUNCTION void copy_records(Team const& team, Records<Bits, Stable> const to, Records<Bits, Stable> const from,
                                  int size) {
  for_each_loaded(team, from.keys, size, [&](int index, auto key) { to.keys.store(index, key); });
  if constexpr (Stable) {
    for_each_loaded(team, from.values, size, [&](int index, auto value) { to.values.store(index, value); });
  }
}

template <class Team, class Bits>
KOKKOS_FUNCTION void fill_keys(Team const& team, Column<Bits> const keys, int size, Bits key) {
  for (int index = team.rank(); index < size; index += team.size()) keys.store(index, key);
}

/// A stretch of records that is sorted on its own. Binning moves it between the caller's memory and a spare copy.
struct Segment {
  std::int64_t first;
  std::int64_t first_spare;
  std::int64_t size;
  bool in_spare;
};

/// The two copies of the records of one sort, and how its keys map to codes. Sorted records end at `home`.
template <class KeyBits, bool IsStable>
struct SortBuffers {
  using Bits = KeyBits;
  using Code = CodeFor<Bits>;
  using Side = Records<Bits, IsStable>;
  static constexpr bool stable = IsStable;

  Codec<Bits, stable> codec;
  Side home;
  Side spare = {};
  /// A promise that keys which differ only in this many low bits are already in ascending order.
  int ordered_bits = 0;

  void take_spare(auto const& call, std::int64_t size) {
    // This keeps a key and its value out of one cache set where the number of keys is a power of two.
    constexpr int skew_bytes = stable ? 21 * 1024 + 320 : 0;
    call.workspace.spare.divide(call.name, call.exec, [&](Arena& arena) {
      spare.keys = {arena.take<Bits>(size)};
      arena.take_bytes(skew_bytes, 1);
      spare.values = {static_cast<char*>(arena.take_bytes(size, home.values.width)), 1, home.values.width};
    });
  }

  KOKKOS_FUNCTION Side destination(Segment const& segment) const { return home.from(segment.first); }
  KOKKOS_FUNCTION Side in_spare_copy(Segment const& segment) const { return spare.from(segment.first_spare); }
  KOKKOS_FUNCTION Side source(Segment const& of) const { return of.in_spare ? in_spare_copy(of) : destination(of); }
  KOKKOS_FUNCTION Side other_side(Segment const& of) const { return of.in_spare ? destination(of) : in_spare_copy(of); }
};

}  // namespace unfray::detail::sorting
