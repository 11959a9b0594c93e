// What most programs would otherwise compile again in every file.
#include <unfray/core/allocation.hpp>
#include <unfray/core/launch.hpp>
#include <unfray/sort/detail/segment_sort.hpp>

namespace unfray::detail {

UNFRAY_COMMON_ALLOCATIONS()

template void launch_solo_tiles(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t, RunSoloTiles);
template std::int64_t scan_parts(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t,
                                 AnyParts<std::int64_t, bool>);
template sorting::SegmentTotals scan_parts(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t,
                                           AnyParts<sorting::SegmentTotals, bool>);

}  // namespace unfray::detail
