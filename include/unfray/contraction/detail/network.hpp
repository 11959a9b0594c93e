#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <unfray/contraction/detail/shape.hpp>
#include <vector>

namespace unfray::detail {

/// An operand or an output, without its type. It borrows from the call's argument.
struct Operand {
  Layout layout;
  Indices const* indices = nullptr;  // null for a View
  void const* data = nullptr;
  std::int64_t bytes = 0;  // of the View at `data`
  int type = 0;            // its code in the call's ScalarSet
  int item_bytes = 0;
  bool is_weights = false;
};

using Operands = std::vector<Operand>;

using Labels = SmallVector<int, 32>;

/// What `contract` and `einsum` both become: a label for each leg. A label that the result lacks is summed.
struct Network {
  Labels labels;  // operand by operand
  Labels result_labels;
  SmallVector<std::int64_t, 32> extents;  // by label

  bool operator==(Network const&) const = default;
};

/// Labels by index, with the free indices as the result. Those are also put in `free`.
Network index_network(std::string_view call, Operands const& operands, Indices& free);

/// The same, with the result in the order of `out`.
Network index_network(std::string_view call, Operands const& operands, Operand const& out);

/// Labels by NumPy's notation. `fresh` gets new indices for the result.
Network einsum_network(std::string_view call, std::string_view subscripts, Operands const& operands, Indices& fresh);

/// The same, for a result that must fit `out`.
Network einsum_network(std::string_view call, std::string_view subscripts, Operands const& operands,
                       Operand const& out);

/// einsum's subscripts, or nothing where the operands' indices say what is summed.
using Notation = std::optional<std::string_view>;

/// `result` is the output, or gets the indices of a fresh one.
Network network_of(std::string_view call, Notation subscripts, Operands const& operands, auto& result) {
  return subscripts ? einsum_network(call, *subscripts, operands, result) : index_network(call, operands, result);
}

/// Row-major, and dense unless every operand is a delta, a diagonal or a scalar.
Layout result_layout(std::string_view call, Network const& network, Operands const& operands);

}  // namespace unfray::detail
