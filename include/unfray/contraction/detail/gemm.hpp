#pragma once

#include <Kokkos_Core.hpp>
#include <type_traits>
#include <unfray/config.hpp>
#include <unfray/contraction/detail/schedule.hpp>

// Kokkos Kernels' gemm. It is compiled into the library, so that its headers stay out of the user's build.
namespace unfray::detail {

template <class Exec, class T>
inline constexpr bool has_gemm = UNFRAY_HAS_KOKKOS_KERNELS != 0 && !std::is_integral_v<T> &&
                                 std::disjunction_v<std::is_same<Exec, Kokkos::DefaultExecutionSpace>,
                                                    std::is_same<Exec, Kokkos::DefaultHostExecutionSpace>>;

/// The two spaces may be one type, so a flag tells them apart.
template <bool IsDefault>
using GemmSpace = std::conditional_t<IsDefault, Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;

/// Whether Kokkos Kernels hands gemm on that space to a BLAS library.
bool has_vendor_gemm(bool on_host);

/// Kokkos Kernels' own gemm is a fallback, which our matrix kernel outruns.
template <class Exec, class T>
bool prefers_gemm() {
  if constexpr (has_gemm<Exec, T>) return has_vendor_gemm(std::is_same_v<Exec, Kokkos::DefaultHostExecutionSpace>);
  return false;
}

template <bool IsDefault, class T>
void run_gemm(GemmSpace<IsDefault> const& exec, Gemm const& gemm, T alpha, T const* a, T const* b, T beta, T* c);

}  // namespace unfray::detail
