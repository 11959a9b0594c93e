#pragma once

#include <cstdint>
#include "builder.hpp"

namespace unfray::detail {

/// Two groups that meet in a matrix product, and their loops in each part of it.
class MatrixProduct {
 public:
  MatrixProduct(Builder& builder, FactorGroup const& a, FactorGroup const& b, Loops const& result);

  /// Whether gemm or our matrix kernel takes it. Otherwise it is a sum like any other.
  bool has_kernel() const { return kernel_ != Step::Kernel::sum; }

  /// An order of the result's loops that gemm can write.
  Loops result_order() const;

  /// Adds the steps, with a copy of each side that the kernel cannot read as it is.
  void add_steps(Factor const& out, Update update);

 private:
  struct Matrix {
    std::int64_t leading = 0;  // or 0 if the strides are not a matrix's
    std::int64_t batch_stride = 0;
    char operation = 'N';
  };

  double size(Loops const& loops) const { return size_of(loops, builder_.extents); }
  bool suits_gemm() const;
  bool suits_own_kernel() const;
  void add_gemm(Factor const& out, Update update);
  Matrix as_matrix(Factor const& factor, Loops const& rows, Loops const& columns) const;
  bool is_readable(FactorGroup const& group, Loops const& rows, Loops const& columns) const;
  Factor readable(FactorGroup const& group, Loops const& rows, Loops const& columns);

  Builder& builder_;
  FactorGroup const* a_;
  FactorGroup const* b_;
  Loops rows_;
  Loops columns_;
  Loops depth_;
  Loops batch_;
  Step::Kernel kernel_ = Step::Kernel::sum;
};

}  // namespace unfray::detail
