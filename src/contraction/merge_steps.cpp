#include <algorithm>
#include <utility>
#include "steps.hpp"

// One merge goes to gemm, to our matrix kernel, or else is a sum like any other.
namespace unfray::detail {
namespace {

/// The two sides of a merge, and their loops as those of a batch of matrix products.
class MatrixProduct {
 public:
  MatrixProduct(Builder& builder, Factors a, Factors b, Loops const& result)
      : builder_(builder), a_(std::move(a)), b_(std::move(b)) {
    // The larger side sets the order of the shared loops, so that a copy, if one is needed, is of the smaller.
    if (size(a_[0].loops) < size(b_[0].loops)) std::swap(a_, b_);
    for (int const loop : a_[0].loops_by_stride()) {
      (!b_[0].loops.contains(loop) ? rows_ : result.contains(loop) ? batch_ : depth_).push_back(loop);
    }
    for (int const loop : b_[0].loops_by_stride()) {
      if (!a_[0].loops.contains(loop)) columns_.push_back(loop);
    }
  }

  /// An order of the result's loops that its kernel writes well.
  Loops result_order() const {
    if (suits_gemm() || suits_own_kernel()) return united(united(rows_, columns_), batch_);
    return united(shared(a_[0].loops_by_stride(), united(rows_, batch_)), columns_);
  }

  void add_steps(Factor const& out, Update update) {
    if (suits_gemm() && repays_copies_for_gemm(out)) return add_gemm(out, update);
    if (suits_own_kernel()) {
      return builder_.multiply({as_one_factor(a_, a_[0].loops_by_stride()), as_one_factor(b_, b_[0].loops_by_stride())},
                               out, update, true);
    }
    a_.insert(a_.end(), b_.begin(), b_.end());
    builder_.multiply(std::move(a_), out, update);
  }

 private:
  double size(Loops const& loops) const { return size_of(loops, builder_.extents); }
  double outputs() const { return size(rows_) * size(columns_); }
  double shortest_side() const { return std::min({size(rows_), size(columns_), size(depth_)}); }

  bool suits_gemm() const {
    // Each product of a batch is a launch. And gemm adds in order, which over a very long sum loses digits.
    double const least_work = batch_.empty() ? 1 : 32 * 32 * 32;
    constexpr double longest_sum = 1 << 20;
    // Kokkos Kernels counts the outputs in an int, and where that overflows takes them for few.
    return builder_.limits.has_gemm && shortest_side() > 1 && outputs() >= builder_.limits.min_gemm_outputs &&
           outputs() <= INT32_MAX && outputs() * size(depth_) >= least_work && size(depth_) <= longest_sum;
  }

  bool repays_copies_for_gemm(Factor const& out) const {
    constexpr double thick = 64;
    return shortest_side() >= thick ||
           (as_matrix(a_[0], rows_, depth_).leading != 0 && as_matrix(b_[0], depth_, columns_).leading != 0 &&
            as_matrix(out, rows_, columns_).leading != 0);
  }

  bool suits_own_kernel() const {
    auto const run = [&](Factor const& factor, Loops const& loops) {
      std::int64_t items = 1;
      for (int const loop : loops) items *= factor.stride(loop) == items ? builder_.extents[loop] : 1;
      return items;
    };
    // A copy into panels pays only if each number is then used often: the more so, the fewer gathers a sum would need.
    constexpr int long_run = 16, short_sum = 4;
    bool const is_along_batch = std::min(run(a_[0], batch_), run(b_[0], batch_)) >= long_run;
    bool const is_along_depth = std::min(run(a_[0], depth_), run(b_[0], depth_)) >= long_run;
    double const few_uses = is_along_batch ? 8 : is_along_depth || size(depth_) <= short_sum ? 2 : 1;
    // Very few outputs would leave nearly all of a wide team idle.
    constexpr double most_padding = 32;
    constexpr double least_work = 128;
    return shortest_side() > 1 && outputs() > few_uses * (size(rows_) + size(columns_)) &&
           outputs() * size(depth_) >= least_work &&
           outputs() * most_padding >= builder_.limits.row_granule * builder_.limits.min_panel_columns;
  }

