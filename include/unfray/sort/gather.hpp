#pragma once

#include <concepts>
#include <unfray/core/overlap.hpp>
#include <unfray/sort/concepts.hpp>
#include <unfray/sort/detail/permute.hpp>

namespace unfray {

/// A View of elements(positions(i)). Positions may repeat, and -1 gives the fallback.
template <ExecutionSpace Exec, IndicesFor<Exec> Positions, KeysFor<Exec> Elements>
auto gather(Exec const& exec, Positions const& positions, Elements const& elements,
            typename Elements::const_value_type& fallback) {
  constexpr char const* call = "unfray::gather";
  detail::Region const region(call);
  using Out = detail::Array<typename Elements::non_const_value_type, Exec>;
  auto out = detail::allocate<Out>(call, "unfray::sort::gathered", exec, positions.extent(0));
  detail::sorting::gather_checked(call, exec, out, positions, elements, fallback);
  return out;
}

/// The same, into the start of `out`.
template <ExecutionSpace Exec, KeysFor<Exec> Out, IndicesFor<Exec> Positions, KeysFor<Exec> Elements>
  requires std::same_as<typename Out::value_type, typename Elements::non_const_value_type>
void gather_into(Exec const& exec, Out const& out, Positions const& positions, Elements const& elements,
                 typename Elements::const_value_type& fallback) {
  constexpr char const* call = "unfray::gather_into";
  detail::Region const region(call);
  if (out.extent(0) < positions.extent(0)) {
    detail::fail(call,
                 {"out must have an entry for each position, but has ", out.extent(0), " for ", positions.extent(0)});
  }
  detail::require_apart(call, detail::writes("out", out), detail::reads("positions", positions),
                        detail::reads("elements", elements));
  detail::sorting::gather_checked(call, exec, out, positions, elements, fallback);
}

}  // namespace unfray
