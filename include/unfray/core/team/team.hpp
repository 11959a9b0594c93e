#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>

// A team works on one tile. Both kinds have the same members, so a functor is written once. Every thread of a team
// must reach each barrier, scan, reduce and broadcast, and each of these is a barrier.
namespace unfray::detail {

template <class T>
struct ScanResult {
  T before;  // the sum over lower ranks
  T total;
};

/// One thread. Its rank and size are constants, so a loop strided over the team compiles to a plain loop.
class SoloTeam {
 public:
  static constexpr int max_size = 1;

  KOKKOS_FUNCTION explicit SoloTeam(std::int64_t tile) : tile_(tile) {}

  KOKKOS_FUNCTION std::int64_t tile() const { return tile_; }
  KOKKOS_FUNCTION static constexpr int rank() { return 0; }
  KOKKOS_FUNCTION static constexpr int size() { return 1; }
  KOKKOS_FUNCTION void barrier() const {}

  template <class T>
  KOKKOS_FUNCTION ScanResult<T> scan(T value) const {
    return {T{}, value};
  }

  template <class Reducer>
  KOKKOS_FUNCTION void reduce(Reducer const& /*reducer*/) const {}

  template <class T>
  KOKKOS_FUNCTION void broadcast(T& /*value*/, int /*from_rank*/) const {}

 private:
  std::int64_t tile_;
};

/// A Kokkos team of a power of two threads, from 1 to MaxSize.
template <class Member, int MaxSize>
class WideTeam {
 public:
  static constexpr int max_size = MaxSize;

  KOKKOS_FUNCTION WideTeam(Member const& member, std::int64_t tile) : member_(member), tile_(tile) {}

  KOKKOS_FUNCTION std::int64_t tile() const { return tile_; }
  KOKKOS_FUNCTION int rank() const { return member_.team_rank(); }
  KOKKOS_FUNCTION int size() const { return member_.team_size(); }
  KOKKOS_FUNCTION void barrier() const { member_.team_barrier(); }

  template <class T>
  KOKKOS_FUNCTION ScanResult<T> scan(T value) const {
    static_assert(sizeof(T) <= 8, "on a GPU, Kokkos scans in 8 bytes for each thread");
    T const before = member_.team_scan(value);
    T total = before + value;
    broadcast(total, size() - 1);
    return {before, total};
  }

  /// Joins the threads' values, in no promised order, and leaves the result in each. It takes a Kokkos reducer.
  template <class Reducer>
  KOKKOS_FUNCTION void reduce(Reducer const& reducer) const {
    member_.team_reduce(reducer);
  }

  template <class T>
  KOKKOS_FUNCTION void broadcast(T& value, int from_rank) const {
    member_.team_broadcast(value, from_rank);
  }

 private:
  Member const& member_;
  std::int64_t tile_;
};

template <class Functor>
concept HasScratch = requires { typename Functor::Scratch; };

template <class Functor>
inline constexpr int scratch_bytes_of = 0;
template <HasScratch Functor>
inline constexpr int scratch_bytes_of<Functor> = sizeof(typename Functor::Scratch);

template <class Functor>
inline constexpr int scratch_alignment_of = 0;
template <HasScratch Functor>
inline constexpr int scratch_alignment_of<Functor> = alignof(typename Functor::Scratch);

/// An array in scratch that runs no constructor, for items such as Kokkos::complex or a user's struct.
template <class T, int Size>
struct RawArray {
  union {
    T items[Size];
  };

  KOKKOS_FUNCTION RawArray() {}  // "= default" would be deleted where T has a constructor
  KOKKOS_FUNCTION T& operator[](std::int64_t index) { return items[index]; }
  KOKKOS_FUNCTION T const& operator[](std::int64_t index) const { return items[index]; }
};

}  // namespace unfray::detail
