#include "gemm_steps.hpp"
#include <algorithm>
#include <unfray/core/error.hpp>
#include <utility>
#include "nest.hpp"

namespace unfray::detail {
namespace {

/// The one stride with which `factor` walks all of `loops`, or -1 if there is none.
std::int64_t fused_stride(Factor const& factor, Loops const& loops, Extents const& extents) {
  for (int k = 1; k < loops.size(); ++k) {
    if (factor.stride(loops[k]) != factor.stride(loops[k - 1]) * extents[loops[k - 1]]) return -1;
  }
  return loops.empty() ? 1 : factor.stride(loops[0]);
}

}  // namespace

MatrixProduct::MatrixProduct(Builder& builder, FactorGroup const& a, FactorGroup const& b, Loops const& result)
    : builder_(builder), a_(&a), b_(&b) {
  // The larger side sets the order of the shared loops, so that a copy, if one is needed, is of the smaller.
  if (size_of(a.host().loops, builder.extents) < size_of(b.host().loops, builder.extents)) std::swap(a_, b_);
  for (int const loop : a_->host().loops_by_stride()) {
    (!b_->host().loops.contains(loop) ? rows_ : result.contains(loop) ? batch_ : depth_).push_back(loop);
  }
  for (int const loop : b_->host().loops_by_stride()) {
    if (!a_->host().loops.contains(loop)) columns_.push_back(loop);
  }
  if (suits_gemm()) {
    kernel_ = Step::Kernel::gemm;
    return;
  }
  if (suits_own_kernel()) kernel_ = Step::Kernel::matrix;
}

bool MatrixProduct::suits_gemm() const {
  // Each product of a batch is a launch. And gemm adds in order, which over a very long sum loses digits.
  double const least_work = batch_.empty() ? 1 : 32 * 32 * 32;
  constexpr double longest_sum = 1 << 20;
  // Kokkos Kernels counts the outputs in an int, and where that overflows takes them for few.
  double const outputs = size(rows_) * size(columns_);
  return std::min({size(rows_), size(columns_), size(depth_)}) > 1 &&
         outputs >= static_cast<double>(builder_.limits.min_gemm_outputs) && outputs <= INT32_MAX &&
         outputs * size(depth_) >= least_work && size(depth_) <= longest_sum;
}

bool MatrixProduct::suits_own_kernel() const {
  constexpr double least_work = 128;
  // Where the batch runs along memory, a sum has it in its packs, and outruns us until each number is used often.
  constexpr double long_run = 16, few_uses = 8;
  auto const batch_run = [&](Factor const& factor) {
    std::int64_t run = 1;
    for (int const loop : batch_) run *= factor.stride(loop) == run ? builder_.extents[loop] : 1;
    return static_cast<double>(run);
  };
  double const outputs = size(rows_) * size(columns_);
  if (std::min(batch_run(a_->host()), batch_run(b_->host())) >= long_run &&
      outputs <= few_uses * (size(rows_) + size(columns_)))
    return false;
  // Very few outputs would leave nearly all of a wide team idle.
  constexpr double most_padding = 32;
  MatrixLimits const& own = builder_.limits.matrix;
  return std::min({size(rows_), size(columns_), size(depth_)}) > 1 && outputs * size(depth_) >= least_work &&
         outputs * most_padding >= own.row_granule * own.least_columns;
}

Loops MatrixProduct::result_order() const { return united(united(rows_, columns_), batch_); }

MatrixProduct::Matrix MatrixProduct::as_matrix(Factor const& factor, Loops const& rows, Loops const& columns) const {
  Extents const& extents = builder_.extents;
  std::int64_t const row_stride = fused_stride(factor, rows, extents);
  std::int64_t const column_stride = fused_stride(factor, columns, extents);
  std::int64_t const batch_stride = fused_stride(factor, batch_, extents);
  bool const conjugated = factor.source.conjugated;
  if (factor.source.type != 0 || batch_stride < 0 || std::max(row_stride, column_stride) > INT32_MAX) return {};
  if (row_stride == 1 && static_cast<double>(column_stride) >= size_of(rows, extents) && !conjugated) {
    return {column_stride, batch_stride, 'N'};
  }
  if (column_stride == 1 && static_cast<double>(row_stride) >= size_of(columns, extents)) {
    return {row_stride, batch_stride, conjugated ? 'C' : 'T'};
  }
  return {};
}

bool MatrixProduct::is_readable(FactorGroup const& group, Loops const& rows, Loops const& columns) const {
  return group.factors.size() == 1 && as_matrix(group.host(), rows, columns).leading != 0;
}

Factor MatrixProduct::readable(FactorGroup const& group, Loops const& rows, Loops const& columns) {
  Factor const& host = group.host();
  if (is_readable(group, rows, columns)) return host;
  bool const rows_first = host.stride(rows[0]) < host.stride(columns[0]);
  Loops const matrix = rows_first ? united(rows, columns) : united(columns, rows);
  bool const has_batch = !batch_.empty() && host.loops.contains(batch_[0]);
  Factor const copy = builder_.temporary(has_batch ? united(matrix, batch_) : matrix);
  builder_.multiply(group.factors, copy, Update::assign);
  return copy;
}

void MatrixProduct::add_steps(Factor const& out, Update update) {
  // gemm needs a copy of what does not lie as a matrix, which a thin product does not repay.
  constexpr double thin = 64;
  bool const lie_as_matrices = as_matrix(a_->host(), rows_, depth_).leading != 0 &&
                               as_matrix(b_->host(), depth_, columns_).leading != 0 &&
                               as_matrix(out, rows_, columns_).leading != 0;
  if (kernel_ == Step::Kernel::gemm &&
      (lie_as_matrices || std::min({size(rows_), size(columns_), size(depth_)}) >= thin)) {
    return add_gemm(out, update);
  }
  // Our kernel reads any strides, but one type and one factor on each side.
  Factors sides;
  for (FactorGroup const* group : {a_, b_}) {
    bool const is_plain = group->factors.size() == 1 && group->host().source.type == 0;
    sides.push_back(is_plain ? group->host() : builder_.temporary(group->host().loops_by_stride()));
    if (!is_plain) builder_.multiply(group->factors, sides.back(), Update::assign);
  }
  if (!add_matrix_passes(builder_, Nest(builder_.extents, sides, out, update))) {
    fail(builder_.call, {"the contraction is too large: one step of it has too many terms to finish"});
  }
}

void MatrixProduct::add_gemm(Factor const& out, Update update) {
  if (as_matrix(out, rows_, columns_).operation == 'T') {
    std::swap(a_, b_);
    std::swap(rows_, columns_);
  }
  Factor const a = readable(*a_, rows_, depth_);
  Factor const b = readable(*b_, depth_, columns_);
  bool const is_direct = as_matrix(out, rows_, columns_).leading != 0;
  Factor const c = is_direct ? out : builder_.temporary(result_order());

  Step& step = builder_.schedule.steps.emplace_back();
  step.kernel = Step::Kernel::gemm;
  step.update = is_direct ? update : Update::assign;
  step.locations = {c.source.location, a.source.location, b.source.location};
  auto const count = [&](Loops const& loops) { return static_cast<std::int64_t>(size(loops)); };
  step.gemm = {count(rows_), count(columns_), count(depth_), count(batch_), {}, {}, {}};
  step.may_stream = size(result_order()) >= static_cast<double>(builder_.limits.streaming_items);
  int array = 0;
  for (Matrix const& matrix :
       {as_matrix(c, rows_, columns_), as_matrix(a, rows_, depth_), as_matrix(b, depth_, columns_)}) {
    step.gemm.leading[array] = matrix.leading;
    step.gemm.batch_stride[array] = matrix.batch_stride;
    step.gemm.operation[array++] = matrix.operation;
  }
  if (!is_direct) builder_.multiply({c}, out, update);
}

}  // namespace unfray::detail
