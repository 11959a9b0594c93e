// Instantiates every kernel of the combinations once, for compilers of GPUs on which nothing can be run.
#include <cstdint>
#include <unfray/combinations.hpp>

namespace instantiate_combinations {

using Exec = Kokkos::DefaultExecutionSpace;

struct Momentum {
  float x, y, z, e;
};

struct Mass {
  template <class... More>
  KOKKOS_FUNCTION float operator()(Momentum const& first, More const&... more) const {
    Momentum const s{(first.x + ... + more.x), (first.y + ... + more.y), (first.z + ... + more.z),
                     (first.e + ... + more.e)};
    return Kokkos::sqrt(s.e * s.e - s.x * s.x - s.y * s.y - s.z * s.z);
  }
};

void store_tuples(Exec const& exec, unfray::OffsetLists<> const& lists, unfray::StartStopLists<> const& loose) {
  unfray::indices(exec, unfray::combinations(exec, lists, 5));
  unfray::positions(exec, unfray::permutations(exec, lists, 6));
  auto pairs = unfray::permutations<2>(exec, loose);
  pairs.update(exec, loose);
  pairs.slice(0, 1).offsets();
  unfray::positions(exec, pairs, Kokkos::View<std::int32_t**, Kokkos::LayoutRight>());
  unfray::indices(exec, unfray::cartesian(exec, lists, loose));
}

void consume_tuples(Exec const& exec, unfray::OffsetLists<> const& lists, Kokkos::View<Momentum*> const& jets,
                    Kokkos::View<float*> const& out) {
  auto const pairs = unfray::combinations<2>(exec, lists);
  auto const opposed = KOKKOS_LAMBDA(Momentum a, Momentum b) { return a.z * b.z < 0; };
  auto const mirrored = KOKKOS_LAMBDA(std::int64_t i) { return Momentum{-jets(i).x, jets(i).y, jets(i).z, jets(i).e}; };
  auto const store = KOKKOS_LAMBDA(unfray::Context const& context, Momentum a, Momentum /*b*/) {
    out(context.tuple) = a.e + static_cast<float>(context.list + context.position(1));
  };
  float unused = 0;
  unfray::argmin(exec, unfray::combinations<3>(exec, lists), jets, Mass{});
  unfray::argmax(exec, unfray::assignments<1, 1, 2>(exec, lists), mirrored, Mass{});
  unfray::argmin(exec, unfray::per_element(pairs), jets, Mass{});
  unfray::min(exec, unfray::cartesian(exec, lists, lists), jets, Mass{});
  unfray::max(exec, unfray::per_element(unfray::cartesian(exec, lists, lists)), unfray::per_slot(jets, mirrored),
              Mass{}, unfray::where(opposed));
  unfray::transform(exec, unfray::permutations<3>(exec, lists), jets, Mass{});
  unfray::transform(exec, pairs, mirrored, Mass{});
  unfray::for_each(exec, pairs, jets, store);
  unfray::argmin(exec, unfray::select(exec, pairs, jets, opposed), jets, Mass{});
  unfray::transform(exec, pairs, jets, Mass{}, unfray::where(opposed));
  unfray::argmax(exec, lists, out);
  unfray::select(exec, unfray::cartesian(exec, lists, lists), unfray::per_slot(jets, mirrored), opposed);
  unfray::count_if_into(exec, Kokkos::View<int*>(), pairs, jets, opposed);
  unfray::sum(
      exec, pairs, Kokkos::View<Kokkos::complex<double>*>(),
      KOKKOS_LAMBDA(Kokkos::complex<double> a, Kokkos::complex<double> b) { return a * b; });
  unfray::sum(exec, lists, Kokkos::View<Kokkos::Array<float, 3>*>());
  unfray::any_of(exec, pairs, jets, opposed);
  unfray::sum(exec, unfray::combinations_with_replacement<2>(exec, lists), jets, Mass{});
  unfray::reduce(exec, pairs, jets, Mass{}, Kokkos::Prod<float>(unused));
}

/// A build for a GPU can run on the host too.
void stay_on_the_host(unfray::OffsetLists<Kokkos::HostSpace> const& lists,
                      Kokkos::View<Momentum*, Kokkos::HostSpace> const& jets) {
  Kokkos::DefaultHostExecutionSpace const exec;
  auto const pairs = unfray::combinations<2>(exec, lists);
  unfray::indices(exec, pairs);
  unfray::for_each(exec, pairs, jets, Mass{});
  unfray::argmin(exec, unfray::per_element(unfray::cartesian(exec, lists, lists)), jets, Mass{});
}

}  // namespace instantiate_combinations
