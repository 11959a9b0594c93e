#pragma once

#include <concepts>
#include <unfray/lists/detail/filter.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/jagged.hpp>

namespace unfray {

/// A predicate of one element, with or without a Context before it, or a View of bool with an entry for each position.
template <class T, class Elements, class Exec>
concept PredicateOrMask = MaskFor<T, Exec> || (!detail::ViewLike<T> &&
                                               (std::predicate<T const&, detail::ElementOf<Elements>> ||
                                                std::predicate<T const&, Context const&, detail::ElementOf<Elements>>));

/// Of each list, the elements for which keep(element) holds, or the mask keep(position), in their order.
template <ExecutionSpace Exec, ListsFor<Exec> Source, ElementsFor<Exec> Elements, PredicateOrMask<Elements, Exec> Keep>
auto filter(Exec const& exec, Source const& lists, Elements const& elements, Keep const& keep) {
  Jagged<detail::ElementOf<Elements>, typename Exec::memory_space> out;
  auto workspace = storage_of(out).workspace;  // an empty copy, so that the result does not keep it
  detail::filter_lists("unfray::filter", exec, storage_of(out), workspace, lists, elements, keep);
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow.
template <ExecutionSpace Exec, ListsFor<Exec> Source, ElementsFor<Exec> Elements, PredicateOrMask<Elements, Exec> Keep>
void filter_into(Exec const& exec, Jagged<detail::ElementOf<Elements>, typename Exec::memory_space>& out,
                 Source const& lists, Elements const& elements, Keep const& keep) {
  detail::filter_lists("unfray::filter_into", exec, storage_of(out), storage_of(out).workspace, lists, elements, keep);
}

}  // namespace unfray
