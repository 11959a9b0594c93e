#pragma once

#include <Kokkos_Core.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// Keys and values as the kernels see them: bits of some width, so that all types of one width share their code.
namespace unfray::detail::sorting {

/// The narrowest unsigned type with that many bytes, or else the widest.
template <std::size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes <= 1, std::uint8_t,
    std::conditional_t<Bytes <= 2, std::uint16_t, std::conditional_t<Bytes <= 4, std::uint32_t, std::uint64_t>>>;

template <class T>
inline constexpr bool fits_a_word = sizeof(T) <= 8 && alignof(T) == sizeof(T);

/// Lets Bits be read and written where the caller keeps an object of another type.
template <class Bits>
struct [[gnu::may_alias]] Aliased {
  Bits bits;
};

template <class Bits>
struct Column {
  Aliased<Bits>* data = nullptr;
  std::int64_t stride = 1;

  static Column at(void const* address, std::int64_t step = 1) {
    return {static_cast<Aliased<Bits>*>(const_cast<void*>(address)), step};
  }

  KOKKOS_FUNCTION Bits load(std::int64_t index) const { return data[index * stride].bits; }
  KOKKOS_FUNCTION void store(std::int64_t index, Bits bits) const { data[index * stride].bits = bits; }
  KOKKOS_FUNCTION Column from(std::int64_t first) const { return {data + first * stride, stride}; }
};

template <class Bits>
struct DenseColumn {
  Aliased<Bits>* data;

  KOKKOS_FUNCTION Bits load(std::int64_t index) const { return data[index].bits; }
  KOKKOS_FUNCTION void store(std::int64_t index, std::uint64_t bits) const {
    data[index].bits = static_cast<Bits>(bits);
  }
  KOKKOS_FUNCTION Aliased<Bits> const* address(std::int64_t index) const { return data + index; }
};

/// A Column whose width, of 1, 2, 4 or 8 bytes, is known only at run time. Loads fill the upper bits with zeros.
struct AnyColumn {
  char* data = nullptr;
  std::int64_t stride_bytes = 0;
  int width = 0;

  template <class View>
  static AnyColumn of(View const& view) {
    constexpr int bytes = sizeof(typename View::value_type);
    return {static_cast<char*>(const_cast<void*>(static_cast<void const*>(view.data()))),
            static_cast<std::int64_t>(view.stride(0)) * bytes, bytes};
  }

  KOKKOS_FUNCTION char* address(std::int64_t index) const { return data + index * stride_bytes; }
  KOKKOS_FUNCTION AnyColumn from(std::int64_t first) const { return {address(first), stride_bytes, width}; }

  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t load(std::int64_t index) const {
    if (width == 8) return as<std::uint64_t>(index)->bits;
    if (width == 4) return as<std::uint32_t>(index)->bits;
    return width == 2 ? as<std::uint16_t>(index)->bits : as<std::uint8_t>(index)->bits;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(std::int64_t index, std::uint64_t bits) const {
    if (width == 8) {
      as<std::uint64_t>(index)->bits = bits;
    } else if (width == 4) {
      as<std::uint32_t>(index)->bits = static_cast<std::uint32_t>(bits);
    } else if (width == 2) {
      as<std::uint16_t>(index)->bits = static_cast<std::uint16_t>(bits);
    } else {
      as<std::uint8_t>(index)->bits = static_cast<std::uint8_t>(bits);
    }
  }

  /// Calls function(columns...) with these columns, which are equally wide. Where they are contiguous words, a CPU
  /// gets them as such, and so a loop with no switch and no stride in it.
  template <class Team, class Function, class... Others>
  KOKKOS_FORCEINLINE_FUNCTION void with_known_width(Team const& /*team*/, Function const& function,
                                                    Others const&... others) const {
    if constexpr (Team::max_size == 1) {
      bool const is_dense = stride_bytes == width && (... && (others.stride_bytes == width));
      if (is_dense && width == 8)
        return function(DenseColumn<std::uint64_t>{as<std::uint64_t>(0)},
                        DenseColumn<std::uint64_t>{others.template as<std::uint64_t>(0)}...);
      if (is_dense && width == 4)
        return function(DenseColumn<std::uint32_t>{as<std::uint32_t>(0)},
                        DenseColumn<std::uint32_t>{others.template as<std::uint32_t>(0)}...);
    }
    function(*this, others...);
  }

  template <class Bits>
  KOKKOS_FUNCTION Aliased<Bits>* as(std::int64_t index) const {
    return reinterpret_cast<Aliased<Bits>*>(address(index));
  }
};

/// Keys, and one value for each where the sort is Stable.
template <class Bits, bool Stable>
struct Records {
  Column<Bits> keys;
  AnyColumn values;

  KOKKOS_FUNCTION Records from(std::int64_t first) const {
    return {keys.from(first), Stable ? values.from(first) : values};
  }

  KOKKOS_FORCEINLINE_FUNCTION void copy(std::int64_t index, Records const& source, std::int64_t source_index) const {
    keys.store(index, source.keys.load(source_index));
    if constexpr (Stable) values.store(index, source.values.load(source_index));
  }

  KOKKOS_FUNCTION void swap(std::int64_t a, std::int64_t b) const {
    Bits const key = keys.load(a);
    std::uint64_t const value = Stable ? values.load(a) : 0;
    copy(a, *this, b);
    keys.store(b, key);
    if constexpr (Stable) values.store(b, value);
  }
};

/// A stretch of records that is sorted on its own. Binning moves it between the caller's memory and a spare copy.
struct Segment {
  std::int64_t first;
  std::int64_t first_spare;
  std::int64_t size;
  bool in_spare;

  /// A part of this segment, after a move to the other side.
  KOKKOS_FUNCTION Segment moved_part(std::int64_t offset, std::int64_t part_size) const {
    return {first + offset, first_spare + offset, part_size, !in_spare};
  }
};

}  // namespace unfray::detail::sorting
