#pragma once

#include "builder.hpp"
#include "order.hpp"

namespace unfray::detail {

/// Adds the steps that sum the product of `factors` into `out`, in that order. Returns their operations.
double add_ordered_steps(Builder& builder, Order const& order, Factors const& factors, Factor const& out,
                         Update update);

/// The multiplications and additions of one step.
double flops_of(Factors const& factors, Loops const& result, Extents const& extents);

}  // namespace unfray::detail
