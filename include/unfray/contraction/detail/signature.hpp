#pragma once

#include <string_view>
#include <unfray/contraction/detail/network.hpp>

namespace unfray::detail {

/// What a plan was made for. The pointers of its operands are never followed.
struct Signature {
  Network network;
  bool by_indices = false;
  Operands planned;
  Operand planned_out;

  /// Refuses arguments for which the plan would compute something else than the one-shot call.
  void check(std::string_view call, Operands const& operands, Operand const& out) const;
};

}  // namespace unfray::detail
