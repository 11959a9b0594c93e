#include <benchmark/benchmark.h>
#include <mpi.h>
#include <sched.h>
#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <harness/case.hpp>
#include <memory>
#include <numeric>
#include <thread>
#include <unfray/combinations.hpp>
#include <unfray/contraction.hpp>
#include <unfray/mpi.hpp>
#include <vector>
#include "../../unit_tests/contraction/graphs.hpp"

// The cases of --mpi. Under strong scaling the ranks share one job, and under weak scaling it grows with their number.
namespace perf::scaling {
namespace {

namespace mpi = unfray::mpi;
using Keys = Array<std::uint64_t>;

mpi::Comm make_comm() {
  return mpi::Comm(MPI_COMM_WORLD, {.takes_device_pointers = std::getenv("UNFRAY_PERF_DEVICE_MPI") != nullptr});
}

std::uint64_t over_ranks(MPI_Op operation, std::uint64_t number) {
  MPI_Allreduce(MPI_IN_PLACE, &number, 1, MPI_UINT64_T, operation, MPI_COMM_WORLD);
  return number;
}

bool on_all_ranks(bool holds) { return over_ranks(MPI_MAX, holds ? 0 : 1) == 0; }

/// A barrier at which ranks leave their cores to others.
void sleep_until_all_come() {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &request);
  for (int is_done = 0; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && is_done == 0;) {
    std::this_thread::sleep_for(std::chrono::microseconds(300));
  }
}

/// Where rank 0 may use the cores of all ranks, adds the peer that it does the whole job with their threads.
/// make(exec) gives that peer. Only within a template is a discarded branch left uncompiled.
template <class Space = Exec>
void add_one_process([[maybe_unused]] Case& job, [[maybe_unused]] mpi::Comm const& comm, [[maybe_unused]] double target,
                     [[maybe_unused]] std::function<Peer(Exec const&)> const& make) {
#ifdef KOKKOS_ENABLE_OPENMP
  if constexpr (std::is_same_v<Space, Kokkos::OpenMP>) {
    int const threads = comm.size() * Exec{}.concurrency();
    cpu_set_t cores;
    sched_getaffinity(0, sizeof(cores), &cores);
    if (!on_all_ranks(ranks_of(comm).size_on_node == comm.size() && CPU_COUNT(&cores) >= threads)) return;
    Peer const own = comm.rank() == 0 ? make(Space(threads)) : Peer{"", [] {}};
    job.peers.push_back({"one process", own.run, 1 / target, own.prepare ? own.prepare : [] {}});
  }
#endif
}

struct DrawRecords {
  Keys keys;
  Keys rows;
  std::uint64_t seed;
  std::uint64_t mask;
  std::int64_t first;

  KOKKOS_FUNCTION void operator()(std::int64_t index) const {
    keys(index) = random_bits(seed, first + index) & mask;
    if (rows.size() > 0) rows(index) = first + index;
  }

  void draw() const { unfray::detail::for_each_index("perf::draw", Exec{}, std::ssize(keys), *this); }

  /// Whether the keys rise over all ranks, are those that were drawn, and have their rows in a stable order.
  bool are_sorted() const {
    auto const own = download(keys);
    auto const own_rows = download(rows);
    std::uint64_t const last = own.empty() ? 0 : own.back();
    std::uint64_t before = 0;
    MPI_Exscan(&last, &before, 1, MPI_UINT64_T, MPI_MAX, MPI_COMM_WORLD);
    bool is_right = std::ranges::is_sorted(own) && (first == 0 || own.empty() || before <= own.front());
    std::uint64_t checksum = 0;
    for (std::size_t index = 0; index < own.size(); ++index) {
      checksum += random_bits(0, own[index]) - random_bits(0, random_bits(seed, first + index) & mask);
      if (own_rows.empty()) continue;
      is_right &= own[index] == (random_bits(seed, own_rows[index]) & mask);
      is_right &= index == 0 || own[index - 1] < own[index] || own_rows[index - 1] < own_rows[index];
    }
    return over_ranks(MPI_SUM, checksum) == 0 && on_all_ranks(is_right);
  }
};

Case sort_case(Settings const& settings, bool is_weak, bool with_values, std::uint64_t mask) {
  mpi::Comm const comm = make_comm();
  std::int64_t const size = is_weak ? settings.scaled(1 << 23) * comm.size() : settings.scaled(1 << 24);
  auto const records_of = [=](unfray::detail::Range part) {
    return DrawRecords{make_array<std::uint64_t>(part.size()), make_array<std::uint64_t>(with_values ? part.size() : 0),
                       settings.seed, mask, part.first};
  };
  DrawRecords const own = records_of(unfray::detail::even_share(size, comm.rank(), comm.size()));
  Case job;
  job.items = size;
  job.bytes = 16 * (std::ssize(own.keys) + std::ssize(own.rows));
  job.prepare = [=] { own.draw(); };
  job.run = [=] {
    with_values ? mpi::sort_by_key(Exec{}, comm, own.keys, own.rows) : mpi::sort(Exec{}, comm, own.keys);
  };
  job.is_right = [=] { return own.are_sorted(); };
  if (is_weak || mask == 0) return job;
  add_one_process(job, comm, 1.4, [&](Exec const& exec) {
    DrawRecords const all = records_of({0, size});
    auto const sorter = std::make_shared<unfray::Sorter<Exec>>(exec);
    return Peer{"", [=] { with_values ? sorter->sort_by_key(all.keys, all.rows) : sorter->sort(all.keys); }, 0,
                [=] { all.draw(); }};
  });
  return job;
}

struct Distance {
  KOKKOS_FUNCTION float operator()(Kokkos::Array<float, 3> const& a, Kokkos::Array<float, 3> const& b) const {
    return Kokkos::sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) + (a[2] - b[2]) * (a[2] - b[2]));
  }
};

