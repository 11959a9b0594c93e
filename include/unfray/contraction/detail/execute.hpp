#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <unfray/contraction/detail/gemm.hpp>
#include <unfray/contraction/detail/map_kernel.hpp>
#include <unfray/contraction/detail/matrix_kernel.hpp>
#include <unfray/contraction/detail/scalar_kernel.hpp>
#include <unfray/contraction/detail/schedule.hpp>
#include <unfray/contraction/detail/sum_kernel.hpp>
#include <unfray/core/even_share.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/memory_size.hpp>

// Running a Schedule. All that depends on the scalar types or the back end starts here.
namespace unfray::detail {

template <class T, class Exec>
Limits limits_of(Exec const& exec) {
  return {tuning_of<hardware_of<Exec>, T>, concurrency_of(exec), prefers_gemm<Exec, T>(), memory_bytes_of(exec)};
}

/// Under -ffast-math, NaN compares equal to anything.
template <class T>
bool is_exactly(T const& value, int number) {
  return !is_nan(value) && value == T(number);
}

template <class T>
Axpby<T> axpby_for(Update update, T alpha, T beta, bool may_bypass_cache) {
  if (update == Update::assign || update == Update::add) alpha = 1;
  if (update == Update::clear || update == Update::clear_result) alpha = 0;
  if (update == Update::assign || update == Update::clear) beta = 0;
  if (update == Update::add || update == Update::add_result) beta = 1;
  if (update == Update::fill_cleared_result) beta = is_exactly(beta, 0) ? 0 : 1;
  bool const reads = !is_exactly(beta, 0);
  return {alpha, beta, !is_exactly(alpha, 1), reads, !is_exactly(beta, 1), may_bypass_cache && !reads};
}

/// One run of a schedule, on these arrays.
template <class Exec, class Scalars>
struct ScheduleRun {
  using T = typename Scalars::Value;
  static constexpr Hardware hardware = hardware_of<Exec>;
  static constexpr int team_size = tuning_of<hardware, T>.team_size;
  static constexpr int map_team_size = tuning_of<hardware, T>.map_team_size;

  Exec const& exec;
  Schedule const& schedule;
  Operands const& operands;
  Operand const& out;
  T* workspace;
  /// Each process runs its share of the slices, and all steps that are not sliced.
  int process = 0;
  int processes = 1;
  std::int64_t slice = 0;

  void operator()(T alpha, T beta, Overlap overlap = Overlap::none) {
    alpha = conjugated_if(out.layout.conjugated, alpha);
    beta = conjugated_if(out.layout.conjugated, beta);
    ClosedLoops const& closed_loops = schedule.closed_loops;
    T const mantissa = std::is_integral_v<T> ? convert<T>(closed_loops.wrapped) : convert<T>(closed_loops.mantissa);
    ScalarProduct<T> scale{1, 1, mantissa, closed_loops.exponent};
    if (closed_loops.exponent > 0) {
      scale.multiply(alpha, std::max(schedule.shares, 0));
      alpha = schedule.shares < 0 ? scale.rest : T(1);
    }
    auto const run_steps = [&](std::size_t first, std::size_t last) {
      for (Step const& step : std::span(schedule.steps).subspan(first, last - first)) {
        if (step.update == Update::clear_result && is_exactly(beta, 1)) continue;
        // In place, each line has just been read, and is in the cache anyway.
        launch(step, axpby_for(step.update, alpha, beta, step.may_bypass_cache && overlap == Overlap::none), scale);
      }
    };
    std::size_t done = 0;
    std::int64_t turn = process;
    for (SlicedSteps const& sliced : schedule.slices) {
      run_steps(done, sliced.first_step);
      Range const own = even_share(sliced.count, turn, processes);
      for (slice = own.first; slice < own.last; ++slice) {
        run_steps(sliced.first_step, slice + 1 == own.last ? sliced.last_step : sliced.last_step_of(slice));
      }
      slice = 0;
      done = sliced.last_step;
      // Other processes get the next slices that are left over.
      turn = (turn + processes - sliced.count % processes) % processes;
    }
    run_steps(done, schedule.steps.size());
  }

  ArrayRow array_at(Location const& location) const {
    if (location.array == Location::scratch) return {};
    Operand const own{{}, nullptr, workspace, schedule.workspace_items * std::int64_t{sizeof(T)}};
    Operand const& array = location.array >= 0                  ? operands[location.array]
                           : location.array == Location::output ? out
                                                                : own;
    std::int64_t offset = location.byte_offset;
    if (location.moves >= 0) {
      for (SliceMove const& move : schedule.moves[location.moves])
        offset += slice / move.divisor % move.count * move.bytes;
    }
    return {static_cast<char*>(const_cast<void*>(array.data)) + offset, {array.data, array.bytes}, 0};
  }

  template <int TeamSize, class Kernel>
  [[gnu::noinline]] void launch_pass(char const* label, Step const& step, Axpby<T> const& axpby) const {
    static_assert(sizeof(typename Kernel::Scratch) <= scratch_budget(hardware, TeamSize));
    Kernel kernel{{step.pass}, axpby};
    for (int number = 0; number < step.locations.size(); ++number) {
      ArrayRow const array = array_at(step.locations[number]);
      kernel.pass.arrays[number].data = array.data;
      kernel.pass.checks[number] = array.check;
    }
    for_each_tile<TeamSize>(label, exec, step.tasks, kernel);
  }

  [[gnu::noinline]] void launch_matrix(Step const& step, Axpby<T> const& axpby) const {
    MultiplyTiles<T, hardware> kernel{step.matrix, {}, axpby};
    for (int number = 0; number < 3; ++number) {
      ArrayRow const array = array_at(step.locations[number]);
      kernel.pass.arrays[number].data = array.data;
      kernel.checks[number] = array.check;
    }
    if (reinterpret_cast<std::uintptr_t>(kernel.pass.arrays[0].data) % cache_line_bytes != 0)
      kernel.axpby.bypasses_cache = false;
    for_each_tile<team_size>("unfray::contraction::matrix", exec, step.tasks, kernel);
  }

  void launch(Step const& step, Axpby<T> const& axpby, ScalarProduct<T> const& scale) const {
    auto const array = [&](int number) { return array_at(step.locations[number]); };
    if (step.kernel == Step::Kernel::map) {
      launch_pass<map_team_size, MapTiles<Scalars, hardware>>("unfray::contraction::map", step, axpby);
    } else if (step.kernel == Step::Kernel::sum) {
      launch_pass<team_size, SumTiles<Scalars, hardware>>("unfray::contraction::sum", step, axpby);
    } else if (step.kernel == Step::Kernel::matrix) {
      launch_matrix(step, axpby);
    } else if (step.kernel == Step::Kernel::scalar) {
      ArrayRow const operand{array(1).data, array(1).check, 0, nullptr, step.scalar.type, step.scalar.conjugated};
      for_each_index(
          "unfray::contraction::scalar", exec, 1,
          MultiplyScalar<Scalars>{static_cast<ScalarProduct<T>*>(array(0).data), scale, operand, schedule.shares});
    } else if constexpr (has_gemm<Exec, T>) {
      auto const matrix = [&](int number) {
        return array(number).check(static_cast<T*>(array(number).data), step.gemm.span(number));
      };
      run_gemm<std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>, T>(exec, step.gemm, axpby.alpha, matrix(1),
                                                                       matrix(2), axpby.beta, matrix(0));
    }
  }
};

}  // namespace unfray::detail
