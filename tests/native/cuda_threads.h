// The launches of elementwise/cuda/, as loops.
#pragma once

#include "xla_kernels/elementwise/cuda/thread.h"

namespace jaxcomplex::JC_TARGET {

template <class F, int... kSlopeSet>
auto hot_thread_for(const ElementwiseCall& call, Indices<kSlopeSet...>) {
  constexpr decltype(&run_cold_thread<F>) kHot[2][sizeof...(kSlopeSet)] = {
      {run_hot_thread<F, float, kSlopeSet>...}, {run_hot_thread<F, double, kSlopeSet>...}};
  return kHot[call.is_double][wanted_slopes<F>(call)];
}

// On the grid that CUDA would use, or, if `crowded`, on one where each thread has many elements.
template <class F>
void run_threads(const ElementwiseCall& call, bool crowded, const Broadcast& broadcast = {}) {
  const auto locator = LocatorOf<F>::of(broadcast);
  const int64_t threads = (crowded ? 2 : block_count(call.count)) * kThreadsPerBlock;
  const auto launch = [&](auto run) {
    for (int64_t thread = 0; thread < threads; ++thread) run(call, locator, thread, threads);
  };
  if constexpr (kIsTotal<F>) {
    launch(call.is_double ? run_total_thread<F, double> : run_total_thread<F, float>);
  } else {
    if (!is_in_place(call)) launch(hot_thread_for<F>(call, SlopeSets<F>{}));
    launch(run_cold_thread<F>);
  }
}

}  // namespace jaxcomplex::JC_TARGET
