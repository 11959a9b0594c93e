// Each marked line must give exactly one compile error, which names the concept that the call does not meet.
// It is compiled for a GPU, which cannot reach host memory.
#include <unfray/mpi.hpp>
#include <unfray/unfray.hpp>

struct Opaque {};

using Exec = Kokkos::DefaultExecutionSpace;
using Floats = Kokkos::View<float*>;
using Ints = Kokkos::View<int*>;

void wrong_calls(Exec const& exec, Floats floats, Ints ints, Kokkos::View<int*, Kokkos::HostSpace> on_host,
                 Floats::const_type constants, Kokkos::View<Opaque*> opaque, Kokkos::View<double*> doubles) {
  unfray::Lists const lists(ints);
  auto const any = [](auto) { return true; };
  unfray::lists_from_counts(exec, floats);        // error: IntegerView
  unfray::take(exec, lists, on_host);             // error: IdsOrMask
  unfray::take(exec, lists, floats);              // error: IdsOrMask
  unfray::filter(exec, lists, floats, ints);      // error: PredicateOrMask
  unfray::filter(exec, lists, on_host, any);      // error: ElementsFor
  unfray::concatenate(exec, lists, ints, lists);  // error: PairsOfListsAndElements

  auto const pairs = unfray::combinations<2>(exec, lists);
  auto const add = [](float a, float b) { return a + b; };
  unfray::combinations<2>(exec, ints);                                         // error: ListsFor
  unfray::combinations<2>(exec, unfray::Lists(on_host));                       // error: ReachableFrom
  unfray::argmin(exec, pairs, on_host, add);                                   // error: SlotElementsFor
  unfray::argmin(exec, pairs, floats, any);                                    // error: TupleFunction
  unfray::transform(exec, unfray::combinations(exec, lists, 2), floats, add);  // error: FixedTuplesFor
  unfray::sum_into(exec, constants, pairs, floats, add);                       // error: ValuesOutputFor
  unfray::where(ints);                                                         // error: FunctionObject
  unfray::count_if(exec, unfray::combinations<1>(exec, lists), ints, ints);    // error: FunctionObject

  unfray::RegularAxis const axis(2, 0, 1);
  unfray::histogram(exec, pairs, floats, add, axis, axis);  // error: HistogramSample
  unfray::histogram(exec, on_host, axis);                   // error: SamplesFor
  unfray::match(exec, lists, floats, add);                  // error: CartesianPairsFor

  unfray::Index const i(2);
  unfray::contract(exec, floats, unfray::delta(i));    // error: ContractOperand
  unfray::einsum(exec, "i->", on_host);                // error: ReachableFrom
  unfray::einsum(exec, "i->", opaque);                 // error: EinsumOperand
  unfray::einsum_into(exec, floats, "i->i", doubles);  // error: OutputFor

  unfray::sort(exec, on_host);                    // error: ReachableFrom
  unfray::sort(exec, constants);                  // error: Writable
  unfray::sort(exec, opaque);                     // error: Order
  unfray::sort(constants);                        // error: BinValuesFor
  unfray::sort(exec, ints, floats);               // error: ComparatorFor
  unfray::sort_by_key(exec, ints, on_host);       // error: ReachableFrom
  unfray::apply_permutation(exec, floats, ints);  // error: IntegerView
  unfray::gather(exec, floats, ints, 0);          // error: IntegerView

  unfray::Neighbours<float> const near;
  auto const squared = [](unfray::Separation<float> s) { return s.squared; };
  unfray::neighbours(exec, floats, unfray::Box<3>{}, 1);                            // error: PositionsFor
  unfray::sum(exec, near, [](unfray::Separation<double> s) { return s.squared; });  // error: PairFunction
  unfray::sum(exec, near, floats, squared);                                         // error: PairFunction
  unfray::neighbour_list<short>(exec, near);                                        // error: ParticleNumber
}

void wrong_calls_across_ranks(Exec const& exec, unfray::mpi::Comm const& comm, Floats floats, Ints ints,
                              unfray::Extremes<float> const& extremes) {
  auto const less = [](float a, float b) { return a < b; };
  unfray::mpi::sort(exec, comm, less, floats);    // error: OrdersByNumbers
  unfray::mpi::route(exec, comm, floats);         // error: IndicesFor
  unfray::mpi::all_reduce(exec, comm, ints);      // error: SumsFor
  unfray::mpi::all_reduce(exec, comm, extremes);  // error: SumsFor
}
