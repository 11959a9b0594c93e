#include <memory>
#include <sort/peers.hpp>
#include <unfray/sort.hpp>

// Sorts that give an order or carry values, of whole Views and within lists.
namespace perf::sorts {
namespace {

using Indices = Array<std::int64_t>;
using SharedSorter = std::shared_ptr<unfray::Sorter<Exec>>;

SharedSorter make_sorter() { return std::make_shared<unfray::Sorter<Exec>>(Exec{}); }

/// One list if `mean_length` is 0.
template <class Key>
Input<Key> make_input(Settings const& settings, Shape shape, double mean_length) {
  auto const keys = make_keys<Key>(shape, large_size(settings), settings.seed);
  return mean_length == 0 ? Input<Key>(keys)
                          : Input<Key>(keys, make_offsets(std::ssize(keys), mean_length, false, settings.seed));
}

template <class Key>
void ask_python(Case& job, Input<Key> const& input, char const* python_job, double target) {
  job.python_job = python_job;
  job.python_argument = std::to_string(target);
  job.share("keys", input.original);
  job.share("offsets", input.offsets);
}

/// A case whose run leaves the order in *order.
template <class Key>
Case order_case(Input<Key> const& input, std::shared_ptr<Indices> const& order) {
  Case job;
  job.items = input.size();
  job.bytes = input.size() * static_cast<std::int64_t>(sizeof(Key) + sizeof(std::int64_t));
  job.prepare = [order] { *order = {}; };
  job.is_right = [=] { return input.is_stable_order(*order); };
  return job;
}

template <class Key>
Case argsort(Settings const& settings, Shape shape) {
  auto const input = make_input<Key>(settings, shape, 0);
  auto const order = std::make_shared<Indices>();
  Case job = order_case(input, order);
  job.run = [=] { *order = unfray::argsort(Exec{}, input.original); };
  if (shape == Shape::uniform) {
    auto const run = [input, sorter = make_sorter(), out = make_array<std::int64_t>(input.size())] {
      sorter->argsort(input.original, out);
    };
    job.peers.push_back({"Sorter", run, 1 / 1.3});
  }
  ask_python(job, input, "argsort", 4);
  return job;
}

Case argsort_in_lists(Settings const& settings) {
  auto const input = make_input<float>(settings, Shape::exponential, 7.5);
  auto const order = std::make_shared<Indices>();
  Case job = order_case(input, order);
  job.run = [=] { *order = unfray::argsort(Exec{}, unfray::Lists(input.offsets), input.original); };
  ask_python(job, input, "argsort_lists", 8);
  return job;
}

/// A case that sorts the keys with their indices as values.
template <class Key>
Case by_key_case(Input<Key> const& input, Indices const& values) {
  Case job = input.in_place_case();
  job.bytes += 2 * input.size() * static_cast<std::int64_t>(sizeof(std::int64_t));
  Indices const indices = make_array<std::int64_t>(input.size());
  fill_with_indices(indices, input.offsets);
  job.prepare = [=] {
    input.restore();
    Kokkos::deep_copy(Exec{}, values, indices);
  };
  job.is_right = [=] { return input.is_sorted() && input.is_stable_order(values); };
  add_vendor_sort(job, input, values, sizeof(Key) == 8 ? 1.3 : 1);
  return job;
}

template <class Key>
Case sort_by_key(Settings const& settings, Shape shape) {
  auto const input = make_input<Key>(settings, shape, 0);
  Indices const values = make_array<std::int64_t>(input.size());
  Case job = by_key_case(input, values);
  job.run = [=] { unfray::sort_by_key(Exec{}, input.keys, values); };
  if constexpr (std::is_same_v<Key, std::uint64_t>) {
    job.peers.push_back({"Sorter", [=, sorter = make_sorter()] { sorter->sort_by_key(input.keys, values); }, 1 / 1.3});
    add_kokkos_sort_by_key(job, input.keys, values);
  }
  ask_python(job, input, "argsort", 4);
  return job;
}

Case sort_with_two_views(Settings const& settings) {
  auto const input = make_input<std::uint64_t>(settings, Shape::morton, 0);
  Indices const values = make_array<std::int64_t>(input.size());
  Case job = by_key_case(input, values);
  auto const masses = make_keys<float>(Shape::uniform, input.size(), settings.seed);
  job.bytes += 2 * input.size() * static_cast<std::int64_t>(sizeof(float));
  job.run = [=] { unfray::sort_by_key(Exec{}, input.keys, masses, values); };
  ask_python(job, input, "argsort", 4);
  return job;
}

template <class Key>
Case sort_in_lists(Settings const& settings, double mean_length) {
  auto const input = make_input<Key>(settings, Shape::exponential, mean_length);
  Case job = input.in_place_case();
  job.run = [=] { unfray::sort(Exec{}, unfray::Lists(input.offsets), input.keys); };
  add_vendor_sort(job, input, {}, 1);
  ask_python(job, input, "sort_lists", mean_length == 7.5 ? 20 : 1);
  return job;
}

struct SparseMatrix {
  struct {
    Indices row_map;
    Array<std::uint32_t> entries;
  } graph;
  Indices values;
};

Case sort_matrix_rows(Settings const& settings) {
  auto const input = make_input<std::uint32_t>(settings, Shape::outlier, 27);
  SparseMatrix const matrix{{input.offsets, input.keys}, make_array<std::int64_t>(input.size())};
  Case job = by_key_case(input, matrix.values);
  job.run = [=] { unfray::sort_rows(Exec{}, matrix); };
  add_kokkos_kernels_sort(job, input, matrix.values);
  return job;
}

Case sort_by_comparator(Settings const& settings) {
  Input<double> const input(make_keys<double>(Shape::normal, large_size(settings) / 4 + 1, settings.seed));
  Case job = input.in_place_case();
  job.run = [=] { unfray::sort(Exec{}, IsLess{}, input.keys); };
  add_kokkos_comparator_sort(job, input.keys);
  return job;
}

struct Halves {
  KOKKOS_FUNCTION Kokkos::pair<std::uint32_t, std::uint32_t> operator()(std::uint64_t key) const {
    return {static_cast<std::uint32_t>(key >> 32), static_cast<std::uint32_t>(key)};
  }
};

Case sort_by_projection(Settings const& settings) {
  auto const input = make_input<std::uint64_t>(settings, Shape::uniform, 0);
  Case job = input.in_place_case();
  job.run = [=] { unfray::sort(Exec{}, Halves{}, input.keys); };
  KeyPeers<std::uint64_t>{job, input.keys, input.size()}.add_ips4o(0);
  return job;
}

template <class Key>
void add_argsort(Shape shape, Tier tier = Tier::full) {
  add_case("sort/argsort/" + type_name<Key>() + "_" + name_of(shape), tier,
           [=](Settings const& settings) { return argsort<Key>(settings, shape); });
}

template <class Key>
void add_lists(double mean_length, char const* name, Tier tier = Tier::full) {
  add_case("sort/lists/" + type_name<Key>() + "_mean_" + name, tier,
           [=](Settings const& settings) { return sort_in_lists<Key>(settings, mean_length); });
}

Registration const record_cases([] {
  add_argsort<std::uint64_t>(Shape::uniform, Tier::quick);
  add_argsort<double>(Shape::normal);
  add_argsort<float>(Shape::exponential);
  add_argsort<std::uint32_t>(Shape::heavy_tailed);
  add_argsort<double>(Shape::clustered);
  add_argsort<std::uint32_t>(Shape::outlier);
  add_case("sort/by_key/u64_uniform", Tier::quick,
           [](auto const& settings) { return sort_by_key<std::uint64_t>(settings, Shape::uniform); });
  add_case("sort/by_key/u32_morton", Tier::full,
           [](auto const& settings) { return sort_by_key<std::uint32_t>(settings, Shape::morton); });
  add_case("sort/by_key/u64_morton_two_views", Tier::full, sort_with_two_views);
  add_lists<float>(7.5, "7.5", Tier::quick);
  add_lists<double>(7.5, "7.5");
  add_lists<float>(2, "2");
  add_lists<double>(40, "40");
  add_lists<float>(100, "100");
  add_lists<double>(100000, "100000");
  add_case("sort/lists/argsort_f32_mean_7.5", Tier::quick, argsort_in_lists);
  add_case("sort/rows/mean_27", Tier::quick, sort_matrix_rows);
  add_case("sort/comparator/f64_normal", Tier::quick, sort_by_comparator);
  add_case("sort/projection/u32_pairs", Tier::quick, sort_by_projection);
});

}  // namespace
}  // namespace perf::sorts
