#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/core/error.hpp>
#include <unfray/core/team/prefetch.hpp>
#include <unfray/core/transfer.hpp>

// The ways in which Lists know where each list starts and stops. `explain` throws for a list that is not valid.
namespace unfray::detail {

/// One read-only type for all rank-one Views that are read alike, so that they share their kernels.
template <class View>
using ReadOnly = std::conditional_t<
    std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>,
    Kokkos::View<typename View::const_value_type*, Kokkos::LayoutStride, typename View::memory_space>,
    Kokkos::View<typename View::const_value_type*, typename View::memory_space>>;

template <class Exec, class View>
void require_position(std::string_view call, Exec const& exec, char const* name, View const& view, std::int64_t index) {
  auto const value = read_on_host(exec, view, index);
  if (static_cast<std::int64_t>(value) >= 0) return;
  fail(call,
       {name, value > 0 ? " must be below 2^63" : " must not be negative", ", but ", name, "(", index, ") is ", value});
}

template <class View>
struct OffsetBounds {
  using memory_space = typename View::memory_space;
  static constexpr bool adjacent = true;
  View offsets;

  // An empty CRS matrix or Arrow array may have no offsets at all.
  KOKKOS_FUNCTION std::int64_t size() const { return offsets.extent(0) == 0 ? 0 : offsets.extent(0) - 1; }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return static_cast<std::int64_t>(offsets(list)); }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return start(list + 1); }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_list(std::int64_t list) const {
    prefetch_entry(offsets, list);
    prefetch_entry(offsets, list + 1);
  }

  void for_each_view(auto const& visit) const { visit(offsets); }

  void explain(std::string_view call, auto const& exec, std::int64_t list) const {
    require_position(call, exec, "offsets", offsets, list);
    require_position(call, exec, "offsets", offsets, list + 1);
    fail(call, {"offsets must not decrease, but offsets(", list, ") is ", read_on_host(exec, offsets, list),
                " and offsets(", list + 1, ") is ", read_on_host(exec, offsets, list + 1)});
  }
};

template <class Starts, class Stops>
struct StartStopBounds {
  using memory_space = typename Starts::memory_space;
  static constexpr bool adjacent = false;
  Starts starts;
  Stops stops;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(starts.extent(0)); }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return static_cast<std::int64_t>(starts(list)); }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return static_cast<std::int64_t>(stops(list)); }

  KOKKOS_FORCEINLINE_FUNCTION void prefetch_list(std::int64_t list) const {
    prefetch_entry(starts, list);
    prefetch_entry(stops, list);
  }

  void for_each_view(auto const& visit) const {
    visit(starts);
    visit(stops);
  }

  void explain(std::string_view call, auto const& exec, std::int64_t list) const {
    require_position(call, exec, "starts", starts, list);
    require_position(call, exec, "stops", stops, list);
    fail(call, {"a list must not stop before it starts, but starts(", list, ") is ", read_on_host(exec, starts, list),
                " and stops(", list, ") is ", read_on_host(exec, stops, list)});
  }
};

/// Lists of the given lengths that all start at 0.
template <class View>
struct CountBounds {
  using memory_space = typename View::memory_space;
  static constexpr bool adjacent = false;
  View counts;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(counts.extent(0)); }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t /*list*/) const { return 0; }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return static_cast<std::int64_t>(counts(list)); }

  void explain(std::string_view call, auto const& exec, std::int64_t list) const {
    require_position(call, exec, "counts", counts, list);
  }
};

struct RegularBounds {
  using memory_space = Kokkos::AnonymousSpace;
  static constexpr bool adjacent = true;
  std::int64_t count = 0;
  std::int64_t length = 0;

  KOKKOS_FUNCTION std::int64_t size() const { return count; }
  KOKKOS_FUNCTION std::int64_t start(std::int64_t list) const { return list * length; }
  KOKKOS_FUNCTION std::int64_t stop(std::int64_t list) const { return start(list) + length; }
  KOKKOS_FUNCTION static void prefetch_list(std::int64_t /*list*/) {}

  void explain(std::string_view call, auto const& /*exec*/, std::int64_t /*list*/) const {
    fail(call, {"the length of regular lists must not be negative, but is ", length});
  }
};

template <class T>
inline constexpr bool is_lists = false;

}  // namespace unfray::detail
