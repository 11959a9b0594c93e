#pragma once

#include <cstdint>
#include <functional>
#include <vector>
#include "order.hpp"
#include "slicing.hpp"

// From an order and its slices to the steps of a schedule.
namespace unfray::detail {

/// Adds the steps of one merge, and returns its target: `out`, or if that is null a temporary over the loops `result`.
/// The first factor of each side has all the loops of the others.
Factor add_merge(Builder& builder, Factors a, Factors b, Loops const& result, Factor const* out, Update update);

/// Adds the steps of an order.
class OrderWalk {
 public:
  OrderWalk(Builder& builder, Order const& order, Factors const& factors);

  /// Those that would give the same in every slice.
  void add_unsliced_steps();

  /// The rest, of which the last write `out`.
  void finish(Factor const& out, Update update);

 private:
  Factors take(int node);
  void merge(int node, Factor const* out = nullptr, Update update = Update::assign);

  Builder& builder_;
  Tree const& tree_;
  Factors const& factors_;
  std::vector<Factors> values_;  // by node, from when it is computed until its parent takes it
};

/// Adds the steps of all slices, after one that clears `out` if several of them add to one element.
void add_slices(Builder& builder, Order const& order, Slicing const& slicing, Factors const& factors, Factor const& out,
                Update update);

/// Calls `add_steps` with finer and finer slices, and undoes its steps, until the workspace fits. Then places the
/// temporaries. Unless the order is the user's, it adapts to the slices.
void fit_workspace(Builder& builder, Order& order, bool may_adapt, std::int64_t max_items,
                   std::function<void(Slicing const&)> const& add_steps);

}  // namespace unfray::detail
