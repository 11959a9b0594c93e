#pragma once

#include <ostream>
#include <string>
#include <type_traits>
#include <unfray/contraction/detail/format.hpp>
#include <unfray/contraction/to_vector.hpp>
#include <vector>

namespace unfray {

/// The kind and the indices. The elements need an execution space: see to_string.
template <TensorOrDelta A>
std::ostream& operator<<(std::ostream& stream, A const& tensor) {
  return stream << detail::describe(shape_of(tensor));
}

/// The kind, the indices and the elements, of which a large tensor shows a corner.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
std::string to_string(Exec const& exec, A const& tensor) {
  A const corner = detail::with_shape(tensor, detail::corner_of(shape_of(tensor)));
  std::vector<std::string> elements;
  for (auto const& element : detail::elements_on_host("unfray::to_string", exec, corner)) {
    if constexpr (std::is_integral_v<detail::ExportedScalar<A>>) {
      elements.push_back(std::to_string(element));
    } else if constexpr (detail::is_complex<detail::ExportedScalar<A>>) {
      elements.push_back(detail::format_number(element.real(), element.imag()));
    } else {
      elements.push_back(detail::format_number(element));
    }
  }
  return detail::describe(shape_of(tensor)) + "\n" +
         detail::format_elements(shape_of(tensor), shape_of(corner), elements);
}

}  // namespace unfray
