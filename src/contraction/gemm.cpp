#include <KokkosBlas3_gemm.hpp>
#include <mutex>
#include <unfray/contraction/detail/gemm.hpp>

namespace unfray::detail {
namespace {

// Kokkos Kernels has one handle of the vendor's BLAS for all host threads, and sets its stream without a lock.
// rocBLAS also keeps device memory in that handle, so a product must end before another stream may have it.
#if defined(KOKKOSKERNELS_ENABLE_TPL_ROCBLAS)
constexpr bool shares_a_handle = true, handle_has_memory = true;
#elif defined(KOKKOSKERNELS_ENABLE_TPL_CUBLAS)
constexpr bool shares_a_handle = true, handle_has_memory = false;
#else
constexpr bool shares_a_handle = false, handle_has_memory = false;
#endif
std::mutex handle_mutex;

template <class Exec, class T>
auto stored_matrix(T* data, Gemm const& gemm, int array, std::int64_t item) {
  using Matrix =
      Kokkos::View<T**, Kokkos::LayoutLeft, typename Exec::device_type, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;
  Matrix const padded(data + item * gemm.matrices[array].batch_stride, gemm.matrices[array].leading,
                      gemm.stored_extent(array, 1));
  return Matrix(padded, Kokkos::pair<std::int64_t, std::int64_t>(0, gemm.stored_extent(array, 0)), Kokkos::ALL);
}

}  // namespace

bool has_vendor_gemm(bool on_host) {
#ifdef KOKKOSKERNELS_ENABLE_TPL_BLAS
  return on_host || shares_a_handle;
#else
  return !on_host && shares_a_handle;
#endif
}

template <bool IsDefault, class T>
void run_gemm(GemmSpace<IsDefault> const& exec, Gemm const& gemm, T alpha, T const* a, T const* b, T beta, T* c) {
  using Exec = GemmSpace<IsDefault>;
  char const of_a[] = {gemm.matrices[1].operation, '\0'};
  char const of_b[] = {gemm.matrices[2].operation, '\0'};
  std::unique_lock lock(handle_mutex, std::defer_lock);
  if (IsDefault && shares_a_handle) lock.lock();
  for (std::int64_t item = 0; item < gemm.batch; ++item) {
    KokkosBlas::gemm(exec, of_a, of_b, alpha, stored_matrix<Exec>(a, gemm, 1, item),
                     stored_matrix<Exec>(b, gemm, 2, item), beta, stored_matrix<Exec>(c, gemm, 0, item));
  }
  if (IsDefault && handle_has_memory) exec.fence("unfray::contraction::gemm");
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
