#include <cstddef>
#include <sort/peers.hpp>
#include <stdexcept>

#if defined(KOKKOS_ENABLE_CUDA) && __has_include(<cub/device/device_segmented_sort.cuh>)
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#define UNFRAY_PERF_VENDOR "CUB"
#elif defined(KOKKOS_ENABLE_HIP) && __has_include(<rocprim/rocprim.hpp>)
#include <rocprim/rocprim.hpp>
#define UNFRAY_PERF_VENDOR "rocPRIM"
#endif

namespace perf::sorts {

#ifdef UNFRAY_PERF_VENDOR
namespace {

/// The vendors' sorts write to a second array, and take their scratch from the caller. Neither is timed.
template <class Key>
struct VendorSort {
  Input<Key> input;
  Array<std::int64_t> values;
  Array<Key> sorted_keys = make_array<Key>(input.size());
  Array<std::int64_t> sorted_values = make_array<std::int64_t>(std::ssize(values));

  /// Without scratch, it only sets `bytes`. Says whether it succeeded.
  bool operator()(void* scratch, std::size_t& bytes) const {
    Key const* const from = input.keys.data();
    Key* const to = sorted_keys.data();
    std::int64_t const* const offsets = input.offsets.data();
    std::int64_t const size = input.size();
    std::int64_t const lists = std::ssize(input.offsets) - 1;
    constexpr int bits = 8 * sizeof(Key);
#ifdef KOKKOS_ENABLE_CUDA
    auto const stream = Exec{}.cuda_stream();
    if (lists > 1) {
      return (values.size() == 0 ? cub::DeviceSegmentedSort::SortKeys(scratch, bytes, from, to, size, lists, offsets,
                                                                      offsets + 1, stream)
                                 : cub::DeviceSegmentedSort::StableSortPairs(scratch, bytes, from, to, values.data(),
                                                                             sorted_values.data(), size, lists, offsets,
                                                                             offsets + 1, stream)) == cudaSuccess;
    }
    return (values.size() == 0
                ? cub::DeviceRadixSort::SortKeys(scratch, bytes, from, to, size, 0, bits, stream)
                : cub::DeviceRadixSort::SortPairs(scratch, bytes, from, to, values.data(), sorted_values.data(), size,
                                                  0, bits, stream)) == cudaSuccess;
#else
    auto const stream = Exec{}.hip_stream();
    if (lists > 1) {
      return (values.size() == 0 ? rocprim::segmented_radix_sort_keys(scratch, bytes, from, to, size, lists, offsets,
                                                                      offsets + 1, 0, bits, stream)
                                 : rocprim::segmented_radix_sort_pairs(scratch, bytes, from, to, values.data(),
                                                                       sorted_values.data(), size, lists, offsets,
                                                                       offsets + 1, 0, bits, stream)) == hipSuccess;
    }
    return (values.size() == 0 ? rocprim::radix_sort_keys(scratch, bytes, from, to, size, 0, bits, stream)
                               : rocprim::radix_sort_pairs(scratch, bytes, from, to, values.data(),
                                                           sorted_values.data(), size, 0, bits, stream)) == hipSuccess;
#endif
  }
};

}  // namespace
#endif

template <class Key>
void add_vendor_sort([[maybe_unused]] Case& job, [[maybe_unused]] Input<Key> const& input,
                     [[maybe_unused]] Array<std::int64_t> const& values, [[maybe_unused]] double target) {
#ifdef UNFRAY_PERF_VENDOR
  VendorSort<Key> const sort{input, values};
  std::size_t needed = 0;
  if (!sort(nullptr, needed)) throw std::runtime_error(UNFRAY_PERF_VENDOR " refused the input");
  auto const run = [sort, scratch = make_array<char>(static_cast<std::int64_t>(needed) + 1)] {
    std::size_t bytes = scratch.size();
    if (!sort(scratch.data(), bytes)) throw std::runtime_error(UNFRAY_PERF_VENDOR " failed");
  };
  job.peers.push_back({UNFRAY_PERF_VENDOR, run, target});
#endif
}

template void add_vendor_sort(Case&, Input<std::uint32_t> const&, Array<std::int64_t> const&, double);
template void add_vendor_sort(Case&, Input<std::uint64_t> const&, Array<std::int64_t> const&, double);
template void add_vendor_sort(Case&, Input<float> const&, Array<std::int64_t> const&, double);
template void add_vendor_sort(Case&, Input<double> const&, Array<std::int64_t> const&, double);

}  // namespace perf::sorts