  /// Both kernels read one factor on each side, of the result's type. A copy that this takes has the loops of `order`.
  Factor as_one_factor(Factors const& side, Loops const& order, bool must_copy = false) {
    if (!must_copy && side.size() == 1 && side[0].source.type == 0) return side[0];
    Factor const copy = builder_.temporary(order);
    builder_.multiply(side, copy, Update::assign);
    return copy;
  }

  /// The one stride with which `factor` walks all of `loops`, or -1 if there is none.
  std::int64_t fused_stride(Factor const& factor, Loops const& loops) const {
    for (int k = 1; k < loops.size(); ++k) {
      if (factor.stride(loops[k]) != factor.stride(loops[k - 1]) * builder_.extents[loops[k - 1]]) return -1;
    }
    return loops.empty() ? 1 : factor.stride(loops[0]);
  }

  GemmMatrix as_matrix(Factor const& factor, Loops const& rows, Loops const& columns) const {
    std::int64_t const row_stride = fused_stride(factor, rows);
    std::int64_t const column_stride = fused_stride(factor, columns);
    std::int64_t const batch_stride = fused_stride(factor, batch_);
    bool const conjugated = factor.source.conjugated;
    if (factor.source.type != 0 || batch_stride < 0 || std::max(row_stride, column_stride) > INT32_MAX) return {};
    if (row_stride == 1 && static_cast<double>(column_stride) >= size(rows) && !conjugated) {
      return {column_stride, batch_stride, 'N'};
    }
    if (column_stride == 1 && static_cast<double>(row_stride) >= size(columns)) {
      return {row_stride, batch_stride, conjugated ? 'C' : 'T'};
    }
    return {};
  }

  Factor gemm_operand(Factors const& side, Loops const& rows, Loops const& columns) {
    bool const rows_first = side[0].stride(rows[0]) < side[0].stride(columns[0]);
    return as_one_factor(side, united(rows_first ? united(rows, columns) : united(columns, rows), batch_),
                         as_matrix(side[0], rows, columns).leading == 0);
  }

  void add_gemm(Factor const& out, Update update) {
    if (as_matrix(out, rows_, columns_).operation == 'T') {
      std::swap(a_, b_);
      std::swap(rows_, columns_);
    }
    Factor const a = gemm_operand(a_, rows_, depth_);
    Factor const b = gemm_operand(b_, depth_, columns_);
    bool const is_direct = as_matrix(out, rows_, columns_).leading != 0;
    Factor const c = is_direct ? out : builder_.temporary(result_order());

    Step& step = builder_.schedule.steps.emplace_back();
    step.kernel = Step::Kernel::gemm;
    step.update = is_direct ? update : Update::assign;
    step.locations = {c.source.location, a.source.location, b.source.location};
    auto const count = [&](Loops const& loops) { return static_cast<std::int64_t>(size(loops)); };
    step.gemm = {count(rows_),
                 count(columns_),
                 count(depth_),
                 count(batch_),
                 {as_matrix(c, rows_, columns_), as_matrix(a, rows_, depth_), as_matrix(b, depth_, columns_)}};
    builder_.count_flops({a, b}, c);
    if (!is_direct) builder_.multiply({c}, out, update);
  }

  Builder& builder_;
  Factors a_;
  Factors b_;
  Loops rows_;
  Loops columns_;
  Loops depth_;
  Loops batch_;
};

}  // namespace

Factor add_merge(Builder& builder, Factors a, Factors b, Loops const& result, Factor const* out, Update update) {
  MatrixProduct product(builder, std::move(a), std::move(b), result);
  Factor const target = out != nullptr ? *out : builder.temporary(product.result_order());
  product.add_steps(target, update);
  return target;
}

}  // namespace unfray::detail
