#pragma once

#include <cstdint>
#include <string>
#include <unfray/contraction/detail/shape.hpp>
#include <vector>

namespace unfray::detail {

/// Such as "diagonal (i:2, j':3)".
std::string describe(Shape const& shape);

/// The first few values of each index, under fresh indices: as much as is worth printing.
Shape corner_of(Shape const& shape);

std::string format_number(double real);
std::string format_number(double real, double imaginary);

/// The row-major `elements` of `corner` in nested brackets, with "..." where `whole` goes on.
std::string format_elements(Shape const& whole, Shape const& corner, std::vector<std::string> const& elements);

}  // namespace unfray::detail
