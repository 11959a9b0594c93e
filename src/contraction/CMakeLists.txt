target_sources(unfray PRIVATE
  builder.cpp einsum.cpp format.cpp gemm_steps.cpp index.cpp nest.cpp network.cpp order.cpp overlap.cpp product.cpp
  schedule.cpp shape.cpp signature.cpp tile_map.cpp tile_sum.cpp)
if(UNFRAY_HAS_KOKKOS_KERNELS)
  target_sources(unfray PRIVATE gemm.cpp)
endif()
