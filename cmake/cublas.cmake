# Adds the matrix products to the CUDA library, if cuBLAS's headers are found. cuBLAS itself is
# looked up at run time, so the library loads without it.
find_path(JAXCOMPLEX_CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
  DOC "The folder of cublas_v2.h, such as that of PyPI's nvidia-cublas")
if(NOT JAXCOMPLEX_CUBLAS_INCLUDE_DIR OR NOT UNIX)
  message(STATUS "No cuBLAS headers: matrix products on CUDA will use XLA's dot")
  return()
endif()

target_sources(jaxcomplex_cuda PRIVATE ${CUBLAS_SOURCES})
target_include_directories(jaxcomplex_cuda SYSTEM PRIVATE "${JAXCOMPLEX_CUBLAS_INCLUDE_DIR}")
target_link_libraries(jaxcomplex_cuda PRIVATE ${CMAKE_DL_LIBS})
