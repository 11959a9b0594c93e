#include <unfray/lists.hpp>

// Compiled for CUDA and HIP, and never run: one use of every kernel.
void instantiate_lists(Kokkos::View<int*> const& numbers, Kokkos::View<std::int64_t*> const& bounds,
                       Kokkos::View<bool*> const& mask) {
  Kokkos::DefaultExecutionSpace const exec;
  auto const is_odd = KOKKOS_LAMBDA(std::int64_t number) { return number % 2 != 0; };
  auto const sum = KOKKOS_LAMBDA(std::int64_t list, std::int64_t position) { return list + position; };
  auto const lists = unfray::lists_from_counts(exec, numbers);
  auto const taken = unfray::take(exec, lists, numbers);
  unfray::filter(exec, lists, numbers, is_odd);
  unfray::filter(exec, taken, sum, is_odd);
  unfray::filter(exec, unfray::take(exec, lists, mask), numbers, mask);
  unfray::filter(
      exec, unfray::leading(exec, lists, 2), numbers,
      KOKKOS_LAMBDA(unfray::Context const& at, int number) { return number > at.index(0); });
  unfray::concatenate(exec, lists, numbers, taken, sum);
  unfray::concatenate(exec, lists, numbers, lists, numbers);
  unfray::take_into(exec, bounds, bounds, taken, numbers);
}
