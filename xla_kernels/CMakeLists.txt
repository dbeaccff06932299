# Each list that Bazel reads becomes a CMake list of the same name, with sources' patterns expanded.
foreach(lists flags.bzl sources.bzl)
  file(STRINGS ${lists} definitions REGEX "^[A-Za-z0-9_]+ = ")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${lists})
  foreach(definition IN LISTS definitions)
    string(REGEX MATCH "^[A-Za-z0-9_]+" name "${definition}")
    string(REGEX MATCHALL "\"[^\"]+\"" ${name} "${definition}")
    string(REPLACE "\"" "" ${name} "${${name}}")
    if(lists STREQUAL sources.bzl)
      file(GLOB ${name} CONFIGURE_DEPENDS ${${name}})
    endif()
  endforeach()
endforeach()

if(MSVC)
  set(HOST_FLAGS /fp:precise /bigobj)
  set(FLAGS_scalar)
elseif(JAXCOMPLEX_WERROR)
  list(APPEND HOST_FLAGS -Werror)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${HOST_FLAGS}>")
set(is_gcc "$<COMPILE_LANG_AND_ID:CXX,GNU>")
set(quick_flags "$<${is_gcc}:${GCC_QUICK_FLAGS}>")
# GCC would copy a struct of AVX2 registers in halves, which stalls the next load of a whole one.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 12)
  list(APPEND FLAGS_avx2 -mmove-max=256 -mstore-max=256)
endif()

if(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set(instruction_sets ${ISAS_x86_64})
  # This is read from the environment and not cached, so that a later wheel cannot inherit it.
  if("$ENV{JAXCOMPLEX_NATIVE}" AND NOT CMAKE_CROSSCOMPILING)
    try_run(has_avx512 compiled "${PROJECT_BINARY_DIR}" "${PROJECT_SOURCE_DIR}/cmake/has_avx512.cc")
    if(compiled AND has_avx512 EQUAL 0)
      list(REMOVE_ITEM instruction_sets avx512)
    endif()
  endif()
elseif(NOT MSVC AND CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64|ARM64")
  set(instruction_sets ${ISAS_aarch64})
else()
  set(instruction_sets scalar)
endif()

# As one unit, the handlers parse XLA's headers and instantiate its templates only once.
add_library(jaxcomplex_cpu MODULE ${CPU_HANDLER_SOURCES})
set_target_properties(jaxcomplex_cpu PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

set(native_tests kernel_test product_test region_test subnormal_test)
foreach(test IN LISTS native_tests)
  add_executable(${test} EXCLUDE_FROM_ALL ../tests/native/${test}.cc)
endforeach()
add_custom_target(check_kernels COMMAND product_test COMMAND region_test COMMAND subnormal_test
  COMMAND kernel_test ${ELEMENTARY_FAMILIES} ${SPECIAL_FAMILIES} VERBATIM)

function(add_objects name)  # then the sources
  add_library(${name} OBJECT ${ARGN})
  foreach(user jaxcomplex_cpu ${native_tests})
    target_link_libraries(${user} PRIVATE ${name})
  endforeach()
endfunction()

function(compile_for name isa)  # then further flags
  string(TOUPPER ${isa} macro)
  target_compile_definitions(${name} PRIVATE JAXCOMPLEX_LANES_${macro})
  target_compile_options(${name} PRIVATE ${FLAGS_${isa}} ${ARGN})
endfunction()

function(add_ops isa family)  # then the sources
  add_objects(${isa}_${family} ${ARGN})
  compile_for(${isa}_${family} ${isa} "${quick_flags}" ${JAXCOMPLEX_FAMILY_FLAGS})
endfunction()

add_objects(shared ${CPU_SOURCES})
set_target_properties(shared PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
foreach(isa IN LISTS instruction_sets)
  list(FIND instruction_sets ${isa} position)
  add_compile_definitions(JAXCOMPLEX_ISA_${position}=${isa})
  add_objects(${isa} ${PER_ISA_SOURCES})
  compile_for(${isa} ${isa})
  add_ops(${isa} all ${ALL_FAMILIES_SOURCES})
  # Parsing the intrinsics for each family would take a quarter of the build.
  target_precompile_headers(${isa}_all PRIVATE lanes/system_headers.h)
  foreach(header IN LISTS ELEMENTARY_FAMILIES SPECIAL_FAMILIES)
    cmake_path(GET header STEM family)
    add_ops(${isa} ${family} ${PER_FAMILY_SOURCES})
    target_compile_definitions(${isa}_${family} PRIVATE JC_FAMILY=${family})
    target_precompile_headers(${isa}_${family} REUSE_FROM ${isa}_all)
    if(header IN_LIST ELEMENTARY_FAMILIES)
      target_compile_options(${isa}_${family} PRIVATE "$<${is_gcc}:${GCC_ELEMENTARY_FLAGS}>")
    endif()
  endforeach()
endforeach()

add_library(on_host OBJECT EXCLUDE_FROM_ALL ../tests/native/cuda_on_host.cc)
compile_for(on_host scalar -O0)
target_link_libraries(kernel_test PRIVATE on_host)

function(install_kernel_library target)
  # Hidden visibility alone would still export the standard library's templates.
  target_link_options(${target} PRIVATE
    "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${PROJECT_SOURCE_DIR}/xla_kernels/runtime/exports.lds>")
  install(TARGETS ${target} LIBRARY DESTINATION jaxcomplex)
endfunction()

install_kernel_library(jaxcomplex_cpu)
include(../cmake/cuda.cmake)
