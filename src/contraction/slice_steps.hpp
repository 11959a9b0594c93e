#pragma once

#include <cstdint>
#include <functional>
#include "order.hpp"
#include "slicing.hpp"

namespace unfray::detail {

/// Adds the steps of all slices, after one that clears `out` if several of them add to one element.
void add_slices(Builder& builder, Order const& order, Slicing const& slicing, Factors const& factors, Factor const& out,
                Update update);

/// Calls `add_steps` with finer and finer slices, and undoes its steps, until the workspace fits. Then places the
/// temporaries. Unless the order is the user's, it adapts to the slices.
void fit_workspace(Builder& builder, Order& order, bool may_adapt, std::int64_t max_items,
                   std::function<void(Slicing const&)> const& add_steps);

}  // namespace unfray::detail
