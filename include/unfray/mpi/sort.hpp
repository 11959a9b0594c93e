#pragma once

#include <unfray/mpi/comm.hpp>
#include <unfray/mpi/detail/sort.hpp>
#include <unfray/sort/sorter.hpp>

namespace unfray::mpi {

/// An order that has digits: a direction or a projection, over numbers of up to 64 bits. No comparator, and no Lists.
template <class Parsed>
concept OrdersByNumbers =
    std::same_as<typename Parsed::Lists, detail::sorting::Whole> &&
    detail::sorting::is_by<decltype(detail::sorting::normal_order<typename Parsed::Keys::value_type>(
        std::declval<typename Parsed::Order>()))>;

// These give what one process would for all ranks' rows end to end, and each rank keeps its count of rows.

/// sort(exec, comm, [order,] keys)
template <ExecutionSpace Exec, class... Arguments>
  requires SortArguments<Exec, Arguments...> && OrdersByNumbers<detail::sorting::ParsedFrom<Arguments...>>
void sort(Exec const& exec, Comm const& comm, Arguments const&... arguments) {
  detail::collective::sort(detail::collective::Call("unfray::mpi::sort", exec, comm), arguments...);
}

/// sort_by_key(exec, comm, [order,] keys, values...) is stable.
template <ExecutionSpace Exec, class... Arguments>
  requires SortByKeyArguments<Exec, Arguments...> && OrdersByNumbers<detail::sorting::ParsedFrom<Arguments...>>
void sort_by_key(Exec const& exec, Comm const& comm, Arguments const&... arguments) {
  detail::collective::sort(detail::collective::Call("unfray::mpi::sort_by_key", exec, comm), arguments...);
}

}  // namespace unfray::mpi
