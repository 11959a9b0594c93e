#include <algorithm>
#include <array>
#include <cstdio>
#include <unfray/contraction/detail/format.hpp>

namespace unfray::detail {
namespace {

constexpr std::int64_t most_shown_on_a_leg = 8;
constexpr std::int64_t most_shown = 256;

struct Printer {
  Legs const& whole;
  Legs const& corner;
  std::vector<std::string>::const_iterator element;
  std::size_t width;
  std::string text = {};

  void print(int axis) {
    if (axis == corner.size()) {
      text.append(width - element->size(), ' ').append(*element++);
      return;
    }
    std::string separator = axis + 1 == corner.size() ? ", " : ",\n";
    if (axis + 1 < corner.size()) separator.append(axis + 1, ' ');
    text += '[';
    for (std::int64_t index = 0; index < corner[axis].extent; ++index) {
      if (index > 0) text += separator;
      print(axis + 1);
    }
    if (corner[axis].extent < whole[axis].extent) text.append(separator).append("...");
    text += ']';
  }
};

}  // namespace

std::string describe(Shape const& shape) {
  TensorKind const kind = shape.layout.kind;
  std::string text = shape.layout.conjugated ? "conjugated " : "";
  text += kind == TensorKind::dense ? "dense (" : kind == TensorKind::diagonal ? "diagonal (" : "delta (";
  for (Index const& index : shape.indices) {
    if (&index != shape.indices.data()) text += ", ";
    text += to_string(index);
  }
  return text += ')';
}

Shape corner_of(Shape const& shape) {
  Shape corner = shape;
  std::int64_t room = most_shown;
  std::int64_t offset = 0;
  for (auto index = shape.indices.rbegin(); index != shape.indices.rend(); ++index) {
    Index const shown(std::min({index->extent(), most_shown_on_a_leg, room}));
    room /= std::max<std::int64_t>(1, shown.extent());
    corner = sliced_shape(std::move(corner), *index, shown, 0, offset);
  }
  return corner;
}

std::string format_number(double real) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%g", real);
  return text.data();
}

std::string format_number(double real, double imaginary) {
  std::string const second = format_number(imaginary);
  return format_number(real).append(second.starts_with('-') ? "" : "+").append(second).append("i");
}

std::string format_elements(Shape const& whole, Shape const& corner, std::vector<std::string> const& elements) {
  Printer printer{whole.layout.legs, corner.layout.legs, elements.begin(), 0};
  for (std::string const& element : elements) printer.width = std::max(printer.width, element.size());
  printer.print(0);
  return printer.text;
}

}  // namespace unfray::detail
