// Runs every thread of a CUDA launch in turn, on the host.
#define JAXCOMPLEX_COLD_CODE

#include "xla_kernels/cuda/elementwise_thread.h"
#include "xla_kernels/op_table.h"

namespace jaxcomplex {

using namespace scalar;

void run_cuda_threads_on_host(int op, const ElementwiseCall& call) {
#define JC_THREAD_ROW(name, F)                                  \
  {{run_thread<F, float, 0>, run_thread<F, float, F::kSlopes>}, \
   {run_thread<F, double, 0>, run_thread<F, double, F::kSlopes>}},
  static constexpr decltype(&run_thread<Exp, float, 0>) kThreads[][2][2] = {
      JAXCOMPLEX_FOR_EACH_OP(JC_THREAD_ROW)};
  const int64_t threads = block_count(call.count) * kThreadsPerBlock;
  for (int64_t thread = 0; thread < threads; ++thread) {
    kThreads[op][call.is_double][call.with_slopes](call, thread, threads);
  }
}

}  // namespace jaxcomplex
