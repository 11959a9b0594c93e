#pragma once

#include <string_view>
#include <unfray/contraction/network.hpp>

namespace unfray::detail {

/// What a plan was made for. It keeps no pointer to any data.
class Signature {
 public:
  Signature(Network network, bool by_indices, Operands operands, Operand out);

  Network const& network() const { return network_; }

  /// Refuses arguments for which the plan would compute something else than the one-shot call.
  void check(std::string_view call, Operands const& operands, Operand const& out) const;

 private:
  Network network_;
  bool by_indices_;
  Operands operands_;
  Operand out_;
};

}  // namespace unfray::detail
