#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <unfray/sort/sorter.hpp>

// The other overloads of Kokkos::sort and Kokkos::Experimental::sort_by_key.
namespace unfray {

/// A comparator as std::sort takes it: a function will do, and it need not be const nor take const keys.
template <class Less, class Keys>
concept ComparatorFor =
    !detail::ViewLike<Less> &&
    std::is_invocable_r_v<bool, std::decay_t<Less>&, typename Keys::value_type&, typename Keys::value_type&>;

template <ExecutionSpace Exec, KeysFor<Exec> Keys, ComparatorFor<Keys> Less>
  requires WritableView<Keys>
void sort(Exec const& exec, Keys const& keys, Less const& less) {
  unfray::sort(exec, detail::sorting::CallWithoutConst<std::decay_t<Less>>{less}, keys);
}

/// Sorts keys [begin, end) of a View or a DynamicView.
template <ExecutionSpace Exec, BinValuesFor<Exec> Keys>
  requires SortArguments<Exec, detail::Array<typename Keys::value_type, Exec>> && (Keys::traits::rank == 1)
void sort(Exec const& exec, Keys const& keys, std::int64_t begin, std::int64_t end) {
  namespace sorting = detail::sorting;
  constexpr char const* call = "unfray::sort";
  sorting::require_range(call, "keys", {begin, end}, keys.extent(0));
  if constexpr (AnyView<Keys>) {
    unfray::sort(exec, Kokkos::subview(keys, Kokkos::pair(begin, end)));
  } else {
    detail::Region const region(call);
    using Copy = detail::Array<typename Keys::value_type, Exec>;
    auto const copy = detail::allocate<Copy>(call, "unfray::sort::keys", exec, end - begin);
    sorting::move_rows<false>(exec, copy, keys, {{}, end - begin, 0, begin});
    unfray::sort(exec, copy);
    sorting::move_rows<false>(exec, keys, copy, {{}, end - begin, begin});
  }
}

/// sort(keys), sort(keys, comparator) and sort(keys, begin, end) run on the default instance of the keys' space.
template <class Keys, class... Rest>
  requires BinValuesFor<Keys, typename Keys::execution_space> &&
           requires(typename Keys::execution_space exec, Keys keys, Rest const&... rest) {
             unfray::sort(exec, keys, rest...);
           }
void sort(Keys const& keys, Rest const&... rest) {
  detail::sorting::on_default_instance<typename Keys::execution_space>(
      [&](auto const& exec) { unfray::sort(exec, keys, rest...); });
}

template <ExecutionSpace Exec, KeysFor<Exec> Keys, ValuesFor<Exec> Values, ComparatorFor<Keys> Less>
  requires WritableView<Keys>
void sort_by_key(Exec const& exec, Keys const& keys, Values const& values, Less const& less) {
  unfray::sort_by_key(exec, detail::sorting::CallWithoutConst<std::decay_t<Less>>{less}, keys, values);
}

namespace Experimental {  // NOLINT(readability-identifier-naming): Kokkos's name
using unfray::sort_by_key;
}

}  // namespace unfray