/// The distances between all pairs of one list of points, plan included.
Case histogram_case(Settings const& settings, bool is_weak) {
  mpi::Comm const comm = make_comm();
  double const wanted = static_cast<double>(settings.scaled(1 << 27)) * (is_weak ? comm.size() : 2);
  std::vector<Kokkos::Array<float, 3>> places(std::llround(std::sqrt(2 * wanted)));
  for (std::size_t entry = 0; entry < 3 * places.size(); ++entry) {
    places[entry / 3][entry % 3] = static_cast<float>(random_unit(settings.seed, entry));
  }
  auto const points = upload(places);
  unfray::Lists const list(upload<std::int64_t>({0, std::ssize(places)}));
  unfray::RegularAxis const axis(100, 0, 2);
  auto const result = std::make_shared<unfray::Histogram<>>();
  Case job;
  job.items = std::ssize(places) * (std::ssize(places) - 1) / 2;
  job.bytes = 12 * std::ssize(places);
  job.run = [=] {
    auto const own = mpi::share(comm, unfray::combinations<2>(Exec{}, list));
    *result = unfray::histogram(Exec{}, own, points, Distance{}, axis);
    mpi::all_reduce(Exec{}, comm, *result);
  };
  job.is_right = [=, pairs = static_cast<double>(job.items)] {
    auto const counts = download(result->values);
    return on_all_ranks(std::accumulate(counts.begin(), counts.end(), 0.0) == pairs && counts.back() == 0);
  };
  if (is_weak) return job;
  add_one_process(job, comm, 1.1, [&](Exec const& exec) {
    return Peer{"", [=] { unfray::histogram(exec, unfray::combinations<2>(exec, list), points, Distance{}, axis); }};
  });
  return job;
}

/// A closed square lattice, with the search for its order in the time. Each tensor's entries are all equal, so its
/// value is known. Under weak scaling, one more index that all tensors share has a value for each rank.
Case network_case(Settings const& settings, bool is_weak) {
  mpi::Comm const comm = make_comm();
  // A delta joins at most 64 tensors.
  int const side = settings.quick ? 6 : is_weak ? 8 : 10;
  int const bond = side == 8 ? 6 : 4;
  graphs::Graph graph = graphs::on_vertices(graphs::lattice({side, side}), bond);
  double terms = std::pow(bond, graph.extents.size());
  if (is_weak) {
    int const label = graph.add_label(comm.size());
    for (std::vector<int>& labels : graph.tensors) labels.push_back(label);
    terms *= comm.size();
  }
  auto const network = graphs::network_of<double>(
      graph, [](std::size_t /*number*/, std::int64_t size) { return upload(std::vector<double>(size, 0.125)); });
  unfray::PlanOptions const options{.max_workspace_bytes = settings.quick ? 1 << 15 : 1 << 23};
  auto const value = std::make_shared<double>();
  Case job;
  job.items = std::ssize(network);
  job.bytes = 8 * job.items * bond * bond * bond * bond;
  job.run = [=] { *value = unfray::to_scalar(Exec{}, mpi::contract(Exec{}, comm, options, network)); };
  job.is_right = [=] { return on_all_ranks(std::abs(*value / terms / std::pow(0.125, side * side) - 1) < 1e-10); };
  if (is_weak) return job;
  add_one_process(job, comm, 1.1,
                  [&](Exec const& exec) { return Peer{"", [=] { unfray::contract(exec, options, network); }}; });
  return job;
}

int start() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  std::atexit([] { MPI_Finalize(); });
  lockstep.meet = [] { MPI_Barrier(MPI_COMM_WORLD); };
  lockstep.slowest = [](double seconds) {
    sleep_until_all_come();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
  };
  registered_cases().clear();
  for (bool const is_weak : {false, true}) {
    auto const add = [=](char const* name, auto make, auto... arguments) {
      add_case(std::string(is_weak ? "mpi/weak/" : "mpi/strong/") + name, Tier::quick,
               [=](Settings const& settings) { return make(settings, is_weak, arguments...); });
    };
    add("sort", sort_case, false, ~std::uint64_t{0});
    add("sort_by_key", sort_case, true, ~std::uint64_t{0});
    add("sort_by_key/all_equal", sort_case, true, std::uint64_t{0});
    add("histogram", histogram_case);
    add("network", network_case);
  }
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  benchmark::AddCustomContext("ranks", std::to_string(ranks));
  return rank;
}

Registration const starter([] { lockstep.start = start; });

}  // namespace
}  // namespace perf::scaling
