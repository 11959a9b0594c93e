#pragma once

#include <ostream>
#include <string>
#include <type_traits>
#include <unfray/contraction/export.hpp>
#include <unfray/contraction/format.hpp>
#include <vector>

namespace unfray {

/// The kind and the indices. The elements need an execution space: see to_string.
template <TensorOrDelta A>
std::ostream& operator<<(std::ostream& stream, A const& tensor) {
  return stream << detail::describe(tensor.shape());
}

/// The kind, the indices and the elements, of which a large tensor shows a corner.
template <ExecutionSpace Exec, ReadableTensor<Exec> A>
std::string to_string(Exec const& exec, A const& tensor) {
  A const corner = tensor.with_shape(detail::corner_of(tensor.shape()));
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
  return detail::describe(tensor.shape()) + "\n" + detail::format_elements(tensor.shape(), corner.shape(), elements);
}

}  // namespace unfray
