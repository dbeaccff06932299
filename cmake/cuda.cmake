# The CUDA library, built when nvcc is found.
set(JAXCOMPLEX_CUDA AUTO CACHE STRING "ON to require the CUDA library, OFF to skip it, or AUTO")
set(JAXCOMPLEX_CUDA_ARCHITECTURES AUTO CACHE STRING
    "The cards to build for, such as 75,80. See cuda_architectures.cmake for AUTO")
option(JAXCOMPLEX_CUDA_REPORT "Keep the PTX and report registers, for tools/check_cuda_code.py" OFF)

if(JAXCOMPLEX_CUDA STREQUAL "AUTO")
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    unset(CMAKE_CUDA_COMPILER CACHE)  # so that the next build in this folder looks again
    return()
  endif()
elseif(NOT JAXCOMPLEX_CUDA)
  return()
endif()

set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
enable_language(CUDA)
include(../cmake/cuda_architectures.cmake)

add_library(jaxcomplex_cuda MODULE ${CUDA_SOURCES})
target_compile_options(jaxcomplex_cuda PRIVATE "${quick_flags}")
# The handlers are one unit, as on CPU. The kernels stay apart, since cold.cu sets a macro.
set_target_properties(jaxcomplex_cuda PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set(kernel_sources ${CUDA_SOURCES} ${CUBLAS_SOURCES})
list(FILTER kernel_sources INCLUDE REGEX "\\.cu$")
set_source_files_properties(${kernel_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(jaxcomplex_cuda SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
# The static runtime looks for the driver only at its first call, so the library loads without one.
set_target_properties(jaxcomplex_cuda PROPERTIES CUDA_RUNTIME_LIBRARY Static)
if(JAXCOMPLEX_CUDA_REPORT)
  list(APPEND NVCC_FLAGS --keep "--keep-dir=${PROJECT_BINARY_DIR}" --resource-usage)
endif()
if(JAXCOMPLEX_WERROR)
  list(APPEND NVCC_FLAGS --Werror=all-warnings)
endif()
target_compile_options(jaxcomplex_cuda PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${NVCC_FLAGS};--threads=2>" "$<$<COMPILE_LANGUAGE:CUDA>:${CUDA_CODE_FLAG}>")
install_kernel_library(jaxcomplex_cuda)

include(../cmake/cublas.cmake)
