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

template <Hardware hardware, class T>
Limits limits_for(int threads, bool with_gemm) {
  using Tuning = ContractionTuning<hardware, T>;
  return {.item_bytes = Tuning::item_bytes,
          .max_columns = Tuning::max_columns,
          .enough_columns = Tuning::enough_columns,
          .max_rows = Tuning::max_rows,
          .tile_items = Tuning::tile_items,
          .sum_rows = Tuning::sum_rows,
          .row_threads = Tuning::row_threads,
          .stage_items = Tuning::stage_items,
          .near_stage_items = Tuning::near_stage_items,
          .small_stage_items = Tuning::small_stage_items,
          .min_tiles = Tuning::min_tiles,
          .stage_padding = Tuning::stage_padding,
          .direct_run = Tuning::direct_run,
          .min_task_items = Tuning::min_task_items,
          .wave_tasks = std::max(1, threads / Tuning::team_size),
          .sum_tasks = Tuning::sum_tasks,
          .min_part_terms = Tuning::min_part_terms,
          .streaming_items = Tuning::streaming_items,
          .min_gemm_outputs = with_gemm ? Tuning::min_gemm_outputs : INT64_MAX,
          .matrix = MultiplyTiles<T, hardware>::limits()};
}

template <class T, class Exec>
Limits limits_of(Exec const& exec) {
  Limits limits = limits_for<hardware_of<Exec>, T>(concurrency_of(exec), prefers_gemm<Exec, T>());
  limits.memory_bytes = memory_bytes_of(exec);
  return limits;
}

/// Under -ffast-math, NaN compares equal to anything.
template <class T>
bool is_exactly(T const& value, int number) {
  return !is_nan(value) && value == T(number);
}

template <class T>
Blend<T> blend_for(Update update, T alpha, T beta, bool may_stream) {
  if (update == Update::assign || update == Update::add) alpha = 1;
  if (update == Update::clear || update == Update::clear_result) alpha = 0;
  if (update == Update::assign || update == Update::clear) beta = 0;
  if (update == Update::add || update == Update::add_result) beta = 1;
  if (update == Update::fill_cleared_result) beta = is_exactly(beta, 0) ? 0 : 1;
  bool const reads = !is_exactly(beta, 0);
  return {alpha, beta, !is_exactly(alpha, 1), reads, !is_exactly(beta, 1), may_stream && !reads};
}

/// One run of a schedule, on these arrays.
template <class Exec, class Scalars>
struct ScheduleRun {
  using T = typename Scalars::Value;
  static constexpr Hardware hardware = hardware_of<Exec>;
  using Tuning = ContractionTuning<hardware, T>;

  Exec const& exec;
  Schedule const& schedule;
  Operands const& operands;
  Operand const& out;
  T* workspace;
  /// It runs this part of the slices, and all steps that are not sliced.
  int part = 0;
  int parts = 1;
  std::int64_t slice = 0;

  void operator()(T alpha, T beta, Overlap overlap = Overlap::none) {
    if (out.layout.conjugated) alpha = Pack<T, 1>{alpha}.conjugate()[0];
    if (out.layout.conjugated) beta = Pack<T, 1>{beta}.conjugate()[0];
    Repeats const& repeats = schedule.repeats;
    T const mantissa = std::is_integral_v<T> ? convert<T>(repeats.wrapped) : convert<T>(repeats.mantissa);
    ScalarProduct<T> scale{1, 1, mantissa, repeats.exponent};
    if (repeats.exponent > 0) {
      scale.multiply(alpha, std::max(schedule.shares, 0));
      alpha = schedule.shares < 0 ? scale.rest : T(1);
    }
    auto const run_steps = [&](std::size_t first, std::size_t last) {
      for (Step const& step : std::span(schedule.steps).subspan(first, last - first)) {
        if (step.update == Update::clear_result && is_exactly(beta, 1)) continue;
        // In place, each line has just been read, and is in the cache anyway.
        launch(step, blend_for(step.update, alpha, beta, step.may_stream && overlap == Overlap::none), scale);
      }
    };
    std::size_t done = 0;
    std::int64_t turn = part;
    for (SlicedSteps const& sliced : schedule.slices) {
      run_steps(done, sliced.first_step);
      Range const own = even_share(sliced.count, turn, parts);
      for (slice = own.first; slice < own.last; ++slice) {
        run_steps(sliced.first_step, slice + 1 == own.last ? sliced.last_step : sliced.last_step_of(slice));
      }
      slice = 0;
      done = sliced.last_step;
      turn = (turn + parts - sliced.count % parts) % parts;  // other parts get the next slices that are left over
    }
    run_steps(done, schedule.steps.size());
  }

