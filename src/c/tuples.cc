#include <unfray/combinations/indices.hpp>
#include <utility>
#include "call.hpp"

struct unfray_tuples {
  virtual ~unfray_tuples() = default;
  virtual void update(char const* call, unfray::c::Exec const& exec, unfray_lists const* lists) = 0;
  virtual int64_t size() const = 0;
  virtual Kokkos::View<int64_t const*, unfray::c::Memory> offsets() const = 0;
  virtual void write(char const* call, unfray::c::Exec const& exec, bool as_positions, int64_t first, int64_t last,
                     int64_t* out) const = 0;
};

namespace unfray::c {
namespace {

StartStopLists<Memory> lists_at(char const* call, unfray_lists const* all, int number) {
  unfray_lists const& lists = (&required(call, "lists", all))[number];
  return {borrow<int64_t const>(call, "starts", lists.starts, lists.count),
          borrow<int64_t const>(call, "stops", lists.stops, lists.count)};
}

template <class Set, int... Source>
struct HeldTuples final : unfray_tuples {
  Set set;

  explicit HeldTuples(Set planned) : set(std::move(planned)) {}

  void update(char const* call, Exec const& exec, unfray_lists const* lists) override {
    set.update(exec, lists_at(call, lists, Source)...);
  }

  int64_t size() const override { return set.size(); }
  Kokkos::View<int64_t const*, Memory> offsets() const override { return set.offsets(); }

  void write(char const* call, Exec const& exec, bool as_positions, int64_t first, int64_t last,
             int64_t* out) const override {
    Set const part = set.slice(first, last);
    require_array(call, "the output", out, part.size(), set.n() * int64_t{sizeof(*out)}, alignof(int64_t));
    Kokkos::View<int64_t**, Kokkos::LayoutRight, Memory> const table(out, part.size(), set.n());
    as_positions ? unfray::positions(exec, part, table) : unfray::indices(exec, part, table);
  }
};

template <int... Source, class Set>
unfray_tuples* hold(Set set) {
  return new HeldTuples<Set, Source...>(std::move(set));
}

unfray_tuples* plan_tuples(char const* call, Exec const& exec, int pattern, int n, unfray_lists const* all) {
  auto const lists = [&](int number) { return lists_at(call, all, number); };
  switch (pattern) {
    case UNFRAY_COMBINATIONS:
      return hold<0>(unfray::combinations(exec, lists(0), n));
    case UNFRAY_COMBINATIONS_WITH_REPLACEMENT:
      return hold<0>(unfray::combinations_with_replacement(exec, lists(0), n));
    case UNFRAY_PERMUTATIONS:
      return hold<0>(unfray::permutations(exec, lists(0), n));
    case UNFRAY_CARTESIAN:
      if (n == 2) return hold<0, 1>(unfray::cartesian(exec, lists(0), lists(1)));
      if (n == 3) return hold<0, 1, 2>(unfray::cartesian(exec, lists(0), lists(1), lists(2)));
      fail(call, {"n must be 2 or 3 for UNFRAY_CARTESIAN, but is ", n});
    default:
      fail(call, {"pattern must be a tag such as UNFRAY_COMBINATIONS, but is ", pattern});
  }
}

}  // namespace
}  // namespace unfray::c

using namespace unfray::c;

int unfray_tuples_create(unfray_tuples** tuples, int pattern, int n, unfray_lists const* lists) {
  constexpr char const* call = "unfray_tuples_create";
  if (tuples != nullptr) *tuples = nullptr;
  return guarded(call, [&](Exec const& exec) {
    unfray_tuples*& made = required(call, "tuples", tuples);
    made = plan_tuples(call, exec, pattern, n, lists);
  });
}

int unfray_tuples_update(unfray_tuples* tuples, unfray_lists const* lists) {
  constexpr char const* call = "unfray_tuples_update";
  return guarded(call, [&](Exec const& exec) { required(call, "tuples", tuples).update(call, exec, lists); });
}

void unfray_tuples_destroy(unfray_tuples* tuples) { destroy(tuples); }

int unfray_tuples_size(unfray_tuples const* tuples, int64_t* size) {
  constexpr char const* call = "unfray_tuples_size";
  return guarded(call,
                 [&](Exec const& /*exec*/) { required(call, "size", size) = required(call, "tuples", tuples).size(); });
}

int unfray_tuples_offsets(unfray_tuples const* tuples, int64_t* offsets) {
  constexpr char const* call = "unfray_tuples_offsets";
  return guarded(call, [&](Exec const& exec) {
    auto const own = required(call, "tuples", tuples).offsets();
    Kokkos::deep_copy(exec, borrow<int64_t>(call, "offsets", offsets, static_cast<int64_t>(own.size())), own);
  });
}

int unfray_tuples_indices(unfray_tuples const* tuples, int64_t first, int64_t last, int64_t* indices) {
  constexpr char const* call = "unfray_tuples_indices";
  return guarded(
      call, [&](Exec const& exec) { required(call, "tuples", tuples).write(call, exec, false, first, last, indices); });
}

int unfray_tuples_positions(unfray_tuples const* tuples, int64_t first, int64_t last, int64_t* positions) {
  constexpr char const* call = "unfray_tuples_positions";
  return guarded(call, [&](Exec const& exec) {
    required(call, "tuples", tuples).write(call, exec, true, first, last, positions);
  });
}
