#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <unfray/core/allocation.hpp>
#include <unfray/core/transfer.hpp>
#include <vector>

// What a family of perf cases gives the harness, and the means to make its inputs.
namespace perf {

using Exec = Kokkos::DefaultExecutionSpace;
using Memory = Exec::memory_space;
using Action = std::function<void()>;

inline constexpr bool on_host = Kokkos::SpaceAccessibility<Exec, Kokkos::HostSpace>::accessible;

template <class T>
using Array = Kokkos::View<T*, Memory>;

struct Settings {
  bool quick = false;
  std::uint64_t seed = 1;
  /// Multiplies the size of large inputs: 1 for a CPU, more for a GPU with the memory, less under --quick.
  double scale = 1;

  std::int64_t scaled(std::int64_t size) const;
};

/// Another way to do the same job.
struct Peer {
  std::string name;
  Action run;
  /// How many times as fast as this peer unfray means to be; 0 for no target.
  double target = 0;
  /// Untimed, before each run. The case's own `prepare` if empty.
  Action prepare = {};
};

/// An input as the Python peers load it: flat, with NumPy's name for its type.
struct SharedInput {
  std::string name;
  std::string dtype;
  std::vector<std::int64_t> shape;
  std::function<std::vector<char>()> bytes;
};

enum class Limit { copy, fill };

/// One row of results. Its functions own their data, by capture, and the harness fences after each.
struct Case {
  /// What a run handles (tuples, elements or keys), and the least it must read plus the least it must write.
  std::int64_t items = 0;
  std::int64_t bytes = 0;
  /// The threaded loop, moving as many bytes, that the rate is compared with; and the share of it aimed for, or 0.
  Limit limit = Limit::copy;
  double limit_target = 0;
  /// Items a second aimed for on an H100, or 0.
  double h100_rate_target = 0;
  /// How many calls a run makes, where one alone is too short to time or must not see the same input twice.
  int calls = 1;

  Action prepare = [] {};
  Action run;
  /// Judges the result of the latest `run`.
  std::function<bool()> is_right;
  std::vector<Peer> peers;

  /// The function in perf_tests/python that makes this case's Python peers, and the text that it is given.
  std::string python_job;
  std::string python_argument;
  std::vector<SharedInput> python_inputs;

  template <class T>
  void share(std::string name, Array<T> view, std::vector<std::int64_t> shape = {});
};

enum class Tier { quick, full };

/// Registers a case. It is made only if it is chosen, and is dropped before the next. --quick runs Tier::quick alone.
void add_case(std::string const& name, Tier tier, std::function<Case(Settings const&)> make);

/// Runs a function that calls add_case, before main: `Registration const sort_cases([] { add_case(...); });`.
struct Registration {
  explicit Registration(void (*add_cases)()) { add_cases(); }
};

/// How the ranks of --mpi keep in step. All see the same times, and so make the same runs.
struct Lockstep {
  /// Starts MPI, replaces the cases with its own, and gives the rank. It is empty in a build without MPI.
  int (*start)() = nullptr;
  void (*meet)() = [] {};
  double (*slowest)(double seconds) = [](double seconds) { return seconds; };
};

inline constinit Lockstep lockstep;

/// Number `index` of the random stream `seed` (SplitMix64), so that inputs are the same on any back end.
KOKKOS_INLINE_FUNCTION std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed * 0xd1342543de82ef95 + (index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Uniform on (0, 1).
KOKKOS_INLINE_FUNCTION double random_unit(std::uint64_t seed, std::uint64_t index) {
  return (static_cast<double>(random_bits(seed, index) >> 12) + 0.5) * 0x1p-52;
}

/// Uninitialised, and on huge pages like the library's own, so that peers and limits get the same memory.
template <class T>
Array<T> make_array(std::int64_t size) {
  return unfray::detail::allocate<Array<T>>("unfray-perf", "perf::array", Exec{}, size);
}

template <class T>
Array<T> upload(std::vector<T> const& values) {
  Array<T> view = make_array<T>(std::ssize(values));
  unfray::detail::copy_from_host<Memory>(Exec{}, view.data(), values.data(), std::ssize(values));
  return view;
}

/// The storage of a contiguous View.
template <class View>
std::vector<typename View::non_const_value_type> download(View const& view) {
  std::vector<typename View::non_const_value_type> values(view.span());
  unfray::detail::copy_to_host<Memory>(Exec{}, values.data(), view.data(), std::ssize(values));
  return values;
}

template <class T>
void Case::share(std::string name, Array<T> view, std::vector<std::int64_t> shape) {
  char const kind = std::is_floating_point_v<T> ? 'f' : std::is_signed_v<T> ? 'i' : std::is_unsigned_v<T> ? 'u' : 'c';
  if (shape.empty()) shape = {static_cast<std::int64_t>(view.size())};
  python_inputs.push_back({std::move(name), kind + std::to_string(sizeof(T)), std::move(shape), [view] {
                             std::vector<char> content(view.size() * sizeof(T));
                             unfray::detail::copy_bytes<Kokkos::HostSpace, Memory>(Exec{}, content.data(), view.data(),
                                                                                   content.size());
                             return content;
                           }});
}

struct Entry {
  std::string name;
  Tier tier;
  std::function<Case(Settings const&)> make;
};

std::vector<Entry>& registered_cases();

}  // namespace perf
