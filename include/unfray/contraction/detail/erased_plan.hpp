#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/detail/schedule.hpp>

namespace unfray::detail {

/// A ContractionPlan without its types and its memory: a schedule, and the arguments that it was made for.
class ErasedPlan {
 public:
  ErasedPlan(std::string_view call, Notation subscripts, Operands operands, Operand const& out, Limits const& limits,
             PlanOptions const& options);

  /// Refuses arguments for which the plan would compute something else than the one-shot call.
  Overlap check(std::string_view call, Operands const& operands, Operand const& out) const;

  Schedule const& schedule() const { return schedule_; }
  ContractionPath path() const;
  std::int64_t slices() const;

 private:
  Operands operands_;  // whose pointers are never followed
  Operand out_;
  bool by_indices_;
  ContractionPath given_path_;
  Network network_;
  Schedule schedule_;
};

}  // namespace unfray::detail
