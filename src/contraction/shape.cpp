#include <algorithm>
#include <unfray/contraction/detail/shape.hpp>
#include <unfray/core/error.hpp>
#include <utility>

namespace unfray::detail {
namespace {

void check_indices(std::string_view call, Indices const& indices) {
  check_rank(call, std::ssize(indices));
  for (auto index = indices.begin(); index != indices.end(); ++index) {
    if (std::find(indices.begin(), index, *index) != index) {
      fail(call, {"an index must not appear twice in one tensor, but ", to_string(*index), " does"});
    }
  }
}

int position_of(std::string_view call, Indices const& indices, Index const& index) {
  auto const found = std::find(indices.begin(), indices.end(), index);
  if (found == indices.end()) fail(call, {"the tensor has no index ", to_string(index)});
  return static_cast<int>(found - indices.begin());
}

SmallVector<int> positions_of(std::string_view call, Indices const& indices, Indices const& which) {
  check_indices(call, which);
  SmallVector<int> positions;
  for (Index const& index : which) positions.push_back(position_of(call, indices, index));
  return positions;
}

std::int64_t least_extent(Legs const& legs) {
  std::int64_t least = INT64_MAX;
  for (Leg const& leg : legs) least = std::min(least, leg.extent);
  return least;
}

/// The legs at `positions`, among which each set of tied legs must keep one.
Shape select_legs(Shape const& shape, SmallVector<int> const& positions) {
  Legs const& legs = shape.layout.legs;
  Shape result{{}, {{}, shape.layout.kind, shape.layout.conjugated}};
  SmallVector<int> ties;
  for (int const position : positions) {
    Leg const& leg = legs[position];
    bool const is_first = !ties.contains(leg.tie);
    ties.push_back(leg.tie);
    result.layout.legs.push_back({leg.extent, leg.length, is_first ? legs[leg.tie].stride : 0, ties.find(leg.tie)});
    result.indices.push_back(shape.indices[position]);
  }
  return result;
}

bool is_empty(Legs const& legs) {
  return std::any_of(legs.begin(), legs.end(), [](Leg const& leg) { return leg.length == 0; });
}

bool has_structural_zeros(Legs const& legs) {
  for (int position = 0; position < legs.size(); ++position) {
    if (legs[position].tie != position || legs[position].length != legs[position].extent) return true;
  }
  return false;
}

bool is_tied(Legs const& legs, int position) {
  return std::count_if(legs.begin(), legs.end(), [&](Leg const& leg) { return leg.tie == legs[position].tie; }) > 1;
}

/// Row-major legs for `parts`, whose extents must multiply to that of `whole`, which is `name`.
Legs legs_of_parts(std::string_view call, Indices const& parts, Leg const& whole, std::string const& name) {
  Legs legs = dense_layout(call, parts).legs;
  if (storage_span(legs) != whole.extent) {
    fail(call, {"the extents must multiply to that of ", name, ", ", whole.extent, ", but give ", storage_span(legs)});
  }
  for (Leg& leg : legs) leg.stride *= whole.extent == 0 ? 0 : whole.stride;
  return legs;
}

}  // namespace

Shape::Shape() = default;
Shape::Shape(Indices all_indices, Layout const& their_layout) : indices(std::move(all_indices)), layout(their_layout) {}
Shape::Shape(Shape const& other) = default;
Shape::Shape(Shape&& other) noexcept { *this = std::move(other); }
Shape& Shape::operator=(Shape const& other) = default;
Shape::~Shape() = default;

// Legs without their indices would be read out of bounds, so a tensor that was moved from is as a default one.
Shape& Shape::operator=(Shape&& other) noexcept {
  indices = std::exchange(other.indices, {});
  layout = std::exchange(other.layout, {{}, TensorKind::delta});
  return *this;
}

void check_rank(std::string_view call, std::int64_t rank) {
  if (rank > max_tensor_rank) fail(call, {"a tensor's rank must be at most ", max_tensor_rank, ", but is ", rank});
}

std::int64_t pack_strides(std::string_view call, Legs& legs, Major major) {
  std::int64_t size = 1;
  for (int step = 0; step < legs.size(); ++step) {
    int const position = major == Major::row ? legs.size() - 1 - step : step;
    Leg& leg = legs[position];
    leg.stride = leg.tie == position ? size : 0;
    if (leg.tie != position || !__builtin_mul_overflow(size, leg.length, &size)) continue;
    if (!is_empty(legs)) fail(call, {"the tensor is larger than memory: its element count does not fit 64 bits"});
    size = 0;
  }
  return size;
}

std::int64_t storage_span(Legs const& legs) {
  if (is_empty(legs)) return 0;
  std::int64_t span = 1;
  for (Leg const& leg : legs) span += (leg.length - 1) * leg.stride;
  return span;
}

bool is_compact(Layout const& layout, Major major) {
  if (layout.kind == TensorKind::delta || layout.conjugated || has_structural_zeros(layout.legs)) return false;
  Legs packed = layout.legs;
  if (pack_strides("unfray::Tensor", packed, major) == 0) return true;
  return std::equal(packed.begin(), packed.end(), layout.legs.begin(),
                    [](Leg const& a, Leg const& b) { return a.extent == 1 || a.stride == b.stride; });
}

Layout dense_layout(std::string_view call, Indices const& indices) {
  Layout layout;
  for (Index const& index : indices) layout.legs.push_back({index.extent(), index.extent(), 0, layout.legs.size()});
  pack_strides(call, layout.legs, Major::row);
  return layout;
}

Shape dense_shape(std::string_view call, Indices indices) {
  check_indices(call, indices);
  Layout const layout = dense_layout(call, indices);
  return {std::move(indices), layout};
}

Shape view_shape(Legs const& legs, Indices indices) {
  constexpr char const* call = "unfray::Tensor";
  if (std::ssize(indices) != legs.size()) {
    fail(call, {"a View of rank ", legs.size(), " needs as many indices, but got ", indices.size()});
  }
  check_indices(call, indices);
  for (int axis = 0; axis < legs.size(); ++axis) {
    if (indices[axis].extent() == legs[axis].extent) continue;
    fail(call, {"index ", to_string(indices[axis]), " must have the View's extent(", axis, "), which is ",
                legs[axis].extent});
  }
  return {std::move(indices), {legs}};
}

Shape flat_shape(std::string_view call, Leg const& flat, Indices indices, Major major) {
  Shape shape = dense_shape(call, std::move(indices));
  std::int64_t const size = pack_strides(call, shape.layout.legs, major);
  if (size != flat.extent) fail(call, {"the indices need ", size, " elements, but the View has ", flat.extent});
  for (Leg& leg : shape.layout.legs) leg.stride *= size == 0 ? 0 : flat.stride;
  return shape;
}

Shape delta_shape(Indices indices) {
  check_indices("unfray::delta", indices);
  Layout layout{{}, TensorKind::delta};
  for (Index const& index : indices) layout.legs.push_back({index.extent(), 0, 0, 0});
  std::int64_t const length = least_extent(layout.legs);
  for (Leg& leg : layout.legs) leg.length = length;
  return {std::move(indices), layout};
}

Shape diagonal_shape(Leg const& values, Indices indices) {
  constexpr char const* call = "unfray::diagonal";
  if (indices.empty()) fail(call, {"a diagonal needs at least one index"});
  check_indices(call, indices);
  Layout layout{{}, TensorKind::diagonal};
  for (Index const& index : indices) {
    if (index.extent() < values.extent) fail(call, {values.extent, " values do not fit index ", to_string(index)});
    layout.legs.push_back({index.extent(), values.extent, layout.legs.empty() ? values.stride : 0, 0});
  }
  return {std::move(indices), layout};
}

Shape primed_shape(Shape shape, Indices const& which, int levels) {
  for (int const position : positions_of("unfray::prime", shape.indices, which)) {
    shape.indices[position] = prime(shape.indices[position], levels);
  }
  check_indices("unfray::prime", shape.indices);
  return shape;
}

Shape relabelled_shape(Shape shape, Indices const& from, Indices const& to) {
  constexpr char const* call = "unfray::relabel";
  if (from.size() != to.size()) fail(call, {"got ", from.size(), " old indices but ", to.size(), " new ones"});
  SmallVector<int> const positions = positions_of(call, shape.indices, from);
  for (int k = 0; k < positions.size(); ++k) {
    if (from[k].extent() != to[k].extent()) {
      fail(call,
           {"a new index must have the extent of the old, but ", to_string(to[k]), " replaces ", to_string(from[k])});
    }
    shape.indices[positions[k]] = to[k];
  }
  check_indices(call, shape.indices);
  return shape;
}

Shape transposed_shape(std::string_view call, Shape const& shape, Indices const& order) {
  if (order.size() != shape.indices.size()) {
    fail(call, {"all ", shape.indices.size(), " indices of the tensor must be named, but got ", order.size()});
  }
  return select_legs(shape, positions_of(call, shape.indices, order));
}

Shape diagonal_of_shape(Shape const& shape, Indices const& which) {
  constexpr char const* call = "unfray::take_diagonal";
  if (which.empty()) fail(call, {"a diagonal needs at least one index"});
  SmallVector<int> const positions = positions_of(call, shape.indices, which);
  Legs const& legs = shape.layout.legs;
  SmallVector<int> ties;
  int survivor = positions[0];
  Leg merged{0, INT64_MAX, 0, legs[survivor].tie};
  for (int const position : positions) {
    if (legs[position].extent < legs[survivor].extent) survivor = position;
    if (!ties.contains(legs[position].tie)) merged.stride += legs[legs[position].tie].stride;
    ties.push_back(legs[position].tie);
    merged.length = std::min(merged.length, legs[position].length);
  }
  Shape tied = shape;
  SmallVector<int> kept;
  for (int position = 0; position < legs.size(); ++position) {
    merged.extent = legs[position].extent;
    if (ties.contains(legs[position].tie)) tied.layout.legs[position] = merged;
    if (position == survivor || !positions.contains(position)) kept.push_back(position);
  }
  return select_legs(tied, kept);
}

Shape weights_shape(Layout const& values, Index const& index) {
  constexpr char const* call = "unfray::weights";
  Legs const& legs = values.legs;
  if (legs.empty() || std::any_of(legs.begin(), legs.end(), [](Leg const& leg) { return leg.tie != 0; })) {
    fail(call, {"values must be a vector or a diagonal, but are a tensor of rank ", legs.size()});
  }
  if (least_extent(legs) != index.extent()) {
    fail(call, {"index ", to_string(index), " needs as many values as its extent, but got ", least_extent(legs)});
  }
  return {{index}, {{{index.extent(), legs[0].length, legs[0].stride, 0}}, values.kind, values.conjugated}};
}

Shape split_shape(std::string_view call, Shape const& shape, Index const& index, Indices const& parts) {
  int const position = position_of(call, shape.indices, index);
  Legs const& legs = shape.layout.legs;
  if (shape.layout.kind == TensorKind::delta || is_tied(legs, position) || legs[position].length < index.extent()) {
    fail(call, {"index ", to_string(index), " must not be that of a delta or a diagonal"});
  }
  Shape result{shape.indices, {{}, shape.layout.kind, shape.layout.conjugated}};
  result.indices.insert(result.indices.erase(result.indices.begin() + position), parts.begin(), parts.end());
  check_indices(call, result.indices);
  for (int axis = 0; axis < legs.size(); ++axis) {
    for (Leg leg : axis == position ? legs_of_parts(call, parts, legs[axis], to_string(index)) : Legs{legs[axis]}) {
      leg.tie += axis == position ? position : leg.tie > position ? static_cast<int>(parts.size()) - 1 : 0;
      result.layout.legs.push_back(leg);
    }
  }
  return result;
}

Shape matrix_shape(Layout const& matrix, Indices const& rows, Indices const& columns) {
  constexpr char const* call = "unfray::from_matrix";
  Shape shape{rows, {legs_of_parts(call, rows, matrix.legs[0], "the matrix's rows")}};
  shape.indices.insert(shape.indices.end(), columns.begin(), columns.end());
  check_indices(call, shape.indices);
  shape.layout.legs.append(legs_of_parts(call, columns, matrix.legs[1], "the matrix's columns"));
  for (int axis = 0; axis < shape.layout.legs.size(); ++axis) shape.layout.legs[axis].tie = axis;
  return shape;
}

Shape sliced_shape(Shape shape, Index const& index, Index const& part, std::int64_t first, std::int64_t& offset) {
  constexpr char const* call = "unfray::slice";
  int const position = position_of(call, shape.indices, index);
  Legs& legs = shape.layout.legs;
  if (first < 0 || first > index.extent() - part.extent()) {
    fail(call, {"the values must lie within ", to_string(index), ", but are ", part.extent(), " from ", first, " on"});
  }
  if (first > 0 && is_tied(legs, position)) {
    fail(call, {"a slice of a delta or a diagonal must start at 0, but starts at ", first});
  }
  shape.indices[position] = part;
  check_indices(call, shape.indices);
  Leg const old = legs[position];
  legs[position].extent = part.extent();
  for (Leg& leg : legs) {
    if (leg.tie == old.tie) leg.length = std::clamp<std::int64_t>(old.length - first, 0, part.extent());
  }
  offset = is_empty(legs) ? 0 : first * old.stride;
  return shape;
}

Shape shape_to_combine(Shape const& shape, Indices const& parts, Index const& whole, Indices& combined) {
  constexpr char const* call = "unfray::combine";
  if (parts.empty()) fail(call, {"there must be at least one index to combine"});
  SmallVector<int> const positions = positions_of(call, shape.indices, parts);
  legs_of_parts(call, parts, {whole.extent(), whole.extent(), 0, 0}, to_string(whole));
  SmallVector<int> order;
  for (int axis = 0; axis < shape.layout.legs.size(); ++axis) {
    if (axis == positions[0]) {
      order.append(positions);
      combined.push_back(whole);
    } else if (!positions.contains(axis)) {
      order.push_back(axis);
      combined.push_back(shape.indices[axis]);
    }
  }
  check_indices(call, combined);
  return select_legs(shape, order);
}

std::int64_t element_offset(std::string_view call, Shape const& shape, IndexValues const& at) {
  Indices named;
  for (auto const& [index, value] : at) {
    if (value < 0 || value >= index.extent()) fail(call, {"index ", to_string(index), " has no value ", value});
    named.push_back(index);
  }
  Legs const legs = transposed_shape(call, shape, named).layout.legs;
  std::int64_t offset = 0;
  for (int axis = 0; axis < legs.size(); ++axis) {
    if (at[axis].second >= legs[axis].length || at[axis].second != at[legs[axis].tie].second) return -1;
    offset += at[axis].second * legs[axis].stride;
  }
  return offset;
}

void check_same_indices(std::string_view call, Indices const& first, Indices const& second) {
  for (auto const& [one, other] : {std::pair(&first, &second), std::pair(&second, &first)}) {
    for (Index const& index : *one) {
      if (std::find(other->begin(), other->end(), index) != other->end()) continue;
      fail(call, {"the tensors must have the same indices, but only the ", one == &first ? "first" : "second", " has ",
                  to_string(index)});
    }
  }
}

void check_viewable(Layout const& layout, int rank, Major const* major) {
  constexpr char const* call = "unfray::Tensor::view";
  if (rank != layout.legs.size()) fail(call, {"the tensor has rank ", layout.legs.size(), ", not ", rank});
  if (layout.kind == TensorKind::delta || has_structural_zeros(layout.legs)) {
    fail(call, {"the tensor does not store all its elements; use take_diagonal, to_matrix or to_vector"});
  }
  if (layout.conjugated) fail(call, {"a View cannot show a conjugate; copy the tensor with contract"});
  if (major != nullptr && !is_compact(layout, *major)) {
    fail(call, {"the tensor's strides are not those of ", *major == Major::row ? "LayoutRight" : "LayoutLeft"});
  }
}

}  // namespace unfray::detail
