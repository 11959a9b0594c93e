// What most programs would otherwise compile again in every file.
#include <unfray/core/allocation.hpp>
#include <unfray/core/tiles.hpp>

namespace unfray::detail {

UNFRAY_COMMON_ALLOCATIONS()

template void launch_solo_tiles(char const*, Kokkos::DefaultHostExecutionSpace const&, std::int64_t, RunSoloTiles);

}  // namespace unfray::detail
