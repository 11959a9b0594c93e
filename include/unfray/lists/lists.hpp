#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <type_traits>
#include <unfray/core/concepts.hpp>
#include <unfray/core/count.hpp>
#include <unfray/core/error.hpp>
#include <unfray/lists/detail/bounds.hpp>

namespace unfray {

/// Where each of many jagged lists lies in some flat content. It shares the Views that it is given and never reads
/// them on the host: each call that takes Lists checks them.
template <class Bounds>
class Lists {
 public:
  using memory_space = typename Bounds::memory_space;
  /// Whether the type promises that each list starts where the one before it stops.
  static constexpr bool adjacent = Bounds::adjacent;

  Lists() = default;
  explicit Lists(Bounds const& bounds) : bounds_(bounds) {}

  template <IntegerView Offsets>
  explicit Lists(Offsets const& offsets) : bounds_{offsets} {}

  template <IntegerView Starts, IntegerView Stops>
    requires std::same_as<typename Starts::memory_space, typename Stops::memory_space>
  Lists(Starts const& starts, Stops const& stops) : bounds_{starts, stops} {
    if (starts.extent(0) != stops.extent(0)) {
      detail::fail("unfray::Lists", {"starts and stops must be equally long, but starts has ", starts.extent(0),
                                     " entries and stops has ", stops.extent(0)});
    }
  }

  /// The number of lists.
  KOKKOS_FUNCTION std::int64_t size() const { return bounds_.size(); }

  // These three read the Views, so they belong in kernels.
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return bounds_.start(list); }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return bounds_.stop(list); }
  KOKKOS_FUNCTION std::int64_t length(std::int64_t list) const { return stop(list) - start(list); }

  auto const& offsets() const
    requires requires(Bounds bounds) { bounds.offsets; }
  {
    return bounds_.offsets;
  }

  auto const& starts() const
    requires requires(Bounds bounds) { bounds.starts; }
  {
    return bounds_.starts;
  }

  auto const& stops() const
    requires requires(Bounds bounds) { bounds.stops; }
  {
    return bounds_.stops;
  }

 private:
  KOKKOS_FUNCTION friend Bounds const& internals_of(Lists const& lists) { return lists.bounds_; }

  Bounds bounds_;
};

template <IntegerView Offsets>
Lists(Offsets const&) -> Lists<detail::OffsetBounds<detail::ReadOnly<Offsets>>>;

template <IntegerView Starts, IntegerView Stops>
Lists(Starts const&, Stops const&) -> Lists<detail::StartStopBounds<detail::ReadOnly<Starts>, detail::ReadOnly<Stops>>>;

/// The type of Lists(offsets), for contiguous offsets in `MemorySpace`.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space, class Offset = std::int64_t>
using OffsetLists = Lists<detail::OffsetBounds<Kokkos::View<Offset const*, MemorySpace>>>;

/// The type of Lists(starts, stops), likewise.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space, class Offset = std::int64_t>
using StartStopLists =
    Lists<detail::StartStopBounds<Kokkos::View<Offset const*, MemorySpace>, Kokkos::View<Offset const*, MemorySpace>>>;

using RegularLists = Lists<detail::RegularBounds>;

template <class Bounds>
inline constexpr bool detail::is_lists<Lists<Bounds>> = true;

template <class T, class Exec>
concept ListsFor = detail::is_lists<T> && ReachableFrom<T, Exec>;

/// A View into which offsets, starts or stops can be written: contiguous std::int64_t in the memory of `Exec`.
template <class T, class Exec>
concept BoundsOutputFor = RankOneView<T> && std::same_as<typename T::value_type, std::int64_t> &&
                          !std::same_as<typename T::array_layout, Kokkos::LayoutStride> &&
                          std::same_as<typename T::memory_space, typename Exec::memory_space>;

/// `count` lists of one length, back to back from position 0.
inline RegularLists regular_lists(std::int64_t count, std::int64_t length) {
  constexpr char const* call = "unfray::regular_lists";
  if (count < 0 || length < 0) {
    detail::fail(call, {"count and length must not be negative, but they are ", count, " and ", length});
  }
  if ((detail::Count(count) * detail::Count(length)).overflowed()) {
    detail::fail(call, {"count times length must fit 64 bits, but they are ", count, " and ", length});
  }
  return RegularLists(detail::RegularBounds{count, length});
}

/// The whole content as one list.
inline RegularLists single_list(std::int64_t length) {
  if (length < 0) detail::fail("unfray::single_list", {"length must not be negative, but is ", length});
  return RegularLists(detail::RegularBounds{1, length});
}

}  // namespace unfray
