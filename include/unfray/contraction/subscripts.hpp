#pragma once

#include <climits>
#include <string>
#include <vector>

namespace unfray {

/// Stands for "..." in a list of labels.
inline constexpr int ellipsis = INT_MIN;

/// einsum's subscripts from a list of labels for each operand, such as "[0][1],[1][2]" from {{0, 1}, {1, 2}}.
std::string subscripts(std::vector<std::vector<int>> const& operands);
std::string subscripts(std::vector<std::vector<int>> const& operands, std::vector<int> const& output);

}  // namespace unfray