  ArrayRow array_at(Location const& location) const {
    if (location.array == Location::scratch) return {};
    Operand const own{{}, nullptr, workspace, schedule.workspace_items * Tuning::item_bytes};
    Operand const& array = location.array >= 0                  ? operands[location.array]
                           : location.array == Location::output ? out
                                                                : own;
    std::int64_t offset = location.byte_offset;
    if (location.moves >= 0) {
      for (SliceMove const& move : schedule.moves[location.moves])
        offset += slice / move.step % move.count * move.bytes;
    }
    return {static_cast<char*>(const_cast<void*>(array.data)) + offset, {array.data, array.bytes}, 0};
  }

  template <int TeamSize, class Kernel>
  [[gnu::noinline]] void launch_pass(char const* label, Step const& step, Blend<T> const& blend) const {
    static_assert(sizeof(typename Kernel::Scratch) <= scratch_budget(hardware, TeamSize));
    Kernel kernel{{step.pass}, blend};
    for (int track = 0; track < step.locations.size(); ++track) {
      ArrayRow const array = array_at(step.locations[track]);
      kernel.pass.tracks[track].data = array.data;
      kernel.pass.checks[track] = array.check;
    }
    for_each_tile<TeamSize>(label, exec, step.tasks, kernel);
  }

  [[gnu::noinline]] void launch_matrix(Step const& step, Blend<T> const& blend) const {
    MultiplyTiles<T, hardware> kernel{step.matrix, {}, blend};
    for (int track = 0; track < 3; ++track) {
      ArrayRow const array = array_at(step.locations[track]);
      kernel.pass.tracks[track].data = array.data;
      kernel.checks[track] = array.check;
    }
    if (reinterpret_cast<std::uintptr_t>(kernel.pass.tracks[0].data) % cache_line_bytes != 0)
      kernel.blend.streams = false;
    for_each_tile<Tuning::team_size>("unfray::contraction::matrix", exec, step.tasks, kernel);
  }

  void launch(Step const& step, Blend<T> const& blend, ScalarProduct<T> const& scale) const {
    auto const array = [&](int track) { return array_at(step.locations[track]); };
    if (step.kernel == Step::Kernel::map) {
      launch_pass<Tuning::map_team_size, MapTiles<Scalars, hardware>>("unfray::contraction::map", step, blend);
    } else if (step.kernel == Step::Kernel::sum) {
      launch_pass<Tuning::team_size, SumTiles<Scalars, hardware>>("unfray::contraction::sum", step, blend);
    } else if (step.kernel == Step::Kernel::matrix) {
      launch_matrix(step, blend);
    } else if (step.kernel == Step::Kernel::scalar) {
      ArrayRow const operand{array(1).data, array(1).check, 0, nullptr, step.scalar.type, step.scalar.conjugated};
      for_each_index(
          "unfray::contraction::scalar", exec, 1,
          MultiplyScalar<Scalars>{static_cast<ScalarProduct<T>*>(array(0).data), scale, operand, schedule.shares});
    } else if constexpr (has_gemm<Exec, T>) {
      auto const matrix = [&](int track) {
        return array(track).check(static_cast<T*>(array(track).data), step.gemm.span(track));
      };
      run_gemm<std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>, T>(exec, step.gemm, blend.alpha, matrix(1),
                                                                       matrix(2), blend.beta, matrix(0));
    }
  }
};

}  // namespace unfray::detail
