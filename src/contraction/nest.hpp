#pragma once

#include <cstdint>
#include <vector>
#include "builder.hpp"

// One loop nest, and how it is cut into the equal tiles of a pass. What does not divide evenly is a nest of its own,
// so the kernels know no edges.
namespace unfray::detail {

inline std::int64_t ceiling(std::int64_t count, std::int64_t divisor) { return (count + divisor - 1) / divisor; }

/// How much of `extent` to put in a tile with that much `room`: a divisor if a large one fits.
std::int64_t choose_block(std::int64_t extent, std::int64_t room);

struct NestArray {
  Source source;
  Extents strides;  // by loop

  bool moves_along(Loops const& loops) const;
};

/// Loops of a tile and of the walk over tiles, each from the fastest to the slowest.
struct LoopRoles {
  Loops columns;
  Loops rows;
  Loops tiles;
};

class Nest {
 public:
  /// Loops that every array walks as one are fused.
  Nest(Extents const& loop_extents, Factors const& factors, Factor const& out, Update how);

  bool is_summed(int loop) const { return arrays[0].strides[loop] == 0; }
  std::int64_t count(Loops const& loops) const;
  double size(int array) const;
  /// The factor with the most elements, or 0 if there is none.
  int largest_factor() const;
  /// All loops, by their stride in `array`, with those that it lacks last.
  Loops order_of(int array) const;
  /// The elements of `array` that lie side by side along the first of `loops`, which it removes.
  std::int64_t take_run(int array, Loops& loops) const;
  /// Whether `next` goes on in `array` where `loop` ends.
  bool continues(int array, int loop, int next) const;
  /// Whether `loop` is contiguous in the few arrays that it moves through, so that a row of it may have any length.
  bool needs_no_tables(int loop) const;

  /// Leaves `loop` with `block` steps, and returns a new loop over the blocks, or -1 if there is just one.
  int split(int loop, std::int64_t block);

  /// Leaves `loop` with `block` steps, and returns a new loop over `blocks` of those, which may reach beyond its end.
  int add_blocks(int loop, std::int64_t block, std::int64_t blocks);

  /// Moves leading `candidates` to `taken` while their product fits `room`, and may split the last. Once `enough`
  /// are taken, it stops at a gap in `array`.
  void take(Loops& taken, Loops& candidates, std::int64_t room, int array = 0, std::int64_t enough = INT64_MAX);

  Extents extents;
  std::vector<NestArray> arrays;  // the output, then the factors
  Update update;
  /// If not 0, the loops reach into whole blocks of this many items of the output, whose other items are zeros.
  std::int64_t zero_block = 0;
  /// Whether it is for the matrix kernel. It then has two factors, of the type of the result.
  bool is_matrix_product = false;
  /// What is left to do after this one's pass, from the last to the first: remainders, and the sum of any parts.
  std::vector<Nest> followers;
};

/// Fills the digits of a pass.
struct DigitWriter {
  Digit* digits;
  int room;
  int count = 0;
  bool fits = true;

  /// Adds those that take a number which counts through `loops` to an offset.
  DigitRange add(Loops const& loops, Extents const& extents, Extents const& strides);
};

/// The lead's copy in scratch, and the order in which it is filled.
struct Stage {
  NestArray array;
  LoopRoles roles;
};

/// Describes the arrays of a map or a sum. `lead` is the factor whose order the tile follows, or 0 if there is none.
/// Returns false if the pass has no room for them.
bool write_pass(Nest const& nest, int lead, LoopRoles const& roles, LoopRoles const& output_roles, Stage const* stage,
                Limits const& limits, Step& step);

/// As many tasks as the work is worth and the machine can use.
std::int64_t count_tasks(double worthwhile_tasks, double most_for_a_team, Limits const& limits);

/// Deals the tiles of a map or a sum to tasks, in whole sums.
void share_tiles(Step& step, std::int64_t tiles_per_sum, double worthwhile_tasks, Limits const& limits);

/// Points the nest's output at partial sums in the workspace, which a follower adds up.
void divert_to_parts(Builder& builder, Nest& nest, Loops const& kept, std::int64_t parts);

/// Adds the steps for a nest and its followers. Adds none, and returns false, if its factors or tiles are too many.
bool add_passes(Builder& builder, Nest nest);
bool add_map_pass(Builder& builder, Nest& nest);
bool add_sum_pass(Builder& builder, Nest& nest);
bool add_matrix_pass(Builder& builder, Nest& nest);

/// The same for steps that write each `block` of the output whole, with its structural zeros, if that suits.
bool add_passes_with_zeros(Builder& builder, Nest nest, std::int64_t block);

}  // namespace unfray::detail
