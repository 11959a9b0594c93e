#pragma once

#include <cstdint>
#include <string_view>
#include <unfray/contraction/index.hpp>
#include <unfray/contraction/tensor_kind.hpp>
#include <unfray/core/small_vector.hpp>

namespace unfray::detail {

/// How one index reaches storage. An element is stored where each index is below its leg's `length` and equal to the
/// index of leg `tie`, at the sum of index times `stride`. Every other element is a structural zero.
struct Leg {
  std::int64_t extent;
  std::int64_t length;
  std::int64_t stride;
  int tie;  // the first of the legs that are tied together, which alone has a stride

  bool operator==(Leg const&) const = default;
};

using Legs = SmallVector<Leg>;

struct Layout {
  Legs legs;
  TensorKind kind = TensorKind::dense;
  bool conjugated = false;

  bool operator==(Layout const&) const = default;
};

/// All of a tensor but its storage.
struct Shape {
  Indices indices;
  Layout layout;

  // Out of line, so that each of a user's calls does not compile them again.
  Shape();
  Shape(Indices all_indices, Layout const& their_layout);
  Shape(Shape const& other);
  Shape(Shape&& other) noexcept;
  Shape& operator=(Shape const& other);
  Shape& operator=(Shape&& other) noexcept;
  ~Shape();
};

enum class Major { row, column };

void check_rank(std::string_view call, std::int64_t rank);

/// Gives the legs compact strides, and returns how many elements they then store.
std::int64_t pack_strides(std::string_view call, Legs& legs, Major major);

/// One more than the greatest offset, or 0 where nothing is stored.
std::int64_t storage_span(Legs const& legs);

/// Whether the storage holds exactly the elements, in that order.
bool is_compact(Layout const& layout, Major major);

/// Row-major.
Layout dense_layout(std::string_view call, Indices const& indices);
Shape dense_shape(std::string_view call, Indices indices);

// Each of these checks and does the work of the public call of the like name.
Shape view_shape(Legs const& legs, Indices indices);
Shape flat_shape(std::string_view call, Leg const& flat, Indices indices, Major major);
Shape delta_shape(Indices indices);
Shape diagonal_shape(Leg const& values, Indices indices);
Shape primed_shape(Shape shape, Indices const& which, int levels);
Shape relabelled_shape(Shape shape, Indices const& from, Indices const& to);
Shape transposed_shape(std::string_view call, Shape const& shape, Indices const& order);
Shape diagonal_of_shape(Shape const& shape, Indices const& which);
Shape weights_shape(Layout const& values, Index const& index);
Shape split_shape(std::string_view call, Shape const& shape, Index const& index, Indices const& parts);
Shape matrix_shape(Layout const& matrix, Indices const& rows, Indices const& columns);
/// `offset` gets where the slice starts in storage.
Shape sliced_shape(Shape shape, Index const& index, Index const& part, std::int64_t first, std::int64_t& offset);
/// The transpose in which `parts` are neighbours. `combined` gets its indices with `whole` for those.
Shape shape_to_combine(Shape const& shape, Indices const& parts, Index const& whole, Indices& combined);

/// Where an element is stored, or -1 for a structural zero.
std::int64_t element_offset(std::string_view call, Shape const& shape, IndexValues const& at);

/// In any order.
void check_same_indices(std::string_view call, Indices const& first, Indices const& second);

/// Refuses a layout that no View of that rank and order could show. `major` is null for any strides.
void check_viewable(Layout const& layout, int rank, Major const* major);

}  // namespace unfray::detail
