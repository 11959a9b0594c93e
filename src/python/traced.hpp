#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <unfray/combinations.hpp>
#include "../c/call.hpp"
#include "traced_math.hpp"

// What the source that _source.py writes stands on: each consumer, called on memory that Python owns.
namespace unfray::traced {

using c::Exec;
using c::Memory;

/// It has equal bins if `edges` is null.
struct AxisOfJob {
  std::int64_t bins;
  double low;
  double high;
  double const* edges;
};

/// One step of a walk. _walk.py has the same struct.
struct Job {
  std::int64_t first_list;
  std::int64_t list_count;
  std::int64_t first_tuple;
  std::int64_t last_tuple;  // negative for all
  std::int64_t limit;       // a set of more tuples is only counted
  std::int64_t size;        // gets the number of tuples
  std::int64_t rows;        // of the outputs; select says here how many it wrote
  void* outputs[4];
  std::int64_t* offsets;  // unless null, gets those of a set that is only counted, or of a selection
  AxisOfJob axes[2];
};

struct Bounds {
  std::int64_t const* starts;
  std::int64_t const* stops;
  std::int64_t content_length;
};

/// A field of the elements, or of the events. A plain one is contiguous and has no index.
template <class T, bool IsPlain>
struct Column {
  char const* data;
  std::int64_t stride_bytes;
  std::int64_t const* index;

  KOKKOS_FORCEINLINE_FUNCTION T operator[](std::int64_t at) const {
    if constexpr (IsPlain) {
      return reinterpret_cast<T const*>(data)[at];
    } else {
      return *reinterpret_cast<T const*>(data + (index != nullptr ? index[at] : at) * stride_bytes);
    }
  }
};

template <class Data>
using ViewOf = Kokkos::View<Data, Memory>;

inline OffsetLists<Memory> adjacent_lists(Job const& job, Bounds const& bounds) {
  return OffsetLists<Memory>(ViewOf<std::int64_t const*>(bounds.starts + job.first_list, job.list_count + 1));
}

inline StartStopLists<Memory> scattered_lists(Job const& job, Bounds const& bounds) {
  return {ViewOf<std::int64_t const*>(bounds.starts + job.first_list, job.list_count),
          ViewOf<std::int64_t const*>(bounds.stops + job.first_list, job.list_count)};
}

/// Gives compute(position), which each thread computes as vector code for neighbouring positions, and keeps a while.
/// The walk asks for one element at a time, so this doubles the speed of trijets from pt, eta, phi and mass.
template <class Compute>
class ElementCache {
 public:
  using Entry = std::invoke_result_t<Compute, std::int64_t>;

  ElementCache(Exec const& exec, Bounds const& bounds, Compute const& compute)
      : threads_(exec),
        compute_(compute),
        end_(bounds.content_length),
        bytes_(detail::allocate<ViewOf<char*>>("unfray", "unfray::python::element_cache", exec,
                                               threads_.size() * sizeof(Lines))) {
    for (int thread = 0; thread < threads_.size(); ++thread) std::ranges::fill(lines_of(thread).firsts, -1);
  }

  KOKKOS_FORCEINLINE_FUNCTION Entry const& operator[](std::int64_t position) const {
    Lines& own = lines_of(thread_number());
    std::int64_t const first = position & -line_size;
    std::int64_t const place = position & (line_count * line_size - 1);
    if (own.firsts[place / line_size] != first) {
      own.firsts[place / line_size] = first;
      fill(&own.entries[place & -line_size], first);
    }
    return own.entries[place];
  }

 private:
  static constexpr int line_size = 16;
  /// They hold twice the elements that the walk takes together.
  static constexpr int line_count = 1024;

  struct Lines {
    std::int64_t firsts[line_count];
    Entry entries[line_count * line_size];
  };

  /// A thread has one number throughout a kernel, so a compiler may ask once.
  [[gnu::const, gnu::noinline]] int thread_number() const { return threads_.acquire(); }

  Lines& lines_of(int thread) const { return reinterpret_cast<Lines*>(bytes_.data())[thread]; }

  [[gnu::noinline]] void fill(Entry* __restrict line, std::int64_t first) const {
    std::int64_t const count = std::min<std::int64_t>(line_size, end_ - first);
    for (std::int64_t lane = 0; lane < count; ++lane) line[lane] = compute_(first + lane);
  }

  Kokkos::Experimental::UniqueToken<Exec, Kokkos::Experimental::UniqueTokenScope::Global> threads_;
  Compute compute_;
  std::int64_t end_;
  ViewOf<char*> bytes_;
};

template <class View>
void copy_out(Exec const& exec, View const& from, void* to) {
  exec.fence("unfray::python");
  std::copy_n(from.data(), from.size(), static_cast<typename View::non_const_value_type*>(to));
}

/// Narrows `tuples` to the job's, and says whether they are few enough to walk.
template <class Set>
bool take_step(Exec const& exec, Job& job, Set& tuples) {
  if (job.last_tuple >= 0) tuples = tuples.slice(job.first_tuple, job.last_tuple);
  job.size = tuples.size();
  if (job.size > job.limit && job.offsets != nullptr) copy_out(exec, tuples.offsets(), job.offsets);
  return job.size <= job.limit;
}

template <class Data, class... Extents>
ViewOf<Data> output(Job const& job, int number, Extents... extents) {
  return ViewOf<Data>(static_cast<typename ViewOf<Data>::pointer_type>(job.outputs[number]), job.rows, extents...);
}

template <class T>
BestTuples<T, Memory> best_tuples(Job const& job, int n) {
  return {output<bool*>(job, 0), output<T*>(job, 1), output<std::int64_t**>(job, 2, n),
          output<std::int64_t**>(job, 3, n)};
}

template <class T>
RankedTuples<T, Memory> ranked_tuples(Job const& job, int k, int n) {
  return {output<std::int64_t*>(job, 0), output<T**>(job, 1, k), output<std::int64_t***>(job, 2, k, n),
          output<std::int64_t***>(job, 3, k, n)};
}

template <class... Arguments>
void select_indices(Exec const& exec, Job& job, Arguments const&... arguments) {
  auto const selection = unfray::select(exec, arguments...);
  job.rows = selection.size();
  copy_out(exec, selection.indices, job.outputs[0]);
  copy_out(exec, selection.offsets(), job.offsets);
}

template <int Axes, class... Made>
Histogram<Axes, Memory> empty_histogram(Exec const& exec, Job const& job, Made const&... made) {
  if constexpr (sizeof...(Made) == Axes) {
    return Histogram<Axes, Memory>(exec, made...);
  } else {
    AxisOfJob const& axis = job.axes[sizeof...(Made)];
    if (axis.edges == nullptr) {
      return empty_histogram<Axes>(exec, job, made..., RegularAxis(axis.bins, axis.low, axis.high));
    }
    return empty_histogram<Axes>(exec, job, made..., VariableAxis(std::span(axis.edges, axis.bins + 1)));
  }
}

template <int Axes, class... Arguments>
void fill_histogram(Exec const& exec, Job const& job, Arguments const&... arguments) {
  auto histogram = empty_histogram<Axes>(exec, job);
  unfray::histogram_into(exec, histogram, arguments...);
  copy_out(exec, histogram.values, job.outputs[0]);
  copy_out(exec, histogram.variances, job.outputs[1]);
}

}  // namespace unfray::traced
