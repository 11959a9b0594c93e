# What the kernels need of their users' flags. The installed package runs this too, so the choice is each user's.

cmake_policy(VERSION 3.25)
option(UNFRAY_NO_MATH_ERRNO "Compile unfray's users with -fno-math-errno, so that sqrt can be vector code" ON)

function(unfray_pass_flags target)
  if(UNFRAY_NO_MATH_ERRNO)
    set_property(TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS
      "$<BUILD_INTERFACE:$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang,IntelLLVM,CrayClang>:-fno-math-errno>>")
  endif()

  # With AVX-512, GCC 12.2 builds the constant {1, 1, 1, 0} by broadcasting a 1. This flag stops such broadcasts.
  # -mmove-max=128 with -mstore-max=128 would too, but halves the speed of where.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13
     AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    foreach(property IN ITEMS COMPILE_OPTIONS INTERFACE_COMPILE_OPTIONS)
      set_property(TARGET ${target} APPEND PROPERTY ${property}
        "$<BUILD_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-mtune-ctrl=^inter_unit_moves_to_vec>>")
    endforeach()
  endif()

  # A Kokkos that was built for a processor passes its flags on.
  get_target_property(from_kokkos Kokkos::kokkoscore INTERFACE_COMPILE_OPTIONS)
  get_directory_property(from_folder COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  set(flags " ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}} ${from_folder} ${from_kokkos}")
  if(NOT flags MATCHES "[ ;:=](-march|-mcpu|-mavx|-tp|-x[A-Z]|/arch)")
    message(NOTICE "unfray: neither Kokkos nor CMAKE_CXX_FLAGS names a CPU; -march=native makes host kernels faster")
  endif()
endfunction()
