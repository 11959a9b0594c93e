#pragma once

#include <concepts>
#include <unfray/lists/detail/concatenate.hpp>
#include <unfray/lists/jagged.hpp>

namespace unfray {

/// Two or more pairs of Lists and their elements.
template <class Exec, class... Arguments>
concept PairsOfListsAndElements = sizeof...(Arguments) >= 4 && detail::are_lists_and_elements<Exec, Arguments...>;

/// concatenate(exec, lists, elements, more_lists, more_elements, ...) joins the lists that have the same number.
template <ExecutionSpace Exec, class... Arguments>
  requires PairsOfListsAndElements<Exec, Arguments...>
auto concatenate(Exec const& exec, Arguments const&... arguments) {
  using Source = detail::Joined<Arguments...>;
  Jagged<typename Source::value_type, typename Exec::memory_space> out;
  detail::concatenate_lists("unfray::concatenate", exec, storage_of(out), Source(arguments...));
  return out;
}

/// The same into `out`, which keeps its buffers and allocates only to grow.
template <ExecutionSpace Exec, class T, class... Arguments>
  requires PairsOfListsAndElements<Exec, Arguments...> &&
           std::same_as<T, typename detail::Joined<Arguments...>::value_type>
void concatenate_into(Exec const& exec, Jagged<T, typename Exec::memory_space>& out, Arguments const&... arguments) {
  detail::concatenate_lists("unfray::concatenate_into", exec, storage_of(out),
                            detail::Joined<Arguments...>(arguments...));
}

}  // namespace unfray
