#include <algorithm>
#include <combinations/plain_loops.hpp>
#include <memory>
#include <numeric>

// Plans, indices and positions.
namespace perf::combinations {
namespace {

enum class Kind { combinations, with_replacement, permutations, cartesian };

/// What a result should be: the tuples from number `first` on.
struct Expected {
  Array<std::int64_t> offsets;
  Kind kind;
  int n;
  bool as_positions = false;
  std::int64_t first = 0;
};

/// Recursion over the slots, against a table on the host. Rows outside the table are only counted.
template <class Word>
struct Checker {
  Expected expected;
  Kokkos::View<Word const**, Kokkos::LayoutStride, Kokkos::HostSpace> table;
  std::int64_t row = -expected.first;
  bool is_right = true;
  std::vector<std::int64_t> tuple = std::vector<std::int64_t>(expected.n);

  void visit(std::int64_t base, std::int64_t length, int slot) {
    if (slot == expected.n) {
      if (row >= 0 && row < static_cast<std::int64_t>(table.extent(0))) {
        for (int column = 0; column < slot; ++column) is_right &= table(row, column) == base + tuple[column];
      }
      ++row;
      return;
    }
    bool const rises = slot > 0 && (expected.kind == Kind::combinations || expected.kind == Kind::with_replacement);
    std::int64_t const first = rises ? tuple[slot - 1] + (expected.kind == Kind::combinations ? 1 : 0) : 0;
    for (tuple[slot] = first; tuple[slot] < length; ++tuple[slot]) {
      if (expected.kind != Kind::permutations || std::count(tuple.begin(), tuple.begin() + slot, tuple[slot]) == 0)
        visit(base, length, slot + 1);
    }
  }
};

template <class Table>
bool holds(Table const& table, Expected const& expected) {
  Checker<typename Table::value_type> checker{expected, to_host(table)};
  auto const offsets = to_host(expected.offsets);
  for (std::size_t list = 0; list + 1 < offsets.size(); ++list) {
    checker.visit(expected.as_positions ? offsets(list) : 0, offsets(list + 1) - offsets(list), 0);
  }
  return checker.is_right && checker.row == static_cast<std::int64_t>(table.extent(0));
}

using Table = Kokkos::View<std::int64_t**, Memory>;

/// The combinations of a list that begin with the earlier slots of `tuple`, and have this one from `first` to `last`.
template <int N, int Slot = 0>
[[gnu::always_inline]] inline void plain_rows(int length, int first, int last, int (&tuple)[N], std::int64_t*& to) {
  for (tuple[Slot] = first; tuple[Slot] < last; ++tuple[Slot]) {
    if constexpr (Slot + 1 < N) {
      plain_rows<N, Slot + 1>(length, tuple[Slot] + 1, length, tuple, to);
    } else {
      for (int const index : tuple) *to++ = index;
    }
  }
}

template <int N>
std::int64_t choose(std::int64_t length) {
  std::int64_t count = 1;
  for (int step = 0; step < N; ++step) count = count * (length - step) / (step + 1);
  return count;
}

/// Nested loops that write the combinations of each list. Unless `reused`, they count and allocate first, as a one-shot
/// call must. A single list is shared among threads by its first index.
template <int N>
Peer plain_indices(Array<std::int64_t> const& list_offsets, bool reused) {
  auto const offsets = to_host(list_offsets);
  bool const single = offsets.size() == 2;
  std::int64_t const parts = single ? offsets(1) : static_cast<std::int64_t>(offsets.size()) - 1;
  auto const first_rows = std::make_shared<HostArray<std::int64_t>>();
  auto const rows = std::make_shared<HostArray<std::int64_t>>();
  auto const run = [=] {
    std::int64_t const* const bounds = offsets.data();
    if (!reused || first_rows->size() == 0) {
      *first_rows = make_host_array<std::int64_t>(parts + 1);
      std::int64_t* const firsts = first_rows->data();
      firsts[0] = 0;
      parallel_loop(parts, [=](std::int64_t part) {
        firsts[part + 1] = single ? choose<N - 1>(parts - 1 - part) : choose<N>(bounds[part + 1] - bounds[part]);
      });
      std::partial_sum(firsts, firsts + parts + 1, firsts);
      *rows = make_host_array<std::int64_t>(N * firsts[parts]);
    }
    parallel_loop(parts, [=, firsts = first_rows->data(), out = rows->data()](std::int64_t part) {
      auto const length = static_cast<int>(single ? parts : bounds[part + 1] - bounds[part]);
      int const first = single ? static_cast<int>(part) : 0;
      int tuple[N];
      std::int64_t* to = out + N * firsts[part];
      plain_rows<N>(length, first, single ? first + 1 : length, tuple, to);
    });
  };
  auto const prepare = [=] {
    if (!reused) *rows = {};
  };
  return {"loop", run, 0, prepare};
}

Case with_plain_loop(Case job, Array<std::int64_t> const& offsets, int n, bool reused) {
  auto* const make = n == 2 ? plain_indices<2> : n == 3 ? plain_indices<3> : plain_indices<4>;
  job.peers = {make(offsets, reused)};
  return job;
}

Case filling_case(std::int64_t rows, int n, std::int64_t word_bytes) {
  Case job;
  job.items = rows;
  job.bytes = rows * n * word_bytes;
  job.limit = Limit::fill;
  return job;
}

/// Plan and allocation included.
Case one_shot_case(Settings const& settings, Shape shape, int n) {
  auto const offsets = make_offsets(settings, shape, n, Output::per_tuple);
  auto const result = std::make_shared<Table>();
  Case job = filling_case(unfray::combinations(Exec{}, unfray::Lists(offsets), n).size(), n, 8);
  job.prepare = [=] { *result = {}; };
  job.run = [=] { *result = unfray::indices(Exec{}, unfray::combinations(Exec{}, unfray::Lists(offsets), n)); };
  job.is_right = [=] { return holds(*result, {offsets, Kind::combinations, n}); };
  job.python_job = "argcombinations";
  job.python_argument = std::to_string(n);
  job.share("offsets", offsets);
  return with_plain_loop(job, offsets, n, false);
}

template <class Out = Table, class Plan>
Case into_case(Plan const& plan, Expected const& expected) {
  auto const out = unfray::detail::allocate<Out>("unfray-perf", "perf::table", Exec{}, plan.size(), plan.n());
  Case job = filling_case(plan.size(), plan.n(), sizeof(typename Out::value_type));
  job.run = [=] { expected.as_positions ? unfray::positions(Exec{}, plan, out) : unfray::indices(Exec{}, plan, out); };
  job.is_right = [=] { return holds(out, expected); };
  return job;
}

/// `make` gets the offsets, sized for n-tuples, and their Lists.
template <class Make>
void add_index_cases(std::string const& job, int n, std::vector<Shape> const& shapes,
                     std::vector<Shape> const& quick_shapes, Make const& make) {
  add_cases(job, shapes, quick_shapes, [=](Settings const& settings, Shape shape) {
    auto const offsets = make_offsets(settings, shape, n, Output::per_tuple);
    return make(offsets, unfray::Lists(offsets));
  });
}

Case plan_case(Settings const& settings, Shape shape, bool reused) {
  auto const offsets = make_offsets(settings, shape, 3, Output::per_list);
  unfray::Lists const lists(offsets);
  auto const plan =
      std::make_shared<decltype(unfray::combinations<3>(Exec{}, lists))>(unfray::combinations<3>(Exec{}, lists));
  Case job;
  job.items = lists.size();
  job.bytes = 16 * lists.size();
  job.run = [=] {
    if (reused) return plan->update(Exec{}, lists);
    *plan = unfray::combinations<3>(Exec{}, lists);
  };
  job.is_right = [=] {
    auto const bounds = download(offsets);
    std::vector<std::int64_t> expected(bounds.size());
    for (std::size_t list = 0; list + 1 < bounds.size(); ++list) {
      std::int64_t const length = bounds[list + 1] - bounds[list];
      expected[list + 1] = expected[list] + length * (length - 1) * (length - 2) / 6;
    }
    return download(plan->offsets()) == expected && plan->size() == expected.back();
  };
  return job;
}

Registration const index_cases([] {
  using Offsets = Array<std::int64_t> const&;
  using Lists = unfray::OffsetLists<Memory> const&;
  std::vector<Shape> const usual{Shape::mean_7_5};
  std::vector<Shape> const short_and_long{Shape::mean_7_5, Shape::mean_40};
  for (bool const reused : {false, true}) {
    add_cases(reused ? "update" : "plan", {Shape::mean_2, Shape::ten}, {Shape::mean_2},
              [=](Settings const& settings, Shape shape) { return plan_case(settings, shape, reused); });
  }
  for (int const n : {2, 3, 4}) {
    add_cases("indices_" + std::to_string(n), all_shapes, usual,
              [=](Settings const& settings, Shape shape) { return one_shot_case(settings, shape, n); });
    add_index_cases("indices_into_" + std::to_string(n), n, all_shapes, n == 3 ? all_shapes : usual,
                    [=](Offsets offsets, Lists lists) {
                      Case const job =
                          into_case(unfray::combinations(Exec{}, lists, n), {offsets, Kind::combinations, n});
                      return with_plain_loop(job, offsets, n, true);
                    });
  }
  add_index_cases("indices_into_5", 4, usual, {}, [](Offsets offsets, Lists lists) {
    return into_case(unfray::combinations(Exec{}, lists, 5), {offsets, Kind::combinations, 5});
  });
  add_index_cases("indices_into_int32_columns", 3, short_and_long, {}, [](Offsets offsets, Lists lists) {
    using Columns = Kokkos::View<std::int32_t**, Kokkos::LayoutLeft, Memory>;
    return into_case<Columns>(unfray::combinations<3>(Exec{}, lists), {offsets, Kind::combinations, 3});
  });
  add_index_cases("positions_into", 3, short_and_long, usual, [](Offsets offsets, Lists lists) {
    return into_case(unfray::combinations<3>(Exec{}, lists), {offsets, Kind::combinations, 3, true});
  });
  add_index_cases("indices_into_slice", 3, {Shape::single}, {}, [](Offsets offsets, Lists lists) {
    auto const triples = unfray::combinations<3>(Exec{}, lists);
    std::int64_t const first = triples.size() / 3;
    return into_case(triples.slice(first, triples.size()), {offsets, Kind::combinations, 3, false, first});
  });
  add_index_cases("indices_into_with_replacement", 2, short_and_long, usual, [](Offsets offsets, Lists lists) {
    return into_case(unfray::combinations_with_replacement<2>(Exec{}, lists), {offsets, Kind::with_replacement, 2});
  });
  add_index_cases("indices_into_permutations", 2, short_and_long, usual, [](Offsets offsets, Lists lists) {
    return into_case(unfray::permutations<2>(Exec{}, lists), {offsets, Kind::permutations, 2});
  });
  add_index_cases("indices_into_cartesian", 2, short_and_long, usual, [](Offsets offsets, Lists lists) {
    return into_case(unfray::cartesian(Exec{}, lists, lists), {offsets, Kind::cartesian, 2});
  });
});

}  // namespace
}  // namespace perf::combinations
