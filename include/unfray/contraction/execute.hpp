#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <unfray/contraction/gemm.hpp>
#include <unfray/contraction/map_kernel.hpp>
#include <unfray/contraction/matrix_kernel.hpp>
#include <unfray/contraction/schedule.hpp>
#include <unfray/contraction/sum_kernel.hpp>
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/core/tuning/contraction.hpp>

namespace unfray::detail {

template <Hardware hardware>
Limits limits_for(int bytes, int threads, bool with_gemm) {
  using Tuning = ContractionTuning<hardware>;
  return {.item_bytes = bytes,
          .max_columns = Tuning::max_columns,
          .enough_columns = Tuning::enough_columns,
          .max_rows = Tuning::max_rows,
          .tile_items = Tuning::tile_items,
          .sum_rows = Tuning::sum_rows,
          .row_threads = Tuning::sum_row_threads,
          .stage_items = Tuning::stage_bytes / bytes,
          .near_stage_items = Tuning::near_stage_bytes / bytes,
          .small_stage_items = Tuning::small_stage_bytes / bytes,
          .stage_padding = std::max(1, Tuning::stage_padding_bytes / bytes),
          .direct_run = Tuning::direct_run_bytes / bytes,
          .min_task_items = Tuning::min_task_items,
          .round_tasks = std::max(1, threads / Tuning::threads_per_task),
          .max_rounds = Tuning::max_rounds,
          .sum_tasks = Tuning::sum_tasks,
          .min_part_terms = Tuning::min_part_terms,
          .streaming_items = Tuning::streaming_bytes / bytes,
          .has_gemm = with_gemm};
}

template <class T>
Blend<T> blend_for(Step const& step, T const& alpha, T const& beta) {
  auto const blend = [&](T const& of_value, T const& of_target) {
    bool const reads = of_target != T(0);
    return Blend<T>{of_value, of_target, of_value != T(1), reads, of_target != T(1), step.may_stream && !reads};
  };
  switch (step.update) {
    case Update::assign:
      return blend(1, 0);
    case Update::add:
      return blend(1, 1);
    case Update::assign_result:
      return blend(alpha, beta);
    case Update::add_result:
      return blend(alpha, 1);
    case Update::clear_result:
      return blend(0, beta);
    default:
      return blend(alpha, beta == T(0) ? 0 : 1);
  }
}

/// A schedule with its workspace. All that depends on the scalar types or the back end starts here.
template <class Exec, class Scalars>
class Contraction {
 public:
  using T = typename Scalars::Value;

  Contraction(std::string_view call, Exec const& exec, Network const& network, Operands const& operands,
              Operand const& out, bool in_place)
      : schedule_(make_schedule(call, network, operands, out, in_place,
                                limits_for<hardware>(sizeof(T), concurrency_of(exec), has_gemm<Exec, T>))) {
    reserve(call, "unfray::contraction::workspace", exec, workspace_, schedule_.workspace_items);
  }

  bool works_in_place() const { return schedule_.works_in_place; }

  void run(Exec const& exec, Operands const& operands, Operand const& out, T alpha, T beta, bool in_place) const {
    if constexpr (is_complex<T>) {
      if (out.layout.conjugated) alpha = Kokkos::conj(alpha);
      if (out.layout.conjugated) beta = Kokkos::conj(beta);
    }
    if constexpr (std::is_integral_v<T>) {
      alpha = static_cast<T>(Wrapping<T>(alpha) * schedule_.wrapped_repeats);
    } else {
      alpha *= static_cast<RealOf<T>>(schedule_.repeats);
    }
    for (Step const& step : schedule_.steps) {
      if (step.update == Update::clear_result && beta == T(1)) continue;
      Blend<T> blend = blend_for(step, alpha, beta);
      blend.streams = blend.streams && !in_place;  // a line that was just read is in cache anyway
      run_step(exec, step, blend, operands, out);
    }
  }

 private:
  static constexpr Hardware hardware = hardware_of<Exec>;
  using Tuning = ContractionTuning<hardware>;

  void run_step(Exec const& exec, Step const& step, Blend<T> const& blend, Operands const& operands,
                Operand const& out) const {
    auto const address = [&](int track) { return address_of(step.places[track], operands, out, workspace_.data()); };
    auto const matrix = [&](int track) { return static_cast<T*>(address(track)); };
    auto const bound = [&](auto kernel) {
      for (int track = 0; track < step.places.size(); ++track) kernel.pass.tracks[track].data = address(track);
      return kernel;
    };
    if (step.kernel == Step::Kernel::map) {
      for_each_tile<Tuning::map_team_size>("unfray::contraction::map", exec, step.tasks,
                                           bound(MapTiles<Scalars, hardware>{step.pass, blend}));
    } else if (step.kernel == Step::Kernel::sum) {
      for_each_tile<Tuning::sum_team_size, Tuning::sum_resident_teams>(
          "unfray::contraction::sum", exec, step.tasks, bound(SumTiles<Scalars, hardware>{step.pass, blend}));
    } else if (step.kernel == Step::Kernel::matrix) {
      MultiplyTiles<T, hardware> const kernel{step.gemm, {matrix(0), matrix(1), matrix(2)}, blend};
      for_each_tile<Tuning::matrix_team_size>("unfray::contraction::matrix", exec, kernel.tiles(), kernel);
    } else if constexpr (has_gemm<Exec, T>) {
      run_gemm<std::is_same_v<Exec, Kokkos::DefaultExecutionSpace>, T>(exec, step.gemm, blend.alpha, matrix(1),
                                                                       matrix(2), blend.beta, matrix(0));
    }
  }

  Schedule schedule_;
  Array<T, Exec> workspace_;
};

}  // namespace unfray::detail
