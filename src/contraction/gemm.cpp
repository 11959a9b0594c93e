#include <KokkosBlas3_gemm.hpp>
#include <unfray/contraction/gemm.hpp>

namespace unfray::detail {
namespace {

template <class Exec, class T>
auto stored_matrix(T* data, Gemm const& gemm, int array, std::int64_t item, std::int64_t rows, std::int64_t columns) {
  using Matrix =
      Kokkos::View<T**, Kokkos::LayoutLeft, typename Exec::device_type, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  bool const is_transposed = gemm.operation[array] != 'N';
  Matrix const padded(data + item * gemm.batch_stride[array], gemm.leading[array], is_transposed ? rows : columns);
  return Matrix(padded, Kokkos::pair<std::int64_t, std::int64_t>(0, is_transposed ? columns : rows), Kokkos::ALL);
}

}  // namespace

template <bool IsDefault, class T>
void run_gemm(GemmSpace<IsDefault> const& exec, Gemm const& gemm, T alpha, T const* a, T const* b, T beta, T* c) {
  using Exec = GemmSpace<IsDefault>;
  char const of_a[] = {gemm.operation[1], '\0'};
  char const of_b[] = {gemm.operation[2], '\0'};
  for (std::int64_t item = 0; item < gemm.batch; ++item) {
    KokkosBlas::gemm(exec, of_a, of_b, alpha, stored_matrix<Exec>(a, gemm, 1, item, gemm.rows, gemm.depth),
                     stored_matrix<Exec>(b, gemm, 2, item, gemm.depth, gemm.columns), beta,
                     stored_matrix<Exec>(c, gemm, 0, item, gemm.rows, gemm.columns));
  }
}

#define UNFRAY_INSTANTIATE_GEMM(T)                                                                 \
  template void run_gemm<true, T>(GemmSpace<true> const&, Gemm const&, T, T const*, T const*, T,   \
                                  std::add_pointer_t<T>);                                          \
  template void run_gemm<false, T>(GemmSpace<false> const&, Gemm const&, T, T const*, T const*, T, \
                                   std::add_pointer_t<T>)

UNFRAY_INSTANTIATE_GEMM(float);
UNFRAY_INSTANTIATE_GEMM(double);
UNFRAY_INSTANTIATE_GEMM(Kokkos::complex<float>);
UNFRAY_INSTANTIATE_GEMM(Kokkos::complex<double>);

}  // namespace unfray::detail
