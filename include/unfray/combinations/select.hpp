#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/combinations/detail/select_tuples.hpp>
#include <unfray/combinations/tuple_function.hpp>
#include <unfray/lists/lists.hpp>

namespace unfray {
namespace detail::tuples {
struct SelectionAccess;
}

/// The tuples that passed, in their order: indices(tuple, slot) and positions(tuple, slot). Copies share storage.
template <class MemorySpace = Kokkos::DefaultExecutionSpace::memory_space>
class Selection {
 public:
  using memory_space = MemorySpace;

  Kokkos::View<std::int64_t**, MemorySpace> indices;
  Kokkos::View<std::int64_t**, MemorySpace> positions;

  KOKKOS_FUNCTION std::int64_t size() const { return static_cast<std::int64_t>(indices.extent(0)); }

  /// Where each list's tuples start, and their total.
  Kokkos::View<std::int64_t*, MemorySpace> offsets() const {
    return Kokkos::subview(buffers_.offsets, Kokkos::pair<std::int64_t, std::int64_t>(0, offset_count_));
  }

  /// The tuples as Lists, in which a tuple's position is its row.
  OffsetLists<MemorySpace> lists() const { return OffsetLists<MemorySpace>(offsets()); }

 private:
  friend detail::tuples::SelectionAccess;

  detail::tuples::SelectionBuffers<MemorySpace> buffers_;
  std::int64_t offset_count_ = 0;
};

struct detail::tuples::SelectionAccess {
  template <class Exec, class Space, class AnyTuples, class Elements, class Predicate>
  static void select(char const* call, Exec const& exec, Selection<Space>& out, AnyTuples const& tuples,
                     Elements const& elements, Predicate const& predicate) {
    Region const region(call);
    std::int64_t const total =
        select_tuples(call, exec, out.buffers_, plan_of(call, exec, tuples), elements, predicate, [&] {
          out.indices = out.positions = {};
          out.offset_count_ = 0;
        });
    Kokkos::pair<std::int64_t, std::int64_t> const rows(0, total);
    out.indices = Kokkos::subview(out.buffers_.indices, rows, Kokkos::ALL);
    out.positions = Kokkos::subview(out.buffers_.positions, rows, Kokkos::ALL);
    out.offset_count_ = group_count(tuples) + 1;
  }
};

/// Stores the tuples for which the predicate holds. It is asked more than once about a tuple.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TuplePredicate<AnyTuples, Elements> Predicate>
Selection<typename Exec::memory_space> select(Exec const& exec, AnyTuples const& tuples, Elements const& elements,
                                              Predicate const& predicate) {
  Selection<typename Exec::memory_space> out;
  detail::tuples::SelectionAccess::select("unfray::select", exec, out, tuples, elements, predicate);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow. If it cannot, it is left empty.
template <ExecutionSpace Exec, FixedTuplesFor<Exec> AnyTuples, SlotElementsFor<Exec, AnyTuples> Elements,
          TuplePredicate<AnyTuples, Elements> Predicate>
void select_into(Exec const& exec, Selection<typename Exec::memory_space>& out, AnyTuples const& tuples,
                 Elements const& elements, Predicate const& predicate) {
  detail::tuples::SelectionAccess::select("unfray::select_into", exec, out, tuples, elements, predicate);
}

}  // namespace unfray
