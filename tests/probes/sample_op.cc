// Runs the sample op through the tiers, on one instruction set and as CUDA threads.
#include "tests/probes/sample_op.h"

#include "xla_kernels/elementwise/cpu/tiers.h"

#define JC_JOINED(a, b) a##b
#define JC_ENTRY(isa) JC_JOINED(probe_sample_, isa)

using namespace jaxcomplex;
using namespace jaxcomplex::JC_TARGET;

extern "C" __attribute__((visibility("default"))) void JC_ENTRY(JC_TARGET)(
    const ElementwiseCall* call) {
  static constexpr HotLoops kHot = hot_loops_of<Sample>();
  Tiers(kHot, sweep_unbounded<Sample>).run(*call, 0, call->count);
}

#if defined(JAXCOMPLEX_LANES_SCALAR)
#include "tests/native/cuda_threads.h"

extern "C" __attribute__((visibility("default"))) void probe_sample_cuda(
    const ElementwiseCall* call) {
  run_threads<Sample>(*call, true);
}
#endif
