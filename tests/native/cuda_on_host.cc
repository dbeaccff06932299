// Every op's CUDA threads, for kernel_test.cc to run on the host.
#include "tests/native/cuda_threads.h"
#include "xla_kernels/elementwise/every_family.h"

namespace jaxcomplex {

#define JC_DEFINE(name, F)                                              \
  void run_threads_of_##name(const ElementwiseCall& call, bool crowded, \
                             const Broadcast& broadcast) {              \
    scalar::run_threads<scalar::F>(call, crowded, broadcast);           \
  }
JAXCOMPLEX_FOR_EACH_OP(JC_DEFINE)

}  // namespace jaxcomplex
