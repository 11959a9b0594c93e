if(Kokkos_DEVICES MATCHES "CUDA|HIP|SYCL")
  message(FATAL_ERROR " unfray: the Python package runs only on CPUs, but this Kokkos has ${CMAKE_MATCH_0}; "
    "name one without a GPU back end in Kokkos_ROOT")
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
set(UNFRAY_PYTHON_DIR ${CMAKE_INSTALL_LIBDIR}/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages
  CACHE STRING "Where the Python package is installed, from the prefix")
set(UNFRAY_PYTHON_CXX ${CMAKE_CXX_COMPILER} CACHE STRING "The compiler of traced functions")

Python_add_library(unfray_native MODULE WITH_SOABI native.cc)
target_link_libraries(unfray_native PRIVATE unfray_c)
set_target_properties(unfray_native PROPERTIES OUTPUT_NAME _native CXX_STANDARD 20)
set_property(TARGET unfray_native APPEND PROPERTY INSTALL_RPATH $ORIGIN)
if(BUILD_SHARED_LIBS)
  set_property(TARGET unfray_c APPEND PROPERTY INSTALL_RPATH ${CMAKE_INSTALL_FULL_LIBDIR})
endif()

# Each of its many small files would read Kokkos's headers again.
set_target_properties(unfray PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Traced functions link to unfray_c alone, and must find there the one Kokkos that all of them share.
set_property(TARGET unfray_c PROPERTY LINK_LIBRARY_OVERRIDE "WHOLE_ARCHIVE,unfray,Kokkos::kokkoscore")

# How unfray_c is compiled, for _built_with.py. Each line is a name, a space and a CMake list.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
string(JOIN "\n" settings
  "version ${PROJECT_VERSION}"
  "library $<TARGET_SONAME_FILE_NAME:unfray_c>"
  "compiler ${UNFRAY_PYTHON_CXX}"
  "compiler_id ${CMAKE_CXX_COMPILER_ID}"
  "flags SHELL:${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}};$<TARGET_PROPERTY:unfray_c,COMPILE_OPTIONS>"
  "definitions $<TARGET_PROPERTY:unfray_c,COMPILE_DEFINITIONS>"
  "includes $<TARGET_PROPERTY:unfray_c,INCLUDE_DIRECTORIES>"
  "own_includes ${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/src/include\n")
file(GENERATE OUTPUT built_with.txt CONTENT "${settings}" CONDITION $<COMPILE_LANGUAGE:CXX> TARGET unfray_c)

set(package ${UNFRAY_PYTHON_DIR}/unfray)
install(TARGETS unfray_c unfray_native LIBRARY DESTINATION ${package} COMPONENT python NAMELINK_SKIP)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/built_with.txt DESTINATION ${package} COMPONENT python)
install(DIRECTORY unfray/ DESTINATION ${package} COMPONENT python PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/src/include DESTINATION ${package} COMPONENT python)
install(FILES ../c/call.hpp DESTINATION ${package}/include/c COMPONENT python)
install(FILES traced.hpp traced_math.hpp DESTINATION ${package}/include/python COMPONENT python)
# Precompiled headers more than halve the time of each traced function's first call.
install(CODE "
  cmake_path(APPEND CMAKE_INSTALL_PREFIX [[${package}]] _built_with.py OUTPUT_VARIABLE script)
  execute_process(COMMAND [[${Python_EXECUTABLE}]] -I \"\$ENV{DESTDIR}\${script}\" COMMAND_ERROR_IS_FATAL ANY)"
  COMPONENT python)
