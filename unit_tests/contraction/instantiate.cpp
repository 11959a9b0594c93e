// Every kernel of the family, for the compilers of the GPU back ends.
#include <unfray/contraction.hpp>

template <class T, class Weight>
T contract_and_plan(Kokkos::View<T**> const& matrix, Kokkos::View<Weight*> const& values) {
  Kokkos::DefaultExecutionSpace const exec;
  unfray::Index const i(matrix.extent_int(0)), j(matrix.extent_int(1));
  unfray::Tensor const tensor(matrix, {i, j});
  unfray::scale(exec, tensor, unfray::weights(values, j));
  unfray::plan_einsum(exec, matrix, "ij,j->ij", matrix, values).run(exec, matrix, matrix, values);
  unfray::einsum_into(exec, tensor.template view<2>(), "ji->ij", unfray::to_matrix(exec, tensor, {j}, {i}));
  return unfray::to_scalar(exec, unfray::contract(exec, unfray::conj(tensor), unfray::delta(i, j)));
}

double truncate_and_measure(unfray::Tensor<double> const& tensor, unfray::Index const& kept) {
  Kokkos::DefaultExecutionSpace const exec;
  auto const sum =
      unfray::add(exec, unfray::slice(tensor, tensor.indices()[0], kept), unfray::zeros<double>(exec, {kept}));
  unfray::set_element(exec, sum, {{kept, 0}}, unfray::element(exec, sum, {{kept, 1}}));
  return unfray::norm(exec, sum);
}

using Complex = Kokkos::complex<double>;

template float contract_and_plan(Kokkos::View<float**> const&, Kokkos::View<float*> const&);
template double contract_and_plan(Kokkos::View<double**> const&, Kokkos::View<double*> const&);
template Complex contract_and_plan(Kokkos::View<Complex**> const&, Kokkos::View<double*> const&);
template Kokkos::complex<float> contract_and_plan(Kokkos::View<Kokkos::complex<float>**> const&,
                                                  Kokkos::View<float*> const&);
template int contract_and_plan(Kokkos::View<int**> const&, Kokkos::View<int*> const&);
